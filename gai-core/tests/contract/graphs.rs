//! Rule 24: graphs.

use super::*;
use proptest::prelude::*;

fn line(nodes: u32) -> Graph {
    let mut graph = Graph::new((0..nodes).map(|x| Vec2::new(x as f32, 0.0))).unwrap();
    (1..nodes).for_each(|node| _ = graph.join(Node(node - 1), Node(node)).unwrap());
    graph
}

#[test]
fn rule_24_a_lost_position_or_an_unknown_node_is_never_visible() {
    let out_of_sight = line(3).inverted();
    assert!(out_of_sight.no_edge(Node(0), Node(0)) && out_of_sight.no_edge(Node(0), Node(1)));
    assert_eq!(out_of_sight.edge(Node(0), Node(2)), Some(true));
    for lost in
        [out_of_sight.node_of(Vec2::NAN), out_of_sight.node_of(Vec2::INFINITY), Some(Node(3))]
    {
        assert!(!out_of_sight.no_edge(Node(0), lost) && !out_of_sight.no_edge(lost, lost));
        assert_eq!((out_of_sight.edge(lost, Node(0)), out_of_sight.path(lost, lost)), (None, None));
        assert_eq!(out_of_sight.neighbours(lost).count(), 0);
        assert_eq!(out_of_sight.by_distance(lost).count(), 0);
        assert_eq!(out_of_sight.towards(lost).cost(Node(0)), None);
        assert_eq!(out_of_sight.towards(Node(0)).path(lost), None);
    }
    assert_eq!(Graph::default().node_of(Vec2::ZERO), None);
}

#[test]
fn rule_24_derived_graphs_are_independent_and_a_large_inverse_is_cheap() {
    let walk = line(100_000);
    let (mut door_shut, inverse) = (walk.clone(), walk.inverted());
    assert_eq!(door_shut.next_hop(Node(0), Node(9)), Some(Node(1)));
    door_shut.separate(Node(5), Node(6)).unwrap();
    assert_eq!(
        (door_shut.path(Node(0), Node(9)), walk.path(Node(0), Node(9)).unwrap().cost),
        (None, 9.0)
    );
    assert_eq!(
        inverse.neighbours(Node(2)).take(3).collect::<Vec<_>>(),
        [Node(0), Node(4), Node(5)]
    );
    assert!(inverse.inverted() == walk && door_shut != walk);
}

#[test]
fn rule_24_bad_graphs_are_errors() {
    let mut graph = line(2);
    assert!(graph.join(Node(0), Node(2)).unwrap_err().to_string().contains("no node 2"));
    for cost in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(
            graph.add_edge(Node(0), Node(1), cost).unwrap_err().to_string().contains("at least 0")
        );
    }
    assert!(Graph::new([Vec3::ZERO, Vec3::NAN]).unwrap_err().to_string().contains("node 1"));
    let json = r#"{"nodes": [[0, 0]], "complete": false, "edges": [[0, 1, 1]]}"#;
    assert!(serde_json::from_str::<Graph>(json).is_err());
    assert_eq!(graph, line(2));
}

#[test]
fn rule_24_a_search_may_start_another() {
    let walk = line(9);
    let found = walk.nearest(Node(0), |node| walk.path(node, Node(8)).unwrap().cost < 3.5).unwrap();
    assert_eq!((found.goal(), found.nodes.len()), (Some(Node(5)), 6));
}

#[test]
fn rule_24_an_edit_drops_the_shared_searches_of_that_graph_alone() {
    let mut walk = line(5_000);
    assert_eq!(walk.towards(Node(0)).cost(Node(4_999)), Some(4_999.0));
    let before = walk.clone();
    walk.remove_edge(Node(4_990), Node(4_989)).unwrap();
    assert_eq!(walk.towards(Node(0)).cost(Node(4_999)), None);
    assert_eq!(walk.towards(Node(0)).cost(Node(4_989)), Some(4_989.0));
    assert_eq!(before.towards(Node(0)).cost(Node(4_999)), Some(4_999.0));
    walk.add_edge(Node(4_990), Node(0), 1).unwrap();
    assert_eq!(walk.towards(Node(0)).cost(Node(4_999)), Some(10.0));
}

