//! gai, as its manual teaches: a named function for each value, and default settings.

use crate::game::Frame;
use crate::level::{Level, Node, Pos, dist2, node_of, position};
use crate::rules::{ALERT_DECAY, FULL_ALERT, RANGE2, SQUAD, WARNING_MS, WOUNDED_BELOW};
use crate::{Contender, Decision, Setup};
use gai_core::prelude::*;
use std::sync::Arc;
use std::time::Duration;

pub const PLAYER: CellType = CellType::new("player");
pub const GUARD: CellType = CellType::new("guard");

pub const LEVEL: Global<Arc<Level>> = Global::new("level");
pub const POS: Input<Pos> = Input::new("pos");
pub const HEALTH: Input<u8> = Input::new("health");
pub const AMMO: Input<u16> = Input::new("ammo");
pub const TARGET: Link = Link::new("target");
pub const WARNED: Internal<bool> = Internal::new("player_warning_received");
const ALERTNESS: Internal<u8> = Internal::new("alertness");
const NODE: Derived<Node> = Derived::new("node");
const VISIBLE: Derived<bool> = Derived::new("player_visible");
pub const SHOOT: Output<bool> = Output::new("shoot");
pub const MOVE_TOWARDS: Output<Option<Pos>> = Output::new("move_towards");
pub const TURN_TOWARDS: Output<Option<Pos>> = Output::new("turn_towards");

fn node(cell: &Cell) -> Node {
    node_of(cell.get(POS))
}

fn player_visible(guard: &Cell) -> bool {
    let Some(player) = guard.follow(TARGET) else { return false };
    let seen = !guard.global(LEVEL).out_of_sight(guard.get(NODE), player.get(NODE));
    if seen {
        guard.refs().set_for_time(WARNED, true, Duration::from_millis(WARNING_MS.into()));
    }
    seen
}

fn alertness(guard: &Cell) -> u8 {
    if guard.get(WARNED) || guard.get(VISIBLE) {
        FULL_ALERT
    } else {
        guard.get(ALERTNESS).saturating_sub(ALERT_DECAY)
    }
}

fn shoot(guard: &Cell) -> bool {
    guard.get(VISIBLE)
        && guard.get(AMMO) > 0
        && guard
            .follow(TARGET)
            .is_some_and(|player| dist2(guard.get(POS), player.get(POS)) <= RANGE2)
}

fn move_towards(guard: &Cell) -> Option<Pos> {
    if guard.get(ALERTNESS) == 0 {
        return None;
    }
    let weak = guard.get(HEALTH) < WOUNDED_BELOW || guard.get(AMMO) == 0;
    if !weak && guard.get(SHOOT) {
        return None;
    }
    let (level, here, there) =
        (guard.global(LEVEL), guard.get(NODE), guard.follow(TARGET)?.get(NODE));
    if weak { level.cover(here, there) } else { Some(level.next_hop(here, there)) }.map(position)
}

fn turn_towards(guard: &Cell) -> Option<Pos> {
    if guard.get(VISIBLE) { Some(guard.follow(TARGET)?.get(POS)) } else { guard.get(MOVE_TOWARDS) }
}

pub struct Gai {
    pub engine: Engine,
    pub cast: Cast,
}

/// The cells, by their places in the game's arrays.
pub struct Cast {
    pub guards: Vec<CellId>,
    pub players: Vec<CellId>,
    /// Each guard's place, by the index of its id.
    slots: Vec<u32>,
}

pub fn build(setup: &Setup) -> Box<dyn Contender> {
    Box::new(Gai::new(&rules(setup), setup))
}

/// The level and the inputs.
pub fn stage(setup: &Setup) -> Rules {
    let mut rules = Rules::new();
    rules.threads(setup.threads).opaque_global(LEVEL, setup.level.clone());
    rules.on([PLAYER, GUARD]).value(POS, [0.0; 2]);
    rules.on(GUARD).value(HEALTH, 100).value(AMMO, 0).link(TARGET);
    rules
}

pub fn rules(setup: &Setup) -> Rules {
    let mut rules = stage(setup);
    rules.on([PLAYER, GUARD]).define(NODE, node);
    rules
        .on(GUARD)
        .value(WARNED, false)
        .value(ALERTNESS, 0)
        .define(VISIBLE, player_visible)
        .update(ALERTNESS, alertness)
        .define(SHOOT, shoot)
        .define(MOVE_TOWARDS, move_towards)
        .define(TURN_TOWARDS, turn_towards);
    rules
}

impl Gai {
    pub fn new(rules: &Rules, setup: &Setup) -> Self {
        let mut engine = rules.build().expect("the rules are consistent");

        let players: Vec<_> =
            setup.players.iter().map(|&pos| engine.spawn(PLAYER).with(POS, pos).id()).collect();
        let (mut guards, mut slots) = (Vec::new(), Vec::new());
        for (slot, guard) in setup.guards.iter().enumerate() {
            let id = engine
                .spawn(GUARD)
                .with(POS, guard.pos)
                .with(HEALTH, guard.health)
                .with(AMMO, guard.ammo)
                .link(TARGET, players[slot / setup.guards_per_player])
                .refs(Group::new((slot / SQUAD) as u64))
                .id();
            guards.push(id);
            slots.resize(slots.len().max(id.index() + 1), 0);
            slots[id.index()] = slot as u32;
        }
        Self { engine, cast: Cast { guards, players, slots } }
    }
}

impl Cast {
    pub fn write(&self, frame: &Frame, ai: &mut impl Writer) {
        let Self { guards, players, .. } = self;
        let changed = frame
            .guards
            .iter()
            .map(|&(index, guard)| (guards[index as usize], (guard.pos, guard.health, guard.ammo)));
        ai.set_many((POS, HEALTH, AMMO), changed);
        ai.set_many(POS, frame.players.iter().map(|&(index, pos)| (players[index as usize], pos)));
    }

    pub fn slot(&self, guard: CellId) -> usize {
        self.slots[guard.index()] as usize
    }
}

impl Contender for Gai {
    fn iterate(&mut self, frame: &Frame, decisions: &mut [Decision]) {
        let Self { engine, cast } = self;
        cast.write(frame, engine);
        engine.step_at(Duration::from_millis(frame.now.into())).expect("no function fails");

        for (id, &shoot) in engine.changes(SHOOT) {
            decisions[cast.slot(id)].shoot = shoot;
        }
        for (id, &goal) in engine.changes(MOVE_TOWARDS) {
            decisions[cast.slot(id)].move_towards = goal;
        }
        for (id, &goal) in engine.changes(TURN_TOWARDS) {
            decisions[cast.slot(id)].turn_towards = goal;
        }
    }
}
