//! State, the outside world, and limits.

use super::*;

#[test]
fn state_in_globals_tables_and_upvalues_is_refused() {
    for (before, body) in [
        ("count = 0", "count += 1"),
        ("", "fresh = 1"),
        ("local seen = {}", "seen[c:id()] = true"),
        ("local deep = { { list = {} } }", "table.insert(deep[1].list, 1)"),
        ("local seen = {}", "rawset(seen, 1, 1)"),
        (
            "local t = setmetatable({}, { __index = {}, __metatable = 1, __call = function() end })",
            "t.x = 1",
        ),
        (
            "local hidden = {} local t = setmetatable({}, { __index = function() hidden.n = 1 end })",
            "return t.x",
        ),
        ("local t = {}", "setmetatable(t, {})"),
        ("", "math.pi = 3"),
        ("", "getmetatable('').__index = {}"),
        ("", "gai.on = nil"),
        ("local count = 0", "count += 1"),
        ("local count = 0 function bump() count += 1 end", "bump()"),
        (
            "local next_id = (function() local n = 0 return function() n += 1 end end)()",
            "next_id()",
        ),
        ("local words = string.gmatch('a b', '%a')", "return words()"),
    ] {
        let fault = fault_of(before, body);
        assert!(
            fault.starts_with("mind.luau:")
                && fault.ends_with("keep state in an internal value, with `update` or `set`"),
            "{before}: {fault}"
        );
    }
    assert!(
        fault_of("local count = 0", "count += 1").starts_with("mind.luau:2: it changed `count`")
    );
}

#[test]
fn what_a_run_has_assigned_is_undone_even_if_it_fails() {
    let mut engine = engine(
        r#"local count, odd = 0, 0 / 0
        npc:output("seen", function(c)
            if c.x > 0 then count += 1 end
            assert(c.x < 2)
            return count + (if odd ~= odd then 0 else 9)
        end)"#,
    );
    let cells = [1, 0, 2, 0].map(|x| engine.spawn(NPC).with(X, x).id());
    assert_eq!(engine.step(SECOND).unwrap_err().count(), 2);
    assert_eq!(
        cells.map(|cell| engine.get_json(cell, "seen").unwrap()),
        [json!(null), json!(0.0), json!(null), json!(0.0)]
    );
}

#[test]
fn constants_helpers_and_state_within_a_run_are_fine() {
    let mut engine = engine(
        r#"local WEIGHTS = { 1, 2, 3 }
        function each(list, visit) for _, item in list do visit(item) end end
        npc:output("sum", function(c)
            local sum, copy = 0, table.clone(WEIGHTS)
            table.insert(copy, 4)
            each(copy, function(weight) sum += weight end)
            return sum
        end)"#,
    );
    spawn::<2>(&mut engine);
    assert_eq!(step(&mut engine, "sum"), json!([10.0, 10.0]));
}

#[test]
fn the_clock_and_the_outside_world_are_refused_with_what_to_use() {
    for (body, advice) in [
        ("return os.clock()", "use `c:now()`"),
        ("io.open('a')", "cannot reach files"),
        ("require('a')", "cannot reach files"),
        ("loadstring('a')", "cannot reach files"),
        ("math.randomseed(1)", "c:stableRandom"),
        ("coroutine.wrap(print)", "keep its progress in a `state`"),
        ("buffer.create(1)", "use an internal value"),
        ("getfenv()", "use an internal value"),
        ("debug.traceback()", "differ from run to run"),
        ("pcall(print)", "tries again"),
    ] {
        let fault = fault_of("", body);
        assert!(fault.starts_with("mind.luau:3: ") && fault.contains(advice), "{fault}");
    }
    let bytecode = mlua::chunk::Compiler::new().compile("gai.on('npc')").unwrap();
    assert!(Script::new("a.luau", bytecode, &shared()).is_err());
}

#[test]
fn math_random_is_the_cells_stream() {
    let roll = |seed| {
        let source = "npc:output('roll', function(c) return { math.random(), math.random(), math.random(5, 5), c:stableRandom(1, 1000000) } end)";
        let mut engine =
            rules_with(&script(source, &shared()).unwrap()).seed(seed).build().unwrap();
        spawn::<1>(&mut engine);
        [(); 2].map(|()| step(&mut engine, "roll")[0].take())
    };
    let [first, second] = roll(1);
    assert!(
        first[0] != first[1] && first[0] != second[0] && first[2] == 5.0 && first[3] == second[3]
    );
    assert!(roll(1)[0] == first && roll(2)[0] != first);
}

#[test]
fn running_without_end_or_taking_all_memory_is_one_fault() {
    for (body, cause) in [
        ("while true do end", "mind.luau:3: it took more steps than it may"),
        ("string.find(string.rep('a', 60), string.rep('a*', 20) .. 'b')", "it may"),
        ("local t = {} for i = 1, 30 do t = { t, t } end return t", "more steps than it may"),
        (
            "string.find(string.rep('a', 1e6), string.rep('a', 5e5) .. 'b', 1, true)",
            "more steps than it may",
        ),
        ("local t = {} t.t = t return t", "nest more than 32 deep"),
        ("local function f() return f() + 1 end return f()", "stack overflow"),
        (
            "local t = {} for i = 1, 1000 do t[i] = string.rep('x', 1e6) .. i end",
            "used up its 64 MB",
        ),
        (
            "for i = 1, 1000 do c:spawn('npc', { memory = string.rep('x', 1e6) }) end",
            "more steps than it may",
        ),
    ] {
        let fault = fault_of("npc:internal('memory', nil)", body);
        assert!(fault.contains(cause), "{body}: {fault}");
    }
    for (source, problem) in [
        ("while true do end", "is a loop endless?"),
        ("for i = 1, 1e6 do npc:link('a' .. i) end", "at most 4096"),
    ] {
        assert!(script(source, &shared()).unwrap_err().to_string().contains(problem));
    }
}

#[test]
fn a_faults_text_is_bounded() {
    assert!(fault_of("", "error(string.rep('x', 1e6))").len() < 600);
}

#[test]
fn deep_nesting_and_recursion_fit_a_small_stack() {
    let check = || {
        for (open, close) in [("(", ")"), ("{", "}"), ("function() return ", " end")] {
            let nest = |depth| format!("local _ = {}1{}", open.repeat(depth), close.repeat(depth));
            script(&nest(200), &shared()).unwrap();
            assert!(script(&nest(100_000), &shared()).is_err());
        }
        for call in [
            "string.gsub('a', 'a', recurse)",
            "table.sort({ 1, 2 }, recurse)",
            "for _ in setmetatable({}, { __iter = recurse }) do end",
            "c:nearby('pos', { where = recurse })",
        ] {
            let body = format!("local function recurse() {call} end recurse()");
            let mut engine = engine(&format!(
                "npc:input('pos', vector.zero) gai.spatial('pos') npc:act('fall', function(c) {body} end)"
            ));
            spawn::<2>(&mut engine);
            assert_eq!(engine.step(SECOND).unwrap_err().count(), 2, "{call}");
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap().join().unwrap();
}
