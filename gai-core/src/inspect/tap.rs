//! The engine's end of an inspector: all that runs on the engine's thread.

use super::bridge::Bridge;
use super::watches::Watches;
use crate::runner::{Publisher, Remote};
use crate::time::{self, Nanos};
use crate::{Engine, Snapshot};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) struct Tap {
    bridge: Arc<Bridge>,
    /// Makes copies for the page while there is no runner to take snapshots from.
    publisher: Publisher,
    pub watches: Watches,
}

impl Tap {
    pub fn move_to(&mut self, runner: Option<Remote>) {
        self.forget_copies();
        self.bridge.move_to(runner);
    }

    /// For when the state has changed in a way that the copies cannot be patched for.
    pub fn forget_copies(&mut self) {
        self.publisher = Publisher::default();
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        self.bridge.news.lock().is_gone = true;
        self.bridge.move_to(None);
        self.bridge.jobs.lock().clear();
    }
}

impl Engine {
    pub(super) fn attach(&mut self, bridge: Arc<Bridge>) {
        self.detach();
        let has_runner = bridge.runner().is_some();
        self.tap = Some(Box::new(Tap {
            bridge,
            publisher: Publisher::default(),
            watches: Watches::default(),
        }));
        self.evaluator.time_functions(true);
        if !has_runner {
            // So that the page has something to show even if the game never steps.
            self.copy_for_inspector();
        }
        self.serve_inspector();
    }

    fn detach(&mut self) {
        if let Some(mut tap) = self.tap.take() {
            tap.bridge.close();
            tap.watches.end_all(&mut self.evaluator);
            self.evaluator.time_functions(false);
        }
    }

    /// The time for the iteration that the game asks for, or `None` if the page holds the engine.
    #[inline]
    pub(crate) fn unless_held(&mut self, asked: Nanos) -> Option<Nanos> {
        let Some(tap) = &self.tap else { return Some(asked) };
        let mut control = tap.bridge.control.lock();
        if !control.holds {
            return Some(asked);
        }
        if std::mem::take(&mut control.wants_step) {
            // A game with its own clock asks for all the time that the pause has taken.
            return Some(if self.dt == 0 {
                asked
            } else {
                asked.min(time::after(self.now, self.dt))
            });
        }
        drop(control);
        self.forget_changes();
        self.serve_inspector();
        None
    }

    /// Keeps the game from acting again on what the last iteration changed.
    fn forget_changes(&mut self) {
        self.removed.clear();
        for table in &mut self.store.state.tables {
            table.changed.clear();
            table.columns.iter_mut().for_each(|column| column.changed.clear());
        }
    }

    /// Ends every iteration, before its faults go to the game.
    #[inline]
    pub(crate) fn tell_inspector(&mut self) {
        let Some(tap) = &mut self.tap else { return };
        tap.bridge.news.lock().faults.append(&mut self.store.faults.clone());
        tap.publisher.note_changes(&self.store.state);
        // A runner has yet to publish this iteration, and comes to the jobs after that.
        if tap.bridge.runner().is_some() { self.report() } else { self.serve_inspector() }
    }

    pub(super) fn serve_inspector(&mut self) {
        self.report();
        let Some(tap) = &self.tap else { return };
        let jobs = std::mem::take(&mut *tap.bridge.jobs.lock());
        jobs.into_values().for_each(|job| job(self));
    }

    /// Tells the page where the engine is, and ends what nobody is looking at.
    fn report(&mut self) {
        let Some(tap) = &mut self.tap else { return };
        if tap.bridge.control.lock().is_closed {
            return self.detach();
        }
        let (state, wall) = (&self.store.state, Instant::now());
        tap.watches.end_idle(&mut self.evaluator, wall);
        let mut news = tap.bridge.news.lock();
        (news.iteration, news.now, news.cells) = (state.iteration, state.now, state.cell_count());
        news.heard = Some(wall);
    }

    /// Patches what has changed since an earlier copy. Its deadlines are not kept up to date.
    pub(super) fn copy_for_inspector(&mut self) -> Option<Snapshot> {
        let tap = self.tap.as_mut()?;
        let copy = tap.publisher.snapshot(&self.store.state, 0, Duration::ZERO);
        let _dropped_outside_the_lock =
            tap.bridge.copy.lock().replace((copy.clone(), Instant::now()));
        Some(copy)
    }
}
