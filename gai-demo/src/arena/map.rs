//! Laying out rooms with pillars and doors, from a seed.

use anyhow::Result;
use gai_core::Tile;
use gai_core::prelude::*;
use gai_core::rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use glam::{IVec2, UVec2, uvec2};

/// From one wall to the next, in tiles.
const ROOM: UVec2 = uvec2(18, 14);
const LEAST_ROOMS_ON_A_SIDE: u32 = 3;

pub struct Map {
    /// With every door shut.
    pub level: Level,
    /// The middle of each room, which is clear of pillars: the central room, and then outwards.
    pub rooms: Vec<Vec2>,
}

impl Map {
    /// A square of at least `rooms` rooms.
    pub fn generate(seed: u64, rooms: usize) -> Result<Self> {
        let side = ((rooms as f64).sqrt().ceil() as u32).max(LEAST_ROOMS_ON_A_SIDE);
        let size = ROOM * side + 1;
        let mut plan = Plan {
            width: size.x,
            tiles: vec![Tile::Wall; size.element_product() as usize],
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        let corners: Vec<_> = (0..side * side).map(|n| uvec2(n % side, n / side) * ROOM).collect();
        corners.iter().for_each(|&corner| plan.furnish(corner));
        let tile = |x, y| plan.tiles[(y * size.x + x) as usize];
        let level = Level::from_tiles(size.x, size.y, 1.0, tile)?;

        let central = (ROOM * (side / 2)).as_ivec2();
        let mut corners = corners;
        corners.sort_by_key(|corner| corner.as_ivec2().distance_squared(central));
        let rooms = corners.iter().map(|corner| (corner + ROOM / 2).as_vec2() + 0.5).collect();
        Ok(Self { level, rooms })
    }
}

struct Plan {
    width: u32,
    tiles: Vec<Tile>,
    rng: Xoshiro256PlusPlus,
}

impl Plan {
    /// Hollows out a room, with a pillar in each quarter and ways to the rooms left of and above it.
    fn furnish(&mut self, corner: UVec2) {
        self.fill(corner + 1, ROOM - 1, Tile::Floor);
        for quarter in [uvec2(3, 3), uvec2(11, 3), uvec2(3, 9), uvec2(11, 9)] {
            let shift = uvec2(self.rng.random_range(0..4), self.rng.random_range(0..2));
            let size = [uvec2(2, 2), uvec2(1, 2), uvec2(2, 1)][self.rng.random_range(0..3)];
            self.fill(corner + quarter + shift, size, Tile::Wall);
        }
        for (along, across) in [(UVec2::X, UVec2::Y), (UVec2::Y, UVec2::X)] {
            if corner.dot(across) > 0 {
                let start = corner + along * self.rng.random_range(2..ROOM.dot(along) - 4);
                let (width, tile) =
                    if self.rng.random_bool(0.7) { (2, Tile::Door) } else { (3, Tile::Floor) };
                self.fill(start, along * width + across, tile);
            }
        }
    }

    fn fill(&mut self, corner: UVec2, size: UVec2, tile: Tile) {
        for y in corner.y..corner.y + size.y {
            self.tiles[(y * self.width + corner.x) as usize..][..size.x as usize].fill(tile);
        }
    }
}

/// The tile in a column and a row. All is wall off the map.
pub fn tile_at(level: &Level, at: IVec2) -> Tile {
    level.tile(at.x as u32, at.y as u32).unwrap_or(Tile::Wall)
}

/// The columns and rows of the tiles that a square round `centre` touches.
pub fn tiles_around(centre: Vec2, reach: f32) -> impl Iterator<Item = IVec2> {
    // Truncating is flooring here, since nobody is off the map.
    let (low, high) = ((centre - reach).as_ivec2(), (centre + reach).as_ivec2());
    (low.y..high.y + 1).flat_map(move |y| (low.x..high.x + 1).map(move |x| IVec2::new(x, y)))
}
