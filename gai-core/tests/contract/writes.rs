//! Rules 8 to 10: writes, spawns and removals by functions, merges, and deadlines.

use super::*;
use gai_core::FaultKind;
use proptest::prelude::*;
use serde_json::json;
use std::sync::atomic::{AtomicUsize, Ordering};

#[test]
fn rule_8_writes_land_at_the_commit() {
    let mut engine = engine(|rules| {
        rules.on(NPC).act("write", |c| c.set(MEMORY, c.get(X))).define(ANSWER, |c| c.get(MEMORY));
    });
    let npc = engine.spawn(NPC).with(X, 5).id();
    step(&mut engine);
    assert_eq!((engine.get(npc, MEMORY), engine.get(npc, ANSWER)), (Some(5), Some(0)));
    step(&mut engine);
    assert_eq!(engine.get(npc, ANSWER), Some(5));
}

#[test]
fn rule_8_spawns_and_removals_land_at_the_commit_in_the_order_of_their_writers() {
    let mut engine = engine(|rules| {
        rules.on(PLAYER).value(X, 0).link(TARGET).define(ANSWER, |c| c.get(X) + 100);
        rules.on(NPC).act("split", |c| {
            c.spawn(PLAYER).with(X, c.get(X)).link(TARGET, c.id());
            c.spawn(PLAYER).with(X, c.get(X) + 1);
            if c.get(X) == 20 {
                c.remove();
            }
        });
    });
    let [a, b] = [10, 20].map(|x| engine.spawn(NPC).with(X, x).id());
    step(&mut engine);
    let born: Vec<_> = engine.cells_of(PLAYER).collect();
    assert_eq!(
        born.iter().map(|&cell| engine.get(cell, X).unwrap()).collect::<Vec<_>>(),
        [10, 11, 20, 21]
    );
    assert_eq!([0, 2].map(|i| engine.get(born[i], TARGET).unwrap()), [Some(a), None]);
    assert_eq!((engine.get(born[0], ANSWER), engine.removed().collect()), (Some(0), vec![b]));

    let by_game = engine.spawn(PLAYER).id();
    assert!(born.iter().all(|cell| cell.index() != by_game.index()));
    step(&mut engine);
    assert_eq!(engine.get(born[0], ANSWER), Some(110));
}

#[test]
fn rule_8_spawns_beyond_the_limit_are_a_fault() {
    let mut engine =
        engine(|rules| drop(rules.cell_limit(3).on(NPC).act("breed", |c| _ = c.spawn(NPC))));
    spawn::<1>(&mut engine);
    step(&mut engine);
    let fault = only_fault(engine.step(SECOND));
    assert_eq!(
        (fault.kind, fault.name, fault.count, engine.cell_count()),
        (FaultKind::Spawn, "breed", 1, 3)
    );

    let refused = engine.spawn(NPC).with(X, 1).id();
    assert!(!engine.contains(refused));
    assert!(engine.step(SECOND).unwrap_err().to_string().contains("limit of 3 cells"));
}

#[derive(Debug, Clone, Copy)]
enum To {
    Itself,
    ItsRefs,
    Cell(usize),
    RefsOf(usize),
}

/// A write: to whom, what, and for how many seconds.
type Order = (To, i32, Option<u32>);

#[derive(Debug, Clone)]
struct Writer {
    /// A group, or else a list.
    refs: Result<u64, Vec<usize>>,
    /// For each of two functions.
    orders: [Vec<Order>; 2],
    /// The function that fails after its writes.
    fails: Option<usize>,
    /// How many idle cells come before it, which decides the blocks that the writers share.
    gap: usize,
}

const CELLS: usize = 8;

fn order() -> impl Strategy<Value = Order> {
    let to = prop_oneof![
        1 => Just(To::Itself),
        5 => Just(To::ItsRefs),
        2 => (0..CELLS).prop_map(To::Cell),
        1 => (0..CELLS).prop_map(To::RefsOf),
    ];
    (to, 1..5, prop::option::weighted(0.8, 1..5_u32))
}

