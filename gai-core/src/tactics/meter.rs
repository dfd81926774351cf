//! A level that rises and falls with game time.

use crate::Cell;
use crate::explain::readable::{in_seconds, thousandths};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::time::Duration;

/// Covers the rounding of `f32` rates, so that a tenth a second has reached 1 after ten seconds.
const TOLERANCE: f64 = 1e-6;

/// A level from 0 to 1 that moves at a steady rate: suspicion, hunger, stamina. Hold it in an
/// [`Internal`](crate::Internal).
///
/// It stores where it was and how fast it moves. So it is the same at any tick rate, and neither
/// moving nor waiting for a threshold costs runs.
///
/// ```
/// # use gai_core::prelude::*;
/// # const VISIBLE: Input<bool> = Input::new("visible");
/// const SUSPICION: Internal<Meter> = Internal::new("suspicion");
///
/// fn suspicion(guard: &Cell) -> Meter {
///     guard.get(SUSPICION).moving(guard, if guard.get(VISIBLE) { 0.5 } else { -0.1 })
/// }
///
/// fn alarmed(guard: &Cell) -> bool {
///     guard.get(SUSPICION).is_at_least(guard, 1.0)
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meter {
    level: f64,
    per_second: f32,
    since: Duration,
}

impl Meter {
    /// A meter that stands at `level`, which is clamped. NaN counts as 0, here and in every method.
    pub fn new(level: f32) -> Self {
        Self { level: f64::from(tame(level)).clamp(0.0, 1.0), ..Self::default() }
    }

    /// From now on, it moves by `per_second`: up if that is positive, down if it is negative.
    #[must_use]
    pub fn moving(self, cell: &Cell, per_second: f32) -> Self {
        let per_second = tame(per_second);
        if per_second == self.per_second {
            self
        } else {
            Self { per_second, ..self.jump(cell, 0.0) }
        }
    }

    /// It is `amount` higher now, and moves on as before.
    #[must_use]
    pub fn plus(self, cell: &Cell, amount: f32) -> Self {
        if tame(amount) == 0.0 { self } else { self.jump(cell, tame(amount)) }
    }

    /// The level now. While the meter is moving, this repeats the run.
    pub fn level(&self, cell: &Cell) -> f32 {
        if self.per_second == 0.0 {
            return self.level as f32;
        }
        let end = if self.per_second > 0.0 { 1.0 } else { 0.0 };
        if self.has_passed(cell, end) { end as f32 } else { self.level_at(cell.now()) }
    }

    /// The level at a game time, for the game to show.
    pub fn level_at(&self, now: Duration) -> f32 {
        self.exactly_at(now) as f32
    }

    /// Whether the level is `threshold` or more, give or take a millionth.
    pub fn is_at_least(&self, cell: &Cell, threshold: f32) -> bool {
        self.is_above(cell, f64::from(tame(threshold)) - TOLERANCE)
    }

    /// Whether the level is `threshold` or less, give or take a millionth.
    pub fn is_at_most(&self, cell: &Cell, threshold: f32) -> bool {
        !self.is_above(cell, f64::from(tame(threshold)) + TOLERANCE)
    }

    fn is_above(&self, cell: &Cell, mark: f64) -> bool {
        let was_above = self.level > mark;
        let nears_it = if was_above { self.per_second < 0.0 } else { self.per_second > 0.0 };
        was_above ^ (nears_it && (0.0..1.0).contains(&mark) && self.has_passed(cell, mark))
    }

    /// Whether it has got to `mark`, towards which it moves.
    fn has_passed(&self, cell: &Cell, mark: f64) -> bool {
        let seconds = ((mark - self.level) / f64::from(self.per_second)).abs();
        Duration::try_from_secs_f64(seconds)
            .is_ok_and(|wait| cell.reached(self.since.saturating_add(wait)))
    }

    fn jump(self, cell: &Cell, amount: f32) -> Self {
        let now = cell.now();
        Self {
            level: (self.exactly_at(now) + f64::from(amount)).clamp(0.0, 1.0),
            since: now,
            ..self
        }
    }

    fn exactly_at(&self, now: Duration) -> f64 {
        let moved = f64::from(self.per_second) * now.saturating_sub(self.since).as_secs_f64();
        (self.level + moved).clamp(0.0, 1.0)
    }
}

/// Where it was, and how it moves: `0.25 at 3.0 s, rising by 0.5 a second`.
impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", thousandths(self.level))?;
        if self.per_second == 0.0 {
            return Ok(());
        }
        let way = if self.per_second > 0.0 { "rising" } else { "falling" };
        write!(f, " at {}, {way} by {} a second", in_seconds(self.since), self.per_second.abs())
    }
}

fn tame(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(f32::MIN, f32::MAX) }
}
