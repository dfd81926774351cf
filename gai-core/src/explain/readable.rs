//! Values that carry a clock, as people want to read them.
//!
//! A [`Meter`] stores where it once was, and a [`Timed`] state or a choice stores when it began.
//! They are known by their fields, since an explanation holds its values as JSON.

use crate::{Meter, Timed};
use serde::Deserialize;
use serde_json::Value as Json;
use std::time::Duration;

enum Clock {
    Meter(Meter),
    Timed(Timed<Json>),
    Duration(Duration),
}

impl Clock {
    /// An object with other fields is the game's own, and must not lose them.
    fn of(value: &Json) -> Option<Self> {
        let fields = value.as_object()?;
        let is_made_of = |names: &[&str]| {
            fields.len() == names.len() && names.iter().all(|&name| fields.contains_key(name))
        };
        if is_made_of(&["level", "per_second", "since"]) {
            Meter::deserialize(value).ok().map(Self::Meter)
        } else if is_made_of(&["state", "since", "iteration"]) {
            Timed::deserialize(value).ok().map(Self::Timed)
        } else if is_made_of(&["secs", "nanos"]) {
            Duration::deserialize(value).ok().map(Self::Duration)
        } else {
            None
        }
    }
}

/// JSON text, but with the clocks in words.
pub(crate) fn in_words(value: &Json) -> String {
    match (Clock::of(value), value) {
        (Some(Clock::Meter(meter)), _) => meter.to_string(),
        (Some(Clock::Timed(timed)), _) => {
            let since = timed.since().map(|since| format!(" since {}", in_seconds(since)));
            in_words(timed.state()) + &since.unwrap_or_default()
        }
        (Some(Clock::Duration(time)), _) => in_seconds(time),
        (None, Json::Array(items)) => {
            format!("[{}]", items.iter().map(in_words).collect::<Vec<_>>().join(","))
        }
        (None, Json::Object(fields)) => {
            let fields =
                fields.iter().map(|(name, of)| format!("{}:{}", Json::from(&**name), in_words(of)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        (None, plain) => plain.to_string(),
    }
}

/// The value, with each meter's level at `now`, each timed state's state, and durations in seconds.
#[cfg(feature = "inspect")]
pub(crate) fn gist(value: Json, now: Duration) -> Json {
    match (Clock::of(&value), value) {
        (Some(Clock::Meter(meter)), _) => thousandths(meter.level_at(now).into()).into(),
        (Some(Clock::Timed(timed)), _) => gist(timed.state().clone(), now),
        (Some(Clock::Duration(time)), _) => thousandths(time.as_secs_f64()).into(),
        (None, Json::Array(items)) => items.into_iter().map(|item| gist(item, now)).collect(),
        (None, Json::Object(fields)) => {
            fields.into_iter().map(|(name, of)| (name, gist(of, now))).collect()
        }
        (None, plain) => plain,
    }
}

pub(crate) fn in_seconds(time: Duration) -> String {
    format!("{:?} s", thousandths(time.as_secs_f64()))
}

pub(crate) fn thousandths(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn clocks_are_found_inside_values_and_the_games_own_types_stay_whole() {
        let wait = json!({ "wait": Duration::from_micros(1_500_400) });
        let value = json!((2, Meter::new(0.5), Timed::new(wait)));
        assert_eq!(in_words(&value), r#"[2,0.5,{"wait":1.5 s}]"#);
        for own in [
            json!({ "state": 1, "iteration": 2, "mo\"od": [3] }),
            json!({ "state": 1, "iteration": 2, "since": null, "mood": 3 }),
            json!({ "secs": "a few", "nanos": 0 }),
        ] {
            assert_eq!(in_words(&own), own.to_string());
        }
    }
}
