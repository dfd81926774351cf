//! A state that knows how long it has lasted.

use crate::codec::differs;
use crate::{Cell, Value};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A state of a state machine, with the time at which it began. Hold it in an
/// [`Internal`](crate::Internal), and end its update function with [`then`](Self::then) or
/// [`after`](Self::after).
///
/// ```
/// # use gai_core::prelude::*;
/// # use std::time::Duration;
/// const LIGHT_ON: Internal<Timed<bool>> = Internal::new("light_on");
///
/// // Runs about twice in three seconds, however short the iterations are.
/// fn blink(cell: &Cell) -> Timed<bool> {
///     let on = cell.get(LIGHT_ON);
///     on.after(cell, Duration::from_secs(3), !on.state())
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timed<S> {
    state: S,
    since: Option<Duration>,
    /// The iteration that began it.
    iteration: u64,
}

impl<S> Timed<S> {
    /// A state whose time starts when its update function first runs.
    pub const fn new(state: S) -> Self {
        Self { state, since: None, iteration: 0 }
    }

    /// The state.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The game time at which it began, if it has.
    pub fn since(&self) -> Option<Duration> {
        self.since
    }

    /// Whether it began in this iteration, for later functions that act once on entering a state.
    pub fn just_began(&self, cell: &Cell) -> bool {
        // Only a run that sees it begin can have another outcome later.
        self.iteration == cell.store().state.iteration && self.iteration == cell.iteration()
    }

    /// Whether it has lasted for `duration` or more. Waiting for that costs no runs.
    pub fn has_lasted(&self, cell: &Cell, duration: Duration) -> bool {
        self.since.map_or(duration.is_zero(), |since| cell.reached(since.saturating_add(duration)))
    }

    /// How long it has lasted. This reads [`Cell::now`], so the run is repeated.
    pub fn elapsed(&self, cell: &Cell) -> Duration {
        self.since.map_or(Duration::ZERO, |since| cell.now().saturating_sub(since))
    }

    /// The state `next`, which begins now unless it equals this one.
    #[must_use]
    pub fn then(self, cell: &Cell, next: S) -> Self
    where
        S: Value,
    {
        if self.since.is_some() && !differs(&self.state, &next) {
            self
        } else {
            Self::new(next).restart(cell)
        }
    }

    /// This state until it has lasted for `duration`, and then `next`. That counts from the moment
    /// that was waited for, so a sequence keeps its pace at any tick rate.
    #[must_use]
    pub fn after(self, cell: &Cell, duration: Duration, next: S) -> Self {
        match self.since.map(|since| since.saturating_add(duration)) {
            None => self.restart(cell),
            Some(end) if !cell.reached(end) => self,
            Some(end) => Self {
                since: Some(cell.carry_over(end, duration)),
                ..Self::new(next).restart(cell)
            },
        }
    }

    /// Another state with the same beginning, for when only a detail has changed.
    #[must_use]
    pub fn with(self, state: S) -> Self {
        Self { state, ..self }
    }

    /// The same state, beginning now.
    #[must_use]
    pub fn restart(self, cell: &Cell) -> Self {
        Self { since: Some(cell.now()), iteration: cell.iteration(), ..self }
    }
}

impl Cell<'_> {
    /// When a wait of `duration` starts that follows one that ended at `end`: then, if that was
    /// only missed for lack of a think, and otherwise now.
    pub(super) fn carry_over(&self, end: Duration, duration: Duration) -> Duration {
        let now = self.now();
        if now.saturating_sub(end) < self.dt().min(duration) { end } else { now }
    }
}