fn writer() -> impl Strategy<Value = Writer> {
    let refs =
        prop::result::maybe_ok_weighted(0.7, 0..2_u64, prop::collection::vec(0..CELLS, 0..4));
    let orders = prop::array::uniform2(prop::collection::vec(order(), 0..3));
    let gap = prop_oneof![9 => Just(0), 1 => 0..100_usize];
    (refs, orders, prop::option::weighted(0.15, 0..2_usize), gap)
        .prop_map(|(refs, orders, fails, gap)| Writer { refs, orders, fails, gap })
}

type Merge = fn(i32, i32) -> i32;

const MERGES: [Option<Merge>; 3] =
    [None, Some(i32::max), Some(|a, b| a.wrapping_mul(7).wrapping_sub(b))];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn rule_9_competing_writes_match_a_literal_model(
        mut writers in prop::collection::vec(writer(), CELLS),
        usual in prop::option::of(order()),
        merge in prop::sample::select(&MERGES[..]),
    ) {
        const SCRIPT: Global<(Vec<Writer>, Vec<CellId>)> = Global::new("script");
        // In real rules, most runs of a function write in the same way.
        for (value, writer) in (10..).zip(&mut writers) {
            if let Some((to, _, seconds)) = usual.filter(|_| !writer.orders[1].is_empty()) {
                writer.orders[1] = vec![(to, value, seconds)];
            }
        }
        let mut engine = engine(|rules| {
            rules.opaque_global(SCRIPT, Default::default());
            merge.map(|merge| rules.merge(MEMORY, merge));
            for function in 0..2 {
                rules.on(NPC).act(&format!("f{function}"), move |c| {
                    let (writers, ids) = c.global(SCRIPT);
                    let Some(writer) = writers.get(c.get(X) as usize) else { return };
                    for &(to, value, seconds) in &writer.orders[function] {
                        let cell = match to {
                            To::Itself | To::ItsRefs => *c,
                            To::Cell(other) | To::RefsOf(other) => c.cell(ids[other]).unwrap(),
                        };
                        match (matches!(to, To::Itself | To::Cell(_)), seconds) {
                            (true, Some(s)) => cell.set_for_time(MEMORY, value, s * SECOND),
                            (true, None) => cell.set(MEMORY, value),
                            (false, Some(s)) => cell.refs().set_for_time(MEMORY, value, s * SECOND),
                            (false, None) => cell.refs().set(MEMORY, value),
                        }
                    }
                    if writer.fails == Some(function) {
                        c.fail("as planned");
                    }
                });
            }
        });
        let ids: Vec<_> = (0..CELLS).map(|i| {
            (0..writers[i].gap).for_each(|_| _ = engine.spawn(NPC).with(X, 1000));
            engine.spawn(NPC).with(X, i as i32).with(MEMORY, 99).id()
        }).collect();
        for (writer, &id) in writers.iter().zip(&ids) {
            match &writer.refs {
                Ok(group) => engine.set_refs(id, Group::new(*group)),
                Err(list) => engine.set_refs(id, list.iter().map(|&i| ids[i]).collect::<Vec<_>>()),
            }
        }
        engine.set_global(SCRIPT, (writers.clone(), ids.clone()));
        prop_assert_eq!(engine.step(NO_TIME).is_err(), writers.iter().any(|writer| writer.fails.is_some()));

        let refs_of = |cell: usize| match &writers[cell].refs {
            Err(list) => list.clone(),
            group => (0..CELLS).filter(|&i| i != cell && writers[i].refs == *group).collect(),
        };
        let mut expected: [Option<(i32, Option<u32>)>; CELLS] = [None; CELLS];
        for (function, from) in (0..2).flat_map(|function| (0..CELLS).map(move |from| (function, from))) {
            for &(to, value, seconds) in writers[from].orders[function].iter().filter(|_| writers[from].fails != Some(function)) {
                let recipients = match to {
                    To::Itself => vec![from],
                    To::ItsRefs => refs_of(from),
                    To::Cell(cell) => vec![cell],
                    To::RefsOf(cell) => refs_of(cell),
                };
                for to in recipients {
                    expected[to] = Some(match (expected[to], merge) {
                        (Some((old, until)), Some(merge)) => {
                            (merge(old, value), until.zip(seconds).map(|(a, b)| a.max(b)))
                        }
                        _ => (value, seconds),
                    });
                }
            }
        }
        for (&id, expected) in ids.iter().zip(expected) {
            let (value, seconds) = expected.unwrap_or((99, None));
            prop_assert_eq!(engine.get(id, MEMORY), Some(value));
            prop_assert_eq!(engine.deadline(id, MEMORY), seconds.map(|s| s * SECOND));
        }
    }

    #[test]
    fn rule_10_deadlines_match_a_literal_model(
        frames in prop::collection::vec(
            (prop::collection::vec((0..130_usize, prop::option::weighted(0.9, 0..9_u32)), 0..40), 0..4_u32),
            1..20,
        ),
    ) {
        let mut engine = engine(|_| ());
        let ids: [_; 130] = spawn(&mut engine);
        let (mut model, mut now) = ([(0, None); 130], NO_TIME);
        for (edits, dt) in frames {
            now += dt * SECOND;
            for (cell, seconds) in edits {
                match seconds {
                    Some(seconds) => engine.set_for_time(ids[cell], MEMORY, 1, seconds * SECOND),
                    None => engine.set(ids[cell], MEMORY, 2),
                }
                model[cell] = seconds.map_or((2, None), |seconds| (1, Some(now + seconds * SECOND)));
            }
            engine.step_at(now).unwrap();
            for (&id, expected) in ids.iter().zip(&mut model) {
                if expected.1.is_some_and(|deadline| now > deadline) {
                    *expected = (0, None);
                }
                prop_assert_eq!((engine.get(id, MEMORY).unwrap(), engine.deadline(id, MEMORY)), *expected);
            }
        }
    }
}

