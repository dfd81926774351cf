use super::*;

type Action = (char, u8);
const ACTION: Internal<Choice<Action>> = Internal::new("action");
/// Each with its priority and score.
const OFFERS: Input<Vec<(Action, i32, f32)>> = Input::new("offers");
const A: Action = ('a', 0);
const B: Action = ('b', 0);

/// Gives what is chosen from each list of offers, a tick apart.
fn chooser(
    hold: Duration,
    commit: Duration,
) -> impl FnMut(&[(Action, i32, f32)]) -> Option<Action> {
    let mut engine = engine(|rules| {
        rules.on(NPC).value(OFFERS, vec![]).value(ACTION, Choice::NONE).update(ACTION, move |c| {
            let offers = c.get(OFFERS).into_iter();
            offers
                .fold(
                    c.choose(ACTION).hold(hold).commit(commit),
                    |all, (action, priority, score)| all.priority(priority).option(action, score),
                )
                .pick()
        });
    });
    let [npc] = spawn(&mut engine);
    move |offers| {
        engine.set(npc, OFFERS, offers.to_vec());
        engine.step(TICK).unwrap();
        engine.get(npc, ACTION).unwrap().current().copied()
    }
}

#[test]
fn scores_that_wobble_round_a_tie_never_flip_the_choice() {
    let mut choose = chooser(NO_TIME, NO_TIME);
    assert_eq!(choose(&[(A, 0, 0.5), (B, 0, 0.5)]), Some(A));
    for tick in 0..100 {
        let wobble = (tick as f32).sin() * 0.045;
        assert_eq!(choose(&[(B, 0, 0.5 + wobble), (A, 0, 0.5 - wobble)]), Some(A));
    }
    assert_eq!(choose(&[(A, 0, 0.5), (B, 0, 0.63)]), Some(B));
    assert_eq!(choose(&[(A, 0, 0.002), (B, 0, 0.001)]), Some(A));
}

#[test]
fn a_choice_is_held_except_against_a_higher_priority_or_its_own_end() {
    let mut choose = chooser(5 * TICK, NO_TIME);
    choose(&[(A, 0, 0.2)]);
    let picks: Vec<_> = (0..5).map(|_| choose(&[(A, 0, 0.2), (B, 0, 0.9)]).unwrap()).collect();
    assert_eq!(picks, [A, A, A, A, B]);
    assert_eq!(choose(&[(A, 1, 0.01), (B, 0, 0.9)]), Some(A));
    assert!((0..9).all(|_| choose(&[(A, 1, 0.01), (B, 0, 0.9)]) == Some(A)));
    assert_eq!(choose(&[(A, 1, 0.0), (B, 0, 0.9)]), Some(B));
    assert_eq!(choose(&[(A, 0, 0.1)]), Some(A));
}

#[test]
fn a_commitment_outlasts_a_higher_priority_and_its_own_end() {
    let mut choose = chooser(NO_TIME, 3 * TICK);
    assert_eq!([choose(&[]), choose(&[(A, 0, 0.2)])], [None, Some(A)]);
    assert_eq!(
        [choose(&[(B, 1, 1.0)]), choose(&[]), choose(&[(B, 0, 0.1)])],
        [Some(A), Some(A), Some(B)]
    );
}

#[test]
fn a_better_target_is_a_change_and_nothing_or_nan_is_no_choice() {
    let mut choose = chooser(NO_TIME, NO_TIME);
    assert_eq!(choose(&[]), None);
    assert_eq!(choose(&[(A, 0, f32::NAN), (B, 9, -1.0)]), None);
    assert_eq!(choose(&[(A, 0, 0.3), (B, 0, f32::NAN)]), Some(A));
    assert_eq!(choose(&[(A, 0, 0.3), (('a', 1), 0, 0.6)]), Some(('a', 1)));
    assert_eq!(choose(&[(A, 0, 0.3), (('a', 1), 0, f32::NAN)]), Some(A));
}

#[test]
fn curves_run_from_0_to_1_whatever_they_are_given() {
    use Curve::*;
    for curve in [Linear, Power(0.5), Power(3.0), Smooth, Logistic(10.0), Logistic(0.0), Step] {
        let scores: Vec<_> = (-2..13).map(|x| curve.score(x as f32, 0.0, 10.0)).collect();
        assert!(scores.is_sorted() && scores[2] == 0.0 && scores[12] == 1.0, "{curve:?}");
        assert_eq!(curve.score(3.0, 10.0, 0.0), scores[9]);
        assert_eq!(
            [f32::NAN, 4.0, 5.0, 6.0].map(|x| curve.score(x, 5.0, 5.0)),
            [0.0, 0.0, 1.0, 1.0]
        );
    }
    assert_eq!([0.0, 1.0, 2.0, 4.0].map(|x| Bell.score(x, 0.0, 4.0)), [0.0, 0.5, 1.0, 0.0]);
    assert_eq!([Power(f32::NAN), Power(-1.0)].map(|curve| curve.score(0.5, 0.0, 1.0)), [0.0, 1.0]);
}
