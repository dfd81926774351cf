//! The engine's contract, through its public API. The rule numbers are those of `docs/model.md`.

mod compile_errors;
mod explaining;
mod faults;
mod graphs;
mod invisible;
mod iteration;
mod levels;
mod random_edits;
mod random_rules;
#[cfg(feature = "runner")]
mod runner;
mod saves;
mod skipping;
mod tactics;
#[cfg(feature = "tokio")]
mod tasks;
mod trials;
mod values;
mod writes;

use gai_core::prelude::*;
use gai_core::{Fault, Faults};
use proptest::test_runner::{Config, RngSeed};
use std::time::Duration;

const NPC: CellType = CellType::new("npc");
const PLAYER: CellType = CellType::new("player");
const X: Input<i32> = Input::new("x");
const Y: Input<i32> = Input::new("y");
const MEMORY: Internal<i32> = Internal::new("memory");
const DOUBLE: Derived<i32> = Derived::new("double");
const ANSWER: Output<i32> = Output::new("answer");
const TARGET: Link = Link::new("target");
const BONUS: Global<i32> = Global::new("bonus");

const SECOND: Duration = Duration::from_secs(1);
const NO_TIME: Duration = Duration::ZERO;

/// An engine whose NPCs have the values above, and the functions that `more` adds.
fn engine(more: impl FnOnce(&mut Rules)) -> Engine {
    let mut rules = Rules::new();
    rules.global(BONUS, 0).on(NPC).value(X, 0).value(Y, 0).value(MEMORY, 0).link(TARGET);
    more(&mut rules);
    rules.build().unwrap()
}

fn spawn<const N: usize>(engine: &mut Engine) -> [CellId; N] {
    std::array::from_fn(|_| engine.spawn(NPC).id())
}

/// Steps by a second, and tells which functions ran how often.
#[track_caller]
fn step(engine: &mut Engine) -> Vec<(&'static str, u64)> {
    let before = engine.stats();
    engine.step(SECOND).unwrap();
    let runs =
        engine.stats().into_iter().zip(before).map(|(new, old)| (new.name, new.runs - old.runs));
    runs.filter(|&(_, runs)| runs > 0).collect()
}

#[track_caller]
fn only_fault(result: Result<(), Faults>) -> Fault {
    let faults = result.unwrap_err();
    assert_eq!(faults.iter().len(), 1, "{faults}");
    faults.iter().next().unwrap().clone()
}

fn seeded(cases: u32) -> Config {
    // `PROPTEST_CASES` asks for a longer search.
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn an_engine_can_be_sent_and_shared() {
    let mut engine = engine(|_| ());
    let npc = engine.spawn(NPC).with(X, 4).id();
    let engine = std::thread::spawn(move || engine).join().unwrap();
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(|| engine.get(npc, X)).join().unwrap()),
        Some(4)
    );
}
