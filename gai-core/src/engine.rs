//! The engine, and one iteration from start to end.

use crate::eval::{Config, Evaluator};
use crate::explain::Stage;
use crate::rules::role::{Computed, OnCell, Stored};
use crate::rules::{Schema, Settings};
use crate::save::Recorder;
use crate::store::{IdPool, Spawner, Store};
use crate::tactics::{Letter, Reply};
use crate::time::{self, FOREVER, Nanos};
use crate::write::{Batch, Lifetime};
use crate::{
    Asked, Audience, CellId, CellType, Emitted, Error, Event, FaultKind, Faults, Global, Input,
    Key, Keys, Listener, Message, Question, Spawn, State, Value, Writer,
};
use serde_json::Value as Json;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

/// Cells, and the functions that think for them. [`Rules::build`](crate::Rules::build) makes one.
///
/// The game writes inputs through [`Writer`], calls [`step`](Self::step), and reads results through
/// [`State`], which this dereferences to.
pub struct Engine {
    pub(crate) store: Store,
    pub(crate) game_ids: IdPool,
    pub(crate) evaluator: Evaluator,
    /// The cells that were removed in the last iteration, or before it by the game.
    pub(crate) removed: Vec<CellId>,
    /// Whether no iteration has begun since a restore.
    pub(crate) was_restored: bool,
    /// Game time that a handle added before a save or a stop, which the next `step` takes.
    pub(crate) pending_advance: Nanos,
    pub(crate) recorder: Option<Recorder>,
    #[cfg(feature = "inspect")]
    pub(crate) tap: Option<Box<crate::inspect::Tap>>,
}

/// Iterating.
impl Engine {
    pub(crate) fn new(schema: Arc<Schema>, settings: Settings) -> Result<Self, Error> {
        let store = Store::new(State { seed: settings.seed, ..State::new(schema) });
        Ok(Self {
            game_ids: IdPool::new(store.state.tables.len()),
            evaluator: Evaluator::new(&store, Config::new(&settings)?),
            store,
            removed: Vec::new(),
            was_restored: false,
            pending_advance: 0,
            recorder: None,
            #[cfg(feature = "inspect")]
            tap: None,
        })
    }

    /// Moves game time on by `dt`, and runs one iteration.
    ///
    /// # Errors
    ///
    /// What has gone wrong since the last step. The iteration is complete all the same, and the
    /// engine can go on.
    pub fn step(&mut self, dt: Duration) -> Result<(), Faults> {
        let start = time::after(self.store.state.now, self.pending_advance);
        self.step_for_game(time::after(start, time::nanos(dt)))
    }

    /// Like [`step`](Self::step), for a game that has its own clock.
    ///
    /// # Errors
    ///
    /// As for `step`. A time before the last iteration's is a fault, and time then stands still.
    pub fn step_at(&mut self, now: Duration) -> Result<(), Faults> {
        let last = self.now();
        if now < last {
            self.store.faults.report(FaultKind::Time, "step_at", None, 1, || {
                format!("time cannot run backwards, from {last:?} to {now:?}")
            });
        }
        self.step_for_game(time::nanos(now.max(last)))
    }

    #[inline]
    fn step_for_game(&mut self, now: Nanos) -> Result<(), Faults> {
        #[cfg(feature = "inspect")]
        let Some(now) = self.unless_held(now) else { return Ok(()) };
        self.step_to(now)
    }

    pub(crate) fn step_to(&mut self, now: Nanos) -> Result<(), Faults> {
        let _span = tracing::debug_span!("iteration", number = self.iteration + 1).entered();
        self.open_iteration(now);
        self.evaluator.pull_inputs(&mut self.store);
        self.finish_iteration()
    }

    /// Moves on to the next iteration, up to the point at which it takes its last inputs.
    #[inline]
    pub(crate) fn open_iteration(&mut self, now: Nanos) {
        let state = &mut self.store.state;
        let elapsed = now - std::mem::replace(&mut state.now, now);
        (state.dt, state.iteration, self.pending_advance) = (elapsed, state.iteration + 1, 0);
        for table in state.tables.iter_mut().filter(|table| table.words() > 0) {
            table.changed.clear();
            for column in &mut table.columns {
                column.changed.clear();
                column.start_deadlines(elapsed);
            }
        }
        if std::mem::take(&mut self.was_restored) {
            state.mark_all_changed();
        }
    }

    #[inline]
    pub(crate) fn finish_iteration(&mut self) -> Result<(), Faults> {
        let Self { store, evaluator, recorder, .. } = self;
        recorder.iter_mut().for_each(|recorder| recorder.step(store));
        evaluator.look(&store.state, Stage::Intake);
        let now = store.state.now;
        evaluator.hold_unseen_writes(&mut store.state);
        for table in store.state.tables.iter_mut().filter(|table| table.len > 0) {
            table.cell_iterations += table.len as u64;
            table.columns.iter_mut().for_each(|column| column.expire(now));
        }
        evaluator.look(&store.state, Stage::Expiry);
        evaluator.settle(store);
        evaluator.look(&store.state, Stage::Commit);
        if !store.from_game.is_empty() {
            std::mem::take(&mut store.from_game).deliver(store);
            evaluator.look(&store.state, Stage::Intake);
            evaluator.settle(store);
        }
        evaluator.run_functions(store);
        evaluator.commit(store);

        if let Some(recorder) = recorder {
            recorder.after_step(store);
            // Under a runner, the snapshot takes these.
            if !self.game_ids.is_lent() {
                store.state.forget_retimed();
            }
        }
        self.removed.clear();
        std::mem::swap(&mut self.removed, &mut store.removed);
        if !self.game_ids.is_lent() {
            self.game_ids.release(store.freed.drain(..));
            store.state.read_faults.drain_into(&mut store.faults, &store.state.schema);
        }
        store.faults.resolve_cell_types(|cell| store.state.schema.get_cell_type(cell));
        #[cfg(feature = "inspect")]
        self.tell_inspector();
        self.store.faults.take().inspect_err(|faults| tracing::error!("{faults}"))
    }

