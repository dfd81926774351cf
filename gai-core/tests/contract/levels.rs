//! Levels, against naive models. Rules 13, 15, 23 and 24 hold for them too.

use super::*;
use gai_core::{Door, ErrorKind, Tile};
use glam::IVec2;
use proptest::prelude::*;

const SIDE: i32 = 7;
/// Probes lie on a lattice this much finer than the tiles, so that many meet a corner exactly.
const FINE: i32 = 4;

fn at(fine: IVec2) -> Vec2 {
    fine.as_vec2() / FINE as f32
}

fn spot() -> impl Strategy<Value = IVec2> + Clone {
    (0..SIDE * FINE, 0..SIDE * FINE).prop_map(IVec2::from)
}

fn with_doors(mut level: Level, edits: Vec<(usize, bool)>) -> Level {
    let doors: Vec<_> = level.doors().map(|(door, _)| door).collect();
    for (door, open) in edits.into_iter().filter(|_| !doors.is_empty()) {
        // A search that the edit must drop.
        level.walk().towards(Node(0)).cost(level.walk().nodes().last());
        level.set_door(doors[door % doors.len()], open).unwrap();
    }
    level
}

fn edits() -> impl Strategy<Value = Vec<(usize, bool)>> {
    prop::collection::vec((0..12_usize, prop::bool::weighted(0.7)), 0..12)
}

fn tiled() -> impl Strategy<Value = Level> {
    let tile = prop_oneof![
        13 => Just(Tile::Floor), 3 => Just(Tile::Wall), 3 => Just(Tile::Door), 1 => Just(Tile::Pit)
    ];
    (prop::collection::vec(tile, (SIDE * SIDE) as usize), edits()).prop_map(|(tiles, edits)| {
        let tile = |x, y| tiles[(y * SIDE as u32 + x) as usize];
        with_doors(Level::from_tiles(SIDE as u32, SIDE as u32, 1.0, tile).unwrap(), edits)
    })
}

const MAX_EDGE: f32 = 3.0;

fn walled() -> impl Strategy<Value = Level> {
    let segments = || prop::collection::vec(prop::array::uniform2(spot().prop_map(at)), 0..4);
    (prop::collection::vec(spot().prop_map(at), 1..30), segments(), segments(), edits()).prop_map(
        |(waypoints, walls, doors, edits)| {
            with_doors(Level::from_waypoints(waypoints, walls, doors, MAX_EDGE).unwrap(), edits)
        },
    )
}

fn any_level() -> impl Strategy<Value = Level> {
    prop_oneof![tiled(), walled()]
}

fn nodes(level: &Level) -> impl Iterator<Item = (Node, Vec2)> {
    level.walk().nodes().map(|node| (node, level.position(node).unwrap()))
}

fn copy<T: gai_core::Value>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// The tile at a position, with a door as what it now amounts to.
fn ground(level: &Level, position: Vec2) -> Tile {
    match level.tile(position.x as u32, position.y as u32).unwrap() {
        Tile::Door if level.is_open(level.door_at(position)) => Tile::Floor,
        Tile::Door => Tile::Wall,
        tile => tile,
    }
}

/// In whole numbers, so that it is exact.
fn touch(first: [Vec2; 2], second: [Vec2; 2]) -> bool {
    let [[a, b], [c, d]] = [first, second].map(|ends| ends.map(|end| (end * 4.0).as_ivec2()));
    let turn = |a: IVec2, b: IVec2, c: IVec2| (b - a).perp_dot(c - a).signum();
    let on = |a: IVec2, b: IVec2, c: IVec2| turn(a, b, c) == 0 && (a - c).dot(b - c) <= 0;
    (turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0)
        || [on(a, b, c), on(a, b, d), on(c, d, a), on(c, d, b)].contains(&true)
}

