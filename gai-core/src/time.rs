//! Game time inside the engine: nanoseconds that saturate, after 584 years.

use serde_json::Value as Json;
use std::time::Duration;

pub(crate) type Nanos = u64;

/// The lifetime, and the deadline, of a plain `set`. Game time never reaches it.
pub(crate) const FOREVER: Nanos = Nanos::MAX;

pub(crate) const LATEST: Nanos = FOREVER - 1;
const PER_MILLI: Nanos = 1_000_000;

#[inline]
pub(crate) fn nanos(duration: Duration) -> Nanos {
    duration.as_nanos().min(LATEST.into()) as Nanos
}

#[inline]
pub(crate) fn after(start: Nanos, span: Nanos) -> Nanos {
    start.saturating_add(span).min(LATEST)
}

/// A time as JSON milliseconds, without a fraction when it has none.
pub(crate) fn to_json(time: Nanos) -> Json {
    if time.is_multiple_of(PER_MILLI) {
        (time / PER_MILLI).into()
    } else {
        (time as f64 / PER_MILLI as f64).into()
    }
}

pub(crate) fn from_json(millis: &Json) -> Option<Nanos> {
    let time = match millis.as_u64() {
        Some(whole) => whole.saturating_mul(PER_MILLI),
        None => (millis.as_f64().filter(|ms| *ms >= 0.0)? * PER_MILLI as f64).round() as Nanos,
    };
    Some(time.min(LATEST))
}
