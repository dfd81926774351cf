//! Rules 17 to 20: the background thread. Handshakes order these tests; a sleep only ever gives a
//! wrong behaviour time to show.

use super::*;
use gai_core::{FaultKind, Handle, Runner, Snapshot};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Instant;

const HOUR: Duration = Duration::from_hours(1);

fn doubler() -> Engine {
    engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| c.get(X) * 2)))
}

fn wait_for(ai: &Handle, test: impl Fn(&Snapshot) -> bool) -> Snapshot {
    std::iter::repeat_with(|| ai.snapshot()).inspect(|_| thread::yield_now()).find(test).unwrap()
}

/// A runner that has done its first iteration, and will do no other unasked.
fn idle(engine: Engine) -> Runner {
    let first = engine.iteration() + 1;
    let ai = engine.run_in_background(HOUR);
    wait_for(&ai, |snapshot| snapshot.iteration() == first);
    ai
}

/// An engine whose every iteration says when it starts, then blocks until it is let through.
fn gated() -> (Engine, CellId, Receiver<Instant>, Sender<()>) {
    let ((entered, started), (open, gate)) = (channel(), channel());
    let gate = Mutex::new(gate);
    let mut engine = engine(|rules| {
        rules.on(NPC).every_iteration().define(ANSWER, move |c| {
            _ = entered.send(Instant::now());
            _ = gate.lock().unwrap().recv();
            c.get(X)
        });
    });
    let [npc] = spawn(&mut engine);
    (engine, npc, started, open)
}

#[test]
fn rule_17_neither_stop_nor_drop_waits_out_the_sleep_and_nothing_is_lost() {
    let mut ai = idle(doubler());
    let synced = ai.spawn(NPC).with(X, 1).id();
    ai.sync();
    let unsynced = ai.spawn(NPC).with(X, 2).id();
    let mut late = ai.handle();
    let mut engine = ai.stop();
    step(&mut engine);
    assert_eq!([synced, unsynced].map(|cell| engine.get(cell, ANSWER)), [Some(2), Some(4)]);

    let (too_late, next) = (late.spawn(NPC).id(), engine.spawn(NPC).id());
    assert!(late.sync_and_wait().is_none() && late.sync().iteration() == 1);
    assert!(!engine.contains(too_late) && engine.cell_count() == 3 && engine.contains(next));
    drop(idle(engine));
}

#[test]
fn rule_17_it_can_be_woken_retimed_paused_and_resumed() {
    let mut ai = idle(doubler());
    ai.wake();
    wait_for(&ai, |snapshot| snapshot.iteration() == 2);
    ai.set_interval(Duration::from_millis(1));
    wait_for(&ai, |snapshot| snapshot.iteration() > 5);

    ai.pause();
    let paused = ai.sync_and_wait().unwrap();
    thread::sleep(Duration::from_millis(20));
    let stepped = ai.sync_and_wait().unwrap();
    assert!(ai.is_paused());
    assert_eq!((stepped.iteration(), stepped.now()), (paused.iteration() + 1, paused.now()));
    ai.resume();
    wait_for(&ai, |snapshot| {
        snapshot.iteration() > stepped.iteration() + 3 && snapshot.now() > paused.now()
    });
}

#[test]
fn rule_17_an_overrun_is_not_followed_by_a_burst() {
    let interval = Duration::from_millis(5);
    let (engine, _, started, open) = gated();
    let ai = engine.run_in_background(interval);
    started.recv().unwrap();
    thread::sleep(interval * 10);
    let released = Instant::now();
    drop(open);
    // The first may start at once, and each of the others a whole interval after the last.
    assert!(started.iter().nth(4).unwrap() - released >= interval * 4);
    drop(ai);
}

