//! What a running function can reach, and the slow paths of its reads.

use super::asks::Ask;
use super::exclusive::{Acquired, Acquisitions};
use super::reads::{Dependency, Reads, Salt, Source};
use super::trace::Seen;
use super::watchers::Watched;
use crate::fault::misuse;
use crate::rules::role::{Kind, Role};
use crate::rules::{HashLookup, Signature, ValueId};
use crate::store::{AnySlice, Place, Rows, SLOTS, State, Store};
use crate::time::Nanos;
use crate::write::{Effects, Writes};
use crate::{CellId, Key, Value, hash};
use std::cell::{Cell as Mutable, RefCell};
use std::collections::BTreeMap;

/// What one thread writes down while it runs a function.
pub(super) struct Notes {
    /// For each dependency's flag, the cells of the current block that used it.
    pub used: Vec<Mutable<u64>>,
    /// The cells of the current block that must run again in the next iteration.
    pub again: Mutable<u64>,
    /// Dependencies that the function had not shown before, and who used them.
    pub discovered: RefCell<BTreeMap<Dependency, Rows>>,
    /// What was reached by a far route, each with its reader.
    pub watched: RefCell<Vec<(Watched, Place)>>,
    /// Moments that are waited for, each with the cell that must run again then.
    pub alarms: RefCell<Vec<(Nanos, Place)>>,
    pub effects: RefCell<Effects>,
    pub acquisitions: RefCell<Acquisitions>,
    /// In the order of the runs.
    pub asks: RefCell<Vec<Ask>>,
    /// Every read with its reader, while runs are being traced.
    pub trace: RefCell<Option<Vec<(Place, Seen)>>>,
    /// The last cell that asked for a random stream, and how many it has had.
    pub streams: Mutable<Option<(Place, u64)>>,
}

impl Default for Notes {
    fn default() -> Self {
        Self {
            used: vec![Mutable::new(0); SLOTS],
            again: Mutable::default(),
            discovered: RefCell::default(),
            watched: RefCell::default(),
            alarms: RefCell::default(),
            effects: RefCell::default(),
            acquisitions: RefCell::default(),
            asks: RefCell::default(),
            trace: RefCell::default(),
            streams: Mutable::default(),
        }
    }
}

/// What the threads of a sweep share.
#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub state: &'a State,
    pub store: &'a Store,
    pub reads: &'a Reads,
    pub acquired: &'a Acquired,
    pub function: usize,
    pub table: usize,
}

/// One thread's view of a sweep.
pub(super) struct Run<'a> {
    pub world: World<'a>,
    pub notes: &'a Notes,
    /// From the state. Here, a compiled loop knows that they do not change.
    pub now: Nanos,
    pub by_hash: HashLookup<'a>,
}

/// A read of the cell at `place`, by the function that is running for `reader`.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub reader: Place,
    pub place: Place,
    pub salt: Salt,
}

