//! Renames, changes of type and dropped declarations, through loads and hot reloads.

use super::*;
use gai_core::{AdjustmentKind, LoadReport, Value};
use serde::{Deserialize, Serialize};

const DOG: CellType = CellType::new("dog");
const BARK: Event<u32> = Event::new("bark");
const NOISE: Message<u32> = Message::new("noise");

fn create_rules(declare: impl FnOnce(&mut Rules)) -> Rules {
    let mut rules = Rules::new();
    declare(&mut rules);
    rules
}

fn list_kinds(report: &LoadReport) -> Vec<(AdjustmentKind, &str)> {
    report.iter().map(|entry| (entry.kind, entry.name.as_str())).collect()
}

#[test]
fn a_reload_may_reorder_and_retype_the_values_that_a_function_writes() {
    const FLAG: Internal<bool> = Internal::new("flag");
    const WIDE: Internal<i64> = Internal::new("memory");
    let old = create_rules(|rules| {
        rules.on(NPC).value(MEMORY, 0).value(FLAG, false).act("write", |c| {
            c.set(MEMORY, 1);
            c.set(FLAG, false);
        });
    });
    let new = create_rules(|rules| {
        rules.on(NPC).value(FLAG, false).value(WIDE, 0).act("write", |c| {
            c.set(WIDE, c.get(WIDE) + 1);
            c.set(FLAG, true);
        });
    });
    let mut engine = old.build().unwrap();
    let [npc] = spawn(&mut engine);
    step(&mut engine);
    assert!(engine.change_rules(&new).unwrap().is_empty());
    step(&mut engine);
    assert_eq!((engine.get(npc, WIDE), engine.get(npc, FLAG)), (Some(2), Some(true)));
}

const WIDE_X: Input<i64> = Input::new("across");
const SHOUT: Event<u64> = Event::new("shout");
const SOUND: Message<u64> = Message::new("sound");

/// The second rules rename and widen an input, an event and a message of the first.
fn create_echo_rules() -> [Rules; 2] {
    let old = create_rules(|rules| {
        rules.event(BARK).on(NPC).value(X, 0).message(NOISE);
        rules.on(NPC).act("echo", |c| c.messages(NOISE).iter().for_each(|&n| c.emit(BARK, n)));
    });
    let new = create_rules(|rules| {
        rules.renamed("x", WIDE_X).renamed("bark", SHOUT).renamed("noise", SOUND);
        rules.event(SHOUT).on(NPC).message(SOUND).value(WIDE_X, 0);
        rules.on(NPC).act("echo", |c| c.messages(SOUND).iter().for_each(|&n| c.emit(SHOUT, n)));
    });
    [old, new]
}

fn take_shouts(listener: &mut impl Listener) -> Vec<u64> {
    listener.take_events(SHOUT).into_iter().map(|shout| shout.value).collect()
}

#[test]
fn providers_events_and_messages_follow_a_rename_and_a_change_of_type() {
    let [old, new] = create_echo_rules();
    let mut engine = old.build().unwrap();
    let [npc] = spawn(&mut engine);
    let mut call_count = 0;
    engine.provide(X, move |_| {
        call_count += 1;
        Some(call_count)
    });
    engine.send(npc, NOISE, 1);
    step(&mut engine);
    engine.send(npc, NOISE, 2);
    _ = engine.change_rules(&new).unwrap();
    step(&mut engine);
    assert_eq!((take_shouts(&mut engine), engine.get(npc, WIDE_X)), (vec![1, 2], Some(2)));
}

#[cfg(feature = "runner")]
#[test]
fn the_unsynced_batch_of_another_handle_follows_a_rename_and_a_change_of_type() {
    let [old, new] = create_echo_rules();
    let mut ai = old.build().unwrap().run_in_background(Duration::MAX);
    let (npc, mut other) = (ai.spawn(NPC).id(), ai.handle());
    ai.send(npc, NOISE, 1);
    ai.sync_and_wait();
    other.set(npc, X, 7);
    other.send(npc, NOISE, 2);
    let late = other.spawn(NPC).with(X, 8).id();
    _ = ai.change_rules(&new).unwrap().wait().unwrap();
    let snapshot = other.sync_and_wait().unwrap();
    assert_eq!([npc, late].map(|cell| snapshot.get(cell, WIDE_X)), [Some(7), Some(8)]);
    assert_eq!(take_shouts(&mut *ai), [1, 2]);
    ai.take_faults().unwrap();
}

