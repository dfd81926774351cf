//! What users declare: keys, values and functions, and the builder that checks them.

mod description;
mod key;
mod migration;
mod on;
mod patch;
mod pure;
pub mod role;
mod schema;
mod script_types;
mod settings;

pub(crate) use description::SchemaDescription;
pub use key::{CellType, Derived, Global, Input, Internal, Key, Link, Output, Value};
pub(crate) use key::{Signature, intern};
pub(crate) use migration::{SchemaMigration, Scope, split_suffix};
pub use on::On;
pub use pure::{EveryIteration, OnChange, Promised, Pure};
pub(crate) use schema::{HashLookup, Home, Schema, TIMESTAMP, TypeDef, ValueId};
pub(crate) use settings::Settings;

use crate::store::{GlobalCodec, MAX_TYPES, One, REFS, Typed};
use crate::tactics::{THINK, TURN, Turn};
use crate::write::{Merge, new_log};
use crate::{CellId, Engine, Error, ErrorKind, Refs, hash};
use foldhash::HashMap;
use role::{Carried, Kind, OnCell};
use schema::{ColumnDef, FunctionDef, HashIndex, ValueDef};
use std::any::Any;
use std::sync::Arc;

/// The cell types of a game, with their values and functions. It builds [`Engine`]s.
///
/// Mistakes are collected, and [`build`](Self::build) reports them all.
///
/// ```
/// # use gai_core::prelude::*;
/// const GUARD: CellType = CellType::new("guard");
/// const HEALTH: Input<u8> = Input::new("health");
/// const FLEE: Output<bool> = Output::new("flee");
///
/// let mut rules = Rules::new();
/// rules.on(GUARD).value(HEALTH, 100).define(FLEE, |guard| guard.get(HEALTH) < 30);
/// let engine = rules.build()?;
/// # Ok::<(), gai_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Rules {
    pub(crate) schema: Schema,
    settings: Settings,
    script_types: script_types::ScriptTypes,
    /// Values by the hash of their name.
    known: HashMap<u64, ValueId>,
    pub(crate) problems: Vec<String>,
}

impl Rules {
    /// Rules with nothing in them.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares values and functions on one cell type, or on an array of them.
    pub fn on(&mut self, types: impl AsRef<[CellType]>) -> On<'_> {
        types.as_ref().iter().for_each(|&key| self.script_types.add(key));
        let mut types: Vec<_> = types.as_ref().iter().map(|&key| self.declare_type(key)).collect();
        types.sort_unstable();
        types.dedup();
        On::new(self, types)
    }

    /// Declares a global, with its first value.
    pub fn global<T: Value>(&mut self, key: Global<T>, value: T) -> &mut Self {
        self.declare_global(key, value, Some(GlobalCodec::of::<T>()))
    }

    /// Declares a global that is not a [`Value`], such as the game's own level data. It has no
    /// JSON form, and replacing it always wakes its readers. It must not change behind the
    /// engine's back, through a lock or an atomic.
    pub fn opaque_global<T: Send + Sync + 'static>(
        &mut self,
        key: Global<T>,
        value: T,
    ) -> &mut Self {
        self.declare_global(key, value, None)
    }

    /// Folds the writes that functions make to `key` in one iteration, where otherwise the last
    /// would win. `merge` gets the fold so far and the next write; the value from before the
    /// iteration takes no part. The latest of the deadlines is kept, and a plain `set` has none.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// const NOISE: Internal<f32> = Internal::new("noise");
    /// let mut rules = Rules::new();
    /// rules.on(CellType::new("guard")).value(NOISE, 0.0);
    /// rules.merge(NOISE, f32::max);
    /// # rules.build().unwrap();
    /// ```
    pub fn merge<T: Value>(
        &mut self,
        key: Key<T, impl Carried>,
        merge: impl Fn(T, T) -> T + Pure + Send + Sync + 'static,
    ) -> &mut Self {
        if let Some(value) = self.declare_value(key) {
            let merge: Merge<T> = Box::new(merge);
            if self.schema.values[value].merge.replace(Arc::new(merge)).is_some() {
                self.problems.push(format!("`{}` has two merges", key.name()));
            }
        }
        self
    }

    /// Checks the rules and makes an engine without cells. The rules can build any number.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidRules`], with a line for each mistake: two keys that disagree about a
    /// name, something declared twice, an update or merge of an undeclared value, a name that is
    /// not allowed, or a setting out of range.
    pub fn build(&self) -> Result<Engine, Error> {
        Engine::new(self.checked()?, self.settings)
    }

    pub(crate) fn checked(&self) -> Result<Arc<Schema>, Error> {
        let mut schema = self.schema.clone();
        let mut problems = self.problems.clone();
        problems.extend(self.settings.problems());
        attach_functions(&mut schema, &mut problems);
        check_uses(&schema, &mut problems);
        schema.check_renames(&mut problems);
        if schema.types.len() > MAX_TYPES {
            problems.push(format!("there can be at most {MAX_TYPES} cell types"));
        } else {
            self.script_types.check_spelling(&mut problems);
        }
        problems.dedup();
        if !problems.is_empty() {
            return Err(Error::new(ErrorKind::InvalidRules, problems.join("\n")));
        }
        schema.by_hash = HashIndex::new(&schema.values);
        (schema.cell_limit, schema.queue_limit) =
            (self.settings.cell_limit, self.settings.queue_limit);
        Ok(Arc::new(schema))
    }

    fn declare_type(&mut self, key: CellType) -> usize {
        if let Some(index) = self.schema.types.iter().position(|def| def.key == key) {
            return index;
        }
        self.schema.types.push(TypeDef {
            key,
            columns: Vec::new(),
            by_value: HashMap::default(),
            turns: None,
            wakers: Vec::new(),
        });
        let index = self.schema.types.len() - 1;
        // Refs are every type's first column, so they are written and copied like any value.
        self.declare_column(index, REFS, Refs::default());
        index
    }

    fn declare_column<T: Value>(&mut self, index: usize, key: Key<T, impl OnCell>, default: T) {
        let Some(value) = self.declare_value(key) else { return };
        let def = &mut self.schema.types[index];
        if def.by_value.insert(value, def.columns.len()).is_some()
            && key.signature().role != Kind::Part
        {
            self.problems.push(format!("`{}` is declared twice on `{}`", key.name(), def.key));
        }
        if matches!((&default as &dyn Any).downcast_ref(), Some(Some::<CellId>(_))) {
            self.problems.push(format!("the default of `{}` cannot be a cell id", key.name()));
        }
        def.columns.push(ColumnDef { value, empty: Arc::new(Typed::new(default)), function: None });
        if THINK.signature().check_against(&key.signature()).is_ok() && key.name() == THINK.name() {
            def.turns = Some(def.columns.len());
            self.declare_column(index, TURN, Turn::default());
        }
    }

    pub(crate) fn last_function(&mut self) -> &mut FunctionDef {
        self.schema.functions.last_mut().expect("one was just declared")
    }

    pub(crate) fn declare_value<T: Value>(&mut self, key: Key<T, impl OnCell>) -> Option<ValueId> {
        let home = Home::Cells { new_log: new_log::<T> };
        self.declare(key.signature(), home)
    }

    fn declare_global<T: Send + Sync + 'static>(
        &mut self,
        key: Global<T>,
        value: T,
        codec: Option<GlobalCodec>,
    ) -> &mut Self {
        let next = self.schema.values.len();
        let home = Home::Engine { initial: Arc::new(One(value)), codec };
        if self.declare(key.signature(), home).is_some_and(|value| value != next) {
            self.problems.push(format!("the global `{}` is declared twice", key.name()));
        }
        self
    }

    /// Finds or adds the value of `key`, unless the key is a mistake.
    pub(crate) fn declare(&mut self, key: Signature, home: Home) -> Option<ValueId> {
        let (name, values) = (key.name, &mut self.schema.values);
        let known = self.known.get(&hash::name(name)).copied();
        let problem = match known.map(|value| values[value].key) {
            _ if name.is_empty() || (name.contains('$') && key.role != Kind::Part) => {
                format!("`{name}` is not a valid name: it must not be empty or hold a `$`")
            }
            _ if name == REFS.name() && REFS.signature().check_against(&key).is_err() => {
                format!("the name `{name}` is taken by every cell's own refs")
            }
            Some(other) if other.name != name => {
                format!("`{name}` and `{}` have the same hash; rename one", other.name)
            }
            Some(declared) => match declared.check_against(&key) {
                Ok(()) => return known,
                Err(error) => error.to_string(),
            },
            None => {
                self.known.insert(hash::name(name), values.len());
                values.push(ValueDef { key, home, merge: None, read_queue: None });
                return Some(values.len() - 1);
            }
        };
        self.problems.push(problem);
        None
    }
}