impl<'a> Run<'a> {
    /// Reads a value that has no slot. `None` if the cell's type lacks it.
    #[cold]
    #[inline(never)]
    pub fn read<T: 'static>(
        &self,
        key: Key<T, impl Role>,
        reader: Place,
        place: Place,
        salt: Salt,
    ) -> Option<&'a T> {
        let (key, access) = (key.signature(), Access { reader, place, salt });
        let known = self.note_known(salt.tag(key.hash), access);
        let source = known.or_else(|| self.discover(&key, access))?;
        if let Some(trace) = &mut *self.notes.trace.borrow_mut() {
            trace.extend(match source {
                Source::Column { column, .. } => Some((reader, Seen::Value { place, column })),
                Source::Global(value) => Some((reader, Seen::Global(value))),
                _ => None,
            });
        }
        let value = slice_of(self.world.state, source).get(place.row() as u64);
        // The source is right, so only the type can be wrong.
        Some(value.unwrap_or_else(|| misuse(self.world.state.schema.resolve(&key).unwrap_err())))
    }

    #[cold]
    #[inline(never)]
    pub fn lacks<T: 'static>(&self, key: Key<T, impl Role>, place: Place) -> ! {
        misuse(self.world.state.schema.lacks(place.table(), self.value_of(key)))
    }

    /// Checks the iteration's first write to a value.
    #[cold]
    #[inline(never)]
    pub fn start_writes<'e, T: Value>(
        &self,
        effects: &'e mut Effects,
        key: Key<T, impl Role>,
    ) -> &'e mut Writes<T> {
        effects.outbox(self.value_of(key))
    }

    #[inline]
    pub fn value_of<T: 'static>(&self, key: Key<T, impl Role>) -> ValueId {
        self.world.state.schema.find(key).unwrap_or_else(|error| misuse(error))
    }

    /// Notes that the run depends on whether `cell` exists, and returns whether it does.
    pub fn watch_existence(&self, cell: CellId, reader: Place) -> bool {
        let table = cell.place().table();
        if self.world.state.schema.has_table(table) {
            self.watch(cell.place(), reader);
            self.depend_on(Source::Existence { table }, reader);
        }
        self.world.state.contains(cell)
    }

    /// Notes that the run depends on something without a slot, wherever it [watches](Self::watch).
    pub fn depend_on(&self, source: Source, reader: Place) {
        let (hash, table) = match source {
            Source::Existence { table } => (0, table),
            Source::Population { table } => (hash::name("$population"), table),
            Source::Linkers(value) => (hash::mix(value as u64, 0), 0),
            Source::Space { value, table } => (hash::mix(value as u64, 0), table),
            Source::Column { .. } | Source::Global(_) => unreachable!("these are read"),
        };
        let (tag, access) =
            (Salt::FAR.tag(hash), Access { reader, place: Place::new(table, 0), salt: Salt::FAR });
        if self.note_known(tag, access).is_none() {
            self.note_new(tag, source, access);
        }
    }

    /// Notes that the run has reached `place` by a far route.
    #[inline]
    pub fn watch(&self, place: Place, reader: Place) {
        self.notes.watched.borrow_mut().push((Watched::Cell(place), reader));
    }

    fn note_known(&self, tag: u64, access: Access) -> Option<Source> {
        let reads = self.world.reads;
        let index = reads.find(tag, access.place.table())?;
        self.notes.used[reads.flags[index]].update(|used| used | access.reader.bit());
        Some(reads.dependencies[index].source)
    }

    fn note_new(&self, tag: u64, source: Source, Access { reader, place, salt }: Access) {
        let by_hash = &self.world.state.schema.by_hash;
        let route = salt.route(|link| by_hash.get(link).expect("the link was followed"));
        let mut discovered = self.notes.discovered.borrow_mut();
        let dependency = Dependency { tag, table: place.table(), route, source };
        let readers = discovered.entry(dependency).or_insert(Rows::one(reader.row()));
        readers.mask |= reader.bit();
    }

    /// Checks a first read against the rules. Later ones skip all this.
    fn discover(&self, key: &Signature, access: Access) -> Option<Source> {
        let schema = &self.world.state.schema;
        let value = schema.resolve(key).unwrap_or_else(|error| misuse(error));
        let source = if key.role == Kind::Global {
            Source::Global(value)
        } else {
            let table = access.place.table();
            let column = schema.type_of(table).column_of(value)?;
            if key.role.is_computed() {
                self.check_order(key.name, schema.type_of(table).columns[column].function);
            }
            Source::Column { table, column }
        };
        self.note_new(access.salt.tag(key.hash), source, access);
        Some(source)
    }

    fn check_order(&self, read: &str, its_function: Option<usize>) {
        let running = self.world.function;
        let name = self.world.state.schema.functions[running].name;
        if its_function == Some(running) {
            misuse(format_args!(
                "it reads `{read}`, its own answer; to carry a value from one iteration to the \
                 next, make it an `Internal` with an `update` function"
            ));
        } else if its_function > Some(running) {
            misuse(format_args!(
                "it reads `{read}`, whose function comes later; move `{read}` before `{name}`"
            ));
        }
    }
}

#[inline(always)]
pub(super) fn slice_of(state: &State, source: Source) -> AnySlice<'_> {
    match source {
        Source::Column { table, column } => state.tables[table].columns[column].values.slice(),
        Source::Global(value) => {
            state.globals[value].as_ref().expect("a global has a value").slice()
        }
        Source::Existence { .. }
        | Source::Population { .. }
        | Source::Linkers(_)
        | Source::Space { .. } => AnySlice::new::<()>(&[]),
    }
}
