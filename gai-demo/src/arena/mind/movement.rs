//! Where to go, and the next step there.

use super::decision::{Action, doing};
use super::position_of;
use super::positions::{FIRING_RANGE, short_of_walls};
use super::senses::{seen_at, threat};
use super::{COVER, FIRING_POSITION, GOAL, HOME, LAST_KNOWN, LEG, POS, ROUTES, SOLDIER};
use gai_core::prelude::*;
use std::time::Duration;

/// How far a patrol strays from its barracks, along each axis.
const BEAT: Vec2 = Vec2::new(7.0, 4.5);
/// After this long, a search spreads out from the last known position.
const TRAIL_IS_COLD: Duration = Duration::from_secs(4);
const PERSONAL_SPACE: f32 = 1.3;

/// Each leg takes its own time, so that a squad does not turn in step.
pub fn leg(soldier: &Cell) -> Timed<u64> {
    let leg = soldier.get(LEG);
    let length = Duration::from_millis(soldier.stable_rng(*leg.state()).random_range(2500..6000));
    leg.then(soldier, leg.state() + u64::from(leg.has_lasted(soldier, length)))
}

pub fn goal(soldier: &Cell) -> Option<Vec2> {
    let claimed = |claim: Claim<Node>| soldier.global(ROUTES).position(soldier.get(claim));
    let home = || position_of(soldier, HOME);
    match doing(soldier) {
        Action::Patrol | Action::GiveUp => Some(somewhere_near(soldier, home()?, BEAT)),
        Action::Search => {
            let is_cold = soldier.get(LAST_KNOWN).has_lasted(soldier, TRAIL_IS_COLD);
            let spread = Vec2::splat(if is_cold { 6.0 } else { 1.5 });
            Some(somewhere_near(soldier, threat(soldier)?, spread))
        }
        // With every place taken, he comes up until he sees the player.
        Action::Attack => claimed(FIRING_POSITION)
            .or_else(|| threat(soldier).filter(|_| seen_at(soldier).is_none())),
        Action::TakeCover => claimed(COVER).or_else(home),
    }
}

fn somewhere_near(soldier: &Cell, centre: Vec2, spread: Vec2) -> Vec2 {
    let mut rng = soldier.stable_rng(*soldier.get(LEG).state());
    let offset = Vec2::new(rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0)) * spread;
    short_of_walls(soldier.global(ROUTES), centre, offset)
}

pub fn move_towards(soldier: &Cell) -> Option<Vec2> {
    let here = soldier.get(POS);
    let step = soldier.get(GOAL).and_then(|goal| soldier.global(ROUTES).next_step(here, goal));
    let way = step.map_or(Vec2::ZERO, |step| step - here);
    let push = away_from_comrades(soldier) + round_the_player(soldier, way);
    // Short steps let the pull and the push settle instead of overshooting each other.
    let way = if push == Vec2::ZERO { way } else { (way.clamp_length_max(1.0) + push) * 0.35 };
    (way.length() > 0.08).then_some(here + way)
}

fn away_from_comrades(soldier: &Cell) -> Vec2 {
    let close = soldier.nearby(POS).of_type(SOLDIER).within(PERSONAL_SPACE).iter().take(4);
    close.map(|other| repulsion(soldier, other.get(POS), PERSONAL_SPACE) * 2.0).sum()
}

/// Backs off, and passes him on whichever side is more on the way.
fn round_the_player(soldier: &Cell, way: Vec2) -> Vec2 {
    let Some(player) = seen_at(soldier) else { return Vec2::ZERO };
    let away = repulsion(soldier, player, *FIRING_RANGE.start()) * 4.0;
    let is_in_the_way = away.dot(way) < 0.0;
    if is_in_the_way { away + away.perp() * away.perp_dot(way).signum() } else { away }
}

/// Points away from `from`, and falls from a length of 1 there to 0 at `range`.
fn repulsion(soldier: &Cell, from: Vec2, range: f32) -> Vec2 {
    let offset = soldier.get(POS) - from;
    offset.normalize_or_zero() * Curve::Linear.score(offset.length(), range, 0.0)
}

/// In tiles a second.
pub fn speed(soldier: &Cell) -> f32 {
    match doing(soldier) {
        Action::Patrol => 1.3,
        Action::GiveUp => 2.0,
        Action::Search => 2.8,
        Action::Attack => 3.3,
        Action::TakeCover => 4.0,
    }
}
