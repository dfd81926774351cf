//! Scripts, through the public API.

mod determinism;
mod reloading;
mod rules;
mod sandbox;
mod storage;
mod tactics;

use gai_core::prelude::*;
use gai_core::serde_json::{Value as Json, json};
use gai_lua::{Data, Script, Shared};
use std::time::Duration;

const NPC: CellType = CellType::new("npc");
const X: Input<i32> = Input::new("x");
const TARGET: Link = Link::new("target");
const SECOND: Duration = Duration::from_secs(1);

fn shared() -> Shared {
    Shared::new().key(X).key(TARGET)
}

/// `source` is on line 1, and finds `npc` ready.
fn script(source: &str, shared: &Shared) -> Result<Script, gai_lua::Error> {
    Script::new("mind.luau", format!("local npc = gai.on(\"npc\") {source}"), shared)
}

fn rules_with(script: &Script) -> Rules {
    let mut rules = Rules::new();
    rules.on(NPC).value(X, 0).link(TARGET);
    script.add_to(&mut rules);
    rules
}

#[track_caller]
fn engine(source: &str) -> Engine {
    rules_with(&script(source, &shared()).unwrap()).build().unwrap()
}

fn spawn<const N: usize>(engine: &mut Engine) -> [CellId; N] {
    std::array::from_fn(|_| engine.spawn(NPC).id())
}

/// Steps by a second, and gives one value of each cell.
#[track_caller]
fn step(engine: &mut Engine, name: &str) -> Json {
    engine.step(SECOND).unwrap();
    engine.cells().map(|cell| engine.get_json(cell, name).unwrap()).collect()
}

/// The cause of the one fault of a function with this body.
#[track_caller]
fn fault_of(before: &str, body: &str) -> String {
    let mut engine = engine(&format!("{before}\nnpc:define(\"answer\", function(c)\n{body}\nend)"));
    spawn::<1>(&mut engine);
    let faults = engine.step(SECOND).unwrap_err();
    assert_eq!(faults.count(), 1, "{faults}");
    faults.iter().next().unwrap().cause.clone()
}

#[test]
fn the_type_definitions_and_the_code_have_the_same_calls() {
    let sources = [
        include_str!("../../src/cell.rs"),
        include_str!("../../src/declare.rs"),
        include_str!("../../src/geometry.rs"),
    ];
    let code = sources.concat().split_whitespace().collect::<String>();
    let quoted_after = |start: &str| {
        code.split(start).skip(1).map(|rest| rest.split('"').next().unwrap()).collect::<Vec<_>>()
    };
    let in_table = code
        .split("functions!{")
        .nth(1)
        .unwrap()
        .split("\"=>|")
        .filter_map(|before| before.rsplit('"').next());
    let in_table = in_table.filter(|name| name.chars().all(char::is_alphabetic));
    let in_code: std::collections::BTreeSet<_> =
        [quoted_after("add_method(\""), quoted_after("chain(methods,\"")]
            .concat()
            .into_iter()
            .chain(in_table)
            .collect();

    let (classes, table) = gai_lua::TYPE_DEFINITIONS.split_once("declare gai:").unwrap();
    let methods =
        classes.lines().filter_map(|line| line.strip_prefix("\tfunction ")?.split('(').next());
    let declared =
        methods.chain(table.lines().filter_map(|line| line.strip_prefix('\t')?.split(':').next()));
    assert_eq!(declared.collect::<std::collections::BTreeSet<_>>(), in_code);
}
