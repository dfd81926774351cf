//! The geometry of a tile map.

use super::{Door, Level, Segment, at_most, invalid};
use crate::{Error, Node};
use glam::{I64Vec2, UVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// One square of a tile map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tile {
    /// Stops nothing.
    #[default]
    Floor,
    /// Stops walking and sight.
    Wall,
    /// Floor while it is open, and a wall while it is shut.
    Door,
    /// Stops walking but not sight, as water or a window does.
    Pit,
}

/// What is to get past the tiles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passing {
    Walker,
    Sight,
}

#[derive(PartialEq)]
pub(super) struct Tiles {
    pub size: UVec2,
    pub tile_size: f32,
    /// Row by row.
    tiles: Vec<Tile>,
    /// By tile.
    nodes: Vec<Option<Node>>,
    /// By door, the index of its tile.
    door_tiles: Vec<usize>,
    /// By door, two opposite corners.
    pub doors: Vec<Segment>,
}

impl Tiles {
    pub fn check_size(width: usize, height: usize) -> Result<(), Error> {
        at_most(Level::MAX_SIDE, "tiles on a side", width.max(height))?;
        at_most(Level::MAX_PARTS, "tiles", width * height)
    }

    pub fn new(
        width: usize,
        height: usize,
        tile_size: f32,
        mut tile: impl FnMut(u32, u32) -> Tile,
    ) -> Result<Self, Error> {
        Self::check_size(width, height)?;
        if width * height == 0 {
            return Err(invalid("the map has no tiles"));
        }
        if !(1e-3..=1e6).contains(&tile_size) {
            return Err(invalid(format!(
                "a tile size must be from 0.001 to 1000000, not {tile_size}"
            )));
        }
        let size = UVec2::new(width as u32, height as u32);
        let (tiles, nodes, door_tiles, doors) = Default::default();
        let mut map = Self { size, tile_size, tiles, nodes, door_tiles, doors };
        let mut numbers = (0..).map(Node);
        for at in squares(size) {
            let tile = tile(at.x as u32, at.y as u32);
            if tile == Tile::Door {
                map.door_tiles.push(map.tiles.len());
                map.doors.push([at, at + 1].map(|corner| corner.as_vec2() * tile_size));
            }
            let has_node = matches!(tile, Tile::Floor | Tile::Door);
            map.nodes.push(if has_node { numbers.next() } else { None });
            map.tiles.push(tile);
        }
        at_most(Level::MAX_DOORS, "doors", map.doors.len())?;
        Ok(map)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Tile]> {
        self.tiles.chunks(self.size.x as usize)
    }

    /// The positions of the nodes, in order.
    pub fn centres(&self) -> impl Iterator<Item = Vec2> {
        squares(self.size).filter(|&at| self.node(at).is_some()).map(|at| self.centre(at))
    }

    /// Calls `found` for each step to a next tile, with the doors that must be open for it.
    pub fn for_each_move(&self, mut found: impl FnMut(Node, Node, &[Door])) {
        for (a, b) in squares(self.size).flat_map(|a| around(a).map(move |b| (a, b))) {
            let brushed = [a, b, a.with_x(b.x), a.with_y(b.y)];
            if let [Some(from), Some(to), Some(_), Some(_)] = brushed.map(|at| self.node(at)) {
                let mut doors: SmallVec<Door, 4> =
                    brushed.into_iter().filter_map(|at| self.door(at)).collect();
                doors.sort_unstable();
                doors.dedup();
                found(from, to, &doors);
            }
        }
    }

    pub fn tile(&self, at: I64Vec2) -> Option<Tile> {
        Some(self.tiles[self.index(at)?])
    }

    pub fn door_at(&self, position: Vec2) -> Option<Door> {
        self.door(self.square(position)?)
    }

