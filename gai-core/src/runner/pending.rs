//! The result of a request to a running engine.

use crate::{Error, ErrorKind};
use futures_channel::oneshot::{self, Receiver};
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

pub(super) type Sender<T> = oneshot::Sender<Result<T, Error>>;

/// Something that a running engine has been asked for, and gives between iterations, even while
/// it is paused. Poll it with [`try_take`](Self::try_take), [`wait`](Self::wait) for it, or `.await`
/// it on any executor.
#[must_use = "it tells whether the call worked"]
pub struct Pending<T>(Option<Receiver<Result<T, Error>>>);

impl<T> Pending<T> {
    pub(super) fn new() -> (Sender<T>, Self) {
        let (sender, receiver) = oneshot::channel();
        (sender, Self(Some(receiver)))
    }

    /// The outcome, once, if it is there. This never waits.
    pub fn try_take(&mut self) -> Option<Result<T, Error>> {
        let outcome = self.0.as_mut()?.try_recv().unwrap_or_else(|_| Some(Err(stopped())))?;
        self.0 = None;
        Some(outcome)
    }

    /// Blocks the thread until the outcome is there, so it is not for each frame or for async code.
    ///
    /// # Errors
    ///
    /// The call's own, or [`ErrorKind::Stopped`] if the engine was stopped before it was asked.
    pub fn wait(self) -> Result<T, Error> {
        pollster::block_on(self)
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Some(receiver) = &mut self.0 else {
            return Poll::Ready(Err(Error::new(
                ErrorKind::Stopped,
                "the outcome has already been taken",
            )));
        };
        let outcome = ready!(Pin::new(receiver).poll(context));
        self.0 = None;
        Poll::Ready(outcome.unwrap_or_else(|_| Err(stopped())))
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

pub(super) fn stopped() -> Error {
    Error::new(ErrorKind::Stopped, "the engine has been stopped")
}
