//! Spawning and removing cells.

use crate::store::{IdPool, REFS_COLUMN, Rows, Spawner, Store, Table};
use crate::{CellId, FaultKind};

impl Store {
    /// Whether one more cell may live. If not, that is a fault, blamed on `name`.
    #[inline]
    pub fn admits(&mut self, name: &'static str, parent: Option<CellId>) -> bool {
        let limit = self.cell_limit;
        if self.cell_count >= limit {
            self.faults.report(FaultKind::Spawn, name, parent, 1, || {
                format!("the limit of {limit} cells is reached; `Rules::cell_limit` sets it")
            });
        }
        self.cell_count < limit
    }

    /// Brings a reserved id to life, with default values.
    #[inline]
    pub fn spawn(&mut self, cell: CellId) {
        self.state.tables[cell.place().table()].occupy(cell);
        self.cell_count += 1;
    }

    /// Ends a cell's life. Its values and the links to it wait for [`bury`](Self::bury), which
    /// clears many cells at a time. Returns whether it was alive.
    #[inline]
    pub fn remove(&mut self, cell: CellId) -> bool {
        if !self.state.contains(cell) {
            return !self.dormant.cells.is_empty() && self.remove_dormant(cell);
        }
        let place = cell.place();
        let table = &mut self.state.tables[place.table()];
        if !table.is_new(place) {
            self.removed.push(cell);
        }
        table.vacate(place.row());
        self.unburied.push(cell);
        self.cell_count -= 1;
        true
    }

    /// Frees the rows of removed cells if a spawn would otherwise grow a table that has many.
    #[inline]
    pub fn make_room(&mut self, game_ids: &mut IdPool, table: usize) {
        if self.unburied.len() > 64 + self.cell_count / 8 && !game_ids.has_free_row(table) {
            self.bury();
            game_ids.release(self.freed.drain(..));
        }
    }

    /// Returns the rows of removed cells to their defaults, frees them, and marks the links and
    /// refs that pointed there as written.
    pub fn bury(&mut self) {
        if self.unburied.is_empty() {
            return;
        }
        let tables = &mut self.state.tables;
        let mut graves: Vec<(usize, Rows)> = Vec::new();
        for (index, Table { unburied, columns, .. }) in tables.iter_mut().enumerate() {
            unburied.drain(|rows| {
                columns.iter_mut().for_each(|column| column.reset(rows));
                graves.push((index, rows));
            });
        }
        for (index, rows) in graves {
            self.refs.bury(index, rows);
            self.unread.forget(index, rows);
            for links in &self.links {
                for (table, rows) in links.linkers.of_rows(index, rows).flat_map(|set| set.blocks())
                {
                    let column = tables[table].column_index(links.value);
                    tables[table].columns[column].written.add(rows);
                }
            }
            for (table, rows) in self.refs.listers.of_rows(index, rows).flat_map(|set| set.blocks())
            {
                tables[table].columns[REFS_COLUMN].written.add(rows);
            }
        }
        let by_game = |cell: &CellId| Spawner::of_table(cell.place().table()) == Spawner::Game;
        self.freed.extend(self.unburied.iter().copied().filter(by_game));
        self.function_ids.release(self.unburied.drain(..).filter(|cell| !by_game(cell)));
    }
}
