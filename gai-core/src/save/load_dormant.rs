//! Restores dormant values whose declaration has come back, and forgets those that cannot.

use super::load::Loader;
use crate::codec::Raw;
use crate::report::AdjustmentKind::{Converted, Restored};
use crate::report::DORMANT;
use crate::rules::role::Kind;
use crate::rules::{Scope, split_suffix};
use crate::store::{Column, DormantReference, Place, REFS_COLUMN, Rows, type_of_table};
use crate::time::LATEST;
use crate::{CellId, Refs, State};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// How many dormant versions of one name are kept, each of a type that the others did not convert to.
const MAX_VERSIONS: usize = 4;

impl Loader<'_> {
    /// Whether something that became dormant as `old_name` belongs to the value `name` of `scope`.
    pub fn is_dormant_name_of(&self, scope: Scope, old_name: &str, name: &str) -> bool {
        let ((old, old_suffix), (new, suffix)) = (split_suffix(old_name), split_suffix(name));
        let schema = &self.migration.schema;
        let rename = schema.renamed_values.iter().find(|&&(from, to)| {
            from == old
                && !self.dormant.earlier_renames.contains(&(from.into(), to.into()))
                && schema.find_in_scope(scope, to).is_some()
        });
        old_suffix == suffix && rename.map_or(old, |(_, to)| to) == new
    }

    /// To be called when a hot reload makes something dormant as `name`.
    pub fn record_earlier_renames(&mut self, name: &str) {
        let renames = self.running.iter().flat_map(|running| &running.state.schema.renamed_values);
        let of_name = renames.filter(|(old, _)| *old == name);
        self.dormant.earlier_renames.extend(of_name.map(|&(old, new)| (old.into(), new.into())));
    }

    /// Whether a hot reload has just declared a rename to `name`. The value may have been declared
    /// before its rename, so a dormant value then takes the place of a default.
    pub fn is_newly_renamed(&self, name: &str) -> bool {
        let Some(running) = self.running else { return false };
        self.migration.schema.renamed_values.iter().any(|rename| {
            rename.1 == split_suffix(name).0
                && !running.state.schema.renamed_values.contains(rename)
        })
    }

    /// Fills a column from dormant values, newest first, for the `unfilled` indices into `cells`. Removes
    /// those that it fills.
    pub fn restore_dormant(
        &mut self,
        index: usize,
        column: usize,
        cells: &[CellId],
        unfilled: &mut Vec<usize>,
    ) {
        let def = self.migration.schema.type_of(index);
        let key = self.migration.schema.values[def.columns[column].value].key;
        let scope = Scope::CellType(type_of_table(index));
        for version in (0..self.dormant.columns.len()).rev() {
            let dormant = &self.dormant.columns[version];
            let role =
                Kind::from_saved_name(&dormant.role).filter(|role| role.converts_to(key.role));
            let Some(role) =
                role.filter(|_| self.is_dormant_name_of(scope, &dormant.name, key.name))
            else {
                continue;
            };
            let is_unfilled =
                |cell: &CellId| unfilled.binary_search_by_key(cell, |&other| cells[other]).is_ok();
            let candidates =
                Vec::from_iter(dormant.rows.iter().filter(|(cell, ..)| is_unfilled(cell)));
            let rows = Vec::from_iter(candidates.iter().map(|(cell, ..)| cell.place().row()));
            let target = &mut self.contents.state.tables[index].columns[column];
            let encoded = Raw::of(&Vec::from_iter(candidates.iter().map(|(_, raw, _)| raw)));
            let Ok(conversion) = encoded.and_then(|encoded| target.values.decode(&rows, &encoded))
            else {
                continue;
            };
            let mut restored = HashSet::default();
            for (item, &&(cell, _, deadline)) in candidates.iter().enumerate() {
                if conversion.failures.binary_search_by_key(&item, |&(item, _)| item).is_err() {
                    restored.insert(cell);
                    if let Some(deadline) =
                        deadline.filter(|_| role.is_computed() == key.role.is_computed())
                    {
                        target.deadlines.set(Rows::one(cell.place().row()), deadline.min(LATEST));
                    }
                }
            }
            if key.role != Kind::Part && column != REFS_COLUMN && !restored.is_empty() {
                self.report.add(Restored, key.name, Some(def.key.name()), restored.len(), DORMANT);
            }
            if let Some((count, loss)) = conversion.loss {
                self.report.add(Converted, key.name, Some(def.key.name()), count, loss);
            }
            unfilled.retain(|&cell| !restored.contains(&cells[cell]));
            self.dormant.columns[version].rows.retain(|(cell, ..)| !restored.contains(cell));
        }
    }

    /// Runs last. Stores the dormant values whose cells still exist in the checkpoint.
    pub fn update_dormant(&mut self) {
        let Self { contents, dormant, was_dormant, migration, .. } = self;
        let (state, dormant_cells) = (&mut contents.state, &contents.dormant.cells);
        dormant.references.retain_mut(|reference| {
            let scope = Scope::CellType(type_of_table(reference.cell.place().table()));
            reference.name = migration.map_name(scope, &reference.name);
            let DormantReference { cell, name, targets } = &*reference;
            if !state.contains(*cell)
                || state.schema.column_named(cell.place().table(), name).is_err()
            {
                return state.contains(*cell) || dormant_cells.contains(cell);
            }
            // With no dormant target, it was only kept because its own cell or value was dormant.
            let mut awaited =
                targets.iter().filter(|target| was_dormant.contains(target)).peekable();
            if awaited.peek().is_none() || awaited.any(|&target| state.contains(target)) {
                restore_reference(state, reference);
            }
            targets.iter().any(|target| dormant_cells.contains(target))
        });
        if !dormant_cells.is_empty() {
            let mut found = find_references(state, |cell| dormant_cells.contains(cell));
            let known = dormant.references.iter().map(|it| (it.cell, &it.name, &it.targets));
            let known = HashSet::from_iter(known);
            found.retain(|it| !known.contains(&(it.cell, &it.name, &it.targets)));
            dormant.references.extend(found);
        }

        let mut version_counts = HashMap::<_, usize>::default();
        let mut is_recent = |name: &str, table: Option<usize>| {
            let count = version_counts.entry((name.to_owned(), table)).or_default();
            *count += 1;
            *count <= MAX_VERSIONS
        };
        let (columns, globals) = (&mut dormant.columns, &mut dormant.globals);
        columns.reverse();
        globals.reverse();
        columns.retain_mut(|column| {
            column.rows.retain(|(cell, ..)| state.contains(*cell) || dormant_cells.contains(cell));
            let table = column.rows.first().map(|(cell, ..)| cell.place().table());
            table.is_some() && is_recent(&column.name, table)
        });
        globals.retain(|(name, _)| is_recent(name, None));
        columns.reverse();
        globals.reverse();
        dormant.earlier_renames.retain(|(old, _)| {
            let names = columns.iter().map(|column| &column.name);
            names.chain(globals.iter().map(|(name, _)| name)).any(|name| name == old)
        });
        contents.dormant.values = Arc::new(std::mem::take(dormant));
    }
}

