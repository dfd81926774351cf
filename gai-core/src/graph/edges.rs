//! The edges of a graph, stored as exceptions to "none" or to "all".
//!
//! So the inverse of a sparse graph is as small as the graph itself.

use super::Node;
use super::cache::Searches;
use super::table::{Edge, Gate, Table, UNGATED};
use super::waypoints::Waypoints;
use petgraph::graphmap::DiGraphMap;
use std::sync::{Arc, OnceLock};

/// Whether a search follows edges, or goes against them.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Forwards,
    Backwards,
}

#[derive(Default)]
pub(super) struct Edges {
    /// Whether two different nodes without an exception are joined, at the cost of their distance.
    pub complete: bool,
    /// The cost of an edge that is there, or `None` for one that is not.
    edited: DiGraphMap<Node, Option<f64>>,
    /// A level's exceptions, which are the same both ways. They stand in for `edited` until an edit.
    packed: Option<Arc<Table>>,
    /// For each gate of `packed`, how many things block it.
    blockers: Vec<u32>,
    /// `edited` in each direction. Built when first asked, and dropped by an edit.
    tables: [OnceLock<Table>; 2],
    /// Dropped by an edit.
    pub searches: OnceLock<Searches>,
}

impl Edges {
    pub fn packed(table: Table, complete: bool, blockers: Vec<u32>) -> Self {
        Self { complete, packed: Some(Arc::new(table)), blockers, ..Self::default() }
    }

    /// `Some(None)` for an edge that was removed from a complete graph.
    #[inline]
    pub fn exception(&self, from: Node, to: Node) -> Option<Option<f64>> {
        match &self.packed {
            Some(table) => self.unpack(table.find(from, to)?),
            None => self.edited.edge_weight(from, to).copied(),
        }
    }

    pub fn exceptions(&self) -> impl Iterator<Item = (Node, Node, Option<f64>)> {
        let packed = self.packed.iter().flat_map(|table| table.all());
        let packed = packed.filter_map(|(from, edge)| Some((from, edge.to, self.unpack(edge)?)));
        packed.chain(self.edited.all_edges().map(|(from, to, &cost)| (from, to, cost)))
    }

    #[inline]
    fn unpack(&self, edge: Edge) -> Option<Option<f64>> {
        self.is_free(edge.gate).then_some((!self.complete).then_some(edge.cost))
    }

    #[inline]
    pub fn is_free(&self, gate: Gate) -> bool {
        gate == UNGATED || self.blockers[gate as usize] == 0
    }

    /// Adds a blocker to each gate, or takes one away.
    pub fn block(&mut self, gates: &[Gate], blocked: bool) {
        self.searches.take();
        for &gate in gates {
            let blockers = &mut self.blockers[gate as usize];
            *blockers = if blocked { *blockers + 1 } else { *blockers - 1 };
        }
    }

    /// Stores nothing that is the rule anyway, so that equal graphs have equal exceptions.
    pub fn set(&mut self, from: Node, to: Node, cost: Option<f64>, length: f64) {
        if self.packed.is_some() {
            let edited = self.exceptions().collect();
            *self = Self { complete: self.complete, edited, ..Self::default() };
        }
        (self.tables, self.searches) = Default::default();
        if cost == (self.complete && from != to).then_some(length) {
            self.edited.remove_edge(from, to);
        } else {
            self.edited.add_edge(from, to, cost);
        }
    }

    #[inline]
    pub fn table<P>(&self, waypoints: &Waypoints<P>, direction: Direction) -> &Table {
        let pack = || {
            let edges = self.exceptions().filter_map(|(from, to, cost)| {
                let (from, to) = direction.orient(from, to);
                Some((from, Edge { to, gate: UNGATED, cost: cost? }))
            });
            Table::new(waypoints, edges.collect())
        };
        self.packed.as_deref().unwrap_or_else(|| self.tables[direction as usize].get_or_init(pack))
    }
}

impl Direction {
    #[inline]
    pub fn orient(self, a: Node, b: Node) -> (Node, Node) {
        match self {
            Self::Forwards => (a, b),
            Self::Backwards => (b, a),
        }
    }
}

/// Edges are only cloned to be edited, so what an edit drops is left behind.
impl Clone for Edges {
    fn clone(&self) -> Self {
        Self {
            complete: self.complete,
            edited: self.edited.clone(),
            packed: self.packed.clone(),
            blockers: self.blockers.clone(),
            ..Self::default()
        }
    }
}

impl PartialEq for Edges {
    fn eq(&self, other: &Self) -> bool {
        self.complete == other.complete
            && self.exceptions().all(|(from, to, cost)| other.exception(from, to) == Some(cost))
            && self.exceptions().count() == other.exceptions().count()
    }
}
