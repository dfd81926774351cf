//! Why did it do that? `saves/exact.rs` shows that asking changes nothing.

use super::*;
use gai_core::{Cause, ErrorKind};

pub const AMMO: Input<u32> = Input::new("ammo");
pub const WARNED: Internal<bool> = Internal::new("warned");
pub const VISIBLE: Derived<bool> = Derived::new("visible");
pub const SHOOT: Output<bool> = Output::new("shoot");
pub const ALERT: Output<bool> = Output::new("alert");

pub fn room(rules: &mut Rules) {
    rules.on(PLAYER).value(X, 50);
    rules
        .on(NPC)
        .value(AMMO, 12)
        .value(WARNED, false)
        .define(VISIBLE, |c| {
            let seen = c.follow(TARGET).is_some_and(|player| player.get(X) <= *c.global(BONUS));
            if seen {
                c.refs().set_for_time(WARNED, true, 5 * SECOND);
            }
            seen
        })
        .define(SHOOT, |c| c.get(VISIBLE) && c.get(AMMO) > 0)
        .define(ALERT, |c| c.get(WARNED) || c.get(VISIBLE));
}

/// The player shows himself to the first guard at 4 s, and hides at 5 s.
fn incident(watch: bool) -> (Engine, [CellId; 3]) {
    let mut engine = engine(room);
    let hero = engine.spawn(PLAYER).id();
    let ana = engine.spawn(NPC).link(TARGET, hero).refs(Group::new(1)).id();
    let bo = engine.spawn(NPC).refs(Group::new(1)).id();
    [ana, bo].into_iter().filter(|_| watch).for_each(|cell| engine.watch(cell));
    (0..3).for_each(|_| drop(step(&mut engine)));
    engine.set(hero, X, 0);
    step(&mut engine);
    (engine, [hero, ana, bo])
}

fn text(engine: &Engine, cell: CellId, value: impl AsRef<str>) -> String {
    engine.explain(cell, value).unwrap().to_string()
}

#[test]
fn a_watched_cell_tells_what_it_read_and_who_wrote_to_it() {
    let (mut engine, [hero, ana, bo]) = incident(true);
    assert_eq!(
        text(&engine, ana, SHOOT),
        "shoot = true, decided at 4.0 s, because it read
  visible = true, decided at 4.0 s, because it read
    target = \"1:0v1\", as spawned
    1:0v1's x = 0, an input
    bonus = 0, a global
  ammo = 12, as spawned"
    );
    // The warning has landed, but its functions have yet to see it.
    assert_eq!(engine.explain(bo, ALERT).unwrap().find(WARNED).unwrap().value, false);
    engine.set(hero, X, 50);
    step(&mut engine);
    assert_eq!(
        text(&engine, bo, ALERT),
        "alert = true, decided at 5.0 s, because it read
  warned = true, set by 0:0v1's visible at 4.0 s, expires at 9.0 s"
    );
    let Cause::Written { by } = engine.explain(bo, WARNED).unwrap().cause else { panic!() };
    assert_eq!((by.len(), by[0].cell, by[0].function), (1, ana, "visible"));
}

#[test]
fn a_warning_that_is_being_renewed_shows_its_latest_writer_and_deadline() {
    let (mut engine, [_, _, bo]) = incident(false);
    engine.watch(bo);
    (0..3).for_each(|_| drop(step(&mut engine)));
    let reason = engine.explain(bo, ALERT).unwrap().find(WARNED).unwrap().reason();
    assert_eq!(reason, "set by 0:0v1's visible at 7.0 s, expires at 12.0 s");
}

#[test]
fn the_mistake_can_be_explained_afterwards_and_after_the_cell_is_gone() {
    let (mut engine, [hero, ana, bo]) = incident(true);
    engine.set(hero, X, 50);
    (0..10).for_each(|_| drop(step(&mut engine)));
    engine.remove(ana);
    step(&mut engine);

    let history = engine.history(bo, WARNED).unwrap();
    let reasons: Vec<_> = history.iter().map(|change| change.reason()).collect();
    assert_eq!(
        reasons,
        ["as spawned", "set by 0:0v1's visible at 4.0 s, expires at 9.0 s", "expired at 10.0 s"]
    );
    let shot = engine.explain_at(ana, SHOOT, 4).unwrap();
    assert_eq!((&shot.value, &shot.find(X).unwrap().value), (&true.into(), &0.into()));
    assert_eq!(engine.explain(ana, SHOOT).unwrap().find(X).unwrap().value, 50);

    engine.unwatch(ana);
    assert_eq!(engine.explain(ana, SHOOT).unwrap_err().kind(), ErrorKind::NoSuchCell);
    assert_eq!(engine.history(ana, SHOOT).unwrap_err().kind(), ErrorKind::NotWatched);
    assert!(engine.explain(bo, "shot").unwrap_err().to_string().ends_with("did you mean `shoot`?"));
}

#[test]
fn an_unwatched_cell_is_worked_out_afresh_and_admits_what_it_cannot_know() {
    let (engine, [_, ana, bo]) = incident(false);
    let shoot = engine.explain(ana, SHOOT).unwrap();
    assert_eq!(shoot.reason(), "decided as things stand");
    assert_eq!(shoot.find(X).unwrap().value, 0);
    assert_eq!(
        text(&engine, bo, WARNED),
        "warned = true, not known, as the cell was not watched, expires at 9.0 s"
    );
    // Run now, the function would say true.
    assert_eq!(engine.explain(bo, ALERT).unwrap().cause, Cause::Unwatched);
}

