//! Over random rules and edits: a restored, loaded or replayed engine does what the original did.

use super::*;
use crate::invisible::{dump, play, reported};
use crate::random_edits::{Game, script};
use crate::random_rules::{BARK, RIDDLE, SURVEY, rule_set};
use gai_core::FaultKind;
use proptest::prelude::*;
use proptest::sample::Index;

proptest! {
    #![proptest_config(seeded(70))]

    #[test]
    fn saving_loading_and_running_equals_running(
        rule_set in rule_set(),
        script in script(),
        (at, after_edits, way) in (any::<Index>(), any::<bool>(), 0..3),
    ) {
        let (rules, at) = (rule_set.rules(), at.index(script.len()));
        let (mut original, mut game) = (rules.build().unwrap(), Game::default());
        let mut copy: Option<(Engine, Game)> = None;
        for (frame, (edits, millis)) in script.iter().enumerate() {
            for has_edited in [false, true] {
                if has_edited {
                    for (engine, game) in [(&mut original, &mut game)].into_iter().chain(copy.as_mut().map(|(e, g)| (e, g))) {
                        let living = engine.cells().collect();
                        game.apply(engine, living, edits);
                    }
                }
                if (frame, has_edited) == (at, after_edits) {
                    // It has a past of its own, of which nothing may be left.
                    let mut other = rules.clone().seed(99).build().unwrap();
                    Game::default().apply(&mut other, vec![], &script[0].0);
                    _ = other.step(9 * SECOND);
                    match way {
                        0 => other.restore(&original.checkpoint()).unwrap(),
                        1 => prop_assert!(other.load(&by_json(&original.save().unwrap())).unwrap().is_empty()),
                        _ => prop_assert!(other.load(&by_postcard(&original.save().unwrap())).unwrap().is_empty()),
                    }
                    prop_assert_eq!(other.first_difference(&original), None);
                    // This game remembers its open questions.
                    _ = (other.take_questions(RIDDLE), other.take_questions(SURVEY));
                    copy = Some((other, game.clone()));
                }
            }
            let step = |engine: &mut Engine, game: &mut Game| {
                let mut faults = reported(engine.step(Duration::from_millis(*millis)));
                // The game's own mistakes from before the save are not in it.
                faults.retain(|fault| frame != at || fault.kind != FaultKind::Write);
                let moves: [Vec<_>; 2] = [engine.spawned().collect(), engine.removed().collect()];
                (dump(engine), engine.checksum(), faults, moves, game.take(engine))
            };
            let expected = step(&mut original, &mut game);
            if let Some((engine, game)) = &mut copy {
                let outcome = step(engine, game);
                prop_assert_eq!(engine.first_difference(&original), None);
                prop_assert!(outcome == expected);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_replay_shows_every_iteration_as_it_was(
        rule_set in rule_set(),
        script in script(),
        (start, rollback) in (any::<Index>(), any::<Index>()),
    ) {
        let (rules, start, rollback) = (rule_set.rules(), start.index(script.len()), rollback.index(script.len() * 2));
        let (mut engine, mut game, mut seen) = (rules.build().unwrap(), Game::default(), Vec::new());
        let mut calls = 0;
        engine.provide(Y, move |_| {
            calls += 1;
            (calls % 7 == 0).then_some(calls % 3)
        });
        let mut earlier = (engine.checkpoint(), game.clone());
        for (frame, (edits, millis)) in script.iter().enumerate() {
            if frame == rollback && frame > 1 {
                engine.restore(&earlier.0).unwrap();
                game = earlier.1.clone();
            }
            let living = engine.cells().collect();
            game.apply(&mut engine, living, edits);
            if frame == start {
                engine.start_recording();
            }
            _ = engine.step(Duration::from_millis(*millis));
            seen.push((dump(&engine), game.take(&mut engine).0));
            if frame == 0 {
                earlier = (engine.checkpoint(), game.clone());
            }
        }
        let living = engine.cells().collect();
        game.apply(&mut engine, living, &script[script.len() - 1].0);
        let recording = by_postcard(&by_json(&engine.stop_recording().unwrap()));

        let mut again = rules.build().unwrap();
        let mut replay = again.replay(&recording).unwrap();
        for expected in &seen[start..] {
            prop_assert!(replay.step().unwrap());
            prop_assert!((dump(&replay), replay.take_events(BARK)) == *expected);
        }
        prop_assert!(!replay.step().unwrap());
        prop_assert_eq!(again.first_difference(&engine), None);
    }

    #[test]
    fn watching_and_explaining_change_nothing_and_tell_the_true_values(
        rule_set in rule_set(),
        script in script(),
        (every, threads) in (1..40_usize, any::<bool>()),
    ) {
        let mut rules = rule_set.rules();
        let expected = play(&rules, &script);
        #[cfg(feature = "threads")]
        rules.threads(1 + usize::from(threads)).split_above(NO_TIME);
        let (mut engine, mut game) = (rules.check_purity(threads).build().unwrap(), Game::default());
        for ((edits, millis), expected) in script.iter().zip(expected) {
            let living = engine.cells().collect();
            game.apply(&mut engine, living, edits);
            let cells: Vec<_> = engine.cells().collect();
            cells.iter().step_by(every).take(6).for_each(|&cell| engine.watch(cell));
            _ = cells.get(cells.len() / 2).map(|&cell| engine.explain(cell, "derived0"));
            let faults = reported(engine.step(Duration::from_millis(*millis)));
            for cell in engine.cells().take(2) {
                for (name, value) in engine.dump(cell).unwrap().iter().filter(|(name, value)| !name.contains('$') && value.is_i64()) {
                    prop_assert_eq!(&engine.explain(cell, name).unwrap().value, value);
                    if let Ok(history) = engine.history(cell, name) {
                        prop_assert_eq!(&history.last().unwrap().value, value);
                    }
                }
            }
            prop_assert!((dump(&engine), faults, game.take(&mut engine)) == expected);
        }
    }
}

#[test]
fn a_warning_saved_with_3_s_left_has_3_s_left() {
    let mut original = engine(|_| ());
    let [npc] = spawn(&mut original);
    original.step(100 * SECOND).unwrap();
    original.set_for_time(npc, MEMORY, 1, 5 * SECOND);
    original.step(NO_TIME).unwrap();
    original.step(2 * SECOND).unwrap();

    let mut later = engine(|_| ());
    assert!(later.load(&by_json(&original.save().unwrap())).unwrap().is_empty());
    later.step(3 * SECOND).unwrap();
    assert_eq!(later.get(npc, MEMORY), Some(1));
    later.step(Duration::from_nanos(1)).unwrap();
    assert_eq!(later.get(npc, MEMORY), Some(0));
}

#[test]
fn untaken_events_and_unanswered_questions_come_back_and_all_counts_as_changed() {
    let build = || {
        engine(|rules| {
            rules.event(BARK).on(NPC).question(RIDDLE).act("ask", |c| {
                if c.ask(RIDDLE, 7).is_none() && c.iteration() == 1 {
                    c.emit(BARK, 3);
                }
            });
        })
    };
    let mut original = build();
    let cells: [_; 2] = spawn(&mut original);
    step(&mut original);
    let [answered, open] = original.take_questions(RIDDLE).try_into().unwrap();
    original.answer(RIDDLE, answered, 1);
    step(&mut original);

    let mut later = build();
    assert!(later.load(&by_json(&original.save().unwrap())).unwrap().is_empty());
    assert_eq!(later.take_questions(RIDDLE), [open]);
    assert_eq!(later.take_events(BARK).iter().map(|bark| bark.cell).collect::<Vec<_>>(), cells);
    let changes =
        [(); 2].map(|()| (step(&mut later), later.changes(X).count(), later.spawned().count()));
    assert_eq!(changes.map(|(_, changed, spawned)| (changed, spawned)), [(2, 0), (0, 0)]);
}

#[test]
fn a_replay_under_other_rules_says_that_it_has_diverged_and_can_go_on() {
    let build =
        |factor: i32| engine(|rules| _ = rules.on(NPC).define(ANSWER, move |c| c.get(X) * factor));
    let mut original = build(2);
    original.start_recording();
    let [npc] = spawn(&mut original);
    for x in 0..100 {
        original.set(npc, X, x);
        step(&mut original);
    }
    let recording = original.stop_recording().unwrap();
    assert_eq!(original.stop_recording().unwrap_err().kind(), ErrorKind::NotRecording);

    let mut patched = build(3);
    let mut replay = patched.replay(&recording).unwrap();
    let steps: Vec<_> = (0..103).map(|_| replay.step().map_err(|error| error.kind())).collect();
    assert_eq!(steps.iter().position(Result::is_err), Some(64));
    assert_eq!(steps[100..], [Ok(true), Err(ErrorKind::Diverged), Ok(false)]);
    assert_eq!(patched.get(npc, ANSWER), Some(297));
}

#[test]
fn an_opaque_global_is_in_a_checkpoint_but_not_in_a_save_or_a_recording() {
    const MAP: Global<std::sync::Mutex<u8>> = Global::new("map");
    let mut engine = engine(|rules| _ = rules.opaque_global(MAP, 1.into()));
    let map = |engine: &Engine| *engine.global(MAP).unwrap().lock().unwrap();
    let (checkpoint, save) = (engine.checkpoint(), engine.save().unwrap());
    engine.set_global(MAP, 2.into());
    assert_eq!(
        engine.load(&save).unwrap().to_string(),
        "kept `map`: an opaque global is not saved"
    );
    assert_eq!(map(&engine), 2);
    engine.restore(&checkpoint).unwrap();
    assert_eq!(map(&engine), 1);

    // The recording ends at the replacement, which is reported at the next step.
    engine.start_recording();
    (0..3).for_each(|_| engine.step(SECOND).unwrap());
    engine.set_global(MAP, 3.into());
    let fault = only_fault(engine.step(SECOND));
    assert!(fault.kind == FaultKind::Recording && fault.cause.contains("`map`"), "{fault}");
    engine.step(SECOND).unwrap();
    let recording = engine.stop_recording().unwrap();
    let mut replay = engine.replay(&recording).unwrap();
    assert_eq!(std::iter::from_fn(|| replay.step().unwrap().then_some(())).count(), 3);
}
