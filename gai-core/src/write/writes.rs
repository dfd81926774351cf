//! The writes that functions make to one value in an iteration.

use super::landing::Planner;
use super::merge::{self, Merge};
use super::outbox::{Origin, Outbox};
use crate::rules::ValueId;
use crate::store::{Place, REFS_COLUMN, Store, Table, ones};
use crate::time::Nanos;
use crate::{CellId, FaultKind, Refs, Value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Recipient {
    /// `None` for the writer itself.
    pub cell: Option<Place>,
    /// Whether the write goes to that cell's refs instead.
    pub through_refs: bool,
}

/// Consecutive writes that differ only in their value and their writer, each a cell of one block.
#[derive(Clone, Copy)]
pub(super) struct Series {
    pub function: usize,
    /// The place of the block's first row.
    pub first: Place,
    pub writers: u64,
    pub to: Recipient,
    pub deadline: Nanos,
}

impl Series {
    #[inline]
    pub fn origin(&self, bit: usize) -> Origin {
        Origin { function: self.function, cell: Place(self.first.0 + bit as u64) }
    }

    /// Whether a run is of this function and block.
    #[inline(always)]
    fn admits(&self, origin: Origin) -> bool {
        (self.function, self.first.0) == (origin.function, origin.cell.0 & !63)
    }
}

/// One write, spelt out.
pub(super) struct Write<'a, T> {
    pub origin: Origin,
    pub cell: Place,
    pub through_refs: bool,
    pub value: &'a T,
    pub deadline: Nanos,
}

pub(crate) struct Writes<T> {
    series: Vec<Series>,
    /// One for each writer of each series.
    values: Vec<T>,
}

impl<T> Default for Writes<T> {
    fn default() -> Self {
        Self { series: Vec::new(), values: Vec::new() }
    }
}

impl<T> Writes<T> {
    #[inline(always)]
    pub fn push(&mut self, origin: Origin, to: Recipient, value: T, deadline: Nanos) {
        let (bit, first) = (origin.cell.bit(), Place(origin.cell.0 & !63));
        match self.series.last_mut() {
            Some(last)
                if last.admits(origin)
                    && last.writers < bit
                    && (last.to, last.deadline) == (to, deadline) =>
            {
                last.writers |= bit
            }
            _ => self.series.push(Series {
                function: origin.function,
                first,
                writers: bit,
                to,
                deadline,
            }),
        }
        self.values.push(value);
    }

    fn iter(&self) -> impl Iterator<Item = Write<'_, T>> {
        let writers = self
            .series
            .iter()
            .flat_map(|series| ones(series.writers).map(move |bit| (series, series.origin(bit))));
        writers.zip(&self.values).map(|((&Series { to, deadline, .. }, origin), value)| {
            let cell = to.cell.unwrap_or(origin.cell);
            Write { origin, cell, through_refs: to.through_refs, value, deadline }
        })
    }
}

impl<T: Value> Writes<T> {
    /// Gives each cell the last write that reaches it.
    fn land(&self, store: &mut Store, value: ValueId, planner: &mut Planner) {
        let mut start = self.values.len();
        for series in self.series.iter().rev() {
            start -= series.writers.count_ones() as usize;
            let values = &self.values[start..];
            for landings in planner.plan(store, series).chunk_by(|a, b| a.first == b.first) {
                let first = landings[0].first;
                let table = &mut store.state.tables[first.table()];
                let column = table.column_index(value);
                match table.columns.get_mut(column) {
                    Some(column) => {
                        let writes =
                            landings.iter().map(|landing| (landing.mask, &values[landing.write]));
                        column.write_block(first.word(), writes, series.deadline);
                    }
                    None => {
                        let bit =
                            ones(series.writers).nth(landings[0].write).expect("it is one of them");
                        report_lacking(store, series.origin(bit), first.table(), value);
                    }
                }
            }
        }
        planner.reset();
    }
}

impl<T: Value> Outbox for Writes<T> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    fn drop_last_run(&mut self, origin: Origin) {
        let bit = origin.cell.bit();
        while let Some(last) =
            self.series.last_mut().filter(|last| last.admits(origin) && last.writers & bit != 0)
        {
            last.writers &= !bit;
            self.series.pop_if(|last| last.writers == 0);
            self.values.pop();
        }
    }

    fn reach(
        &self,
        store: &Store,
        _: ValueId,
        cells: &[Place],
        reached: &mut dyn FnMut(Origin, Place),
    ) {
        for Write { origin, cell, through_refs, .. } in self.iter() {
            let is_reached = |&place: &Place| match store.refs.group_of(cell) {
                _ if !through_refs => cell == place,
                None => {
                    list_of(&store.state.tables, cell).iter().any(|listed| listed.place() == place)
                }
                group => cell != place && store.refs.group_of(place) == group,
            };
            cells.iter().copied().filter(is_reached).for_each(|place| reached(origin, place));
        }
    }

    #[cfg(feature = "threads")]
    fn move_to(&mut self, earlier: &mut super::Effects, value: ValueId) {
        let earlier = earlier.outbox::<Self>(value);
        earlier.series.append(&mut self.series);
        earlier.values.append(&mut self.values);
    }

    fn commit(&mut self, store: &mut Store, value: ValueId, planner: &mut Planner) {
        match store.state.schema.values[value].merge.clone() {
            Some(merge) => {
                let merge = merge.downcast_ref::<Merge<T>>().expect("the type was checked");
                merge::commit(&self.iter().collect::<Vec<_>>(), merge, store, value);
            }
            None => self.land(store, value, planner),
        }
        self.series.clear();
        self.values.clear();
    }
}

#[inline]
pub(crate) fn list_of(tables: &[Table], cell: Place) -> &[CellId] {
    let all = tables[cell.table()].columns[REFS_COLUMN].rows::<Refs>().expect("the refs column");
    all[cell.row()].list()
}

#[cold]
pub(super) fn report_lacking(store: &mut Store, origin: Origin, table: usize, value: ValueId) {
    let (schema, writer) = (&store.state.schema, store.state.id_at(origin.cell));
    let name = schema.functions[origin.function].name;
    let cause = || schema.lacks(table, value).to_string();
    store.faults.report(FaultKind::Write, name, Some(writer), 1, cause);
}