#[test]
fn rule_18_game_time_follows_the_wall_clock_until_the_game_drives_it() {
    let mut engine = doubler();
    engine.step(HOUR).unwrap();
    let started = Instant::now();
    let mut ai = idle(engine);
    assert_eq!(ai.snapshot().now(), HOUR);
    thread::sleep(Duration::from_millis(10));
    let now = ai.sync_and_wait().unwrap().now();
    assert!((Duration::from_millis(10)..started.elapsed()).contains(&(now - HOUR)));

    ai.advance(SECOND);
    ai.sync();
    ai.advance(2 * SECOND);
    assert_eq!(ai.sync_and_wait().unwrap().now(), now + 3 * SECOND);
    ai.set_speed(1000.0);
    thread::sleep(Duration::from_millis(10));
    assert!(ai.sync_and_wait().unwrap().now() >= now + 13 * SECOND);

    ai.take_faults().unwrap();
    ai.set_speed(f64::NAN);
    ai.set_speed(f64::MAX);
    ai.sync_and_wait();
    assert_eq!(only_fault(ai.take_faults()).kind, FaultKind::Time);
}

#[test]
fn rule_19_no_call_of_a_frame_waits_for_a_blocked_function() {
    let (engine, npc, started, open) = gated();
    let mut ai = engine.run_in_background(HOUR);
    started.recv().unwrap();

    ai.set(npc, X, 5);
    let newcomer = ai.spawn(NPC).id();
    ai.remove(newcomer);
    ai.set_global(BONUS, 1);
    assert_eq!(ai.sync().iteration(), 0);
    ai.pause();
    ai.resume();
    ai.take_faults().unwrap();
    drop(ai.handle());

    drop(open);
    let done = ai.sync_and_wait().unwrap();
    assert_eq!(
        (done.get(npc, ANSWER), done.cell_count(), done.global(BONUS)),
        (Some(5), 1, Some(&1))
    );
}

#[test]
fn rule_19_game_threads_never_see_half_a_batch_or_half_an_iteration() {
    let engine = engine(|rules| {
        let partner = |c: &Cell| c.follow(TARGET).map_or(-1, |partner| partner.get(DOUBLE));
        rules.on(NPC).define(DOUBLE, |c| c.get(X) + c.get(Y)).define(ANSWER, partner);
    });
    let ai = engine.run_in_background(NO_TIME);
    let game = |mut ai: Handle| {
        let mut pairs = std::collections::VecDeque::new();
        for frame in 1..=300 {
            let [a, b] = [(); 2].map(|()| ai.spawn(NPC).id());
            ai.set_many(TARGET, [(a, Some(b)), (b, Some(a))]);
            pairs.push_back([a, b]);
            for cell in pairs.iter().flatten() {
                ai.set(*cell, X, frame);
                ai.set(*cell, Y, frame);
            }
            if pairs.len() > 5 {
                pairs.pop_front().unwrap().into_iter().for_each(|cell| ai.remove(cell));
            }
            let snapshot = if frame % 20 == 0 { ai.sync_and_wait().unwrap() } else { ai.sync() };
            for (cell, &x) in snapshot.values(X) {
                assert!(
                    x > 0
                        && snapshot.get(cell, Y) == Some(x)
                        && snapshot.get(cell, ANSWER) == Some(2 * x)
                );
            }
            assert_eq!(snapshot.contains(a), snapshot.last_batch() >= ai.last_batch());
        }
    };
    thread::scope(|scope| {
        for handle in [(); 4].map(|()| ai.handle()) {
            scope.spawn(move || game(handle));
        }
    });
    ai.take_faults().unwrap();
    assert_eq!(ai.stop().cell_count(), 4 * 5 * 2);
}

#[test]
fn rule_19_a_dropped_handle_hands_over_its_writes_unless_it_panicked() {
    let mut ai = idle(doubler());
    let kept = ai.handle().spawn(NPC).id();
    let mut doomed = ai.handle();
    let crash = move || {
        doomed.spawn(NPC);
        panic!("in the middle of a frame");
    };
    thread::spawn(crash).join().unwrap_err();
    assert_eq!(ai.sync_and_wait().unwrap().cells().collect::<Vec<_>>(), [kept]);
}

