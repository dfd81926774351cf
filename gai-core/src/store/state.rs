//! Every cell's values at one moment, and the ways to read them.

use super::bits::Rows;
use super::column::{Column, Typed};
use super::global::SharedValue;
use super::id::{CellId, MAX_ROWS, Place, Spawner};
use super::refs::{REFS, Refs};
use super::table::Table;
use super::walk::{Block, Walk};
use crate::codec::{self, Encoder, Raw};
use crate::read_faults::{FailedRead, ReadFaults};
use crate::rules::role::{Computed, OnCell, Role};
use crate::rules::{Schema, ValueId};
use crate::time::Nanos;
use crate::{CellType, Error, Global, Key, Value};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// The cells of an engine and their values.
///
/// An [`Engine`](crate::Engine) and a snapshot both dereference to this, so they are read alike,
/// and code that takes a `&State` works with either.
///
/// A read with a key that is undeclared, or declared with another type or role, gives nothing. It is
/// also a [fault](crate::FaultKind::Read), which the next step or `take_faults` returns.
pub struct State {
    pub(crate) schema: Arc<Schema>,
    pub(crate) tables: Vec<Table>,
    /// By value; `None` for those that cells hold.
    pub(crate) globals: Vec<Option<Arc<dyn SharedValue>>>,
    pub(crate) now: Nanos,
    /// The time from the iteration before the last to the last.
    pub(crate) dt: Nanos,
    pub(crate) iteration: u64,
    pub(crate) seed: u64,
    /// By function.
    pub(crate) runs: Vec<u64>,
    /// The globals that the game has set. The others follow the rules through a patch.
    pub(crate) overridden_globals: BTreeSet<ValueId>,
    pub(crate) read_faults: Arc<ReadFaults>,
}

/// How much work one function has done since its engine was built or last restored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionStats {
    /// The function's name.
    pub name: &'static str,
    /// The cell types that it was declared on.
    pub cell_types: Vec<CellType>,
    /// How often it ran, counting each cell in each iteration.
    pub runs: u64,
    /// How often it did not have to.
    pub skips: u64,
}

impl State {
    pub(crate) fn new(schema: Arc<Schema>) -> Self {
        let tables =
            schema.types.iter().flat_map(|def| Spawner::BOTH.map(|_| Table::new(&schema, def)));
        let globals = schema.values.iter().map(|value| value.get_initial().cloned());
        Self {
            tables: tables.collect(),
            globals: globals.collect(),
            now: 0,
            dt: 0,
            iteration: 0,
            seed: 0,
            runs: vec![0; schema.functions.len()],
            overridden_globals: BTreeSet::new(),
            read_faults: Arc::default(),
            schema,
        }
    }

