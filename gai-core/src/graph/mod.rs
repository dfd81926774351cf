//! Graphs of waypoints: where NPCs can walk, and what they cannot see.

mod cache;
mod edges;
mod frontier;
mod gated;
mod point;
mod search;
mod serial;
mod table;
mod towards;
mod waypoints;

pub use point::Point;
pub use search::Path;
pub(crate) use table::{Edge, Gate, UNGATED};
pub use towards::Towards;

use crate::{Error, ErrorKind};
use edges::{Direction, Edges};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;
use waypoints::Waypoints;

/// A waypoint, numbered from 0 in the order given to [`Graph::new`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Node(pub u32);

impl Node {
    /// Its number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Waypoints at positions of type `P`, joined by weighted one-way edges.
///
/// A graph is a [`Value`](crate::Value), and is usually held in a [`Global`](crate::Global). A
/// clone, or an [inverse](Self::inverted), shares its node numbers and is otherwise independent.
/// Queries take a `Node` or an `Option<Node>`, and treat `None` as an unknown node.
///
/// ```
/// # use gai_core::prelude::*;
/// let mut walk = Graph::new([Vec2::new(0.0, 0.0), Vec2::new(5.0, 0.0), Vec2::new(5.0, 5.0)])?;
/// walk.join(Node(0), Node(1))?.join(Node(1), Node(2))?;
/// let here = walk.node_of(Vec2::new(0.4, 0.1));
/// assert_eq!(walk.next_hop(here, Node(2)), Some(Node(1)));
///
/// // Here, one sees as far as one walks in a straight line.
/// let out_of_sight = walk.inverted();
/// assert!(out_of_sight.no_edge(here, Node(1)));
/// assert!(!out_of_sight.no_edge(here, Node(2)));
/// assert!(!out_of_sight.no_edge(here, walk.node_of(Vec2::NAN)));
/// # Ok::<(), gai_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph<P = Vec2> {
    waypoints: Arc<Waypoints<P>>,
    edges: Arc<Edges>,
}

/// Building.
impl<P: Point> Graph<P> {
    /// A graph with a node at each position, and no edges.
    ///
    /// # Errors
    ///
    /// If a coordinate is NaN or beyond the range of `f32`.
    pub fn new(positions: impl IntoIterator<Item = P>) -> Result<Self, Error> {
        let waypoints = Waypoints::new(positions.into_iter().collect())?;
        Ok(Self { waypoints: Arc::new(waypoints), edges: Arc::default() })
    }

    /// Joins two nodes both ways, at the cost of their distance.
    ///
    /// # Errors
    ///
    /// If a node is unknown.
    pub fn join(&mut self, a: Node, b: Node) -> Result<&mut Self, Error> {
        let cost = self.length(a, b)?;
        self.add_edge(a, b, cost)?.add_edge(b, a, cost)
    }

    /// Removes the edges between two nodes, both ways.
    ///
    /// # Errors
    ///
    /// If a node is unknown.
    pub fn separate(&mut self, a: Node, b: Node) -> Result<&mut Self, Error> {
        self.remove_edge(a, b)?.remove_edge(b, a)
    }

    /// Adds a one-way edge, or changes its cost.
    ///
    /// # Errors
    ///
    /// If a node is unknown, or the cost is negative, infinite or NaN.
    pub fn add_edge(
        &mut self,
        from: Node,
        to: Node,
        cost: impl Into<f64>,
    ) -> Result<&mut Self, Error> {
        self.set_edge(from, to, Some(cost.into()))
    }

    /// Removes a one-way edge, if it is there.
    ///
    /// # Errors
    ///
    /// If a node is unknown.
    pub fn remove_edge(&mut self, from: Node, to: Node) -> Result<&mut Self, Error> {
        self.set_edge(from, to, None)
    }

    /// The graph that has an edge, at the cost of its length, wherever this one has none, except
    /// from a node to itself. Its time and memory follow the edges that are stored.
    pub fn inverted(&self) -> Self {
        let mut edges = Edges::default();
        edges.complete = !self.edges.complete;
        for (from, to, cost) in self.edges.exceptions().filter(|(from, to, _)| from != to) {
            let length = self.waypoints.distance(from, to);
            edges.set(from, to, cost.is_none().then_some(length), length);
        }
        Self { waypoints: self.waypoints.clone(), edges: Arc::new(edges) }
    }

