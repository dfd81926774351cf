//! The game's side of a running engine.

use super::shared::{Ids, Outbox, Shared};
use crate::rules::role::{Computed, Stored};
use crate::rules::{Schema, SchemaMigration};
use crate::store::{One, Spawner};
use crate::tactics::{Letter, Reply};
use crate::time::{self, Nanos};
use crate::write::{Batch, Lifetime};
use crate::{
    Asked, Audience, CellId, CellType, Emitted, Error, Event, FaultKind, Faults, Global, Key, Keys,
    Listener, Message, Question, Snapshot, Spawn, Value, Writer,
};
use serde_json::Value as Json;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// An iteration that is at most this far off will take a batch before it is worth coalescing.
const SOON: Duration = Duration::from_secs(1);

/// Writes to, reads from and controls an engine that is running in the background.
///
/// A handle collects [writes](Writer) until [`sync`](Self::sync) hands them over as one batch, which an
/// iteration sees whole or not at all. Dropping a handle hands over what it still has, unless its
/// thread is panicking. Each thread takes its own, from [`Handle::handle`].
///
/// Only [`sync_and_wait`](Self::sync_and_wait) ever waits for an iteration. Once the engine has
/// been stopped, writes are dropped and the last snapshot stays.
pub struct Handle {
    pub(super) shared: Arc<Shared>,
    draft: Draft,
    advance: Option<Nanos>,
    pub(super) last_batch: u64,
}

impl Handle {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let Ids { schema, epoch, .. } = &*shared.ids.lock();
        let draft = Draft { batch: Batch::default(), schema: schema.clone(), epoch: *epoch };
        Self { shared: shared.clone(), draft, advance: None, last_batch: 0 }
    }

    /// Another handle to the same engine, with a batch of its own.
    pub fn handle(&self) -> Handle {
        Self::new(self.shared.clone())
    }

    /// Moves game time on by `dt`, as part of the batch. From then on, game time ignores the wall
    /// clock and moves only by these calls, until [`set_speed`](Self::set_speed) is called.
    pub fn advance(&mut self, dt: Duration) {
        self.advance = Some(time::after(self.advance.unwrap_or(0), time::nanos(dt)));
    }

    /// The rules of the latest change or restore that has been ordered.
    pub(super) fn newest_rules(&mut self) -> Arc<Schema> {
        self.draft.catch_up(&self.shared.ids.lock());
        self.draft.schema.clone()
    }

    #[inline]
    fn keep_small(&mut self) {
        if self.draft.batch.is_bloated(false) {
            let mut ids = self.shared.ids.lock();
            self.draft.catch_up(&ids);
            self.draft.batch.coalesce(&mut ids.pool);
        }
    }
}

/// A batch that has yet to be handed over, with the rules and the epoch that it goes by.
struct Draft {
    batch: Batch,
    schema: Arc<Schema>,
    epoch: u64,
}

impl Draft {
    /// Follows a change of rules or a restore. After the latter, other cells may have the ids of
    /// the batch's spawns, so one that has any is dropped.
    #[inline]
    fn catch_up(&mut self, ids: &Ids) {
        if std::mem::replace(&mut self.epoch, ids.epoch) != ids.epoch
            && !self.batch.spawns.is_empty()
        {
            self.batch = Batch::default();
            let cause = || "its batch was begun before a restore, and was dropped whole".into();
            self.batch.faults.report(FaultKind::Spawn, "sync", None, 1, cause);
        }
        if !Arc::ptr_eq(&self.schema, &ids.schema) {
            self.batch.migrate(&self.schema, &SchemaMigration::between(&self.schema, &ids.schema));
            self.schema = ids.schema.clone();
        }
    }
}

