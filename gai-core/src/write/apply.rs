//! The one path by which values and deadlines are written.

use super::keys::Row;
use crate::rules::role::Role;
use crate::rules::{Home, ValueId};
use crate::store::{Column, One, Place, Rows, SharedValue, Store, ones, put};
use crate::tactics::Parcel;
use crate::time::{self, FOREVER, Nanos};
use crate::{CellId, Error, FaultKind, Global, Key, Value};
use std::sync::Arc;
use std::time::Duration;

/// How long a write by the game lasts, counted from the iteration that takes it in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lifetime(Nanos);

impl Lifetime {
    pub const FOREVER: Self = Self(FOREVER);

    pub fn of(duration: Duration) -> Self {
        Self(time::nanos(duration))
    }

    fn deadline(self, now: Nanos) -> Nanos {
        if self == Self::FOREVER { FOREVER } else { time::after(now, self.0) }
    }
}

impl Column {
    /// Gives some rows one value, until `deadline`.
    #[inline]
    pub fn write<T: Value>(&mut self, rows: Rows, value: &T, deadline: Nanos) {
        self.write_block(rows.word, [(rows.mask, value)], deadline);
    }

    /// Gives the rows of each mask in one block a value, until `deadline`.
    #[inline]
    pub fn write_block<'a, T: Value>(
        &mut self,
        word: usize,
        writes: impl IntoIterator<Item = (u64, &'a T)>,
        deadline: Nanos,
    ) {
        let slots = self.rows_mut::<T>().expect("the write was checked against the rules");
        let slots = &mut slots.as_chunks_mut::<64>().0[word];
        let (mut reached, mut changed) = (0, 0);
        for (mask, value) in writes {
            reached |= mask;
            for index in ones(mask) {
                changed |= u64::from(put(&mut slots[index], value.clone())) << index;
            }
        }
        self.written.add(Rows { word, mask: changed });
        self.set_deadline(Rows { word, mask: reached }, deadline);
    }

    /// [`FOREVER`] cancels it.
    #[inline]
    pub fn set_deadline(&mut self, rows: Rows, deadline: Nanos) {
        if deadline != FOREVER {
            self.deadlines.set(rows, deadline);
        } else if self.deadlines.is_empty() {
            return;
        } else {
            self.deadlines.cancel(rows);
        }
        self.retimed.add(rows);
    }

    /// Puts back the default, with no deadline.
    pub fn reset(&mut self, rows: Rows) {
        self.values.reset(rows);
        self.written.add(rows);
        self.set_deadline(rows, FOREVER);
    }

    /// Moves the deadlines on to an iteration at `now`.
    #[inline]
    pub fn start_deadlines(&mut self, elapsed: Nanos) {
        if !self.deadlines.is_empty() {
            self.deadlines.start_waiting(elapsed, &mut self.retimed);
        }
    }

    #[inline]
    pub fn expire(&mut self, now: Nanos) {
        while !self.deadlines.is_empty()
            && let Some(rows) = self.deadlines.pop_expired(now)
        {
            // The end of a pin leaves the value to its function.
            if self.role.is_computed() {
                self.written.add(rows)
            } else {
                self.reset(rows)
            }
            self.retimed.add(rows);
        }
    }
}

impl Store {
    /// Applies writes by the game, or a function's first values for a cell that it spawns.
    #[inline]
    pub fn set<T: Value>(
        &mut self,
        key: Key<T, impl Role>,
        writes: impl IntoIterator<Item = (CellId, T)>,
        lifetime: Lifetime,
    ) {
        match self.state.schema.find(key) {
            Ok(value) => self.set_value(value, writes, lifetime),
            Err(error) => self.refuse(key.name(), None, error),
        }
    }

    /// Like [`set`](Self::set), for a value that is known to hold `T`.
    #[inline]
    pub fn set_value<T: Value>(
        &mut self,
        value: ValueId,
        writes: impl IntoIterator<Item = (CellId, T)>,
        lifetime: Lifetime,
    ) {
        let writes = writes.into_iter();
        if lifetime == Lifetime::FOREVER {
            self.set_rows([Some(value)], writes.map(|(cell, new)| (cell, (new,))));
        } else {
            writes.for_each(|(cell, new)| self.set_one(value, cell, new, lifetime));
        }
    }

    /// Sets several values of each cell for good. They are known to hold the types of `V`.
    #[inline]
    pub(super) fn set_rows<V: Row<N>, const N: usize>(
        &mut self,
        values: [Option<ValueId>; N],
        mut writes: impl Iterator<Item = (CellId, V)>,
    ) {
        let mut next = writes.next();
        // Each round takes a run of writes to one table.
        while let Some((cell, row)) = next {
            let table = self.state.tables.get_mut(cell.place().table());
            let found = table.filter(|table| table.holds(cell)).and_then(|table| {
                let indices =
                    values.map(|value| value.map_or(usize::MAX, |value| table.column_index(value)));
                let columns = table.columns.get_disjoint_mut(indices).ok()?;
                let is_timed = columns.iter().any(|column| !column.deadlines.is_empty());
                (!is_timed).then_some((&table.generations, columns))
            });
            next = match found {
                Some((generations, columns)) => {
                    put_run(generations, columns, (cell, row), &mut writes)
                }
                None => {
                    row.set_apart(self, values, cell);
                    writes.next()
                }
            };
        }
    }

