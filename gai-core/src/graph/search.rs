//! Searches that serve one caller.

use super::edges::Direction::Forwards;
use super::frontier::{Frontier, Visit, Visits};
use super::{Graph, Node, Point};
use std::cell::RefCell;
use std::iter::{from_fn, successors};

/// A cheapest walk between two nodes.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Path {
    /// Its nodes, with the start and the goal.
    pub nodes: Vec<Node>,
    /// The sum of its edges' costs.
    pub cost: f64,
}

impl Path {
    /// The node to head for; `None` if the walk starts at its goal.
    pub fn next_hop(&self) -> Option<Node> {
        self.nodes.get(1).copied()
    }

    /// Where it ends.
    pub fn goal(&self) -> Option<Node> {
        self.nodes.last().copied()
    }
}

impl<P: Point> Graph<P> {
    /// A cheapest walk; `None` if there is no way or a node is unknown. Among equals, the same
    /// graph always gives the same one. For many walks to one goal, see [`towards`](Self::towards).
    pub fn path(&self, from: impl Into<Option<Node>>, to: impl Into<Option<Node>>) -> Option<Path> {
        let (from, to) = (self.known(from)?, self.known(to)?);
        let (table, is_goal) = (self.edges.table(&self.waypoints, Forwards), |node| node == to);
        // On a grid, the distance by eight directions is a much closer bound than the straight one.
        if self.edges.complete || table.shortcuts.iter().any(|&gate| self.edges.is_free(gate)) {
            let rate = table.cost_per_length;
            self.search(from, is_goal, |node| rate * self.waypoints.distance(node, to))
        } else {
            self.search(from, is_goal, |node| self.waypoints.grid_distance(node, to))
        }
    }

    /// The node after `from` on the [`path`](Self::path) to `to`; `None` if there is none.
    pub fn next_hop(
        &self,
        from: impl Into<Option<Node>>,
        to: impl Into<Option<Node>>,
    ) -> Option<Node> {
        self.path(from, to)?.next_hop()
    }

    /// The walk to the node that is nearest by walking and meets `test`, which may be `from`
    /// itself. Nodes are tested in the order of [`by_distance`](Self::by_distance).
    pub fn nearest(
        &self,
        from: impl Into<Option<Node>>,
        test: impl FnMut(Node) -> bool,
    ) -> Option<Path> {
        self.search(self.known(from)?, test, |_| 0.0)
    }

    /// The nodes that can be reached, starting with `from`, each with the cost of the walk to it:
    /// nearest first, and the lowest first among equals. It searches only as far as it is read.
    pub fn by_distance(&self, from: impl Into<Option<Node>>) -> impl Iterator<Item = (Node, f64)> {
        let mut search = self.known(from).map(|from| Search::new(self.len(), from));
        from_fn(move || search.as_mut()?.0.advance(self, Forwards, |_| 0.0))
    }

    fn search(
        &self,
        from: Node,
        mut is_goal: impl FnMut(Node) -> bool,
        least_left: impl Fn(Node) -> f64,
    ) -> Option<Path> {
        let Search(frontier) = &mut Search::new(self.len(), from);
        let (goal, cost) = from_fn(|| frontier.advance(self, Forwards, &least_left))
            .find(|&(node, _)| is_goal(node))?;
        let back = |&node: &Node| (node != from).then(|| frontier.visits.of(node).came_from);
        let mut nodes: Vec<_> = successors(Some(goal), back).collect();
        nodes.reverse();
        Some(Path { nodes, cost })
    }
}

/// A visit for every node.
#[derive(Default)]
struct Dense {
    visits: Vec<Visit>,
    /// What the next search must wipe.
    written: Vec<Node>,
}

impl Visits for Dense {
    #[inline]
    fn of(&self, node: Node) -> Visit {
        self.visits[node.index()]
    }

    #[inline]
    fn set(&mut self, node: Node, visit: Visit) {
        self.visits[node.index()] = visit;
        if !visit.settled {
            self.written.push(node);
        }
    }
}

thread_local! {
    /// Kept between searches, so that one costs the nodes that it visits and not those of the graph.
    /// A stack, since the test of one search may start another.
    static SPARE: RefCell<Vec<Frontier<Dense>>> = const { RefCell::new(Vec::new()) };
}

/// How many frontiers a thread keeps, however many it once had in use together.
const MAX_SPARE: usize = 4;

/// A frontier on loan from [`SPARE`].
struct Search(Frontier<Dense>);

impl Search {
    fn new(nodes: usize, from: Node) -> Self {
        let mut frontier = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        let Dense { visits, written } = &mut frontier.visits;
        written.drain(..).for_each(|node| visits[node.index()] = Visit::UNSEEN);
        visits.resize(visits.len().max(nodes), Visit::UNSEEN);
        frontier.start(from);
        Self(frontier)
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        // A thread that is ending has no use for it.
        _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            spare.truncate(MAX_SPARE - 1);
            spare.push(std::mem::take(&mut self.0));
        });
    }
}
