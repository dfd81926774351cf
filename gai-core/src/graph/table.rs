//! Edges sorted and packed for searching.

use super::Node;
use super::waypoints::Waypoints;

/// Edges that share a gate are blocked and freed together, without touching the table.
pub(crate) type Gate = u32;

/// The gate of an edge that is never blocked.
pub(crate) const UNGATED: Gate = 0;

/// An edge, as seen from the node where it starts.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub to: Node,
    pub gate: Gate,
    pub cost: f64,
}

#[derive(Clone)]
pub(super) struct Table {
    /// For each node, where its edges start; and then where the last one's end.
    starts: Vec<usize>,
    edges: Vec<Edge>,
    /// No edge costs less than this times its length.
    pub cost_per_length: f64,
    /// The gates of the edges that cost less than moving as on a grid would, in order.
    pub shortcuts: Vec<Gate>,
}

impl Table {
    pub fn new<P>(waypoints: &Waypoints<P>, mut all: Vec<(Node, Edge)>) -> Self {
        all.sort_unstable_by_key(|(from, edge)| (*from, edge.to));
        let nodes = waypoints.positions.len();
        let (mut starts, mut cost_per_length, mut shortcuts) = (vec![0; nodes + 1], 1.0, vec![]);
        for &(from, Edge { to, gate, cost }) in &all {
            starts[from.index() + 1] += 1;
            // `min` passes over the NaN of a free edge between two nodes in one place.
            cost_per_length = f64::min(cost_per_length, cost / waypoints.distance(from, to));
            if cost < waypoints.grid_distance(from, to) && shortcuts.last() != Some(&gate) {
                shortcuts.push(gate);
            }
        }
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        shortcuts.sort_unstable();
        shortcuts.dedup();
        let edges = all.iter().map(|&(_, edge)| edge).collect();
        Self { starts, edges, cost_per_length, shortcuts }
    }

    /// The edges that start at a known node, by their other end.
    #[inline]
    pub fn from(&self, node: Node) -> &[Edge] {
        &self.edges[self.starts[node.index()]..self.starts[node.index() + 1]]
    }

    #[inline]
    pub fn find(&self, from: Node, to: Node) -> Option<Edge> {
        let edges = self.from(from);
        edges.binary_search_by_key(&to, |edge| edge.to).ok().map(|index| edges[index])
    }

    pub fn all(&self) -> impl Iterator<Item = (Node, Edge)> {
        let nodes = (0..self.starts.len() as u32 - 1).map(Node);
        nodes.flat_map(|from| self.from(from).iter().map(move |&edge| (from, edge)))
    }
}
