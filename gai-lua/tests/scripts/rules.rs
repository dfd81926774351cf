//! Values, functions and the engine's promises.

use super::*;
use gai_core::glam::DVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const WARNING: &str = r#"
npc:internal("warned", false):internal("steps", 0)
npc:define("sees", function(c)
    local sees = c.target ~= nil and c.target.x > 0
    if sees then c:refs():setForTime("warned", true, 2) end
    return sees
end)
npc:output("alert", function(c) return c.sees or c.warned end)
npc:update("steps", function(c) return if c.alert then c.steps + math.random(6) else c.steps end)
"#;

fn squad() -> (Engine, [CellId; 3]) {
    let mut engine = engine(WARNING);
    let [hero, ana, bo] = spawn(&mut engine);
    engine.set(ana, TARGET, Some(hero));
    engine.set_refs(ana, [bo]);
    (engine, [hero, ana, bo])
}

#[test]
fn a_script_warns_and_forgets_and_is_skipped_and_explained() {
    let (mut engine, [hero, _, bo]) = squad();
    engine.watch(bo);
    step(&mut engine, "alert");
    let before = engine.stats();
    step(&mut engine, "alert");
    assert!(engine.stats().iter().zip(before).all(|(now, then)| now.runs == then.runs));

    engine.set(hero, X, 1);
    assert_eq!(step(&mut engine, "alert"), json!([false, true, false]));
    engine.set(hero, X, 0);
    assert_eq!(step(&mut engine, "alert"), json!([false, false, true]));
    let why = engine.explain(bo, "alert").unwrap();
    assert_eq!(
        why.find("warned").unwrap().reason(),
        "set by 0:2v1's sees at 3.0 s, expires at 5.0 s"
    );
    step(&mut engine, "alert");
    step(&mut engine, "alert");
    assert_eq!(engine.get(bo, Output::new("alert")), Some(Data::from(false)));
}

#[test]
fn a_scripted_run_saves_replays_and_runs_on_threads_with_the_same_result() {
    let play = |engine: &mut Engine, hero: CellId| {
        for x in 0..10 {
            engine.set(hero, X, x % 4);
            engine.step(SECOND).unwrap();
        }
    };
    let (mut original, [hero, ana, _]) = squad();
    for _ in 0..200 {
        original.spawn(NPC).link(TARGET, hero).refs(Group::new(1));
    }
    play(&mut original, hero);
    let save = original.save().unwrap();
    original.start_recording();
    play(&mut original, hero);
    assert!(original.get(ana, Internal::<f64>::new("steps")) > Some(10.0));

    let mut rules = rules_with(&script(WARNING, &shared()).unwrap());
    let mut loaded =
        rules.threads(2).split_above(Duration::ZERO).run_everything(true).build().unwrap();
    assert!(loaded.load(&save).unwrap().is_empty());
    play(&mut loaded, hero);
    assert_eq!(loaded.first_difference(&original), None);
    let mut replay = loaded.replay(&original.stop_recording().unwrap()).unwrap();
    assert_eq!(std::iter::from_fn(|| replay.step().unwrap().then_some(())).count(), 10);
}

#[test]
fn rust_and_script_functions_read_one_another() {
    const DOUBLE: Derived<i32> = Derived::new("double");
    const PLUS: Derived<u8> = Derived::new("plus");
    const LAST: Output<u8> = Output::new("last");
    const BONUS: Global<u8> = Global::new("bonus");
    let shared = shared()
        .key(DOUBLE)
        .key(PLUS)
        .function("bonusTimes", |cell, times: u8| cell.global(BONUS) * times);
    let mut rules = Rules::new();
    rules.global(BONUS, 1).on(NPC).value(X, 4).define(DOUBLE, |c| c.get(X) * 2);
    script("npc:define('plus', function(c) return c.double + bonusTimes(2) end)", &shared)
        .unwrap()
        .add_to(&mut rules);
    rules.on(NPC).define(LAST, |c| c.get(PLUS) * 10);
    assert_eq!(rules.trial(NPC).given(DOUBLE, 1).run(PLUS), 3);

    let mut engine = rules.build().unwrap();
    spawn::<1>(&mut engine);
    assert_eq!(step(&mut engine, "last"), json!([100]));
    engine.set_global(BONUS, 2);
    assert_eq!(step(&mut engine, "last"), json!([120]));
}

/// A Rust value, after a script has read it and given it back.
fn echoes<T: gai_core::Value + Default + std::fmt::Debug>(
    value: impl FnOnce(CellId) -> T,
    check: &str,
) {
    let (from, to) = (Input::<T>::new("from"), Output::<T>::new("to"));
    let source =
        format!("npc:output('to', function(c) local v = c.from assert({check}) return v end)");
    let mut rules = Rules::new();
    rules.on(NPC).value(from, T::default());
    script(&source, &Shared::new().key(from).key(to)).unwrap().add_to(&mut rules);
    let mut trial = rules.trial(NPC);
    let value = value(trial.id());
    assert_eq!(trial.given(from, value.clone()).run(to), value);
}

