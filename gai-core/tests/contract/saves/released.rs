//! The files in `tests/fixtures`, which every later release must open. Never write them again: a new
//! format version gets new files beside them.

use super::*;
use gai_core::Recording;
use std::collections::BTreeMap;

const POS: Input<Vec2> = Input::new("pos");
const ODD: Input<(f32, Option<Option<u8>>, Grid)> = Input::new("odd");
const WARNED: Internal<bool> = Internal::new("warned");
const RELOAD: Internal<Cooldown> = Internal::new("reload");
const FEAR: Internal<Meter> = Internal::new("fear");
const PLAN: Internal<Choice<u8>> = Internal::new("plan");
const SPOT: Claim<Node> = Claim::new("spot");
const NOISE: Message<i32> = Message::new("noise");
const BARK: Event<String> = Event::new("bark");
const RIDDLE: Question<i32, bool> = Question::new("riddle");
const LEVEL: Global<Level> = Global::new("level");
const WALK: Global<Graph> = Global::new("walk");

type Grid = BTreeMap<(u8, u8), char>;

/// The rules that the fixtures were saved under. They use everything that a save can hold.
pub fn rules() -> Rules {
    let level = Level::from_text("..+..", 1.0).unwrap();
    let mut rules = Rules::new();
    rules.spatial(POS).event(BARK).global(WALK, Graph::default()).global(LEVEL, level);
    rules.on([PLAYER, NPC]).value(POS, Vec2::ZERO).value(X, 0);
    rules.on(PLAYER).value(ODD, (0.0, None, Grid::new()));
    rules
        .on(NPC)
        .link(TARGET)
        .value(THINK, Think::Every(1))
        .value(WARNED, false)
        .value(MEMORY, 0)
        .value(RELOAD, Cooldown::READY)
        .value(FEAR, Meter::new(0.0))
        .value(PLAN, Choice::NONE)
        .message(NOISE)
        .question(RIDDLE)
        .wake_on(WARNED)
        .update(MEMORY, |c| {
            c.get(MEMORY)
                .wrapping_add(c.messages(NOISE).len() as i32 + i32::from(c.rng().random::<bool>()))
        })
        .update(FEAR, |c| c.get(FEAR).moving(c, if c.get(WARNED) { 0.25 } else { -0.125 }))
        .update(PLAN, |c| c.choose(PLAN).option(0, 0.3).option(1, c.get(FEAR).level(c)).pick())
        .claim(SPOT, |_| [Bid::new(Node(1)).for_time(4 * SECOND), Bid::new(Node(2))])
        .fold(DOUBLE, 0, |sum: i32, c| sum.wrapping_add(c.get(X)))
        .define(ANSWER, |c| c.nearby(POS).within(3.0).iter().count() as i32)
        .act("fail", |c| _ = (c.get(X) == 13).then(|| c.get(Input::<u8>::new("unknown"))))
        .act("shout", |c| {
            c.ask(RIDDLE, c.get(X));
            if c.follow(TARGET).is_some() && c.use_cooldown(RELOAD, 3 * SECOND) {
                c.refs().set_for_time(WARNED, true, 5 * SECOND);
                c.send(c.refs(), NOISE, 1);
                c.emit(BARK, "halt".into());
                c.spawn(NPC).refs(Group::new(1));
            }
        });
    rules
}

/// A run that has been saved between a frame's writes and its step.
pub fn world() -> Engine {
    let mut engine = rules().seed(7).build().unwrap();
    let odd = (f32::NAN, Some(None), Grid::from([((1, 2), 'x')]));
    let hero = engine.spawn(PLAYER).with(ODD, odd).id();
    let npcs = [1, 2, 13, 4, 5].map(|x| {
        engine.spawn(NPC).with(X, x).with(POS, Vec2::X * x as f32).refs(Group::new(1)).id()
    });
    engine.set(npcs[0], TARGET, Some(hero));
    engine.set(npcs[1], THINK, Think::Every(4));
    engine.remove(npcs[3]);
    engine.set_global(WALK, Graph::new([Vec2::ZERO, Vec2::ONE]).unwrap().inverted());
    (0..5).for_each(|_| _ = engine.step(SECOND / 2));
    let asked = engine.take_questions(RIDDLE).remove(0);
    engine.answer(RIDDLE, asked, true);
    engine.send(Audience::around(POS, Vec2::ZERO, 2.0), NOISE, 9);
    engine.pin_for_time(npcs[1], ANSWER, 40, 60 * SECOND);
    engine.remove(npcs[4]);
    engine.spawn(NPC).refs([npcs[4], npcs[0]]);
    engine
}

