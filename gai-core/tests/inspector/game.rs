//! A small game to inspect, and the requests that several tests make.

use crate::http::{Client, Reply};
use crate::until;
use gai_core::prelude::*;
use gai_core::{Inspector, Runner};
use serde_json::{Value as Json, json};
use std::time::Duration;

pub const TICK: Duration = Duration::from_millis(20);
pub const PLAYER: CellType = CellType::new("player");
pub const GUARD: CellType = CellType::new("guard");
pub const POS: Input<Vec2> = Input::new("pos");
pub const HEALTH: Input<u32> = Input::new("health");
pub const SERIAL: Input<u64> = Input::new("serial");
pub const TARGET: Link = Link::new("target");
pub const WARNED: Internal<bool> = Internal::new("warned");
pub const VISIBLE: Derived<bool> = Derived::new("player_visible");
pub const SHOOT: Output<bool> = Output::new("shoot");
pub const ALERT: Output<bool> = Output::new("alert");
pub const SIGHT: Global<f32> = Global::new("sight");
/// The health at which `shoot` fails.
pub const CURSED: u32 = 13;

pub fn rules() -> Rules {
    let mut rules = Rules::new();
    rules.global(SIGHT, 5.0);
    rules.on([PLAYER, GUARD]).value(POS, Vec2::ZERO);
    (rules.on(GUARD).value(HEALTH, 100).value(SERIAL, 0).value(WARNED, false).link(TARGET))
        .define(VISIBLE, |guard| {
            let distance =
                guard.follow(TARGET).map(|player| player.get(POS).distance(guard.get(POS)));
            distance.is_some_and(|distance| distance < *guard.global(SIGHT))
        })
        .define(SHOOT, |guard| {
            assert!(guard.get(HEALTH) != CURSED, "cursed");
            guard.get(VISIBLE) && guard.get(HEALTH) >= 30
        })
        .define(ALERT, |guard| guard.get(VISIBLE) || guard.get(WARNED))
        .act("warn", |guard| {
            if guard.get(VISIBLE) {
                guard.refs().set_for_time(WARNED, true, Duration::from_secs(500));
            }
        });
    rules
}

pub struct Cast {
    pub player: CellId,
    /// Sees the player, and warns the sleeper.
    pub lookout: CellId,
    pub sleeper: CellId,
}

pub fn guardhouse() -> (Engine, Cast) {
    let mut engine = rules().build().unwrap();
    let player = engine.spawn(PLAYER).id();
    let sleeper = engine.spawn(GUARD).with(POS, Vec2::new(20.0, 10.0)).link(TARGET, player).id();
    let lookout = engine
        .spawn(GUARD)
        .with(POS, Vec2::new(3.0, 0.0))
        .link(TARGET, player)
        .refs([sleeper])
        .id();
    (0..2).for_each(|_| engine.step(TICK).unwrap());
    (engine, Cast { player, lookout, sleeper })
}

/// Guards in rows of 400, whose health goes from 100 to 199 and round again.
pub fn crowd(guards: u32) -> Engine {
    let mut engine = rules().build().unwrap();
    for n in 0..guards {
        engine
            .spawn(GUARD)
            .with(POS, Vec2::new((n % 400) as f32, (n / 400) as f32))
            .with(HEALTH, 100 + n % 100)
            .id();
    }
    engine.step(TICK).unwrap();
    engine
}

pub fn in_background(engine: Engine) -> (Runner, Inspector, Client) {
    let ai = engine.run_in_background(TICK);
    let inspector = ai.inspect().unwrap();
    let client = Client(inspector.port());
    (ai, inspector, client)
}

/// Steps an engine, as its game would, for as long as some requests take.
pub fn stepping<T: Send>(engine: &mut Engine, requests: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let requests = scope.spawn(requests);
        until("the requests", || {
            engine.step(TICK).unwrap();
            requests.is_finished().then_some(())
        });
        requests.join().unwrap()
    })
}

impl Client {
    pub fn status(self) -> Json {
        self.get("/api/status").json()
    }

    pub fn control(self, action: &str) {
        self.post("/api/control", json!({ "action": action })).json();
    }

    pub fn edit(self, action: &str, cell: CellId, name: &str, json: &str) -> Reply {
        self.post(
            "/api/edit",
            json!({ "action": action, "cell": cell, "name": name, "json": json }),
        )
    }

    pub fn cell(self, cell: CellId) -> Json {
        self.get(&format!("/api/cell?cell={cell}")).json()
    }

    pub fn value(self, cell: CellId, name: &str) -> Json {
        named(&self.cell(cell)["values"], name)
    }

    pub fn search(self, query: &str) -> Reply {
        let query: String = query.bytes().map(|byte| format!("%{byte:02x}")).collect();
        self.get(&format!("/api/cells?q={query}"))
    }
}

#[track_caller]
pub fn named(rows: &Json, name: &str) -> Json {
    rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap().clone()
}
