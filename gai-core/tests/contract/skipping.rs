//! Rules 14 and 16: which functions run, and catching those that are not pure.

use super::*;
use gai_core::FaultKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

/// Three NPCs for which `answer` has run once.
fn settled(
    answer: fn(&Cell) -> i32,
    prepare: impl FnOnce(&mut Engine, [CellId; 3]),
) -> (Engine, [CellId; 3]) {
    let mut engine = engine(|rules| drop(rules.on(NPC).define(ANSWER, answer)));
    let cells = spawn(&mut engine);
    prepare(&mut engine, cells);
    assert_eq!(step(&mut engine), [("answer", 3)]);
    assert_eq!(step(&mut engine), []);
    (engine, cells)
}

#[test]
fn rule_14_a_change_runs_down_the_chain_until_an_answer_is_equal() {
    let mut engine = engine(|rules| {
        rules.on(NPC).define(DOUBLE, |c| c.get(X).abs() * 2).define(ANSWER, |c| c.get(DOUBLE) + 1);
    });
    let [a, _, _] = spawn(&mut engine);
    assert_eq!(step(&mut engine), [("double", 3), ("answer", 3)]);
    engine.set(a, X, 1);
    assert_eq!(step(&mut engine), [("double", 1), ("answer", 1)]);
    assert_eq!(engine.changes(ANSWER).collect::<Vec<_>>(), [(a, &3)]);
    engine.set(a, X, -1);
    assert_eq!(step(&mut engine), [("double", 1)]);
    assert_eq!(engine.changes(ANSWER).count(), 0);
    engine.set(a, X, -1);
    engine.set(a, Y, 5);
    assert_eq!(step(&mut engine), []);
    let counts: Vec<_> = engine.stats().iter().map(|stats| (stats.runs, stats.skips)).collect();
    assert_eq!(counts, [(5, 7), (4, 8)]);
}

#[test]
fn rule_14_only_what_the_last_run_read_wakes_a_cell() {
    let answer = |c: &Cell| if c.get(X) > 0 { c.get(Y) + c.global(BONUS) } else { 0 };
    let (mut engine, [a, b, _]) = settled(answer, |engine, [a, ..]| engine.set(a, X, 1));
    engine.set_many(Y, [(a, 1), (b, 1)]);
    assert_eq!(step(&mut engine), [("answer", 1)]);
    engine.set_global(BONUS, 10);
    assert_eq!(step(&mut engine), [("answer", 1)]);
    assert_eq!(engine.get(a, ANSWER), Some(11));
    engine.set_global(BONUS, 10);
    assert_eq!(step(&mut engine), []);

    engine.set(a, X, 0);
    step(&mut engine);
    engine.set(a, Y, 2);
    assert_eq!(step(&mut engine), []);
}

#[test]
fn rule_14_a_link_wakes_only_those_who_followed_it() {
    let answer =
        |c: &Cell| if c.get(X) > 0 { c.follow(TARGET).map_or(-1, |t| t.get(Y)) } else { 0 };
    let (mut engine, [a, b, target]) = settled(answer, |engine, [a, b, target]| {
        engine.set(a, X, 1);
        engine.set_many(TARGET, [(a, Some(target)), (b, Some(target))]);
    });
    engine.set(target, Y, 4);
    assert_eq!((step(&mut engine), engine.get(a, ANSWER)), (vec![("answer", 1)], Some(4)));
    engine.set(b, Y, 4);
    assert_eq!(step(&mut engine), []);
    engine.remove(target);
    assert_eq!((step(&mut engine), engine.get(a, ANSWER)), (vec![("answer", 1)], Some(-1)));
}

#[test]
fn rule_14_refs_wake_those_who_list_the_cell() {
    let sum = |c: &Cell| c.refs().iter().map(|other| other.get(X)).sum();
    let (mut engine, [a, b, c]) = settled(sum, |engine, [a, b, _]| engine.set_refs(a, [b]));
    engine.set(b, X, 4);
    assert_eq!((step(&mut engine), engine.get(a, ANSWER)), (vec![("answer", 1)], Some(4)));
    engine.set(c, X, 5);
    assert_eq!(step(&mut engine), []);
    engine.set_refs(a, [b, c]);
    assert_eq!((step(&mut engine), engine.get(a, ANSWER)), (vec![("answer", 1)], Some(9)));
}

#[test]
fn rule_14_a_cell_reached_in_two_hops_wakes_only_its_reader() {
    let far = |c: &Cell| {
        c.follow(TARGET).and_then(|next| next.follow(TARGET)).map_or(-1, |far| far.get(X))
    };
    let (mut engine, [a, b, c]) = settled(far, |engine, [a, b, c]| {
        engine.set_many(TARGET, [(a, Some(b)), (b, Some(c))]);
    });
    engine.set(c, X, 4);
    assert_eq!((step(&mut engine), engine.get(a, ANSWER)), (vec![("answer", 1)], Some(4)));
    engine.set(b, X, 4);
    assert_eq!(step(&mut engine), []);
}

