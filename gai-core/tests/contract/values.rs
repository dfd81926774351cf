//! Rules 1 to 5: values, roles, names, ids, links, refs and globals.

use super::*;
use gai_core::{ErrorKind, Refs};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    Angry { at: Option<CellId>, places: Vec<Vec2> },
}

#[test]
fn rule_1_any_serde_type_is_a_value_and_can_be_read_by_reference() {
    const MOOD: Input<Mood> = Input::new("mood");
    const ECHO: Output<Mood> = Output::new("echo");
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .value(MOOD, Mood::Calm)
            .define_or(ECHO, Mood::Calm, |c| c.get_ref(MOOD).clone());
    });
    let [a, b] = spawn(&mut engine);
    let angry = Mood::Angry { at: Some(b), places: vec![Vec2::X] };
    engine.set(a, MOOD, angry.clone());
    step(&mut engine);
    assert_eq!((engine.get_ref(a, ECHO), engine.get(b, ECHO)), (Some(&angry), Some(Mood::Calm)));

    engine.set_json(b, "mood", engine.get_json(a, "echo").unwrap()).unwrap();
    assert_eq!(engine.get(b, MOOD), Some(angry));
}

#[test]
fn rule_1_defaults_and_functions_may_differ_between_types() {
    let mut engine = engine(|rules| {
        rules.on(NPC).define(ANSWER, |c| c.get(X) + 1);
        rules.on(PLAYER).value(X, 7).define(ANSWER, |c| c.get(X) * 10);
    });
    let (npc, player) = (engine.spawn(NPC).id(), engine.spawn(PLAYER).id());
    step(&mut engine);
    assert_eq!(engine.values(ANSWER).collect::<Vec<_>>(), [(npc, &1), (player, &70)]);
    assert_eq!(engine.cells_of(PLAYER).collect::<Vec<_>>(), [player]);
    assert_eq!((engine.cell_type(player), engine.get(player, Y)), (Some(PLAYER), None));
}

#[test]
fn rule_1_thousands_of_run_time_keys_are_each_watched() {
    let keys = (0..3000).map(|i| Input::<i32>::named(&format!("key{i}")));
    let keys: &'static [Input<i32>] = keys.collect::<Vec<_>>().leak();
    let mut engine = engine(|rules| {
        keys.iter().for_each(|&key| drop(rules.on(NPC).value(key, 0)));
        rules
            .check_purity(false)
            .on(NPC)
            .define(ANSWER, move |c| keys.iter().map(|&key| c.get(key)).sum());
    });
    let [a, _] = spawn(&mut engine);
    step(&mut engine);
    for (count, &key) in (1..).zip(keys.iter().step_by(61)) {
        engine.set(a, key, 1);
        assert_eq!(step(&mut engine), [("answer", 1)]);
        assert_eq!(engine.get(a, ANSWER), Some(count));
    }
}

#[test]
fn rule_2_build_lists_every_mistake() {
    let mut rules = Rules::new();
    rules.on(NPC).value(X, 0).value(X, 1).value(Input::new("a$b"), 0).value(Input::new("refs"), 0);
    rules.on(PLAYER).value(Input::<f32>::new("x"), 0.0).value(Internal::<i32>::new("x"), 0);
    rules.on(NPC).update(MEMORY, |_| 0).act("bark", |_| ()).act("bark", |_| ());
    rules
        .global(BONUS, 1)
        .global(BONUS, 2)
        .cell_limit(usize::MAX)
        .merge(Internal::new("loud"), i32::max);
    let error = rules.build().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidRules);
    let expected = [
        "`x` is declared twice on `npc`",
        "`a$b` is not a valid name",
        "the name `refs` is taken",
        "`x` is declared as Input<i32> but used as Input<f32>",
        "`x` is declared as Input<i32> but used as Internal<i32>",
        "the global `bonus` is declared twice",
        "`cell_limit` is",
        "`memory` is updated on `npc` but not declared there",
        "`npc` has two functions called `bark`",
        "`loud` has a merge, but no cell type has it",
    ];
    let message = error.to_string();
    assert_eq!(message.lines().count(), expected.len(), "{message}");
    message
        .lines()
        .zip(expected)
        .for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));
}

#[test]
fn rule_3_values_travel_by_name_as_json() {
    let mut engine =
        engine(|rules| drop(rules.on(NPC).define(ANSWER, |c| c.get(X) + c.global(BONUS))));
    let [a, b] = spawn(&mut engine);
    engine.set_json(a, "x", json!(4)).unwrap();
    engine.set_json(a, "target", json!(b.to_string())).unwrap();
    engine.set_json(a, "refs", json!({"group": 3})).unwrap();
    engine.set_global_json("bonus", json!(10)).unwrap();
    step(&mut engine);
    let expected =
        json!({"x": 4, "y": 0, "memory": 0, "answer": 14, "target": b, "refs": {"group": 3}});
    assert_eq!(json!(engine.dump(a).unwrap()), expected);
    assert_eq!(engine.global_json("bonus").unwrap(), 10);
}

