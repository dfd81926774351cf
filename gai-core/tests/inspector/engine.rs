//! What an inspector does to its engine, and what it must not do.

use crate::game::*;
use crate::http::Client;
use crate::until;
use gai_core::Inspector;
use gai_core::prelude::*;
use std::io::Write;

fn inspect(engine: &mut Engine) -> (Inspector, Client) {
    let inspector = engine.inspect().unwrap();
    let client = Client(inspector.port());
    (inspector, client)
}

#[test]
fn looking_does_not_change_the_run() {
    let ((mut seen, cast), (mut unseen, _)) = (guardhouse(), guardhouse());
    let (_inspector, client) = inspect(&mut seen);
    std::thread::scope(|scope| {
        let looking = scope.spawn(|| {
            for cell in [cast.player, cast.lookout, cast.sleeper] {
                for route in ["cell", "why", "timeline", "cells", "map", "functions", "globals"] {
                    client.get(&format!("/api/{route}?cell={cell}&name=pos")).json();
                }
                client.get(&format!("/api/why?cell={}&name=warn", cast.lookout)).json();
            }
        });
        until("the requests", || {
            for engine in [&mut seen, &mut unseen] {
                engine.set(cast.player, POS, Vec2::X * (engine.iteration() % 12) as f32);
                engine.step(TICK).unwrap();
            }
            assert_eq!(seen.checksum(), unseen.checksum());
            looking.is_finished().then_some(())
        });
    });
}

#[test]
fn a_paused_step_does_nothing_and_a_single_step_moves_time_once() {
    let (mut engine, Cast { lookout, sleeper, .. }) = guardhouse();
    let (inspector, client) = inspect(&mut engine);
    engine.set(lookout, HEALTH, 20);
    engine.remove(sleeper);
    engine.step(TICK).unwrap();
    assert_eq!((engine.changes(SHOOT).count(), engine.removed().count()), (1, 1));

    client.control("pause");
    stepping(&mut engine, || client.edit("set", lookout, "health", "90").json());
    assert!(inspector.is_paused());
    assert_eq!(
        (engine.iteration(), engine.changes(SHOOT).count(), engine.removed().count()),
        (3, 0, 0)
    );

    client.control("step");
    (0..3).for_each(|_| engine.step_at(TICK * 1000).unwrap());
    assert_eq!(
        (engine.iteration(), engine.now(), engine.get(lookout, SHOOT)),
        (4, TICK * 4, Some(true))
    );

    drop(inspector);
    engine.step(TICK).unwrap();
    assert_eq!(engine.iteration(), 5);
}

#[test]
fn it_follows_the_engine_to_the_background_and_back() {
    let (mut engine, Cast { lookout, .. }) = guardhouse();
    let (_inspector, client) = inspect(&mut engine);
    client.control("pause");
    let ai = engine.run_in_background(TICK);
    assert!(ai.is_paused());
    client.control("step");
    until("the step", || (ai.snapshot().iteration() == 3).then_some(()));
    assert_eq!(ai.snapshot().now(), TICK * 3);
    client.edit("set", lookout, "health", "20").json();

    let mut engine = ai.stop();
    stepping(&mut engine, || {
        until("the edit", || (client.search("health=20").json()["total"] == 1).then_some(()))
    });
    assert!(engine.iteration() > 3);
    drop(engine);
    assert_eq!(client.status()["state"], "gone");
    client.get("/api/functions").assert_refused(503, "gone");
}

#[test]
fn a_game_that_does_not_step_is_reported_and_gets_no_late_edit() {
    let (mut engine, Cast { lookout, .. }) = guardhouse();
    let (_inspector, client) = inspect(&mut engine);
    client.edit("set", lookout, "health", "1").assert_refused(503, "not stepping");
    assert_eq!(client.status()["state"], "stalled");
    assert_eq!(client.search("guard").json()["total"], 2);
    engine.step(TICK).unwrap();
    assert_eq!(engine.get(lookout, HEALTH), Some(100));
}

