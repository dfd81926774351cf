//! Nothing that a script can observe depends on addresses, the collector, clocks or threads.

use super::*;

/// The answer of a function with this body, for the first of 12 cells that have each other as refs.
#[track_caller]
fn evaluate(prelude: &str, body: &str) -> Json {
    let mut engine = engine(&format!("{prelude}\nnpc:output('answer', function(c)\n{body}\nend)"));
    for x in 0..12 {
        engine.spawn(NPC).with(X, x).refs(Group::new(1));
    }
    step(&mut engine, "answer")[0].take()
}

#[test]
fn every_way_of_visiting_a_table_goes_by_the_order_of_its_keys() {
    let fill = r#"local t, visited = { b = "b", [true] = "t", a = "a", [0.5] = "h", [-1] = "m", "one" }, {}
        t[vector.one], t[{}] = "v", "o"
        local others = c:refs():list()
        for index = #others, 1, -1 do t[others[index]] = others[index].x end
        local function add(_, item) table.insert(visited, item) end"#;
    for visit in [
        "for key, item in t do add(key, item) end",
        "for key, item in pairs(t) do add(key, item) end",
        "for key, item in next, t do add(key, item) t[key] = nil end",
        "for key, item in(t)do add(key, item) end",
        "for key, item in setmetatable(t, { __index = {} }) do add(key, item) end",
        "for key, item in setmetatable({}, { __iter = function() return next, t end }) do add(key, item) end",
        "local key, item = next(t) while key ~= nil do add(key, item) t[key] = nil key, item = next(t, key) end",
        "local f = pairs(t) local key = f(t) while key ~= nil do add(key, t[key]) key = f(t, key) end",
        "table.foreach(t, add)",
    ] {
        let visited = evaluate("", &format!("{fill} {visit} return table.concat(visited, ' ')"));
        assert_eq!(visited, "m h one a b t v 1 2 3 4 5 6 7 8 9 10 11 o", "{visit}");
    }
    let body = "local text = '' for name in WEIGHTS do text ..= name end return text";
    assert_eq!(evaluate("local WEIGHTS = { z = 1, y = 2, x = 3, w = 4 }", body), "wxyz");
}

#[test]
fn loops_are_found_whatever_text_and_syntax_surround_them() {
    let body = r#"
        local text, t = "", { c = 1, b = 1, a = 1 } -- for key in t do
        local decoys = { "in \" do", 'in', [==[ in ]] do ]==], `in {"do"} \{ in \u{41} { `in {1}` } do` }
        --[[ for key in
        t do ]]
        for key in (function(): { [string]: number }
            for _ in t do do end end
            if #text > 0 then return {} elseif false then return nil :: any else return if t then t else {} end
        end)() do text ..= key end
        for key in if #text > 0 then t else function() end --[=[ do ]=] do text ..= key end
        for key in function(_, last) do end if last then return nil end return "!" end do text ..= key end
        text ..= `{(function() local inner = "" for key in t do inner ..= key end return inner end)()}`
        assert(`{1 > if t then 6 else 2}` == "false")
        for key in (function() return if 1 > if t then 0 else 2 then t else {} end)() do text ..= key end
        for key in (function() local map: Map<() -> ()> if t then return t else return {} end end)() do text ..= key end
        return { text, decoys }"#;
    let decoys = ["in \" do", "in", " in ]] do ", "in do { in A in 1 do"];
    assert_eq!(evaluate("", body), json!(["abcabc!abcabcabc", decoys]));
    let error = script("for key in do end", &shared()).unwrap_err().to_string();
    assert!(error.starts_with("mind.luau:1: ") && error.ends_with("got 'do'"), "{error}");
    assert_eq!(
        fault_of("", "for _ in c.x do end"),
        "mind.luau:3: attempt to iterate over a number value"
    );
}

#[test]
fn what_would_show_an_address_is_refused() {
    for (body, cause) in [
        ("for _ in { [{}] = 1, [{}] = 2 } do end", "keep its keys in a list too"),
        ("next({ [print] = 1, [type] = 2 })", "keep its keys in a list too"),
        ("return tostring({})", "give it a `__tostring`"),
        ("return tostring(print)", "give it a `__tostring`"),
        ("return `{c:refs()}`", "give it a `__tostring`"),
        ("return ('%*'):format({})", "give it a `__tostring`"),
        ("error({})", "give it a `__tostring`"),
    ] {
        let fault = fault_of("", body);
        assert!(fault.starts_with("mind.luau:3: ") && fault.ends_with(cause), "{body}: {fault}");
    }
    let named = "setmetatable({}, { __tostring = function() return 'axe' end })";
    assert_eq!(evaluate("", &format!("return `{{({named})}} {{c}} {{1}}`")), "axe 0:0v1 1");
}

#[test]
fn a_weak_table_keeps_its_entries() {
    let prelude = "local function fill()
            local metatable = {}
            local weak = setmetatable({}, metatable)
            metatable.__mode = 'v'
            for index = 1, 100 do weak[index] = {} end
            return weak
        end
        local LOADED = fill()";
    let body = "local fresh, count = fill(), 0
        for index = 1, 100 do string.rep('x', 1e5 + index) end
        for index = 1, 100 do count += (if fresh[index] then 1 else 0) + (if LOADED[index] then 1 else 0) end
        return count";
    let mut engine = engine(&format!("{prelude} npc:output('count', function(c) {body} end)"));
    spawn::<4>(&mut engine);
    assert_eq!(step(&mut engine, "count"), json!([200.0; 4].to_vec()));
}

