//! Immutable copies of the state, for readers on other threads.

use crate::codec::differs;
use crate::rules::role::OnCell;
use crate::store::{Rows, Table, ones};
use crate::{CellId, Key, State, Value};
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

/// The [`State`] after one whole iteration, which it dereferences to. It never changes, is cheap to
/// clone, and holding it stalls nobody.
#[derive(Clone)]
pub struct Snapshot(pub(crate) Arc<Frame>);

pub(crate) struct Frame {
    pub state: State,
    pub last_batch: u64,
    pub took: Duration,
    /// Shared by the snapshots of one publisher, whose stamps can be compared.
    pub series: Arc<()>,
    /// The iteration that this copy showed before it was last patched.
    pub patched_from: u64,
    /// For each table, column and block.
    pub stamps: Vec<Vec<Vec<Stamp>>>,
}

/// The last patch that a block needed.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    /// The block has not changed after this one.
    pub iteration: u64,
    /// The rows that were stale.
    pub mask: u64,
}

impl Snapshot {
    /// The number of the last batch that it includes, or 0. See
    /// [`Handle::last_batch`](crate::Handle::last_batch).
    pub fn last_batch(&self) -> u64 {
        self.0.last_batch
    }

    /// The wall time that its iteration took, from taking in the batches to the commit.
    pub fn took(&self) -> Duration {
        self.0.took
    }

    /// The cells whose value differs from that in `earlier`, or that were not there, each with the
    /// value. A change that was undone in between does not count.
    pub fn changes_since<'a, T: Value, R: OnCell>(
        &'a self,
        earlier: &'a Snapshot,
        key: Key<T, R>,
    ) -> impl Iterator<Item = (CellId, &'a T)> {
        self.select(key, move |index, table, value| {
            let column = table.column_index(value);
            let values = table.columns[column].rows::<T>().unwrap_or_default();
            let old = self.counterpart(earlier, index);
            let old_values =
                old.and_then(|old| old.columns[column].rows::<T>()).unwrap_or_default();
            let old_generations = old.map_or(&[][..], |old| &old.generations);
            self.rows_since(earlier, index, column).map(move |rows| {
                let block = rows.word * 64..rows.word * 64 + 64;
                let Some(old_block) = old_values.get(block.clone()) else { return rows };
                let (new_block, new_generations, old_generations) = (
                    &values[block.clone()],
                    &table.generations[block.clone()],
                    &old_generations[block],
                );
                rows.only(ones(rows.mask).fold(0, |mask, bit| {
                    let is_new = new_generations[bit] != old_generations[bit];
                    mask | u64::from(is_new | differs(&old_block[bit], &new_block[bit])) << bit
                }))
            })
        })
    }

    /// The cells that are here and were not in `earlier`.
    pub fn spawned_since<'a>(&'a self, earlier: &'a Snapshot) -> impl Iterator<Item = CellId> {
        let cells = self.select_cells(|index, _| self.rows_since(earlier, index, ANY_COLUMN));
        cells.filter(|&cell| !earlier.contains(cell))
    }

    /// The cells that were in `earlier` and are not here.
    pub fn removed_since<'a>(&'a self, earlier: &'a Snapshot) -> impl Iterator<Item = CellId> {
        let cells = earlier.select_cells(move |index, table| {
            (0..table.words()).map(self.suspects(earlier, index, ANY_COLUMN))
        });
        cells.filter(|&cell| !self.contains(cell))
    }

    /// The same table in `other`, if that has the same rules.
    fn counterpart<'a>(&self, other: &'a Snapshot, table: usize) -> Option<&'a Table> {
        Arc::ptr_eq(&self.schema, &other.schema).then(|| &other.tables[table])
    }

    /// Tells which rows of a block of a column may differ from those in `earlier`.
    fn suspects(&self, earlier: &Snapshot, table: usize, column: usize) -> impl Fn(usize) -> Rows {
        let since = earlier.iteration;
        let follows = Arc::ptr_eq(&self.0.series, &earlier.0.series) && since <= self.iteration;
        let stamps = if follows { &self.0.stamps[table][column][..] } else { &[] };
        // A stamp's rows tell nothing of what changed before the patch that left it.
        let unknown = if since < self.0.patched_from { !0 } else { 0 };
        let mask =
            move |stamp: &Stamp| if stamp.iteration > since { stamp.mask | unknown } else { 0 };
        move |word| Rows { word, mask: stamps.get(word).map_or(!0, mask) }
    }

    fn rows_since(
        &self,
        earlier: &Snapshot,
        table: usize,
        column: usize,
    ) -> impl Iterator<Item = Rows> {
        let suspects = (0..self.tables[table].words()).map(self.suspects(earlier, table, column));
        suspects.filter(|rows| rows.mask != 0)
    }
}

/// A cell that comes or goes changes every column, so the first stands for the table.
const ANY_COLUMN: usize = 0;

impl Deref for Snapshot {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        &self.0.state
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshot").field(&self.0.state).finish()
    }
}