    fn set_edge(&mut self, from: Node, to: Node, cost: Option<f64>) -> Result<&mut Self, Error> {
        let length = self.length(from, to)?;
        if let Some(cost) = cost.filter(|cost| !cost.is_finite() || *cost < 0.0) {
            let (from, to) = (from.0, to.0);
            let message = format!(
                "the edge from {from} to {to} costs {cost}, but a cost must be finite and at least 0"
            );
            return Err(Error::new(ErrorKind::InvalidGraph, message));
        }
        // `abs` makes -0 sort as 0 does.
        Arc::make_mut(&mut self.edges).set(from, to, cost.map(f64::abs), length);
        Ok(self)
    }

    fn length(&self, a: Node, b: Node) -> Result<f64, Error> {
        let unknown = || {
            let message = format!(
                "there is no node {}: the graph has {} nodes, numbered from 0",
                a.max(b).0,
                self.len()
            );
            Error::new(ErrorKind::InvalidGraph, message)
        };
        self.known(a.max(b)).map(|_| self.waypoints.distance(a, b)).ok_or_else(unknown)
    }
}

/// Looking things up.
impl<P: Point> Graph<P> {
    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.waypoints.positions.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The nodes, in order.
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<P> {
        (0..self.len() as u32).map(Node)
    }

    /// Where a node is.
    pub fn position(&self, node: impl Into<Option<Node>>) -> Option<P> {
        self.known(node).map(|node| self.waypoints.positions[node.index()])
    }

    /// The node nearest to a position, and the lowest among equals. `None` if there are no nodes,
    /// or a coordinate is NaN or beyond the range of `f32`.
    pub fn node_of(&self, position: P) -> Option<Node> {
        self.waypoints.nearest(position)
    }

    /// Whether there is an edge from one node to another; `None` if either is unknown.
    #[inline]
    pub fn edge(&self, from: impl Into<Option<Node>>, to: impl Into<Option<Node>>) -> Option<bool> {
        let (from, to) = (self.known(from)?, self.known(to)?);
        Some(
            self.edges
                .exception(from, to)
                .map_or(self.edges.complete && from != to, |cost| cost.is_some()),
        )
    }

    /// Whether both nodes are known and have no edge. In a graph that joins the nodes that are out
    /// of each other's sight, this is "visible", and a lost position never is.
    #[inline]
    pub fn no_edge(&self, from: impl Into<Option<Node>>, to: impl Into<Option<Node>>) -> bool {
        self.edge(from, to) == Some(false)
    }

    /// The cost of an edge, if it is there.
    pub fn cost(&self, from: impl Into<Option<Node>>, to: impl Into<Option<Node>>) -> Option<f64> {
        let (from, to) = (self.known(from)?, self.known(to)?);
        let by_default =
            || (self.edges.complete && from != to).then(|| self.waypoints.distance(from, to));
        self.edges.exception(from, to).unwrap_or_else(by_default)
    }

    /// The nodes that a node has an edge to, in order.
    pub fn neighbours(&self, node: impl Into<Option<Node>>) -> impl Iterator<Item = Node> {
        let edges = |node| self.edges_at(node, Direction::Forwards);
        self.known(node).into_iter().flat_map(edges).map(|(to, _)| to)
    }

    /// The other ends of the edges from a known node, or else to it, with their costs.
    #[inline]
    fn edges_at(&self, node: Node, direction: Direction) -> impl Iterator<Item = (Node, f64)> {
        let (listed, everyone) = match self.edges.complete {
            false => (self.edges.table(&self.waypoints, direction).from(node), 0),
            true => (&[][..], self.len()),
        };
        let listed = listed.iter().filter(|edge| self.edges.is_free(edge.gate));
        let implied = self.nodes().take(everyone).filter_map(move |other| {
            let (from, to) = direction.orient(node, other);
            Some((other, self.cost(from, to)?))
        });
        listed.map(|edge| (edge.to, edge.cost)).chain(implied)
    }

    #[inline]
    fn known(&self, node: impl Into<Option<Node>>) -> Option<Node> {
        node.into().filter(|node| node.index() < self.len())
    }
}

impl<P: Point> Default for Graph<P> {
    fn default() -> Self {
        Self::new([]).expect("no position is wrong")
    }
}

/// Graphs are equal if they were made alike. An inverse differs from the same edges added one by one.
impl<P: PartialEq> PartialEq for Graph<P> {
    fn eq(&self, other: &Self) -> bool {
        (Arc::ptr_eq(&self.waypoints, &other.waypoints)
            || self.waypoints.positions == other.waypoints.positions)
            && (Arc::ptr_eq(&self.edges, &other.edges) || self.edges == other.edges)
    }
}

impl<P> fmt::Debug for Graph<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("nodes", &self.waypoints.positions.len())
            .finish_non_exhaustive()
    }
}