#[test]
fn a_stall_of_the_process_fails_no_cell() {
    let shared =
        shared().function("stall", |_, ()| std::thread::sleep(Duration::from_millis(1200)));
    let source =
        "npc:act('wait', function() for i = 1, 2000 do if i == 1000 then stall() end end end)";
    let mut engine = rules_with(&script(source, &shared).unwrap()).build().unwrap();
    spawn::<1>(&mut engine);
    engine.step(SECOND).unwrap();
}

#[test]
fn library_calls_are_charged_by_size() {
    let prelude = "local TEXT = string.rep('1', 1e6)";
    for call in [
        "table.sort(list)",
        "table.insert(list, 1, 0)",
        "table.remove(list, 1)",
        "table.move(list, 1, #list, 2)",
        "table.find(list, 1)",
        "table.concat(list)",
        "table.maxn(list)",
        "unpack(list, 1, 5000)",
        "TEXT:sub(2)",
        "TEXT:byte(1, 5000)",
        "TEXT:match('%d*')",
        "utf8.len(TEXT)",
        "tonumber(TEXT)",
        "table.clone(list)",
        "table.clear(EMPTY)",
        "table.maxn(EMPTY)",
        "for _ in EMPTY do end",
        "next(EMPTY)",
        "TEXT:match('[' .. TEXT .. ']*')",
        "local _ = TEXT .. i",
    ] {
        let fault = fault_of(
            prelude,
            &format!(
                "local list, EMPTY = table.create(1e5, 0), table.create(1e5) for i = 1, 1000 do {call} end"
            ),
        );
        assert!(
            fault.contains("more steps than it may") || fault.contains("64 MB"),
            "{call}: {fault}"
        );
    }
    let body = "local list = {} for i = 1, 5000 do table.insert(list, -i) TEXT:sub(i, i) end
        table.sort(list) while #list > 1 do table.remove(list) end return list";
    assert_eq!(evaluate("local TEXT = string.rep('1', 1e5)", body), json!([-5000.0]));
    let compare =
        "local a = string.rep('x', 1e7) local b = a .. 'y' for _ = 1, 5000 do assert(a < b) end";
    assert!(fault_of("", compare).contains("more steps than it may"));
}

#[test]
fn a_loop_takes_one_step_for_each_entry_and_ignores_the_keys_that_it_adds() {
    let prelude = "local WEIGHTS = {} for i = 1, 1000 do WEIGHTS['k' .. i] = 1 end";
    let body = "local sum = 0
        for _ = 1, 150 do for _, weight in WEIGHTS do sum += weight end end
        for _ = 1, 1000 do assert(next(WEIGHTS) == 'k1') end
        local cells = c:refs():list()
        for index, cell in cells do cells[cell] = index sum += 1 end
        return sum";
    assert_eq!(evaluate(prelude, body), 150_011.0);
}

#[test]
fn overruns_fail_no_other_cell_on_any_number_of_threads() {
    let source = "npc:output('sum', function(c)
        local function recurse() return recurse() + 1 end
        local kept, sum = {}, 0
        while c.x == 1 do end
        while c.x == 2 do table.insert(kept, table.create(1e6)) end
        if c.x == 3 then recurse() end
        if c.x > 3 then table.create(2e6) end
        for i = 1, c.x do sum += 1 end
        return sum
    end)";
    for thread_count in [1, 3] {
        let mut rules = rules_with(&script(source, &shared()).unwrap());
        let mut engine = rules.threads(thread_count).split_above(Duration::ZERO).build().unwrap();
        let inputs = (0..200).map(|index| match index % 50 {
            ..6 => index % 50 % 3 + 1,
            49 => 150_000,
            _ => 0,
        });
        let cells: Vec<_> = inputs.map(|x| (engine.spawn(NPC).with(X, x).id(), x)).collect();
        assert_eq!(engine.step(SECOND).unwrap_err().count(), 24);
        for (cell, x) in cells.into_iter().filter(|(_, x)| !(1..=3).contains(x)) {
            assert_eq!(engine.get_json(cell, "sum").unwrap(), f64::from(x));
        }
    }
}

#[test]
fn arithmetic_is_the_same_on_every_processor() {
    // A fused multiplication gives 0.09999999999999995.
    assert_eq!(evaluate("", "return (c.x + 1) % 0.1"), 0.0);
    let mut engine = engine(
        "npc:internal('high', 1):internal('low', 1) gai.merge('high', 'max') gai.merge('low', 'min')
        npc:act('write', function(c) c:set('high', -0.0) c:set('high', 0) c:set('low', 0) c:set('low', -0.0) end)",
    );
    let [npc] = spawn(&mut engine);
    engine.step(SECOND).unwrap();
    let get_bits = |name| engine.get(npc, Internal::<f64>::named(name)).unwrap().to_bits();
    assert_eq!([get_bits("high"), get_bits("low")], [(-0.0_f64).to_bits(), 0]);
}