/// Whether a line touches no wall, no shut door, and no side of a tile that `stops`.
fn is_clear(level: &Level, line: [Vec2; 2], stops: &[Tile]) -> bool {
    if level.size().is_none() {
        let shut = level.doors().filter(|&(door, _)| !level.is_open(door)).map(|(_, ends)| ends);
        return !shut.chain(level.walls().iter().copied()).any(|wall| touch(wall, line));
    }
    let corners = (0..SIDE * SIDE).map(|index| IVec2::new(index % SIDE, index / SIDE).as_vec2());
    let sides =
        |low: Vec2| [low, low + 1.0].map(|end| [Vec2::X, Vec2::Y].map(|to| [end, low + to]));
    let mut sides =
        corners.filter(|&low| stops.contains(&ground(level, low))).flat_map(sides).flatten();
    !stops.contains(&ground(level, line[0])) && !sides.any(|side| touch(side, line))
}

/// The cost of the walk to each node, by relaxing every edge until nothing changes.
fn costs(walk: &Graph, from: Node) -> Vec<f64> {
    let mut costs = vec![f64::INFINITY; walk.len()];
    costs[from.index()] = 0.0;
    let mut todo = std::collections::VecDeque::from([from]);
    while let Some(a) = todo.pop_front() {
        for b in walk.neighbours(a) {
            let cost = costs[a.index()] + walk.cost(a, b).unwrap();
            if cost < costs[b.index()] {
                costs[b.index()] = cost;
                todo.push_back(b);
            }
        }
    }
    costs
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn sight_matches_a_test_of_every_wall(
        level in any_level(),
        lines in prop::collection::vec([spot(), spot()], 40),
    ) {
        for ends in lines {
            let [a, b] = ends.map(at);
            prop_assert_eq!(level.sees(a, b), level.sees(b, a));
            prop_assert_eq!(level.sees(a, b), level.ray_cast(a, b).is_none());
            // A point on a border is in one tile only, which the model does not know.
            let [a, b] = if level.size().is_some() { ends.map(|end| at(end | 1)) } else { [a, b] };
            prop_assert_eq!(level.sees(a, b), is_clear(&level, [a, b], &[Tile::Wall]));
            prop_assert_eq!(level.can_walk(a, b), is_clear(&level, [a, b], &[Tile::Wall, Tile::Pit]));
            if let Some(flight) = level.ray_cast(a, b).filter(|&flight| flight > 0.0) {
                prop_assert!(level.sees(a, a.move_towards(b, flight - 1e-3)));
            }
            if let Some(node) = level.node_of(a).filter(|_| level.can_walk(a, a)) {
                prop_assert!(level.can_walk(a, level.position(node).unwrap()));
            }
        }
    }

    #[test]
    fn the_graphs_join_what_straight_lines_do(level in any_level()) {
        let out_of_sight = level.out_of_sight(2.5).unwrap();
        let reach = if level.size().is_some() { 1.5 } else { MAX_EDGE };
        for (a, from) in nodes(&level) {
            for (b, to) in nodes(&level) {
                let walkable = a != b && from.distance(to) <= reach && level.can_walk(from, to);
                prop_assert_eq!(level.walk().edge(a, b), Some(walkable));
                let visible = a == b || (from.distance(to) <= 2.5 && level.sees(from, to));
                prop_assert_eq!(out_of_sight.no_edge(a, b), visible);
            }
        }
        prop_assert!(out_of_sight.inverted().inverted() == out_of_sight);
    }

    #[test]
    fn walks_are_cheapest_and_the_same_in_every_equal_level(level in any_level()) {
        let (walk, saved, saved_walk) = (level.walk(), copy(&level), copy(level.walk()));
        prop_assert!(saved == level && saved.walk() == walk && &saved_walk == walk);
        // Asked in another order, its search pauses elsewhere.
        saved.walk().towards(Node(0)).cost(walk.nodes().last());
        for (node, expected) in walk.nodes().zip(costs(walk, Node(0))) {
            let (path, shared) = (walk.path(node, Node(0)), walk.towards(Node(0)).path(node));
            for cost in [&path, &shared].map(|path| path.as_ref().map(|path| path.cost)) {
                prop_assert!(cost.map_or(expected.is_infinite(), |cost| (cost - expected).abs() < 1e-9));
            }
            for other in [saved.walk(), &saved_walk] {
                prop_assert_eq!(&other.path(node, Node(0)), &path);
                prop_assert_eq!(&other.towards(Node(0)).path(node), &shared);
            }
        }
    }

    #[test]
    fn cover_and_firing_positions_come_nearest_first(
        level in any_level(), here in spot().prop_map(at), enemy in spot().prop_map(at),
    ) {
        let costs = level.node_of(here).map_or(Vec::new(), |node| costs(level.walk(), node));
        let mut near: Vec<_> = nodes(&level).zip(costs).filter(|&(_, cost)| cost <= 4.0).collect();
        near.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        let those = |test: &dyn Fn(Vec2) -> bool| -> Vec<_> {
            near.iter().filter(|((_, at), _)| test(*at)).map(|&((node, _), _)| node).collect()
        };
        let cover: Vec<_> = level.cover_from(enemy, here, 4.0).collect();
        prop_assert_eq!(cover, those(&|at| !level.sees(at, enemy)));
        let firing: Vec<_> = level.firing_positions(enemy, here, 1.0..=3.0, 4.0).collect();
        let can_fire = |at: Vec2| level.sees(at, enemy) && (1.0..=3.0).contains(&at.distance(enemy));
        prop_assert_eq!(firing, those(&can_fire));
    }

    #[test]
    fn following_the_next_step_arrives_and_crosses_no_wall(
        level in any_level(),
        trips in prop::collection::vec([spot().prop_map(at), spot().prop_map(at)], 10),
        stride in 0.1..1.5_f32,
    ) {
        let on_floor = |ends: &[Vec2; 2]| ends.iter().all(|&end| level.can_walk(end, end));
        for [mut here, goal] in trips.into_iter().filter(on_floor) {
            if level.next_step(here, goal).is_none() {
                prop_assert_eq!(level.walk().path(level.node_of(here), level.node_of(goal)), None);
                continue;
            }
            for _ in 0..500 {
                let step = level.next_step(here, goal).unwrap();
                prop_assert!(level.can_walk(here, step));
                here = here.move_towards(step, stride);
                if here == goal {
                    break;
                }
            }
            prop_assert_eq!(here, goal);
        }
    }

    #[test]
    fn rule_23_no_position_panics_or_is_wrongly_visible(
        level in any_level(),
        here in spot().prop_map(at),
        wild in prop::sample::select(&[f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e20, -2e9]),
    ) {
        for lost in [here.with_x(wild), here.with_y(wild), Vec2::splat(wild)] {
            prop_assert!(!level.sees(here, lost) && !level.sees(lost, lost));
            prop_assert_eq!((level.node_of(lost), level.door_at(lost)), (None, None));
            prop_assert_eq!((level.next_step(here, lost), level.next_step(lost, here)), (None, None));
            prop_assert_eq!(level.ray_cast(lost, here), Some(0.0));
            prop_assert!(level.ray_cast(here, lost).is_none_or(|flight| flight >= 0.0));
            prop_assert_eq!(level.cover_from(here, lost, wild).count(), 0);
            prop_assert_eq!(level.firing_positions(lost, here, 0.0..=wild, wild).count(), 0);
        }
    }
}

