//! What the page is told.

use crate::game::*;
use crate::http::Client;
use crate::until;
use gai_core::prelude::*;
use serde_json::json;
use std::time::Duration;

#[test]
fn cells_are_found_by_id_type_and_value() {
    let (mut engine, Cast { player, lookout, sleeper }) = guardhouse();
    engine.set(sleeper, HEALTH, 20);
    engine.set_many(SERIAL, [(sleeper, u64::MAX), (lookout, u64::MAX - 1)]);
    let (_ai, _inspector, client) = in_background(engine);
    for (query, expected) in [
        ("", vec![player, sleeper, lookout]),
        ("GUA", vec![sleeper, lookout]),
        (&lookout.to_string(), vec![lookout]),
        ("shoot=true", vec![lookout]),
        ("health < 30", vec![sleeper]),
        ("health>=20 warned!=true", vec![lookout]),
        ("serial=18446744073709551615", vec![sleeper]),
        (&format!("target={player} refs~{sleeper}"), vec![lookout]),
        ("player health>0", vec![]),
    ] {
        let found = client.search(query).json();
        let found: Vec<_> =
            found["rows"].as_array().unwrap().iter().map(|row| &row["cell"]).collect();
        assert_eq!(json!(found), json!(expected), "{query}");
    }
}

#[test]
fn a_hundred_thousand_cells_come_in_small_answers() {
    let (_ai, _inspector, client) = in_background(crowd(100_000));
    let last = client.get("/api/cells?page=99999").json();
    assert_eq!([&last["total"], &last["page"]], [100_000, 1999]);
    assert_eq!(last["rows"].as_array().unwrap().len(), 50);
    assert_eq!(client.search("health<103").json()["total"], 3000);

    let selected = &last["rows"][49]["cell"];
    let whole = client.get(&format!("/api/map?selected={}", selected.as_str().unwrap()));
    assert!(whole.body.len() < 200_000, "{}", whole.body.len());
    assert_eq!(whole.json()["inView"], 100_000);
    assert!(whole.json()["dots"].as_array().unwrap().iter().any(|dot| &dot[0] == selected));
    let corner = client.get("/api/map?left=0&top=0&right=9&bottom=9").json();
    assert_eq!(corner["dots"].as_array().unwrap().len(), 100);
}

#[test]
fn the_map_prefers_the_spatial_position_and_looks_from_above() {
    const FEET: Input<Vec3> = Input::new("feet");
    let mut rules = rules();
    rules.on(GUARD).value(FEET, Vec3::ZERO);
    rules.spatial(FEET);
    let mut engine = rules.build().unwrap();
    let guard = engine.spawn(GUARD).with(FEET, Vec3::new(1.0, 2.0, 30.0)).id();
    engine.spawn(GUARD).with(FEET, Vec3::NAN).id();
    let player = engine.spawn(PLAYER).id();
    let (_ai, _inspector, client) = in_background(engine);
    let map = client.get("/api/map?q=guard").json();
    assert_eq!(map["dots"], json!([[player, 0.0, 0.0, 0, false], [guard, 1.0, 30.0, 1, true]]));
}

#[test]
fn every_kind_of_edit_reaches_the_engine() {
    let (engine, Cast { lookout, sleeper, .. }) = guardhouse();
    let (mut ai, _inspector, client) = in_background(engine);
    client.edit("set", sleeper, "serial", "18446744073709551615").json();
    client.edit("set", sleeper, "target", &json!(lookout).to_string()).json();
    client.edit("global", sleeper, "sight", "1.5").json();
    client.edit("pin", sleeper, "shoot", "true").json();
    client.edit("set", lookout, "warned", "true").json();
    client.edit("set", lookout, "warned$timestamp", "9000000").json();
    let state = ai.sync_and_wait().unwrap();
    assert_eq!(state.get(sleeper, SERIAL), Some(u64::MAX));
    assert_eq!(state.get(sleeper, TARGET), Some(Some(lookout)));
    assert_eq!([lookout, sleeper].map(|guard| state.get(guard, SHOOT)), [Some(false), Some(true)]);
    assert_eq!(client.value(sleeper, "serial")["text"], "18446744073709551615");
    assert_eq!(client.value(sleeper, "shoot")["pinned"], true);
    assert_eq!(client.value(lookout, "warned")["timestamp"], "9000000");
    assert_eq!(named(&client.get("/api/globals").json(), "sight")["text"], "1.5");

    client.edit("unpin", sleeper, "shoot", "").json();
    assert_eq!(ai.sync_and_wait().unwrap().get(sleeper, SHOOT), Some(false));
}

