//! One page of the cells that match a search.

use super::search::Search;
use super::{Answer, Asker, SHORT, text};
use crate::explain::readable::gist;
use crate::rules::role::Kind;
use crate::{CellId, State};
use axum::Json;
use axum::extract::{self, Query};
use serde::Deserialize;
use serde_json::json;

const PAGE: usize = 50;
/// How many values a row shows.
const GLIMPSE: usize = 3;

#[derive(Deserialize)]
pub(super) struct Wanted {
    #[serde(default)]
    q: String,
    #[serde(default)]
    page: usize,
}

pub(super) async fn cells(extract::State(line): Asker, Query(wanted): Query<Wanted>) -> Answer {
    let state = line.state().await?;
    let search = Search::parse(&state, &wanted.q)?;
    let found: Vec<_> = state.cells().filter(|&cell| search.matches(&state, cell)).collect();
    let pages = found.len().div_ceil(PAGE).max(1);
    let page = wanted.page.min(pages - 1);
    let rows: Vec<_> =
        found.iter().skip(page * PAGE).take(PAGE).map(|&cell| row(&state, &search, cell)).collect();
    Ok(Json(json!({ "total": found.len(), "page": page, "pages": pages, "rows": rows })))
}

/// A cell with the values that were searched for, and then its results.
fn row(state: &State, search: &Search, cell: CellId) -> serde_json::Value {
    let place = cell.place();
    let columns = || state.tables[place.table()].columns.iter();
    let is_asked = |value| search.values().any(|asked| asked == value);
    let asked = columns().filter(|column| is_asked(column.value));
    let results = columns().filter(|column| column.role == Kind::Output && !is_asked(column.value));
    let values = asked.chain(results).take(GLIMPSE).map(|column| {
        let name = state.schema.values[column.value].key.name;
        format!("{name}={}", text(&gist(column.values.shown(place.row()), state.now()), SHORT))
    });
    json!({
        "cell": cell,
        "type": state.schema.type_of(place.table()).key.name(),
        "values": values.collect::<Vec<_>>(),
    })
}
