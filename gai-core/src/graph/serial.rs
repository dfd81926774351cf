//! A graph's serde form.

use super::{Graph, Node, Point};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Graph")]
struct Form<P> {
    nodes: Vec<P>,
    /// Whether nodes are joined unless `edges` says otherwise.
    complete: bool,
    /// From, to, and the cost; without a cost, there is no such edge.
    edges: Vec<(Node, Node, Option<f64>)>,
}

impl<P: Point + Serialize> Serialize for Graph<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut edges: Vec<_> = self.edges.exceptions().collect();
        edges.sort_unstable_by_key(|&(from, to, _)| (from, to));
        let nodes = self.waypoints.positions.clone();
        Form { nodes, complete: self.edges.complete, edges }.serialize(serializer)
    }
}

impl<'de, P: Point + Deserialize<'de>> Deserialize<'de> for Graph<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Form { nodes, complete, edges } = Form::deserialize(deserializer)?;
        let mut graph = Graph::new(nodes).map_err(D::Error::custom)?;
        Arc::make_mut(&mut graph.edges).complete = complete;
        for (from, to, cost) in edges {
            graph.set_edge(from, to, cost).map_err(D::Error::custom)?;
        }
        Ok(graph)
    }
}