#[test]
fn rust_types_have_natural_forms_and_come_back_whole() {
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    enum Mode {
        #[default]
        Idle,
        Chase {
            who: CellId,
            at: Vec2,
            since: Option<u8>,
            path: Vec<u16>,
        },
    }
    echoes(|_| u32::MAX, "v == 4294967295");
    echoes(|_| Vec2::new(0.1, 2.0), "v.y == 2 and typeof(v) == 'vector'");
    echoes(|_| Some(DVec2::new(0.1, 1e12 + 0.5)), "v.x == 0.1");
    echoes(|_| Duration::from_millis(1100), "v == 1.1");
    echoes(|_| Some(Node(7)), "v == 7");
    echoes(|_| None::<String>, "v == nil");
    echoes(|cell| vec![cell], "v[1] == c and v[1]:id() == '0:0v1'");
    echoes(|_| Mode::Idle, "v == 'Idle'");
    echoes(
        |who| Mode::Chase { who, at: Vec2::ONE, since: None, path: vec![] },
        "v.Chase.at[1] == 1",
    );
    echoes(|_| BTreeMap::from([("a".to_owned(), 0.5_f32)]), "v.a == 0.5");
    echoes(|_| BTreeMap::<String, u8>::new(), "next(v) == nil");
}

#[test]
fn a_scripts_own_values_hold_any_plain_data_through_a_save() {
    let source = r#"
        npc:internal("memory", nil):update("memory", function(c)
            return c.memory or { who = c, at = vector.create(1, 2, 3), list = { 1, "a", false, {} }, squad = gai.group(3), odd = 0 / 0 }
        end)
        npc:output("ok", function(c)
            local m = c.memory
            return m.who == c and m.at.z == 3 and #m.list == 4 and m.squad == gai.group(3) and m.odd ~= m.odd
        end)"#;
    let (mut original, mut later) = (engine(source), engine(source));
    spawn::<1>(&mut original);
    assert_eq!(step(&mut original, "ok"), json!([true]));
    assert!(later.load(&original.save().unwrap()).unwrap().is_empty());
    assert_eq!((later.checksum(), step(&mut later, "ok")), (original.checksum(), json!([true])));
}

#[test]
fn a_script_spawns_removes_links_and_merges() {
    let mut engine = engine(
        r#"
        npc:internal("noise", 0):link("eldest")
        gai.merge("noise", "sum")
        npc:update("eldest", function(c) return c:refs():list()[1] end)
        npc:act("live", function(c)
            if c.x == 1 then
                c:spawn("npc", { x = 5, target = c, refs = { c } })
                c:set("noise", 1)
                c:set("noise", 2)
            elseif c.x == 2 then
                for _, fan in c:linkers("target") do fan:remove() end
            end
        end)"#,
    );
    let parent = engine.spawn(NPC).with(X, 1).id();
    assert_eq!(step(&mut engine, "noise"), json!([3.0, 0.0]));
    engine.set(parent, X, 0);
    assert_eq!(step(&mut engine, "eldest"), json!([null, parent]));
    engine.set(parent, X, 2);
    assert_eq!(step(&mut engine, "x"), json!([2]));
}

#[test]
fn a_mistake_names_the_file_the_line_and_the_fix() {
    for (body, cause) in [
        ("return c.tagret", "mind.luau:3: no value is called `tagret`; did you mean `target`?"),
        (
            "return c:setForTim()",
            "mind.luau:3: no value is called `setForTim`; did you mean `setForTime`?",
        ),
        ("return mtah.abs(1)", "mind.luau:3: no variable is called `mtah`; did you mean `math`?"),
        (
            "c:set('x', 1)",
            "mind.luau:3: `x` is an input, and cannot be set by a function; only an internal value or a link can",
        ),
        (
            "c.warned = true",
            "mind.luau:3: a write lands after the iteration, so it is spelt `c:set(\"warned\", value)`",
        ),
        (
            "c:set('warned', 3)",
            "mind.luau:3: `warned` cannot take that: expected a boolean, but got number",
        ),
        ("c:setForTime('warned', true, -1)", "mind.luau:3: expected seconds from 0, but got -1"),
        ("c.set('warned', true)", "mind.luau:3: call `set` with a colon"),
        ("return c.target.x", "mind.luau:3: attempt to index nil with 'x'"),
        ("return c.answer", "mind.luau:3: it reads `answer`, its own answer; to carry"),
        (
            "c:spawn('ncp')",
            "mind.luau:3: the script has no `gai.on` of the cell type `ncp`; did you mean `npc`?",
        ),
        (
            "c:nearby('x', { witin = 1 })",
            "mind.luau:3: no option is called `witin`; did you mean `within`?",
        ),
        (
            "npc:link('more')",
            "mind.luau:3: rules are declared when the script loads, not while a function runs",
        ),
        ("math.random(0.5)", "mind.luau:3: expected a whole number in range, but got number"),
        ("gai.distance(c, c)", "mind.luau:3: expected a position, but got a cell"),
        ("error({})", "mind.luau:3: table"),
        ("return print", "mind.luau:2: in its answer, expected plain data, but got function"),
        (
            "return { 1, a = 2 }",
            "mind.luau:2: in its answer, a table must be a list or have names, but not both",
        ),
    ] {
        let fault = fault_of("npc:internal('warned', false)", body);
        assert!(fault.starts_with(cause), "{fault}");
    }
}

