//! Maps the names of one schema to the values of another. Loads, hot reloads, replays, providers,
//! queues and pending batches all find their values here.

use super::description::SchemaDescription;
use super::role::Kind;
use super::{Schema, ValueId};
use crate::report::AdjustmentKind::Renamed;
use crate::{Error, LoadReport, hash};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// From old names to new ones.
type NameMap = BTreeMap<&'static str, &'static str>;

/// The renames that one change of rules applies.
#[derive(Default)]
pub(crate) struct Renames {
    /// By the number of the cell type.
    values: Vec<NameMap>,
    globals: NameMap,
    events: NameMap,
}

/// Where a name is declared.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    CellType(usize),
    Global,
    Event,
}

#[derive(Clone)]
pub(crate) struct SchemaMigration {
    /// The target. Its cell types have the numbers that they have in the source.
    pub schema: Arc<Schema>,
    /// In order.
    steps: Vec<Arc<Renames>>,
}

impl SchemaMigration {
    /// From a save with these cell types, in this order, to `rules`.
    pub fn from_saved(
        mut type_names: Vec<&str>,
        source: &SchemaDescription,
        rules: &Arc<Schema>,
        report: &mut LoadReport,
    ) -> Result<Self, Error> {
        let saved_types = BTreeSet::from_iter(type_names.iter().map(|&name| name.to_owned()));
        let type_renames = select_renames(
            &rules.renamed_types,
            Some(&source.renamed_types),
            Some(&saved_types),
            |_| true,
        );
        for name in &mut type_names {
            if let Some(&new) = type_renames.get(name) {
                report.add(Renamed, new, None, 1, format_args!("the cell type was `{name}`"));
                *name = new;
            }
        }
        // An id holds its type's number, and the game has saved ids too. So the rules take the save's
        // numbers, and no id has to change.
        let schema = rules.renumbered(type_names.into_iter().map(|name| (name, false)))?;
        let select = |saved_names: Option<&BTreeSet<String>>, scope: Scope| {
            let is_declared = |name: &str| schema.find_in_scope(scope, name).is_some();
            let applied = source.renamed_values.as_ref();
            select_renames(&schema.renamed_values, applied, saved_names, is_declared)
        };
        let values = source.values.iter().take(schema.types.len()).enumerate();
        let renames = Renames {
            values: values
                .map(|(index, names)| select(names.as_ref(), Scope::CellType(index)))
                .collect(),
            globals: select(Some(&source.globals), Scope::Global),
            events: select(source.events.as_ref(), Scope::Event),
        };
        let has_renames = renames
            .values
            .iter()
            .chain([&renames.globals, &renames.events])
            .any(|map| !map.is_empty());
        Ok(Self { schema, steps: Vec::from_iter(has_renames.then(|| Arc::new(renames))) })
    }

    /// From the rules of a running engine to `rules`. The target remembers the renames, for
    /// [`between`](Self::between).
    pub fn from_running(
        running: &Schema,
        rules: &Arc<Schema>,
        report: &mut LoadReport,
    ) -> Result<Self, Error> {
        let type_names = running.types.iter().map(|def| def.key.name()).collect();
        let mut migration = Self::from_saved(type_names, &running.describe(), rules, report)?;
        let target = Arc::make_mut(&mut migration.schema);
        target.rename_history = [&running.rename_history[..], &migration.steps].concat();
        target.past_renames = running.list_all_renames();
        Ok(migration)
    }

    /// Between two schemas that one engine has had, through every change of rules in between.
    pub fn between(earlier: &Schema, later: &Arc<Schema>) -> Self {
        let steps = later.rename_history.get(earlier.rename_history.len()..).unwrap_or_default();
        Self { schema: later.clone(), steps: steps.to_vec() }
    }

    /// Continues to a later schema of the engine that has this one's target.
    pub fn retarget(&self, later: &Arc<Schema>) -> Self {
        let mut migration = Self::between(&self.schema, later);
        migration.steps.splice(..0, self.steps.iter().cloned());
        migration
    }

