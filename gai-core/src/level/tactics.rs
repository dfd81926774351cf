//! Where to go in a level: the next step, cover and firing positions.

use super::{Layout, Level};
use crate::{Node, Towards};
use glam::Vec2;
use std::ops::RangeInclusive;

/// Where to go.
impl Level {
    /// The point to head for now, on the way to `to`; `None` if there is no way.
    ///
    /// It is `to` itself once that can be walked to in a straight line, and until then a node that
    /// can. Asking again from anywhere on that line, up to the point, leads to `to`. All who head for
    /// one node share a search, by [`Graph::towards`](crate::Graph::towards).
    ///
    /// On a tile map, an end that is in an obstacle stands for its [node](Self::node_of), so one who
    /// is caught in a door that shuts steps out of it.
    pub fn next_step(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        if self.can_walk(from, to) {
            return Some(to);
        }
        let (start, towards) = (self.node_of(from)?, self.walk.towards(self.node_of(to)));
        let node = match &self.plan.layout {
            Layout::Tiles(_) => self.next_tile(from, start, &towards),
            Layout::Walls(walls) => self
                .best_waypoint(from, walls.source.max_edge, &towards)
                .or_else(|| towards.cost(start).map(|_| start)),
        };
        self.position(node)
    }

    /// Each tile on the line to the next hop is nearer to the goal than this one.
    fn next_tile(&self, from: Vec2, start: Node, towards: &Towards) -> Option<Node> {
        let hop = towards.next_hop(start).filter(|&hop| self.can_walk(from, self.place(hop)));
        hop.or_else(|| towards.cost(start).map(|_| start))
    }

    /// The waypoint in reach that makes the whole walk shortest. That length falls with every step,
    /// whereas the hop from the nearest waypoint can lead back to where one came from.
    fn best_waypoint(&self, from: Vec2, reach: f32, towards: &Towards) -> Option<Node> {
        let walks = self.index().within(reach, from).filter_map(|node| {
            let at = self.place(node);
            let left = (at != from && self.can_walk(from, at)).then(|| towards.cost(node))??;
            let whole = from.as_dvec2().distance(at.as_dvec2()) + left;
            Some((whole.to_bits(), left.to_bits(), node))
        });
        walks.min().map(|(.., node)| node)
    }

    /// The nodes that `threat` does not [see](Self::sees), up to a walk of `within` from the node of
    /// `from`: nearest by walking first, and the lowest first among equals. It searches only as far
    /// as it is read.
    pub fn cover_from(&self, threat: Vec2, from: Vec2, within: f32) -> impl Iterator<Item = Node> {
        self.nearby(from, within, move |at| !self.sees(threat, at))
    }

    /// The nodes that see `target` and whose distance from it is in `range`. They are found and
    /// ordered as for [`cover_from`](Self::cover_from).
    pub fn firing_positions(
        &self,
        target: Vec2,
        from: Vec2,
        range: RangeInclusive<f32>,
        within: f32,
    ) -> impl Iterator<Item = Node> {
        self.nearby(from, within, move |at| {
            range.contains(&at.distance(target)) && self.sees(at, target)
        })
    }

    fn nearby(
        &self,
        from: Vec2,
        within: f32,
        test: impl Fn(Vec2) -> bool,
    ) -> impl Iterator<Item = Node> {
        let nodes = self.walk.by_distance(self.node_of(from));
        let near = nodes.take_while(move |&(_, cost)| cost <= within.into()).map(|(node, _)| node);
        near.filter(move |&node| test(self.place(node)))
    }
}
