//! Reinforcements.

use super::{ENEMY, HOME, POS, SHORT_HANDED, SOLDIER, SQUAD, STRENGTH, is_within};
use gai_core::prelude::*;
use std::time::Duration;

const DELAY: Duration = Duration::from_secs(6);
/// Nobody appears this close to the player.
const CLEARANCE: f32 = 5.0;

/// Sends one soldier each time that the squad has been short of one for a while.
pub fn reinforce(barracks: &Cell) -> Timed<bool> {
    let is_short = barracks.linkers(HOME).count() < barracks.get(STRENGTH);
    let short = barracks.get(SHORT_HANDED).then(barracks, is_short);
    if !is_short || !short.has_lasted(barracks, DELAY) || is_within(barracks, ENEMY, CLEARANCE) {
        return short;
    }
    barracks
        .spawn(SOLDIER)
        .with(POS, barracks.get(POS))
        .with(ENEMY, barracks.get(ENEMY))
        .link(HOME, barracks.id())
        .refs(barracks.get(SQUAD));
    short.restart(barracks)
}
