//! Keyed questions, withdrawal, and answers that a load has outdated.

use super::*;

const ROUTE: Question<i32, i32> = Question::new("route");
const RAY: KeyedQuestion<i32, Vec3, bool> = KeyedQuestion::new("ray");
const SUBJECTS: Input<Vec<i32>> = Input::new("subjects");
const CLEAR: Output<Vec<i32>> = Output::new("clear");

/// `answer` is the route to `x`, which is asked for unless that is 0.
fn create_route_engine() -> (Engine, CellId) {
    let mut engine = engine(|rules| {
        rules.on(NPC).question(ROUTE).define(ANSWER, |c| match c.get(X) {
            0 => 0,
            goal => {
                c.ask(ROUTE, goal).and_then(|answer| answer.to(&goal)).map_or(-1, |route| *route)
            }
        });
    });
    let npc = engine.spawn(NPC).with(X, 1).id();
    step(&mut engine);
    (engine, npc)
}

/// `clear` lists the subjects whose ray from `pos` is clear.
fn create_ray_engine() -> (Engine, CellId) {
    let mut engine = engine(|rules| {
        rules.on(NPC).value(POS, Vec3::ZERO).value(SUBJECTS, vec![1, 2, 3]).keyed_question(RAY);
        rules.on(NPC).define(CLEAR, |c| {
            let is_clear =
                |&subject: &i32| c.ask_about(RAY, subject, c.get(POS)).is_some_and(|a| a.value);
            c.get(SUBJECTS).into_iter().filter(is_clear).collect()
        });
    });
    let [npc] = spawn(&mut engine);
    step(&mut engine);
    (engine, npc)
}

#[test]
fn an_answer_from_before_a_load_is_ignored() {
    let (mut engine, npc) = create_route_engine();
    let save = engine.save().unwrap();
    (0..50).for_each(|_| drop(step(&mut engine)));
    engine.set(npc, X, 7);
    step(&mut engine);
    let in_flight = engine.take_questions(ROUTE).remove(0);
    _ = engine.load(&save).unwrap();
    engine.answer(ROUTE, in_flight, 700);
    for goal in 2..9 {
        engine.set(npc, X, goal);
        step(&mut engine);
        let asked = engine.take_questions(ROUTE).remove(0);
        engine.answer(ROUTE, asked, goal * 10);
        step(&mut engine);
        assert_eq!(engine.get(npc, ANSWER), Some(goal * 10));
    }
}

#[test]
fn an_abandoned_answer_is_ignored_after_later_questions_but_a_late_one_is_taken() {
    let (mut engine, npc) = create_route_engine();
    let checkpoint = engine.checkpoint();
    let ask_for = |engine: &mut Engine, goal| {
        engine.set(npc, X, goal);
        step(engine);
        engine.take_questions(ROUTE).remove(0)
    };
    let abandoned = ask_for(&mut engine, 99);
    engine.restore(&checkpoint).unwrap();
    let [late, _] = [2, 3].map(|goal| ask_for(&mut engine, goal));
    for (asked, expected) in [(abandoned, None), (late, Some(2))] {
        engine.answer(ROUTE, asked, 0);
        step(&mut engine);
        assert_eq!(engine.get(npc, ROUTE).unwrap().map(|answer| answer.asked.question), expected);
    }
    // An answer is taken however many questions have followed it.
    let very_late = ask_for(&mut engine, 4);
    (5..100).for_each(|goal| _ = ask_for(&mut engine, goal));
    engine.answer(ROUTE, very_late, 0);
    step(&mut engine);
    assert_eq!(engine.get(npc, ROUTE).unwrap().unwrap().asked.question, 4);
}

#[test]
fn an_abandoned_keyed_answer_is_ignored_after_later_questions() {
    let (mut engine, npc) = create_ray_engine();
    let save = engine.save().unwrap();
    engine.set(npc, POS, Vec3::Y);
    step(&mut engine);
    let abandoned = engine.take_questions(RAY);
    _ = engine.load(&save).unwrap();
    for position in [Vec3::X, Vec3::Z] {
        engine.set(npc, POS, position);
        step(&mut engine);
    }
    abandoned.into_iter().for_each(|asked| engine.answer(RAY, asked, true));
    step(&mut engine);
    assert_eq!(engine.get(npc, CLEAR), Some(vec![]));
}

#[test]
fn a_question_that_is_no_longer_asked_is_withdrawn() {
    let (mut engine, npc) = create_route_engine();
    engine.set(npc, X, 0);
    step(&mut engine);
    assert_eq!(engine.take_questions(ROUTE), []);
    _ = engine.load(&engine.save().unwrap()).unwrap();
    step(&mut engine);
    assert_eq!(engine.take_questions(ROUTE), []);
    engine.set(npc, X, 1);
    step(&mut engine);
    assert_eq!(engine.take_questions(ROUTE).len(), 1);
}

#[test]
fn two_different_questions_on_one_key_in_a_run_are_a_fault() {
    let mut engine = engine(|rules| {
        rules.on(NPC).question(ROUTE).act("ask", |c| _ = (c.ask(ROUTE, 0), c.ask(ROUTE, c.get(X))));
    });
    let [npc] = spawn(&mut engine);
    step(&mut engine);
    assert_eq!(engine.take_questions(ROUTE).len(), 1);
    engine.set(npc, X, 1);
    assert!(
        only_fault(engine.step(TICK))
            .cause
            .starts_with("it asks two different questions of `route`")
    );
}

#[test]
fn keyed_answers_match_their_subject_while_the_payload_keeps_changing() {
    let (mut engine, npc) = create_ray_engine();
    for tick in 1..5 {
        let questions = engine.take_questions(RAY);
        assert_eq!(questions.len(), 3);
        for asked in questions {
            let is_clear = asked.question.subject != 2;
            engine.answer(RAY, asked, is_clear);
        }
        engine.set(npc, POS, Vec3::X * 0.001 * tick as f32);
        step(&mut engine);
        assert_eq!(engine.get(npc, CLEAR), Some(vec![1, 3]));
    }
}

#[test]
fn a_subject_that_is_no_longer_asked_about_loses_its_question_and_its_answer() {
    let (mut engine, npc) = create_ray_engine();
    let mut questions = engine.take_questions(RAY);
    questions.sort_by_key(|asked| asked.question.subject);
    let [first, second, _] = questions.try_into().unwrap();
    engine.answer(RAY, first, true);
    step(&mut engine);
    engine.set(npc, SUBJECTS, vec![3]);
    step(&mut engine);
    engine.set(npc, SUBJECTS, vec![1, 2, 3]);
    step(&mut engine);
    engine.answer(RAY, second, true);
    step(&mut engine);
    assert_eq!(engine.get(npc, CLEAR), Some(vec![]));
    assert_eq!(engine.take_questions(RAY).len(), 2);

    // A load offers every open subject again, and waiting costs no runs.
    _ = engine.load(&engine.save().unwrap()).unwrap();
    step(&mut engine);
    assert_eq!((engine.take_questions(RAY).len(), step(&mut engine)), (3, vec![]));
}
