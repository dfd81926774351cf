//! Graphs that a level builds in one go, and whose edges its doors block.
//!
//! Their edges must be listed both ways, at the same cost and with the same gate.

use super::edges::Edges;
use super::table::{Edge, Gate, Table};
use super::{Graph, Node};
use std::sync::Arc;

impl Graph {
    /// The same nodes with these edges. `blockers` tells for each gate how many things block it.
    pub(crate) fn with_only(&self, edges: Vec<(Node, Edge)>, blockers: Vec<u32>) -> Self {
        self.with(Edges::packed(Table::new(&self.waypoints, edges), false, blockers))
    }

    /// The same nodes with every edge but these, which are ungated and cost their length.
    pub(crate) fn with_all_but(&self, edges: Vec<(Node, Edge)>) -> Self {
        self.with(Edges::packed(Table::new(&self.waypoints, edges), true, Vec::new()))
    }

    fn with(&self, edges: Edges) -> Self {
        Self { waypoints: self.waypoints.clone(), edges: Arc::new(edges) }
    }

    /// Adds a blocker to each gate, or takes one away. It copies no edges.
    pub(crate) fn block(&mut self, gates: &[Gate], blocked: bool) {
        Arc::make_mut(&mut self.edges).block(gates, blocked);
    }

    /// The straight distance between two known nodes.
    pub(crate) fn distance(&self, a: Node, b: Node) -> f64 {
        self.waypoints.distance(a, b)
    }

    /// The distance between two known nodes for one who moves in eight directions.
    pub(crate) fn grid_distance(&self, a: Node, b: Node) -> f64 {
        self.waypoints.grid_distance(a, b)
    }
}