#[test]
fn rule_13_threads_that_share_searches_get_the_answers_of_one() {
    let tile = |x, y| if (x * 7 + y * 13) % 11 == 0 { Tile::Wall } else { Tile::Floor };
    let build = || Level::from_tiles(50, 50, 0.3, tile).unwrap();
    let (shared, alone) = (build(), build());
    let ask = |level: &Level, npc: u32| level.walk().towards(Node(npc % 3)).path(Node(npc * 11));
    let expected: Vec<_> = (0..200).map(|npc| ask(&alone, npc)).collect();
    std::thread::scope(|scope| {
        for stride in [1, 7, 33, 199] {
            let (shared, expected) = (&shared, &expected);
            let npcs = (0..200).map(move |turn| turn * stride % 200);
            scope.spawn(move || {
                npcs.for_each(|npc| assert_eq!(ask(shared, npc), expected[npc as usize]));
            });
        }
    });
}

#[test]
fn nothing_slips_between_two_walls_that_meet_at_a_corner() {
    for (map, a, b) in [
        (".#\n#.", Vec2::splat(0.5), Vec2::splat(1.5)),
        ("#.\n.#", Vec2::new(1.5, 0.5), Vec2::new(0.5, 1.5)),
    ] {
        let level = Level::from_text(map, 1.0).unwrap();
        assert!(!level.sees(a, b) && level.next_step(a, b).is_none());
        assert!(!(level.sees(a, Vec2::ONE) && level.sees(Vec2::ONE, b)));
        assert_eq!(level.ray_cast(a, b), Some(0.5_f32.sqrt()));
    }
}

