use super::*;

const RATES: [u64; 3] = [1, 10, 60];

/// The times from 0 to `seconds`, both included.
fn list_ticks(hertz: u64, seconds: u64) -> impl Iterator<Item = Duration> {
    (0..=seconds * hertz).map(move |tick| Duration::from_nanos(tick * 1_000_000_000 / hertz))
}

/// Steps from 0 to `seconds`, and gives the times at which `answer` changed.
fn changes(engine: &mut Engine, hertz: u64, seconds: u64) -> Vec<(u128, i32)> {
    let mut changes = Vec::new();
    for now in list_ticks(hertz, seconds) {
        engine.step_at(now).unwrap();
        changes
            .extend(engine.changes(ANSWER).map(|(_, &answer)| (engine.now().as_millis(), answer)));
    }
    changes
}

#[test]
fn dt_adds_up_to_game_time_at_any_rate_and_period() {
    const AGE: Internal<Duration> = Internal::new("age");
    const LAST: Derived<Duration> = Derived::new("last");
    for (hertz, period) in [(1, 1), (10, 1), (60, 1), (60, 7)] {
        let mut engine = engine(|rules| {
            rules.on(NPC).value(THINK, Think::Every(period));
            rules
                .on([NPC, PLAYER])
                .value(AGE, NO_TIME)
                .update(AGE, |c| c.get(AGE) + c.dt())
                .define(LAST, |c| c.now());
        });
        engine.step(100 * SECOND).unwrap();
        let cells = [NPC, NPC, PLAYER].map(|cell_type| engine.spawn(cell_type).id());
        (0..3 * hertz).for_each(|_| engine.step(SECOND / hertz).unwrap());
        for cell in cells {
            assert_eq!(
                engine.get(cell, AGE).unwrap() + 100 * SECOND,
                engine.get(cell, LAST).unwrap()
            );
        }
    }
}

#[test]
fn dt_leaves_out_the_time_for_which_a_function_was_skipped() {
    let mut engine = engine(|rules| {
        _ = rules
            .on(NPC)
            .define(ANSWER, |c| if c.get(X) == 1 { c.dt().as_secs() as i32 } else { 0 })
    });
    let [npc] = spawn(&mut engine);
    (0..5).for_each(|_| drop(step(&mut engine)));
    engine.set(npc, X, 1);
    step(&mut engine);
    assert_eq!(engine.get(npc, ANSWER), Some(1));
}

#[test]
fn waiting_for_a_moment_takes_one_run_at_each_end() {
    for hertz in RATES {
        let mut engine =
            engine(|rules| _ = rules.on(NPC).define(ANSWER, |c| c.reached(2 * SECOND).into()));
        spawn::<1>(&mut engine);
        assert_eq!((changes(&mut engine, hertz, 5), runs(&engine)), (vec![(0, 0), (2000, 1)], 2));
    }
}

#[test]
fn a_cooldown_has_the_same_rate_at_any_tick_rate() {
    const RELOAD: Internal<Cooldown> = Internal::new("reload");
    for hertz in RATES {
        let mut engine = engine(|rules| {
            let fire = |c: &Cell| {
                c.get(MEMORY) + i32::from(c.use_cooldown(RELOAD, Duration::from_millis(1250)))
            };
            rules.on(NPC).value(RELOAD, Cooldown::READY).update(MEMORY, fire);
        });
        let [npc] = spawn(&mut engine);
        list_ticks(hertz, 50).for_each(|now| engine.step_at(now).unwrap());
        assert_eq!(engine.get(npc, MEMORY), Some(41), "{hertz} Hz");
        assert!(runs(&engine) <= 2 * 41);
    }
}

#[test]
fn a_meter_rises_and_decays_alike_at_any_tick_rate_without_running() {
    const FEAR: Internal<Meter> = Internal::new("fear");
    for hertz in RATES {
        let mut engine = engine(|rules| {
            rules
                .on(NPC)
                .value(FEAR, Meter::new(0.0))
                .update(FEAR, |c| {
                    c.get(FEAR).moving(c, if c.reached(12 * SECOND) { -0.25 } else { 0.1 })
                })
                .define(ANSWER, |c| {
                    let fear = c.get(FEAR);
                    [fear.is_at_least(c, 0.3), fear.is_at_least(c, 1.0), !fear.is_at_most(c, 0.0)]
                        .map(i32::from)
                        .iter()
                        .sum()
                });
        });
        let [npc] = spawn(&mut engine);
        let changes = changes(&mut engine, hertz, 20);
        assert!(
            [(3000, 2), (10_000, 3), (16_000, 0)].iter().all(|change| changes.contains(change)),
            "{changes:?}"
        );
        assert_eq!(engine.get(npc, FEAR).unwrap().level_at(14 * SECOND), 0.5);
        assert!(runs(&engine) < 16);
    }
}