#[test]
fn a_recording_replays_under_rules_that_rename_and_widen_its_values() {
    let [old, new] = create_echo_rules();
    let mut engine = old.build().unwrap();
    engine.start_recording();
    let [npc] = spawn(&mut engine);
    engine.set(npc, X, 4);
    engine.send(npc, NOISE, 9);
    step(&mut engine);
    let recording = engine.stop_recording().unwrap();

    let mut patched = new.build().unwrap();
    let mut replay = patched.replay(&recording).unwrap();
    assert!(replay.step().unwrap());
    assert!(replay.stats().iter().all(|function| function.skips == 0));
    assert_eq!((patched.get(npc, WIDE_X), take_shouts(&mut patched)), (Some(4), vec![9]));
}

#[test]
fn a_rename_leaves_later_saves_and_other_cell_types_alone() {
    const SPEED: Internal<u32> = Internal::new("speed");
    const PACE: Internal<u32> = Internal::new("pace");
    let old = create_rules(|rules| _ = rules.on([NPC, DOG]).value(SPEED, 1));
    let new = create_rules(|rules| {
        rules.renamed("speed", PACE).on(NPC).value(PACE, 1);
        rules.on(DOG).value(SPEED, 1);
    });
    let mut engine = old.build().unwrap();
    let npc = engine.spawn(NPC).with(SPEED, 5).id();
    let dog = engine.spawn(DOG).with(SPEED, 9).id();
    assert_eq!(
        list_kinds(&engine.change_rules(&new).unwrap()),
        [(AdjustmentKind::Renamed, "pace")]
    );
    assert!(engine.load(&engine.save().unwrap()).unwrap().is_empty());
    assert!(engine.change_rules(&new).unwrap().is_empty());
    assert_eq!((engine.get(npc, PACE), engine.get(dog, SPEED)), (Some(5), Some(9)));
}

#[test]
fn a_swap_of_two_names_is_applied_once() {
    let old = create_rules(|rules| _ = rules.on(NPC).value(X, 0).value(Y, 0));
    let new = create_rules(|rules| {
        rules.renamed("x", Y).renamed("y", X).on(NPC).value(X, 0).value(Y, 0);
    });
    let mut engine = old.build().unwrap();
    let npc = engine.spawn(NPC).with(X, 1).with(Y, 2).id();
    let mut patched = new.build().unwrap();
    _ = patched.load(&engine.save().unwrap()).unwrap();
    assert!(patched.load(&patched.save().unwrap()).unwrap().is_empty());
    assert_eq!((patched.get(npc, X), patched.get(npc, Y)), (Some(2), Some(1)));
}

/// Returns what a load and a hot reload, which must agree, make of `value` and report.
fn retype<A: Value, B: Value + std::fmt::Debug>(value: A, default: B) -> (B, Vec<AdjustmentKind>) {
    let old = create_rules(|rules| _ = rules.on(NPC).value(Input::named("x"), value));
    let new = create_rules(|rules| _ = rules.on(NPC).value(Input::named("x"), default));
    let (mut reloaded, mut loaded) = (old.build().unwrap(), new.build().unwrap());
    let [npc] = spawn(&mut reloaded);
    let report = loaded.load(&reloaded.save().unwrap()).unwrap();
    assert_eq!(reloaded.change_rules(&new).unwrap(), report);
    assert_eq!(loaded.first_difference(&reloaded), None);
    (loaded.get(npc, Input::named("x")).unwrap(), report.iter().map(|entry| entry.kind).collect())
}

