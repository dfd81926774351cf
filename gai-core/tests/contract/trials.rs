//! Testing one function.

use super::explaining::{ALERT, AMMO, SHOOT, VISIBLE, WARNED, room};
use super::*;

const NOISE: Message<i32> = Message::new("noise");
const BARK: Event<u8> = Event::new("bark");
const RELOAD: Internal<Cooldown> = Internal::new("reload");
const SPOT: Claim<i32> = Claim::new("spot");

fn rules() -> Rules {
    let mut rules = Rules::new();
    rules.global(BONUS, 0).event(BARK).on(NPC).link(TARGET).value(X, 0).value(MEMORY, 0);
    room(&mut rules);
    rules
        .on(NPC)
        .value(THINK, Think::Asleep)
        .value(RELOAD, Cooldown::READY)
        .message(NOISE)
        .update(MEMORY, |c| {
            c.get(MEMORY) + c.messages(NOISE).iter().sum::<i32>() + c.dt().as_secs() as i32
        })
        .claim(SPOT, |c| [c.get(X)])
        .fold(DOUBLE, 0, |sum, c| sum + c.get(X))
        .define(ANSWER, |c| c.get(Input::new("unknown")))
        .act("shout", |c| {
            if c.get(ALERT) && c.use_cooldown(RELOAD, SECOND) {
                c.emit(BARK, 1);
                c.send(c.refs(), NOISE, 2);
            }
        });
    rules
}

#[test]
fn a_function_gets_the_derived_values_that_it_is_given() {
    let mut guard = rules().trial(NPC);
    assert!(guard.given(VISIBLE, true).given(AMMO, 12).run(SHOOT));
    assert!(!guard.given(AMMO, 0).run(SHOOT));
    let id = guard.id();
    guard.send(id, NOISE, 10);
    assert_eq!(guard.given(MEMORY, 100).after(3 * SECOND).run(MEMORY), 113);
    assert_eq!(guard.run(MEMORY), 113);
}

#[test]
fn its_writes_messages_and_events_are_those_of_the_last_run() {
    let mut guard = rules().trial(NPC);
    let (hero, mate) = (guard.spawn(PLAYER).with(X, 0).id(), guard.spawn(NPC).id());
    let id = guard.id();
    guard.set_refs(id, [mate]);
    assert!(guard.given(TARGET, Some(hero)).run(VISIBLE));
    assert_eq!(guard.writes(WARNED), [(mate, true, Some(5 * SECOND))]);
    assert!(!guard.given_of(hero, X, 9).run(VISIBLE));
    assert_eq!(guard.writes(WARNED), []);

    for (wait, shouts) in [(NO_TIME, 1), (SECOND / 2, 0), (SECOND / 2, 1)] {
        guard.given(ALERT, true).after(wait).run_named("shout");
        assert_eq!(
            (guard.take_events(BARK).len(), guard.sent(NOISE)),
            (shouts, vec![(mate, 2); shouts])
        );
    }
}

#[test]
fn a_claim_and_a_fold_can_be_run_too() {
    let mut guard = rules().trial(NPC);
    let (id, mate) = (guard.id(), guard.spawn(NPC).with(X, 4).id());
    guard.set_refs(id, [mate]);
    assert_eq!((guard.given(X, 3).run(SPOT), guard.run(DOUBLE)), (Some(3), 7));
}

#[test]
#[should_panic = "function `answer` failed for cell 0:0v1 (`npc`): no value is called `unknown`"]
fn a_fault_fails_the_test() {
    rules().trial(NPC).run(ANSWER);
}

#[test]
#[should_panic = "`npc` cells have no function `shouts`; did you mean `shout`?"]
fn a_misspelt_function_fails_the_test() {
    rules().trial(NPC).run_named("shouts");
}
