//! Rules 6, 7, 11 and 12: the order of an iteration, time and chance. Also its tracing spans.

use super::*;
use gai_core::FaultKind;
use std::sync::{Arc, Mutex};

#[test]
fn rule_6_providers_come_after_the_games_writes_and_before_the_functions() {
    let mut engine = engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| c.get(X))));
    let [pulled, left, removed] = spawn(&mut engine);
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    engine.provide(X, move |cell| {
        log.lock().unwrap().push(cell);
        (cell == pulled).then_some(7)
    });
    engine.set_many(X, [(pulled, 1), (left, 2)]);
    engine.remove(removed);
    step(&mut engine);
    assert_eq!(*asked.lock().unwrap(), [pulled, left]);
    assert_eq!((engine.get(pulled, ANSWER), engine.get(left, ANSWER)), (Some(7), Some(2)));
    assert_eq!(step(&mut engine), []);
}

#[test]
fn rule_7_functions_run_in_the_order_of_their_definition_across_types() {
    let mut engine = engine(|rules| {
        rules.on(PLAYER).value(X, 0).define(DOUBLE, |c| c.get(X) * 2);
        rules.on(NPC).define(ANSWER, |c| c.follow(TARGET).unwrap().get(DOUBLE) + 1);
    });
    let player = engine.spawn(PLAYER).with(X, 20).id();
    let npc = engine.spawn(NPC).link(TARGET, player).id();
    step(&mut engine);
    assert_eq!(engine.get(npc, ANSWER), Some(41));
}

#[test]
fn rule_7_an_updates_answers_appear_together_and_later_functions_see_them() {
    let mut engine = engine(|rules| {
        rules.on(PLAYER).value(MEMORY, 0).link(TARGET);
        rules
            .on([NPC, PLAYER])
            .define(DOUBLE, |c| c.get(MEMORY) * 2)
            .update(MEMORY, |c| c.follow(TARGET).unwrap().get(MEMORY))
            .define(ANSWER, |c| c.get(MEMORY));
    });
    let [a, b] = spawn(&mut engine);
    let ring = [a, b, engine.spawn(PLAYER).id()];
    for (i, &cell) in ring.iter().enumerate() {
        engine.set(cell, MEMORY, i as i32 + 1);
        engine.set(cell, TARGET, Some(ring[(i + 2) % 3]));
    }
    step(&mut engine);
    assert_eq!(ring.map(|cell| engine.get(cell, DOUBLE).unwrap()), [2, 4, 6]);
    assert_eq!(ring.map(|cell| engine.get(cell, ANSWER).unwrap()), [3, 1, 2]);
}

#[test]
fn rule_7_reading_a_later_answer_is_a_fault_that_says_what_to_move() {
    let mut late =
        engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| c.get(DOUBLE)).define(DOUBLE, |_| 2)));
    spawn::<1>(&mut late);
    assert_eq!(
        only_fault(late.step(SECOND)).to_string(),
        "function `answer` failed for cell 0:0v1 (`npc`): it reads `double`, whose function comes later; \
         move `double` before `answer`"
    );

    let mut own = engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| c.get(ANSWER))));
    spawn::<1>(&mut own);
    assert!(only_fault(own.step(SECOND)).cause.contains("its own answer"));
}

#[test]
fn rule_11_time_is_the_callers_and_never_runs_backwards() {
    let mut engine =
        engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| c.now().as_millis() as i32)));
    let [npc] = spawn(&mut engine);
    engine.step(Duration::from_millis(250)).unwrap();
    assert_eq!((engine.get(npc, ANSWER), engine.iteration()), (Some(250), 1));
    engine.step_at(3 * SECOND).unwrap();
    assert_eq!(only_fault(engine.step_at(SECOND)).kind, FaultKind::Time);
    assert_eq!(
        (engine.get(npc, ANSWER), engine.now(), engine.iteration()),
        (Some(3000), 3 * SECOND, 3)
    );
}

/// For two cells and two iterations: two streams of one function, one of another, and a stable one.
fn draws(seed: u64, extra_function: bool) -> Vec<[u64; 4]> {
    const FIRST: Output<(u64, u64)> = Output::new("first");
    const SECOND: Output<u64> = Output::new("second");
    const STABLE: Output<u64> = Output::new("stable");
    let mut engine = engine(|rules| {
        if extra_function {
            rules.on(NPC).define(ANSWER, |c| c.rng().random());
        }
        rules
            .seed(seed)
            .on(NPC)
            .define(FIRST, |c| (c.rng().random(), c.rng().random()))
            .define(SECOND, |c| c.rng().random())
            .define(STABLE, |c| c.stable_rng(1).random());
    });
    let cells: [_; 2] = spawn(&mut engine);
    let mut draw = || {
        step(&mut engine);
        cells.map(|cell| {
            let (a, b) = engine.get(cell, FIRST).unwrap();
            [a, b, engine.get(cell, SECOND).unwrap(), engine.get(cell, STABLE).unwrap()]
        })
    };
    [draw(), draw()].concat()
}

#[test]
fn rule_12_streams_depend_on_seed_cell_name_and_iteration_and_nothing_else() {
    let all = draws(1, false);
    assert_eq!(all, draws(1, true));
    assert_eq!((all[0][3], all[1][3]), (all[2][3], all[3][3]), "a stable stream holds still");
    let distinct: std::collections::BTreeSet<_> =
        [all, draws(2, false)].concat().concat().into_iter().collect();
    assert_eq!(distinct.len(), 2 * (4 * 3 + 2));
}

#[test]
fn iterations_and_the_functions_that_run_get_spans() {
    use tracing::span::{Attributes, Id};
    use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
    struct Spans(Arc<Mutex<Vec<String>>>);
    impl<S: tracing::Subscriber> Layer<S> for Spans {
        fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
            self.0.lock().unwrap().push(format!("{} {}", span.metadata().name(), span.values()));
        }
    }
    let spans = Arc::new(Mutex::new(Vec::new()));
    let mut engine =
        engine(|rules| drop(rules.check_purity(false).on(NPC).define(ANSWER, |c| c.get(X))));
    spawn::<2>(&mut engine);
    // With only one subscriber, a call site asks that of whichever thread reaches it first, and
    // remembers the answer for all. A second makes it ask them all.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    tracing::subscriber::with_default(
        tracing_subscriber::registry().with(Spans(spans.clone())),
        || {
            step(&mut engine);
            step(&mut engine);
        },
    );
    let expected =
        ["iteration {number: 1}", "function {name: \"answer\", runs: 2}", "iteration {number: 2}"];
    assert_eq!(*spans.lock().unwrap(), expected);
}