#[test]
fn the_pages_watches_are_few_and_end_but_the_games_stay() {
    let mut engine = crowd(20);
    let cells: Vec<_> = engine.cells().collect();
    let watched = |engine: &Engine| -> Vec<_> {
        (0..cells.len()).filter(|&n| engine.history(cells[n], HEALTH).is_ok()).collect()
    };
    engine.watch(cells[0]);
    let (inspector, client) = inspect(&mut engine);
    stepping(&mut engine, || cells.iter().for_each(|&cell| drop(client.cell(cell))));
    assert_eq!(watched(&engine), [0, 12, 13, 14, 15, 16, 17, 18, 19]);
    engine.watch(cells[19]);
    drop(inspector);
    engine.step(TICK).unwrap();
    assert_eq!(watched(&engine), [0, 19]);
}

#[test]
fn it_survives_a_restore_and_a_load() {
    let (mut engine, Cast { lookout, .. }) = guardhouse();
    let (checkpoint, save) = (engine.checkpoint(), crowd(300).save().unwrap());
    let (_inspector, client) = inspect(&mut engine);
    let shows = |total: usize| {
        until("the list", || (client.search("").json()["total"] == total).then_some(()))
    };
    stepping(&mut engine, || client.cell(lookout));
    let _ = engine.load(&save).unwrap();
    stepping(&mut engine, || shows(300));
    engine.restore(&checkpoint).unwrap();
    stepping(&mut engine, || shows(3));
    assert_eq!(stepping(&mut engine, || client.value(lookout, "shoot"))["text"], "true");

    let mut ai = engine.run_in_background(TICK);
    let _ = ai.load(&save).unwrap();
    shows(300);
    assert_eq!(client.value(lookout, "shoot")["text"], "false");
}

#[test]
fn clients_that_never_read_or_vanish_hold_nothing_up() {
    let engine = crowd(100);
    let cell = engine.cells().next().unwrap();
    let (mut ai, inspector, client) = in_background(engine);
    let request = |path: &str| format!("GET {path} HTTP/1.1\r\n{}\r\n\r\n", client.host());
    let look = request(&format!("/api/timeline?cell={cell}"));
    // The first asks for far more than a socket's buffers hold.
    let silent =
        [request("/map.js").repeat(4000), look.repeat(100), "GET / HT".into()].map(|bytes| {
            let mut stream = client.connect();
            stream.set_nonblocking(true).unwrap();
            assert!(stream.write(bytes.as_bytes()).unwrap() > 0);
            stream
        });
    (0..50).for_each(|_| client.connect().write_all(look.as_bytes()).unwrap());

    for health in 50..60 {
        ai.set(cell, HEALTH, health);
        assert_eq!(ai.sync_and_wait().unwrap().get(cell, HEALTH), Some(health));
        assert_eq!(client.value(cell, "health")["text"], health.to_string());
    }
    client.control("pause");
    drop(inspector);
    assert!(!ai.is_paused());
    drop(silent);
}

#[test]
fn a_port_can_be_chosen_and_is_freed_again() {
    let (ai, first, client) = in_background(guardhouse().0);
    assert_eq!(ai.inspect_on(client.0).unwrap_err().kind(), std::io::ErrorKind::AddrInUse);
    client.get("/api/functions").json();
    drop(first);
    let _second = ai.inspect_on(client.0).unwrap();
    assert_eq!(client.get("/api/functions").json()[0]["name"], "player_visible");

    let handle = ai.handle();
    ai.stop();
    assert_eq!(handle.inspect().unwrap_err().to_string(), "the engine has been stopped");
}

#[test]
fn an_edit_made_while_paused_outlasts_the_writes_that_were_queued_before_it() {
    let (engine, Cast { lookout, .. }) = guardhouse();
    let (mut ai, _inspector, client) = crate::game::in_background(engine);
    client.control("pause");
    ai.set(lookout, HEALTH, 90);
    ai.sync();
    client.edit("set", lookout, "health", "20").json();
    let iteration = ai.snapshot().iteration();
    client.control("step");
    until("the step", || (ai.snapshot().iteration() > iteration).then_some(()));
    assert_eq!(ai.snapshot().get(lookout, HEALTH), Some(20));
}
