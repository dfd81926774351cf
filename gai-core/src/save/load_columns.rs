//! Loads the columns of one table, and keeps those that a hot reload drops as dormant.

use super::FORMAT;
use super::form::{self, ColumnForm, Named};
use super::load::{Loader, check};
use crate::codec::Raw;
use crate::report::AdjustmentKind::{Converted, Defaulted, Dropped, Reassigned, Renamed};
use crate::report::{MISSING, UNKNOWN};
use crate::rules::Scope;
use crate::rules::role::Kind;
use crate::store::{Column, DormantColumn, Rows, type_of_table};
use crate::tactics::Askers;
use crate::time::LATEST;
use crate::{CellId, Error};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Indices into a table's living cells, with the reason why they have no value.
pub(super) type Unfilled = (Vec<usize>, String);

impl<'a> Loader<'a> {
    /// `cells` are the living cells of table `index`, ascending.
    pub fn load_columns(
        &mut self,
        index: usize,
        saved: Named<ColumnForm>,
        cells: &[CellId],
    ) -> Result<(), Error> {
        let (migration, scope) = (self.migration, Scope::CellType(type_of_table(index)));
        let def = migration.schema.type_of(index);
        let mut by_new_name = BTreeMap::from_iter(
            saved.iter().map(|(name, form)| (migration.map_name(scope, name), (name, form))),
        );
        let cell_type = Some(def.key.name());
        for (column, column_def) in def.columns.iter().enumerate() {
            let key = migration.schema.values[column_def.value].key;
            let source = by_new_name.remove(key.name);
            let (mut unfilled, reason) = match source {
                Some((old_name, form)) => self.fill_column(index, column, old_name, form, cells)?,
                None => ((0..cells.len()).collect(), MISSING.into()),
            };
            let dropped = unfilled.clone();
            self.restore_dormant(index, column, cells, &mut unfilled);
            if source.is_some() && self.is_newly_renamed(key.name) {
                let values = &self.contents.state.tables[index].columns[column].values;
                let is_default = |&cell: &usize| values.is_default(cells[cell].place().row());
                let mut defaults = (0..cells.len()).filter(is_default).collect();
                self.restore_dormant(index, column, cells, &mut defaults);
            }
            if let Some((old_name, form)) = source.filter(|_| !dropped.is_empty()) {
                self.make_dormant(index, old_name, form, cells, dropped)?;
            }
            if !unfilled.is_empty() && (key.role != Kind::Part || source.is_some()) {
                self.report.add(Defaulted, key.name, cell_type, unfilled.len(), reason);
            }
            self.assume_askers(index, column, unfilled.iter().map(|&cell| cells[cell]));
        }
        for (name, form) in by_new_name.into_values() {
            self.make_dormant(index, name, form, cells, 0..cells.len())?;
            if !name.contains('$') {
                self.report.add(Dropped, name, cell_type, cells.len(), UNKNOWN);
            }
        }
        Ok(())
    }

