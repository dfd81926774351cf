use super::*;

/// `memory` counts a cell's thinks.
fn thinkers(think: Think, more: impl FnOnce(&mut Rules)) -> Engine {
    engine(|rules| {
        rules.on(NPC).value(THINK, think).update(MEMORY, |c| c.get(MEMORY) + 1);
        more(rules);
    })
}

#[test]
fn a_thousand_cells_at_period_10_cost_about_a_hundred_an_iteration() {
    // Giving the period to every tenth cell must spread just as well.
    for stride in [1, 10] {
        let mut engine = thinkers(Think::Asleep, |_| ());
        let cells: Vec<_> = crowd(&mut engine, 1000 * stride).into_iter().step_by(stride).collect();
        engine.set_many(THINK, cells.iter().map(|&cell| (cell, Think::Every(10))));
        assert_eq!(step(&mut engine), [("memory", 1000)]);
        for _ in 0..30 {
            let thinks = step(&mut engine)[0].1;
            assert!((95..=105).contains(&thinks), "{thinks}");
        }
        assert!(cells.iter().all(|&cell| engine.get(cell, MEMORY) == Some(4)));
    }
}

#[test]
fn no_cell_starves_while_its_period_keeps_changing() {
    let mut engine = thinkers(Think::Every(0), |_| ());
    let cells = crowd(&mut engine, 200);
    for round in 0..10 {
        for tick in 0..9 {
            engine.set_many(
                THINK,
                cells.iter().map(|&cell| (cell, Think::Every(7 + (tick + round) % 3))),
            );
            step(&mut engine);
        }
        assert!(engine.values(MEMORY).all(|(_, &thinks)| thinks > 0));
        engine.set_many(MEMORY, cells.iter().map(|&cell| (cell, 0)));
    }
}

#[test]
fn a_sleeper_thinks_once_for_each_change_that_it_wakes_on() {
    const POKED: Internal<bool> = Internal::new("poked");
    let mut engine = thinkers(Think::Asleep, |rules| {
        rules.on(NPC).value(POKED, false).wake_on(POKED);
        rules.on(PLAYER).link(TARGET).act("poke", |c| {
            _ = c.follow(TARGET).inspect(|to| to.set_for_time(POKED, true, SECOND))
        });
    });
    let [npc] = spawn(&mut engine);
    let thinks = |engine: &mut Engine| {
        (0..5).for_each(|_| drop(step(engine)));
        engine.get(npc, MEMORY).unwrap()
    };
    engine.set(npc, X, 1);
    assert_eq!(thinks(&mut engine), 0);
    let hero = engine.spawn(PLAYER).link(TARGET, npc).id();
    assert_eq!(thinks(&mut engine), 1);
    engine.remove(hero);
    assert_eq!(thinks(&mut engine), 2);
    engine.set(npc, THINK, Think::Every(1));
    assert_eq!(thinks(&mut engine), 7);
}

#[test]
fn a_function_can_set_its_own_period_and_a_change_waits_for_the_turn() {
    let mut engine = engine(|rules| {
        let period = |c: &Cell| Think::Every(if c.get(X) == 0 { 5 } else { 1 });
        rules
            .on(NPC)
            .value(THINK, Think::Every(1))
            .update(THINK, period)
            .define(ANSWER, |c| c.get(X));
    });
    let [npc] = spawn(&mut engine);
    (0..6).for_each(|_| drop(step(&mut engine)));
    let answers = (1..=7).map(|x| {
        engine.set(npc, X, x);
        step(&mut engine);
        engine.get(npc, ANSWER).unwrap()
    });
    assert_eq!(answers.collect::<Vec<_>>(), [0, 0, 0, 4, 5, 6, 7]);
}

#[test]
fn waking_needs_a_value_and_a_period() {
    let mut rules = Rules::new();
    rules.on(NPC).value(X, 0).wake_on(X).wake_on(Y);
    assert_eq!(
        rules.build().unwrap_err().to_string(),
        "`x` cannot wake `npc` cells: they never rest; add `value(THINK, ..)`\n\
         `y` cannot wake `npc` cells: it is not declared there"
    );
}

#[test]
fn a_cell_between_turns_sees_a_timed_write_that_expires_before_its_turn() {
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .value(THINK, Think::Every(10))
            .update(MEMORY, |c| c.get(MEMORY).max(c.get(X)));
    });
    let cells = crowd(&mut engine, 100);
    engine.step(TICK).unwrap();
    cells.iter().for_each(|&cell| engine.set_for_time(cell, X, 1, 3 * TICK));
    (0..12).for_each(|_| engine.step(TICK).unwrap());
    assert!(
        cells
            .iter()
            .all(|&cell| (engine.get(cell, MEMORY), engine.get(cell, X)) == (Some(1), Some(0)))
    );
}