fn go_on(engine: &mut Engine) {
    for x in 0..12 {
        if x % 5 == 0 {
            let cell = engine.spawn(NPC).with(X, x).id();
            engine.set_for_time(cell, WARNED, true, SECOND);
            engine.send(cell, NOISE, x);
        }
        _ = engine.step(SECOND / 2);
    }
}

pub fn recording() -> Recording {
    let mut engine = world();
    engine.start_recording();
    go_on(&mut engine);
    engine.stop_recording().unwrap()
}

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn released_saves_open_whole_and_go_on_as_the_run_that_made_them() {
    for name in ["save-v1.json", "save-v1.gai", "save-v2.json", "save-v2.gai"] {
        let (mut loaded, mut original) = (rules().build().unwrap(), world());
        assert_eq!(loaded.load(&Save::read(fixture(name)).unwrap()).unwrap().to_string(), "");
        assert_eq!(loaded.first_difference(&original), None);
        go_on(&mut loaded);
        go_on(&mut original);
        assert_eq!(loaded.first_difference(&original), None);
        assert_eq!(loaded.take_events(BARK), original.take_events(BARK));
    }
}

/// The recording holds the checksum from the machine that made it, so this also compares platforms.
#[test]
fn released_recordings_play_to_their_recorded_checksums() {
    for name in ["recording-v1.gai", "recording-v2.gai"] {
        let mut engine = rules().build().unwrap();
        let mut replay = engine.replay(&Recording::read(fixture(name)).unwrap()).unwrap();
        assert_eq!(std::iter::from_fn(|| replay.step().unwrap().then_some(())).count(), 12);
    }
}

const RAY: KeyedQuestion<i32, i32, bool> = KeyedQuestion::new("ray");
const RAY_COUNT: Output<usize> = Output::new("ray_count");

/// The rules of `dormant-v2.json` are the incomplete ones, which a hot reload had left.
fn create_reloaded_rules(is_complete: bool) -> Rules {
    let mut rules = Rules::new();
    let npcs = rules.on(NPC).link(TARGET).value(THINK, Think::Every(50)).value(X, 0);
    npcs.keyed_question(RAY).define(RAY_COUNT, |c| {
        (0..2).filter_map(|subject| c.ask_about(RAY, subject, c.get(X))).count()
    });
    if is_complete {
        rules.global(BONUS, 0).event(BARK).on([NPC, PLAYER]).value(MEMORY, 0);
        rules
            .on(PLAYER)
            .act("bark", |c| _ = (c.iteration() == 1).then(|| c.emit(BARK, "hi".into())));
    }
    rules
}

fn create_reloaded_world() -> Engine {
    let mut engine = create_reloaded_rules(true).build().unwrap();
    let hero = engine.spawn(PLAYER).with(MEMORY, 3).id();
    let npc = engine.spawn(NPC).link(TARGET, hero).id();
    engine.set_for_time(npc, MEMORY, 4, 60 * SECOND);
    engine.set_global(BONUS, 5);
    engine.step(SECOND).unwrap();
    let asked = engine.take_questions(RAY).remove(0);
    engine.answer(RAY, asked, true);
    engine.set_for_time(npc, X, 1, SECOND / 2);
    engine.step(SECOND).unwrap();
    _ = engine.change_rules(&create_reloaded_rules(false)).unwrap();
    engine
}

#[test]
fn a_released_save_keeps_its_dormant_values_keyed_questions_and_unseen_writes() {
    let mut loaded = create_reloaded_rules(false).build().unwrap();
    _ = loaded.load(&Save::read(fixture("dormant-v2.json")).unwrap()).unwrap();
    let [loaded, original] = [loaded, create_reloaded_world()].map(|mut engine| {
        _ = engine.change_rules(&create_reloaded_rules(true)).unwrap();
        engine.step(SECOND).unwrap();
        assert_eq!((engine.take_events(BARK).len(), engine.take_questions(RAY).len()), (1, 2));
        engine
    });
    assert_eq!((loaded.first_difference(&original), loaded.global(BONUS)), (None, Some(&5)));
    assert_eq!(loaded.values(MEMORY).map(|(_, memory)| memory).sum::<i32>(), 7);
}
