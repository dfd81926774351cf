//! Making a level.

use super::doors::Gates;
use super::index::NodeIndex;
use super::tiles::{Tile, Tiles};
use super::walls::{Source, Walls};
use super::{Layout, Level, Plan, text};
use crate::graph::Edge;
use crate::{Error, Graph, Node};
use glam::Vec2;
use std::sync::{Arc, OnceLock};

impl Level {
    /// The most tiles, waypoints or walls that a level can have.
    pub const MAX_PARTS: usize = 1 << 20;
    /// The most tiles in a row or a column.
    pub const MAX_SIDE: usize = 1 << 14;
    /// The most doors that a level can have.
    pub const MAX_DOORS: usize = 1 << 16;
    /// The most pairs of nodes within the longest edge, or the range of sight, of each other.
    pub const MAX_PAIRS: usize = 1 << 23;

    /// Reads a tile map: `#` is a wall, `.` or a space is floor, `+` a door and `~` a pit.
    ///
    /// Each line is a row, and the first is row 0. Blank lines around the map and spaces at the
    /// ends of lines do not count, and short rows are filled with floor. The rest is as for
    /// [`from_tiles`](Self::from_tiles).
    ///
    /// # Errors
    ///
    /// For any other character, with its line and column; and as `from_tiles`.
    pub fn from_text(map: &str, tile_size: f32) -> Result<Self, Error> {
        Self::tiled(text::read(map, tile_size)?)
    }

    /// A tile map whose tile in column `x` and row `y` is `tile(x, y)`, and reaches from `(x, y)`
    /// to `(x + 1, y + 1)` times `tile_size`.
    ///
    /// Each floor and door has a node, joined to the eight around it where that cuts no corner.
    /// Nodes and doors are numbered row by row, and the doors start shut.
    ///
    /// # Errors
    ///
    /// If the map is empty or beyond a limit, or `tile_size` is not from 0.001 to 1,000,000.
    pub fn from_tiles(
        width: u32,
        height: u32,
        tile_size: f32,
        tile: impl FnMut(u32, u32) -> Tile,
    ) -> Result<Self, Error> {
        Self::tiled(Tiles::new(width as usize, height as usize, tile_size, tile)?)
    }

    /// A level whose nodes are the waypoints, joined where they are at most `max_edge` apart and
    /// the line between them touches no wall or shut door.
    ///
    /// Walls and doors are given by their two ends. Nodes and doors are numbered in the order
    /// given, and the doors start shut.
    ///
    /// # Errors
    ///
    /// If a coordinate is NaN or beyond ±1,000,000,000, `max_edge` is negative, infinite or NaN, or
    /// the level is beyond a limit.
    pub fn from_waypoints(
        waypoints: impl IntoIterator<Item = Vec2>,
        walls: impl IntoIterator<Item = [Vec2; 2]>,
        doors: impl IntoIterator<Item = [Vec2; 2]>,
        max_edge: f32,
    ) -> Result<Self, Error> {
        // One too many is enough to refuse, and an endless iterator must not fill the memory.
        Self::walled(Source {
            waypoints: waypoints.into_iter().take(Self::MAX_PARTS + 1).collect(),
            walls: walls.into_iter().take(Self::MAX_PARTS + 1).collect(),
            doors: doors.into_iter().take(Self::MAX_DOORS + 1).collect(),
            max_edge,
        })
    }

    fn tiled(tiles: Tiles) -> Result<Self, Error> {
        let nodes = Graph::new(tiles.centres())?;
        let (mut gates, mut edges) = (Gates::new(tiles.doors.len()), Vec::new());
        tiles.for_each_move(|from, to, doors| {
            let cost = nodes.grid_distance(from, to);
            edges.push((from, Edge { to, gate: gates.of(doors), cost }));
        });
        Ok(Self::new(Layout::Tiles(tiles), &nodes, edges, gates, OnceLock::new()))
    }

    pub(super) fn walled(source: Source) -> Result<Self, Error> {
        let walls = Walls::new(source)?;
        let Source { waypoints, doors, max_edge, .. } = &walls.source;
        let nodes = Graph::new(waypoints.iter().copied())?;
        let (index, mut gates) = (NodeIndex::new(&nodes), Gates::new(doors.len()));
        let edges = index.join(&nodes, "`max_edge`", *max_edge, |from, to| {
            Some(gates.of(&walls.doors_between(from, to)?))
        })?;
        Ok(Self::new(Layout::Walls(walls), &nodes, edges, gates, index.into()))
    }

    fn new(
        layout: Layout,
        nodes: &Graph,
        edges: Vec<(Node, Edge)>,
        gates: Gates,
        index: OnceLock<NodeIndex>,
    ) -> Self {
        Self {
            open: vec![false; gates.by_door.len()].into(),
            walk: nodes.with_only(edges, gates.door_counts),
            plan: Arc::new(Plan { layout, gates: gates.by_door, index }),
        }
    }
}