    /// In a hot reload, the running engine's column called `name`.
    fn get_running_column(&self, index: usize, name: &str) -> Option<&'a Column> {
        let state = &self.running?.state;
        let (column, _) = state.schema.column_named(index, name).ok()?;
        Some(&state.tables[index].columns[column])
    }

    /// The values of `cells` in the source. Only a running engine's can fail to encode.
    fn get_encoded<'f>(
        &self,
        index: usize,
        name: &str,
        saved: &'f ColumnForm,
        cells: &[CellId],
    ) -> Result<Cow<'f, Raw>, Error> {
        match self.running.zip(self.get_running_column(index, name)) {
            Some((running, column)) => {
                form::rows(&running.state, column, &get_rows(cells)).map(Cow::Owned)
            }
            None => Ok(Cow::Borrowed(&saved.rows)),
        }
    }

    fn fill_column(
        &mut self,
        index: usize,
        column: usize,
        old_name: &str,
        saved: &ColumnForm,
        cells: &[CellId],
    ) -> Result<Unfilled, Error> {
        let schema = &self.migration.schema;
        let (def, rows) = (schema.type_of(index), get_rows(cells));
        let (key, cell_type) = (schema.values[def.columns[column].value].key, Some(def.key.name()));
        if key.name != old_name && key.role != Kind::Part {
            self.report.add(
                Renamed,
                key.name,
                cell_type,
                cells.len(),
                format_args!("it was `{old_name}`"),
            );
        }
        let old_role = format!("its role was `{}`", saved.role);
        let Some(role) = Kind::from_saved_name(&saved.role).filter(|old| old.converts_to(key.role))
        else {
            return Ok(((0..cells.len()).collect(), old_role));
        };
        if role != key.role {
            self.report.add(Reassigned, key.name, cell_type, cells.len(), &old_role);
        }

        // A value of the same type is copied, which keeps what its serde form leaves out.
        let running = self.get_running_column(index, old_name);
        let values = &mut self.contents.state.tables[index].columns[column].values;
        let mut unfilled = Unfilled::default();
        if !running.is_some_and(|running| values.copy_if_same_type(&running.values, &rows)) {
            let encoded = match self.get_encoded(index, old_name, saved, cells) {
                Ok(encoded) => encoded,
                Err(error) => return Ok(((0..cells.len()).collect(), error.to_string())),
            };
            let values = &mut self.contents.state.tables[index].columns[column].values;
            let conversion =
                values.decode(&rows, &encoded).map_err(|error| FORMAT.contradiction(error))?;
            if let Some((count, loss)) = conversion.loss {
                self.report.add(Converted, key.name, cell_type, count, loss);
            }
            unfilled.1 =
                conversion.failures.first().map(|(_, error)| error.to_string()).unwrap_or_default();
            unfilled.0 = conversion.failures.into_iter().map(|(cell, _)| cell).collect();
        }

        let table = &mut self.contents.state.tables[index];
        let (word_count, column) = (table.words(), &mut table.columns[column]);
        let deadline_rows = saved.deadlines.iter().map(|(row, _)| row);
        let mut marked =
            deadline_rows.chain(&saved.waiting).chain(&saved.written).chain(&saved.unseen);
        check(
            marked.all(|row| rows.binary_search(row).is_ok()),
            "it has a deadline or a write for a cell that is not there",
        )?;
        saved.written.iter().for_each(|&row| column.written.add(Rows::one(row)));
        // The deadline of a derived value is a pin, and that of any other an expiry.
        if role.is_computed() != key.role.is_computed() && !saved.deadlines.is_empty() {
            let reason = format_args!("only the deadline, as {old_role}");
            self.report.add(Dropped, key.name, cell_type, saved.deadlines.len(), reason);
            return Ok(unfilled);
        }
        let is_filled =
            |row: &usize| unfilled.0.binary_search_by_key(row, |&cell| rows[cell]).is_err();
        for &(row, deadline) in saved.deadlines.iter().filter(|(row, _)| is_filled(row)) {
            column.deadlines.set(Rows::one(row), deadline.min(LATEST));
        }
        saved.waiting.iter().for_each(|&row| column.deadlines.wait(Rows::one(row)));
        for &row in saved.unseen.iter().filter(|_| def.turns.is_some()) {
            column.unseen.grow(word_count);
            column.unseen.add(Rows::one(row));
        }
        Ok(unfilled)
    }

    /// In a hot reload, keeps the source's values of the `selected` indices into `cells`.
    pub fn make_dormant(
        &mut self,
        index: usize,
        name: &str,
        saved: &ColumnForm,
        cells: &[CellId],
        selected: impl IntoIterator<Item = usize>,
    ) -> Result<(), Error> {
        let Some((running, column)) = self.running.zip(self.get_running_column(index, name)) else {
            return Ok(());
        };
        let rows = selected.into_iter().filter_map(|cell| {
            let (cell, row) = (cells[cell], cells[cell].place().row());
            let mut encoded =
                form::rows(&running.state, column, &[row]).ok()?.decode::<Vec<Raw>>().ok()?;
            Some((cell, encoded.pop()?, column.deadlines.get(row)))
        });
        let column =
            DormantColumn { name: name.into(), role: saved.role.clone(), rows: rows.collect() };
        self.dormant.columns.push(column);
        self.record_earlier_renames(name);
        Ok(())
    }

    /// Format 1 does not record who asks a question, so every question of `cells` counts as asked.
    fn assume_askers(&mut self, index: usize, column: usize, cells: impl Iterator<Item = CellId>) {
        let table = &mut self.contents.state.tables[index];
        let mut questions =
            self.migration.schema.questions.iter().filter(|def| def.keyed.is_none());
        let Some(def) = questions.find(|def| def.askers == table.columns[column].value) else {
            return;
        };
        for row in cells.map(|cell| cell.place().row()) {
            if !table.column_mut(def.asked).values.is_default(row) {
                table.columns[column].rows_mut().expect("a column of askers")[row] =
                    Askers::unknown();
            }
        }
    }
}

fn get_rows(cells: &[CellId]) -> Vec<usize> {
    cells.iter().map(|cell| cell.place().row()).collect()
}
