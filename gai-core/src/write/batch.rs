//! The game's edits, recorded to be applied later and together.

use super::Lifetime;
use super::sets::Sets;
use crate::codec::{self, Raw};
use crate::rules::{Schema, ValueId};
#[cfg(feature = "runner")]
use crate::store::IdPool;
use crate::store::{Concrete, Erased, SharedValue, Store};
use crate::tactics::Queues;
use crate::time::{self, FOREVER, Nanos};
use crate::{CellId, Error, ErrorKind, FaultKind, Faults, Value};
use foldhash::HashSet;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Only the edits of one value keep their order, which is all that can be told afterwards.
#[derive(Default)]
pub(crate) struct Batch {
    pub spawns: Vec<CellId>,
    pub removals: Vec<CellId>,
    /// By value.
    pub(super) logs: Vec<Option<Erased<dyn Log>>>,
    pub globals: BTreeMap<ValueId, Arc<dyn SharedValue>>,
    /// Messages and answers.
    pub post: Queues,
    /// What was refused while recording.
    pub faults: Faults,
    /// One for each spawn and removal, and the [`weight`] of each write.
    pub weight: usize,
    /// What that was after it was last coalesced.
    #[cfg(feature = "runner")]
    pub(super) coalesced_weight: usize,
}

/// The edits of one value, whose type it hides.
pub(crate) trait Log: Concrete + Send + Sync {
    fn push_json(&mut self, cell: CellId, json: Json) -> serde_json::Result<()>;
    fn push_deadline(&mut self, cell: CellId, deadline: Nanos);
    /// Adds a write of a value that was encoded as another type. Returns what the conversion lost.
    fn push_encoded(
        &mut self,
        cell: CellId,
        raw: &Raw,
        lifetime: Lifetime,
    ) -> Result<Option<String>, codec::Error>;
    /// Empties the log, and returns its edits in order.
    #[cfg(feature = "runner")]
    fn drain_encoded(&mut self) -> Vec<(CellId, Timed<Result<Raw, codec::Error>>)>;
    /// Empties the log into the store.
    fn apply(&mut self, store: &mut Store, value: ValueId);
    /// Empties `later`, a log of the same value, onto the end of this one.
    #[cfg(feature = "runner")]
    fn append(&mut self, later: &mut Erased<dyn Log>);
    /// Drops the edits that can have no effect, and returns the weight of the rest.
    #[cfg(feature = "runner")]
    fn coalesce(&mut self, game_ids: &IdPool) -> usize;
}

pub(super) struct Edits<T> {
    pub sets: Sets<T>,
    /// Each with how many of `sets` came before it.
    pub timed: Vec<(usize, CellId, Timed<T>)>,
}

pub(crate) enum Timed<T> {
    Set(T, Lifetime),
    Deadline(Nanos),
}

/// Roughly the memory of one write. What a value owns on the heap is unknown, and may be much.
pub(super) const fn weight<T>() -> usize {
    1 + size_of::<T>() / 32 + if std::mem::needs_drop::<T>() { 255 } else { 0 }
}

pub(crate) fn new_log<T: Value>() -> Erased<dyn Log> {
    Erased::new(Box::new(Edits::<T> { sets: Sets::default(), timed: Vec::new() }))
}

impl<T: Value> Log for Edits<T> {
    fn push_json(&mut self, cell: CellId, json: Json) -> serde_json::Result<()> {
        self.sets.push(cell, serde_json::from_value(json)?);
        Ok(())
    }

    fn push_deadline(&mut self, cell: CellId, deadline: Nanos) {
        self.timed.push((self.sets.len(), cell, Timed::Deadline(deadline)));
    }

    fn push_encoded(
        &mut self,
        cell: CellId,
        raw: &Raw,
        lifetime: Lifetime,
    ) -> Result<Option<String>, codec::Error> {
        let (value, loss) = raw.convert()?;
        self.timed.push((self.sets.len(), cell, Timed::Set(value, lifetime)));
        Ok(loss)
    }

    #[cfg(feature = "runner")]
    fn drain_encoded(&mut self) -> Vec<(CellId, Timed<Result<Raw, codec::Error>>)> {
        let sets = self.sets.drain().enumerate();
        let sets =
            sets.map(|(index, (cell, new))| (index, cell, Timed::Set(new, Lifetime::FOREVER)));
        // The sort is stable, so a timed edit precedes the plain write whose index it has.
        let mut edits = Vec::from_iter(self.timed.drain(..).chain(sets));
        edits.sort_by_key(|&(index, ..)| index);
        let encode = |(_, cell, edit)| match edit {
            Timed::Set(new, lifetime) => (cell, Timed::Set(Raw::of(&new), lifetime)),
            Timed::Deadline(deadline) => (cell, Timed::Deadline(deadline)),
        };
        edits.into_iter().map(encode).collect()
    }

