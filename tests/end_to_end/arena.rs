//! `gai-demo arena`, judged from its trace alone, with geometry that shares no code with it.

use crate::{assert_quiet_on_a_closed_pipe, demo, refusal_of, stdout_of};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

type Point = [f64; 2];

#[derive(Deserialize)]
struct Line {
    iteration: usize,
    now_ms: u64,
    #[serde(default)]
    map: Vec<String>,
    open_doors: Vec<[usize; 2]>,
    player: Player,
    cells: BTreeMap<String, Soldier>,
}

#[derive(Deserialize)]
struct Player {
    pos: Point,
    health: u32,
}

#[derive(Deserialize)]
struct Soldier {
    pos: Point,
    health: u32,
    ammo: u32,
    player_visible: bool,
    shoot: bool,
    action: String,
    cover: Option<u32>,
    side: Option<u32>,
    warned: bool,
}

fn trace(seed: u64, soldiers: usize, seconds: u32) -> String {
    let flags = format!("arena trace --seed {seed} --soldiers {soldiers} --seconds {seconds}");
    stdout_of(&mut demo(&flags.split(' ').collect::<Vec<_>>()))
}

/// Plays a fight, checks what must always hold, and returns its lines.
fn checked(seed: u64, soldiers: usize, seconds: u32) -> Vec<Line> {
    println!("seed {seed}, {soldiers} soldiers");
    let text = trace(seed, soldiers, seconds);
    let lines: Vec<Line> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((lines.len(), lines[0].cells.len()), (seconds as usize * 20 + 1, soldiers));
    for (iteration, line) in lines.iter().enumerate() {
        assert_eq!((line.iteration, line.now_ms), (iteration, iteration as u64 * 50));
        assert_no_shared_cover(line);
        assert_shots_have_sight_and_ammo(&lines[0].map, line);
    }
    assert_nobody_crosses_a_wall(&lines);
    assert_nobody_flips_back(&lines);
    lines
}

fn assert_no_shared_cover(line: &Line) {
    let mut taken = BTreeSet::new();
    for node in line.cells.values().filter_map(|soldier| soldier.cover) {
        assert!(taken.insert(node), "node {node} is shared at {} ms", line.now_ms);
    }
}

fn assert_shots_have_sight_and_ammo(map: &[String], line: &Line) {
    for (name, soldier) in &line.cells {
        let (now, player) = (line.now_ms, &line.player);
        assert!(
            !soldier.shoot || (soldier.player_visible && soldier.ammo > 0),
            "{name} at {now} ms"
        );
        let can_see = || player.health > 0 && is_clear(map, line, soldier.pos, player.pos);
        assert!(!soldier.player_visible || can_see(), "{name} sees through a wall at {now} ms");
    }
}

fn assert_nobody_crosses_a_wall(lines: &[Line]) {
    for [before, after] in lines.array_windows() {
        let soldiers = after.cells.iter().filter_map(|(name, soldier)| {
            Some((name.as_str(), before.cells.get(name)?.pos, soldier.pos))
        });
        for (name, from, to) in soldiers.chain([("player", before.player.pos, after.player.pos)]) {
            let is_a_step = distance(from, to) < 0.5 && is_clear(&lines[0].map, before, from, to);
            assert!(is_a_step, "{name} goes from {from:?} to {to:?} at {} ms", after.now_ms);
        }
    }
}