#[test]
fn a_door_changes_one_clone_and_lets_out_whoever_it_catches() {
    let shut = Level::from_text("..+.", 2.0).unwrap();
    let (mut open, doorway) = (shut.clone(), Vec2::new(4.5, 1.0));
    open.set_door(shut.door_at(doorway).unwrap(), true).unwrap();
    assert!(open != shut && open.is_open(Door(0)) && !shut.is_open(Door(0)));
    assert_eq!((open.node_of(doorway), shut.node_of(doorway)), (Some(Node(2)), Some(Node(1))));
    assert_eq!(shut.next_step(doorway, Vec2::ONE), Some(Vec2::new(3.0, 1.0)));

    let mut edited = shut.walk().clone();
    edited.join(Node(1), Node(3)).unwrap();
    assert_eq!(edited.path(Node(0), Node(3)).unwrap().nodes, [Node(0), Node(1), Node(3)]);
    assert_eq!(edited.path(Node(0), Node(2)), None);

    let level = Level::from_waypoints([], [], [[Vec2::ZERO, Vec2::X]], 1.0).unwrap();
    assert_eq!((level.door_at(Vec2::splat(0.3)), level.door_at(Vec2::ONE)), (Some(Door(0)), None));
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    let level = Level::from_text("#+~\n...\n#..", 1.0).unwrap();
    for map in ["\u{feff}#+~\r\n...\r\n#..\r\n", "\n  \n#+~ \t\n\n#\n\n   ", "#+~\n . \n#  "] {
        assert_eq!(Level::from_text(map, 1.0).unwrap(), level, "{map:?}");
    }
    assert_eq!((level.tile(2, 0), level.tile(3, 0)), (Some(Tile::Pit), None));
}

#[test]
fn bad_levels_are_errors_that_name_the_cause() {
    let floor = |_, _| Tile::Floor;
    let mut level = Level::from_text(".+", 1.0).unwrap();
    let endless = std::iter::repeat(Vec2::ZERO);
    let cases = [
        (Level::from_text("\n##\n#x", 1.0).err(), "line 3, column 2: 'x'"),
        (Level::from_text(" \n", 1.0).err(), "no tiles"),
        (Level::from_text(".", f32::NAN).err(), "tile size"),
        (Level::from_tiles(u32::MAX, u32::MAX, 1.0, floor).err(), "on a side"),
        (Level::from_tiles(2_000, 2_000, 1.0, floor).err(), "at most 1048576 tiles"),
        (Level::from_tiles(300, 300, 1.0, |_, _| Tile::Door).err(), "at most 65536 doors"),
        (Level::from_waypoints(endless, [], [], 1.0).err(), "at most 1048576 waypoints"),
        (Level::from_waypoints([], [[Vec2::ZERO, Vec2::NAN]], [], 1.0).err(), "wall 0"),
        (Level::from_waypoints([], [], [], -1.0).err(), "max_edge"),
        (level.out_of_sight(f32::NAN).err(), "range of sight"),
        (level.set_door(Door(1), true).err(), "no door 1"),
    ];
    for (error, cause) in cases {
        let error = error.expect(cause);
        assert!(
            error.kind() == ErrorKind::InvalidLevel && error.to_string().contains(cause),
            "{error}"
        );
    }
    let json = r#"{"map": {"tiles": {"rows": [".+"], "tile_size": 1}}, "open_doors": [1]}"#;
    assert!(serde_json::from_str::<Level>(json).unwrap_err().to_string().contains("no door 1"));
}
