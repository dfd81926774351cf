//! A save's content, and writing it. `docs/save-format.md` describes each field.

use super::checkpoint::Contents;
use super::unsaveable;
use crate::codec::{Encoder, Mode, Raw};
use crate::rules::{SchemaDescription, ValueId};
use crate::store::{Column, DormantValues, Place, RowSet, Spawner, Table};
use crate::tactics::Queues;
use crate::time::Nanos;
use crate::{CellId, Error, State};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub(super) type Named<T> = BTreeMap<String, T>;

#[derive(Serialize, Deserialize)]
pub(super) struct EngineForm {
    pub iteration: u64,
    pub now_ns: Nanos,
    pub dt_ns: Nanos,
    pub seed: u64,
    /// `None` in format 1, like every field with a default.
    #[serde(default)]
    pub schema: Option<SchemaDescription>,
    #[serde(default)]
    pub advance_ns: Nanos,
    pub types: Vec<TypeForm>,
    pub globals: Named<Raw>,
    #[serde(default)]
    pub default_globals: Option<BTreeSet<String>>,
    pub events: Named<Raw>,
    pub from_game: Named<Raw>,
    pub removed: Vec<CellId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dormant: Option<DormantForm>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct DormantForm {
    pub cells: BTreeSet<CellId>,
    pub values: DormantValues,
    pub events: Named<Raw>,
}

impl EngineForm {
    /// Format 1 names only the values of types that have cells, and the events that are queued.
    pub fn infer_version_1_schema(&self) -> SchemaDescription {
        let values = self.types.iter().map(|saved| {
            let names = saved.by_game.values.keys().chain(saved.by_functions.values.keys());
            Some(BTreeSet::from_iter(names.cloned())).filter(|names| !names.is_empty())
        });
        let globals = self.globals.keys().cloned().collect();
        SchemaDescription { values: values.collect(), globals, ..SchemaDescription::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct TypeForm {
    pub name: String,
    pub by_game: TableForm,
    pub by_functions: TableForm,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TableForm {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub generations: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vacant: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unburied: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new: Vec<usize>,
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub resting: Named<Vec<(usize, Nanos)>>,
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub values: Named<ColumnForm>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnForm {
    pub role: String,
    pub rows: Raw,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deadlines: Vec<(usize, Nanos)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<usize>,
}

pub(super) fn write(contents: &Contents) -> Result<Raw, Error> {
    Raw::of(&describe(contents, true)?).map_err(|error| unsaveable("the engine", error))
}

/// Without `has_values`, nothing is encoded: columns and globals, opaque ones too, have only their
/// names, and queues are left out.
pub(super) fn describe(contents: &Contents, has_values: bool) -> Result<EngineForm, Error> {
    let Contents { state, dormant, events, from_game, .. } = contents;
    let types = state.schema.types.iter().enumerate().map(|(index, def)| {
        let [by_game, by_functions] =
            Spawner::BOTH.map(|by| table(contents, by.table(index), has_values));
        Ok(TypeForm { name: def.key.name().into(), by_game: by_game?, by_functions: by_functions? })
    });
    let all_globals = (0..state.globals.len()).filter(|&value| state.globals[value].is_some());
    let get_name = |value: ValueId| state.schema.values[value].key.name.to_owned();
    let default_globals =
        all_globals.clone().filter(|value| !state.overridden_globals.contains(value));
    let DormantValues { columns, globals: dormant_globals, .. } = &*dormant.values;
    let has_dormant =
        dormant.cells.len() + columns.len() + dormant_globals.len() + events.dormant.len() > 0;
    let (globals, queued_events, from_game) = match has_values {
        true => (globals(state, all_globals)?, queues(state, events)?, queues(state, from_game)?),
        false => (
            all_globals.map(|value| (get_name(value), Raw::default())).collect(),
            Named::new(),
            Named::new(),
        ),
    };
    Ok(EngineForm {
        iteration: state.iteration,
        now_ns: state.now,
        dt_ns: state.dt,
        seed: state.seed,
        schema: Some(state.schema.describe()),
        advance_ns: contents.pending_advance,
        types: types.collect::<Result<_, Error>>()?,
        globals,
        default_globals: Some(default_globals.map(get_name).collect()),
        events: queued_events,
        from_game,
        removed: contents.removed.clone(),
        dormant: has_dormant.then(|| DormantForm {
            cells: dormant.cells.clone(),
            values: DormantValues::clone(&dormant.values),
            events: events.dormant.clone(),
        }),
    })
}

fn table(contents: &Contents, index: usize, has_values: bool) -> Result<TableForm, Error> {
    let (state, table) = (&contents.state, &contents.state.tables[index]);
    let ids = if Spawner::of_table(index) == Spawner::Game {
        &contents.game_ids
    } else {
        &contents.function_ids
    };
    let generations = ids.generations(index).to_vec();
    let is_dormant = |row: usize| {
        contents.dormant.cells.contains(&CellId::new(Place::new(index, row), generations[row]))
    };
    let mut form = TableForm {
        vacant: (0..generations.len())
            .filter(|&row| !table.is_in_use(row) && !is_dormant(row))
            .collect(),
        unburied: table.unburied.iter().flat_map(|rows| rows.iter()).collect(),
        new: living_among(table, &table.replaced),
        generations,
        ..TableForm::default()
    };
    for rest in contents
        .rests
        .iter()
        .filter(|rest| rest.cell.place().table() == index && table.holds(rest.cell))
    {
        form.resting
            .entry(rest.function.into())
            .or_default()
            .push((rest.cell.place().row(), rest.until));
    }
    let living: Vec<_> = table.living().flat_map(|rows| rows.iter()).collect();
    for column in table.columns.iter().filter(|_| table.len > 0) {
        let timed = living.iter().copied().take_while(|_| !column.deadlines.is_empty());
        let name = state.schema.values[column.value].key.name;
        let rows = if has_values { rows(state, column, &living)? } else { Raw::default() };
        let values = ColumnForm {
            role: column.role.saved_name().into(),
            rows,
            deadlines: timed
                .clone()
                .filter_map(|row| Some((row, column.deadlines.get(row)?)))
                .collect(),
            waiting: timed.filter(|&row| column.deadlines.is_waiting(row)).collect(),
            written: living_among(table, &column.written),
            unseen: living_among(table, &column.unseen),
        };
        form.values.insert(name.into(), values);
    }
    Ok(form)
}

pub(super) fn living_among(table: &Table, rows: &RowSet) -> Vec<usize> {
    rows.iter().flat_map(|rows| rows.only(table.alive[rows.word]).iter()).collect()
}

pub(super) fn rows(state: &State, column: &Column, rows: &[usize]) -> Result<Raw, Error> {
    let raw =
        Raw::written(Encoder::new(Mode::Exact), |encoder| column.values.encode(rows, encoder));
    raw.map_err(|error| unsaveable(state.schema.values[column.value].key.name, error))
}

/// Those of `values` that are globals with a serde form.
pub(super) fn globals(
    state: &State,
    values: impl Iterator<Item = ValueId>,
) -> Result<Named<Raw>, Error> {
    let encoded = values.filter_map(|value| {
        let name = state.schema.values[value].key.name;
        let raw = state.encoded_global(value, Encoder::new(Mode::Exact))?;
        Some(raw.map(|raw| (name.into(), raw)).map_err(|error| unsaveable(name, error)))
    });
    encoded.collect()
}

pub(super) fn queues(state: &State, queues: &Queues) -> Result<Named<Raw>, Error> {
    let encoded = queues.encoded().map(|(value, raw)| {
        let name = state.schema.values[value].key.name;
        Ok((name.into(), raw.map_err(|error| unsaveable(name, error))?))
    });
    encoded.collect()
}
