//! Paths through rooms with doorways, and among scattered waypoints.

use crate::timing::{beside, rng, time};
use gai_core::Tile;
use gai_core::prelude::*;
use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};
use std::time::Duration;

/// Rooms of 15 by 15 tiles, with a doorway in each wall.
fn rooms(side: u32) -> Level {
    let is_wall = |x: u32, y: u32| {
        (x.is_multiple_of(16) && y % 16 != 8) || (y.is_multiple_of(16) && x % 16 != 8)
    };
    Level::from_tiles(side, side, 1.0, |x, y| if is_wall(x, y) { Tile::Wall } else { Tile::Floor })
        .unwrap()
}

fn scattered(count: usize) -> Level {
    let (mut rng, side) = (rng(), (count as f32).sqrt());
    let mut point = || Vec2::new(rng.random_range(0.0..side), rng.random_range(0.0..side));
    let waypoints: Vec<_> = (0..count).map(|_| point()).collect();
    let walls: Vec<_> =
        (0..count / 40).map(|_| point()).map(|at| [at, at + Vec2::new(3.0, 1.0)]).collect();
    Level::from_waypoints(waypoints, walls, [], 1.8).unwrap()
}

pub fn run() {
    for (what, level) in [
        ("rooms", rooms(34)),
        ("rooms", rooms(337)),
        ("scattered", scattered(1000)),
        ("scattered", scattered(100_000)),
    ] {
        let (walk, mut rng) = (level.walk(), rng());
        let mut peer = DiGraph::<Vec2, f64>::new();
        walk.nodes().for_each(|node| _ = peer.add_node(walk.position(node).unwrap()));
        for (from, to) in
            walk.nodes().flat_map(|from| walk.neighbours(from).map(move |to| (from, to)))
        {
            peer.add_edge(from.0.into(), to.0.into(), walk.cost(from, to).unwrap());
        }
        // On tiles the peer gets the same tight estimate as gai finds for itself.
        let least = |way: gai_core::glam::DVec2| match what {
            "rooms" => way.abs().max_element() + way.abs().min_element() * (2_f64.sqrt() - 1.0),
            _ => way.length(),
        };
        let by_peer = |from: Node, to: Node| {
            let goal = NodeIndex::new(to.index());
            let left = |node: NodeIndex| least(peer[node].as_dvec2() - peer[goal].as_dvec2());
            astar(&peer, from.0.into(), |node| node == goal, |edge| *edge.weight(), left)
                .map_or(0.0, |(cost, _)| cost)
        };
        let mut node = || Node(rng.random_range(0..walk.len() as u32));
        let cost = |path: Option<gai_core::Path>| path.map_or(0.0, |path| path.cost);

        let pairs: Vec<_> = (0..200).map(|_| (node(), node())).collect();
        walk.path(pairs[0].0, pairs[0].1);
        let (gai, others) = compare(&pairs, |from, to| cost(walk.path(from, to)), by_peer);
        beside(&format!("{what}: one path"), walk.len(), gai / 200, "astar", others / 200);

        let goal = node();
        let pairs: Vec<_> = (0..1000).map(|_| (node(), goal)).collect();
        let (gai, others) = compare(&pairs, |from, to| cost(walk.towards(to).path(from)), by_peer);
        beside(&format!("{what}: 1,000 paths to one goal"), walk.len(), gai, "astar", others);
    }
}

/// Each one's time for all pairs, once they are seen to agree on the costs.
fn compare(
    pairs: &[(Node, Node)],
    gai: impl Fn(Node, Node) -> f64,
    peer: impl Fn(Node, Node) -> f64,
) -> (Duration, Duration) {
    let mut totals = [0.0; 2];
    let times = (
        time(|| totals[0] = pairs.iter().map(|&(from, to)| gai(from, to)).sum()),
        time(|| totals[1] = pairs.iter().map(|&(from, to)| peer(from, to)).sum()),
    );
    assert!((totals[0] - totals[1]).abs() < 1e-6 * totals[0], "{totals:?}");
    times
}
