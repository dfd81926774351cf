//! Rules 22 and 23: nothing that a function or the game does stops the engine.

use super::*;
use gai_core::FaultKind;

#[test]
fn rule_22_a_panic_costs_one_cell_one_answer_and_that_runs_requests() {
    let mut engine = engine(|rules| {
        rules.on(PLAYER);
        rules.on(NPC).act("earlier", |c| c.set(TARGET, Some(c.id()))).define(ANSWER, |c| {
            if c.get(X) != 1 {
                c.set(MEMORY, c.get(X));
                c.spawn(PLAYER);
            }
            if c.get(X) < 0 {
                c.remove();
                panic!("too low");
            }
            c.get(X)
        });
    });
    let cells = [1; 4].map(|x| engine.spawn(NPC).with(X, x).id());
    step(&mut engine);
    engine.set_many(X, cells.into_iter().zip([2, -1, 3, -1]));
    engine.set(cells[3], TARGET, None);
    let fault = only_fault(engine.step(SECOND));
    assert_eq!(
        fault.to_string(),
        "function `answer` failed for cell 0:2v1 (`npc`): panicked: too low (2 times)"
    );
    assert_eq!(cells.map(|cell| engine.get(cell, ANSWER).unwrap()), [2, 1, 3, 1]);
    assert_eq!(cells.map(|cell| engine.get(cell, MEMORY).unwrap()), [2, 0, 3, 0]);
    assert_eq!(
        (engine.cells_of(PLAYER).count(), engine.get(cells[3], TARGET)),
        (2, Some(Some(cells[3])))
    );
}

#[test]
fn rule_22_a_failed_function_is_tried_again_after_a_second() {
    let mut engine = engine(|rules| drop(rules.on(NPC).define_or(ANSWER, -1, |c| 100 / c.get(X))));
    let [npc] = spawn(&mut engine);
    let failed = [0, 999, 1, 500].map(|ms| engine.step(Duration::from_millis(ms)).is_err());
    assert_eq!((failed, engine.get(npc, ANSWER)), ([true, false, true, false], Some(-1)));
    engine.set(npc, X, 5);
    engine.step(SECOND / 2).unwrap();
    assert_eq!(engine.get(npc, ANSWER), Some(20));
}

#[test]
fn rule_22_a_new_cell_does_not_inherit_the_rest_of_its_rows_last() {
    let mut engine = engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| 100 / c.get(X))));
    let [old] = spawn(&mut engine);
    engine.step(NO_TIME).unwrap_err();
    engine.remove(old);
    engine.step(NO_TIME).unwrap();
    let new = engine.spawn(NPC).with(X, 4).id();
    engine.step(NO_TIME).unwrap();
    assert_eq!((new.index(), engine.get(new, ANSWER)), (old.index(), Some(25)));
}

#[test]
fn rule_22_a_misused_key_is_a_fault_that_names_the_cause() {
    const ON_PLAYER: Internal<i32> = Internal::new("score");
    type Function = fn(&Cell);
    let misuses: [(Function, &str); 8] = [
        (
            |c| _ = c.get(Input::<i32>::new("memroy")),
            "no value is called `memroy`; did you mean `memory`? \
             If not, declare it with `rules.on(TYPE).value(KEY, default)`",
        ),
        (
            |c| _ = c.get(Input::<f32>::new("x")),
            "`x` is declared as Input<i32> but used as Input<f32>",
        ),
        (
            |c| _ = (c.get(X), c.get(Input::<u32>::new("x"))),
            "`x` is declared as Input<i32> but used as Input<u32>",
        ),
        (
            |c| c.set(Internal::new("x"), 1),
            "`x` is declared as Input<i32> but used as Internal<i32>",
        ),
        (
            |c| _ = c.get(ON_PLAYER),
            "`npc` cells have no value `score`; declare it with `rules.on(TYPE).value(KEY, default)`",
        ),
        (
            |c| c.set(ON_PLAYER, 1),
            "`npc` cells have no value `score`; declare it with `rules.on(TYPE).value(KEY, default)`",
        ),
        (
            |c| _ = c.spawn(PLAYER).with(X, 1),
            "`player` cells have no value `x`; declare it with `rules.on(TYPE).value(KEY, default)`",
        ),
        (
            |c| _ = c.spawn(CellType::new("ncp")),
            "no cell type is called `ncp`; did you mean `npc`? If not, declare it with `rules.on(TYPE)`",
        ),
    ];
    for (misuse, cause) in misuses {
        let mut engine = engine(|rules| {
            rules.on(PLAYER).value(ON_PLAYER, 0);
            rules
                .on(NPC)
                .act("misuse", misuse)
                .define(ANSWER, |c| c.try_get(ON_PLAYER).unwrap_or(5));
        });
        // The cells of the second block find a slot for what the first have read.
        let cells: [_; 100] = spawn(&mut engine);
        let fault = only_fault(engine.step(SECOND));
        assert_eq!((fault.cause.as_str(), fault.count, fault.cell), (cause, 100, Some(cells[0])));
        assert_eq!((engine.get(cells[99], ANSWER), engine.cell_count()), (Some(5), 100));
    }
}

