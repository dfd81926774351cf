//! Bullets, which arrive at once.

use super::{EffectKind, RADIUS, RECOVERY_DELAY, World};
use crate::arena::mind::{DAMAGE, NOISE, POS, SHOT, SIGHT_RANGE};
use gai_core::prelude::*;
use std::time::Duration;

/// How far a bullet flies, and how far the player's is heard: whoever it hits has heard it.
const RANGE: f32 = SIGHT_RANGE;
const PLAYERS_DAMAGE: u32 = 20;
const SOLDIERS_DAMAGE: f32 = 2.5;
const BETWEEN_PLAYERS_SHOTS: Duration = Duration::from_millis(200);

impl World {
    pub(super) fn cast_soldiers_bullets(&mut self, ai: &mut impl Listener) {
        for shot in ai.take_events(SHOT) {
            let Some(shooter) = self.soldiers.get(&shot.cell) else { continue };
            let target = self.player.is_standing().then_some(((), self.player.body.pos));
            let from = shooter.body.pos;
            let (to, hit) = fly(&self.level, from, shot.value, target);
            if hit.is_some() {
                self.player.health = (self.player.health - SOLDIERS_DAMAGE).max(0.0);
                self.player.recovers_at = self.now + RECOVERY_DELAY;
            }
            self.show(EffectKind::Tracer { from, to, is_players: false });
        }
    }

    pub(super) fn cast_players_bullet(&mut self, ai: &mut impl Writer) {
        if !self.player.is_standing() || self.now < self.player.gun_ready_at {
            return;
        }
        self.player.gun_ready_at = self.now + BETWEEN_PLAYERS_SHOTS;
        let targets = self.soldiers.iter().map(|(&cell, soldier)| (cell, soldier.body.pos));
        let from = self.player.body.pos;
        let (to, hit) = fly(&self.level, from, self.player.body.facing, targets);
        if let Some(soldier) = hit {
            ai.send(soldier, DAMAGE, PLAYERS_DAMAGE);
        }
        ai.send(Audience::around(POS, from, RANGE + RADIUS), NOISE, from);
        self.show(EffectKind::Tracer { from, to, is_players: true });
    }
}

/// Where a bullet stops, and in which of the targets.
fn fly<T>(
    level: &Level,
    from: Vec2,
    direction: Vec2,
    targets: impl IntoIterator<Item = (T, Vec2)>,
) -> (Vec2, Option<T>) {
    let direction = direction.normalize_or(Vec2::X);
    let (mut flight, mut hit) =
        (level.ray_cast(from, from + direction * RANGE).unwrap_or(RANGE), None);
    for (target, pos) in targets {
        let (ahead, aside) = (direction.dot(pos - from), direction.perp_dot(pos - from));
        if (0.0..flight).contains(&ahead) && aside.abs() <= RADIUS {
            (flight, hit) = (ahead, Some(target));
        }
    }
    (from + direction * flight, hit)
}
