//! Straight lines through a level: seeing, shooting and walking.

use super::tiles::Passing;
use super::walls::in_bounds;
use super::{Layout, Level};
use crate::graph::UNGATED;
use crate::{Error, Graph};
use glam::Vec2;

/// Straight lines.
impl Level {
    /// Whether no wall or shut door is between two positions, at any distance. It is the same both
    /// ways. Grazing a corner counts as blocked, and so does a position that is NaN or off the map.
    pub fn sees(&self, from: Vec2, to: Vec2) -> bool {
        self.is_clear(Passing::Sight, from, to)
    }

    /// Whether one can walk straight from one position to another: as [`sees`](Self::sees), but a
    /// pit is in the way too.
    pub fn can_walk(&self, from: Vec2, to: Vec2) -> bool {
        self.is_clear(Passing::Walker, from, to)
    }

    /// How far a shot at `to` flies before it meets a wall, a shut door or the edge of a tile map;
    /// `None` if it arrives. It is 0 from inside a wall or off the map, and for NaN or infinity.
    pub fn ray_cast(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let share = match &self.plan.layout {
            Layout::Tiles(tiles) => tiles.first_hit(Passing::Sight, from, to, &self.open),
            Layout::Walls(_) if !in_bounds(from) || !to.is_finite() => Some(0.0),
            Layout::Walls(walls) => walls.hits(from, to, &self.open).reduce(f64::min),
        }?;
        Some(if share > 0.0 {
            (share * from.as_dvec2().distance(to.as_dvec2())) as f32
        } else {
            0.0
        })
    }

    /// Builds the graph that joins the nodes that cannot see each other, or are more than `range`
    /// apart, so that [`no_edge`](Graph::no_edge) means "visible". It has the node numbers of
    /// [`walk`](Self::walk), and the doors as they stand now. It casts a ray for each pair in range.
    ///
    /// # Errors
    ///
    /// If `range` is negative, infinite or NaN, or takes in more than [`Self::MAX_PAIRS`] pairs.
    pub fn out_of_sight(&self, range: f32) -> Result<Graph, Error> {
        let in_sight = |a, b| self.sees(a, b).then_some(UNGATED);
        let visible = self.index().join(&self.walk, "the range of sight", range, in_sight)?;
        Ok(self.walk.with_all_but(visible))
    }

    fn is_clear(&self, who: Passing, a: Vec2, b: Vec2) -> bool {
        let [a, b] = in_order(a, b);
        match &self.plan.layout {
            Layout::Tiles(tiles) => tiles.first_hit(who, a, b, &self.open).is_none(),
            Layout::Walls(walls) => {
                in_bounds(a) && in_bounds(b) && walls.hits(a, b, &self.open).next().is_none()
            }
        }
    }
}

/// A line is always followed from the same end, so that rounding is the same both ways.
pub(super) fn in_order(a: Vec2, b: Vec2) -> [Vec2; 2] {
    if a.to_array() <= b.to_array() { [a, b] } else { [b, a] }
}
