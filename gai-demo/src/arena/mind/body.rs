//! Wounds, death and the gun.

use super::{AMMO, DAMAGE, FELL, GUN, HEALTH, POS, SHOOT, SHOT, SPOTTED};
use gai_core::prelude::*;
use std::time::Duration;

pub const MAGAZINE: u32 = 8;
pub const WOUNDED_AT: u32 = 60;
const BETWEEN_SHOTS: Duration = Duration::from_millis(600);
const RELOAD_TIME: Duration = Duration::from_secs(3);
/// How far a shot may stray, for each tile that it flies.
const SPREAD: f32 = 0.12;

pub fn health(soldier: &Cell) -> u32 {
    soldier.get(HEALTH).saturating_sub(soldier.messages(DAMAGE).iter().sum())
}

pub fn is_wounded(soldier: &Cell) -> bool {
    soldier.get(HEALTH) <= WOUNDED_AT
}

pub fn die(soldier: &Cell) {
    if soldier.get(HEALTH) == 0 {
        soldier.emit(FELL, soldier.get(POS));
        soldier.remove();
    }
}

/// Takes off the round that the last iteration fired, and reloads an empty gun.
pub fn ammo(soldier: &Cell) -> u32 {
    let has_reloaded =
        || soldier.get(GUN).ready_at().is_none_or(|idle| soldier.reached(idle + RELOAD_TIME));
    match soldier.get(AMMO) {
        0 if has_reloaded() => MAGAZINE,
        ammo => ammo.saturating_sub(soldier.get(SHOOT).into()),
    }
}

/// Whatever else he is doing, he fires when he can.
pub fn shoot(soldier: &Cell) -> bool {
    let Some(player) = soldier.get(SPOTTED) else { return false };
    let fires = soldier.get(AMMO) > 0 && soldier.use_cooldown(GUN, BETWEEN_SHOTS);
    if fires {
        let aim = player - soldier.get(POS);
        soldier.emit(SHOT, aim + aim.perp() * soldier.rng().random_range(-SPREAD..SPREAD));
    }
    fires
}
