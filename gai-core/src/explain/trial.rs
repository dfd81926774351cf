//! Testing one function on its own.

use crate::rules::role::{Carried, OnCell};
use crate::write::Lifetime;
use crate::{CellId, CellType, Engine, Key, Message, Rules, Value, Writer};
use std::ops::{Deref, DerefMut};
use std::time::Duration;

/// One cell in an engine of its own, on which a test runs one function at a time.
///
/// It dereferences to the [`Engine`], to spawn other cells, set globals and take events. Its own
/// methods panic on any fault, which fails the test.
///
/// ```
/// # use gai_core::prelude::*;
/// # use std::time::Duration;
/// # const GUARD: CellType = CellType::new("guard");
/// # const AMMO: Input<u32> = Input::new("ammo");
/// # const VISIBLE: Derived<bool> = Derived::new("player_visible");
/// # const SHOOT: Output<bool> = Output::new("shoot");
/// # let mut rules = Rules::new();
/// # rules.on(GUARD).value(AMMO, 0).define(VISIBLE, |_| false);
/// # rules.on(GUARD).define(SHOOT, |guard| guard.get(VISIBLE) && guard.get(AMMO) > 0);
/// let mut guard = rules.trial(GUARD);
/// assert!(guard.given(VISIBLE, true).given(AMMO, 12).run(SHOOT));
/// assert!(!guard.given(AMMO, 0).run(SHOOT));
/// ```
#[derive(Debug)]
pub struct Trial {
    engine: Engine,
    cell: CellId,
    /// The time that the next run moves on by.
    dt: Duration,
}

impl Rules {
    /// Sets up the test of a function of `cell_type`.
    ///
    /// # Panics
    ///
    /// If the rules do not build, or have no such type.
    #[track_caller]
    pub fn trial(&self, cell_type: CellType) -> Trial {
        let mut engine = self.build().unwrap_or_else(|error| panic!("{error}"));
        let cell = engine.spawn(cell_type).id();
        let mut trial = Trial { engine, cell, dt: Duration::ZERO };
        trial.check();
        trial
    }
}

impl Trial {
    /// The cell that functions are run for.
    pub fn id(&self) -> CellId {
        self.cell
    }

    /// Gives the cell a value of any role, a derived one too. Values stay from run to run.
    #[track_caller]
    pub fn given<T: Value>(&mut self, key: Key<T, impl OnCell>, value: T) -> &mut Self {
        self.given_of(self.cell, key, value)
    }

    /// The same for another cell, which the function reaches.
    #[track_caller]
    pub fn given_of<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl OnCell>,
        value: T,
    ) -> &mut Self {
        self.engine.store.set(key, [(cell, value)], Lifetime::FOREVER);
        self.check()
    }

    /// Has `dt` of game time pass before the next run.
    pub fn after(&mut self, dt: Duration) -> &mut Self {
        self.dt = self.dt.saturating_add(dt);
        self
    }

    /// Runs an iteration of nothing but the function of `key`, for this cell, and returns the value.
    #[track_caller]
    pub fn run<T: Value>(&mut self, key: Key<T, impl OnCell>) -> T {
        self.schema.find(key).unwrap_or_else(|error| panic!("{error}"));
        self.run_named(key.name());
        self.get(self.cell, key).expect("the function has removed its cell; use `run_named`")
    }

    /// The same for a function that was declared with [`act`](crate::On::act).
    #[track_caller]
    pub fn run_named(&mut self, function: &str) -> &mut Self {
        assert!(self.contains(self.cell), "the cell has been removed");
        let Engine { store, evaluator, .. } = &mut self.engine;
        evaluator
            .go_solo(store, self.cell.place(), function)
            .unwrap_or_else(|error| panic!("{error}"));
        if let Err(faults) = self.engine.step(std::mem::take(&mut self.dt)) {
            panic!("{faults}");
        }
        self
    }

    /// The cells whose `key` the last run wrote, by id, each with the value and how long it lasts.
    pub fn writes<T: Value>(
        &self,
        key: Key<T, impl Carried>,
    ) -> Vec<(CellId, T, Option<Duration>)> {
        let lasts =
            |cell| self.deadline(cell, key).map(|deadline| deadline.saturating_sub(self.now()));
        self.reached(key).map(|(cell, value)| (cell, value, lasts(cell))).collect()
    }

    /// The messages that the last run sent, each with its receiver.
    pub fn sent<T: Value>(&self, key: Message<T>) -> Vec<(CellId, T)> {
        self.reached(key)
            .flat_map(|(cell, inbox)| inbox.into_iter().map(move |message| (cell, message)))
            .collect()
    }

    fn reached<T: Value>(&self, key: Key<T, impl OnCell>) -> impl Iterator<Item = (CellId, T)> {
        let is_written = move |cell| {
            let latest = self.evaluator.watched().and_then(|watch| watch.latest(cell, key.name()));
            latest.is_some_and(|latest| {
                matches!(latest.node.cause, super::Cause::Written { .. })
                    && latest.node.when.is_some_and(|when| when.iteration == self.iteration())
            })
        };
        self.values(key)
            .filter(move |&(cell, _)| is_written(cell))
            .map(|(cell, value)| (cell, value.clone()))
    }

    #[track_caller]
    fn check(&mut self) -> &mut Self {
        if let Err(faults) = self.engine.store.faults.take() {
            panic!("{faults}");
        }
        self
    }
}

impl Deref for Trial {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl DerefMut for Trial {
    fn deref_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }
}