#[test]
fn a_change_of_type_is_reported_exactly_when_it_loses_something() {
    use AdjustmentKind::{Converted, Defaulted};
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Flat {
        x: f32,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Solid {
        x: f32,
        y: f32,
    }
    assert_eq!(retype(7_u8, 0_i64), (7, vec![]));
    assert_eq!(retype(0.5_f64, 0_f32), (0.5, vec![]));
    assert_eq!(retype(16_777_216_u32, 0_f32), (16_777_216.0, vec![]));
    assert_eq!(retype(16_777_217_u32, 0_f32), (16_777_216.0, vec![Converted]));
    assert_eq!(retype(300_u32, 1_u8), (1, vec![Defaulted]));
    assert_eq!(retype(f64::MAX, 0_f32).1.len(), 1);
    assert_eq!(
        retype(vec![Some(1e-60_f64)], vec![None::<f32>]),
        (vec![Some(0.0)], vec![Converted])
    );
    assert_eq!(
        retype(Solid { x: 1.0, y: 2.0 }, Flat { x: 0.0 }),
        (Flat { x: 1.0 }, vec![Converted])
    );
}

#[test]
fn a_global_takes_the_value_of_a_patch_unless_the_game_has_set_it() {
    const RANGE: Global<i32> = Global::new("range");
    let [old, new] = [10, 25]
        .map(|value| create_rules(|rules| _ = rules.global(RANGE, value).global(BONUS, value)));
    let mut engine = old.build().unwrap();
    engine.set_global(BONUS, 10);
    let mut patched = new.build().unwrap();
    _ = patched.load(&by_json(&engine.save().unwrap())).unwrap();
    _ = engine.change_rules(&new).unwrap();
    for engine in [engine, patched] {
        assert_eq!((engine.global(RANGE), engine.global(BONUS)), (Some(&25), Some(&10)));
    }
}

#[test]
fn what_a_reload_drops_comes_back_with_its_declaration_even_through_a_save() {
    let whole = create_rules(|rules| {
        rules.global(BONUS, 0).event(BARK).on([NPC, DOG]).value(X, 0).value(MEMORY, 0).link(TARGET);
        rules.on(NPC).act("bark", |c| _ = (c.iteration() == 1).then(|| c.emit(BARK, 3)));
    });
    let half_edited = create_rules(|rules| _ = rules.on(NPC).value(X, 0).link(TARGET));
    for is_saved in [false, true] {
        let mut engine = whole.build().unwrap();
        let dog = engine.spawn(DOG).with(X, 4).id();
        let [npc, removed] = spawn(&mut engine);
        engine.set_for_time(npc, MEMORY, 7, 60 * SECOND);
        engine.set(removed, MEMORY, 8);
        engine.set(npc, TARGET, Some(dog));
        engine.set_global(BONUS, 2);
        step(&mut engine);
        let deadline = engine.deadline(npc, MEMORY);

        _ = engine.change_rules(&half_edited).unwrap();
        engine.remove(removed);
        step(&mut engine);
        let [newcomer] = spawn(&mut engine);
        step(&mut engine);
        assert!(!engine.contains(dog));
        if is_saved {
            let save = by_json(&engine.save().unwrap());
            engine = half_edited.build().unwrap();
            _ = engine.load(&save).unwrap();
        }

        let report = engine.change_rules(&whole).unwrap();
        assert!(list_kinds(&report).contains(&(AdjustmentKind::Restored, "memory")), "{report}");
        step(&mut engine);
        assert_eq!([npc, newcomer].map(|cell| engine.get(cell, MEMORY)), [Some(7), Some(0)]);
        assert_eq!(engine.deadline(npc, MEMORY), deadline);
        assert_eq!((engine.get(dog, X), engine.get(npc, TARGET)), (Some(4), Some(Some(dog))));
        assert_eq!((engine.take_events(BARK).len(), engine.global(BONUS)), (2, Some(&2)));
    }
}

/// Gives an NPC values under the first rules, goes through the others, and reads `keys`.
fn read_after_reloads<const N: usize>(
    all_rules: &[&Rules],
    values: &[(Input<i32>, i32)],
    keys: [Input<i32>; N],
) -> [Option<i32>; N] {
    let mut engine = all_rules[0].build().unwrap();
    let [npc] = spawn(&mut engine);
    values.iter().for_each(|&(key, value)| engine.set(npc, key, value));
    for rules in &all_rules[1..] {
        step(&mut engine);
        _ = engine.change_rules(rules).unwrap();
    }
    keys.map(|key| engine.get(npc, key))
}

#[test]
fn a_dormant_value_follows_exactly_the_renames_that_were_declared_after_it_was_dropped() {
    let declare = |keys: &[Input<i32>], renames: &[(&str, Input<i32>)]| {
        create_rules(|rules| {
            rules.on(PLAYER);
            keys.iter().for_each(|&key| _ = rules.on(NPC).value(key, 0));
            renames.iter().for_each(|&(old, new)| _ = rules.renamed(old, new));
        })
    };
    let (nothing, plain, only_x, only_y) =
        (declare(&[], &[]), declare(&[X, Y], &[]), declare(&[X], &[]), declare(&[Y], &[]));
    let swapped = declare(&[X, Y], &[("x", Y), ("y", X)]);
    let (renamed, reused) = (declare(&[Y], &[("x", Y)]), declare(&[X, Y], &[("x", Y)]));
    let both = [(X, 1), (Y, 2)];
    assert_eq!(
        read_after_reloads(&[&swapped, &nothing, &swapped], &both, [X, Y]),
        [1, 2].map(Some)
    );
    assert_eq!(read_after_reloads(&[&plain, &nothing, &swapped], &both, [X, Y]), [2, 1].map(Some));
    assert_eq!(read_after_reloads(&[&reused, &nothing, &reused], &both, [X, Y]), [1, 2].map(Some));
    assert_eq!(read_after_reloads(&[&reused, &only_x, &reused], &both, [X, Y]), [1, 2].map(Some));
    assert_eq!(read_after_reloads(&[&only_x, &only_y, &renamed], &[(X, 4)], [Y]), [Some(4)]);
    assert_eq!(
        read_after_reloads(&[&only_x, &renamed, &only_x, &renamed], &[(X, 4)], [Y]),
        [Some(4)]
    );
    let for_players = create_rules(|rules| {
        rules.renamed("x", Y).on(PLAYER).value(Y, 0);
        rules.on(NPC).value(X, 0);
    });
    assert_eq!(read_after_reloads(&[&for_players, &renamed], &[(X, 4)], [Y]), [Some(4)]);
}

#[test]
fn a_link_survives_any_order_of_dropping_and_restoring_it_its_cell_and_its_target() {
    let variants = [0, 1, 2].into_iter().flat_map(|level| [(level, false), (level, true)]);
    let all_rules = Vec::from_iter(variants.map(|(level, has_dogs)| {
        create_rules(|rules| {
            rules.on(PLAYER);
            has_dogs.then(|| rules.on(DOG));
            (level > 0).then(|| rules.on(NPC));
            (level > 1).then(|| rules.on(NPC).link(TARGET));
        })
    }));
    for sequence in (0..216).map(|number| [number % 6, number / 6 % 6, number / 36, 5]) {
        let mut engine = all_rules[5].build().unwrap();
        let dog = engine.spawn(DOG).id();
        let npc = engine.spawn(NPC).link(TARGET, dog).id();
        for index in sequence {
            step(&mut engine);
            _ = engine.change_rules(&all_rules[index]).unwrap();
        }
        step(&mut engine);
        assert_eq!(engine.get(npc, TARGET), Some(Some(dog)), "{sequence:?}");
    }
}

/// Fails to serialise while it is odd.
#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Even(u32);

impl Serialize for Even {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 % 2 {
            0 => serializer.serialize_newtype_struct("Even", &self.0),
            _ => Err(serde::ser::Error::custom("it is odd")),
        }
    }
}

