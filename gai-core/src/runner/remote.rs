//! An inspector's hold on the loop. Unlike a handle, it never hands over a batch.

use super::Handle;
use super::shared::Shared;
use crate::{Engine, Snapshot, time};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Remote(pub(super) Arc<Shared>);

impl Remote {
    pub fn of(handle: &Handle) -> Self {
        Self(handle.shared.clone())
    }

    /// Has the loop call `visit` between iterations. With `after_writes`, the batches that were handed
    /// over are applied first. False if it has been stopped.
    pub fn visit(
        &self,
        after_writes: bool,
        visit: impl FnOnce(&mut Engine) + Send + 'static,
    ) -> bool {
        self.0.order_visit(after_writes, visit)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.0.outbox.lock().newest.clone()
    }

    pub fn is_paused(&self) -> bool {
        self.0.inbox.lock().clock.is_paused()
    }

    pub fn set_paused(&self, paused: bool) {
        self.0.control(|inbox, wall| inbox.clock.set_paused(wall, paused));
    }

    /// Runs one iteration, one interval of game time after the last.
    pub fn step(&self) {
        self.0.control(|inbox, _| {
            if !std::mem::replace(&mut inbox.wake, true) {
                inbox.clock.skip(time::nanos(inbox.interval));
            }
        });
    }
}