fn assert_nobody_flips_back(lines: &[Line]) {
    let (mut left_at, mut dead) = (BTreeMap::new(), BTreeSet::new());
    for [before, after] in lines.array_windows() {
        for (name, old) in &before.cells {
            assert!(!dead.contains(name), "the name {name} is used again");
            let Some(new) = after.cells.get(name) else {
                dead.insert(name);
                continue;
            };
            if new.action != old.action {
                let now = after.now_ms;
                let left = left_at.get(&(name, &new.action));
                assert!(left.is_none_or(|left| now - left >= 500), "{name} flips back at {now} ms");
                left_at.insert((name, &old.action), now);
            }
        }
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Clips the segment against each wall and shut door in its bounding box.
fn is_clear(map: &[String], line: &Line, a: Point, b: Point) -> bool {
    let span = |axis: usize| a[axis].min(b[axis]) as usize..=a[axis].max(b[axis]) as usize;
    let is_solid = |&[x, y]: &[usize; 2]| match map[y].as_bytes()[x] {
        b'.' => false,
        b'+' => !line.open_doors.contains(&[x, y]),
        _ => true,
    };
    let is_crossed = |tile: [usize; 2]| {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for axis in (0..2).filter(|&axis| a[axis] != b[axis]) {
            let [p, q] =
                [0, 1].map(|side| ((tile[axis] + side) as f64 - a[axis]) / (b[axis] - a[axis]));
            (enters, leaves) = (enters.max(p.min(q)), leaves.min(p.max(q)));
        }
        enters < leaves
    };
    !span(0).flat_map(|x| span(1).map(move |y| [x, y])).filter(is_solid).any(is_crossed)
}

/// For each behaviour, whether the fight has it.
fn behaviours(lines: &[Line]) -> Vec<(&'static str, bool)> {
    let anyone =
        |test: fn(&Soldier) -> bool| lines.iter().any(|line| line.cells.values().any(test));
    let ever = |test: fn(&Line, &Line) -> bool| lines.array_windows().any(|[a, b]| test(a, b));
    fn has_newcomer(before: &Line, after: &Line) -> bool {
        after.cells.keys().any(|name| !before.cells.contains_key(name))
    }
    vec![
        ("patrol", anyone(|soldier| soldier.action == "patrol")),
        ("attack", anyone(|soldier| soldier.action == "attack")),
        ("search", anyone(|soldier| soldier.action == "search")),
        ("giving up", anyone(|soldier| soldier.action == "give_up")),
        ("warning", anyone(|soldier| soldier.warned && !soldier.player_visible)),
        ("cover", anyone(|soldier| soldier.health < 100 && soldier.cover.is_some())),
        ("fire on the run", anyone(|soldier| soldier.shoot && soldier.action == "take_cover")),
        ("hurt player", ever(|a, b| b.player.health < a.player.health)),
        ("door shutting", ever(|a, b| b.open_doors.len() < a.open_doors.len())),
        ("reinforcement", ever(has_newcomer)),
        ("death", ever(|a, b| has_newcomer(b, a))),
        ("crossfire", lines.iter().any(has_crossfire)),
    ]
}

/// Whether two soldiers who have sides see the player from more than a right angle apart.
fn has_crossfire(line: &Line) -> bool {
    let attackers = line.cells.values().filter(|one| one.side.is_some() && one.player_visible);
    let offsets: Vec<_> =
        attackers.map(|one| [0, 1].map(|axis| one.pos[axis] - line.player.pos[axis])).collect();
    offsets.iter().any(|a| offsets.iter().any(|b| a[0] * b[0] + a[1] * b[1] < 0.0))
}

/// Checks the fights of some seeds, and that at least half of them have each behaviour.
fn assert_lively(seeds: std::ops::Range<u64>, soldiers: usize, except: &[&str]) {
    let mut counts = BTreeMap::new();
    for seed in seeds.clone() {
        for (name, occurs) in behaviours(&checked(seed, soldiers, 60)) {
            *counts.entry(name).or_insert(0) += usize::from(occurs);
        }
    }
    counts.retain(|name, _| !except.contains(name));
    assert!(counts.values().all(|&count| 2 * count >= seeds.clone().count()), "{counts:?}");
}

#[test]
fn a_lone_soldier_keeps_the_rules_and_does_all_that_one_can() {
    assert_lively(0..8, 1, &["crossfire"]);
}

#[test]
fn a_few_soldiers_keep_the_rules_and_do_everything() {
    assert_lively(10..22, 6, &[]);
}

#[test]
fn several_squads_keep_the_rules_and_do_everything() {
    assert_lively(30..36, 16, &[]);
}

#[test]
fn nobody_and_a_crowd_keep_the_rules() {
    checked(u64::MAX, 0, 5);
    checked(40, 200, 12);
}

#[test]
fn a_rerun_is_identical_and_another_seed_is_not() {
    let traces = [5, 5, 6].map(|seed| trace(seed, 12, 25));
    assert!(traces[0] == traces[1] && traces[1] != traces[2]);
}

#[test]
fn bad_flags_are_refused_with_their_limits() {
    for (flag, value, words) in [
        ("--soldiers", "10001", "10000"),
        ("--soldiers", "-1", "--soldiers"),
        ("--seconds", "3601", "0 to 3600"),
        ("--seconds", "NaN", "0 to 3600"),
        ("--seconds", "-1", "0 to 3600"),
        ("--seed", "x", "--seed"),
    ] {
        let message = refusal_of(&mut demo(&["arena", "trace", flag, value]));
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_closed_pipe_ends_the_trace_quietly() {
    assert_quiet_on_a_closed_pipe(&mut demo(&["arena", "trace"]));
}

#[test]
fn without_a_display_the_window_points_to_the_trace() {
    let mut window = demo(&["arena"]);
    window.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    let message = refusal_of(&mut window);
    assert!(message.contains("display") && message.contains("arena trace"), "{message}");
}