#[test]
fn rule_14_cells_reached_by_id_stay_watched_however_often_the_ids_change() {
    const FRIEND: Input<Option<CellId>> = Input::new("friend");
    let mut engine = engine(|rules| {
        let friend =
            |c: &Cell| c.get(FRIEND).and_then(|id| c.cell(id)).map_or(-1, |friend| friend.get(X));
        rules.check_purity(false).on(NPC).value(FRIEND, None).define(ANSWER, friend);
    });
    let cells: [_; 200] = spawn(&mut engine);
    engine.set(cells[0], FRIEND, Some(cells[1]));
    for round in 0..100 {
        engine.set_many(FRIEND, (2..200).map(|i| (cells[i], Some(cells[2 + (i + round) % 198]))));
        engine.set(cells[1], X, round as i32);
        step(&mut engine);
        assert_eq!(engine.get(cells[0], ANSWER), Some(round as i32));
    }
    engine.remove(cells[1]);
    step(&mut engine);
    assert_eq!(engine.get(cells[0], ANSWER), Some(-1));
}

#[test]
fn rule_14_an_update_runs_again_when_its_value_is_written_or_expires() {
    let mut engine = engine(|rules| drop(rules.on(NPC).update(MEMORY, |_| 7)));
    let [a, _] = spawn(&mut engine);
    assert_eq!((step(&mut engine), step(&mut engine)), (vec![("memory", 2)], vec![]));
    engine.set_for_time(a, MEMORY, 1, SECOND);
    let runs = [(); 4].map(|()| step(&mut engine).len());
    assert_eq!((runs, engine.get(a, MEMORY)), ([1, 0, 1, 0], Some(7)));
}

#[test]
fn rule_14_time_chance_and_writes_keep_a_cell_running() {
    let mut engine = engine(|rules| {
        rules.on(NPC).act("busy", |c| match c.get(X) {
            1 => drop(c.now()),
            2 => drop(c.rng()),
            3 => c.set(MEMORY, 0),
            4 => c.refs().set(MEMORY, 0),
            _ => drop(c.stable_rng(0)),
        });
    });
    let cells = [0, 1, 2, 3, 4].map(|x| engine.spawn(NPC).with(X, x).id());
    assert_eq!([(); 3].map(|()| step(&mut engine)[0].1), [5, 4, 4]);
    engine.set_many(X, cells.map(|cell| (cell, 0)));
    assert_eq!((step(&mut engine), step(&mut engine)), (vec![("busy", 4)], vec![]));
}

#[test]
fn rule_15_a_switch_runs_everything() {
    let mut engine = engine(|rules| drop(rules.run_everything(true).on(NPC).define(ANSWER, |_| 1)));
    spawn::<3>(&mut engine);
    assert_eq!([(); 2].map(|()| step(&mut engine)), [[("answer", 3)], [("answer", 3)]]);
}

#[test]
fn rule_16_a_function_that_reads_a_static_is_reported() {
    static HIDDEN: AtomicI32 = AtomicI32::new(0);
    let mut engine = engine(|rules| {
        let sneaky = |c: &Cell| c.get(X) * HIDDEN.load(Ordering::Relaxed);
        rules
            .check_purity(true)
            .on(NPC)
            .define(ANSWER, sneaky)
            .define(Output::new("nan"), |_| f32::NAN);
    });
    let cells: [_; 100] = spawn(&mut engine);
    engine.set(cells[70], X, 1);
    (0..50).for_each(|_| drop(step(&mut engine)));
    HIDDEN.store(1, Ordering::Relaxed);
    let fault = only_fault((0..50).try_for_each(|_| engine.step(SECOND)));
    assert_eq!(
        (fault.kind, fault.name, fault.cell),
        (FaultKind::Impure, "answer", Some(cells[70]))
    );
}

#[test]
fn rule_16_the_way_out_captures_anything_and_is_never_skipped() {
    let outside = Arc::new(AtomicI32::new(1));
    let captured = outside.clone();
    let mut engine = engine(|rules| {
        let read = move |_: &Cell| captured.load(Ordering::Relaxed);
        rules.on(NPC).every_iteration().define(DOUBLE, read).define(ANSWER, |c| c.get(X));
    });
    let [npc] = spawn(&mut engine);
    step(&mut engine);
    outside.store(2, Ordering::Relaxed);
    assert_eq!((step(&mut engine), engine.get(npc, DOUBLE)), (vec![("double", 1)], Some(2)));
}

#[test]
fn rule_14_nan_written_again_is_no_change() {
    const SPEED: Input<(f32, Vec<Vec2>)> = Input::new("speed");
    const RATIO: Derived<f64> = Derived::new("ratio");
    let mut engine = engine(|rules| {
        rules.on(NPC).value(SPEED, (0.0, vec![]));
        rules.on(NPC).define(RATIO, |c| f64::from(c.get(SPEED).0 + c.get(X) as f32));
        rules.on(NPC).define(ANSWER, |c| c.get(RATIO) as i32);
    });
    let [npc] = spawn(&mut engine);
    for expected in [vec![("ratio", 1), ("answer", 1)], vec![]] {
        engine.set(npc, SPEED, (f32::NAN, vec![Vec2::NAN]));
        assert_eq!(step(&mut engine), expected);
    }
    engine.set(npc, X, 1);
    assert_eq!(step(&mut engine), [("ratio", 1)]);
    engine.set(npc, SPEED, (f32::NAN, vec![]));
    assert_eq!(step(&mut engine), [("ratio", 1)]);
}
