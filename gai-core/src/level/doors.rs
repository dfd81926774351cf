//! Doors, and the edges that they block.

use super::{Layout, Level, invalid};
use crate::Error;
use crate::graph::{Gate, UNGATED};
use foldhash::HashMap;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A door of a [`Level`], numbered from 0. While it is shut, it is a wall.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Door(pub u32);

impl Door {
    /// Its number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Doors.
impl Level {
    /// Opens or shuts a door, in this level and not in its clones. Paths, sight and cover follow.
    /// It copies a few bytes for each door, and no edges.
    ///
    /// # Errors
    ///
    /// If the door is unknown.
    pub fn set_door(&mut self, door: Door, open: bool) -> Result<(), Error> {
        let gates = self.plan.gates.get(door.index()).ok_or_else(|| {
            let (door, doors) = (door.0, self.open.len());
            invalid(format!(
                "there is no door {door}: the level has {doors} doors, numbered from 0"
            ))
        })?;
        if self.is_open(door) != open {
            Arc::make_mut(&mut self.open)[door.index()] = open;
            self.walk.block(gates, !open);
        }
        Ok(())
    }

    /// Whether a door is known and open.
    pub fn is_open(&self, door: impl Into<Option<Door>>) -> bool {
        door.into().is_some_and(|door| self.open.get(door.index()) == Some(&true))
    }

    /// The door on the tile at a position. Among waypoints, the door whose middle is nearest, if
    /// that is within half of its length.
    pub fn door_at(&self, position: Vec2) -> Option<Door> {
        match &self.plan.layout {
            Layout::Tiles(tiles) => tiles.door_at(position),
            Layout::Walls(walls) => walls.door_at(position),
        }
    }

    /// The doors in order, each with its two ends, or with two opposite corners of its tile.
    pub fn doors(&self) -> impl Iterator<Item = (Door, [Vec2; 2])> {
        let ends = match &self.plan.layout {
            Layout::Tiles(tiles) => &tiles.doors,
            Layout::Walls(walls) => &walls.source.doors,
        };
        (0..).map(Door).zip(ends.iter().copied())
    }
}

/// Gives a gate to each set of doors that some edge needs open.
pub(super) struct Gates {
    known: HashMap<Vec<Door>, Gate>,
    pub by_door: Vec<Vec<Gate>>,
    /// By gate.
    pub door_counts: Vec<u32>,
}

impl Gates {
    pub fn new(doors: usize) -> Self {
        Self { known: HashMap::default(), by_door: vec![Vec::new(); doors], door_counts: vec![0] }
    }

    /// The gate of some doors, which are in order.
    pub fn of(&mut self, doors: &[Door]) -> Gate {
        if doors.is_empty() {
            return UNGATED;
        }
        *self.known.entry(doors.to_vec()).or_insert_with(|| {
            let gate = self.door_counts.len() as Gate;
            self.door_counts.push(doors.len() as u32);
            doors.iter().for_each(|door| self.by_door[door.index()].push(gate));
            gate
        })
    }
}