#[test]
fn a_value_that_fails_to_serialise_costs_no_other_and_equals_no_other() {
    const EVEN: Global<Even> = Global::new("even");
    const ODD_BARK: Event<Even> = Event::new("odd_bark");
    let rules = create_rules(|rules| {
        rules.global(EVEN, Even(0)).global(BONUS, 0).event(ODD_BARK).event(BARK);
        rules.on(NPC).act("bark", |c| {
            c.emit(ODD_BARK, Even(1));
            c.emit(BARK, 2);
        });
    });
    let [mut first, second] = [1, 3].map(|number| {
        let mut engine = rules.build().unwrap();
        spawn::<1>(&mut engine);
        engine.set_global(EVEN, Even(number));
        engine.set_global(BONUS, 5);
        step(&mut engine);
        engine
    });
    assert_ne!(first.checksum(), second.checksum());
    assert!(first.save().unwrap_err().to_string().contains("it is odd"));
    _ = first.change_rules(&rules).unwrap();
    assert_eq!((first.global(EVEN), first.global(BONUS)), (Some(&Even(1)), Some(&5)));
    assert_eq!((first.take_events(ODD_BARK).len(), first.take_events(BARK).len()), (1, 1));
}

#[test]
fn a_type_called_encoded_loads() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Encoded(u32);
    assert_eq!(retype(Encoded(7), Encoded(0)), (Encoded(7), vec![]));
}