#[test]
fn rule_3_a_wrong_name_or_type_is_an_error_that_helps() {
    let mut engine = engine(|rules| {
        rules
            .opaque_global(Global::new("level"), std::time::Instant::now())
            .on(NPC)
            .define(ANSWER, |_| 1);
    });
    let [a, gone] = spawn(&mut engine);
    engine.remove(gone);
    let errors = [
        (engine.get_json(a, "memroy").err(), ErrorKind::UnknownName, "did you mean `memory`?"),
        (engine.get_json(a, "Memory$timestamp").err(), ErrorKind::UnknownName, "mean `memory`?"),
        (engine.get_json(gone, "x").err(), ErrorKind::NoSuchCell, "there is no cell 0:2v1"),
        (engine.global_json("bonsu").err(), ErrorKind::UnknownName, "did you mean `bonus`?"),
        (engine.global_json("level").err(), ErrorKind::WrongType, "opaque"),
        (engine.set_json(a, "x", json!("one")).err(), ErrorKind::WrongType, "`x` holds i32"),
        (engine.set_json(a, "answer", json!(1)).err(), ErrorKind::WrongRole, "Output<i32>"),
        (engine.set_json(a, "x$timestamp", json!(-1)).err(), ErrorKind::WrongType, "found -1"),
        (engine.set_json(a, "target", json!("0:0v0")).err(), ErrorKind::WrongType, "not a cell id"),
        (engine.set_global_json("bonus", json!([])).err(), ErrorKind::WrongType, "holds i32"),
    ];
    for (error, kind, words) in errors {
        let error = error.expect(words);
        assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
    }
}

#[test]
fn rule_4_a_removed_id_never_reaches_the_cell_that_takes_its_place() {
    let mut engine = engine(|_| ());
    let old = engine.spawn(NPC).with(X, 5).id();
    engine.set_for_time(old, MEMORY, 1, 10 * SECOND);
    step(&mut engine);
    engine.remove(old);
    step(&mut engine);
    assert_eq!(engine.removed().collect::<Vec<_>>(), [old]);

    let new = engine.spawn(NPC).id();
    assert_eq!(new.index(), old.index());
    engine.set(old, X, 9);
    engine.remove(old);
    step(&mut engine);
    assert_eq!((engine.get(old, X), engine.get(new, X)), (None, Some(0)));
    assert_eq!((engine.get(new, MEMORY), engine.deadline(new, MEMORY)), (Some(0), None));
    assert_eq!((engine.spawned().collect::<Vec<_>>(), engine.removed().count()), (vec![new], 0));
}

#[test]
fn rule_4_links_and_refs_to_a_removed_cell_vanish() {
    let mut engine = engine(|_| ());
    let [a, b, doomed] = spawn(&mut engine);
    engine.set(a, TARGET, Some(doomed));
    engine.set_refs(a, [doomed, b, doomed]);
    step(&mut engine);
    engine.remove(doomed);
    engine.set(b, TARGET, Some(doomed));
    step(&mut engine);
    assert_eq!((engine.get(a, TARGET), engine.get(b, TARGET)), (Some(None), Some(None)));
    assert_eq!(engine.refs(a), Some(&Refs::from([b])));
}

#[test]
fn rule_4_rows_are_reused_even_if_nothing_steps() {
    let mut engine = engine(|_| ());
    let highest = (0..10_000).map(|_| {
        let cell = engine.spawn(NPC).id();
        engine.remove(cell);
        cell.index()
    });
    assert!(highest.max().unwrap() < 200);
}

#[test]
fn rule_5_refs_are_a_list_or_the_other_members_of_a_group() {
    const SEEN: Output<Vec<CellId>> = Output::new("seen");
    let mut engine = engine(|rules| {
        rules.on([NPC, PLAYER]).define(SEEN, |c| c.refs().iter().map(|other| other.id()).collect());
    });
    let [a, b, lister] = spawn(&mut engine);
    let player = engine.spawn(PLAYER).refs(Group::named("red")).id();
    engine.set_refs(b, Group::named("red"));
    engine.set_refs(a, Group::named("red"));
    engine.set_refs(lister, [b, a, b, lister]);
    step(&mut engine);
    assert_eq!(engine.get(b, SEEN).unwrap(), [a, player]);
    assert_eq!(engine.get(lister, SEEN).unwrap(), [b, a, b, lister]);

    engine.set_refs(a, Group::named("blue"));
    step(&mut engine);
    assert_eq!(
        (engine.get(b, SEEN).unwrap(), engine.get(a, SEEN).unwrap()),
        (vec![player], vec![])
    );
}

#[test]
fn rule_5_a_function_can_choose_a_link_that_later_ones_follow() {
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .update(TARGET, |c| {
                c.refs().iter().max_by_key(|other| other.get(X)).map(|best| best.id())
            })
            .define(ANSWER, |c| c.follow(TARGET).map_or(-1, |target| target.get(Y)));
    });
    let a = engine.spawn(NPC).with(X, 1).with(Y, 10).id();
    let b = engine.spawn(NPC).with(X, 2).with(Y, 20).id();
    let chooser = engine.spawn(NPC).refs([a, b]).id();
    step(&mut engine);
    assert_eq!(engine.get(chooser, ANSWER), Some(20));
    engine.remove(b);
    step(&mut engine);
    assert_eq!(
        (engine.get(chooser, TARGET), engine.get(chooser, ANSWER)),
        (Some(Some(a)), Some(10))
    );
}

#[test]
fn defaults_and_keys_can_be_looked_up_without_a_cell() {
    let engine = engine(|rules| {
        rules.on(PLAYER).value(X, 7);
    });
    assert_eq!((engine.default_of(NPC, X), engine.default_of(PLAYER, X)), (Some(&0), Some(&7)));
    assert_eq!(engine.default_of(PLAYER, Y), None);
    assert_eq!(engine.default_of(CellType::new("ghost"), X), None);

    assert!(engine.check_key(X).is_ok());
    let kind = |key: Input<bool>| engine.check_key(key).unwrap_err().kind();
    assert_eq!(kind(Input::new(X.name())), ErrorKind::WrongType);
    assert_eq!(kind(Input::new("nothing")), ErrorKind::UnknownName);
}

#[test]
fn a_refused_spawn_has_no_id() {
    let mut engine = engine(|_| {});
    assert!(engine.spawn(NPC).try_id().is_some_and(|cell| engine.contains(cell)));
    assert_eq!(engine.spawn(CellType::new("ghost")).try_id(), None);
}
