//! Saving the world together with its AI, and loading both.

use super::{TICK, World};
use crate::arena::mind;
use anyhow::{Context, Result};
use gai_core::prelude::*;
use gai_core::{Handle, LoadReport, Pending, Save};
use std::path::Path;

/// The world at the last save. In the engine, it shares the save's moment, thread and checksum.
const WORLD: Global<Option<World>> = Global::new("world");

pub(super) fn empty_engine(seed: u64, level: Level, routes: Level) -> Result<Engine> {
    let mut engine = mind::rules(seed, level, routes).global(WORLD, None).build()?;
    mark_levels_as_state(&mut engine);
    Ok(engine)
}

/// A load replaces a global that the game has never set with the rules' own, and each seed has
/// other levels.
fn mark_levels_as_state(engine: &mut Engine) {
    for key in [mind::LEVEL, mind::ROUTES] {
        let level = engine.global(key).expect("the rules declare it").clone();
        engine.set_global(key, level);
    }
}

impl World {
    /// Only copies the world; the AI's threads do the rest.
    pub fn save(&self, ai: &mut Handle, path: &Path) -> Pending<()> {
        ai.set_global(WORLD, Some(self.clone()));
        ai.save(path)
    }

    /// Replaces the world and all that the AI holds, or neither.
    pub fn load(&mut self, ai: &mut Handle, save: &Save) -> Result<LoadReport> {
        // The save is tried on a spare engine, so that a bad one never reaches the running one.
        let mut trial = empty_engine(0, self.level.clone(), self.level.clone())?;
        let report = trial.load(save)?;
        mark_levels_as_state(&mut trial);
        let world = trial.global(WORLD).cloned().flatten();
        let world = world.context("it is not a save of the arena")?;
        world.check(&trial).context("the save is damaged")?;
        let checkpoint = trial.checkpoint();
        trial.step(TICK).context("the save is damaged")?;

        ai.restore(&checkpoint)?;
        // A save of format 1 lacks the time by which the game was ahead of the AI's last iteration.
        ai.advance((world.now + TICK).saturating_sub(trial.now()));
        // An older snapshot would have the next frame muster the wrong soldiers.
        ai.sync_and_wait();
        *self = world;
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::script::Script;

    #[test]
    fn every_second_of_a_fight_can_be_saved_and_loaded() {
        let (mut world, mut ai) = World::start(1, 8).unwrap();
        let (mut loaded, other) = World::start(99, 0).unwrap();
        let mut other = other.run_in_background(TICK);
        let (mut script, mut has_seen_an_open_door) = (Script::default(), false);
        for _ in 0..45 {
            for _ in 0..20 {
                let controls = script.controls(&world, &ai);
                world.move_bodies(TICK, controls, &ai);
                world.exchange(controls, &mut ai);
                ai.step(TICK).unwrap();
            }
            ai.set_global(WORLD, Some(world.clone()));
            let json = serde_json::to_string(&ai.save().unwrap()).unwrap();
            let report = loaded.load(&mut other, &serde_json::from_str(&json).unwrap()).unwrap();
            assert!(report.is_empty() && loaded == world, "{report}");
            has_seen_an_open_door |= !world.open_doors.is_empty();
        }
        assert!(has_seen_an_open_door && world.enlisted > 8, "the fight was too quiet");
    }
}
