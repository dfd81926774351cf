//! Copying a state, and making a store of the copy.

use super::{REFS_COLUMN, Rows, State, Store};
use crate::rules::Schema;
use crate::rules::role::Kind;
use crate::{CellId, Refs};
use std::sync::Arc;

impl State {
    /// A copy under `schema`, which holds the same values, with the marks of what the game has done
    /// since the last iteration. Its statistics start at zero.
    pub(crate) fn copy(&self, schema: Arc<Schema>) -> Self {
        let mut copy = Self::new(schema);
        (copy.now, copy.dt, copy.iteration, copy.seed) =
            (self.now, self.dt, self.iteration, self.seed);
        copy.globals.clone_from(&self.globals);
        copy.overridden_globals.clone_from(&self.overridden_globals);
        copy.read_faults = self.read_faults.clone();
        for (table, from) in
            copy.tables.iter_mut().zip(&self.tables).filter(|(_, from)| from.words() > 0)
        {
            for (column, from) in table.columns.iter_mut().zip(&from.columns) {
                column.values.copy_all(&from.values);
                column.deadlines.clone_from(&from.deadlines);
                column.written.clone_from(&from.written);
                column.unseen.clone_from(&from.unseen);
            }
            table.generations.clone_from(&from.generations);
            table.alive.clone_from(&from.alive);
            table.replaced.clone_from(&from.replaced);
            table.unburied.clone_from(&from.unburied);
            table.len = from.len;
            table.grow(from.words());
        }
        copy
    }

    pub(crate) fn forget_retimed(&mut self) {
        let columns = self.tables.iter_mut().flat_map(|table| &mut table.columns);
        columns.for_each(|column| column.retimed.clear());
    }

    pub(crate) fn mark_all_changed(&mut self) {
        for table in &mut self.tables {
            for column in &mut table.columns {
                table
                    .alive
                    .iter()
                    .enumerate()
                    .for_each(|(word, &mask)| column.changed.add(Rows { word, mask }));
            }
        }
    }
}

impl Store {
    /// Indexes the links, refs and mail of a state that has just been put in. The links and refs
    /// that were written, or lead to a cell that is gone, are left for the next iteration, which is
    /// when the original would have come to them.
    pub fn rebuild_indexes(&mut self) {
        let mut left = Vec::new();
        for index in 0..self.state.tables.len() {
            for column in 0..self.state.tables[index].columns.len() {
                let (table, is_gone) =
                    (&self.state.tables[index], |cell: &CellId| !self.state.contains(*cell));
                let stored = &table.columns[column];
                let links = stored.rows::<Option<CellId>>().filter(|_| stored.role == Kind::Link);
                let refs = stored.rows::<Refs>().filter(|_| column == REFS_COLUMN);
                if table.len == 0 || (links.is_none() && refs.is_none()) {
                    continue;
                }
                let dangles = |&row: &usize| {
                    let link = links.map_or(&[][..], |links| links[row].as_slice());
                    link.iter().chain(refs.map_or(&[][..], |refs| refs[row].list())).any(is_gone)
                };
                let (mut later, mut now) = (stored.written.clone(), stored.changed.clone());
                table
                    .living()
                    .flat_map(Rows::iter)
                    .filter(dangles)
                    .for_each(|row| later.add(Rows::one(row)));
                table.living().for_each(|rows| now.add(rows.only(!later.word(rows.word))));
                self.state.tables[index].columns[column].written = now;
                left.push((index, column, later));
            }
        }
        self.links.iter_mut().for_each(|links| links.refresh(&mut self.state.tables));
        self.refs.refresh(&mut self.state.tables);
        for (table, column, later) in left {
            self.state.tables[table].columns[column].written = later;
        }
        self.unread.rebuild(&self.state);
        self.reopen_questions();
    }
}
