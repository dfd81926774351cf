//! Finding the nodes near a point, and near each other.

use super::{Level, invalid};
use crate::graph::{Edge, Gate};
use crate::{Error, Graph, Node};
use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

pub(super) struct NodeIndex(RTree<GeomWithData<[f64; 2], Node>>);

/// A position as rstar takes it.
pub(super) fn point(position: Vec2) -> [f64; 2] {
    position.as_dvec2().to_array()
}

fn placed(graph: &Graph) -> impl Iterator<Item = (Node, Vec2)> {
    graph.nodes().filter_map(|node| Some((node, graph.position(node)?)))
}

impl NodeIndex {
    pub fn new(graph: &Graph) -> Self {
        let nodes = placed(graph).map(|(node, at)| GeomWithData::new(point(at), node));
        Self(RTree::bulk_load(nodes.collect()))
    }

    /// The lowest of the nearest nodes that meet `test`, trying at most `tries`.
    pub fn nearest(&self, to: Vec2, tries: usize, test: impl Fn(Node) -> bool) -> Option<Node> {
        let mut nodes = self.0.nearest_neighbor_iter_with_distance_2(point(to)).take(tries);
        let (first, least) = nodes.find(|(node, _)| test(node.data))?;
        let ties = nodes.take_while(|&(_, distance)| distance == least).map(|(node, _)| node.data);
        ties.filter(|&node| node < first.data && test(node)).min().or(Some(first.data))
    }

    pub fn within(&self, range: f32, of: Vec2) -> impl Iterator<Item = Node> {
        let range = f64::from(range);
        self.0.locate_within_distance(point(of), range * range).map(|node| node.data)
    }

    /// Edges both ways between the nodes within `range` of each other to which `gate` gives one.
    pub fn join(
        &self,
        graph: &Graph,
        range_name: &str,
        range: f32,
        mut gate: impl FnMut(Vec2, Vec2) -> Option<Gate>,
    ) -> Result<Vec<(Node, Edge)>, Error> {
        if !(0.0..f32::INFINITY).contains(&range) {
            return Err(invalid(format!(
                "{range_name} must be finite and at least 0, not {range}"
            )));
        }
        let pairs = || {
            placed(graph).flat_map(move |(a, at)| {
                self.within(range, at).filter(move |&b| a < b).map(move |b| (a, b))
            })
        };
        // Counting is far quicker than casting rays, so a refusal comes soon.
        if pairs().nth(Level::MAX_PAIRS).is_some() {
            return Err(invalid(format!(
                "more than {} pairs of nodes are within {range} of each other; lower {range_name}",
                Level::MAX_PAIRS
            )));
        }
        let edges = pairs().filter_map(|(a, b)| {
            let (gate, cost) =
                (gate(graph.position(a)?, graph.position(b)?)?, graph.distance(a, b));
            Some([(a, Edge { to: b, gate, cost }), (b, Edge { to: a, gate, cost })])
        });
        Ok(edges.flatten().collect())
    }
}
