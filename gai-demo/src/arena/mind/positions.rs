//! Bidding for cover, for a side to attack from, and for a place to fire from on that side.

use super::decision::{Action, doing};
use super::senses::threat;
use super::{COVER, FIRING_POSITION, FIT_IN_SQUAD, LEVEL, POS, SIDE, SOLDIER};
use gai_core::prelude::*;
use std::f32::consts::TAU;
use std::ops::RangeInclusive;

pub const FIRING_RANGE: RangeInclusive<f32> = 4.0..=10.0;
const SIDES: usize = 8;
/// How far a firing position may be from the best spot on its side.
const LEEWAY: f32 = 3.0;
/// How far a soldier will walk to cover, or to a firing position on no side of his own.
const DASH: f32 = 14.0;
const ELBOW_ROOM: f32 = 1.9;
/// Enough that one is left when others bid for the same places.
const BIDS: usize = 6;

pub fn cover(soldier: &Cell) -> Vec<Node> {
    let Some(threat) = threat_while(soldier, Action::TakeCover) else { return Vec::new() };
    let level = soldier.global(LEVEL);
    let is_safe =
        |at: Vec2| at.distance(threat) >= *FIRING_RANGE.start() && !level.sees(threat, at);
    keep_or_bid(soldier, COVER, is_safe, || level.cover_from(threat, soldier.get(POS), DASH))
}

/// The sides with room to fire from: the one that he has, and then the nearest.
pub fn sides(soldier: &Cell) -> Vec<usize> {
    let Some(threat) = threat_while(soldier, Action::Attack) else { return Vec::new() };
    let spots = (0..SIDES).map(|side| (side, spot_on(soldier, side, threat)));
    let mut open: Vec<_> =
        spots.filter(|(_, spot)| FIRING_RANGE.contains(&spot.distance(threat))).collect();
    open.sort_by_key(|&(side, spot)| {
        (Some(side) != soldier.get(SIDE), spot.distance(soldier.get(POS)).to_bits())
    });
    open.into_iter().map(|(side, _)| side).collect()
}

pub fn firing_positions(soldier: &Cell) -> Vec<Node> {
    let Some(threat) = threat_while(soldier, Action::Attack) else { return Vec::new() };
    let level = soldier.global(LEVEL);
    let (from, within) = match soldier.get(SIDE) {
        Some(side) => (spot_on(soldier, side, threat), LEEWAY),
        None => (soldier.get(POS), DASH),
    };
    let taken = taken_by_elders(soldier, threat);
    let is_good = |at: Vec2| {
        at.distance(from) <= within
            && FIRING_RANGE.contains(&at.distance(threat))
            && level.sees(at, threat)
            && taken.iter().all(|theirs| theirs.distance(at) >= ELBOW_ROOM)
    };
    let search = || level.firing_positions(threat, from, FIRING_RANGE, within);
    keep_or_bid(soldier, FIRING_POSITION, is_good, search)
}

/// The point at `offset` from `centre`, or one just short of the first wall on the way.
pub fn short_of_walls(level: &Level, centre: Vec2, offset: Vec2) -> Vec2 {
    let beyond = centre + offset + offset.normalize_or_zero();
    let room = level.ray_cast(centre, beyond).map_or(f32::MAX, |wall| (wall - 1.0).max(0.0));
    centre + offset.clamp_length_max(room)
}

fn threat_while(soldier: &Cell, action: Action) -> Option<Vec2> {
    (doing(soldier) == action).then(|| threat(soldier))?
}

/// A squad that is still strong comes closer.
fn spot_on(soldier: &Cell, side: usize, threat: Vec2) -> Vec2 {
    let weakness = Curve::Linear.score(soldier.get(FIT_IN_SQUAD) as f32, 4.0, 1.0);
    let direction = Vec2::from_angle(side as f32 * TAU / SIDES as f32);
    short_of_walls(soldier.global(LEVEL), threat, direction * (5.5 + 2.5 * weakness))
}

/// The firing positions that he keeps clear of. Only the higher id of two gives way, or both would.
fn taken_by_elders(soldier: &Cell, threat: Vec2) -> Vec<Vec2> {
    let others = soldier.nearby(POS).of_type(SOLDIER).around(threat).within(2.0 * DASH);
    let elders = others.iter().filter(|other| other.id() < soldier.id());
    elders.filter_map(|elder| soldier.global(LEVEL).position(elder.get(FIRING_POSITION))).collect()
}

/// The node that he holds, while that is good, which saves the search. Otherwise the first good ones.
fn keep_or_bid<Nodes: Iterator<Item = Node>>(
    soldier: &Cell,
    claim: Claim<Node>,
    is_good: impl Fn(Vec2) -> bool,
    search: impl FnOnce() -> Nodes,
) -> Vec<Node> {
    let is_good = |node: &Node| soldier.global(LEVEL).position(*node).is_some_and(&is_good);
    match soldier.get(claim).filter(is_good) {
        Some(held) => vec![held],
        None => search().filter(is_good).take(BIDS).collect(),
    }
}
