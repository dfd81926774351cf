//! What the game relies on in a world, which one from a file may lack in spite of its checksum.

use super::{EffectKind, World};
use crate::arena::mind::{FULL_HEALTH, LEVEL, PLAYER, POS, SOLDIER};
use anyhow::{Result, ensure};
use gai_core::State;
use gai_core::prelude::*;
use std::time::Duration;

// Both are beyond any game, and far from overflowing.
const LONGEST_GAME: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
const MOST_ENLISTED: usize = 1 << 30;

impl World {
    pub(super) fn check(&self, ai: &State) -> Result<()> {
        let Self { now, level, player, soldiers, enlisted, open_doors, effects } = self;
        ensure!(*now.max(&ai.now()) <= LONGEST_GAME, "its time is out of range");
        ensure!(ai.global(LEVEL) == Some(level), "the game and the AI have different levels");
        let open_in_level = level.doors().map(|(door, _)| door).filter(|&door| level.is_open(door));
        ensure!(open_in_level.eq(open_doors.keys().copied()), "its doors do not fit its level");

        ensure!(ai.cell_type(player.cell) == Some(PLAYER), "the AI does not know the player");
        ensure!(
            (0.0..=FULL_HEALTH as f32).contains(&player.health),
            "the player's health is out of range"
        );
        // A soldier who has just died has a body, but no cell any more.
        let is_soldier = |&cell: &CellId| ai.cell_type(cell).is_none_or(|kind| kind == SOLDIER);
        ensure!(soldiers.keys().all(is_soldier), "a soldier's cell is of another type");
        ensure!(
            (soldiers.len()..=MOST_ENLISTED).contains(&(*enlisted as usize)),
            "its count of soldiers is out of range"
        );

        let size = level.size().unwrap_or_default().as_vec2();
        let is_on_map = |pos: Vec2| pos.cmpge(Vec2::ZERO).all() && pos.cmplt(size).all();
        let bodies = || soldiers.values().map(|soldier| soldier.body).chain([player.body]);
        let known = ai.cells_of(SOLDIER).filter_map(|cell| ai.get(cell, POS));
        ensure!(
            bodies().map(|body| body.pos).chain(known).all(is_on_map),
            "somebody is off the map"
        );
        ensure!(bodies().all(|body| body.facing.is_normalized()), "somebody faces no direction");

        for effect in effects {
            let has_a_place = match effect.kind {
                EffectKind::Tracer { from, to, .. } => is_on_map(from) && to.is_finite(),
                EffectKind::Corpse(at) => is_on_map(at),
                EffectKind::Bark(..) => true,
            };
            ensure!(has_a_place && effect.since <= *now, "an effect is off the map or yet to come");
        }
        Ok(())
    }
}
