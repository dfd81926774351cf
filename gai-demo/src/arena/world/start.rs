//! A new game: the map, the player, and a squad to a room.

use super::saving::empty_engine;
use super::{Body, Player, World};
use crate::arena::map::Map;
use crate::arena::mind::{self, BARRACKS, ENEMY, HOME, PLAYER, POS, SOLDIER, SQUAD, STRENGTH};
use anyhow::Result;
use gai_core::prelude::*;
use std::time::Duration;

/// Where a full squad stands round its barracks.
const FORMATION: [Vec2; 4] = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];

impl World {
    /// The world and its AI, after their first iteration.
    pub fn start(seed: u64, soldiers: usize) -> Result<(Self, Engine)> {
        let Map { level, rooms } = Map::generate(seed, 1 + soldiers.div_ceil(FORMATION.len()))?;
        let mut routes = level.clone();
        level.doors().try_for_each(|(door, _)| routes.set_door(door, true))?;
        let mut ai = empty_engine(seed, level.clone(), routes)?;

        let player = Player {
            cell: ai.spawn(PLAYER).with(POS, rooms[0]).id(),
            body: Body::at(rooms[0]),
            health: mind::FULL_HEALTH as f32,
            recovers_at: Duration::ZERO,
            gun_ready_at: Duration::ZERO,
        };
        for (first, &room) in (0..soldiers).step_by(FORMATION.len()).zip(&rooms[1..]) {
            let places = &FORMATION[..FORMATION.len().min(soldiers - first)];
            let squad = Group::new(first as u64);
            let barracks = ai.spawn(BARRACKS).with(POS, room).link(ENEMY, player.cell);
            let barracks = barracks.with(SQUAD, squad).with(STRENGTH, places.len()).id();
            for place in places {
                let soldier = ai.spawn(SOLDIER).with(POS, room + place).refs(squad);
                soldier.link(ENEMY, player.cell).link(HOME, barracks);
            }
        }
        ai.step(Duration::ZERO)?;

        let (now, soldiers, enlisted, open_doors, effects) = Default::default();
        let mut world = Self { now, level, player, soldiers, enlisted, open_doors, effects };
        world.muster(&ai);
        Ok((world, ai))
    }
}
