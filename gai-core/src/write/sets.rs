//! A batch's plain writes to one value, which take no more room than their cells and values.

use crate::CellId;

/// Spare room is given back once this many batches in a row have not needed it.
const PATIENCE: u32 = 16;
/// Writes beyond this number are handed over with their memory.
#[cfg(feature = "runner")]
const SWAP_ABOVE: usize = 1 << 15;

pub(super) struct Sets<T> {
    cells: Vec<CellId>,
    values: Vec<T>,
    /// The most that a recent batch has held, and how many those were.
    peak: usize,
    batches: u32,
}

impl<T> Default for Sets<T> {
    fn default() -> Self {
        Self { cells: Vec::new(), values: Vec::new(), peak: 0, batches: 0 }
    }
}

impl<T> Sets<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub fn push(&mut self, cell: CellId, value: T) {
        self.cells.push(cell);
        self.values.push(value);
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (CellId, T)> {
        self.note_batch();
        self.cells.drain(..).zip(self.values.drain(..))
    }

    fn note_batch(&mut self) {
        (self.peak, self.batches) = (self.peak.max(self.len()), self.batches + 1);
    }

    /// Call it once it has been emptied.
    pub fn trim(&mut self) {
        if self.batches >= PATIENCE {
            if self.cells.capacity() > self.peak + self.peak / 2 + 1024 {
                self.cells.shrink_to(self.peak + self.peak / 8);
                self.values.shrink_to(self.peak + self.peak / 8);
            }
            (self.peak, self.batches) = (0, 0);
        }
    }
}

#[cfg(feature = "runner")]
impl<T> Sets<T> {
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        self.cells.reserve(more);
        self.values.reserve(more);
    }

    #[inline]
    pub fn extend(&mut self, writes: impl Iterator<Item = (CellId, T)>) {
        self.reserve(writes.size_hint().0);
        writes.for_each(|(cell, value)| self.push(cell, value));
    }

    pub fn pop(&mut self) -> Option<(CellId, T)> {
        self.cells.pop().zip(self.values.pop())
    }

    /// Empties `later` onto the end.
    pub fn append(&mut self, later: &mut Self) {
        // Short of that, a copy is quicker than recording into memory that another core has cached.
        if self.cells.is_empty() && later.len() > SWAP_ABOVE {
            std::mem::swap(self, later);
        } else {
            later.note_batch();
            self.cells.append(&mut later.cells);
            self.values.append(&mut later.values);
            later.trim();
        }
    }
}