    /// The name in the target, whether or not that declares it. What the engine keeps for a value,
    /// such as `cover$bids`, follows that value.
    pub fn map_name(&self, scope: Scope, name: &str) -> String {
        let (base, suffix) = split_suffix(name);
        let base = self.steps.iter().fold(base, |base, renames| {
            let map = match scope {
                Scope::CellType(index) => renames.values.get(index),
                Scope::Global => Some(&renames.globals),
                Scope::Event => Some(&renames.events),
            };
            map.and_then(|map| map.get(base).copied()).unwrap_or(base)
        });
        [base, suffix].concat()
    }

    /// The target's value for a name of the source. Its type and role may differ.
    pub fn map_value(&self, scope: Scope, name: &str) -> Option<ValueId> {
        self.schema.find_in_scope(scope, &self.map_name(scope, name))
    }

    /// The distinct results of [`map_value`](Self::map_value) over all cell types.
    pub fn map_value_in_any_type(&self, name: &str) -> BTreeSet<ValueId> {
        let scopes = (0..self.schema.types.len()).map(Scope::CellType);
        scopes.filter_map(|scope| self.map_value(scope, name)).collect()
    }

    /// Maps the hash of a position's key, which covers its name and role.
    pub fn map_position_hash(&self, key_hash: u64) -> u64 {
        let positions = || self.schema.spaces.iter().map(|space| space.value);
        let old_names =
            self.steps.iter().flat_map(|step| step.values.iter().flat_map(NameMap::keys));
        let mut names =
            old_names.copied().chain(positions().map(|value| self.schema.values[value].key.name));
        let name = names.find(|name| {
            let hashes =
                [Kind::Input, Kind::Internal].map(|role| hash::mix(hash::name(name), role as u64));
            hashes.contains(&key_hash)
        });
        let targets = name.map(|name| self.map_value_in_any_type(name)).unwrap_or_default();
        let position = positions().find(|value| targets.contains(value));
        position.map_or(key_hash, |value| self.schema.values[value].key.hash)
    }
}

/// Splits `cover$bids` into `cover` and `$bids`.
pub(crate) fn split_suffix(name: &str) -> (&str, &str) {
    name.split_at(name.find('$').unwrap_or(name.len()))
}

/// Selects those of the `declared` renames that apply to one scope of a source, which has already
/// `applied` some and has `saved_names`. Either may be unknown. `is_declared` tests the target's scope.
fn select_renames(
    declared: &[(&'static str, &'static str)],
    applied: Option<&Vec<(String, String)>>,
    saved_names: Option<&BTreeSet<String>>,
    is_declared: impl Fn(&str) -> bool,
) -> NameMap {
    let mut renames = NameMap::new();
    for &(old, new) in declared {
        let is_applied =
            applied.into_iter().flatten().any(|pair| (&*pair.0, &*pair.1) == (old, new));
        // A rename that the source declared for other cell types may since have been extended.
        let is_extended =
            saved_names.is_some_and(|names| !names.contains(new)) && !is_declared(old);
        // If the source's names are unknown, one that is still in use is taken to mean itself.
        let has_old = saved_names.map_or(!is_declared(old), |names| names.contains(old));
        if has_old
            && (is_extended || !is_applied)
            && is_declared(new)
            && !renames.values().any(|&other| other == new)
        {
            renames.entry(old).or_insert(new);
        }
    }
    // A rename never overwrites a saved value, unless that is known to move too, as in a swap.
    loop {
        let is_occupied = |new: &str| {
            saved_names.is_some_and(|names| names.contains(new))
                && !(applied.is_some() && renames.contains_key(new))
        };
        match renames.iter().find(|(_, new)| is_occupied(new)) {
            Some((&old, _)) => renames.remove(old),
            None => return renames,
        };
    }
}

impl Schema {
    pub fn find_in_scope(&self, scope: Scope, name: &str) -> Option<ValueId> {
        let find_by_role = |role: Kind| self.by_hash.get(hash::mix(hash::name(name), role as u64));
        match scope {
            Scope::CellType(index) => {
                let mut values = self.types.get(index)?.columns.iter().map(|column| column.value);
                values.find(|&value| self.values[value].key.name == name)
            }
            Scope::Global => find_by_role(Kind::Global),
            Scope::Event => find_by_role(Kind::Event),
        }
    }
}
