//! Iterating over cells and their values, a block at a time.

use super::bits::Rows;
use super::id::{CellId, Place};
use super::table::Table;

/// Some living cells among 64 rows.
pub(super) struct Block<'a, T> {
    mask: u64,
    first: Place,
    generations: &'a [u32; 64],
    values: &'a [T; 64],
}

impl<'a, T> Block<'a, T> {
    #[inline]
    pub fn new(index: usize, table: &'a Table, Rows { word, mask }: Rows, values: &'a [T]) -> Self {
        Self {
            mask: mask & table.alive[word],
            first: Place::new(index, word * 64),
            generations: &table.generations.as_chunks().0[word],
            values: &values.as_chunks().0[word],
        }
    }
}

/// What `flatten` would do, with a `next` that is small enough to inline into a `for` loop.
pub(super) struct Walk<'a, T, I> {
    pub block: Option<Block<'a, T>>,
    pub blocks: I,
}

impl<'a, T, I: Iterator<Item = Block<'a, T>>> Iterator for Walk<'a, T, I> {
    type Item = (CellId, &'a T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(block) = self.block.as_mut().filter(|block| block.mask != 0) {
                let index = block.mask.trailing_zeros() as usize;
                block.mask &= block.mask - 1;
                let place = Place(block.first.0 | index as u64);
                return Some((CellId::new(place, block.generations[index]), &block.values[index]));
            }
            self.block = Some(self.blocks.next()?);
        }
    }
}