    pub fn node_of(&self, position: Vec2, open: &[bool]) -> Option<Node> {
        let at = self.square(position).filter(|&at| self.index(at).is_some())?;
        let is_open = |at: &I64Vec2| self.lets_by(Passing::Walker, *at, open);
        let distance = |at: &I64Vec2| self.centre(*at).distance_squared(position).to_bits();
        let beside = || around(at).filter(is_open).min_by_key(distance);
        self.node(Some(at).filter(is_open).or_else(beside)?)
    }

    /// How much of the way from one position to another is clear; `None` if all of it is.
    ///
    /// It visits each tile on the line. Where that goes exactly through a corner, the tiles on both
    /// sides count, so nothing slips between two walls that only touch there.
    pub fn first_hit(&self, who: Passing, from: Vec2, to: Vec2, open: &[bool]) -> Option<f64> {
        let lets_by = |at| self.lets_by(who, at, open);
        let start = self.square(from).filter(|&at| lets_by(at));
        let Some((mut at, end)) = start.zip(self.square(to)) else { return Some(0.0) };
        let (from, to) = (from.as_dvec2(), to.as_dvec2());
        let span = (to - from).abs();
        let step = I64Vec2::new(end.x.cmp(&at.x) as i64, end.y.cmp(&at.y) as i64);
        let far_side = step.max(I64Vec2::ZERO);
        while at != end {
            let gap = ((at + far_side).as_dvec2() * f64::from(self.tile_size) - from).abs();
            // Which border comes first, compared without the rounding of a division.
            let (x_time, y_time) = (gap.x * span.y, gap.y * span.x);
            let in_x = at.x != end.x && (at.y == end.y || x_time <= y_time);
            let in_y = at.y != end.y && (at.x == end.x || y_time <= x_time);
            let next = at + step * I64Vec2::new(in_x.into(), in_y.into());
            let is_pinched = || !lets_by(at.with_x(next.x)) || !lets_by(at.with_y(next.y));
            if !lets_by(next) || (in_x && in_y && is_pinched()) {
                return Some(if in_x { gap.x / span.x } else { gap.y / span.y });
            }
            at = next;
        }
        None
    }

    #[inline]
    fn lets_by(&self, who: Passing, at: I64Vec2, open: &[bool]) -> bool {
        match self.tile(at) {
            Some(Tile::Floor) => true,
            Some(Tile::Wall) | None => false,
            Some(Tile::Pit) => who == Passing::Sight,
            Some(Tile::Door) => self.door(at).is_some_and(|door| open[door.index()]),
        }
    }

    /// The column and row of a finite position, which may be off the map.
    fn square(&self, position: Vec2) -> Option<I64Vec2> {
        let in_tiles = position.as_dvec2() / f64::from(self.tile_size);
        position.is_finite().then(|| in_tiles.floor().as_i64vec2())
    }

    fn centre(&self, at: I64Vec2) -> Vec2 {
        (at.as_vec2() + 0.5) * self.tile_size
    }

    #[inline]
    fn index(&self, at: I64Vec2) -> Option<usize> {
        let size = self.size.as_i64vec2();
        ((0..size.x).contains(&at.x) && (0..size.y).contains(&at.y))
            .then(|| (at.y * size.x + at.x) as usize)
    }

    fn node(&self, at: I64Vec2) -> Option<Node> {
        self.nodes[self.index(at)?]
    }

    fn door(&self, at: I64Vec2) -> Option<Door> {
        let index = self.index(at).filter(|&index| self.tiles[index] == Tile::Door)?;
        self.door_tiles.binary_search(&index).ok().map(|door| Door(door as u32))
    }
}

/// Row by row.
fn squares(size: UVec2) -> impl Iterator<Item = I64Vec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| I64Vec2::new(x.into(), y.into())))
}

/// The eight around a square, row by row.
fn around(centre: I64Vec2) -> impl Iterator<Item = I64Vec2> {
    squares(UVec2::splat(3)).map(move |offset| centre + offset - 1).filter(move |&at| at != centre)
}