#[test]
fn rule_9_the_games_writes_replace_whatever_the_merge() {
    let mut engine = engine(|rules| _ = rules.merge(MEMORY, i32::max));
    let [npc] = spawn(&mut engine);
    engine.set_many(MEMORY, [(npc, 9), (npc, 1)]);
    step(&mut engine);
    assert_eq!(engine.get(npc, MEMORY), Some(1));
}

/// Writes through a tuple of keys, among them every kind of cell that leaves the quick path.
fn write_together(ai: &mut impl gai_core::Writer) -> Vec<CellId> {
    const UNKNOWN: Input<i32> = Input::new("unknown");
    let mut cells: Vec<_> = (0..130).map(|_| ai.spawn(NPC).id()).collect();
    let (player, gone) = (ai.spawn(PLAYER).id(), ai.spawn(NPC).id());
    ai.remove(gone);
    cells.splice(70..70, [player, gone]);
    ai.set_many(
        (X, Y, TARGET),
        cells.iter().zip(0..).map(|(&cell, n)| (cell, (n, -n, Some(player)))),
    );
    ai.set_for_time(cells[1], MEMORY, 7, SECOND);
    ai.set_many((MEMORY, Y), [(cells[1], (8, 50))]);
    ai.set_many((X, X), [(cells[2], (60, 61))]);
    ai.set_many((UNKNOWN, X), [(cells[3], (0, 70))]);
    cells
}

