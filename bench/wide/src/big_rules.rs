//! A large set of rules: 200 values and 100 functions, over 10 cell types.

use crate::fort::Fort;
use crate::timing::{TICK, medians, rng, time};
use gai_core::State;
use gai_core::prelude::*;
use garrison::game::Regime;
use std::time::Duration;

const TARGET: Link = Link::new("target");

/// Each type has ten inputs, and ten functions that read two of those, the answer before, and the
/// target's first input. The keys are made at run time, as a rule set from data would have them.
fn declare(rules: &mut Rules, cell_type: CellType) -> [Input<u32>; 10] {
    let inputs = std::array::from_fn(|i| Input::<u32>::named(&format!("{cell_type} input {i}")));
    inputs.iter().fold(rules.on(cell_type).link(TARGET), |on, &input| on.value(input, 0));
    let mut before: Option<Derived<u32>> = None;
    for i in 0..10 {
        let (key, a, b, first) = (
            Derived::named(&format!("{cell_type} answer {i}")),
            inputs[i],
            inputs[(i + 3) % 10],
            inputs[0],
        );
        rules.on(cell_type).define(key, move |c| {
            let other = if i % 3 == 0 {
                c.follow(TARGET).map_or(0, |target| target.get(first))
            } else {
                c.get(b)
            };
            (c.get(a) + other + before.map_or(0, |before| c.get(before))) % 97
        });
        before = Some(key);
    }
    inputs
}

fn runs(state: &State) -> u64 {
    state.stats().iter().map(|function| function.runs).sum()
}

/// The nanoseconds of whole iterations, with their inputs, for each function run in them.
fn per_run(rounds: usize, mut iterate: impl FnMut() -> (Duration, u64)) -> f64 {
    let [picos] = medians(rounds, |_| {
        let (took, runs) = iterate();
        [took * 1000 / runs as u32]
    });
    picos.as_nanos() as f64 / 1000.0
}

pub fn run() {
    for (cells, rounds) in [(1280, 501), (10_240, 201), (102_400, 31)] {
        let mut rules = Rules::new();
        let types = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(|i| CellType::named(&format!("type {i}")));
        let inputs = types.map(|cell_type| declare(&mut rules, cell_type));
        let (mut engine, mut rng) = (rules.build().unwrap(), rng());
        let casts = types.map(|cell_type| {
            (0..cells / 10).map(|_| engine.spawn(cell_type).id()).collect::<Vec<_>>()
        });
        casts.iter().for_each(|cast| {
            engine.set_many(
                TARGET,
                cast.iter().enumerate().map(|(i, &cell)| (cell, Some(cast[i / 8 * 8]))),
            )
        });
        // As in a battle, three inputs of every cell are written.
        let large = per_run(rounds, || {
            let (before, salt) = (runs(&engine), rng.random_range(0..1000));
            let took = time(|| {
                for (cast, inputs) in casts.iter().zip(&inputs) {
                    for input in [0, 4, 7].map(|i| inputs[i]) {
                        engine.set_many(
                            input,
                            cast.iter().zip(salt..).map(|(&cell, value)| (cell, value)),
                        );
                    }
                }
                engine.step(TICK).unwrap();
            });
            (took, runs(&engine) - before)
        });

        let mut fort = Fort::new(Regime::Battle, cells);
        let small = per_run(rounds, || {
            let before = runs(&fort.mind.engine);
            (fort.iterate(), runs(&fort.mind.engine) - before)
        });
        println!(
            "  {:<44} {cells:>9} {large:>8.1}ns {:>8.2}x garrison in battle ({small:.1}ns)",
            "a function run",
            small / large
        );
    }
}
