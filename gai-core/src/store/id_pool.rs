//! Giving out ids, and taking back their rows.

use super::bits::{RowSet, Rows};
use super::id::{CellId, MAX_GENERATION, MAX_ROWS, Place};
use super::table::Table;
use std::collections::BTreeSet;

/// The free rows of every table that one spawner fills.
///
/// The lowest is reused first. That keeps neighbours together, and the order of removals out of it.
#[derive(Clone, Default)]
pub(crate) struct IdPool(Vec<Ids>);

#[derive(Clone, Default)]
struct Ids {
    /// For each row, the generation of the id that is out, or of the next one.
    generations: Vec<u32>,
    free: RowSet,
}

impl Ids {
    #[inline]
    fn set_free(&mut self, row: usize) {
        // A row that has used up its generations is retired.
        if self.generations[row] <= MAX_GENERATION {
            self.free.grow(self.generations.len().div_ceil(64));
            self.free.add(Rows::one(row));
        }
    }
}

impl IdPool {
    pub fn new(tables: usize) -> Self {
        Self(vec![Ids::default(); tables])
    }

    #[inline]
    pub fn reserve(&mut self, table: usize) -> Option<CellId> {
        let ids = self.0.get_mut(table)?;
        let row = match ids.free.pop_first() {
            Some(row) => row,
            None if ids.generations.len() == MAX_ROWS => return None,
            None => {
                ids.generations.push(1);
                ids.generations.len() - 1
            }
        };
        Some(CellId::new(Place::new(table, row), ids.generations[row]))
    }

    /// Gives out the id that another pool gave.
    pub fn reserve_exactly(&mut self, id: CellId) {
        let (ids, row) = (&mut self.0[id.place().table()], id.place().row());
        for new in ids.generations.len()..=row {
            ids.generations.push(1);
            ids.set_free(new);
        }
        ids.generations[row] = id.generation();
        ids.free.take(Rows::one(row));
    }

    /// Makes room for the tables of other rules.
    #[cfg(feature = "runner")]
    pub fn resize(&mut self, tables: usize) {
        self.0.resize_with(tables, Ids::default);
    }

    pub fn generations(&self, table: usize) -> &[u32] {
        &self.0[table].generations
    }

    pub fn set_table(&mut self, table: usize, generations: Vec<u32>, vacant: &[usize]) {
        self.0[table] = Ids { generations, free: RowSet::default() };
        vacant.iter().for_each(|&row| self.0[table].set_free(row));
    }

    /// Whether this is the empty pool that is left behind when a runner takes the real one.
    pub fn is_lent(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_free_row(&self, table: usize) -> bool {
        self.0.get(table).is_some_and(|rows| !rows.free.is_empty())
    }

    /// Whether `id` was given out here and not taken back.
    #[inline]
    pub fn is_out(&self, id: CellId) -> bool {
        let rows = self.0.get(id.place().table());
        rows.and_then(|rows| rows.generations.get(id.place().row())) == Some(&id.generation())
    }

    pub fn release(&mut self, ids: impl Iterator<Item = CellId>) {
        for id in ids {
            if self.is_out(id) {
                let (ids, row) = (&mut self.0[id.place().table()], id.place().row());
                ids.generations[row] += 1;
                ids.set_free(row);
            }
        }
    }

    /// Takes back the ids that are out, but whose cells are neither in the tables nor `dormant`.
    pub fn release_unused(&mut self, tables: &[Table], dormant: &BTreeSet<CellId>) {
        for (index, (ids, table)) in self.0.iter_mut().zip(tables).enumerate() {
            ids.free.grow(ids.generations.len().div_ceil(64));
            for row in (0..ids.generations.len()).filter(|&row| !table.is_in_use(row)) {
                if ids.free.word(row / 64) & Rows::one(row).mask == 0
                    && ids.generations[row] <= MAX_GENERATION
                    && !dormant.contains(&CellId::new(Place::new(index, row), ids.generations[row]))
                {
                    ids.generations[row] += 1;
                    ids.set_free(row);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_retired_before_its_generation_wraps() {
        let mut pool = IdPool::new(1);
        pool.set_table(0, vec![MAX_GENERATION], &[0]);
        let last = pool.reserve(0).unwrap();
        pool.release([last].into_iter());
        assert_eq!(pool.reserve(0).unwrap().place().row(), 1);
    }
}
