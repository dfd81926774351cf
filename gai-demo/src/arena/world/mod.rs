//! The game: it moves bodies, casts bullets and opens doors, and decides nothing for a soldier.
//!
//! A frame is [`World::move_bodies`], which reads the AI's state, and then [`World::exchange`],
//! which takes its events and writes to it.

mod bodies;
mod bullets;
mod check;
mod doors;
mod saving;
mod start;

pub use bodies::RADIUS;

use super::mind::{self, Action, BARK, FELL, FULL_HEALTH, POS, SOLDIER, STANDING};
use gai_core::prelude::*;
use gai_core::{Door, State};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// The time between the AI's iterations. No step is longer, so no body gets deep into a wall.
pub const TICK: Duration = Duration::from_millis(50);
const PLAYER_SPEED: f32 = 5.0;
/// A player who is down gets up, and one who is hurt starts to heal, this long after the last hit.
const RECOVERY_DELAY: Duration = Duration::from_secs(4);
const HEALING_PER_SECOND: f32 = 15.0;

/// All of the game's state.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub now: Duration,
    pub level: Level,
    pub player: Player,
    pub soldiers: BTreeMap<CellId, Soldier>,
    /// How many soldiers there have been, living or dead.
    pub enlisted: u32,
    /// Each with the time at which it shuts.
    pub open_doors: BTreeMap<Door, Duration>,
    pub effects: Vec<Effect>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub cell: CellId,
    pub body: Body,
    pub health: f32,
    pub recovers_at: Duration,
    gun_ready_at: Duration,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Soldier {
    pub number: u32,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub pos: Vec2,
    /// A unit vector.
    pub facing: Vec2,
}

/// Something to draw for a while.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    since: Duration,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum EffectKind {
    Tracer { from: Vec2, to: Vec2, is_players: bool },
    Bark(CellId, Action),
    Corpse(Vec2),
}

/// What the player does in one frame.
#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// A direction, or zero.
    pub walk: Vec2,
    /// A point in the level.
    pub aim: Option<Vec2>,
    pub fire: bool,
}

impl World {
    /// Lets `dt` pass, which is at most a [`TICK`].
    pub fn move_bodies(&mut self, dt: Duration, controls: Controls, state: &State) {
        self.now += dt;
        self.muster(state);
        let seconds = dt.as_secs_f32();
        for (&cell, Soldier { body, .. }) in &mut self.soldiers {
            if let Some(target) = state.get(cell, mind::MOVE_TOWARDS).flatten() {
                let stride = state.get(cell, mind::SPEED).unwrap_or(0.0) * seconds;
                body.walk(&self.level, (target - body.pos).clamp_length_max(stride));
            }
            body.face(state.get(cell, mind::TURN_TOWARDS).flatten());
        }

        let player = &mut self.player;
        if self.now >= player.recovers_at {
            let gain = if player.is_standing() { HEALING_PER_SECOND * seconds } else { f32::MAX };
            player.health = (player.health + gain).min(FULL_HEALTH as f32);
        }
        if player.is_standing() {
            let step = controls.walk.normalize_or_zero() * PLAYER_SPEED * seconds;
            player.body.walk(&self.level, step);
            player.body.face(controls.aim);
        }
    }

    /// Acts on what the soldiers did, and tells them how things stand.
    pub fn exchange(&mut self, controls: Controls, ai: &mut (impl Writer + Listener)) {
        let now = self.now;
        self.effects.retain(|effect| effect.age(now) < 1.0);
        for bark in ai.take_events(BARK) {
            self.effects
                .retain(|old| !matches!(old.kind, EffectKind::Bark(by, _) if by == bark.cell));
            self.show(EffectKind::Bark(bark.cell, bark.value));
        }
        for death in ai.take_events(FELL) {
            self.show(EffectKind::Corpse(death.value));
        }
        self.cast_soldiers_bullets(ai);
        if controls.fire {
            self.cast_players_bullet(ai);
        }
        self.work_doors(ai);

        ai.set(self.player.cell, POS, self.player.body.pos);
        ai.set(self.player.cell, STANDING, self.player.is_standing());
        ai.set_many(POS, self.soldiers.iter().map(|(&cell, soldier)| (cell, soldier.body.pos)));
    }

    /// Drops the bodies of soldiers that the AI has removed, and gives one to each that it has spawned.
    fn muster(&mut self, state: &State) {
        if state.cells_of(SOLDIER).eq(self.soldiers.keys().copied()) {
            return;
        }
        self.soldiers.retain(|&cell, _| state.contains(cell));
        for cell in state.cells_of(SOLDIER) {
            self.soldiers.entry(cell).or_insert_with(|| {
                self.enlisted += 1;
                let body = Body::at(state.get(cell, POS).unwrap_or_default());
                Soldier { number: self.enlisted, body }
            });
        }
    }

    fn show(&mut self, kind: EffectKind) {
        self.effects.push(Effect { kind, since: self.now });
    }
}

impl Player {
    pub fn is_standing(&self) -> bool {
        self.health > 0.0
    }
}

impl Soldier {
    pub fn name(&self) -> String {
        format!("s{}", self.number)
    }
}

impl Effect {
    /// From 0 when it begins to 1 when it is over.
    pub fn age(&self, now: Duration) -> f32 {
        let seconds = match self.kind {
            EffectKind::Tracer { .. } => 0.15,
            EffectKind::Bark(..) => 1.5,
            EffectKind::Corpse(_) => 8.0,
        };
        (now - self.since).as_secs_f32() / seconds
    }
}
