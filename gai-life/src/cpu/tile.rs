//! One tile's pass: copy it out with its margins, step it, and copy it back.

use super::activity::Tile;
use super::kernel::{self, Task, WORDS, Window};
use super::layout::{GHOST_BYTES, Layout, WINDOW_BYTES};
use crate::{Edges, Rule, Simd};
use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use std::ops::Range;

/// What the tiles of one pass share.
pub(super) struct Pass<'a> {
    pub layout: &'a Layout,
    pub rule: Rule,
    pub simd: Simd,
    pub generations: usize,
    pub source: &'a [u64],
}

impl Pass<'_> {
    /// Steps the tile of `band` and `column` into `target`, which holds the band's rows.
    pub fn step_tile(
        &self,
        band: &Range<usize>,
        column: &Range<usize>,
        windows: &mut [Window; 2],
        target: &mut [u64],
    ) -> Tile {
        let Layout { height, edges, stride, depth, .. } = *self.layout;
        let (margin, generations) = (depth / 8, self.generations);
        let source: &[u8] = cast_slice(self.source);
        let rows = band.len() + 2 * generations;
        let live_rows = match edges {
            Edges::Torus => 0..rows,
            Edges::Dead => {
                generations.saturating_sub(band.start)..rows.min(height + generations - band.start)
            }
        };

        let mut y = (band.start + live_rows.start + generations * (height - 1)) % height;
        for row in &mut windows[0].rows_mut()[live_rows.clone()] {
            let start = y * stride * 8 + GHOST_BYTES + column.start - margin;
            bytes_of_mut(row).copy_from_slice(&source[start..][..WINDOW_BYTES]);
            y = if y + 1 == height { 0 } else { y + 1 };
        }
        for window in windows.iter_mut() {
            window.rows_mut()[..live_rows.start].fill([0; WORDS]);
            window.rows_mut()[live_rows.end..rows].fill([0; WORDS]);
        }

        let words = (column.len() + 2 * margin).div_ceil(8);
        let live_bits = self.live_bits(column.start as isize * 8 - depth as isize);
        let task = Task { rule: self.rule, generations, rows, words, live_rows, live_bits };
        kernel::step(self.simd.0, &task, windows);

        let mut tile = Tile::EMPTY;
        let bytes = GHOST_BYTES + column.start..GHOST_BYTES + column.end;
        let old_rows = source[band.start * stride * 8..].chunks_exact(stride * 8);
        let new_rows = windows[generations % 2].rows()[generations..].iter();
        for ((target, old), new) in target.chunks_exact_mut(stride).zip(old_rows).zip(new_rows) {
            let new = &bytes_of(new)[margin..][..column.len()];
            tile.changed = tile.changed || *new != old[bytes.clone()];
            tile.occupied = tile.occupied || *new != [0; WINDOW_BYTES][..new.len()];
            cast_slice_mut(target)[bytes.clone()].copy_from_slice(new);
        }
        tile
    }

    /// Which bits can be alive, of a window whose first is the cell at `left`.
    fn live_bits(&self, left: isize) -> [u64; WORDS] {
        let below = |bit: isize| !u64::MAX.unbounded_shl(bit.clamp(0, 64) as u32);
        std::array::from_fn(|word| {
            let first = left + word as isize * 64;
            match self.layout.edges {
                Edges::Torus => u64::MAX,
                Edges::Dead => below(self.layout.width as isize - first) & !below(-first),
            }
        })
    }
}
