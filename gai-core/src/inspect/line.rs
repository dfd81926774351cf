//! The line in which requests wait for the engine, which bounds what they can cost it.

use super::bridge::Bridge;
use super::refusal::Refusal;
use crate::{Engine, Snapshot, fault};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{Semaphore, oneshot};

/// How many jobs the engine may find at once.
const AT_ONCE: usize = 4;
/// After a job, its place stays empty for this many times as long as it took. All places together
/// then take at most a twentieth of the engine's thread.
const REST: u32 = 20 * AT_ONCE as u32;
const LEAST_REST: Duration = Duration::from_millis(10);
const PATIENCE: Duration = Duration::from_secs(3);
/// A copy of the state serves all requests for this long.
const FRESH: Duration = Duration::from_millis(200);

pub(super) struct Line {
    pub bridge: Arc<Bridge>,
    places: Arc<Semaphore>,
    /// Held while a copy is being asked for, so that a crowd of requests shares it.
    copying: tokio::sync::Mutex<()>,
}

impl Line {
    pub fn new(bridge: Arc<Bridge>) -> Self {
        Self { bridge, places: Arc::new(Semaphore::new(AT_ONCE)), copying: Default::default() }
    }

    /// Has the engine's thread call `work`, between iterations.
    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Engine) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.submit(false, work).await
    }

    /// The same for `work` that writes.
    pub async fn edit(
        &self,
        work: impl FnOnce(&mut Engine) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<(), Refusal> {
        self.submit(true, work).await
    }

    async fn submit<T: Send + 'static>(
        &self,
        is_edit: bool,
        work: impl FnOnce(&mut Engine) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        if self.bridge.news.lock().is_gone {
            return Err(Refusal::unavailable("The engine is gone."));
        }
        let answer = tokio::time::timeout(PATIENCE, self.wait_for(is_edit, work)).await;
        answer.ok().flatten().unwrap_or_else(|| {
            Err(Refusal::unavailable(
                "The engine did not answer: it is busy, or the game is not stepping it.",
            ))
        })
    }

    async fn wait_for<T: Send + 'static>(
        &self,
        is_edit: bool,
        work: impl FnOnce(&mut Engine) -> Result<T, Refusal> + Send + 'static,
    ) -> Option<Result<T, Refusal>> {
        let place = self.places.clone().acquire_owned().await.ok()?;
        let ((to, answer), (bill, cost)) = (oneshot::channel(), oneshot::channel::<Duration>());
        // A task of its own, so that a client cannot cut the rest short by hanging up.
        tokio::spawn(async move {
            let took = cost.await.unwrap_or_default();
            tokio::time::sleep(LEAST_REST.max(took * REST)).await;
            drop(place);
        });
        let run = Box::new(move |engine: &mut Engine| {
            let began = Instant::now();
            // The game's own `Serialize` and `Deserialize` run in here.
            let outcome = fault::catch_fault(|| work(engine));
            let _ = bill.send(began.elapsed());
            let _ = to.send(outcome.unwrap_or_else(|cause| Err(Refusal::bad(cause))));
        });
        let _ticket = self.bridge.submit(run, is_edit);
        answer.await.ok()
    }

    /// The state for heavy reading: the newest that can be had.
    pub async fn state(&self) -> Result<Snapshot, Refusal> {
        if let Some(runner) = self.bridge.runner() {
            return Ok(runner.snapshot());
        }
        let _turn = self.copying.lock().await;
        let last = self.bridge.copy.lock().clone();
        let copy = |engine: &mut Engine| {
            engine.copy_for_inspector().ok_or_else(|| Refusal::unavailable("The engine is gone."))
        };
        match last {
            Some((last, at)) if at.elapsed() < FRESH || self.bridge.is_stalled() => Ok(last),
            Some((last, _)) => Ok(self.ask(copy).await.unwrap_or(last)),
            None => self.ask(copy).await,
        }
    }
}
