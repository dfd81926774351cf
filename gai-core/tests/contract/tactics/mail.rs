use super::*;

const NOISE: Message<i32> = Message::new("noise");
const HEARD: Internal<Vec<i32>> = Internal::new("heard");
const BARK: Event<i32> = Event::new("bark");
const RIDDLE: Question<i32, String> = Question::new("riddle");

/// NPCs keep all that they hear, and bark it.
fn listeners(more: impl FnOnce(&mut Rules)) -> Engine {
    engine(|rules| {
        rules.spatial(POS).event(BARK).on([NPC, PLAYER]).value(POS, Vec3::ZERO);
        rules.on(NPC).message(NOISE).value(HEARD, vec![]);
        rules.on(NPC).update(HEARD, |c| [&c.get(HEARD), c.messages(NOISE)].concat());
        rules
            .on(NPC)
            .act("bark", |c| c.messages(NOISE).iter().for_each(|&noise| c.emit(BARK, noise)));
        more(rules);
    })
}

fn barks(ai: &mut impl Listener) -> Vec<i32> {
    ai.take_events(BARK).into_iter().map(|bark| bark.value).collect()
}

#[test]
fn the_games_messages_reach_a_cell_a_group_or_a_radius_exactly_once() {
    let mut engine = listeners(|_| ());
    let cells @ [a, b, c] = spawn(&mut engine);
    engine.spawn(PLAYER).refs(Group::new(1));
    engine.set_refs(a, Group::new(1));
    engine.set_refs(c, Group::new(1));
    for _ in 0..2 {
        engine.send(b, NOISE, 1);
        engine.send(b, NOISE, 1);
        engine.send(Group::new(1), NOISE, 2);
        engine.send(Audience::around(POS, Vec3::Z, 1.0), NOISE, 3);
        engine.set(c, POS, Vec3::X);
        step(&mut engine);
    }
    step(&mut engine);
    let heard = cells.map(|cell| engine.get(cell, HEARD).unwrap());
    assert_eq!(heard, [vec![2, 3, 2, 3], vec![1, 1, 3, 1, 1, 3], vec![2, 2]]);
    assert_eq!(step(&mut engine), []);
}

#[test]
fn a_cells_message_leaves_out_the_sender_and_is_seen_in_the_next_iteration() {
    let mut engine = listeners(|rules| {
        rules.on(NPC).act("shout", |c| {
            if c.get(X) == 1 {
                c.send(c.refs(), NOISE, 1);
                c.send(Group::new(1), NOISE, 2);
                c.send(Audience::around(POS, c.get(POS), 5.0), NOISE, 3);
                c.send(c.id(), NOISE, 4);
            }
        });
    });
    let [a, b] = [1, 0].map(|x| engine.spawn(NPC).with(X, x).refs(Group::new(1)).id());
    step(&mut engine);
    engine.set(a, X, 0);
    assert_eq!(barks(&mut engine), [0; 0]);
    step(&mut engine);
    step(&mut engine);
    assert_eq!([a, b].map(|cell| engine.get(cell, HEARD).unwrap()), [vec![4], vec![1, 2, 3]]);
}

#[test]
fn messages_wait_for_the_next_think_and_wake_a_sleeper() {
    let mut engine = listeners(|rules| _ = rules.on(NPC).value(THINK, Think::Every(7)));
    let slow = engine.spawn(NPC).id();
    let sleeper = engine.spawn(NPC).with(THINK, Think::Asleep).id();
    for noise in 0..40 {
        if noise < 30 {
            engine.send(slow, NOISE, noise);
            engine.send(sleeper, NOISE, noise);
        }
        step(&mut engine);
        assert_eq!(engine.get(sleeper, HEARD).unwrap().len(), noise.min(29) as usize + 1);
    }
    assert_eq!(engine.get(slow, HEARD).unwrap(), Vec::from_iter(0..30));
    assert_eq!(engine.stats()[0].runs, 30 + 6);
}

#[test]
fn a_message_to_a_cell_that_cannot_get_it_is_a_fault() {
    let mut engine = listeners(|_| ());
    let hero = engine.spawn(PLAYER).id();
    engine.send(hero, NOISE, 1);
    assert_eq!(
        only_fault(engine.step(TICK)).cause,
        "`player` cells have no value `noise`; declare it with `rules.on(TYPE).message(KEY)`"
    );
    engine.remove(hero);
    engine.send(hero, NOISE, 1);
    assert_eq!(engine.take_events(Event::<i32>::new("barn")), []);
    assert_eq!(
        only_fault(engine.step(TICK)).to_string(),
        "`barn` cannot be taken: no value is called `barn`; did you mean `bark`? \
         If not, declare it with `rules.event(KEY)`"
    );
}

