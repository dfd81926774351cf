//! The game's closures that pull inputs at the start of each iteration.

use super::resting::Resting;
use crate::codec::Raw;
use crate::fault::catch_fault;
use crate::rules::{Schema, SchemaMigration, Scope, ValueId, intern};
use crate::store::{Place, Rows, Store, type_of_table};
use crate::write::Lifetime;
use crate::{CellId, FaultKind, Value};
use std::any::TypeId;
use std::sync::{Mutex, PoisonError};

/// While game time stands still, a provider that has failed is retried in one of this many iterations.
const STANDSTILL_RETRY_PERIOD: u64 = 16;

/// Pulls the inputs of one table, into a value of it.
type Pull = Box<dyn FnMut(&mut Store, usize, ValueId, &mut Resting) + Send>;

pub(super) struct Provider {
    /// By cell type, the name of the input. It outlives the input's declaration, so that the provider
    /// comes back with that.
    names: Vec<Option<&'static str>>,
    /// By cell type, the value that has that name now.
    values: Vec<Option<ValueId>>,
    /// The lock is never taken: it only lets an engine be `Sync` with a closure that is not.
    pull: Mutex<Pull>,
    /// By table.
    resting: Vec<Resting>,
}

impl Provider {
    pub fn new<T: Value>(
        store: &Store,
        value: ValueId,
        mut provide: impl FnMut(CellId) -> Option<T> + Send + 'static,
    ) -> Self {
        let mut inputs = Vec::new();
        let pull = move |store: &mut Store, index: usize, value: ValueId, resting: &mut Resting| {
            let Store { state, faults, .. } = store;
            let (table, key) = (&state.tables[index], state.schema.values[value].key);
            let is_retry_due =
                state.dt == 0 && state.iteration.is_multiple_of(STANDSTILL_RETRY_PERIOD);
            resting.end_rests(state, |_, _| is_retry_due, |_| ());
            for rows in table.living() {
                for row in resting.awake(rows).iter() {
                    let cell = table.id_at(Place::new(index, row));
                    match catch_fault(|| provide(cell)) {
                        Ok(input) => inputs.extend(input.map(|input| (cell, input))),
                        Err(cause) => {
                            resting.add(cell, state.now);
                            faults.report(FaultKind::Provider, key.name, Some(cell), 1, || cause);
                        }
                    }
                }
            }
            if key.type_id == TypeId::of::<T>() {
                store.set_value(value, inputs.drain(..), Lifetime::FOREVER);
            } else {
                write_converted(store, value, inputs.drain(..));
            }
        };
        let schema = &store.state.schema;
        let values =
            Vec::from_iter(schema.types.iter().map(|def| def.column_of(value).and(Some(value))));
        Self {
            names: values.iter().map(|value| Some(schema.values[(*value)?].key.name)).collect(),
            values,
            pull: Mutex::new(Box::new(pull)),
            resting: store.state.tables.iter().map(|_| Resting::default()).collect(),
        }
    }

    /// Stops providing `value`. Returns whether it has anything left to provide.
    pub fn give_up(&mut self, value: ValueId, schema: &Schema) -> bool {
        for (name, own) in self.names.iter_mut().zip(&mut self.values) {
            name.take_if(|name| *name == schema.values[value].key.name);
            own.take_if(|own| *own == value);
        }
        self.names.iter().any(Option::is_some)
    }

    /// Follows its input from the schema `source`, and forgets its failures.
    pub fn migrate(&mut self, source: &Schema, migration: &SchemaMigration) {
        let schema = &migration.schema;
        // A load can renumber the cell types, and a reload can rename them, but neither does both.
        let names = Vec::from_iter(schema.types.iter().enumerate().map(|(index, def)| {
            let old_index = source.types.iter().position(|old| old.key.name() == def.key.name());
            let name = (*self.names.get(old_index.unwrap_or(index))?)?;
            Some(intern(&migration.map_name(Scope::CellType(index), name)))
        }));
        let find_input = |index: usize, name: &str| {
            let value = schema.find_in_scope(Scope::CellType(index), name);
            value.filter(|&value| schema.values[value].key.role.is_stored())
        };
        // A type that has gained the input gets it too.
        self.names = (0..names.len())
            .map(|index| {
                names[index].or_else(|| {
                    names.iter().flatten().copied().find(|name| find_input(index, name).is_some())
                })
            })
            .collect();
        self.values = self
            .names
            .iter()
            .enumerate()
            .map(|(index, name)| find_input(index, (*name)?))
            .collect();
        self.resting = (0..schema.types.len() * 2).map(|_| Resting::default()).collect();
    }

    pub fn pull(&mut self, store: &mut Store) {
        let pull = self.pull.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (index, resting) in self.resting.iter_mut().enumerate() {
            if let Some(value) = self.values[type_of_table(index)] {
                pull(store, index, value, resting);
            }
        }
    }

    /// Takes note of rows whose cell came or went.
    pub fn replace(&mut self, store: &Store, table: usize, replaced: &[Rows]) {
        self.resting[table].forget(&store.state, replaced);
    }
}

/// Writes inputs to a value whose type a change of rules has changed.
#[cold]
fn write_converted<T: Value>(
    store: &mut Store,
    value: ValueId,
    inputs: impl Iterator<Item = (CellId, T)>,
) {
    let def = &store.state.schema.values[value];
    let (mut log, name) = (def.create_log(), def.key.name);
    for (cell, input) in inputs {
        if let Err(error) =
            Raw::of(&input).and_then(|raw| log.push_encoded(cell, &raw, Lifetime::FOREVER))
        {
            let cause = || format!("the input's type has changed: {error}");
            store.faults.report(FaultKind::Provider, name, Some(cell), 1, cause);
        }
    }
    log.apply(store, value);
}