    /// The game time of the last iteration.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.now)
    }

    /// The number of the last iteration. The first is 1.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// A cell's value; `None` if the cell is gone or its type has no such value.
    #[inline]
    pub fn get<T: Value>(&self, cell: CellId, key: Key<T, impl OnCell>) -> Option<T> {
        self.get_ref(cell, key).cloned()
    }

    /// Like [`get`](Self::get), without cloning.
    #[inline]
    pub fn get_ref<T: Value>(&self, cell: CellId, key: Key<T, impl OnCell>) -> Option<&T> {
        let rows = self.column_of(cell, key.hash).and_then(Column::rows);
        rows.or_else(|| self.find_for_read(key.afresh()).and(None))?.get(cell.place().row())
    }

    /// One value of every cell that has it, in the order of their ids.
    pub fn values<T: Value, R: OnCell>(
        &self,
        key: Key<T, R>,
    ) -> impl Iterator<Item = (CellId, &T)> {
        self.select(key, |_, table, _| table.living())
    }

    /// The game time after which a value that was set for a time returns to its default.
    pub fn deadline<T: Value>(&self, cell: CellId, key: Key<T, impl OnCell>) -> Option<Duration> {
        let value = self.find_for_read(key)?;
        let deadline = self.table_of(cell)?.column(value)?.deadlines.get(cell.place().row());
        deadline.map(Duration::from_nanos)
    }

    /// Whether the game has [pinned](crate::Writer::pin) a value. Its [`deadline`](Self::deadline)
    /// is then that of the pin.
    pub fn is_pinned<T: Value>(&self, cell: CellId, key: Key<T, impl Computed>) -> bool {
        self.deadline(cell, key).is_some()
    }

    /// The cells that a cell talks to.
    pub fn refs(&self, cell: CellId) -> Option<&Refs> {
        self.get_ref(cell, REFS)
    }

    /// A global's value; `None` if the rules have no such global.
    pub fn global<T: 'static>(&self, key: Global<T>) -> Option<&T> {
        self.globals[self.find_for_read(key)?].as_ref()?.slice().get(0)
    }

    /// The value that new cells of a type start with; `None` if the type has no such value.
    pub fn default_of<T: Value>(
        &self,
        cell_type: CellType,
        key: Key<T, impl OnCell>,
    ) -> Option<&T> {
        let def = self.schema.types.iter().position(|def| def.key == cell_type)?;
        let column =
            self.tables[Spawner::Game.table(def)].column(self.schema.by_hash.get(key.hash)?)?;
        Some(&column.values.downcast::<Typed<T>>()?.default)
    }

    /// Checks that the rules declare a key.
    ///
    /// # Errors
    ///
    /// If they lack its name (the message suggests the nearest), or give it another type or role.
    pub fn check_key<T: 'static>(&self, key: Key<T, impl Role>) -> Result<(), Error> {
        self.schema.find(key).map(drop)
    }

    /// Whether a cell is alive.
    #[inline]
    pub fn contains(&self, cell: CellId) -> bool {
        self.table_of(cell).is_some()
    }

    /// A living cell's type.
    pub fn cell_type(&self, cell: CellId) -> Option<CellType> {
        self.contains(cell).then(|| self.schema.type_of(cell.place().table()).key)
    }

    /// How many cells are alive.
    pub fn cell_count(&self) -> usize {
        self.tables.iter().map(|table| table.len).sum()
    }

    /// The living cells, in the order of their ids.
    pub fn cells(&self) -> impl Iterator<Item = CellId> {
        self.select_cells(|_, table| table.living())
    }

    /// The living cells of one type, in the order of their ids.
    pub fn cells_of(&self, cell_type: CellType) -> impl Iterator<Item = CellId> {
        if self.schema.types.iter().all(|def| def.key != cell_type) {
            self.read_faults.add(cell_type.name(), FailedRead::CellType(cell_type));
        }
        self.select_cells(move |index, table| {
            let wanted = self.schema.type_of(index).key == cell_type;
            table.living().take_while(move |_| wanted)
        })
    }

    /// How often each function has run and been skipped, in the order in which they run.
    pub fn stats(&self) -> Vec<FunctionStats> {
        let functions = self.schema.functions.iter().zip(&self.runs);
        functions
            .map(|(function, &runs)| {
                let tables =
                    function.types.iter().flat_map(|&t| Spawner::BOTH.map(|by| by.table(t)));
                let chances: u64 = tables.map(|table| self.tables[table].cell_iterations).sum();
                let cell_types = function.types.iter().map(|&t| self.schema.types[t].key).collect();
                FunctionStats { name: function.name, cell_types, runs, skips: chances - runs }
            })
            .collect()
    }

    pub(crate) fn iter_opaque_globals(&self) -> impl Iterator<Item = ValueId> {
        let values = &self.schema.values;
        (0..values.len())
            .filter(|&value| self.globals[value].is_some() && values[value].codec().is_none())
    }

    /// `None` unless the value is a global that is not opaque.
    pub(crate) fn encoded_global(
        &self,
        value: ValueId,
        encoder: Encoder,
    ) -> Option<Result<Raw, codec::Error>> {
        let (codec, global) = (self.schema.values[value].codec()?, self.globals[value].as_deref()?);
        Some(Raw::written(encoder, |encoder| (codec.encode)(global, encoder)))
    }

    /// The value of a key that the game reads. If the rules do not have it, that is a fault.
    #[inline]
    fn find_for_read<T: 'static>(&self, key: Key<T, impl Role>) -> Option<ValueId> {
        let value = self.schema.lookup(key);
        if value.is_none() {
            self.read_faults.add(key.name(), FailedRead::Key(key.signature()));
        }
        value
    }

    /// The table of a living cell.
    #[inline]
    pub(crate) fn table_of(&self, cell: CellId) -> Option<&Table> {
        self.tables.get(cell.place().table()).filter(|table| table.holds(cell))
    }

    #[inline]
    fn column_of(&self, cell: CellId, key_hash: u64) -> Option<&Column> {
        self.table_of(cell)?.column(self.schema.by_hash.get(key_hash)?)
    }

    #[inline]
    pub(crate) fn id_at(&self, place: Place) -> CellId {
        self.tables[place.table()].id_at(place)
    }

    /// Like [`id_at`](Self::id_at), for a row that may be vacant.
    pub(crate) fn cell_at(&self, place: Place) -> Option<CellId> {
        let table = &self.tables[place.table()];
        (table.generations[place.row()] != 0).then(|| table.id_at(place))
    }

    /// The living cells among the rows that `pick` names for each table.
    #[inline]
    pub(crate) fn select_cells<'a, I: Iterator<Item = Rows>>(
        &'a self,
        pick: impl Fn(usize, &'a Table) -> I,
    ) -> impl Iterator<Item = CellId> {
        let tables = self.tables.iter().enumerate();
        let blocks = tables.flat_map(move |(index, table)| {
            pick(index, table).map(move |rows| Block::new(index, table, rows, &[(); MAX_ROWS]))
        });
        Walk { block: None, blocks }.map(|(cell, ())| cell)
    }

    /// The same for the tables that have a key's value, with that value.
    #[inline]
    pub(crate) fn select<'a, T: Value, R: Role, I: Iterator<Item = Rows>>(
        &'a self,
        key: Key<T, R>,
        pick: impl Fn(usize, &'a Table, ValueId) -> I,
    ) -> impl Iterator<Item = (CellId, &'a T)> {
        let value = self.find_for_read(key);
        let tables = self.tables.iter().enumerate().filter(|(_, table)| table.len > 0);
        let blocks = tables.filter_map(move |(index, table)| {
            let values = table.column(value?)?.rows::<T>()?;
            Some(pick(index, table, value?).map(move |rows| Block::new(index, table, rows, values)))
        });
        Walk { block: None, blocks: blocks.flatten() }
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State")
            .field("iteration", &self.iteration)
            .field("now", &self.now())
            .field("cells", &self.cell_count())
            .finish_non_exhaustive()
    }
}