#[test]
fn rule_22_providers_and_merges_count_too() {
    let mut engine = engine(|rules| {
        rules.merge(MEMORY, |a, b| a / b).on(NPC).act("write", |c| {
            c.set(MEMORY, 12);
            c.set(MEMORY, c.get(X));
        });
    });
    let [a, b] = spawn(&mut engine);
    engine.provide(X, move |cell| if cell == a { panic!("no body") } else { Some(4) });
    let faults = engine.step(NO_TIME).unwrap_err();
    let found: Vec<_> = faults.iter().map(|fault| (fault.kind, fault.name, fault.cell)).collect();
    assert_eq!(found, [(FaultKind::Provider, "x", Some(a)), (FaultKind::Merge, "memory", Some(a))]);
    assert_eq!((engine.get(a, MEMORY), engine.get(b, MEMORY)), (Some(0), Some(3)));
    assert_eq!(only_fault(engine.step(NO_TIME)).kind, FaultKind::Merge);
    assert_eq!(engine.step(SECOND).unwrap_err().count(), 2);
}

#[test]
fn rule_22_faults_are_summed_in_bounded_storage() {
    let mut engine = engine(|_| ());
    let [npc] = spawn(&mut engine);
    (0..3000).for_each(|i| engine.set(npc, Input::named(&format!("unknown{}", i % 1500)), 0));
    let faults = engine.step(SECOND).unwrap_err();
    assert_eq!((faults.iter().len(), faults.count()), (1024, 3000));
    assert_eq!(engine.step(SECOND), Ok(()));
}

#[test]
fn rule_23_a_write_that_cannot_apply_is_reported_unless_the_cell_is_gone() {
    let mut engine = engine(|rules| {
        rules.on(PLAYER);
        rules.on(NPC).act("tell", |c| c.refs().set(MEMORY, 1));
    });
    let (player, gone) = (engine.spawn(PLAYER).id(), engine.spawn(PLAYER).id());
    let [npc, mate] = spawn(&mut engine);
    engine.remove(gone);
    engine.set(gone, X, 1);
    engine.set("99:7v1".parse().unwrap(), X, 1);
    engine.set("0:900000v1".parse().unwrap(), X, 1);
    step(&mut engine);

    engine.set_many(X, [(npc, 1), (player, 2), (gone, 3), (mate, 4)]);
    engine.set(npc, Input::<f32>::new("y"), 1.0);
    engine.set_global(Global::new("bonsu"), 1);
    engine.spawn(CellType::new("dragon")).with(X, 1);
    engine.provide(Input::<u8>::new("z"), |_| None);
    engine.set_refs(npc, [player, mate]);
    let faults = engine.step(SECOND).unwrap_err();
    assert_eq!(
        faults.iter().map(|fault| fault.name).collect::<Vec<_>>(),
        ["x", "y", "bonsu", "dragon", "z", "tell"]
    );
    assert_eq!((engine.get(mate, X), engine.get(mate, MEMORY)), (Some(4), Some(1)));
}

#[test]
fn rule_23_nan_and_huge_durations_are_harmless() {
    const SPEED: Input<f32> = Input::new("speed");
    const FAST: Output<bool> = Output::new("fast");
    let mut engine =
        engine(|rules| drop(rules.on(NPC).value(SPEED, 2.0).define(FAST, |c| c.get(SPEED) > 1.0)));
    let [npc] = spawn(&mut engine);
    engine.set(npc, SPEED, f32::NAN);
    engine.set_for_time(npc, MEMORY, 1, Duration::MAX);
    step(&mut engine);
    assert_eq!((engine.get(npc, FAST), step(&mut engine)), (Some(false), vec![]));
    engine.step(Duration::MAX).unwrap();
    engine.step(Duration::MAX).unwrap();
    engine.step_at(Duration::MAX).unwrap();
    assert_eq!(engine.get(npc, MEMORY), Some(1));
}

#[test]
fn rule_22_a_failed_function_still_gets_later_messages() {
    const DAMAGE: Message<i32> = Message::new("damage");
    let mut engine = engine(|rules| {
        rules.on(NPC).message(DAMAGE).update(MEMORY, |c| {
            c.get(MEMORY) + c.messages(DAMAGE).iter().map(|hit| 1 / hit).sum::<i32>()
        });
    });
    let [npc] = spawn(&mut engine);
    let failures = (0..20).filter(|&tick| {
        engine.send(npc, DAMAGE, i32::from(tick > 0));
        engine.step(SECOND / 60).is_err()
    });
    assert_eq!((failures.count(), engine.get(npc, MEMORY)), (1, Some(19)));
}

#[test]
fn rule_22_a_failed_function_is_tried_again_when_game_time_stands_still() {
    let mut engine = engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| 100 / c.get(X))));
    let [npc] = spawn(&mut engine);
    engine.step(NO_TIME).unwrap_err();
    engine.set(npc, X, 5);
    engine.step(NO_TIME).unwrap();
    assert_eq!(engine.get(npc, ANSWER), Some(20));
}

#[test]
fn rule_23_a_read_with_an_undeclared_or_mistyped_key_is_a_fault() {
    let mut engine = engine(|_| ());
    let [npc, removed] = spawn(&mut engine);
    engine.remove(removed);
    assert_eq!(engine.get(removed, X), None);
    step(&mut engine);

    assert_eq!(engine.get(npc, Input::<f32>::new("x")), None);
    assert_eq!(
        only_fault(engine.step(SECOND)).to_string(),
        "`x` cannot be read: `x` is declared as Input<i32> but used as Input<f32>"
    );
    assert_eq!(engine.global(Global::<i32>::new("gravity")), None);
    assert!(only_fault(engine.step(SECOND)).cause.ends_with("`rules.global(KEY, value)`"));
    step(&mut engine);
}