    /// The cells for which a value changed in the last iteration, or was changed before it by the
    /// game, each with the value. A new cell counts as a change of all its values, and a change
    /// that was undone may count too.
    ///
    /// This is how to read the results of many cells at a cost that follows change.
    #[inline]
    pub fn changes<T: Value, R: OnCell>(
        &self,
        key: Key<T, R>,
    ) -> impl Iterator<Item = (CellId, &T)> {
        self.select(key, |_, table, value| table.columns[table.column_index(value)].changed.iter())
    }

    /// The cells that were spawned in the last iteration, or before it by the game.
    pub fn spawned(&self) -> impl Iterator<Item = CellId> {
        self.select_cells(|_, table| table.changed.iter())
    }

    /// The cells that were removed in the last iteration, or before it by the game.
    pub fn removed(&self) -> impl Iterator<Item = CellId> {
        self.removed.iter().copied()
    }
}

/// What only an engine can be told, beyond the methods of [`Writer`].
impl Engine {
    /// Has the engine pull an input instead of waiting for writes. At the start of each iteration,
    /// on the thread that runs it, `provider` is asked about every cell that has the input; `None`
    /// leaves that cell's as it is. It replaces any earlier provider of the same input.
    pub fn provide<T: Value>(
        &mut self,
        key: Input<T>,
        provider: impl FnMut(CellId) -> Option<T> + Send + 'static,
    ) {
        match self.schema.find(key) {
            Ok(value) => self.evaluator.provide(&self.store, value, provider),
            Err(error) => {
                let cause = || error.to_string();
                self.store.faults.report(FaultKind::Provider, key.name(), None, 1, cause);
            }
        }
    }

    /// Removes every cell. Their memory is kept for the next ones.
    pub fn clear(&mut self) {
        let dormant = self.store.dormant.cells.iter().copied();
        for cell in self.cells().chain(dormant).collect::<Vec<_>>() {
            self.remove(cell);
        }
    }

    #[inline]
    fn try_spawn(&mut self, cell_type: CellType) -> Option<CellId> {
        let Self { store, game_ids, .. } = self;
        let name = cell_type.name();
        let type_index = store.state.schema.type_index(cell_type).inspect_err(|error| {
            store.faults.report(FaultKind::Spawn, name, None, 1, || error.to_string());
        });
        let table = Spawner::Game.table(type_index.ok()?);
        store.admits(name, None).then_some(())?;
        store.make_room(game_ids, table);
        game_ids.reserve(table).inspect(|&cell| store.spawn(cell))
    }
}

impl Writer for Engine {
    #[inline]
    fn spawn(&mut self, cell_type: CellType) -> Spawn<'_, Self> {
        let cell = self.try_spawn(cell_type);
        Spawn::new(self, cell)
    }

    #[inline]
    fn remove(&mut self, cell: CellId) {
        self.store.remove(cell);
    }

    #[inline]
    fn set_many<V>(&mut self, keys: impl Keys<V>, writes: impl IntoIterator<Item = (CellId, V)>) {
        keys.apply(&mut self.store, writes.into_iter());
    }

    fn set_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Stored>,
        value: T,
        duration: Duration,
    ) {
        self.store.set(key, [(cell, value)], Lifetime::of(duration));
    }

    fn send<T: Value>(&mut self, to: impl Into<Audience>, key: Message<T>, message: T) {
        self.store.post(key, Letter { to: to.into(), from: None, message });
    }

    fn answer<Q: Value, A: Value>(&mut self, key: Question<Q, A>, asked: Asked<Q>, answer: A) {
        self.store.post(key, Reply::new(asked, answer));
    }

    fn pin_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Computed>,
        value: T,
        duration: Duration,
    ) {
        self.store.set(key, [(cell, value)], Lifetime::of(duration));
    }

    fn unpin<T: Value>(&mut self, cell: CellId, key: Key<T, impl Computed>) {
        if let Some(value) = self.store.find(key) {
            self.store.set_deadline(value, cell, FOREVER);
        }
    }

    fn set_global<T: Send + Sync + 'static>(&mut self, key: Global<T>, value: T) {
        self.store.set_global(key, value);
    }

    fn set_json(&mut self, cell: CellId, name: &str, json: Json) -> Result<(), Error> {
        let mut batch = Batch::default();
        batch.set_json(&self.schema, cell, name, json).map(|()| batch.apply(&mut self.store))
    }

    fn set_global_json(&mut self, name: &str, json: Json) -> Result<(), Error> {
        let mut batch = Batch::default();
        batch.set_global_json(&self.schema, name, json).map(|()| batch.apply(&mut self.store))
    }
}

impl Listener for Engine {
    fn take_events<T: Value>(&mut self, key: Event<T>) -> Vec<Emitted<T>> {
        let Store { state, to_game, faults, .. } = &mut self.store;
        to_game.take_events(key, &state.schema, faults)
    }

    fn take_questions<Q: Value, A: Value>(&mut self, key: Question<Q, A>) -> Vec<Asked<Q>> {
        let Store { state, to_game, faults, .. } = &mut self.store;
        to_game.take_offers(key, &state.schema, faults).questions(key, state)
    }
}

impl Deref for Engine {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        &self.store.state
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Engine").field(&self.store.state).finish()
    }
}
