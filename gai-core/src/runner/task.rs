//! The loop as a tokio task, and awaiting an iteration.

use super::Handle;
use super::driver::{Driver, Turn};
use crate::{Engine, Snapshot};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};

/// Owns the tokio task in which an engine runs. It dereferences to a [`Handle`]. Dropping it stops
/// the task and drops the engine.
#[derive(Debug)]
#[must_use = "dropping the runner stops the engine"]
pub struct TaskRunner {
    handle: Handle,
    task: JoinHandle<Engine>,
}

impl Engine {
    /// Like [`run_in_background`](Self::run_in_background), as a task on the current tokio runtime
    /// and by its clock, so that a server needs no thread for each engine.
    ///
    /// An iteration runs on the runtime's thread and does not yield. Give an engine whose
    /// iterations take many milliseconds a thread of its own; it can still be awaited.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime, as `tokio::spawn` does. The runtime needs its timer enabled.
    pub fn run_as_task(self, interval: Duration) -> TaskRunner {
        let mut driver = Driver::new(self, interval, || Instant::now().into_std());
        let (shared, alarm) = (driver.shared(), Arc::new(Notify::new()));
        let ringer = alarm.clone();
        shared.alarm.get_or_init(|| Box::new(move || ringer.notify_one()));
        let task = tokio::spawn(async move {
            loop {
                match driver.turn() {
                    Turn::Worked => tokio::task::yield_now().await,
                    Turn::Sleep(None) => alarm.notified().await,
                    Turn::Sleep(Some(until)) => {
                        // Waking early does no harm, and tokio cannot add to the latest instants.
                        let until =
                            Instant::from_std(until).min(Instant::now() + Duration::from_hours(24));
                        let _rang = timeout_at(until, alarm.notified()).await;
                    }
                    Turn::Stop => {
                        let (engine, saves) = driver.finish();
                        if let Some(saves) = saves {
                            _ = saves.await;
                        }
                        return engine;
                    }
                }
            }
        });
        TaskRunner { handle: Handle::new(shared), task }
    }
}

impl Handle {
    /// Resolves to the newest snapshot, once there is a newer one than at the time of this call;
    /// to `None` if the engine is stopped first. It works for a thread as well as for a task.
    pub fn next_iteration(&self) -> impl Future<Output = Option<Snapshot>> + Send + use<> {
        let seen = self.snapshot().iteration();
        self.first_snapshot(move |snapshot| snapshot.iteration() > seen)
    }

    fn first_snapshot<F: Fn(&Snapshot) -> bool + Send>(
        &self,
        is_wanted: F,
    ) -> impl Future<Output = Option<Snapshot>> + Send + use<F> {
        let shared = self.shared.clone();
        async move {
            loop {
                // Made before looking, so that nothing published in between is missed.
                let published = shared.published_async.notified();
                match &*shared.outbox.lock() {
                    outbox if is_wanted(&outbox.newest) => {
                        return Some(outbox.newest.clone());
                    }
                    outbox if outbox.ended => return None,
                    _ => {}
                }
                published.await;
            }
        }
    }
}

impl TaskRunner {
    /// Does what [`Handle::sync_and_wait`] does, without blocking the runtime that has to iterate.
    pub async fn sync_and_wait(&mut self) -> Option<Snapshot> {
        self.handle.hand_over_and_wake(true);
        let batch = self.handle.last_batch();
        self.handle.first_snapshot(move |snapshot| snapshot.last_batch() >= batch).await
    }

    /// Stops the task and gives the engine back, as [`Runner::stop`](crate::Runner::stop) does.
    ///
    /// # Panics
    ///
    /// As `Runner::stop` does, and if the task's runtime has been shut down.
    pub async fn stop(mut self) -> Engine {
        self.handle.hand_over();
        self.handle.shared.control(|inbox, _| inbox.stop = true);
        (&mut self.task).await.expect("the engine's task ends when it is told to")
    }
}

impl Drop for TaskRunner {
    fn drop(&mut self) {
        self.handle.shared.control(|inbox, _| inbox.stop = true);
    }
}

impl Deref for TaskRunner {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl DerefMut for TaskRunner {
    fn deref_mut(&mut self) -> &mut Handle {
        &mut self.handle
    }
}
