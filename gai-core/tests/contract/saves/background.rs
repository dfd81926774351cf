//! All of it through a runner.

use super::*;
use gai_core::{FaultKind, Runner};
use std::sync::Mutex;
use std::sync::mpsc;

const BARK: Event<i32> = Event::new("bark");

/// `memory` adds up `x` over the iterations, and barks each new sum.
fn adder(rules: &mut Rules) {
    rules.event(BARK).on(NPC).update(MEMORY, |c| {
        let sum = c.get(MEMORY) + c.get(X);
        c.emit(BARK, sum);
        sum
    });
}

/// It iterates only when it is woken.
fn idle(engine: Engine) -> Runner {
    let mut ai = engine.run_in_background(Duration::MAX);
    while ai.snapshot().iteration() == 0 {
        std::thread::yield_now();
    }
    ai.advance(NO_TIME);
    ai
}

fn barks(ai: &mut impl Listener) -> Vec<i32> {
    ai.take_events(BARK).into_iter().map(|bark| bark.value).collect()
}

#[test]
fn a_checkpoint_ordered_during_an_iteration_neither_waits_nor_loses_or_gains_anything() {
    let ((started, has_started), (go, may_go)) = (mpsc::channel(), mpsc::channel());
    let may_go = Mutex::new(may_go);
    let mut ai = idle(engine(|rules| {
        adder(rules);
        rules.on(NPC).every_iteration().act("block", move |c| {
            if c.get(Y) == 1 {
                started.send(()).unwrap();
                may_go.lock().unwrap().recv().unwrap()
            }
        });
    }));
    let npc = ai.spawn(NPC).with(X, 1).id();
    ai.sync_and_wait();
    ai.set(npc, Y, 1);
    ai.sync();
    ai.wake();
    has_started.recv().unwrap();

    let before = ai.spawn(NPC).id();
    let mut pending = ai.checkpoint();
    let after = ai.spawn(NPC).id();
    ai.sync();
    assert_eq!((barks(&mut *ai), pending.try_take().is_none()), (vec![1], true));
    go.send(()).unwrap();

    let mut later = engine(adder);
    later.restore(&pending.wait().unwrap()).unwrap();
    assert_eq!((later.contains(before), later.contains(after)), (true, false));
    assert_eq!((later.get(npc, MEMORY), barks(&mut later)), (Some(2), vec![1, 2]));
}

#[test]
fn a_save_goes_to_a_file_and_back_into_a_running_engine() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("quick.gai");
    let mut ai = idle(engine(adder));
    let npc = ai.spawn(NPC).with(X, 1).id();
    ai.set_for_time(npc, Y, 1, 5 * SECOND);
    ai.sync_and_wait();
    ai.advance(2 * SECOND);
    ai.sync_and_wait();
    ai.save(&path).wait().unwrap();
    assert_eq!(ai.save(path.join("below")).wait().unwrap_err().kind(), ErrorKind::File);

    // These rules number their cell types the other way round.
    let mut rules = Rules::new();
    rules.global(BONUS, 0).on([PLAYER, NPC]).value(X, 0).value(Y, 0).value(MEMORY, 0).link(TARGET);
    adder(&mut rules);
    let mut ai = idle(rules.build().unwrap());
    ai.spawn(NPC).with(X, 100);
    ai.advance(50 * SECOND);
    let old = ai.sync_and_wait().unwrap();
    assert!(ai.load(&Save::read(&path).unwrap()).unwrap().is_empty());
    let hero = ai.spawn(PLAYER).id();
    ai.set_json(npc, "x", 10.into()).unwrap();
    ai.advance(SECOND);
    let new = ai.sync_and_wait().unwrap();
    assert_eq!((new.now(), new.deadline(npc, Y)), (3 * SECOND, Some(5 * SECOND)));
    assert_eq!((new.cell_type(hero), new.get(npc, MEMORY)), (Some(PLAYER), Some(12)));
    assert_eq!((barks(&mut *ai), new.changes_since(&old, MEMORY).count()), (vec![1, 2, 12], 2));
}

#[test]
fn stopping_waits_for_the_saves_and_the_last_one_stands() {
    let folder = tempfile::tempdir().unwrap();
    let mut ai = idle(engine(|_| ()));
    let (npc, mut handle) = (ai.spawn(NPC).id(), ai.handle());
    for x in 0..20 {
        ai.set(npc, X, x);
        drop(ai.save(folder.path().join("quick")));
    }
    let mut engine = ai.stop();
    engine.clear();
    assert!(engine.load(&Save::read(folder.path().join("quick")).unwrap()).unwrap().is_empty());
    assert_eq!(engine.get(npc, X), Some(19));
    assert_eq!(handle.checkpoint().wait().unwrap_err().kind(), ErrorKind::Stopped);
    assert_eq!(handle.restore(&engine.checkpoint()).unwrap_err().kind(), ErrorKind::Stopped);
}

#[test]
fn a_restore_shows_while_paused_and_voids_the_ids_of_another_handle() {
    let mut ai = idle(engine(|_| ()));
    ai.take_faults().unwrap();
    ai.pause();
    let (empty, mut other) = (ai.checkpoint().wait().unwrap(), ai.handle());
    let stale = other.spawn(NPC).with(X, 1).id();
    let gone = ai.spawn(NPC).id();
    ai.sync_and_wait();
    ai.restore(&empty).unwrap();
    while ai.snapshot().last_batch() < ai.last_batch() {
        std::thread::yield_now();
    }
    assert!(!ai.snapshot().contains(gone) && ai.snapshot().iteration() == empty.iteration());

    let fresh = ai.spawn(NPC).with(X, 2).id();
    other.sync();
    let snapshot = ai.sync_and_wait().unwrap();
    assert_eq!((fresh, snapshot.cell_count(), snapshot.get(fresh, X)), (stale, 1, Some(2)));
    assert_eq!(only_fault(ai.take_faults()).kind, FaultKind::Spawn);
}

