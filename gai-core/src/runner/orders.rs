//! What a handle has the loop do with the engine, between iterations.

use super::Handle;
use super::pending::{Pending, Sender, stopped};
use super::shared::{MAX_BACKLOG, Shared, create_backlog_error};
use crate::rules::{Schema, SchemaMigration};
use crate::save::{Loaded, load};
use crate::store::IdPool;
use crate::tactics::ToGame;
use crate::time::{self, Nanos};
use crate::write::Batch;
use crate::{CellId, Checkpoint, Engine, Error, Explanation, LoadReport, Recording, Rules, Save};
use std::path::PathBuf;
use std::sync::Arc;

pub(super) struct QueuedOrder {
    /// `None` if the order may overtake the writes that were handed over before it.
    pub writes: Option<PrecedingWrites>,
    pub order: Order,
}

/// What an iteration would have taken at the moment of an order.
pub(super) struct PrecedingWrites {
    pub batch: Batch,
    pub last_batch: u64,
    pub now: Nanos,
    /// Whether the game had asked for an iteration, which then runs before the order.
    pub is_woken: bool,
}

pub(super) enum Order {
    Visit(Box<dyn FnOnce(&mut Engine) + Send>),
    /// Its events are the first of the outbox's `copies`.
    Checkpoint {
        game_ids: IdPool,
        /// The game time, with what the handles had added.
        settled_time: Nanos,
        uses: Vec<Use>,
    },
    ChangeRules {
        migration: SchemaMigration,
        game_ids: IdPool,
        report: LoadReport,
        sender: Sender<LoadReport>,
    },
    Restore {
        checkpoint: Checkpoint,
        schema: Arc<Schema>,
        epoch: u64,
        batch: u64,
    },
}

/// What a checkpoint is taken for.
pub(super) enum Use {
    Give(Sender<Checkpoint>),
    Write(PathBuf, Sender<()>),
    Record,
}

/// Saving, rolling back and recording, as on an [`Engine`]. None of these waits for an iteration.
/// Each first hands over this handle's writes, as [`sync`](Self::sync) does, and takes effect
/// after exactly those that have been handed over.
impl Handle {
    /// Has the engine [copy](Engine::checkpoint) itself, with the events that have not been taken
    /// by now. [`Checkpoint::save`] then makes a save of it, on any thread.
    ///
    /// Calls with nothing between them share one copy. If copies are asked for faster than they are
    /// made, iterations go on between them, and beyond 1,024 they fail with
    /// [`ErrorKind::Busy`](crate::ErrorKind::Busy).
    pub fn checkpoint(&mut self) -> Pending<Checkpoint> {
        let (to, pending) = Pending::new();
        self.order_checkpoint(Use::Give(to));
        pending
    }

    /// Has a checkpoint saved and [written](Save::write) on another thread. Saves are written in
    /// the order of their calls, and stopping the runner waits for them. One that is still waiting is
    /// replaced by a later one to the same path.
    pub fn save(&mut self, path: impl Into<PathBuf>) -> Pending<()> {
        let (to, pending) = Pending::new();
        self.order_checkpoint(Use::Write(path.into(), to));
        pending
    }

    /// Like [`Engine::load`], and then as for [`restore`](Self::restore). The save is decoded on
    /// the calling thread.
    ///
    /// # Errors
    ///
    /// As for `Engine::load`, or if the engine has been stopped.
    pub fn load(&mut self, save: &Save) -> Result<LoadReport, Error> {
        let Loaded { checkpoint, report, .. } = load(save, &self.newest_rules())?;
        self.restore(&checkpoint).map(|()| report)
    }

