//! Round bodies that slide along walls.

use super::Body;
use crate::arena::map::{tile_at, tiles_around};
use gai_core::Tile;
use gai_core::prelude::*;

pub const RADIUS: f32 = 0.35;

impl Body {
    pub(super) fn at(pos: Vec2) -> Self {
        Self { pos, facing: Vec2::X }
    }

    pub(super) fn walk(&mut self, level: &Level, step: Vec2) {
        let mut next = self.pos + step;
        for tile in tiles_around(next, RADIUS).filter(|&tile| tile_at(level, tile) != Tile::Floor) {
            let corner = tile.as_vec2();
            if !level.is_open(level.door_at(corner + 0.5)) {
                let gap = next - next.clamp(corner, corner + 1.0);
                next += gap.normalize_or_zero() * (RADIUS - gap.length()).max(0.0);
            }
        }
        if level.can_walk(self.pos, next) {
            self.pos = next;
        }
    }

    pub(super) fn face(&mut self, point: Option<Vec2>) {
        // A point underfoot has no direction worth turning to.
        if let Some(offset) = point.map(|point| point - self.pos).filter(|to| to.length() > 0.05) {
            self.facing = offset.normalize();
        }
    }
}