#[test]
fn the_history_is_bounded_for_each_value_and_chains_do_not_grow() {
    let mut engine =
        engine(|rules| _ = rules.on(NPC).update(MEMORY, |c| c.get(MEMORY) + 1 + c.get(Y)));
    let [npc] = spawn(&mut engine);
    engine.watch(npc);
    engine.set(npc, Y, 1);
    (0..1000).for_each(|_| drop(step(&mut engine)));
    assert_eq!(
        [MEMORY.name(), Y.name()].map(|name| engine.history(npc, name).unwrap().len()),
        [256, 2]
    );
    assert_eq!(engine.explain_at(npc, MEMORY, 700).unwrap_err().kind(), ErrorKind::NotWatched);
    assert_eq!(
        text(&engine, npc, MEMORY),
        "memory = 2000, decided at 1000.0 s, because it read
  memory = 1998, decided at 999.0 s
  y = 1, set by the game at 1.0 s"
    );
}

#[test]
fn pins_claims_messages_faults_and_nan_are_explained() {
    const SPOT: Claim<u8> = Claim::new("spot");
    const NOISE: Message<f32> = Message::new("noise");
    let mut engine = engine(|rules| {
        rules.on(NPC).message(NOISE).claim(SPOT, |c| [c.get(X) as u8]).define(ANSWER, |_| 1);
        rules
            .on(NPC)
            .define(DOUBLE, |c| if c.get(X) == 3 { c.get(Input::new("unknown")) } else { 0 });
        rules.on(NPC).act("shout", |c| c.send(c.id(), NOISE, f32::NAN));
    });
    let npc = engine.spawn(NPC).with(X, 3).id();
    engine.watch(npc);
    engine.pin(npc, ANSWER, 9);
    only_fault(engine.step(SECOND));
    assert_eq!(text(&engine, npc, ANSWER), "answer = 9, pinned by the game at 1.0 s");
    assert_eq!(text(&engine, npc, NOISE), "noise = [\"NaN\"], set by 0:0v1's shout at 1.0 s");
    assert_eq!(text(&engine, npc, "shout"), "shout = null, decided at 1.0 s");
    for (value, cause) in [(SPOT.name(), Cause::Claimed), (DOUBLE.name(), Cause::Failed)] {
        let why = engine.explain(npc, value).unwrap();
        assert_eq!((&why.cause, &why.find(X).unwrap().value), (&cause, &3.into()));
    }
}

#[test]
fn a_function_that_is_not_pure_is_traced_without_running_twice() {
    use std::sync::atomic::{AtomicI32, Ordering};
    let calls = AtomicI32::new(0);
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .every_iteration()
            .define(ANSWER, move |c| calls.fetch_add(1, Ordering::Relaxed) + c.get(X));
    });
    let [watched, other] = spawn(&mut engine);
    engine.watch(watched);
    for round in 0..3 {
        step(&mut engine);
        assert_eq!(engine.explain(other, ANSWER).unwrap().cause, Cause::Unwatched);
        let why = engine.explain(watched, ANSWER).unwrap();
        assert_eq!((why.value, why.reads.len()), ((round * 2).into(), 1));
    }
}

#[test]
fn a_function_that_reads_a_crowd_shows_the_first_of_it() {
    let mut engine = engine(|rules| {
        _ = rules.on(NPC).define(ANSWER, |c| c.refs().iter().map(|other| other.get(X)).sum())
    });
    let cells = [(); 200].map(|()| engine.spawn(NPC).refs(Group::new(1)).id());
    step(&mut engine);
    let why = engine.explain(cells[0], ANSWER).unwrap();
    assert_eq!((why.reads.len(), why.more_reads), (64, 136));
    assert!(why.to_string().ends_with("\n  and 136 more"));
}

#[test]
fn searches_linkers_time_and_chance_show_among_the_reads() {
    const POS: Input<Vec2> = Input::new("pos");
    let mut engine = engine(|rules| {
        rules.spatial(POS).on(NPC).value(POS, Vec2::ZERO).define(ANSWER, |c| {
            let crowd = c.nearby(POS).within(5.0).iter().count() + c.linkers(TARGET).count();
            crowd as i32 + i32::from(c.reached(9 * SECOND)) + c.stable_rng(1).random_range(0..1)
        });
    });
    let [npc, _] = spawn(&mut engine);
    engine.watch(npc);
    step(&mut engine);
    let why = engine.explain(npc, ANSWER).unwrap();
    assert_eq!(
        why.reads.iter().map(|read| read.name).collect::<Vec<_>>(),
        ["pos", "nearby", "found", "linkers", "reached", "stable_rng"]
    );
    assert_eq!(why.find("found").unwrap().value, 1);
}

#[test]
fn a_recorded_decision_never_cites_a_write_that_came_after_it() {
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .define(DOUBLE, |c| c.get(X).signum())
            .define(ANSWER, |c| c.follow(TARGET).map_or(0, |other| other.get(DOUBLE)));
    });
    let other = engine.spawn(NPC).with(X, 1).id();
    let npc = engine.spawn(NPC).link(TARGET, other).id();
    engine.watch(npc);
    step(&mut engine);
    assert_eq!(engine.explain(npc, ANSWER).unwrap().find(X).unwrap().value, 1);
    engine.set(other, X, 77);
    assert_eq!(engine.explain(npc, ANSWER).unwrap().find(X), None);
}
