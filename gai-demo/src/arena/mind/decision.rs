//! What to do, and how often to think about it.

use super::body::is_wounded;
use super::senses::{SIGHT_RANGE, threat};
use super::{ACTION, AMMO, BARK, ENEMY, HOME, WARNING, is_within};
use gai_core::prelude::*;
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Patrol,
    Search,
    Attack,
    TakeCover,
    GiveUp,
}

/// Every action lasts this long, whatever happens, so none can come back sooner after it ended.
const COMMITMENT: Duration = Duration::from_millis(600);
/// Further than this from the player, a patrol cannot come to see him between two thinks.
const FAR: f32 = SIGHT_RANGE + 7.0;
const AT_HOME: f32 = 8.5;

pub fn doing(soldier: &Cell) -> Action {
    soldier.get(ACTION).current().copied().unwrap_or(Action::Patrol)
}

pub fn action(soldier: &Cell) -> Choice<Action> {
    let next = best_action(soldier);
    if let Some(&action) = next.current().filter(|&&action| action != doing(soldier)) {
        soldier.emit(BARK, action);
    }
    next
}

fn best_action(soldier: &Cell) -> Choice<Action> {
    let score_if = |condition: bool, score: f32| if condition { score } else { 0.0 };
    let is_alert = threat(soldier).is_some();
    let is_weak = is_wounded(soldier) || soldier.get(AMMO) == 0;
    let is_astray = match doing(soldier) {
        Action::Patrol => false,
        Action::GiveUp => !is_within(soldier, HOME, AT_HOME),
        _ => true,
    };
    soldier
        .choose(ACTION)
        .commit(COMMITMENT)
        .hold(Duration::from_secs(1))
        .option(Action::Patrol, 0.1)
        .option(Action::GiveUp, score_if(is_astray, 0.3))
        .priority(1)
        .option(Action::Search, score_if(is_alert, 0.5))
        .option(Action::Attack, score_if(soldier.get(WARNING).is_some(), 0.8))
        .priority(2)
        .option(Action::TakeCover, score_if(is_alert && is_weak, 1.0))
        .pick()
}

/// Far patrols think seldom. A wound, a noise or a warning wakes them at once.
pub fn think(soldier: &Cell) -> Think {
    let is_idle = doing(soldier) == Action::Patrol && !is_within(soldier, ENEMY, FAR);
    Think::Every(if is_idle { 10 } else { 1 })
}
