//! The loop on a thread of its own.

use super::driver::{Driver, Turn};
use super::{Handle, Pending};
use crate::Engine;
use std::ops::{Deref, DerefMut};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Owns the thread on which an engine runs. It dereferences to a [`Handle`], which has the methods
/// that a game calls each frame. Dropping it stops the thread and drops the engine.
#[derive(Debug)]
#[must_use = "dropping the runner stops the engine"]
pub struct Runner {
    handle: Handle,
    thread: Option<JoinHandle<Engine>>,
}

impl Engine {
    /// Moves the engine to a new thread, which iterates at once, then every `interval`, and sleeps
    /// in between. Game time goes on from [`now`](crate::State::now), following the wall clock.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # use std::time::Duration;
    /// # const GUARD: CellType = CellType::new("guard");
    /// # const HEALTH: Input<u8> = Input::new("health");
    /// # const FLEE: Output<bool> = Output::new("flee");
    /// # let mut rules = Rules::new();
    /// # rules.on(GUARD).value(HEALTH, 100).define(FLEE, |guard| guard.get(HEALTH) < 30);
    /// let mut ai = rules.build()?.run_in_background(Duration::from_millis(100));
    /// let guard = ai.spawn(GUARD).id();
    /// loop {
    ///     ai.set(guard, HEALTH, 20);
    ///     let decisions = ai.sync();
    ///     if decisions.get(guard, FLEE) == Some(true) {
    ///         break;
    ///     }
    /// #   std::thread::sleep(Duration::from_millis(16));
    /// }
    /// let engine = ai.stop();
    /// # Ok::<(), gai_core::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the operating system cannot start a thread.
    pub fn run_in_background(self, interval: Duration) -> Runner {
        let mut driver = Driver::new(self, interval, Instant::now);
        let shared = driver.shared();
        let run = move || {
            loop {
                match driver.turn() {
                    Turn::Worked => {}
                    Turn::Sleep(None) => thread::park(),
                    Turn::Sleep(Some(until)) => {
                        thread::park_timeout(until.saturating_duration_since(Instant::now()));
                    }
                    Turn::Stop => {
                        let (engine, saves) = driver.finish();
                        saves.map(Pending::wait);
                        return engine;
                    }
                }
            }
        };
        let thread = thread::Builder::new().name("gai".into()).spawn(run).expect("a thread starts");
        let sleeper = thread.thread().clone();
        shared.alarm.get_or_init(|| Box::new(move || sleeper.unpark()));
        Runner { handle: Handle::new(shared), thread: Some(thread) }
    }
}

impl Runner {
    /// Stops the thread and gives the engine back, with every write that was handed over and those
    /// of this runner's own handle. It waits for an iteration that has begun, but not for a sleep.
    ///
    /// # Panics
    ///
    /// If a value's own `Clone`, `PartialEq` or `Drop` panicked outside a function, which ends the
    /// thread.
    pub fn stop(mut self) -> Engine {
        self.handle.hand_over();
        let ended = self.join().expect("the thread is only joined once");
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn join(&mut self) -> Option<thread::Result<Engine>> {
        self.handle.shared.control(|inbox, _| inbox.stop = true);
        self.thread.take().map(JoinHandle::join)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.join();
    }
}

impl Deref for Runner {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl DerefMut for Runner {
    fn deref_mut(&mut self) -> &mut Handle {
        &mut self.handle
    }
}
