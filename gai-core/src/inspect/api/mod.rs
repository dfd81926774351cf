//! What the page can ask. `page/api.js` has the shapes of the answers.
//!
//! Values travel as JSON *text* in both directions, because JavaScript would round a `u64`.

mod control;
mod edit;
mod explain;
mod functions;
mod list;
mod map;
mod search;
mod values;

use super::line::Line;
use super::refusal::Refusal;
use crate::time::Nanos;
use axum::Router;
use axum::routing::{get, post};
use serde_json::Value as Json;
use std::sync::Arc;
use std::time::Duration;

type Asker = axum::extract::State<Arc<Line>>;
type Answer = Result<axum::Json<Json>, Refusal>;

/// The most characters of a value that stands by itself, and of one among many.
const LONG: usize = 4000;
const SHORT: usize = 120;

pub(super) fn routes() -> Router<Arc<Line>> {
    Router::new()
        .route("/status", get(control::status))
        .route("/faults", get(control::faults))
        .route("/cells", get(list::cells))
        .route("/map", get(map::map))
        .route("/cell", get(values::cell))
        .route("/globals", get(values::globals))
        .route("/why", get(explain::why))
        .route("/timeline", get(explain::timeline))
        .route("/functions", get(functions::functions))
        .route("/control", post(control::control))
        .route("/edit", post(edit::edit))
}

/// A value as JSON text, which ends in `…` if it was longer than `most` characters.
fn text(value: &Json, most: usize) -> String {
    cut(value.to_string(), most)
}

fn cut(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.replace_range(end.., "…");
    }
    text
}

fn seconds(time: Nanos) -> f64 {
    Duration::from_nanos(time).as_secs_f64()
}
