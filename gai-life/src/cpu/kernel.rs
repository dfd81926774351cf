//! Stepping a window of the board, in the cache. It is written once, for every width of vector.

use super::layout::{MAX_DEPTH, MAX_ROWS, WINDOW_BYTES};
use super::vector::Vector;
use crate::Rule;
use crate::circuit::{AnyRule, BinaryLife, Circuit, Row, TernaryLife, tells_eight_from_none};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use std::ops::Range;

pub(super) const WORDS: usize = WINDOW_BYTES / 8;
/// Twice this many rows, and the margins, fit 32 KiB.
const SLAB_ROWS: usize = 64;

/// The rows of a tile and its margins, between spare ones for the loads that run over.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(64))]
pub(super) struct Window([[u64; WORDS]; 1 + MAX_ROWS + 2 * MAX_DEPTH + 2]);

impl Window {
    pub fn rows(&self) -> &[[u64; WORDS]] {
        &self.0[1..]
    }

    pub fn rows_mut(&mut self) -> &mut [[u64; WORDS]] {
        &mut self.0[1..]
    }
}

/// What to do with a pair of windows, of which the first holds the cells.
pub(super) struct Task {
    pub rule: Rule,
    pub generations: usize,
    /// How many rows, and how many words of each, are filled.
    pub rows: usize,
    pub words: usize,
    /// The rows and the bits that can be alive. Other rows are zero in both windows.
    pub live_rows: Range<usize>,
    pub live_bits: [u64; WORDS],
}

/// Leaves the result in window `generations % 2`.
pub(super) fn step(level: Level, task: &Task, windows: &mut [Window; 2]) {
    dispatch!(level, simd => by_rule(simd, task, windows));
}

#[inline(always)]
fn by_rule<S: Simd>(simd: S, task: &Task, windows: &mut [Window; 2]) {
    let zeros = Vector::<S>(S::u64s::splat(simd, 0));
    match task.rule {
        // Only AVX-512 is this wide, and it has gates of three inputs.
        Rule::LIFE if S::u64s::LEN == 8 => generations(simd, TernaryLife, task, windows),
        Rule::LIFE => generations(simd, BinaryLife, task, windows),
        rule if tells_eight_from_none(rule) => {
            generations(simd, AnyRule::<_, true>::new(rule, zeros), task, windows)
        }
        rule => generations(simd, AnyRule::<_, false>::new(rule, zeros), task, windows),
    }
}

#[inline(always)]
fn generations<S: Simd>(
    simd: S,
    circuit: impl Circuit<Vector<S>>,
    task: &Task,
    windows: &mut [Window; 2],
) {
    // Each slab goes through every generation while it is in the nearest cache. It moves up a row
    // in each, to where the slab before it has left the rows that it needs.
    for top in (0..task.rows).step_by(SLAB_ROWS) {
        let [mut from, mut to] = windows.each_mut();
        for stale in 1..=task.generations {
            let start = top.saturating_sub(stale).max(stale).max(task.live_rows.start);
            let end = ((top + SLAB_ROWS).min(task.rows) - stale).min(task.live_rows.end);
            if start < end {
                slab(simd, &circuit, task, start..end, from, to);
            }
            std::mem::swap(&mut from, &mut to);
        }
    }
}

#[inline(always)]
fn slab<S: Simd>(
    simd: S,
    circuit: &impl Circuit<Vector<S>>,
    task: &Task,
    rows: Range<usize>,
    from: &Window,
    to: &mut Window,
) {
    for word in (0..task.words).step_by(S::u64s::LEN) {
        // Each source row starts a word early, to bring the cell that is carried in from the left.
        let source =
            &from.0.as_flattened()[rows.start * WORDS + word - 1..].as_chunks().0[..rows.len() + 2];
        let target = &mut to.0.as_flattened_mut()[(rows.start + 1) * WORDS + word..]
            .as_chunks_mut()
            .0[..rows.len()];
        let live = &task.live_bits[word..][..S::u64s::LEN];
        if live.iter().all(|&bits| bits == u64::MAX) {
            column::<S, false>(simd, circuit, source, target, live);
        } else {
            column::<S, true>(simd, circuit, source, target, live);
        }
    }
}

/// Steps a column that is one vector wide, keeping the sums of the last two rows in registers.
#[inline(always)]
fn column<S: Simd, const MASKED: bool>(
    simd: S,
    circuit: &impl Circuit<Vector<S>>,
    source: &[[u64; WORDS]],
    target: &mut [[u64; WORDS]],
    live: &[u64],
) {
    let live = S::u64s::from_slice(simd, live);
    let (mut above, mut row) = (load(simd, &source[0]).three, load(simd, &source[1]));
    let mut step = inlined(
        #[inline(always)]
        |source: &[u64; WORDS], target: &mut [u64; WORDS]| {
            let below = load(simd, source);
            let next = circuit.next(above, row, below.three).0;
            if MASKED { next & live } else { next }.store_slice(&mut target[..S::u64s::LEN]);
            (above, row) = (row.three, below);
        },
    );
    // Unrolled, the rows take turns in the registers and need not be moved between them.
    let (sources, last_sources) = source[2..].as_chunks::<4>();
    let (targets, last_targets) = target.as_chunks_mut::<4>();
    for ([a, b, c, d], [next_a, next_b, next_c, next_d]) in sources.iter().zip(targets) {
        step(a, next_a);
        step(b, next_b);
        step(c, next_c);
        step(d, next_d);
    }
    for (source, target) in last_sources.iter().zip(last_targets) {
        step(source, target);
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u64; WORDS]) -> Row<Vector<S>> {
    let before = S::u64s::from_slice(simd, &words[..S::u64s::LEN]);
    let cells = S::u64s::from_slice(simd, &words[1..][..S::u64s::LEN]);
    let after = S::u64s::from_slice(simd, &words[2..][..S::u64s::LEN]);
    Row::new(Vector(cells << 1 | before >> 63), Vector(cells), Vector(cells >> 1 | after << 63))
}

/// Attributes on closures are only allowed on arguments.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}
