//! A guard's whole mind.

use super::scenario::Scenario;
use gai_core::prelude::*;
use glam::DVec2;
use std::time::Duration;

pub const PLAYER: CellType = CellType::new("player");
pub const NPC: CellType = CellType::new("npc");

pub const WALK: Global<Graph<DVec2>> = Global::new("walk");
pub const OUT_OF_SIGHT: Global<Graph<DVec2>> = Global::new("outofsight");
pub const WARNING_TIME: Global<Duration> = Global::new("warning_time");
pub const RANGE: Global<f64> = Global::new("range");

pub const POS: Input<DVec2> = Input::new("pos");
pub const HEALTH: Input<f64> = Input::new("health");
pub const AMMO: Input<u32> = Input::new("ammo");
pub const TARGET: Link = Link::new("target");
pub const WARNED: Internal<bool> = Internal::new("player_warning_received");
const NODE: Derived<Option<Node>> = Derived::new("node");
pub const VISIBLE: Derived<bool> = Derived::new("player_visible");
pub const IN_ROOM: Derived<bool> = Derived::new("player_in_room");
pub const WEAK: Derived<bool> = Derived::new("weak");
pub const SHOOT: Output<bool> = Output::new("shoot");
pub const MOVE_TOWARDS: Output<Option<DVec2>> = Output::new("move_towards");
pub const TURN_TOWARDS: Output<Option<DVec2>> = Output::new("turn_towards");

const WOUNDED_BELOW: f64 = 30.0;

/// What the game gives any mind: the level, the tuning and the inputs.
pub fn stage(scenario: &Scenario) -> Rules {
    let mut rules = Rules::new();
    rules
        .global(WALK, scenario.walk.clone())
        .global(OUT_OF_SIGHT, scenario.out_of_sight.clone())
        .global(WARNING_TIME, scenario.warning)
        .global(RANGE, scenario.range);
    rules.on([PLAYER, NPC]).value(POS, DVec2::ZERO);
    rules.on(NPC).value(HEALTH, 100.0).value(AMMO, 30).link(TARGET);
    rules
}

pub fn rules(scenario: &Scenario) -> Rules {
    let mut rules = stage(scenario);
    rules.on([PLAYER, NPC]).define(NODE, |cell| cell.global(WALK).node_of(cell.get(POS)));
    rules
        .on(NPC)
        .value(WARNED, false)
        .define(VISIBLE, player_visible)
        .define(IN_ROOM, |npc| npc.get(WARNED) || npc.get(VISIBLE))
        .define(WEAK, |npc| npc.get(HEALTH) < WOUNDED_BELOW || npc.get(AMMO) == 0)
        .define(SHOOT, shoot)
        .define(MOVE_TOWARDS, move_towards)
        .define(TURN_TOWARDS, turn_towards);
    rules
}

fn player_visible(npc: &Cell) -> bool {
    let Some(player) = npc.follow(TARGET) else { return false };
    let seen = npc.global(OUT_OF_SIGHT).no_edge(npc.get(NODE), player.get(NODE));
    if seen {
        npc.refs().set_for_time(WARNED, true, *npc.global(WARNING_TIME));
    }
    seen
}

fn shoot(npc: &Cell) -> bool {
    let in_range = |player: Cell| npc.get(POS).distance(player.get(POS)) <= *npc.global(RANGE);
    npc.get(VISIBLE) && npc.get(AMMO) > 0 && npc.follow(TARGET).is_some_and(in_range)
}

fn move_towards(npc: &Cell) -> Option<DVec2> {
    if !npc.get(IN_ROOM) {
        return None;
    }
    let (walk, here, player) = (npc.global(WALK), npc.get(NODE), npc.follow(TARGET)?.get(NODE));
    let path = if npc.get(WEAK) {
        walk.nearest(here, |node| npc.global(OUT_OF_SIGHT).edge(node, player) == Some(true))
    } else if npc.get(SHOOT) {
        None
    } else {
        walk.path(here, player)
    };
    walk.position(path?.next_hop())
}

fn turn_towards(npc: &Cell) -> Option<DVec2> {
    if npc.get(VISIBLE) { Some(npc.follow(TARGET)?.get(POS)) } else { npc.get(MOVE_TOWARDS) }
}
