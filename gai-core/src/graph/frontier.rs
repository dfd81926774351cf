//! A search that can be paused: A*, which without a goal to aim for is Dijkstra's algorithm.

use super::edges::Direction;
use super::{Graph, Node, Point};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What a search knows of a node.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub cost: f64,
    /// The node where the search starts comes from itself.
    pub came_from: Node,
    /// Whether the other fields are final.
    pub settled: bool,
}

impl Visit {
    pub const UNSEEN: Self = Self { cost: f64::INFINITY, came_from: Node(0), settled: false };
}

/// Where a search keeps its visits.
pub(super) trait Visits {
    /// [`Visit::UNSEEN`] at first.
    fn of(&self, node: Node) -> Visit;
    fn set(&mut self, node: Node, visit: Visit);
}

#[derive(Default)]
pub(super) struct Frontier<V> {
    pub visits: V,
    open: BinaryHeap<Reverse<u128>>,
    /// Scratch space for the neighbours to which a cheaper way was just found.
    improved: Vec<(Node, f64)>,
}

impl<V: Visits> Frontier<V> {
    pub fn start(&mut self, from: Node) {
        self.visits.set(from, Visit { cost: 0.0, came_from: from, settled: false });
        self.open.clear();
        self.open.push(rank(0.0, 0.0, from));
    }

    /// Settles the most promising node, and gives it with its cost.
    #[inline]
    pub fn advance<P: Point>(
        &mut self,
        graph: &Graph<P>,
        direction: Direction,
        least_left: impl Fn(Node) -> f64,
    ) -> Option<(Node, f64)> {
        let (node, so_far) = loop {
            let node = Node(self.open.pop()?.0 as u32);
            let visit = self.visits.of(node);
            if !visit.settled {
                self.visits.set(node, Visit { settled: true, ..visit });
                break (node, visit.cost);
            }
        };
        let Self { visits, open, improved } = self;
        // Whether an edge improves on its end is a coin toss, so each is stored and only some are kept.
        let kept = graph.edges_at(node, direction).fold(0, |kept, (next, step)| {
            // A sum of huge costs stays below that of an unseen node.
            let (visit, cost) = (visits.of(next), (so_far + step).min(f64::MAX));
            match improved.get_mut(kept) {
                Some(slot) => *slot = (next, cost),
                None => improved.push((next, cost)),
            }
            kept + usize::from((cost < visit.cost) & !visit.settled)
        });
        open.extend(improved[..kept].iter().map(|&(next, cost)| {
            visits.set(next, Visit { cost, came_from: node, settled: false });
            rank(cost, least_left(next), next)
        }));
        Some((node, so_far))
    }
}

/// Lowest estimate first, then nearest to the goal, which spares A* the many equal walks across an
/// open grid, then lowest node. The bits of a number that is not negative sort as the number does.
#[inline]
fn rank(cost: f64, left: f64, node: Node) -> Reverse<u128> {
    let (total, left) = ((cost + left).to_bits(), (left as f32).to_bits());
    Reverse(u128::from(total) << 64 | u128::from(left) << 32 | u128::from(node.0))
}
