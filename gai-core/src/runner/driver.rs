//! The loop, less its sleeping, which a thread and a task each do in their own way.

use super::clock::Clock;
use super::orders::{Order, QueuedOrder, Use};
use super::pending::Pending;
use super::publisher::Publisher;
use super::saver::Saver;
use super::shared::{self, Ids, Inbox, Outbox, Shared};
use crate::save::Recorder;
use crate::time::{self, Nanos};
use crate::write::Batch;
use crate::{Engine, Faults, LoadReport, catch_fault};
use parking_lot::{Condvar, Mutex};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Once orders have taken this long since the last iteration, one that is due runs between them.
const ORDER_TIME_SLICE: Duration = Duration::from_millis(20);

pub(super) struct Driver {
    engine: Engine,
    shared: Farewell,
    publisher: Publisher,
    /// Swapped with the inbox's, so that both keep their memory. That is laid out for the rules.
    batch: Batch,
    last_start: Option<Instant>,
    /// The wall time that orders have taken since the last iteration.
    order_time: Duration,
    /// How many restores the engine has had.
    epoch: u64,
    saver: Saver,
}

/// What the loop should do next.
pub(super) enum Turn {
    /// It has iterated, or obeyed an order.
    Worked,
    /// Until then or, with `None`, for ever; in either case no longer than until the alarm.
    Sleep(Option<Instant>),
    Stop,
}

/// Tells waiting threads when the loop is gone, however it went.
struct Farewell(Arc<Shared>);

impl Drop for Farewell {
    fn drop(&mut self) {
        let mut inbox = self.0.inbox.lock();
        let was_stopped = std::mem::replace(&mut inbox.stop, true);
        let _unserved = std::mem::take(&mut inbox.orders);
        drop(inbox);
        if !was_stopped {
            self.0.report_failure("its task was cancelled, or its runtime was shut down".into());
        }
        self.0.announce(|outbox| outbox.ended = true);
    }
}

impl Driver {
    pub fn new(mut engine: Engine, interval: Duration, wall_clock: fn() -> Instant) -> Self {
        let mut publisher = Publisher::default();
        let start = time::after(engine.now, std::mem::take(&mut engine.pending_advance));
        let shared = Shared {
            inbox: Mutex::new(Inbox {
                orders: Default::default(),
                batch: Batch::default(),
                batches: 0,
                clock: Clock::new(start),
                interval,
                wake: false,
                stop: false,
            }),
            ids: Mutex::new(Ids {
                pool: std::mem::take(&mut engine.game_ids),
                schema: engine.schema.clone(),
                epoch: 0,
            }),
            outbox: Mutex::new(Outbox {
                newest: publisher.publish(&mut engine.store.state, 0, Duration::ZERO),
                to_game: std::mem::take(&mut engine.store.to_game),
                epoch: 0,
                schema: engine.schema.clone(),
                copies: Default::default(),
                migration_report: LoadReport::default(),
                faults: Faults::default(),
                printed: Some(Default::default()),
                failure: None,
                ended: false,
            }),
            published: Condvar::new(),
            #[cfg(feature = "tokio")]
            published_async: tokio::sync::Notify::new(),
            alarm: OnceLock::new(),
            wall_clock,
        };
        let shared = Farewell(Arc::new(shared));
        #[cfg(feature = "inspect")]
        engine.tap.iter_mut().for_each(|tap| tap.move_to(Some(super::Remote(shared.0.clone()))));
        Self {
            engine,
            shared,
            publisher,
            batch: Batch::default(),
            last_start: None,
            order_time: Duration::ZERO,
            epoch: 0,
            saver: Saver::default(),
        }
    }

    pub fn shared(&self) -> Arc<Shared> {
        self.shared.0.clone()
    }

    /// Obeys the next order, or runs an iteration if one is due. A panic is reported to the game
    /// before it ends the loop.
    pub fn turn(&mut self) -> Turn {
        let shared = self.shared();
        catch_fault(|| self.poll(&shared)).unwrap_or_else(|cause| {
            shared.report_failure(cause.clone());
            std::panic::resume_unwind(Box::new(cause))
        })
    }

    fn poll(&mut self, shared: &Shared) -> Turn {
        let mut inbox = shared.inbox.lock();
        let wall = (shared.wall_clock)();
        // Counted from when the last one really started, so that lateness is never made up for.
        let scheduled = match self.last_start {
            _ if inbox.stop || inbox.clock.is_paused() => None,
            Some(last_start) => last_start.checked_add(inbox.interval),
            None => Some(wall),
        };
        let is_scheduled = scheduled.is_some_and(|start| start <= wall);
        let has_time_slice_ended = self.order_time >= ORDER_TIME_SLICE;
        // The inbox's batch must not overtake the writes that are queued with an order.
        let skips_orders = has_time_slice_ended
            && (is_scheduled || inbox.wake)
            && !inbox.stop
            && inbox.orders.iter().all(|queued| queued.writes.is_none());
        if !skips_orders && let Some(queued) = inbox.orders.pop_front() {
            drop(inbox);
            self.obey_queued(queued, is_scheduled && has_time_slice_ended);
            return Turn::Worked;
        } else if inbox.stop {
            return Turn::Stop;
        } else if !(is_scheduled || inbox.wake) {
            return Turn::Sleep(scheduled);
        }
        inbox.wake = false;
        std::mem::swap(&mut self.batch, &mut inbox.batch);
        let (now, last_batch) = (inbox.clock.read(wall), inbox.batches);
        drop(inbox);

        self.batch.apply(&mut self.engine.store);
        // An order may have changed the rules that the inbox goes by.
        if let Inbox { orders, batch, .. } = &mut *shared.inbox.lock()
            && orders.is_empty()
        {
            self.batch.hand_memory_to(batch);
        }
        self.iterate(wall, now, last_batch);
        Turn::Worked
    }

