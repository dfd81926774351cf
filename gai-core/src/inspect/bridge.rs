//! What the server and the engine share. No lock here is held for longer than a small copy.

use crate::runner::Remote;
use crate::time::Nanos;
use crate::{Engine, Faults, Snapshot};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// An engine that the game has not stepped for this long is not waited for where a copy will do.
const STALLED: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Bridge {
    pub control: Mutex<Control>,
    pub news: Mutex<News>,
    /// By the number of their ticket.
    pub jobs: Mutex<BTreeMap<u64, Job>>,
    /// The same for edits under a runner, each of which only its own visit may run.
    edits: Arc<Mutex<BTreeMap<u64, Job>>>,
    tickets: AtomicU64,
    /// The last copy of the state that was made for the page, and when.
    pub copy: Mutex<Option<(Snapshot, Instant)>>,
}

/// From the page to the engine.
#[derive(Default)]
pub(super) struct Control {
    /// `None` while the game steps the engine itself.
    pub runner: Option<Remote>,
    /// Whether the page has paused the engine.
    pub holds: bool,
    pub wants_step: bool,
    pub is_closed: bool,
}

/// From the engine to the page.
#[derive(Default)]
pub(super) struct News {
    pub iteration: u64,
    pub now: Nanos,
    pub cells: usize,
    /// A copy of all those since the inspector was attached.
    pub faults: Faults,
    pub heard: Option<Instant>,
    pub is_gone: bool,
}

/// Work for the engine's thread.
pub(super) type Job = Box<dyn FnOnce(&mut Engine) + Send>;

/// Withdraws its job when dropped, so that no edit lands long after its request gave up.
pub(super) struct Ticket<'a>(&'a Bridge, u64);

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.jobs.lock().remove(&self.1);
        self.0.edits.lock().remove(&self.1);
    }
}

impl Bridge {
    pub fn runner(&self) -> Option<Remote> {
        self.control.lock().runner.clone()
    }

    /// Follows the engine to a runner, which takes over the page's pause, or back from one.
    pub fn move_to(&self, runner: Option<Remote>) {
        let mut control = self.control.lock();
        match &runner {
            Some(runner) if control.holds => runner.set_paused(true),
            Some(_) => {}
            None => control.holds = false,
        }
        control.runner = runner;
    }

    pub fn is_paused(&self) -> bool {
        let control = self.control.lock();
        control.runner.as_ref().map_or(control.holds, Remote::is_paused)
    }

    /// Whether the game should be stepping the engine, and is not.
    pub fn is_stalled(&self) -> bool {
        self.runner().is_none() && self.news.lock().heard.is_none_or(|at| at.elapsed() > STALLED)
    }

    pub fn set_paused(&self, paused: bool) {
        let mut control = self.control.lock();
        if !control.is_closed {
            (control.holds, control.wants_step) = (paused, false);
            control.runner.iter().for_each(|runner| runner.set_paused(paused));
        }
    }

    /// Pauses, and has one more iteration run.
    pub fn step(&self) {
        self.set_paused(true);
        let mut control = self.control.lock();
        match &control.runner {
            Some(runner) => runner.step(),
            None => control.wants_step = true,
        }
    }

    /// With `is_edit`, the writes that the game has handed to a runner come first, so that they do not
    /// overwrite the job's.
    pub fn submit(&self, job: Job, is_edit: bool) -> Ticket<'_> {
        let number = self.tickets.fetch_add(1, Ordering::Relaxed);
        if let Some(runner) = self.runner().filter(|_| is_edit) {
            self.edits.lock().insert(number, job);
            let edits = self.edits.clone();
            runner.visit(true, move |engine| {
                let job = edits.lock().remove(&number);
                job.into_iter().for_each(|job| job(engine));
            });
        } else {
            self.jobs.lock().insert(number, job);
            self.ring();
        }
        Ticket(self, number)
    }

    /// Lets go of the engine, which detaches its tap when it next looks.
    pub fn close(&self) {
        let mut control = self.control.lock();
        control.is_closed = true;
        if std::mem::take(&mut control.holds) {
            control.runner.iter().for_each(|runner| runner.set_paused(false));
        }
        drop(control);
        self.ring();
    }

    /// A runner may be asleep, or paused, so it has to be told to look.
    fn ring(&self) {
        if let Some(runner) = self.runner() {
            runner.visit(false, Engine::serve_inspector);
        }
    }
}
