//! Doing something no more often than at a set rate.

use crate::{Cell, Internal};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The wait between two uses of an ability. Hold it in an [`Internal`], whose default is
/// [`Cooldown::READY`], and use it with [`Cell::use_cooldown`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cooldown {
    ready_at: Option<Duration>,
}

impl Cooldown {
    /// One that can be used at once.
    pub const READY: Self = Self { ready_at: None };

    /// The game time from which it can be used again; `None` if it has never been used.
    pub fn ready_at(self) -> Option<Duration> {
        self.ready_at
    }

    /// Whether it can be used. Waiting for that costs no runs.
    pub fn is_ready(self, cell: &Cell) -> bool {
        self.ready_at.is_none_or(|moment| cell.reached(moment))
    }
}

impl Cell<'_> {
    /// If the cooldown is ready, starts it again and returns true.
    ///
    /// When it became ready since the cell's last think, the new wait counts from that moment. So
    /// steady use has the same rate at any tick rate, and one gap may be short by less than a tick.
    /// Of several uses in one iteration, by any functions and cells, only the first succeeds.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # use std::time::Duration;
    /// # const VISIBLE: Input<bool> = Input::new("visible");
    /// const RELOAD: Internal<Cooldown> = Internal::new("reload");
    ///
    /// fn fire(guard: &Cell) -> bool {
    ///     guard.get(VISIBLE) && guard.use_cooldown(RELOAD, Duration::from_millis(250))
    /// }
    /// ```
    pub fn use_cooldown(&self, key: Internal<Cooldown>, duration: Duration) -> bool {
        let cooldown = self.get(key);
        let is_ready = cooldown.is_ready(self) && self.try_acquire(key.hash);
        if is_ready {
            let start = cooldown.ready_at.map_or(self.now(), |end| self.carry_over(end, duration));
            self.set(key, Cooldown { ready_at: Some(start.saturating_add(duration)) });
        }
        is_ready
    }
}
