//! Finding the last write that reaches each cell.
//!
//! Writes are taken from the last to the first, and a cell goes to the first that comes to it. The
//! last two writers to a group reach all of it, so a group costs its writers plus its members.

use super::writes::{Series, list_of};
use crate::store::{CellSet, GroupSlot, Place, RowSet, Rows, Store};

/// Some rows of a block, and the write that they get.
pub(super) struct Landing {
    /// The place of the block's first row.
    pub first: Place,
    pub mask: u64,
    /// Counted from the start of its series.
    pub write: usize,
}

#[derive(Default)]
pub(crate) struct Planner {
    /// By table, the rows that later writes have reached.
    taken: Vec<RowSet>,
    /// The same by group, for those that span blocks.
    covers: Vec<Cover>,
    covered: Vec<GroupSlot>,
    landings: Vec<Landing>,
}

#[derive(Clone, Copy, Default)]
enum Cover {
    #[default]
    None,
    AllBut(Place),
    All,
}

impl Planner {
    /// Where a series lands, given that all later ones have been planned.
    pub(super) fn plan(&mut self, store: &Store, series: &Series) -> &[Landing] {
        let Store { state, refs, .. } = store;
        self.landings.clear();
        // Nearly all writes stay within the writers' block, which is kept at hand.
        let mut home = self.open(store, series.first);
        let groups = refs.groups_of.block(series.first.table(), series.first.word());
        let mut left = series.writers;
        while left != 0 {
            let bit = left.ilog2() as usize;
            left ^= 1 << bit;
            let write = (series.writers & ((1 << bit) - 1)).count_ones() as usize;
            let cell = series.to.cell.unwrap_or(series.origin(bit).cell);
            let group = match series.to.cell {
                _ if !series.to.through_refs => {
                    self.take(store, &mut home, cell, cell.bit(), write);
                    continue;
                }
                None => groups.and_then(|groups| groups[bit]),
                Some(cell) => refs.group_of(cell),
            };
            let Some(group) = group else {
                for to in list_of(&state.tables, cell).iter().map(|to| to.place()) {
                    self.take(store, &mut home, to, to.bit(), write);
                }
                continue;
            };
            let members = refs.members(group);
            match members.only_block().filter(|_| series.to.cell.is_none()) {
                Some(mask) => {
                    self.take(store, &mut home, cell, mask & !cell.bit(), write);
                    if mask & !home.taken == 0 {
                        left &= !mask;
                    }
                }
                None => self.take_group(store, &mut home, (group, members), cell, write),
            }
        }
        self.taken[home.first.table()].add(Rows { word: home.first.word(), mask: home.taken });
        &self.landings
    }

    /// Forgets the writes so far.
    pub(super) fn reset(&mut self) {
        self.taken.iter_mut().for_each(RowSet::clear);
        self.covered.drain(..).for_each(|group| self.covers[group.index()] = Cover::None);
    }

    #[inline]
    fn open(&mut self, store: &Store, first: Place) -> Block {
        self.taken.resize_with(self.taken.len().max(first.table() + 1), RowSet::default);
        let taken = &mut self.taken[first.table()];
        taken.grow(store.state.tables[first.table()].words());
        Block { first, taken: taken.word(first.word()) }
    }

    /// Gives a write the rows of `mask`, in the block of `place`, that no later one has.
    #[inline(always)]
    fn take(&mut self, store: &Store, home: &mut Block, place: Place, mask: u64, write: usize) {
        let first = Place(place.0 & !63);
        let fresh = if first == home.first {
            let fresh = mask & !home.taken;
            home.taken |= mask;
            fresh
        } else {
            let taken = self.open(store, first).taken;
            self.taken[first.table()].add(Rows { word: first.word(), mask });
            mask & !taken
        };
        if fresh != 0 {
            self.landings.push(Landing { first, mask: fresh, write });
        }
    }

    fn take_group(
        &mut self,
        store: &Store,
        home: &mut Block,
        (group, members): (GroupSlot, &CellSet),
        except: Place,
        write: usize,
    ) {
        self.covers.resize(store.refs.group_slots(), Cover::None);
        match self.covers[group.index()] {
            Cover::None => {
                self.covers[group.index()] = Cover::AllBut(except);
                self.covered.push(group);
                for (table, Rows { word, mask }) in members.blocks() {
                    let first = Place::new(table, word * 64);
                    let own = if first.0 == except.0 & !63 { except.bit() } else { 0 };
                    self.take(store, home, first, mask & !own, write);
                }
            }
            Cover::AllBut(left) if left != except => {
                self.covers[group.index()] = Cover::All;
                self.take(store, home, left, left.bit(), write);
            }
            Cover::AllBut(_) | Cover::All => {}
        }
    }
}

struct Block {
    first: Place,
    taken: u64,
}