#[test]
fn a_script_that_cannot_load_says_where_and_why() {
    for (source, problem) in [
        ("\n\nlocal = 1", "mind.luau:3: Expected identifier"),
        (
            "\nnpc:update('tagret', print)",
            "mind.luau:2: no value is called `tagret`; did you mean `target`?",
        ),
        (
            "npc:define('x', print)",
            "mind.luau:1: `x` is an input, and cannot be declared like this",
        ),
        (
            "npc:input('x', 'a')",
            "mind.luau:1: `x` cannot take that: invalid type: string \"a\", expected i32",
        ),
        (
            "npc:input('group', 1)",
            "mind.luau:1: `group` is a method of cells; call the value something else",
        ),
        ("npc:input('a', 1)\n\0npc:input('b', 1)", "mind.luau:2: there is a NUL byte"),
        ("npc.input('a', 1)", "mind.luau:1: call `input` with a colon"),
        ("math.random()", "mind.luau:1: this only works inside a function that runs for a cell"),
    ] {
        let error = script(source, &shared()).unwrap_err().to_string();
        assert!(error.starts_with(problem), "{error}");
    }
    assert_eq!(
        Script::new("a.luau", "-- to do", &shared()).unwrap_err().to_string(),
        "a.luau: it declares nothing"
    );
    assert!(Script::new("a.luau", "\u{feff}gai.on('npc')\r\n\r\n", &shared()).is_ok());
}

#[test]
fn a_cell_is_the_same_key_however_it_was_reached() {
    let mut engine = engine(
        r#"npc:output("known", function(c)
            local seen = { [c] = 0 }
            for _, mate in c:refs():list() do seen[mate] = mate.x end
            return c.target and { seen[c.target], seen[c:refs():list()[1]], seen[c.target.target] }
        end)"#,
    );
    let [a, b, c] = [1, 2, 3].map(|x| engine.spawn(NPC).with(X, x).refs(Group::new(1)).id());
    engine.set_many(TARGET, [(a, Some(c)), (c, Some(a)), (b, None)]);
    assert_eq!(step(&mut engine, "known"), json!([[3.0, 2.0, 0.0], null, [1.0, 1.0, 0.0]]));
}

#[test]
fn a_field_and_get_agree_for_every_kind_of_value_and_every_way_to_a_cell() {
    let mut engine = engine(
        r#"local LINKS = { "a", "b", "c", "d", "e" }
        for _, link in LINKS do npc:link(link) end
        npc:input("flag", true):input("at", vector.create(1, 2, 3)):input("text", "hi")
            :input("list", { 4 }):input("nothing", nil)
        npc:output("seen", function(c)
            local seen, order = {}, {}
            for _, link in LINKS do
                local other = c[link]
                if not other then return nil end
                assert(rawequal(other, c:get(link)))
                for _, name in { "x", "flag", "at", "text", "nothing" } do
                    assert(other[name] == other:get(name))
                end
                seen[other] = (seen[other] or 0) + other.list[1]
                table.insert(order, other.x * 100 + seen[other])
            end
            return order
        end)"#,
    );
    let cells = [1, 2, 3, 4].map(|x| engine.spawn(NPC).with(X, x).id());
    for (from, targets) in [(0, [1, 1, 2, 3, 0]), (1, [0, 2, 3, 3, 0])] {
        for (link, to) in ["a", "b", "c", "d", "e"].into_iter().zip(targets) {
            engine.set(cells[from], Link::named(link), Some(cells[to]));
        }
    }
    let seen = [[204.0, 208.0, 304.0, 404.0, 104.0], [104.0, 304.0, 404.0, 408.0, 108.0]];
    assert_eq!(step(&mut engine, "seen"), json!([seen[0], seen[1], null, null]));
    assert!(fault_of("", "return c[1]").starts_with("mind.luau:3: no value is called `1`"));
}
