//! Who links to whom, backwards.

use super::cell_set::{CellSet, PerCell};
use super::id::{CellId, Place};
use super::table::Table;
use crate::rules::ValueId;

/// The reverse of one link, in every cell type that has it.
pub(crate) struct LinkIndex {
    pub value: ValueId,
    /// For each cell, those that link to it.
    pub linkers: PerCell<CellSet>,
    /// For each cell, the target under which `linkers` lists it.
    indexed: PerCell<Option<CellId>>,
    /// The cells whose linkers may have changed, and whose readers have yet to be woken.
    pub stirred: Vec<Place>,
}

impl LinkIndex {
    pub fn new(value: ValueId) -> Self {
        Self {
            value,
            linkers: PerCell::default(),
            indexed: PerCell::default(),
            stirred: Vec::new(),
        }
    }

    /// Catches up with the links that were written, and clears those whose target is gone.
    pub fn refresh(&mut self, tables: &mut [Table]) {
        for table in 0..tables.len() {
            let Some(column) = tables[table].column(self.value) else { continue };
            if column.written.is_empty() {
                continue;
            }
            let links = column.rows::<Option<CellId>>().expect("a link column");
            let mut dangling = Vec::new();
            for row in column.written.iter().flat_map(|rows| rows.iter()) {
                let target = links[row].filter(|&target| is_alive(tables, target));
                if target != links[row] {
                    dangling.push(row);
                }
                self.point(Place::new(table, row), target);
            }
            let column = tables[table].column_index(self.value);
            let column = &mut tables[table].columns[column];
            for row in dangling {
                column.reset(super::Rows::one(row));
            }
        }
    }

    fn point(&mut self, from: Place, target: Option<CellId>) {
        let old = self.indexed.get(from).copied().flatten();
        // Even with the same target, the row may hold another cell by now.
        for place in old.into_iter().chain(target).map(CellId::place) {
            if self.stirred.last() != Some(&place) {
                self.stirred.push(place);
            }
        }
        if old != target {
            *self.indexed.entry(from) = target;
            if let Some(old) = old {
                self.linkers.entry(old.place()).remove(from);
            }
            if let Some(target) = target {
                self.linkers.entry(target.place()).insert(from);
            }
        }
    }
}

pub(super) fn is_alive(tables: &[Table], cell: CellId) -> bool {
    tables.get(cell.place().table()).is_some_and(|table| table.holds(cell))
}