    fn apply(&mut self, store: &mut Store, value: ValueId) {
        let (mut sets, mut done) = (self.sets.drain(), 0);
        for (after, cell, edit) in self.timed.drain(..) {
            store.set_value(
                value,
                sets.by_ref().take(after - std::mem::replace(&mut done, after)),
                Lifetime::FOREVER,
            );
            match edit {
                Timed::Set(new, lifetime) => store.set_value(value, [(cell, new)], lifetime),
                Timed::Deadline(deadline) => store.set_deadline(value, cell, deadline),
            }
        }
        store.set_value(value, sets, Lifetime::FOREVER);
        self.sets.trim();
    }

    #[cfg(feature = "runner")]
    fn append(&mut self, later: &mut Erased<dyn Log>) {
        let (later, before) =
            (later.downcast_mut::<Self>().expect("logs of one value"), self.sets.len());
        self.timed
            .extend(later.timed.drain(..).map(|(after, cell, edit)| (before + after, cell, edit)));
        self.sets.append(&mut later.sets);
    }

    #[cfg(feature = "runner")]
    fn coalesce(&mut self, game_ids: &IdPool) -> usize {
        self.keep_latest(game_ids);
        (self.sets.len() + self.timed.len()) * weight::<T>()
    }
}

impl Batch {
    #[inline]
    pub(super) fn log(&mut self, schema: &Schema, value: ValueId) -> &mut Erased<dyn Log> {
        if value >= self.logs.len() {
            self.logs.resize_with(value + 1, || None);
        }
        self.logs[value].get_or_insert_with(|| schema.values[value].create_log())
    }

    pub fn set_json(
        &mut self,
        schema: &Schema,
        cell: CellId,
        name: &str,
        json: Json,
    ) -> Result<(), Error> {
        let table = cell.place().table();
        if !schema.has_table(table) {
            return Ok(());
        }
        let (column, is_deadline) = schema.column_named(table, name)?;
        let value = schema.type_of(table).columns[column].value;
        let key = schema.values[value].key;
        if !key.role.is_stored() {
            let message = format!("`{name}` cannot be set: it is declared as {key}");
            return Err(Error::new(ErrorKind::WrongRole, message));
        }
        let log = self.log(schema, value);
        if !is_deadline {
            log.push_json(cell, json).map_err(|error| wrong_type(name, key.type_name, error))?;
        } else if json.is_null() {
            log.push_deadline(cell, FOREVER);
        } else {
            let expected = "milliseconds of game time, from 0, or null";
            let wrong = || wrong_type(name, expected, format_args!("found {json}"));
            log.push_deadline(cell, time::from_json(&json).ok_or_else(wrong)?);
        }
        self.weight += weight::<Json>();
        Ok(())
    }

    /// Pins a derived value or a result until it is unpinned. The cell is alive.
    #[cfg(feature = "inspect")]
    pub fn pin_json(
        &mut self,
        schema: &Schema,
        cell: CellId,
        value: ValueId,
        json: Json,
    ) -> Result<(), Error> {
        let (key, log) = (schema.values[value].key, self.log(schema, value));
        log.push_json(cell, json).map_err(|error| wrong_type(key.name, key.type_name, error))?;
        log.push_deadline(cell, time::LATEST);
        Ok(())
    }

    pub fn set_global_json(
        &mut self,
        schema: &Schema,
        name: &str,
        json: Json,
    ) -> Result<(), Error> {
        let (value, codec) = schema.global_named(name)?;
        let type_name = schema.values[value].key.type_name;
        let new = (codec.from_json)(json).map_err(|error| wrong_type(name, type_name, error))?;
        self.globals.insert(value, new);
        Ok(())
    }

    /// Empties the batch into the store.
    pub fn apply(&mut self, store: &mut Store) {
        store.faults.append(&mut self.faults);
        // Cells that are already there go first, so that they make room under the cell limit.
        self.removals.retain(|&cell| !store.remove(cell));
        let cancelled: HashSet<_> = self.removals.drain(..).collect();
        for cell in self.spawns.drain(..) {
            let cell_type = store.state.schema.type_of(cell.place().table()).key;
            if cell_type.is_retired() {
                let cause = || "the rules no longer have this cell type".into();
                store.faults.report(FaultKind::Spawn, cell_type.name(), None, 1, cause);
                store.freed.push(cell);
            } else if !cancelled.contains(&cell) && store.admits(cell_type.name(), None) {
                store.spawn(cell);
            } else {
                store.freed.push(cell);
            }
        }
        for (value, log) in self.logs.iter_mut().enumerate() {
            if let Some(log) = log {
                log.apply(store, value);
            }
        }
        for (value, new) in std::mem::take(&mut self.globals) {
            store.replace_global(value, new);
        }
        store.from_game.append(&mut self.post, &store.state.schema, &mut store.faults);
        self.weight = 0;
    }
}

fn wrong_type(name: &str, expected: &str, problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::WrongType, format!("`{name}` holds {expected}: {problem}"))
}
