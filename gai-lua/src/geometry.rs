//! Graphs and levels, as scripts see them. A node is its number, or nil.

use crate::convert::{Arg, Native};
use crate::sandbox;
use gai_core::glam::Vec2;
use gai_core::{Graph, Level, Node, Point};
use mlua::{Function, Result, UserData, UserDataMethods};

type Number = Option<u32>;

fn node(number: Number) -> Option<Node> {
    number.map(Node)
}

fn number(node: Option<Node>) -> Number {
    node.map(|node| node.0)
}

/// At most `count` nodes, at a step each.
fn numbers(nodes: impl Iterator<Item = Node>, count: usize) -> Result<Vec<u32>> {
    nodes.take(count).map(|node| sandbox::spend(1).map(|()| node.0)).collect()
}

pub(crate) struct GraphHandle<P>(pub Graph<P>);

impl<P: Point + Native + Send + Sync> UserData for GraphHandle<P> {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("nodeOf", |_, Self(graph), Arg(at)| Ok(number(graph.node_of(at))));
        methods
            .add_method("position", |_, Self(graph), of: Number| Ok(Arg(graph.position(node(of)))));
        methods.add_method("edge", |_, Self(graph), (from, to)| {
            Ok(graph.edge(node(from), node(to)) == Some(true))
        });
        methods.add_method("noEdge", |_, Self(graph), (from, to)| {
            Ok(graph.no_edge(node(from), node(to)))
        });
        methods
            .add_method("cost", |_, Self(graph), (from, to)| Ok(graph.cost(node(from), node(to))));
        methods.add_method("neighbours", |_, Self(graph), of| {
            numbers(graph.neighbours(node(of)), usize::MAX)
        });
        methods.add_method("path", |_, Self(graph), (from, to)| {
            Ok(path(graph.path(node(from), node(to))))
        });
        methods.add_method("nextHop", |_, Self(graph), (from, to)| {
            Ok(number(graph.next_hop(node(from), node(to))))
        });
        methods.add_method("nextHopShared", |_, Self(graph), (from, to)| {
            Ok(number(graph.towards(node(to)).next_hop(node(from))))
        });
        methods.add_method("nearest", |_, Self(graph), (from, test): (Number, Function)| {
            let mut outcome = Ok(false);
            let found = graph.nearest(node(from), |node| {
                outcome = test.call(node.0);
                !matches!(outcome, Ok(false))
            });
            outcome.map(|_| path(found))
        });
    }
}

/// The nodes with the start and the goal, and the cost.
fn path(path: Option<gai_core::Path>) -> (Option<Vec<u32>>, Option<f64>) {
    path.map(|path| (path.nodes.iter().map(|node| node.0).collect(), path.cost)).unzip()
}

pub(crate) struct LevelHandle(pub Level);

type At = Arg<Vec2>;

impl UserData for LevelHandle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("walk", |_, Self(level), ()| Ok(GraphHandle(level.walk().clone())));
        methods.add_method("nodeOf", |_, Self(level), Arg(at)| Ok(number(level.node_of(at))));
        methods
            .add_method("position", |_, Self(level), of: Number| Ok(Arg(level.position(node(of)))));
        methods.add_method("sees", |_, Self(level), (Arg(from), Arg(to))| Ok(level.sees(from, to)));
        methods.add_method("canWalk", |_, Self(level), (Arg(from), Arg(to))| {
            Ok(level.can_walk(from, to))
        });
        methods.add_method("rayCast", |_, Self(level), (Arg(from), Arg(to))| {
            Ok(level.ray_cast(from, to))
        });
        methods.add_method("nextStep", |_, Self(level), (Arg(from), Arg(to))| {
            Ok(Arg(level.next_step(from, to)))
        });
        methods.add_method(
            "coverFrom",
            |_, Self(level), (threat, from, within, count): (At, At, f32, usize)| {
                numbers(level.cover_from(threat.0, from.0, within), count)
            },
        );
        methods.add_method("firingPositions", |_, Self(level), (target, from, least, most, within, count): (At, At, f32, f32, f32, usize)| {
            numbers(level.firing_positions(target.0, from.0, least..=most, within), count)
        });
    }
}