const NODES: usize = 9;

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn rule_24_queries_match_a_matrix(
        points in prop::collection::vec(prop::array::uniform3(0..4_u8), NODES),
        flat: bool,
        // An edge with a cost, its removal, or with `None` an inversion.
        edits in prop::collection::vec(
            prop::option::weighted(0.93, (0..NODES, 0..NODES, prop::option::weighted(0.7, 0..9_u8))),
            0..40,
        ),
        probe in prop::array::uniform3(0..5_u8),
    ) {
        let point = |[x, y, z]: [u8; 3]| Vec3::new(x.into(), y.into(), if flat { 0.0 } else { z.into() });
        let points: Vec<_> = points.into_iter().map(point).collect();
        let node = |index: usize| Node(index as u32);
        let mut graph = Graph::new(points.clone()).unwrap();
        let mut costs = [[None::<f64>; NODES]; NODES];
        let pairs = || (0..NODES).flat_map(|a| (0..NODES).map(move |b| (a, b)));
        for edit in edits {
            match edit {
                Some((a, b, Some(cost))) => drop(graph.add_edge(node(a), node(b), cost).unwrap()),
                Some((a, b, None)) => drop(graph.remove_edge(node(a), node(b)).unwrap()),
                None => graph = graph.inverted(),
            }
            match edit {
                Some((a, b, cost)) => costs[a][b] = cost.map(f64::from),
                None => pairs().for_each(|(a, b)| {
                    let length = points[a].as_dvec3().distance(points[b].as_dvec3());
                    costs[a][b] = (a != b && costs[a][b].is_none()).then_some(length);
                }),
            }
        }
        let copy: Graph<Vec3> = serde_json::from_str(&serde_json::to_string(&graph).unwrap()).unwrap();
        prop_assert_eq!(&copy, &graph);

        let mut walks = costs.map(|row| row.map(|cost| cost.unwrap_or(f64::INFINITY)));
        (0..NODES).for_each(|a| walks[a][a] = 0.0);
        for via in 0..NODES {
            pairs().for_each(|(a, b)| walks[a][b] = walks[a][b].min(walks[a][via] + walks[via][b]));
        }
        let close = |found: Option<f64>, expected: f64| {
            found.map_or(expected.is_infinite(), |found| (found - expected).abs() < 1e-9)
        };
        let walk = |path: &gai_core::Path| -> f64 {
            path.nodes.windows(2).map(|hop| costs[hop[0].index()][hop[1].index()].unwrap()).sum()
        };
        for (a, b) in pairs() {
            prop_assert_eq!(graph.cost(node(a), node(b)), costs[a][b]);
            prop_assert_eq!(graph.edge(node(a), node(b)), Some(costs[a][b].is_some()));
            prop_assert_eq!(graph.neighbours(node(a)).any(|to| to == node(b)), costs[a][b].is_some());
            let path = graph.path(node(a), node(b));
            let walked = path.as_ref().map(walk);
            prop_assert!(close(walked, walks[a][b]) && close(path.map(|path| path.cost), walks[a][b]));
            let towards = graph.towards(node(b));
            let shared = towards.path(node(a));
            prop_assert!(close(shared.as_ref().map(walk), walks[a][b]));
            prop_assert!(close(towards.cost(node(a)), walks[a][b]));
            prop_assert_eq!(towards.next_hop(node(a)), shared.and_then(|path| path.next_hop()));
            let listed = graph.by_distance(node(a)).find(|&(to, _)| to == node(b));
            prop_assert!(close(listed.map(|(_, cost)| cost), walks[a][b]));
            let nearest = graph.nearest(node(a), |to| to.index() >= b).map(|path| path.cost);
            prop_assert!(close(nearest, walks[a][b..].iter().copied().fold(f64::INFINITY, f64::min)));
        }
        let nearest = (0..NODES).min_by_key(|&i| points[i].distance_squared(point(probe)) as u32);
        prop_assert_eq!(graph.node_of(point(probe)), nearest.map(node));
    }
}
