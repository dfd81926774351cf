//! All that the game has done between two iterations, read off the marks that it left.
//!
//! So a recording needs no hook in the ways of writing, and covers direct writes, batches, providers
//! and answers alike.

use super::form::{self, Named, living_among};
use crate::codec::Raw;
use crate::report::AdjustmentKind::{Converted, Dropped};
use crate::report::UNKNOWN;
use crate::rules::{SchemaMigration, Scope};
use crate::store::{IdPool, MAX_GENERATION, MAX_ROWS, Place, Rows, Spawner, Store, type_of_table};
use crate::tactics::Queues;
use crate::time::{FOREVER, Nanos};
use crate::{CellId, Engine, Error, LoadReport};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Edits {
    /// A table and a row, with the generation of the cell that is there now, or 0.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cells: Vec<(usize, usize, u32)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<ColumnEdits>,
    #[serde(skip_serializing_if = "Named::is_empty")]
    globals: Named<Raw>,
    #[serde(skip_serializing_if = "Named::is_empty")]
    from_game: Named<Raw>,
}

#[derive(Serialize, Deserialize)]
struct ColumnEdits {
    table: usize,
    name: String,
    written: Vec<usize>,
    rows: Raw,
    /// A row, its deadline if it has one, and whether that is waiting.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    deadlines: Vec<(usize, Option<Nanos>, bool)>,
}

impl Edits {
    pub fn read(store: &Store) -> Result<Self, Error> {
        let state = &store.state;
        let mut edits = Self {
            globals: form::globals(state, store.replaced_globals.iter().copied())?,
            from_game: form::queues(state, &store.from_game)?,
            ..Self::default()
        };
        for (index, table) in state.tables.iter().enumerate() {
            let replaced =
                table.changed.iter().chain(table.replaced.iter()).flat_map(|rows| rows.iter());
            edits.cells.extend(replaced.map(|row| (index, row, table.generations[row])));
            for column in table
                .columns
                .iter()
                .filter(|column| !(column.written.is_empty() && column.retimed.is_empty()))
            {
                let (written, retimed) =
                    (living_among(table, &column.written), living_among(table, &column.retimed));
                let deadlines = retimed
                    .into_iter()
                    .map(|row| (row, column.deadlines.get(row), column.deadlines.is_waiting(row)));
                edits.values.push(ColumnEdits {
                    table: index,
                    name: state.schema.values[column.value].key.name.into(),
                    rows: form::rows(state, column, &written)?,
                    written,
                    deadlines: deadlines.collect(),
                });
            }
        }
        Ok(edits)
    }

    /// Does the same to an engine that may already have had some of it done.
    pub fn apply(
        &self,
        engine: &mut Engine,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) -> Result<(), String> {
        let Engine { store, game_ids, .. } = engine;
        let migration = &migration.retarget(&store.state.schema);
        self.apply_cells(store, game_ids)?;
        self.values.iter().try_for_each(|edits| edits.apply(store, migration, report))?;
        for (name, raw) in &self.globals {
            let value = migration.map_value(Scope::Global, name);
            let codec = value.and_then(|value| migration.schema.values[value].codec());
            match value.zip(codec.map(|codec| (codec.decode)(raw))) {
                None => report.add(Dropped, name, None, 1, UNKNOWN),
                Some((_, Err(error))) => report.add(Dropped, name, None, 1, error),
                Some((value, Ok((global, loss)))) => {
                    loss.inspect(|loss| report.add(Converted, name, None, 1, loss));
                    store.state.globals[value] = Some(global);
                    store.state.overridden_globals.insert(value);
                    store.replaced_globals.push(value);
                }
            }
        }
        store.from_game = Queues::decode_inbound(&self.from_game, migration, report);
        Ok(())
    }

    fn apply_cells(&self, store: &mut Store, game_ids: &mut IdPool) -> Result<(), String> {
        let mut spawns = Vec::new();
        for &(table, row, generation) in &self.cells {
            let rows = store
                .state
                .tables
                .get(table)
                .filter(|_| row < MAX_ROWS && generation <= MAX_GENERATION);
            let old =
                rows.ok_or("it has an impossible id")?.generations.get(row).copied().unwrap_or(0);
            if old != generation && old != 0 {
                store.remove(CellId::new(Place::new(table, row), old));
            }
            if old != generation && generation != 0 {
                spawns.push(CellId::new(Place::new(table, row), generation));
            }
        }
        for cell in spawns {
            let (table, row) = (&store.state.tables[cell.place().table()], cell.place().row());
            if table.holds(cell)
                || store.state.schema.type_of(cell.place().table()).key.is_retired()
            {
                continue;
            } else if Spawner::of_table(cell.place().table()) != Spawner::Game
                || table.generations.get(row).is_some_and(|&old| old != 0)
            {
                return Err(format!("the game cannot have spawned cell {cell}"));
            } else if table.is_in_use(row) {
                store.bury();
                game_ids.release(store.freed.drain(..));
            }
            game_ids.reserve_exactly(cell);
            store.spawn(cell);
        }
        Ok(())
    }
}

impl ColumnEdits {
    fn apply(
        &self,
        store: &mut Store,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) -> Result<(), String> {
        let Self { table: index, name, written, rows, deadlines } = self;
        let table =
            store.state.tables.get_mut(*index).ok_or("it writes to an unknown cell type")?;
        let cell_type = migration.schema.type_of(*index).key;
        let value = migration.map_value(Scope::CellType(type_of_table(*index)), name);
        let Some(value) = value.filter(|_| !cell_type.is_retired()) else {
            report.add(Dropped, name, Some(cell_type.name()), written.len(), UNKNOWN);
            return Ok(());
        };
        let mut all = written.iter().chain(deadlines.iter().map(|(row, ..)| row));
        if !all.all(|&row| table.generations.get(row).is_some_and(|&generation| generation != 0)) {
            return Err(format!("it writes `{name}` of a cell that is not there"));
        }
        let column = table.column_mut(value);
        let conversion = column
            .values
            .decode(written, rows)
            .map_err(|error| format!("`{name}` is damaged: {error}"))?;
        if let Some((_, error)) = conversion.failures.first() {
            report.add(Dropped, name, Some(cell_type.name()), conversion.failures.len(), error);
        }
        if let Some((count, loss)) = conversion.loss {
            report.add(Converted, name, Some(cell_type.name()), count, loss);
        }
        written.iter().for_each(|&row| column.written.add(Rows::one(row)));
        for &(row, deadline, is_waiting) in deadlines {
            column.set_deadline(Rows::one(row), deadline.unwrap_or(FOREVER));
            if is_waiting {
                column.deadlines.wait(Rows::one(row));
            }
        }
        Ok(())
    }
}
