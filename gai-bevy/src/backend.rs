//! The engine, on the game's thread or on its own.

use gai_core::role::OnCell;
use gai_core::{CellId, Engine, Faults, Key, Keys, Runner, Snapshot, State, Value, Writer};
use std::time::Duration;

pub(crate) enum Backend {
    Inline(Box<Engine>),
    Background { runner: Box<Runner>, newest: Snapshot, previous: Snapshot },
}

/// Evaluates one expression with the engine or the handle, whichever there is.
macro_rules! with_either {
    ($backend:expr, |$it:ident| $body:expr) => {
        match &mut $backend {
            $crate::backend::Backend::Inline($it) => $body,
            $crate::backend::Backend::Background { runner: $it, .. } => $body,
        }
    };
}
pub(crate) use with_either;

impl Backend {
    pub fn background(engine: Engine) -> Self {
        // The thread only iterates when a step wakes it, and its time only moves by `advance`, so
        // that it stands still whenever the fixed schedule does.
        let mut runner = Box::new(engine.run_in_background(Duration::MAX));
        runner.advance(Duration::ZERO);
        let newest = runner.sync();
        Self::Background { runner, previous: newest.clone(), newest }
    }

    #[inline]
    pub fn state(&self) -> &State {
        match self {
            Self::Inline(engine) => engine,
            Self::Background { newest, .. } => newest,
        }
    }

    #[inline]
    pub fn set_many<V>(
        &mut self,
        keys: impl Keys<V>,
        writes: impl IntoIterator<Item = (CellId, V)>,
    ) {
        with_either!(*self, |it| it.set_many(keys, writes));
    }

    /// Runs an iteration, or starts one and takes the results of the last that has finished.
    pub fn step(&mut self, dt: Duration) -> Result<(), Faults> {
        match self {
            Self::Inline(engine) => engine.step(dt),
            Self::Background { runner, newest, previous } => {
                runner.advance(dt);
                *previous = std::mem::replace(newest, runner.sync());
                let faults = runner.take_faults();
                runner.wake();
                faults
            }
        }
    }

    /// The last batch that was handed over, and the last that the state includes. An engine on the
    /// game's thread is never behind.
    pub fn batches(&self) -> (u64, u64) {
        match self {
            Self::Inline(_) => (0, u64::MAX),
            Self::Background { runner, newest, .. } => (runner.last_batch(), newest.last_batch()),
        }
    }

    /// The cells that the last step showed to be new or gone.
    pub fn came_or_went(&self) -> Vec<CellId> {
        match self {
            Self::Inline(engine) => engine.removed().chain(engine.spawned()).collect(),
            Self::Background { newest, previous, .. } => {
                newest.removed_since(previous).chain(newest.spawned_since(previous)).collect()
            }
        }
    }

    /// Visits the values that the last step showed to have changed.
    #[inline]
    pub fn for_each_change<'a, T: Value>(
        &'a self,
        key: Key<T, impl OnCell>,
        visit: impl FnMut((CellId, &'a T)),
    ) {
        match self {
            Self::Inline(engine) => engine.changes(key).for_each(visit),
            Self::Background { newest, previous, .. } => {
                newest.changes_since(previous, key).for_each(visit);
            }
        }
    }
}
