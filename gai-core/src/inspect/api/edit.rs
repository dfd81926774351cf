//! Changing a value from the page. To the engine, it is a write by the game.

use super::{Answer, Asker, Refusal};
use crate::rules::ValueId;
use crate::time::FOREVER;
use crate::write::Batch;
use crate::{CellId, Engine, Writer};
use axum::extract::State;
use serde::Deserialize;
use serde_json::Value as Json;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", tag = "action")]
pub(super) enum Edit {
    Set { cell: CellId, name: String, json: String },
    Pin { cell: CellId, name: String, json: String },
    Unpin { cell: CellId, name: String },
    Global { name: String, json: String },
}

pub(super) async fn edit(State(line): Asker, axum::Json(edit): axum::Json<Edit>) -> Answer {
    line.edit(|engine| edit.apply(engine)).await.map(|()| axum::Json(Json::Null))
}

impl Edit {
    fn apply(self, engine: &mut Engine) -> Result<(), Refusal> {
        match self {
            Self::Set { cell, name, json } => {
                require(engine, cell)?;
                engine.set_json(cell, &name, parse(&json)?)?;
            }
            Self::Pin { cell, name, json } => {
                let (value, mut batch) = (pinnable(engine, cell, &name)?, Batch::default());
                batch.pin_json(&engine.schema, cell, value, parse(&json)?)?;
                batch.apply(&mut engine.store);
            }
            Self::Unpin { cell, name } => {
                let value = pinnable(engine, cell, &name)?;
                engine.store.set_deadline(value, cell, FOREVER);
            }
            Self::Global { name, json } => engine.set_global_json(&name, parse(&json)?)?,
        }
        Ok(())
    }
}

fn parse(text: &str) -> Result<Json, Refusal> {
    serde_json::from_str(text).map_err(|error| Refusal::bad(format!("that is not JSON: {error}")))
}

/// The engine drops a write to a removed cell without a word, but a person wants to hear of it.
fn require(engine: &Engine, cell: CellId) -> Result<(), Refusal> {
    engine
        .contains(cell)
        .then_some(())
        .ok_or_else(|| Refusal::bad(format!("there is no cell {cell}")))
}

fn pinnable(engine: &Engine, cell: CellId, name: &str) -> Result<ValueId, Refusal> {
    require(engine, cell)?;
    let table = cell.place().table();
    let (column, is_deadline) = engine.schema.column_named(table, name)?;
    let column = &engine.tables[table].columns[column];
    (column.role.is_computed() && !is_deadline).then_some(column.value).ok_or_else(|| {
        Refusal::bad(format!("`{name}` is not a derived value or a result, so it has no pin"))
    })
}