#[test]
fn a_removed_cell_keeps_its_timeline() {
    let (engine, Cast { lookout, .. }) = guardhouse();
    let (mut ai, _inspector, client) = in_background(engine);
    client.cell(lookout);
    ai.set(lookout, HEALTH, 20);
    ai.sync_and_wait();
    ai.remove(lookout);
    ai.sync_and_wait();

    assert_eq!(client.cell(lookout), json!(null));
    client.edit("set", lookout, "health", "1").assert_refused(400, "there is no cell");
    let timeline = client.get(&format!("/api/timeline?cell={lookout}")).json();
    let changes = &named(&timeline["rows"], "shoot")["changes"];
    assert_eq!([&changes[0]["text"], &changes[1]["text"]], ["true", "false"]);
    let at = changes[1]["iteration"].as_str().unwrap();
    let why = client.get(&format!("/api/why?cell={lookout}&name=shoot&at={at}")).json();
    assert_eq!(named(&why["reads"], "health")["text"], "20");
}

#[test]
fn functions_are_timed_and_faults_still_reach_the_game() {
    let (engine, Cast { lookout, .. }) = guardhouse();
    let (mut ai, _inspector, client) = in_background(engine);
    ai.set(lookout, HEALTH, CURSED);
    ai.sync_and_wait();
    let fault = until("the fault", || client.get("/api/faults").json().get(0).cloned());
    assert_eq!([&fault["name"], &fault["cause"]], ["shoot", "panicked: cursed"]);
    assert_eq!(ai.take_faults().unwrap_err().iter().next().unwrap().cell, Some(lookout));
    assert_eq!(client.get("/api/faults").json()[0]["name"], "shoot");

    let functions = client.get("/api/functions").json();
    let (warn, visible) = (named(&functions, "warn"), named(&functions, "player_visible"));
    assert!(
        warn["seconds"].as_f64() > Some(0.0) && visible["skips"].as_u64() > Some(0),
        "{functions}"
    );
    let roles =
        ["sight", "pos", "target"].map(|name| named(&visible["reads"], name)["role"].clone());
    assert_eq!(roles, ["global", "input", "link"]);
}

#[test]
fn the_why_tree_names_who_wrote_once_the_cell_has_been_watched() {
    let (engine, Cast { lookout, sleeper, .. }) = guardhouse();
    let (mut ai, _inspector, client) = in_background(engine);
    client.cell(sleeper);
    (0..3).for_each(|_| drop(ai.sync_and_wait()));
    let why = client.get(&format!("/api/why?cell={sleeper}&name=warned")).json();
    assert!(
        why["reason"].as_str().unwrap().starts_with(&format!("set by {lookout}'s warn")),
        "{why}"
    );
}

#[test]
fn meters_and_timed_states_are_shown_and_found_as_they_stand() {
    const HUNGER: Internal<Meter> = Internal::new("hunger");
    const MOOD: Internal<Timed<String>> = Internal::new("mood");
    let mut rules = rules();
    (rules.on(GUARD).value(HUNGER, Meter::new(0.25)).value(MOOD, Timed::new("calm".into())))
        .update(HUNGER, |guard| guard.get(HUNGER).moving(guard, 0.01))
        .update(MOOD, |guard| guard.get(MOOD).then(guard, "cross".into()));
    let mut engine = rules.build().unwrap();
    let guard = engine.spawn(GUARD).id();
    engine.watch(guard);
    [1, 50].into_iter().for_each(|seconds| engine.step(Duration::from_secs(seconds)).unwrap());
    let inspector = engine.inspect().unwrap();
    let client = Client(inspector.port());

    // The steps that serve the page add to the hunger.
    stepping(&mut engine, || {
        client.control("pause");
        let hunger = client.value(guard, "hunger");
        assert!(hunger["gist"].as_str().unwrap().parse::<f32>().unwrap() >= 0.75, "{hunger}");
        assert!(hunger["text"].as_str().unwrap().contains("\"level\":0.25"), "{hunger}");
        assert_eq!(client.value(guard, "mood")["gist"], "\"cross\"");
        assert_eq!(client.search("hunger>0.7 mood=cross").json()["total"], 1);
        assert_eq!(client.search("hunger<0.7").json()["total"], 0);
        let why = |name| client.get(&format!("/api/why?cell={guard}&name={name}")).json();
        assert_eq!(why("hunger")["text"], "0.25 at 1.0 s, rising by 0.01 a second");
        assert_eq!(why("mood")["text"], "\"cross\" since 1.0 s");
    });
}
