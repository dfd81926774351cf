//! Finding the components that have changed, faster than a `Changed` filter does.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::prelude::*;

/// How many change ticks are compared at once, each for one bit of a mask.
const BLOCK: usize = u32::BITS as usize;

/// The changed components of one table, which is what `Query::contiguous_iter` gives.
#[inline]
pub(crate) fn changed_in<'a, C: Component>(
    (entities, column): (&'a [Entity], ContiguousRef<'a, C>),
) -> impl Iterator<Item = (Entity, &'a C)> {
    let (components, ticks) = ContiguousRef::split(column);
    let is_untouched = ticks.summary_tick_is_changed() == Some(false);
    let changed = if is_untouched { &[] } else { ticks.changed() };
    let (last_run, this_run) = (ticks.last_run(), ticks.this_run());
    let masks = changed.chunks(BLOCK).map(move |ticks| {
        // With a length that the compiler knows, it compares a whole block in SIMD.
        match ticks.first_chunk::<BLOCK>() {
            Some(whole) => newer(whole, last_run, this_run),
            None => newer(ticks, last_run, this_run),
        }
    });
    let components = &components[..entities.len()];
    Ones { masks, mask: 0, end: 0 }.map(move |row| (entities[row], &components[row]))
}

#[inline(always)]
fn newer(ticks: &[Tick], last_run: Tick, this_run: Tick) -> u32 {
    let age = |tick: &Tick| this_run.get().wrapping_sub(tick.get());
    let is_newer = ticks.iter().map(|tick| age(tick) < age(&last_run));
    is_newer.enumerate().fold(0, |mask, (bit, is_newer)| mask | u32::from(is_newer) << bit)
}

/// The positions of the set bits in a series of masks. Unlike `flat_map`, it inlines into its caller.
struct Ones<I> {
    masks: I,
    /// What is left of the current mask, and the position at which that ends.
    mask: u32,
    end: usize,
}

impl<I: Iterator<Item = u32>> Iterator for Ones<I> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            (self.mask, self.end) = (self.masks.next()?, self.end + BLOCK);
        }
        let bit = self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(self.end - BLOCK + bit)
    }
}