#[test]
fn a_meter_takes_jumps_and_odd_numbers() {
    const FEAR: Internal<Meter> = Internal::new("fear");
    const PUSH: Input<(f32, f32)> = Input::new("push");
    const LEVEL: Output<f32> = Output::new("level");
    let mut engine = engine(|rules| {
        rules.on(NPC).value(FEAR, Meter::new(f32::NAN)).value(PUSH, (0.0, 0.0));
        rules.on(NPC).update(FEAR, |c| c.get(FEAR).plus(c, c.get(PUSH).0).moving(c, c.get(PUSH).1));
        rules.on(NPC).define(LEVEL, |c| c.get(FEAR).level(c));
    });
    let [npc] = spawn(&mut engine);
    let pushes =
        [(0.5, -0.25), (0.0, -0.25), (9.0, f32::NAN), (f32::NAN, f32::NEG_INFINITY), (0.0, 1e-30)];
    let levels = pushes.map(|push| {
        engine.set(npc, PUSH, push);
        step(&mut engine);
        engine.get(npc, LEVEL).unwrap()
    });
    assert_eq!(levels, [0.5, 0.25, 1.0, 0.0, 0.0]);
}

#[test]
fn time_in_a_state_is_the_same_at_any_tick_rate() {
    const PHASE: Internal<Timed<i32>> = Internal::new("phase");
    for hertz in RATES {
        let mut engine = engine(|rules| {
            rules.on(NPC).value(PHASE, Timed::new(0)).update(PHASE, |c| {
                let phase = c.get(PHASE);
                phase.then(c, phase.state() + i32::from(phase.has_lasted(c, 2 * SECOND)))
            });
            rules.on(NPC).define(ANSWER, |c| *c.get(PHASE).state());
        });
        spawn::<1>(&mut engine);
        assert_eq!(changes(&mut engine, hertz, 5), [(0, 0), (2000, 1), (4000, 2)]);
        assert_eq!(runs(&engine), 9);
    }
}

#[test]
fn a_sequence_keeps_its_pace_and_each_state_begins_once() {
    const PHASE: Internal<Timed<()>> = Internal::new("phase");
    for hertz in RATES {
        let mut engine = engine(|rules| {
            rules
                .on(NPC)
                .value(PHASE, Timed::new(()))
                .update(PHASE, |c| c.get(PHASE).after(c, Duration::from_millis(1550), ()))
                .update(MEMORY, |c| c.get(MEMORY) + i32::from(c.get(PHASE).just_began(c)));
        });
        let [npc] = spawn(&mut engine);
        list_ticks(hertz, 62).for_each(|now| engine.step_at(now).unwrap());
        assert_eq!(engine.get(npc, MEMORY), Some(41), "{hertz} Hz");
    }
}

#[test]
fn only_the_first_use_of_a_cooldown_in_an_iteration_succeeds() {
    const RELOAD: Internal<Cooldown> = Internal::new("reload");
    let use_shared = |c: &Cell| {
        let owner = c.follow(TARGET).unwrap();
        (0..2).filter(|_| owner.use_cooldown(RELOAD, 10 * SECOND)).count() as i32
    };
    for thread_count in [1, 4] {
        let mut engine = engine(|rules| {
            #[cfg(feature = "threads")]
            rules.threads(thread_count).split_above(NO_TIME);
            rules.on(NPC).value(RELOAD, Cooldown::READY);
            rules.on(NPC).define(DOUBLE, use_shared).define(ANSWER, use_shared);
        });
        let cells = crowd(&mut engine, 500);
        engine.set_many(TARGET, cells.iter().map(|&cell| (cell, Some(cells[499]))));
        step(&mut engine);
        let uses =
            engine.values(DOUBLE).chain(engine.values(ANSWER)).filter(|(_, count)| **count > 0);
        assert_eq!(uses.collect::<Vec<_>>(), [(cells[0], &1)], "{thread_count} threads");
        assert_eq!(engine.get(cells[0], DOUBLE), Some(1));
    }
}