#[test]
fn a_tuple_of_keys_writes_as_its_keys_would_one_by_one() {
    let new = || {
        engine(|rules| {
            rules.on(PLAYER).value(X, 0);
            rules.on(NPC).define(ANSWER, |c| c.get(X) * 1000 + c.get(Y));
        })
    };
    let check = |mut engine: Engine, cells: Vec<CellId>| {
        let faults = engine.step(SECOND).unwrap_err();
        let mut names: Vec<_> = faults.iter().map(|fault| fault.name).collect();
        names.sort_unstable();
        assert_eq!(names, ["target", "unknown", "y"]);
        let answers = [1, 2, 3, 69, 131].map(|index| engine.get(cells[index], ANSWER).unwrap());
        assert_eq!(answers, [1050, 60_998, 69_997, 68_931, 130_869]);
        assert_eq!(
            (engine.get(cells[70], X), engine.get(cells[131], TARGET)),
            (Some(70), Some(Some(cells[70])))
        );
        assert_eq!(
            (engine.get(cells[1], MEMORY), engine.deadline(cells[1], MEMORY)),
            (Some(8), None)
        );

        engine.set_many((X, Y), [(cells[5], (5, 0)), (cells[6], (6, -6)), (cells[130], (0, -130))]);
        assert_eq!(step(&mut engine), [("answer", 2)]);
    };
    let mut direct = new();
    let cells = write_together(&mut direct);
    check(direct, cells);
    #[cfg(feature = "runner")]
    {
        let mut runner = new().run_in_background(Duration::MAX);
        runner.sync_and_wait();
        let cells = write_together(&mut *runner);
        check(runner.stop(), cells);
    }
}

#[test]
fn rule_9_a_group_that_all_write_to_is_merged_in_linear_time() {
    static MERGED: AtomicUsize = AtomicUsize::new(0);
    let mut engine = engine(|rules| {
        rules.on(NPC).act("shout", |c| c.refs().set(MEMORY, c.get(X)));
        rules.merge(MEMORY, |a, b| {
            MERGED.fetch_add(1, Ordering::Relaxed);
            a.max(b)
        });
    });
    let ids: Vec<_> =
        (1..=2000).map(|x| engine.spawn(NPC).with(X, x).refs(Group::new(0)).id()).collect();
    step(&mut engine);
    assert_eq!(
        (engine.get(ids[0], MEMORY), engine.get(ids[1999], MEMORY)),
        (Some(2000), Some(1999))
    );
    assert!(MERGED.load(Ordering::Relaxed) < 3 * 2000);
}

#[test]
fn rule_10_equal_is_not_yet_expired_and_an_update_leaves_the_deadline_alone() {
    let mut engine = engine(|rules| {
        rules.on(NPC).update(MEMORY, |c| c.get(MEMORY) * 2).define(ANSWER, |c| c.get(MEMORY)).act(
            "arm",
            |c| {
                if c.get(X) == 1 {
                    c.set_for_time(MEMORY, 1, 2 * SECOND);
                }
            },
        );
    });
    let npc = engine.spawn(NPC).with(X, 1).id();
    step(&mut engine);
    engine.set(npc, X, 0);
    step(&mut engine);
    step(&mut engine);
    assert_eq!(engine.now(), 3 * SECOND);
    assert_eq!(
        (engine.get(npc, ANSWER), engine.deadline(npc, MEMORY)),
        (Some(4), Some(3 * SECOND))
    );
    engine.step(Duration::from_nanos(1)).unwrap();
    assert_eq!((engine.get(npc, ANSWER), engine.deadline(npc, MEMORY)), (Some(0), None));
}

#[test]
fn rule_10_the_deadline_is_a_value_by_name() {
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .define(ANSWER, |c| c.time_left(MEMORY).map_or(-1, |left| left.as_millis() as i32));
    });
    let [npc] = spawn(&mut engine);
    assert_eq!(engine.get_json(npc, "memory$timestamp").unwrap(), json!(null));
    engine.set_for_time(npc, MEMORY, 1, 5 * SECOND);
    step(&mut engine);
    assert_eq!(engine.dump(npc).unwrap()["memory$timestamp"], 6000);

    engine.set_json(npc, "memory$timestamp", json!(2500.5)).unwrap();
    step(&mut engine);
    assert_eq!(engine.get_json(npc, "memory$timestamp").unwrap(), 2500.5);
    assert_eq!(engine.get(npc, ANSWER), Some(500));
    engine.set_json(npc, "memory$timestamp", json!(null)).unwrap();
    step(&mut engine);
    assert_eq!((engine.get(npc, MEMORY), engine.get(npc, ANSWER)), (Some(1), Some(-1)));
}
