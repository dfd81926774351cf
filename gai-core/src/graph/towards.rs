//! Many walks to one goal, from one search that spreads backwards from it.

use super::cache::{Shared, Sparse};
use super::edges::Direction::Backwards;
use super::frontier::{Frontier, Visit, Visits};
use super::{Graph, Node, Path, Point};
use glam::Vec2;
use std::fmt;
use std::iter::successors;
use std::sync::{Arc, PoisonError};

/// The cheapest walks to one goal, from [`Graph::towards`].
///
/// Each answer is `None` if there is no way or a node is unknown. Answers depend on the graph
/// alone, and not on who asked before. Among equal walks, they may differ from [`Graph::path`].
pub struct Towards<'a, P = Vec2> {
    graph: &'a Graph<P>,
    shared: Option<Arc<Shared>>,
}

impl<P: Point> Graph<P> {
    /// The walks to `goal`. All who ask this graph or a clone of it for one goal, on any thread,
    /// share one search, which spreads only as far as the farthest of them. The graph forgets
    /// large and idle searches when it has too many, and all of them when it is edited.
    pub fn towards(&self, goal: impl Into<Option<Node>>) -> Towards<'_, P> {
        Towards { graph: self, shared: self.known(goal).map(|goal| self.searches().to(goal)) }
    }
}

impl<P: Point> Towards<'_, P> {
    /// The node to head for; also `None` at the goal.
    pub fn next_hop(&self, from: impl Into<Option<Node>>) -> Option<Node> {
        self.read(from, hop)?
    }

    /// The cost of the walk.
    pub fn cost(&self, from: impl Into<Option<Node>>) -> Option<f64> {
        self.read(from, |visits, from| visits.of(from).cost)
    }

    /// The whole walk.
    pub fn path(&self, from: impl Into<Option<Node>>) -> Option<Path> {
        self.read(from, |visits, from| Path {
            nodes: successors(Some(from), |&node| hop(visits, node)).collect(),
            cost: visits.of(from).cost,
        })
    }

    /// Answers once `from` is settled. Nodes are settled in one order however often the search
    /// pauses, and never change afterwards, so sharing cannot show.
    fn read<T>(
        &self,
        from: impl Into<Option<Node>>,
        answer: impl Fn(&Sparse, Node) -> T,
    ) -> Option<T> {
        let (shared, from) = (self.shared.as_ref()?, self.graph.known(from)?);
        let answer =
            |visits: &Sparse| visits.of(from).cost.is_finite().then(|| answer(visits, from));
        let frontier = shared.frontier.read().unwrap_or_else(PoisonError::into_inner);
        if frontier.visits.of(from).settled {
            return answer(&frontier.visits);
        }
        drop(frontier);

        let mut frontier = shared.frontier.write().unwrap_or_else(PoisonError::into_inner);
        let before = frontier.visits.len();
        if !frontier.visits.of(from).settled && !self.spread(&mut frontier, shared.goal, from) {
            // The search will never come here, so the next to ask can be told at once.
            frontier.visits.set(from, Visit { settled: true, ..Visit::UNSEEN });
        }
        let (found, growth) = (answer(&frontier.visits), frontier.visits.len() - before);
        drop(frontier);
        self.graph.searches().grew(shared, growth);
        found
    }

    /// Whether the search reaches `from`.
    fn spread(&self, frontier: &mut Frontier<Sparse>, goal: Node, from: Node) -> bool {
        let mut steps = 0_usize;
        while let Some((node, _)) = frontier.advance(self.graph, Backwards, |_| 0.0) {
            if node == from {
                return true;
            }
            steps += 1;
            // Without this, one who is locked in a room would cost the whole graph for each goal.
            if steps >= 512 && steps.is_power_of_two() && self.is_shut_in(from, goal, steps / 16) {
                break;
            }
        }
        false
    }

    /// Whether fewer than `room` nodes can be reached from `from`, and `goal` is not among them.
    fn is_shut_in(&self, from: Node, goal: Node, room: usize) -> bool {
        let mut reached = self.graph.by_distance(from).zip(1..);
        reached.all(|((node, _), count)| node != goal && count < room)
    }
}

fn hop(visits: &Sparse, from: Node) -> Option<Node> {
    Some(visits.of(from).came_from).filter(|&next| next != from)
}

impl<P> fmt::Debug for Towards<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let goal = self.shared.as_ref().map(|shared| shared.goal);
        f.debug_struct("Towards").field("goal", &goal).finish_non_exhaustive()
    }
}
