//! Refs and groups, and who refers to whom.

use super::bits::Rows;
use super::cell_set::{CellSet, PerCell};
use super::id::{CellId, Place};
use super::links::is_alive;
use super::table::Table;
use crate::{Input, hash};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU32;

/// The key of every type's first column.
pub(crate) const REFS: Input<Refs> = Input::new("refs");
pub(crate) const REFS_COLUMN: usize = 0;

/// The name of a group, such as a squad. A group exists for as long as it has members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Group(u64);

impl Group {
    /// The group with this number, which is yours to choose.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The group whose number is a hash of `name`.
    pub const fn named(name: &str) -> Self {
        Self(hash::name(name))
    }
}

/// The cells that a cell talks to. It converts from an array or `Vec` of ids, and from a [`Group`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Refs {
    /// These cells, in this order. One that is listed twice counts twice.
    List(Box<[CellId]>),
    /// The other members of this group, in the order of their ids. This is how a cell joins it.
    Group(Group),
}

impl Refs {
    #[inline]
    pub(crate) fn list(&self) -> &[CellId] {
        match self {
            Self::List(list) => list,
            Self::Group(_) => &[],
        }
    }
}

impl Default for Refs {
    fn default() -> Self {
        Self::List(Box::default())
    }
}

impl From<Group> for Refs {
    fn from(group: Group) -> Self {
        Self::Group(group)
    }
}

impl From<Vec<CellId>> for Refs {
    fn from(list: Vec<CellId>) -> Self {
        Self::List(list.into())
    }
}

impl From<&[CellId]> for Refs {
    fn from(list: &[CellId]) -> Self {
        Self::List(list.into())
    }
}

impl<const N: usize> From<[CellId; N]> for Refs {
    fn from(list: [CellId; N]) -> Self {
        Self::List(list.into())
    }
}

/// A group's place in [`RefIndex`], which is reused once the group is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupSlot(NonZeroU32);

impl GroupSlot {
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The reverse of every list, and the members of every group.
#[derive(Default)]
pub(crate) struct RefIndex {
    /// For each cell, those whose list holds it.
    pub listers: PerCell<CellSet>,
    /// For each cell, the list under whose cells `listers` has it.
    indexed: PerCell<Box<[CellId]>>,
    pub groups_of: PerCell<Option<GroupSlot>>,
    groups: Vec<(Group, CellSet)>,
    slots: HashMap<Group, GroupSlot>,
    free: Vec<GroupSlot>,
    /// The groups that gained or lost a member.
    stirred: Vec<GroupSlot>,
}

impl RefIndex {
    #[inline]
    pub fn group_of(&self, cell: Place) -> Option<GroupSlot> {
        *self.groups_of.get(cell)?
    }

    #[inline]
    pub fn members(&self, group: GroupSlot) -> &CellSet {
        &self.groups[group.index()].1
    }

    pub fn slot_of(&self, group: Group) -> Option<GroupSlot> {
        self.slots.get(&group).copied()
    }

    /// Takes note of removed cells, since new ones may take their rows and join the same groups.
    pub fn bury(&mut self, table: usize, rows: Rows) {
        self.stirred.extend(self.groups_of.of_rows(table, rows).flatten());
    }

    /// More than the index of any group.
    pub fn group_slots(&self) -> usize {
        self.groups.len()
    }

    /// Catches up with the refs that were written, and drops from them the cells that are gone.
    pub fn refresh(&mut self, tables: &mut [Table]) {
        for table in 0..tables.len() {
            if !tables[table].columns[REFS_COLUMN].written.is_empty() {
                self.refresh_table(tables, table);
            }
        }
        if self.stirred.is_empty() {
            return;
        }
        // The refs of a group's members change when another comes or goes.
        self.stirred.sort_unstable();
        self.stirred.dedup();
        for group in self.stirred.drain(..) {
            for (table, rows) in self.groups[group.index()].1.blocks() {
                tables[table].columns[REFS_COLUMN].written.add(rows);
            }
        }
        self.stirred.shrink_to(super::SCRATCH_KEPT);
    }

    fn refresh_table(&mut self, tables: &mut [Table], table: usize) {
        let column = &tables[table].columns[REFS_COLUMN];
        let all = column.rows::<Refs>().expect("the refs column");
        let mut pruned = Vec::new();
        for rows in column.written.iter() {
            // Many cells never have refs, and their removal should cost nothing here.
            let is_bare = |row: usize| matches!(&all[row], Refs::List(list) if list.is_empty());
            if !self.has_indexed(table, rows.word) && rows.iter().all(is_bare) {
                continue;
            }
            for row in rows.iter() {
                let left = self.refresh_cell(tables, Place::new(table, row), &all[row]);
                pruned.extend(left.map(|list| (row, Refs::List(list))));
            }
        }
        let all = tables[table].columns[REFS_COLUMN].rows_mut().expect("the refs column");
        pruned.into_iter().for_each(|(row, refs)| all[row] = refs);
    }

    /// Whether any cell of a block has ever had refs.
    fn has_indexed(&self, table: usize, word: usize) -> bool {
        self.indexed.block(table, word).is_some() || self.groups_of.block(table, word).is_some()
    }

    /// Indexes one cell's refs. If some of its list are gone, it returns the others.
    #[inline]
    fn refresh_cell(
        &mut self,
        tables: &[Table],
        cell: Place,
        refs: &Refs,
    ) -> Option<Box<[CellId]>> {
        let list = refs.list();
        let living = || list.iter().copied().filter(|&listed| is_alive(tables, listed));
        let left = (living().count() < list.len()).then(|| living().collect::<Box<[_]>>());
        self.set_list(cell, left.as_deref().unwrap_or(list));
        self.set_group(cell, if let Refs::Group(group) = *refs { Some(group) } else { None });
        left
    }

    fn set_list(&mut self, cell: Place, list: &[CellId]) {
        if self.indexed.get(cell).map_or(&[][..], |old| old) != list {
            for old in std::mem::replace(self.indexed.entry(cell), list.into()) {
                self.listers.entry(old.place()).remove(cell);
            }
            for new in list {
                self.listers.entry(new.place()).insert(cell);
            }
        }
    }

    fn set_group(&mut self, cell: Place, group: Option<Group>) {
        let old = self.group_of(cell);
        if old.map(|slot| self.groups[slot.index()].0) == group {
            return;
        }
        if let Some(slot) = old {
            let (name, members) = &mut self.groups[slot.index()];
            members.remove(cell);
            if members.is_empty() {
                self.slots.remove(name);
                self.free.push(slot);
            }
        }
        let new = group.map(|group| self.slot_for(group));
        if let Some(slot) = new {
            self.groups[slot.index()].1.insert(cell);
        }
        *self.groups_of.entry(cell) = new;
        self.stirred
            .extend(old.into_iter().chain(new.filter(|new| self.stirred.last() != Some(new))));
    }

    fn slot_for(&mut self, group: Group) -> GroupSlot {
        *self.slots.entry(group).or_insert_with(|| {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.groups.push((group, CellSet::default()));
                GroupSlot(NonZeroU32::new(self.groups.len() as u32).expect("one was just added"))
            });
            self.groups[slot.index()].0 = group;
            slot
        })
    }
}