/// The cells that a row of a link or of the refs points to; none for any other column.
fn get_targets(column: &Column, row: usize) -> &[CellId] {
    match column.rows::<Option<CellId>>().filter(|_| column.role == Kind::Link) {
        Some(links) => links[row].as_slice(),
        None => column.rows::<Refs>().map_or(&[], |refs| refs[row].list()),
    }
}

fn find_references(state: &State, is_target: impl Fn(&CellId) -> bool) -> Vec<DormantReference> {
    let mut references = Vec::new();
    for (index, table) in state.tables.iter().enumerate() {
        let links = table.columns.iter().filter(|column| column.role == Kind::Link);
        for column in links.chain([&table.columns[REFS_COLUMN]]) {
            let rows = table.living().flat_map(Rows::iter);
            references.extend(
                rows.filter(|&row| get_targets(column, row).iter().any(&is_target)).map(|row| {
                    DormantReference {
                        cell: table.id_at(Place::new(index, row)),
                        name: state.schema.values[column.value].key.name.into(),
                        targets: get_targets(column, row).into(),
                    }
                }),
            );
        }
    }
    references
}

/// Points a link or a list at its living targets again, unless it has since been given another target.
fn restore_reference(
    state: &mut State,
    DormantReference { cell, name, targets }: &DormantReference,
) {
    let (table, row) = (cell.place().table(), cell.place().row());
    let column = state.contains(*cell).then(|| state.schema.column_named(table, name));
    let Some(Ok((index, _))) = column else { return };
    let living = Vec::from_iter(targets.iter().copied().filter(|&target| state.contains(target)));
    let column = &mut state.tables[table].columns[index];
    if !get_targets(column, row).iter().all(|current| targets.contains(current)) {
        return;
    } else if column.role == Kind::Link {
        column.rows_mut().expect("a link column")[row] = living.first().copied();
    } else if let Some(refs @ Refs::List(_)) = column.rows_mut().map(|refs| &mut refs[row]) {
        *refs = living.into();
    }
    column.written.add(Rows::one(row));
}