#[test]
fn events_keep_their_order_and_overflow_is_reported() {
    let mut engine = listeners(|rules| _ = rules.queue_limit(4));
    let [a, b] = spawn(&mut engine);
    for (cell, noise) in [(b, 1), (a, 2), (a, 2)] {
        engine.send(cell, NOISE, noise);
    }
    step(&mut engine);
    (3..6).for_each(|noise| engine.send(a, NOISE, noise));
    let fault = only_fault(engine.step(SECOND));
    assert_eq!((fault.kind, fault.name, fault.count), (FaultKind::Overflow, "bark", 2));
    let events: Vec<_> =
        engine.take_events(BARK).iter().map(|e| (e.cell, e.at.as_secs(), e.value)).collect();
    assert_eq!(events, [(a, 1, 2), (a, 1, 2), (b, 1, 1), (a, 2, 3)]);
    assert_eq!(barks(&mut engine), [0; 0]);
}

#[test]
fn a_failed_run_sends_and_emits_nothing() {
    let mut engine = listeners(|rules| {
        rules.on(NPC).act("fail", |c| {
            c.emit(BARK, 1);
            c.send(c.id(), NOISE, 1);
            c.get(Input::<i32>::new("unknown"));
        });
    });
    let [npc] = spawn(&mut engine);
    only_fault(engine.step(TICK));
    assert_eq!((barks(&mut engine), engine.get(npc, NOISE).unwrap()), (vec![], vec![]));
}

#[cfg(feature = "runner")]
#[test]
fn every_event_comes_once_and_in_order_however_the_game_polls() {
    for poll_every in [1, 37, 5000] {
        let mut ai = listeners(|_| ()).run_in_background(Duration::from_micros(50));
        let (npc, mut got) = (ai.spawn(NPC).id(), Vec::new());
        for noise in 0..2000 {
            ai.send(npc, NOISE, noise);
            ai.sync();
            if noise % poll_every == 0 {
                got.extend(barks(&mut *ai));
            }
        }
        let mut engine = ai.stop();
        engine.step(TICK).unwrap();
        got.extend(barks(&mut engine));
        assert_eq!(got, Vec::from_iter(0..2000));
    }
}

#[cfg(feature = "runner")]
#[test]
fn a_paused_runner_holds_no_more_messages_than_the_limit() {
    let mut ai = listeners(|rules| _ = rules.queue_limit(10)).run_in_background(Duration::MAX);
    let npc = ai.spawn(NPC).id();
    ai.sync_and_wait();
    ai.take_faults().unwrap();
    for noise in 0..25 {
        ai.send(npc, NOISE, noise);
        ai.sync();
    }
    let mut engine = ai.stop();
    assert_eq!(only_fault(engine.step(TICK)).count, 15);
    assert_eq!(engine.get(npc, HEARD).unwrap(), Vec::from_iter(0..10));
}

#[test]
fn a_question_is_asked_once_and_its_answer_is_tied_to_it() {
    const TOLD: Output<Option<(i32, u64, String)>> = Output::new("told");
    let mut engine = engine(|rules| {
        rules.on(NPC).value(THINK, Think::Every(1)).question(RIDDLE).define(TOLD, |c| {
            let answer = c.ask(RIDDLE, c.get(X))?;
            Some((answer.asked.question, answer.asked.at.as_secs(), answer.value.clone()))
        });
    });
    let [npc, gone] = spawn(&mut engine);
    step(&mut engine);
    engine.remove(gone);
    let [first] = engine.take_questions(RIDDLE).try_into().unwrap();
    step(&mut engine);
    assert_eq!((step(&mut engine), engine.take_questions(RIDDLE)), (vec![], vec![]));

    engine.set(npc, X, 7);
    engine.answer(RIDDLE, first.clone(), "old".into());
    step(&mut engine);
    assert_eq!(engine.get(npc, TOLD).unwrap(), Some((0, 1, "old".into())));
    let [second] = engine.take_questions(RIDDLE).try_into().unwrap();
    engine.set(npc, THINK, Think::Asleep); // An answer wakes it.
    step(&mut engine);
    engine.answer(RIDDLE, second, "new".into());
    engine.answer(RIDDLE, first, "late".into());
    step(&mut engine);
    assert_eq!(engine.get(npc, TOLD).unwrap(), Some((7, 4, "new".into())));
}

#[test]
fn a_question_can_be_repeated_at_an_interval() {
    let mut engine = engine(|rules| {
        rules.on(NPC).question(RIDDLE).act("ask", |c| _ = c.ask_every(RIDDLE, 1, SECOND));
    });
    spawn::<1>(&mut engine);
    let asked = (0..30).flat_map(|_| {
        engine.step(TICK).unwrap();
        engine.take_questions(RIDDLE)
    });
    assert_eq!(asked.map(|asked| asked.at.as_millis()).collect::<Vec<_>>(), [100, 1100, 2100]);
    assert_eq!(runs(&engine), 6);
}
