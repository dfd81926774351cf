//! What the game's threads and the loop share. No lock here is held during an iteration.

use super::clock::Clock;
use super::orders::{PrecedingWrites, QueuedOrder};
use crate::rules::{Schema, SchemaMigration};
use crate::store::IdPool;
use crate::tactics::{Queues, ToGame};
use crate::write::Batch;
use crate::{Error, ErrorKind, FaultKind, Faults, LoadReport, Snapshot};
use parking_lot::{Condvar, Mutex};
use std::collections::{HashSet, VecDeque};
use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Printing stops after this many different faults.
const MAX_PRINTED: usize = 64;
/// How many checkpoints may wait to be made, and how many saves to be written.
pub(super) const MAX_BACKLOG: usize = 1024;

pub(super) struct Shared {
    pub inbox: Mutex<Inbox>,
    /// Where several are needed, `inbox` is locked first, then this, then `outbox`.
    pub ids: Mutex<Ids>,
    pub outbox: Mutex<Outbox>,
    /// Signalled when `outbox` changes.
    pub published: Condvar,
    #[cfg(feature = "tokio")]
    pub published_async: tokio::sync::Notify,
    /// Ends the loop's sleep, or its next one.
    pub alarm: OnceLock<Box<dyn Fn() + Send + Sync>>,
    pub wall_clock: fn() -> Instant,
}

/// What the game's writes go by. A restore or a change of rules replaces it when it is ordered, so
/// that the game can write on at once.
pub(super) struct Ids {
    pub pool: IdPool,
    pub schema: Arc<Schema>,
    /// How many restores there have been.
    pub epoch: u64,
}

/// From the game to the loop.
pub(super) struct Inbox {
    /// These come before `batch`.
    pub orders: VecDeque<QueuedOrder>,
    pub batch: Batch,
    /// How many batches have been handed over.
    pub batches: u64,
    pub clock: Clock,
    pub interval: Duration,
    pub wake: bool,
    pub stop: bool,
}

/// From the loop to the game.
pub(super) struct Outbox {
    pub newest: Snapshot,
    pub to_game: ToGame,
    /// The epoch and the rules that `to_game` belongs to.
    pub epoch: u64,
    pub schema: Arc<Schema>,
    /// For each checkpoint that has been ordered, the events that were untaken then.
    pub copies: VecDeque<(u64, Arc<Schema>, Queues)>,
    /// What the events have lost to a change of rules that has been ordered.
    pub migration_report: LoadReport,
    pub faults: Faults,
    /// The faults that were printed; `None` once the game has shown that it collects them.
    pub printed: Option<HashSet<(FaultKind, &'static str)>>,
    /// Why the loop has ended, unless it was stopped.
    pub failure: Option<String>,
    pub ended: bool,
}

impl Shared {
    /// Changes how the loop runs, and has it look.
    pub fn control<T>(&self, change: impl FnOnce(&mut Inbox, Instant) -> T) -> T {
        let result = change(&mut self.inbox.lock(), (self.wall_clock)());
        if let Some(alarm) = self.alarm.get() {
            alarm();
        }
        result
    }

    /// Keeps the first cause of the loop's end for [`take_faults`](super::Handle::take_faults).
    pub fn report_failure(&self, cause: String) {
        let mut outbox = self.outbox.lock();
        if outbox.failure.is_none() {
            let line = format!("gai: the runner has ended: {cause}");
            let is_printed = outbox.printed.is_some();
            outbox.failure = Some(cause);
            drop(outbox);
            tracing::error!("{line}");
            is_printed.then(|| print(line));
        }
    }

    /// Changes what the game sees, and tells those who wait for it.
    pub fn announce<T>(&self, change: impl FnOnce(&mut Outbox) -> T) -> T {
        let result = change(&mut self.outbox.lock());
        self.published.notify_all();
        #[cfg(feature = "tokio")]
        self.published_async.notify_waiters();
        result
    }
}

impl Inbox {
    /// Takes what precedes an order, with a request for an iteration. `None` if the loop has been stopped.
    pub fn take_writes(&mut self, wall: Instant) -> Option<PrecedingWrites> {
        (!self.stop).then(|| {
            let is_woken = std::mem::take(&mut self.wake);
            let now = if is_woken { self.clock.read(wall) } else { self.clock.peek(wall) };
            PrecedingWrites {
                batch: std::mem::take(&mut self.batch),
                last_batch: self.batches,
                now,
                is_woken,
            }
        })
    }
}

pub(super) fn create_backlog_error(items: &str) -> Error {
    Error::new(
        ErrorKind::Busy,
        format!("{MAX_BACKLOG} {items} are already waiting; ask for them less often"),
    )
}

/// A closed stderr is no reason to stop thinking.
pub(super) fn print(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

impl Outbox {
    /// Takes what an iteration of `epoch` has left for the game.
    pub fn add_mail(
        &mut self,
        mail: &mut ToGame,
        epoch: u64,
        schema: &Arc<Schema>,
        faults: &mut Faults,
    ) {
        let migrate = |events: &Queues, later: &Arc<Schema>, report: &mut LoadReport| {
            events.migrate(schema, &SchemaMigration::between(schema, later), report)
        };
        for (_, rules, copy) in self.copies.iter_mut().filter(|(of, ..)| *of == epoch) {
            let mut events = migrate(&mail.events, rules, &mut LoadReport::default());
            copy.append(&mut events, rules, &mut Faults::default());
        }
        if epoch != self.epoch {
            *mail = ToGame::default();
        } else if !Arc::ptr_eq(schema, &self.schema) {
            // The change of rules offers the open questions again.
            *mail = ToGame::from_events(migrate(
                &mail.events,
                &self.schema,
                &mut self.migration_report,
            ));
        }
        self.to_game.append(mail, &self.schema, faults);
    }

    /// Keeps faults for the game, and returns the lines to print in case it never asks.
    pub fn add_faults(&mut self, faults: &mut Faults) -> Vec<String> {
        let printed = self.printed.iter_mut().flat_map(|printed| {
            faults.iter().filter(|fault| {
                printed.len() < MAX_PRINTED && printed.insert((fault.kind, fault.name))
            })
        });
        let lines = printed.map(|fault| format!("gai: {fault}")).collect();
        self.faults.append(faults);
        lines
    }
}