impl Writer for Handle {
    fn spawn(&mut self, cell_type: CellType) -> Spawn<'_, Self> {
        let mut ids = self.shared.ids.lock();
        self.draft.catch_up(&ids);
        let reserved = match ids.schema.type_index(cell_type) {
            Ok(type_index) => ids.pool.reserve(Spawner::Game.table(type_index)),
            Err(error) => {
                self.draft.batch.refuse(FaultKind::Spawn, cell_type.name(), &error);
                None
            }
        };
        drop(ids);
        self.draft.batch.spawns.extend(reserved);
        self.draft.batch.weight += 1;
        Spawn::new(self, reserved)
    }

    fn remove(&mut self, cell: CellId) {
        self.draft.batch.removals.push(cell);
        self.draft.batch.weight += 1;
        self.keep_small();
    }

    #[inline]
    fn set_many<V>(&mut self, keys: impl Keys<V>, writes: impl IntoIterator<Item = (CellId, V)>) {
        keys.record(&mut self.draft.batch, &self.draft.schema, writes.into_iter());
        self.keep_small();
    }

    fn set_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Stored>,
        value: T,
        duration: Duration,
    ) {
        self.draft.batch.set(&self.draft.schema, key, [(cell, value)], Lifetime::of(duration));
        self.keep_small();
    }

    fn send<T: Value>(&mut self, to: impl Into<Audience>, key: Message<T>, message: T) {
        self.draft.batch.post(
            &self.draft.schema,
            key,
            Letter { to: to.into(), from: None, message },
        );
    }

    fn answer<Q: Value, A: Value>(&mut self, key: Question<Q, A>, asked: Asked<Q>, answer: A) {
        self.draft.batch.post(&self.draft.schema, key, Reply::new(asked, answer));
    }

    fn pin_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Computed>,
        value: T,
        duration: Duration,
    ) {
        self.draft.batch.set(&self.draft.schema, key, [(cell, value)], Lifetime::of(duration));
        self.keep_small();
    }

    fn unpin<T: Value>(&mut self, cell: CellId, key: Key<T, impl Computed>) {
        self.draft.batch.cancel_deadline(&self.draft.schema, cell, key);
        self.keep_small();
    }

    fn set_global<T: Send + Sync + 'static>(&mut self, key: Global<T>, value: T) {
        if let Some(id) = self.draft.batch.find(&self.draft.schema, key) {
            self.draft.batch.globals.insert(id, Arc::new(One(value)));
        }
    }

    fn set_json(&mut self, cell: CellId, name: &str, json: Json) -> Result<(), Error> {
        let schema = self.newest_rules();
        self.draft.batch.set_json(&schema, cell, name, json).map(|()| self.keep_small())
    }

    fn set_global_json(&mut self, name: &str, json: Json) -> Result<(), Error> {
        self.draft.batch.set_global_json(&self.draft.schema, name, json)
    }
}

/// These give what the iterations up to the newest snapshot have left.
impl Listener for Handle {
    fn take_events<T: Value>(&mut self, key: Event<T>) -> Vec<Emitted<T>> {
        let Outbox { to_game, schema, .. } = &mut *self.shared.outbox.lock();
        to_game.take_events(key, schema, &mut self.draft.batch.faults)
    }

    fn take_questions<Q: Value, A: Value>(&mut self, key: Question<Q, A>) -> Vec<Asked<Q>> {
        let (offers, newest) = {
            let Outbox { to_game, schema, newest, .. } = &mut *self.shared.outbox.lock();
            (to_game.take_offers(key, schema, &mut self.draft.batch.faults), newest.clone())
        };
        offers.questions(key, &newest)
    }
}

/// Handing over, and reading.
impl Handle {
    /// Hands over the writes since the last `sync` as one batch, and returns the newest snapshot.
    /// That does not include them yet: the next iteration will.
    pub fn sync(&mut self) -> Snapshot {
        self.hand_over();
        self.snapshot()
    }

    /// Hands over the writes, has the engine iterate now, and waits for a snapshot that includes
    /// them. It is for loading screens and tests, not for each frame. `None` if the engine has
    /// been stopped.
    ///
    /// It blocks the thread, so never call it from async code; a `TaskRunner` has an async form.
    pub fn sync_and_wait(&mut self) -> Option<Snapshot> {
        self.hand_over_and_wake(true);
        let mut outbox = self.shared.outbox.lock();
        while outbox.newest.last_batch() < self.last_batch {
            if outbox.ended {
                return None;
            }
            self.shared.published.wait(&mut outbox);
        }
        Some(outbox.newest.clone())
    }

