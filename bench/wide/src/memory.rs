//! What the engine holds on the heap.

use crate::timing::{TICK, rng};
use gai_core::prelude::*;
use garrison::contenders::gai::{self, GUARD, Gai, POS, TARGET, WARNED};
use garrison::game::{Game, Regime};
use garrison::level::Level;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;
use std::sync::Arc;
use std::time::Duration;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn in_use() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// How much dropping something frees.
fn held_by<T>(holder: T) -> usize {
    let before = in_use();
    drop(holder);
    before - in_use()
}

pub fn footprint() {
    let level = Arc::new(Level::default());
    for (regime, guards) in
        [(Regime::Battle, 10_240), (Regime::Battle, 1_024_000), (Regime::Quiet, 1_024_000)]
    {
        let start = || {
            let game = Game::new(regime, guards, 1);
            let setup = game.setup(&level, 1);
            (Gai::new(&gai::rules(&setup), &setup), game)
        };
        let (Gai { mut engine, cast }, mut game) = start();
        for _ in 0..60 {
            cast.write(&game.next_frame(), &mut engine);
            engine.step(TICK).unwrap();
        }
        let direct = held_by(engine);

        // The game holds one snapshot while the next is made, as the manual has it do.
        let (Gai { engine, cast }, mut game) = start();
        let mut ai = engine.run_in_background(Duration::MAX);
        let mut seen = ai.snapshot();
        for _ in 0..60 {
            cast.write(&game.next_frame(), &mut *ai);
            ai.advance(TICK);
            seen = ai.sync_and_wait().unwrap();
        }
        let running = held_by((seen, ai));
        println!(
            "  {:<44} {guards:>9} {:>6.1} bytes a guard, and {:.1} with the runner",
            regime.name(),
            direct as f64 / guards as f64,
            running as f64 / guards as f64
        );
    }
}

pub fn churn() {
    let (level, game) = (Arc::new(Level::default()), Game::new(Regime::Battle, 128, 1));
    let setup = game.setup(&level, 1);
    let (Gai { mut engine, mut cast }, mut rng) = (Gai::new(&gai::rules(&setup), &setup), rng());
    let mut marks = Vec::with_capacity(3);
    for iteration in 1..=1_000_000_u64 {
        let (guard, player) = (rng.random_range(0..128), rng.random_range(0..16));
        engine.remove(cast.guards[guard]);
        let spawn =
            engine.spawn(GUARD).with(POS, setup.players[player]).link(TARGET, cast.players[player]);
        cast.guards[guard] = spawn.refs(Group::new(iteration / 8)).id();
        engine.set_for_time(
            cast.guards[rng.random_range(0..128)],
            WARNED,
            true,
            TICK * rng.random_range(1..100),
        );
        engine.step(TICK).unwrap();
        if [10_000, 100_000, 1_000_000].contains(&iteration) {
            marks.push((iteration, in_use()));
        }
    }
    for (iteration, bytes) in &marks[1..] {
        println!(
            "  after {iteration} iterations: {:+} bytes since the 10,000th",
            *bytes as isize - marks[0].1 as isize
        );
    }
}
