//! What scripts store: gaps in lists, sizes, and the names of cell types.

use super::*;

#[test]
fn the_items_of_a_list_keep_their_indices() {
    const SLOTS: Internal<Vec<Option<String>>> = Internal::new("slots");
    let source = r#"
        npc:internal("bag", nil):internal("slots", {}):internal("pair", nil):internal("cells", nil):message("ping")
        npc:act("fill", function(c)
            if c.bag or not c.target then return end
            local built = {}
            built[3] = "bow"
            c:set("bag", { "sword", nil, "bow" })
            c:set("slots", built)
            c:set("pair", { c.target, 5 })
            c:set("cells", { c.target, c })
            c:send(c, "ping")
            c.target:remove()
        end)
        npc:output("seen", function(c)
            return c.bag and { c.bag[3], c.slots[3], c.pair[2], c.cells[1] == c, #c.ping }
        end)"#;
    let mut engine = rules_with(&script(source, &shared().key(SLOTS)).unwrap()).build().unwrap();
    let [npc, other] = spawn(&mut engine);
    engine.set(npc, TARGET, Some(other));
    step(&mut engine, "seen");
    assert!(engine.load(&engine.save().unwrap()).unwrap().is_empty());
    assert_eq!(step(&mut engine, "seen"), json!([["bow", "bow", 5.0, true, 1.0]]));
    assert_eq!(engine.get(npc, SLOTS), Some(vec![None, None, Some("bow".into())]));
}

#[test]
fn a_gap_in_a_list_of_numbers_is_a_fault() {
    const ROUTE: Output<Vec<f32>> = Output::new("route");
    let source = "npc:output('route', function() return { 1, nil, 3 } end)";
    let mut engine = rules_with(&script(source, &shared().key(ROUTE)).unwrap()).build().unwrap();
    spawn::<1>(&mut engine);
    assert!(
        engine.step(SECOND).unwrap_err().to_string().ends_with("expected a number, but got nil")
    );
}

#[test]
fn the_cells_of_a_type_share_the_memory_limit() {
    let mut engine = engine("npc:output('text', function(c) return string.rep('x', c.x) end)");
    let large = engine.spawn(NPC).with(X, 1 << 20).id();
    engine.step(SECOND).unwrap();
    spawn::<63>(&mut engine);
    engine.step(SECOND).unwrap();
    engine.spawn(NPC).with(X, 16_000);
    let faults = engine.step(SECOND).unwrap_err();
    let fault = faults.iter().next().unwrap();
    assert_eq!((faults.count(), fault.cell), (1, Some(large)));
    assert!(
        fault.cause.ends_with(
            "it stores 1024 KB, but 65 cells share 64 MB of memory, which is 1008 KB for each cell and function"
        )
    );
}

#[test]
fn a_single_cell_cannot_fill_a_crowd_with_large_values() {
    for write in [
        "c.target:set('memory', LARGE)",
        "c:refs():set('memory', LARGE)",
        "c:send(c:refs(), 'note', LARGE)",
        "c:spawn('npc', { memory = LARGE })",
    ] {
        let mut engine = engine(&format!(
            "local LARGE = string.rep('x', 1e6) npc:internal('memory', nil):message('note')
            gai.on('director'):link('target'):act('fill', function(c) {write} end)"
        ));
        let crowd = spawn::<100>(&mut engine);
        engine.spawn(CellType::new("director")).link(TARGET, crowd[0]).refs(crowd);
        assert!(
            engine.step(SECOND).unwrap_err().to_string().contains("cells share 64 MB"),
            "{write}"
        );
    }
    let error = script("npc:input('text', string.rep('x', 1e6))", &shared()).unwrap_err();
    assert!(error.to_string().contains("would be copied into every cell"));
}

#[test]
fn many_functions_or_events_do_not_multiply_the_share() {
    let mut engine = engine(
        "for i = 1, 12 do npc:output('text' .. i, function() return string.rep('x', 2e5) end) end",
    );
    spawn::<60>(&mut engine);
    assert_eq!(engine.step(SECOND).unwrap_err().count(), 12 * 60);
    assert!(
        fault_of("gai.event('cry')", "c:emit('cry', string.rep('x', 2e4))")
            .contains("an event of 20 KB")
    );
}

#[test]
fn a_misspelt_cell_type_does_not_build() {
    let build = |source| rules_with(&script(source, &shared()).unwrap()).build().map(drop);
    for source in ["\ngai.on('ncp'):link('a')", "\ngai.on('NPC')", "\ngai.on('npcs')"] {
        let message = build(source).unwrap_err().to_string();
        assert!(
            message.starts_with("mind.luau:2: ") && message.contains("did you mean `npc`?"),
            "{message}"
        );
    }
    build("gai.on('wolf') gai.on('wlof')").unwrap_err();
    build("gai.on('bat', 'rat', 'npc2')").unwrap();
    build("gai.cellType('npcs') gai.on('npcs'):link('a')").unwrap();
}

#[test]
fn a_missing_declaration_is_named_as_a_script_would_write_it() {
    let fault = fault_of("gai.on('wolf'):message('howl')", "return c.howl");
    assert!(fault.ends_with("declare it with `gai.on(type):message(name)`"), "{fault}");
}

#[test]
fn a_keyed_question_is_answered_by_its_subject() {
    const RAY: KeyedQuestion<u32, f32, bool> = KeyedQuestion::new("ray");
    let source = "npc:keyedQuestion('ray'):output('clear', function(c)
        return { c:askAbout('ray', 1, c.x) or false, c:askAbout('ray', 2, c.x) or false }
    end)";
    let script = script(source, &shared().keyed_question(RAY)).unwrap();
    let mut engine = rules_with(&script).build().unwrap();
    let [npc] = spawn(&mut engine);
    step(&mut engine, "clear");
    for asked in engine.take_questions(RAY) {
        let is_clear = asked.question.subject == 2;
        engine.answer(RAY, asked, is_clear);
    }
    engine.set(npc, X, 1);
    assert_eq!(step(&mut engine, "clear"), json!([[false, true]]));
}
