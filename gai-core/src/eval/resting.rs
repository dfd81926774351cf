//! The cells for which a function or provider has failed, until it is tried again.

use crate::CellId;
use crate::store::{Rows, State};
use crate::time::{Nanos, after};
use foldhash::HashMap;

const REST: Nanos = 1_000_000_000;

/// Cells of one table.
#[derive(Default)]
pub(super) struct Resting {
    /// Each with the end of its rest.
    queue: Vec<(Nanos, CellId)>,
    /// By word.
    masks: HashMap<usize, u64>,
}

impl Resting {
    pub fn add(&mut self, cell: CellId, now: Nanos) {
        self.add_until(cell, after(now, REST));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Nanos, CellId)> {
        self.queue.iter().copied()
    }

    pub fn add_until(&mut self, cell: CellId, until: Nanos) {
        self.queue.push((until, cell));
        *self.masks.entry(cell.place().word()).or_default() |= cell.place().bit();
    }

    /// Those of `rows` that are not resting.
    #[inline]
    pub fn awake(&self, rows: Rows) -> Rows {
        if self.masks.is_empty() {
            return rows;
        }
        rows.only(!self.masks.get(&rows.word).copied().unwrap_or(0))
    }

    /// Ends the rests that are over, and those for whose row and end `ends_early` holds. Hands their
    /// rows to `wake`.
    pub fn end_rests(
        &mut self,
        state: &State,
        ends_early: impl Fn(usize, Nanos) -> bool,
        mut wake: impl FnMut(Rows),
    ) {
        let mut queue = std::mem::take(&mut self.queue);
        queue.retain(|&(until, cell)| {
            let (row, is_alive) = (cell.place().row(), state.contains(cell));
            let has_ended = is_alive && (until <= state.now || ends_early(row, until));
            if has_ended {
                self.clear(Rows::one(row));
                wake(Rows::one(row));
            }
            is_alive && !has_ended
        });
        self.queue = queue;
    }

    /// Forgets rows whose cell has come or gone.
    #[inline]
    pub fn forget(&mut self, state: &State, replaced: &[Rows]) {
        if !self.masks.is_empty() {
            replaced.iter().for_each(|&rows| self.clear(rows));
            self.queue.retain(|&(_, cell)| state.contains(cell));
        }
    }

    fn clear(&mut self, rows: Rows) {
        if let Some(mask) = self.masks.get_mut(&rows.word) {
            *mask &= !rows.mask;
            if *mask == 0 {
                self.masks.remove(&rows.word);
            }
        }
    }
}
