use super::*;

fn doubler(think: Think) -> (Engine, CellId) {
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .value(THINK, think)
            .define(DOUBLE, |c| c.get(X) * 2)
            .define(ANSWER, |c| c.get(DOUBLE) + 1);
    });
    let npc = engine.spawn(NPC).with(X, 1).id();
    step(&mut engine);
    (engine, npc)
}

fn answer(engine: &mut Engine, npc: CellId) -> i32 {
    step(engine);
    engine.get(npc, ANSWER).unwrap()
}

#[test]
fn later_functions_see_a_pin_until_it_is_released_even_in_a_sleeper() {
    for think in [Think::Every(1), Think::Every(100), Think::Asleep] {
        let (mut engine, npc) = doubler(think);
        engine.pin(npc, DOUBLE, 40);
        assert_eq!(answer(&mut engine, npc), 41);
        engine.set(npc, X, 5);
        engine.step(1_000_000 * SECOND).unwrap();
        assert!(answer(&mut engine, npc) == 41 && engine.is_pinned(npc, DOUBLE));
        engine.unpin(npc, DOUBLE);
        assert!(answer(&mut engine, npc) == 11 && !engine.is_pinned(npc, DOUBLE));
    }
}

#[test]
fn a_pin_for_a_time_runs_out_and_one_does_not_outlive_its_cell() {
    let (mut engine, npc) = doubler(Think::Every(1));
    engine.pin_for_time(npc, ANSWER, 9, SECOND);
    assert_eq!([(); 3].map(|()| answer(&mut engine, npc)), [9, 9, 3]);

    engine.pin(npc, ANSWER, 9);
    engine.remove(npc);
    step(&mut engine);
    let next = engine.spawn(NPC).id();
    assert_eq!((next.index(), answer(&mut engine, next)), (npc.index(), 1));
}
