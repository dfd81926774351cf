//! The plugin, and when its systems run.

use crate::backend::Backend;
use crate::deferred::{DeferredEdits, apply_deferred_edits};
use crate::step::step;
use crate::{Ai, AiFaults, AiPhase, AiStep};
use bevy_app::{App, FixedUpdate, Plugin, PreStartup};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_time::{Fixed, Time, Timer, TimerMode};
use gai_core::Engine;
use std::sync::Mutex;
use std::time::Duration;

/// Runs an engine in an app, as the [`Ai`] resource.
///
/// Its game time is that of the fixed schedule, so it follows the pause and the speed of
/// `Time<Virtual>`. The app needs Bevy's `TimePlugin`, and panics at startup without it.
#[derive(Debug)]
pub struct GaiPlugin {
    /// A plugin is built through a shared reference.
    engine: Mutex<Option<Engine>>,
    interval: Duration,
    in_background: bool,
}

/// The set in `FixedUpdate` that runs [`AiStep`]. Order the game's systems before or after it.
/// While a run condition holds it back, the engine's time stands still.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AiSystems;

impl GaiPlugin {
    /// Steps `engine` once in each fixed step.
    pub fn new(engine: Engine) -> Self {
        Self { engine: Mutex::new(Some(engine)), interval: Duration::ZERO, in_background: false }
    }

    /// Steps only once in each `interval` of game time, and still at most once in a fixed step.
    #[must_use]
    pub fn every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// Moves the engine to its own thread, which ends when the app is dropped. A step then starts
    /// an iteration without waiting, and copies the results of the last one that has finished.
    #[must_use]
    pub fn in_background(self) -> Self {
        Self { in_background: true, ..self }
    }
}

impl Plugin for GaiPlugin {
    fn build(&self, app: &mut App) {
        let engine = self.engine.lock().ok().and_then(|mut engine| engine.take());
        let engine = engine.expect("a plugin is built once");
        let has_cells = engine.cell_count() > 0;
        let mut ai = Ai::new(if self.in_background {
            Backend::background(engine)
        } else {
            Backend::Inline(Box::new(engine))
        });
        if has_cells {
            ai.resync();
        }

        // Nearly all of its systems need the one engine, so threads would only cost.
        app.edit_schedule(AiStep, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
            schedule.configure_sets((AiPhase::Write, AiPhase::Think, AiPhase::Read).chain());
            schedule.add_systems(step.in_set(AiPhase::Think));
        });

        let timer = Timer::new(self.interval, TimerMode::Repeating);
        app.insert_resource(ai)
            .insert_resource(Pace { timer, unspent: Duration::ZERO })
            .init_resource::<DeferredEdits>()
            .add_observer(apply_deferred_edits)
            .add_message::<AiFaults>()
            .add_systems(PreStartup, require_time)
            .add_systems(FixedUpdate, run_if_due.in_set(AiSystems));
    }
}

#[derive(Resource)]
pub(crate) struct Pace {
    timer: Timer,
    /// The game time since the last step.
    pub unspent: Duration,
}

fn require_time(time: Option<Res<Time<Fixed>>>) {
    assert!(
        time.is_some(),
        "`GaiPlugin` needs Bevy's `TimePlugin`: add that, `MinimalPlugins` or `DefaultPlugins`"
    );
}

/// A step is a schedule inside one system, so that no command of the game's can land in the middle
/// of it and have a new cell think before its inputs are there.
fn run_if_due(world: &mut World) {
    let dt = world.resource::<Time<Fixed>>().delta();
    let mut pace = world.resource_mut::<Pace>();
    pace.unspent += dt;
    if pace.timer.tick(dt).just_finished() {
        world.resource_mut::<Ai>().begin_step();
        world.run_schedule(AiStep);
    }
}