    /// Like [`Engine::restore`]. Game time goes on from the checkpoint's, and writes from now on go
    /// to the restored cells. A snapshot shows them once its
    /// [`last_batch`](crate::Snapshot::last_batch) has reached this handle's.
    ///
    /// Another handle's batch that was begun before this is dropped if it spawns, as those ids are
    /// no longer its own.
    ///
    /// # Errors
    ///
    /// As for `Engine::restore`, or if the engine has been stopped.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        self.hand_over();
        let shared = &*self.shared;
        self.last_batch = shared.control(|inbox, wall| {
            let (mut ids, mut outbox) = (shared.ids.lock(), shared.outbox.lock());
            let schema = checkpoint.fit(&ids.schema)?;
            let writes = inbox.take_writes(wall).ok_or_else(stopped)?;
            ids.epoch += 1;
            (ids.pool, ids.schema) = (checkpoint.0.game_ids.clone(), schema.clone());
            (outbox.epoch, outbox.schema) = (ids.epoch, schema.clone());
            outbox.to_game = ToGame::from_events(checkpoint.0.events.clone());
            inbox.clock.restart(time::after(checkpoint.now, checkpoint.0.pending_advance));
            inbox.batches += 1;
            let (checkpoint, epoch, batch) = (checkpoint.clone(), ids.epoch, inbox.batches);
            let order = Order::Restore { checkpoint, schema, epoch, batch };
            inbox.orders.push_back(QueuedOrder { writes: Some(writes), order });
            Ok::<_, Error>(batch)
        })?;
        self.newest_rules();
        Ok(())
    }

    /// Like [`Engine::change_rules`]. This handle can write the new values at once, and others
    /// after their next `sync`. Snapshots show the new rules from the next iteration on.
    ///
    /// # Errors
    ///
    /// As for [`Rules::build`].
    pub fn change_rules(&mut self, rules: &Rules) -> Result<Pending<LoadReport>, Error> {
        let (rules, (sender, pending)) = (rules.checked()?, Pending::new());
        self.hand_over();
        let shared = &*self.shared;
        shared.control(|inbox, wall| {
            let (mut ids, outbox) = (shared.ids.lock(), &mut *shared.outbox.lock());
            let mut report = LoadReport::default();
            let migration = SchemaMigration::from_running(&ids.schema, &rules, &mut report)?;
            let Some(writes) = inbox.take_writes(wall) else { return Ok(()) };
            let events = outbox.to_game.events.migrate(
                &ids.schema,
                &migration,
                &mut outbox.migration_report,
            );
            outbox.to_game = ToGame::from_events(events);
            let game_ids = ids.pool.clone();
            ids.pool.resize(migration.schema.types.len() * 2);
            (ids.schema, outbox.schema) = (migration.schema.clone(), migration.schema.clone());
            let order = Order::ChangeRules { migration, game_ids, report, sender };
            inbox.orders.push_back(QueuedOrder { writes: Some(writes), order });
            Ok::<_, Error>(())
        })?;
        self.newest_rules();
        Ok(pending)
    }

    /// Like [`Engine::start_recording`].
    pub fn start_recording(&mut self) {
        self.order_checkpoint(Use::Record);
    }

    /// Like [`Engine::stop_recording`].
    pub fn stop_recording(&mut self) -> Pending<Recording> {
        self.hand_over();
        self.shared.visit(true, Engine::stop_recording)
    }

    fn order_checkpoint(&mut self, then: Use) {
        self.hand_over();
        let shared = &*self.shared;
        shared.control(|inbox, wall| {
            let (ids, mut outbox) = (shared.ids.lock(), shared.outbox.lock());
            let (current_time, events) = (inbox.clock.get_settled_time(), &outbox.to_game.events);
            // A copy gets every new event too, so the counts differ only if the game has taken some.
            if let Some(Order::Checkpoint { settled_time, uses, .. }) =
                inbox.orders.back_mut().map(|queued| &mut queued.order)
                && inbox.batch.is_empty()
                && !(inbox.wake || inbox.stop)
                && *settled_time == current_time
                && outbox
                    .copies
                    .back()
                    .is_some_and(|(.., copy)| copy.count_items() == events.count_items())
            {
                return uses.push(then);
            }
            match (then, outbox.copies.len() >= MAX_BACKLOG) {
                (Use::Give(sender), true) => {
                    drop(sender.send(Err(create_backlog_error("checkpoints"))))
                }
                (Use::Write(_, sender), true) => {
                    super::saver::report(vec![sender], &Err(create_backlog_error("checkpoints")))
                }
                (then, _) => {
                    let Some(writes) = inbox.take_writes(wall) else { return };
                    let copy = (outbox.epoch, outbox.schema.clone(), events.clone());
                    outbox.copies.push_back(copy);
                    let settled_time = inbox.clock.get_settled_time();
                    let order = Order::Checkpoint {
                        game_ids: ids.pool.clone(),
                        settled_time,
                        uses: vec![then],
                    };
                    inbox.orders.push_back(QueuedOrder { writes: Some(writes), order });
                }
            }
        });
    }
}

/// Explaining, as on an [`Engine`]. None of these waits for an iteration.
impl Handle {
    /// Like [`Engine::watch`]. It first hands over this handle's writes, so a new cell can be
    /// watched from its start.
    pub fn watch(&mut self, cell: CellId) {
        self.hand_over();
        self.shared.order_visit(true, move |engine| engine.watch(cell));
    }

    /// Like [`Engine::unwatch`].
    pub fn unwatch(&self, cell: CellId) {
        self.shared.order_visit(false, move |engine| engine.unwatch(cell));
    }

    /// Like [`Engine::explain`].
    pub fn explain(&self, cell: CellId, value: impl AsRef<str>) -> Pending<Explanation> {
        let name = value.as_ref().to_owned();
        self.shared.visit(false, move |engine| engine.explain(cell, name))
    }

    /// Like [`Engine::explain_at`].
    pub fn explain_at(
        &self,
        cell: CellId,
        value: impl AsRef<str>,
        iteration: u64,
    ) -> Pending<Explanation> {
        let name = value.as_ref().to_owned();
        self.shared.visit(false, move |engine| engine.explain_at(cell, name, iteration))
    }

    /// Like [`Engine::history`].
    pub fn history(&self, cell: CellId, value: impl AsRef<str>) -> Pending<Vec<Explanation>> {
        let name = value.as_ref().to_owned();
        self.shared.visit(false, move |engine| engine.history(cell, name))
    }
}

impl Shared {
    /// Has the loop call `visit`, after taking in the waiting writes if `after_writes`.
    pub fn visit<T: Send + 'static>(
        &self,
        after_writes: bool,
        visit: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Pending<T> {
        let (to, pending) = Pending::new();
        self.order_visit(after_writes, move |engine| drop(to.send(visit(engine))));
        pending
    }

    /// The same without a result. False if the loop has been stopped.
    pub fn order_visit(
        &self,
        after_writes: bool,
        visit: impl FnOnce(&mut Engine) + Send + 'static,
    ) -> bool {
        self.control(|inbox, wall| {
            if !inbox.stop {
                let writes = if after_writes { inbox.take_writes(wall) } else { None };
                inbox
                    .orders
                    .push_back(QueuedOrder { writes, order: Order::Visit(Box::new(visit)) });
            }
            !inbox.stop
        })
    }
}
