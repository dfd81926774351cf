//! Reading values by name, as JSON.

use super::column::Column;
use super::table::Table;
use crate::rules::TIMESTAMP;
use crate::{CellId, Error, ErrorKind, State, time};
use serde_json::{Map, Value as Json};

/// Reading by name, for tools, consoles and scripts.
impl State {
    /// A cell's value as JSON. The name `X$timestamp` gives the deadline of `X`, in milliseconds of
    /// game time, or null; `refs` gives the cell's [`Refs`](crate::Refs). JSON has no NaN or
    /// infinity, so those come as null.
    ///
    /// # Errors
    ///
    /// If the cell is gone, or has no such value (the message suggests the nearest name), or JSON
    /// cannot hold the value.
    pub fn get_json(&self, cell: CellId, name: &str) -> Result<Json, Error> {
        let table = self.require(cell)?;
        let (column, wants_deadline) = self.schema.column_named(cell.place().table(), name)?;
        let column = &table.columns[column];
        if wants_deadline {
            Ok(column.deadlines.get(cell.place().row()).map_or(Json::Null, time::to_json))
        } else {
            self.value_json(column, cell)
        }
    }

    /// All of a cell's values by name, with an `X$timestamp` for each deadline.
    ///
    /// # Errors
    ///
    /// If the cell is gone, or JSON cannot hold one of its values.
    pub fn dump(&self, cell: CellId) -> Result<Map<String, Json>, Error> {
        let mut dump = Map::new();
        for column in &self.require(cell)?.columns {
            let name = self.schema.values[column.value].key.name;
            dump.insert(name.into(), self.value_json(column, cell)?);
            if let Some(deadline) = column.deadlines.get(cell.place().row()) {
                dump.insert(format!("{name}{TIMESTAMP}"), time::to_json(deadline));
            }
        }
        Ok(dump)
    }

    /// A global as JSON.
    ///
    /// # Errors
    ///
    /// If there is no such global, or it is opaque, or JSON cannot hold it.
    pub fn global_json(&self, name: &str) -> Result<Json, Error> {
        let (value, codec) = self.schema.global_named(name)?;
        let global = self.globals[value].as_deref().expect("a global has a value");
        (codec.to_json)(global).map_err(|error| not_json(name, &error))
    }

    fn require(&self, cell: CellId) -> Result<&Table, Error> {
        let gone = || Error::new(ErrorKind::NoSuchCell, format!("there is no cell {cell}"));
        self.table_of(cell).ok_or_else(gone)
    }

    fn value_json(&self, column: &Column, cell: CellId) -> Result<Json, Error> {
        let name = self.schema.values[column.value].key.name;
        column.values.to_json(cell.place().row()).map_err(|error| not_json(name, &error))
    }
}

fn not_json(name: &str, error: &serde_json::Error) -> Error {
    Error::new(ErrorKind::WrongType, format!("`{name}` cannot be written as JSON: {error}"))
}
