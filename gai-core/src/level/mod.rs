//! Levels: where NPCs can walk and what they can see, from a tile map or from waypoints and walls.

mod build;
mod doors;
mod index;
mod serial;
mod sight;
mod tactics;
mod text;
mod tiles;
mod walls;

pub use doors::Door;
pub use tiles::Tile;

use crate::graph::Gate;
use crate::{Error, ErrorKind, Graph, Node};
use glam::{UVec2, Vec2};
use index::NodeIndex;
use std::fmt;
use std::sync::{Arc, OnceLock};
use tiles::Tiles;
use walls::Walls;

/// A flat level with walls and doors, and the graph of where one can walk in it.
///
/// A level is a [`Value`](crate::Value), and is usually held in a [`Global`](crate::Global). A
/// clone is cheap, and has its own open and shut doors. Every answer depends only on the level and
/// the arguments. NPCs count as points.
///
/// ```
/// # use gai_core::prelude::*;
/// let mut level = Level::from_text("..#..\n..+..", 1.0)?;
/// let (guard, player) = (Vec2::new(0.5, 1.5), Vec2::new(4.5, 1.5));
/// assert!(!level.sees(guard, player));
/// assert_eq!(level.next_step(guard, player), None);
///
/// level.set_door(level.door_at(Vec2::new(2.5, 1.5)).unwrap(), true)?;
/// assert!(level.sees(guard, player));
/// assert_eq!(level.next_step(guard, player), Some(player));
/// # Ok::<(), gai_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Level {
    plan: Arc<Plan>,
    /// By door.
    open: Arc<[bool]>,
    walk: Graph,
}

/// What no door changes.
struct Plan {
    layout: Layout,
    /// By door, the gates of the walk graph that it blocks while it is shut.
    gates: Vec<Vec<Gate>>,
    /// Built when first asked, which on a tile map is seldom.
    index: OnceLock<NodeIndex>,
}

#[derive(PartialEq)]
enum Layout {
    Tiles(Tiles),
    Walls(Walls),
}

/// The two ends of a wall or a door.
type Segment = [Vec2; 2];

/// How many waypoints [`Level::node_of`] tries, so that a sealed corner does not cost them all.
const NEAREST_TRIED: usize = 256;

impl Level {
    /// Where one can walk, with the doors as they stand.
    pub fn walk(&self) -> &Graph {
        &self.walk
    }

    /// The node of a position, which is never beyond a wall from open floor.
    ///
    /// On a tile map it is that of the tile; in an obstacle, the nearest open one of the eight
    /// around it. Among waypoints it is the nearest that can be walked to in a straight line, of
    /// the 256 nearest. `None` if there is no such node, or the position is NaN or off the map.
    pub fn node_of(&self, position: Vec2) -> Option<Node> {
        match &self.plan.layout {
            Layout::Tiles(tiles) => tiles.node_of(position, &self.open),
            Layout::Walls(_) if !walls::in_bounds(position) => None,
            Layout::Walls(_) => self
                .index()
                .nearest(position, NEAREST_TRIED, |node| self.can_walk(position, self.place(node))),
        }
    }

    /// Where a node is: its waypoint, or the centre of its tile.
    pub fn position(&self, node: impl Into<Option<Node>>) -> Option<Vec2> {
        self.walk.position(node)
    }

    /// How many columns and rows of tiles there are; `None` for a level of waypoints.
    pub fn size(&self) -> Option<UVec2> {
        self.tiles().map(|tiles| tiles.size)
    }

    /// The length of a tile's side; `None` for a level of waypoints.
    pub fn tile_size(&self) -> Option<f32> {
        self.tiles().map(|tiles| tiles.tile_size)
    }

    /// The tile in a column and a row; `None` off the map, and for a level of waypoints.
    pub fn tile(&self, x: u32, y: u32) -> Option<Tile> {
        self.tiles()?.tile(UVec2::new(x, y).as_i64vec2())
    }

    /// The ends of each wall of a level of waypoints; none for a tile map.
    pub fn walls(&self) -> &[[Vec2; 2]] {
        match &self.plan.layout {
            Layout::Tiles(_) => &[],
            Layout::Walls(walls) => &walls.source.walls,
        }
    }

    fn tiles(&self) -> Option<&Tiles> {
        match &self.plan.layout {
            Layout::Tiles(tiles) => Some(tiles),
            Layout::Walls(_) => None,
        }
    }

    fn index(&self) -> &NodeIndex {
        self.plan.index.get_or_init(|| NodeIndex::new(&self.walk))
    }

    /// Where one of the level's own nodes is.
    fn place(&self, node: Node) -> Vec2 {
        self.position(node).expect("the node is of this level")
    }
}

/// Levels are equal if they were made alike and have the same doors open.
impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        (Arc::ptr_eq(&self.open, &other.open) || self.open == other.open)
            && (Arc::ptr_eq(&self.plan, &other.plan) || self.plan.layout == other.plan.layout)
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level")
            .field("nodes", &self.walk.len())
            .field("doors", &self.open.len())
            .finish_non_exhaustive()
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidLevel, message)
}

fn at_most(limit: usize, what: &str, count: usize) -> Result<(), Error> {
    if count > limit {
        return Err(invalid(format!("a level can have at most {limit} {what}, not {count}")));
    }
    Ok(())
}