    pub(super) fn set_one<T: Value>(
        &mut self,
        value: ValueId,
        cell: CellId,
        new: T,
        lifetime: Lifetime,
    ) {
        let (rows, deadline) = (Rows::one(cell.place().row()), lifetime.deadline(self.state.now));
        if let Some(column) = self.column_to_write(value, cell) {
            column.write(rows, &new, deadline);
            column.deadlines.wait(rows);
        }
    }

    /// `None` if the cell is gone or, which is a fault, lacks the value.
    #[inline]
    fn column_to_write(&mut self, value: ValueId, cell: CellId) -> Option<&mut Column> {
        let table = self.state.table_of(cell)?;
        let column = table.column_index(value);
        if column >= table.columns.len() {
            self.refuse_missing(value, cell);
        }
        self.state.tables[cell.place().table()].columns.get_mut(column)
    }

    /// Sets or cancels a deadline, and leaves the value as it is. Cancelling a pin's releases it.
    pub fn set_deadline(&mut self, value: ValueId, cell: CellId, deadline: Nanos) {
        let Some(column) = self.column_to_write(value, cell) else { return };
        let row = cell.place().row();
        if column.role.is_computed() && column.deadlines.get(row).is_some() {
            column.written.add(Rows::one(row));
        }
        column.set_deadline(Rows::one(row), deadline);
    }

    /// The value of a key that the game has used, unless that was a mistake.
    pub fn find<T: 'static>(&mut self, key: Key<T, impl Role>) -> Option<ValueId> {
        self.state.schema.find(key).map_err(|error| self.refuse(key.name(), None, error)).ok()
    }

    /// Queues something from the game, for the next iteration.
    pub fn post<T: 'static>(&mut self, key: Key<T, impl Role>, parcel: impl Parcel) {
        if let Some(value) = self.find(key) {
            self.from_game.push(value, parcel, &self.state.schema, &mut self.faults);
        }
    }

    pub fn set_global<T: Send + Sync + 'static>(&mut self, key: Global<T>, new: T) {
        if let Some(value) = self.find(key) {
            self.replace_global(value, Arc::new(One(new)));
        }
    }

    pub fn replace_global(&mut self, value: ValueId, new: Arc<dyn SharedValue>) {
        self.state.overridden_globals.insert(value);
        let old = self.state.globals[value].as_mut().expect("a global has a value");
        let home = &self.state.schema.values[value].home;
        if !matches!(home, Home::Engine { codec: Some(codec), .. } if (codec.equal)(&**old, &*new))
        {
            *old = new;
            if !self.replaced_globals.contains(&value) {
                self.replaced_globals.push(value);
            }
        }
    }

    #[cold]
    fn refuse(&mut self, name: &'static str, cell: Option<CellId>, error: Error) {
        self.faults.report(FaultKind::Write, name, cell, 1, || error.to_string());
    }

    #[cold]
    fn refuse_missing(&mut self, value: ValueId, cell: CellId) {
        let schema = &self.state.schema;
        let error = schema.lacks(cell.place().table(), value);
        self.refuse(schema.values[value].key.name, Some(cell), error);
    }
}

/// Stores `first` and the writes after it, and returns the first that is not for a living cell
/// of the same table.
#[inline]
fn put_run<V: Row<N>, const N: usize>(
    generations: &[u32],
    columns: [&mut Column; N],
    first: (CellId, V),
    writes: &mut impl Iterator<Item = (CellId, V)>,
) -> Option<(CellId, V)> {
    let mut parts = columns.map(|column| (&mut column.written, Some(&mut column.values)));
    let values = parts.each_mut().map(|(_, values)| values.take().expect("it was just put there"));
    let mut slots = V::columns(values, generations.len());
    let mut mark = |word: usize, changed: [u64; N]| {
        for ((written, _), mask) in parts.iter_mut().zip(changed).filter(|&(_, mask)| mask != 0) {
            written.add(Rows { word, mask });
        }
    };

    let (start, row) = (Place::new(first.0.place().table(), 0), first.0.place().row());
    let mut word = row / 64;
    let mut changed = first.1.put(&mut slots, row).map(|differs| u64::from(differs) << (row % 64));
    let stray = writes.find_map(|(cell, new)| {
        let row = cell.place().0.wrapping_sub(start.0);
        if row >= generations.len() as u64 || generations[row as usize] != cell.generation() {
            return Some((cell, new));
        }
        let row = row as usize;
        if row / 64 != word {
            mark(std::mem::replace(&mut word, row / 64), std::mem::replace(&mut changed, [0; N]));
        }
        for (mask, differs) in changed.iter_mut().zip(new.put(&mut slots, row)) {
            *mask |= u64::from(differs) << (row % 64);
        }
        None
    });
    mark(word, changed);
    stray
}
