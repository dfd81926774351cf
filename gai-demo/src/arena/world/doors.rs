//! Doors, which open for whoever is beside them and shut when they have gone.

use super::World;
use crate::arena::map::{tile_at, tiles_around};
use crate::arena::mind::LEVEL;
use gai_core::prelude::*;
use gai_core::{Door, Tile};
use std::time::Duration;

const STAYS_OPEN: Duration = Duration::from_secs(3);

impl World {
    pub(super) fn work_doors(&mut self, ai: &mut impl Writer) {
        let bodies = self.soldiers.values().map(|soldier| &soldier.body).chain([&self.player.body]);
        let mut moved: Vec<(Door, bool)> = Vec::new();
        for body in bodies {
            for door in doors_beside(&self.level, body.pos) {
                if self.open_doors.insert(door, self.now + STAYS_OPEN).is_none() {
                    moved.push((door, true));
                }
            }
        }
        let expired = self.open_doors.extract_if(.., |_, shuts_at| *shuts_at <= self.now);
        moved.extend(expired.map(|(door, _)| (door, false)));

        for &(door, open) in &moved {
            self.level.set_door(door, open).expect("the door is of this level");
        }
        if !moved.is_empty() {
            ai.set_global(LEVEL, self.level.clone());
        }
    }
}

fn doors_beside(level: &Level, pos: Vec2) -> impl Iterator<Item = Door> {
    let tiles = tiles_around(pos, 1.0).filter(|&tile| tile_at(level, tile) == Tile::Door);
    tiles.filter_map(|tile| level.door_at(tile.as_vec2() + 0.5))
}