#[test]
fn rule_19_coalescing_keeps_the_last_write_and_its_deadline() {
    let mut ai = idle(doubler());
    ai.advance(NO_TIME);
    let [timed, plain, retimed] = [(); 3].map(|()| ai.spawn(NPC).id());
    for (cell, first, last) in
        [(timed, None, Some(SECOND)), (plain, Some(SECOND), None), (retimed, None, None)]
    {
        for (value, time) in [(1, first), (2, last)] {
            match time {
                Some(time) => ai.set_for_time(cell, MEMORY, value, time),
                None => ai.set(cell, MEMORY, value),
            }
        }
    }
    for millis in [4000, 3000] {
        ai.set_json(retimed, "memory$timestamp", millis.into()).unwrap();
    }
    (0..100_000).for_each(|x| ai.set(plain, X, x));
    let done = ai.sync_and_wait().unwrap();
    let memory = [timed, plain, retimed]
        .map(|cell| (done.get(cell, MEMORY).unwrap(), done.deadline(cell, MEMORY)));
    assert_eq!(memory, [(2, Some(SECOND)), (2, None), (2, Some(3 * SECOND))]);
    assert_eq!(done.get(plain, X), Some(99_999));
}

#[test]
fn rule_19_writes_to_a_cell_that_a_function_spawned_coalesce_too() {
    let mut ai = idle(engine(|rules| {
        rules.on(NPC);
        rules.on(PLAYER).act("summon", |c| {
            c.spawn(NPC);
            c.remove();
        });
    }));
    ai.spawn(PLAYER);
    let summoned = ai.sync_and_wait().unwrap().cells().next().unwrap();
    ai.set(summoned, Y, 7);
    (0..100_000).for_each(|x| ai.set(summoned, X, x));
    let done = ai.sync_and_wait().unwrap();
    assert_eq!((done.get(summoned, X), done.get(summoned, Y)), (Some(99_999), Some(7)));
}

#[test]
fn rule_20_changes_between_snapshots_are_net() {
    let mut ai = idle(doubler());
    let [there_and_back, moved, _still] = [(); 3].map(|()| ai.spawn(NPC).id());
    let before = ai.sync_and_wait().unwrap();
    ai.set_many(X, [(there_and_back, 1), (moved, 1)]);
    ai.sync_and_wait();
    ai.set(there_and_back, X, 0);
    let after = ai.sync_and_wait().unwrap();
    assert_eq!(after.changes_since(&before, ANSWER).collect::<Vec<_>>(), [(moved, &2)]);
    assert_eq!(before.changes_since(&after, ANSWER).collect::<Vec<_>>(), [(moved, &0)]);
    assert_eq!((after.last_batch(), after.iteration(), after.stats()[0].runs), (3, 4, 6));
}

#[test]
fn rule_22_faults_reach_the_game_and_the_runner_goes_on() {
    let mut ai = idle(engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| 100 / c.get(X)))));
    ai.take_faults().unwrap();
    let [bad, good] = [0, 5].map(|x| ai.spawn(NPC).with(X, x).id());
    for _ in 0..3 {
        ai.advance(SECOND);
        assert_eq!(ai.sync_and_wait().unwrap().get(good, ANSWER), Some(20));
    }
    let fault = only_fault(ai.take_faults());
    assert_eq!((fault.cell, fault.count), (Some(bad), 3));

    ai.remove(bad);
    ai.set(good, Input::<u8>::new("x"), 1);
    ai.sync_and_wait();
    assert_eq!(only_fault(ai.stop().step(NO_TIME)).kind, FaultKind::Write);
}

#[test]
fn rule_19_a_spawn_that_is_removed_before_any_iteration_takes_no_room() {
    let mut ai = idle(engine(|rules| _ = rules.cell_limit(1)));
    let passer_by = ai.spawn(NPC).with(X, 1).id();
    ai.sync();
    ai.remove(passer_by);
    let stayer = ai.spawn(NPC).id();
    assert_eq!(ai.sync_and_wait().unwrap().cells().collect::<Vec<_>>(), [stayer]);
    ai.take_faults().unwrap();
}

#[test]
fn rule_20_a_nan_that_stays_is_no_change() {
    const POS: Input<Vec2> = Input::new("pos");
    let mut ai = idle(engine(|rules| _ = rules.on(NPC).value(POS, Vec2::new(f32::NAN, 0.0))));
    let [_still, moved] = [(); 2].map(|()| ai.spawn(NPC).id());
    let before = ai.sync_and_wait().unwrap();
    ai.set(moved, POS, Vec2::new(f32::NAN, 1.0));
    let after = ai.sync_and_wait().unwrap();
    assert_eq!(
        after.changes_since(&before, POS).map(|(cell, _)| cell).collect::<Vec<_>>(),
        [moved]
    );
}
