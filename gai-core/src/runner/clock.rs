//! Game time under a runner.

use crate::time::{self, Nanos};
use std::time::{Duration, Instant};

/// Game time, which follows the wall clock unless the game drives it.
pub(super) struct Clock {
    /// The game time at `since`.
    base: Nanos,
    /// `None` until the first iteration, which is at the time that the engine had.
    since: Option<Instant>,
    /// Game seconds per wall second; `None` while the game drives.
    speed: Option<f64>,
    paused: bool,
    /// The latest time that an iteration has had or the game has asked for.
    settled: Nanos,
}

impl Clock {
    pub fn new(now: Nanos) -> Self {
        Self { base: now, since: None, speed: Some(1.0), paused: false, settled: now }
    }

    /// Goes on from another time, at the same speed.
    pub fn restart(&mut self, now: Nanos) {
        (self.base, self.since, self.settled) = (now, None, now);
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn get_settled_time(&self) -> Nanos {
        self.settled
    }

    /// Like [`read`](Self::read), for an iteration that may never run.
    pub fn peek(&mut self, wall: Instant) -> Nanos {
        self.catch_up(wall);
        self.base
    }

    /// The time for an iteration that starts now.
    pub fn read(&mut self, wall: Instant) -> Nanos {
        self.catch_up(wall);
        self.since = Some(wall);
        self.settled = self.base;
        self.base
    }

    pub fn set_paused(&mut self, wall: Instant, paused: bool) {
        self.catch_up(wall);
        self.paused = paused;
    }

    /// `speed` is finite and not negative.
    pub fn set_speed(&mut self, wall: Instant, speed: f64) {
        self.catch_up(wall);
        self.speed = Some(speed);
    }

    pub fn advance(&mut self, dt: Nanos) {
        // The game's own steps take the place of any wall time since the last iteration.
        self.speed = None;
        self.settled = time::after(self.settled, dt);
        self.base = self.settled;
    }

    /// Moves game time on, and leaves it to whoever drives it.
    #[cfg(feature = "inspect")]
    pub fn skip(&mut self, dt: Nanos) {
        (self.base, self.settled) = (time::after(self.base, dt), time::after(self.settled, dt));
    }

    fn catch_up(&mut self, wall: Instant) {
        let Some(since) = &mut self.since else { return };
        let elapsed = wall.saturating_duration_since(std::mem::replace(since, wall));
        if let (Some(speed), false) = (self.speed, self.paused) {
            let scaled = Duration::try_from_secs_f64(elapsed.as_secs_f64() * speed);
            self.base = time::after(self.base, time::nanos(scaled.unwrap_or(Duration::MAX)));
        }
    }
}
