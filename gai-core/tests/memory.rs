//! What must not grow. This is a test program of its own, with one test, because it counts every
//! allocation in the process.

#![cfg(feature = "runner")]

use gai_core::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const NPC: CellType = CellType::new("npc");
const X: Input<u32> = Input::new("x");
const WARNED: Internal<bool> = Internal::new("warned");
const TARGET: Link = Link::new("target");
const SECOND: Duration = Duration::from_secs(1);

fn bytes_in_use() -> isize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as isize - stats.bytes_deallocated as isize
}

/// How much `work` keeps, from the end of its first tenth on.
fn growth(rounds: u32, mut work: impl FnMut(u32)) -> isize {
    (0..rounds / 10).for_each(&mut work);
    let before = bytes_in_use();
    (rounds / 10..rounds).for_each(work);
    bytes_in_use() - before
}

fn engine() -> Engine {
    let mut rules = Rules::new();
    rules.on(NPC).value(X, 0).value(WARNED, false).link(TARGET).act("warn", |c| {
        if c.follow(TARGET).and_then(|next| next.follow(TARGET)).is_some_and(|far| far.get(X) > 0) {
            c.refs().set_for_time(WARNED, true, 5 * SECOND);
        }
    });
    rules.build().unwrap()
}

fn writing_while_paused() {
    let mut ai = engine().run_in_background(SECOND);
    let npc = ai.spawn(NPC).id();
    ai.pause();
    ai.sync_and_wait();
    let grown = growth(1_000_000, |round| {
        ai.set(npc, X, round);
        if round % 4 == 0 {
            let passer_by = ai.spawn(NPC).with(X, 1).id();
            ai.remove(passer_by);
            ai.set(passer_by, X, 2);
        }
        if round % 10 == 0 {
            ai.sync();
        }
    });
    assert!(grown < 100_000, "{grown} bytes");
    let snapshot = ai.sync_and_wait().unwrap();
    assert_eq!((snapshot.get(npc, X), snapshot.cell_count()), (Some(999_999), 1));
}

fn writing_large_values_while_paused() {
    const MAP: Input<Vec<u8>> = Input::new("map");
    let mut rules = Rules::new();
    rules.on(NPC).value(MAP, Vec::new());
    let mut ai = rules.build().unwrap().run_in_background(SECOND);
    let npc = ai.spawn(NPC).id();
    ai.pause();
    let grown = growth(4000, |_| {
        ai.set(npc, MAP, vec![0; 10_000]);
        ai.sync();
    });
    assert!(grown < 100 * 10_000, "{grown} bytes");
}

fn spawning_removing_and_renewing() {
    let mut engine = engine();
    let mut cells = std::collections::VecDeque::from([engine.spawn(NPC).id()]);
    let grown = growth(20_000, |round| {
        let spawn = engine.spawn(NPC).with(X, 1).refs(Group::new((round / 4).into()));
        cells.push_back(spawn.link(TARGET, cells[cells.len() - 1]).id());
        if cells.len() > 10 {
            engine.remove(cells.pop_front().unwrap());
        }
        engine.step(SECOND).unwrap();
    });
    assert!(grown < 1000, "{grown} bytes");
}

fn deadlines_follow_those_that_are_live() {
    let mut engine = engine();
    let cells: Vec<_> = (0..100_000).map(|_| engine.spawn(NPC).id()).collect();
    engine.step(SECOND).unwrap();
    let before = bytes_in_use();
    cells.iter().for_each(|&cell| engine.set_for_time(cell, WARNED, true, SECOND));
    engine.step(SECOND).unwrap();
    let armed = bytes_in_use() - before;
    engine.step(2 * SECOND).unwrap();
    let left = bytes_in_use() - before;
    assert!(armed > 800_000 && left < 50_000, "{armed} bytes, then {left}");
}

#[test]
fn memory_stays_bounded() {
    writing_while_paused();
    writing_large_values_while_paused();
    spawning_removing_and_renewing();
    deadlines_follow_those_that_are_live();
}