    /// The newest snapshot.
    pub fn snapshot(&self) -> Snapshot {
        self.shared.outbox.lock().newest.clone()
    }

    /// The number of the last batch that this handle handed over, or 0. Batches are numbered from
    /// 1, across all handles, and a snapshot includes every one up to its own
    /// [`last_batch`](Snapshot::last_batch).
    pub fn last_batch(&self) -> u64 {
        self.last_batch
    }

    /// Takes the faults that have happened since they were last taken, through any handle.
    ///
    /// Until this has been called once, each new kind of fault is also printed to standard error.
    /// If the loop has ended without being stopped, every call returns a [`FaultKind::Runner`].
    ///
    /// # Errors
    ///
    /// The faults, if there were any.
    pub fn take_faults(&self) -> Result<(), Faults> {
        let Outbox { faults, printed, failure, newest, schema, .. } =
            &mut *self.shared.outbox.lock();
        *printed = None;
        newest.read_faults.drain_into(faults, schema);
        if let Some(cause) = failure {
            faults.report(FaultKind::Runner, "runner", None, 1, || cause.clone());
        }
        faults.take()
    }

    pub(super) fn hand_over(&mut self) {
        self.hand_over_and_wake(false);
    }

    /// With `wakes`, no iteration can take the batch without also taking the request for one.
    pub(super) fn hand_over_and_wake(&mut self, wakes: bool) {
        let mut inbox = self.shared.inbox.lock();
        inbox.wake |= wakes;
        inbox.batches += 1;
        self.last_batch = inbox.batches;
        if inbox.stop {
            drop(inbox);
            return self.discard();
        }
        if let Some(dt) = self.advance.take() {
            inbox.clock.advance(dt);
        }
        let mut ids = self.shared.ids.lock();
        self.draft.catch_up(&ids);
        inbox.batch.append(&self.draft.schema, &mut self.draft.batch);
        if inbox.batch.is_bloated(!inbox.clock.is_paused() && inbox.interval <= SOON) {
            inbox.batch.coalesce(&mut ids.pool);
        }
        drop((ids, inbox));
        if wakes {
            self.shared.control(|_, _| ());
        }
    }

    fn discard(&mut self) {
        let mut ids = self.shared.ids.lock();
        self.draft.catch_up(&ids);
        ids.pool.release(std::mem::take(&mut self.draft.batch).spawns.into_iter());
    }
}

/// Controlling the loop. These take effect at once, and do not wait for an iteration to end.
impl Handle {
    /// Stops iterating, and stops game time.
    pub fn pause(&self) {
        self.shared.control(|inbox, wall| inbox.clock.set_paused(wall, true));
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&self) {
        self.shared.control(|inbox, wall| inbox.clock.set_paused(wall, false));
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.shared.inbox.lock().clock.is_paused()
    }

    /// Runs one iteration now instead of at the end of the interval, even while paused.
    pub fn wake(&self) {
        self.shared.control(|inbox, _| inbox.wake = true);
    }

    /// Sets the wall time from the start of one iteration to the start of the next.
    pub fn set_interval(&self, interval: Duration) {
        self.shared.control(|inbox, _| inbox.interval = interval);
    }

    /// Has game time follow the wall clock at `speed` game seconds a second: 0.25 for slow motion,
    /// 4 for fast forward. A speed that is negative, infinite or NaN is a fault.
    pub fn set_speed(&self, speed: f64) {
        self.shared.control(|inbox, wall| {
            if speed.is_finite() && speed >= 0.0 {
                inbox.clock.set_speed(wall, speed);
            } else {
                let cause = || format!("the speed is {speed}, but must be finite and at least 0");
                inbox.batch.faults.report(FaultKind::Time, "set_speed", None, 1, cause);
            }
        });
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // A panic may have cut the frame short, and half a batch must never be seen.
        if std::thread::panicking() { self.discard() } else { self.hand_over() }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("last_batch", &self.last_batch).finish_non_exhaustive()
    }
}