impl std::fmt::Debug for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let functions: Vec<_> = self.schema.functions.iter().map(|def| def.name).collect();
        f.debug_struct("Rules").field("functions", &functions).finish_non_exhaustive()
    }
}

/// Tells each column its function. This waits for `build`, so `update` may come before `value`.
fn attach_functions(schema: &mut Schema, problems: &mut Vec<String>) {
    let mut named = std::collections::BTreeSet::new();
    for (index, function) in schema.functions.iter().enumerate() {
        let name = function.name;
        for &type_index in &function.types {
            let def = &mut schema.types[type_index];
            if !named.insert((type_index, name)) {
                problems.push(format!("`{}` has two functions called `{name}`", def.key));
            }
            match function.value.map(|value| def.column_of(value)) {
                Some(Some(column)) => def.columns[column].function = Some(index),
                Some(None) => problems.push(format!(
                    "`{name}` is updated on `{}` but not declared there; add `value` or `link`",
                    def.key
                )),
                None => {}
            }
        }
    }
}

/// Checks that what is said about a value is said of one that some cell has.
fn check_uses(schema: &Schema, problems: &mut Vec<String>) {
    let name = |value: ValueId| schema.values[value].key.name;
    let merges = (0..schema.values.len()).filter(|&value| schema.values[value].merge.is_some());
    let uses = (merges.map(|value| (value, "a merge")))
        .chain(schema.spaces.iter().map(|space| (space.value, "a spatial index")))
        .chain(schema.markets.iter().map(|market| (market.values.held, "a capacity")));
    for (value, what) in uses {
        if schema.types.iter().all(|def| def.column_of(value).is_none()) {
            problems.push(format!("`{}` has {what}, but no cell type has it", name(value)));
        }
    }
    for def in &schema.types {
        for &value in &def.wakers {
            let missing = match def.column_of(value) {
                None => "it is not declared there",
                Some(_) if def.turns.is_none() => "they never rest; add `value(THINK, ..)`",
                Some(_) => continue,
            };
            problems.push(format!("`{}` cannot wake `{}` cells: {missing}", name(value), def.key));
        }
    }
}