    /// Runs and publishes an iteration that began at the wall time `start`.
    fn iterate(&mut self, start: Instant, now: Nanos, last_batch: u64) {
        let shared = &*self.shared.0;
        (self.last_start, self.order_time) = (Some(start), Duration::ZERO);
        let faults = self.engine.step_to(now.max(self.engine.now)).err().unwrap_or_default();
        let took = (shared.wall_clock)().saturating_duration_since(start);
        let freed = &mut self.engine.store.freed;
        if !freed.is_empty() {
            let mut ids = shared.ids.lock();
            let is_current = ids.epoch == self.epoch;
            ids.pool.release(freed.drain(..).filter(|_| is_current));
        }
        self.publish(last_batch, took, faults);
    }

    fn publish(&mut self, last_batch: u64, took: Duration, mut faults: Faults) {
        let (shared, store) = (&*self.shared.0, &mut self.engine.store);
        let snapshot = self.publisher.publish(&mut store.state, last_batch, took);
        let (_dropped_outside_the_lock, lines) = shared.announce(|outbox| {
            outbox.add_mail(&mut store.to_game, self.epoch, &store.state.schema, &mut faults);
            store.state.read_faults.drain_into(&mut faults, &outbox.schema);
            (std::mem::replace(&mut outbox.newest, snapshot), outbox.add_faults(&mut faults))
        });
        lines.into_iter().for_each(shared::print);
    }

    /// Applies the writes that precede an order, iterates on them if one was asked for or `is_overdue`,
    /// and obeys the order.
    fn obey_queued(&mut self, QueuedOrder { writes, order }: QueuedOrder, is_overdue: bool) {
        let wall_clock = self.shared.0.wall_clock;
        let mut start = wall_clock();
        if let Some(mut writes) = writes {
            writes.batch.apply(&mut self.engine.store);
            if writes.is_woken || is_overdue {
                self.iterate(start, writes.now, writes.last_batch);
                start = wall_clock();
            }
        }
        self.obey(order);
        self.order_time += wall_clock().saturating_duration_since(start);
    }

    fn obey(&mut self, order: Order) {
        let engine = &mut self.engine;
        match order {
            Order::Visit(visit) => visit(engine),
            Order::Checkpoint { game_ids, settled_time, uses } => {
                let (.., events) =
                    self.shared.0.outbox.lock().copies.pop_front().expect("its order left one");
                let checkpoint = engine.checkpoint_with(
                    game_ids,
                    events,
                    settled_time.saturating_sub(engine.now),
                );
                for then in uses {
                    match then {
                        Use::Give(sender) => drop(sender.send(Ok(checkpoint.clone()))),
                        Use::Write(path, sender) => {
                            self.saver.submit(checkpoint.clone(), path, sender)
                        }
                        Use::Record => {
                            engine.recorder =
                                Some(Recorder::starting_at(&mut engine.store, &checkpoint));
                        }
                    }
                }
            }
            // No snapshot is published, as the state may hold writes that no iteration has seen.
            Order::ChangeRules { migration, game_ids, mut report, sender } => {
                let current = engine.checkpoint_with(game_ids, Default::default(), 0);
                engine.migrate(&migration, &current, &mut report);
                engine.game_ids = Default::default();
                (self.publisher, self.batch) = Default::default();
                report.append(std::mem::take(&mut self.shared.0.outbox.lock().migration_report));
                drop(sender.send(Ok(report)));
            }
            Order::Restore { checkpoint, schema, epoch, batch } => {
                engine.restore_as(&checkpoint, schema);
                // The handle has put these in place, so that the game did not have to wait.
                (engine.game_ids, engine.store.to_game.events, engine.pending_advance) =
                    Default::default();
                (self.epoch, (self.publisher, self.batch)) = (epoch, Default::default());
                self.publish(batch, Duration::ZERO, Faults::default());
            }
        }
    }

    /// Gives the engine back, with the batches and the game time that no iteration took, and the
    /// uncollected faults. The second result resolves when the saves have been written.
    pub fn finish(mut self) -> (Engine, Option<Pending<()>>) {
        let (shared, store) = (&*self.shared.0, &mut self.engine.store);
        let (mut batch, settled_time) = {
            let mut inbox = shared.inbox.lock();
            (std::mem::take(&mut inbox.batch), inbox.clock.get_settled_time())
        };
        let mut outbox = shared.outbox.lock();
        store.faults.append(&mut outbox.faults);
        let mut unpublished =
            std::mem::replace(&mut store.to_game, std::mem::take(&mut outbox.to_game));
        store.to_game.append(&mut unpublished, &store.state.schema, &mut store.faults);
        drop(outbox);
        batch.apply(store);
        self.engine.pending_advance = settled_time.saturating_sub(self.engine.now);
        self.engine.game_ids = std::mem::take(&mut shared.ids.lock().pool);
        #[cfg(feature = "inspect")]
        self.engine.tap.iter_mut().for_each(|tap| tap.move_to(None));
        (self.engine, self.saver.completion)
    }
}
