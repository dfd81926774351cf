//! Seeing, hearing, warning and forgetting.

use super::{ENEMY, LAST_KNOWN, LEVEL, NOISE, POS, SPOTTED, STANDING, SUSPICION, VISIBLE, WARNING};
use super::{is_within, position_of};
use gai_core::prelude::*;
use std::time::Duration;

pub const SIGHT_RANGE: f32 = 13.0;
pub const WARNING_TIME: Duration = Duration::from_secs(3);
/// How long a soldier looks for a player of whom there is no news.
const MEMORY: Duration = Duration::from_secs(7);
/// The suspicion at which a figure is taken for the player.
const RECOGNISED: f32 = 0.5;

pub fn player_visible(soldier: &Cell) -> bool {
    let is_in_view = |player: Cell| {
        player.get(STANDING) && soldier.global(LEVEL).sees(soldier.get(POS), player.get(POS))
    };
    is_within(soldier, ENEMY, SIGHT_RANGE) && soldier.follow(ENEMY).is_some_and(is_in_view)
}

pub fn seen_at(soldier: &Cell) -> Option<Vec2> {
    soldier.get(VISIBLE).then(|| position_of(soldier, ENEMY))?
}

/// A glimpse is not enough for a calm soldier, but is for one who has heard shots.
pub fn suspicion(soldier: &Cell) -> Meter {
    let rate = if soldier.get(VISIBLE) { 1.0 } else { -0.05 };
    let shots = soldier.messages(NOISE).len() as f32;
    soldier.get(SUSPICION).moving(soldier, rate).plus(soldier, shots * RECOGNISED)
}

pub fn spotted(soldier: &Cell) -> Option<Vec2> {
    seen_at(soldier).filter(|_| soldier.get(SUSPICION).is_at_least(soldier, RECOGNISED))
}

/// He warns himself too, so that he fights on when the player steps behind a pillar.
pub fn warn(soldier: &Cell) {
    if let Some(player) = soldier.get(SPOTTED) {
        soldier.refs().set_for_time(WARNING, Some(player), WARNING_TIME);
        soldier.set_for_time(WARNING, Some(player), WARNING_TIME);
    }
}

pub fn last_known(soldier: &Cell) -> Timed<Option<Vec2>> {
    let heard = soldier.messages(NOISE).last().copied();
    let known = soldier.get(LAST_KNOWN);
    match soldier.get(SPOTTED).or(heard).or(soldier.get(WARNING)) {
        Some(news) => Timed::new(Some(news)).restart(soldier),
        None if known.has_lasted(soldier, MEMORY) => known.then(soldier, None),
        None => known,
    }
}

/// Where he believes the player to be.
pub fn threat(soldier: &Cell) -> Option<Vec2> {
    *soldier.get(LAST_KNOWN).state()
}
