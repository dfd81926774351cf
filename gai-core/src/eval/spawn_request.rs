//! Giving a cell that a function spawns its first values.

use super::run::Run;
use crate::rules::role::Stored;
use crate::store::{Place, REFS, Spawner};
use crate::write::{Lifetime, Origin, SpawnOrder};
use crate::{CellId, Key, Link, Refs, Value};
use std::fmt;

/// A cell that a function has asked for. It is spawned, and gets its id, when the iteration
/// commits; its functions run from the next one on.
pub struct SpawnRequest<'a> {
    run: &'a Run<'a>,
    type_index: usize,
    /// Its place among the spawns of this thread.
    order: usize,
}

impl<'a> SpawnRequest<'a> {
    pub(super) fn new(run: &'a Run<'a>, origin: Origin, type_index: usize) -> Self {
        let spawns = &mut run.notes.effects.borrow_mut().spawns;
        spawns.push(SpawnOrder { origin, type_index, first_values: Vec::new() });
        Self { run, type_index, order: spawns.len() - 1 }
    }

    /// Gives it `value` in place of the default. This is the one way for a function to set an input.
    pub fn with<T: Value>(self, key: Key<T, impl Stored>, value: T) -> Self {
        let (id, table) = (self.run.value_of(key), Spawner::Function.table(self.type_index));
        if self.run.world.state.tables[table].column(id).is_none() {
            self.run.lacks(key, Place::new(table, 0));
        }
        self.run.notes.effects.borrow_mut().spawns[self.order].first_values.push(Box::new(
            move |store, cell| store.set_value(id, [(cell, value)], Lifetime::FOREVER),
        ));
        self
    }

    /// Points one of its links at `target`.
    pub fn link(self, key: Link, target: CellId) -> Self {
        self.with(key, Some(target))
    }

    /// Gives it the cells that it talks to: a list of ids, or a [`Group`](crate::Group) to join.
    pub fn refs(self, refs: impl Into<Refs>) -> Self {
        self.with(REFS, refs.into())
    }
}

impl fmt::Debug for SpawnRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell_type = self.run.world.state.schema.types[self.type_index].key;
        f.debug_tuple("SpawnRequest").field(&cell_type).finish()
    }
}
