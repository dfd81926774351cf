//! The values of one cell, and the globals.

use super::explain::Whose;
use super::{Answer, Asker, LONG, cut, seconds, text};
use crate::codec::{Encoder, Mode};
use crate::explain::readable::gist;
use crate::rules::role::Kind;
use crate::{CellId, State, time};
use axum::Json;
use axum::extract::{self, Query};
use serde_json::json;

/// A global that takes more bytes than this is not turned into JSON.
const LARGE_GLOBAL: usize = 64 * 1024;

pub(super) async fn cell(
    extract::State(line): Asker,
    Query(Whose { cell }): Query<Whose>,
) -> Answer {
    let values = line.ask(move |engine| {
        engine.look_at(cell);
        Ok(values_of(engine, cell))
    });
    values.await.map(Json)
}

/// Null if the cell is gone.
fn values_of(state: &State, cell: CellId) -> serde_json::Value {
    let Some(table) = state.table_of(cell) else { return json!(null) };
    let (place, schema) = (cell.place(), &state.schema);
    let values = table.columns.iter().map(|column| {
        let (key, deadline) = (schema.values[column.value].key, column.deadlines.get(place.row()));
        let expires = deadline.filter(|&at| at < time::LATEST);
        let value = column.values.shown(place.row());
        json!({
            "name": key.name,
            "role": column.role.saved_name(),
            "type": key.type_name,
            "text": text(&value, LONG),
            "gist": text(&gist(value, state.now()), LONG),
            "pinned": deadline.is_some() && column.role.is_computed(),
            "timestamp": expires.map(|at| time::to_json(at).to_string()),
            "left": expires.map(|at| seconds(at.saturating_sub(state.now))),
        })
    });
    let actions = schema.functions_of(place.table()).filter(|(_, def)| def.value.is_none());
    json!({
        "type": schema.type_of(place.table()).key.name(),
        "values": values.collect::<Vec<_>>(),
        "actions": actions.map(|(_, def)| def.name).collect::<Vec<_>>(),
    })
}

pub(super) async fn globals(extract::State(line): Asker) -> Answer {
    // The engine only lends them: a level can take long to encode.
    let lent = line.ask(|engine| Ok((engine.schema.clone(), engine.globals.clone())));
    let (schema, globals) = lent.await?;
    let state = State { globals, ..State::new(schema) };
    let defs =
        state.schema.values.iter().enumerate().filter(|(_, def)| def.key.role == Kind::Global);
    let rows = defs.map(|(value, def)| {
        let shown = match state.encoded_global(value, Encoder::new(Mode::Exact)) {
            None => "opaque…".into(),
            Some(Err(error)) => cut(format!("{error}…"), LONG),
            Some(Ok(raw)) if raw.0.len() > LARGE_GLOBAL => format!("{} KB…", raw.0.len() / 1000),
            Some(Ok(raw)) => text(&raw.to_json(), LONG),
        };
        json!({ "name": def.key.name, "role": "global", "type": def.key.type_name, "text": shown })
    });
    Ok(Json(rows.collect()))
}