#[test]
fn a_run_on_the_wall_clock_with_several_threads_writing_replays_exactly() {
    const RIDDLE: Question<u64, u64> = Question::new("riddle");
    const AGE: Internal<(Duration, u64)> = Internal::new("age");
    let build = || {
        engine(|rules| {
            adder(rules);
            rules.on(NPC).question(RIDDLE).value(AGE, (NO_TIME, 0)).update(AGE, |c| {
                let answer = c.ask(RIDDLE, c.iteration() / 3).map_or(0, |answer| answer.value);
                (c.get(AGE).0 + c.dt(), c.get(AGE).1 + answer + c.get(Y) as u64)
            });
        })
    };
    let (mut original, began) = (build(), std::time::Instant::now());
    original.provide(Y, move |_| Some(began.elapsed().subsec_micros() as i32));
    let mut ai = original.run_in_background(Duration::from_micros(200));
    ai.start_recording();
    std::thread::scope(|scope| {
        for mut handle in [ai.handle(), ai.handle()] {
            scope.spawn(move || {
                let mut npc = handle.spawn(NPC).id();
                for x in 0..300 {
                    handle.set_for_time(npc, X, x, Duration::from_millis(1));
                    if x % 40 == 0 {
                        handle.remove(npc);
                        npc = handle.spawn(NPC).id();
                    }
                    handle
                        .take_questions(RIDDLE)
                        .into_iter()
                        .for_each(|asked| handle.answer(RIDDLE, asked, x as u64));
                    if x % 2 == 0 { drop(handle.sync()) } else { drop(handle.sync_and_wait()) }
                }
            });
        }
    });
    ai.pause();
    ai.sync_and_wait();
    let recording = ai.stop_recording().wait().unwrap();
    let (mut original, mut again) = (ai.stop(), build());

    let mut replay = again.replay(&by_json(&recording)).unwrap();
    while replay.step().unwrap() {}
    assert!(again.iteration() > 100);
    assert_eq!(again.first_difference(&original), None);
    assert_eq!(barks(&mut again), barks(&mut original));
}

#[test]
fn a_cell_can_be_watched_and_explained_through_a_handle() {
    let mut ai = idle(engine(|rules| _ = rules.on(NPC).define(ANSWER, |c| c.get(X) * 2)));
    let npc = ai.spawn(NPC).id();
    ai.watch(npc);
    for x in 1..3 {
        ai.set(npc, X, x);
        ai.advance(SECOND);
        ai.sync_and_wait();
    }
    let text = ai.explain(npc, ANSWER).wait().unwrap().to_string();
    assert_eq!(
        text,
        "answer = 4, decided at 2.0 s, because it read\n  x = 2, set by the game at 2.0 s"
    );
    assert_eq!(ai.explain_at(npc, ANSWER, 2).wait().unwrap().value, 2);
    ai.unwatch(npc);
    assert_eq!(ai.history(npc, ANSWER).wait().unwrap_err().kind(), ErrorKind::NotWatched);
}

#[test]
fn game_time_that_no_iteration_has_taken_is_saved_and_survives_stopping() {
    let mut ai = idle(engine(|_| ()));
    ai.advance(60 * SECOND);
    let save = by_json(&ai.checkpoint().wait().unwrap().save().unwrap());
    ai.advance(SECOND);
    let mut stopped = ai.stop();
    stopped.step(NO_TIME).unwrap();
    assert_eq!(stopped.now(), 61 * SECOND);
    _ = stopped.load(&save).unwrap();
    stopped.step(SECOND).unwrap();
    assert_eq!(stopped.now(), 61 * SECOND);
}

#[test]
fn a_reload_publishes_no_snapshot_of_writes_that_no_iteration_has_seen() {
    let mut rules = Rules::new();
    rules.on(NPC).value(X, 0).define(ANSWER, |c| c.get(X));
    let mut ai = idle(rules.build().unwrap());
    let npc = ai.spawn(NPC).with(X, 1).id();
    _ = ai.change_rules(&rules).unwrap().wait().unwrap();
    ai.checkpoint().wait().unwrap();
    assert!(!ai.snapshot().contains(npc));
    assert_eq!(ai.sync_and_wait().unwrap().get(npc, ANSWER), Some(1));
}

#[test]
fn checkpoints_beyond_the_backlog_fail_and_those_within_it_are_made() {
    let ((started, has_started), (release, is_released)) = (mpsc::channel(), mpsc::channel::<()>());
    let is_released = Mutex::new(is_released);
    let mut ai = idle(engine(|rules| {
        rules.on(NPC).every_iteration().act("block", move |_| {
            _ = (started.send(()), is_released.lock().unwrap().recv());
        });
    }));
    let npc = ai.spawn(NPC).id();
    ai.sync();
    ai.wake();
    has_started.recv().unwrap();
    let requests = (0..1030).map(|x| {
        ai.set(npc, X, x);
        [ai.checkpoint(), ai.checkpoint()]
    });
    let requests: Vec<_> = requests.flatten().collect();
    drop(release);
    let errors = requests.into_iter().filter_map(|pending| pending.wait().err());
    assert_eq!(errors.map(|error| error.kind()).collect::<Vec<_>>(), [ErrorKind::Busy; 12]);
}
