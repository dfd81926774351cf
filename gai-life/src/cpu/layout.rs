//! How a board lies in memory, and how it is cut into tiles.

use crate::Edges;
use crate::board::last_word_mask;
use std::ops::Range;

/// A tile's width with its margins, which is a multiple of every vector's.
pub(super) const WINDOW_BYTES: usize = 128;
/// The most rows that a tile has, without its margins.
pub(super) const MAX_ROWS: usize = 512;
/// The most generations in one pass.
pub(super) const MAX_DEPTH: usize = 16;
/// Each row has a word before its cells, and one after. On a torus, they repeat its other end.
pub(super) const GHOST_BYTES: usize = 8;

pub(super) struct Layout {
    pub width: usize,
    pub height: usize,
    pub edges: Edges,
    /// The words from one row to the next.
    pub stride: usize,
    /// The generations in a full pass. A tile is stepped with a margin of as many cells all round,
    /// which goes stale by one cell in each.
    pub depth: usize,
    /// The tiles' bytes, counted from a row's first cell. Unless there is only one, each is wider
    /// than a margin, so only the tiles next to one can affect it in a pass.
    pub columns: Vec<Range<usize>>,
    /// The tiles' rows, of which the same holds.
    pub bands: Vec<Range<usize>>,
}

impl Layout {
    pub fn new(width: usize, height: usize, edges: Edges, threads: usize) -> Self {
        let bytes = width.div_ceil(8);
        // A narrower margin is worth its shorter passes if it saves a vector on a small board.
        let vectors = |margin: usize| (bytes + 2 * margin).div_ceil(32);
        let margin = if vectors(1) <= WINDOW_BYTES / 32 && vectors(1) < vectors(2) { 1 } else { 2 };
        let cuts = (0..bytes)
            .step_by(WINDOW_BYTES - 2 * margin)
            .map(|cut| cut.min(bytes.saturating_sub(8)));

        let wanted = height.div_ceil(MAX_ROWS).next_multiple_of(threads);
        let bands = wanted.min(height / (4 * MAX_DEPTH)).max(1);
        Self {
            width,
            height,
            edges,
            stride: width.div_ceil(64) + 2,
            depth: margin * 8,
            columns: ranges(cuts, bytes),
            bands: ranges(
                (0..bands as u64).map(|band| (band * height as u64 / bands as u64) as usize),
                height,
            ),
        }
    }

    /// The words of a buffer, with room for the last row's last window to run over.
    pub fn words(&self) -> usize {
        (self.stride * self.height).saturating_add(WINDOW_BYTES / 8)
    }

    /// The index of the tile that holds a cell.
    pub fn tile_of(&self, x: usize, y: usize) -> usize {
        let band = self.bands.partition_point(|band| band.end <= y);
        band * self.columns.len() + self.columns.partition_point(|column| column.end <= x / 8)
    }

    /// Makes a row's ghosts, and the bits past its last cell, go on round the torus.
    #[inline]
    pub fn wrap(&self, row: &mut [u64]) {
        if self.edges == Edges::Dead {
            return;
        }
        let (last, used) = (self.stride - 2, (self.width - 1) % 64 + 1);
        row[last] &= last_word_mask(self.width);
        let before_last = if last > 1 { row[last - 1] } else { 0 };
        let (mut head, mut tail) =
            (row[1], ((u128::from(row[last]) << 64 | u128::from(before_last)) >> used) as u64);
        let mut filled = self.width;
        while filled < 64 {
            (head, tail, filled) = (head | head << filled, tail | tail >> filled, filled * 2);
        }
        let beyond = u128::from(head) << used;
        (row[0], row[last], row[last + 1]) =
            (tail, row[last] | beyond as u64, (beyond >> 64) as u64);
    }
}

/// From each cut to the next, and from the last to `end`.
fn ranges(cuts: impl Iterator<Item = usize>, end: usize) -> Vec<Range<usize>> {
    let cuts: Vec<_> = cuts.chain([end]).collect();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
