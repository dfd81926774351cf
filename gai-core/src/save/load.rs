//! From a save's content, or from an engine under other rules, to a checkpoint of today's rules.

use super::checkpoint::Contents;
use super::form::{EngineForm, Named, TableForm};
use super::{Checkpoint, FORMAT, Save};
use crate::codec::Raw;
use crate::eval::Rest;
use crate::report::AdjustmentKind::{Dropped, Restored};
use crate::rules::{Schema, SchemaMigration, Scope};
use crate::store::{
    Dormant, DormantValues, IdPool, MAX_GENERATION, MAX_ROWS, Place, Rows, Spawner, type_of_table,
};
use crate::tactics::Queues;
use crate::time::LATEST;
use crate::{CellId, Error, LoadReport, State};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A save that has been migrated to an engine's rules.
pub(crate) struct Loaded {
    pub checkpoint: Checkpoint,
    pub report: LoadReport,
    pub migration: SchemaMigration,
}

pub(crate) fn load(save: &Save, rules: &Arc<Schema>) -> Result<Loaded, Error> {
    let mut form: EngineForm = save.0.decode().map_err(|error| FORMAT.contradiction(error))?;
    check(
        form.now_ns <= LATEST && form.dt_ns <= form.now_ns && form.iteration < 1 << 62,
        "its time is impossible",
    )?;
    let source = form.schema.take().unwrap_or_else(|| form.infer_version_1_schema());
    let type_names = Vec::from_iter(form.types.iter().map(|saved| &*saved.name));
    check(
        BTreeSet::from_iter(&type_names).len() == type_names.len(),
        "it has two cell types of one name",
    )?;
    let mut report = LoadReport::default();
    let migration = SchemaMigration::from_saved(type_names, &source, rules, &mut report)?;
    let checkpoint = migrate(form, None, &migration, &mut report)?;
    Ok(Loaded { checkpoint, report, migration })
}

/// `running` is the engine of a hot reload. `form` then has only the names of its values, and what the
/// target lacks becomes dormant.
pub(super) fn migrate(
    mut form: EngineForm,
    running: Option<&Contents>,
    migration: &SchemaMigration,
    report: &mut LoadReport,
) -> Result<Checkpoint, Error> {
    let mut state = State::new(migration.schema.clone());
    (state.iteration, state.now, state.dt, state.seed) =
        (form.iteration, form.now_ns, form.dt_ns, form.seed);
    let ids = IdPool::new(state.tables.len());
    let contents = Contents {
        state,
        pending_advance: form.advance_ns,
        has_opaque_globals: running.is_some(),
        game_ids: ids.clone(),
        function_ids: ids,
        unburied: Vec::new(),
        removed: std::mem::take(&mut form.removed),
        from_game: Queues::default(),
        events: Queues::default(),
        rests: Vec::new(),
        dormant: Dormant::default(),
    };
    let dormant = form.dormant.take().unwrap_or_default();
    let (was_dormant, dormant_events) = (dormant.cells, dormant.events);
    let mut loader =
        Loader { migration, running, contents, was_dormant, dormant: dormant.values, report };
    for (index, saved) in std::mem::take(&mut form.types).into_iter().enumerate() {
        loader.load_table(Spawner::Game.table(index), saved.by_game)?;
        loader.load_table(Spawner::Function.table(index), saved.by_functions)?;
    }
    loader.load_globals(form.globals, form.default_globals.as_ref());
    loader.load_queues(form.events, dormant_events, form.from_game);
    loader.update_dormant();
    Ok(Checkpoint(Arc::new(loader.contents)))
}

pub(super) fn check(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(FORMAT.contradiction(problem)) }
}

pub(super) struct Loader<'a> {
    pub migration: &'a SchemaMigration,
    pub running: Option<&'a Contents>,
    pub contents: Contents,
    /// The source's dormant cells.
    pub was_dormant: BTreeSet<CellId>,
    /// The source's dormant values, less those restored and plus those dropped so far.
    pub dormant: DormantValues,
    pub report: &'a mut LoadReport,
}

impl Loader<'_> {
    fn load_table(&mut self, index: usize, mut form: TableForm) -> Result<(), Error> {
        let cells = self.load_ids(index, &mut form)?;
        if cells.is_empty() {
            return Ok(());
        }
        let cell_type = self.migration.schema.type_of(index).key;
        if cell_type.is_retired() {
            return self.retire_table(index, form, &cells);
        }
        let restored_count = cells.iter().filter(|cell| self.was_dormant.contains(cell)).count();
        if restored_count > 0 {
            self.report.add(
                Restored,
                cell_type.name(),
                None,
                restored_count,
                "its cells were dormant",
            );
        }
        let Contents { state, rests, .. } = &mut self.contents;
        let (schema, table) = (&state.schema, &mut state.tables[index]);
        let is_alive =
            |row: &usize| table.generations.get(*row).is_some_and(|&generation| generation != 0);
        check(form.new.iter().all(is_alive), "a new cell is not there")?;
        for (name, resting) in form.resting {
            let name = self.migration.map_name(Scope::CellType(type_of_table(index)), &name);
            let Some(function) = schema.functions.iter().find(|function| function.name == name)
            else {
                continue;
            };
            let resting = resting.into_iter().filter(|(row, _)| is_alive(row));
            rests.extend(resting.map(|(row, until)| Rest {
                function: function.name,
                cell: table.id_at(Place::new(index, row)),
                until,
            }));
        }
        form.new.iter().for_each(|&row| table.replaced.add(Rows::one(row)));
        self.load_columns(index, form.values, &cells)
    }

    /// Drops the cells of a type that the rules lack, or makes them dormant.
    fn retire_table(
        &mut self,
        index: usize,
        form: TableForm,
        cells: &[CellId],
    ) -> Result<(), Error> {
        let Contents { state, game_ids, function_ids, dormant, .. } = &mut self.contents;
        let ids = if Spawner::of_table(index) == Spawner::Game { game_ids } else { function_ids };
        let (kept, dropped): (Vec<_>, Vec<_>) = cells
            .iter()
            .partition(|cell| self.running.is_some() || self.was_dormant.contains(cell));
        dormant.cells.extend(kept);
        ids.release(dropped.into_iter());
        let count = cells.iter().filter(|cell| !self.was_dormant.contains(cell)).count();
        if count > 0 {
            let name = state.schema.type_of(index).key.name();
            let reason = match state.schema.renamed_types.iter().find(|(old, _)| *old == name) {
                Some((_, new)) => {
                    format!("the save also has `{new}`, and two cell types cannot be merged")
                }
                None => "the rules no longer have this cell type".into(),
            };
            self.report.add(Dropped, name, None, count, reason);
        }
        form.values.iter().try_for_each(|(name, column)| {
            self.make_dormant(index, name, column, cells, 0..cells.len())
        })
    }

    /// Brings back a table's ids and, unless its type is retired, its cells. Returns the living cells.
    fn load_ids(&mut self, index: usize, form: &mut TableForm) -> Result<Vec<CellId>, Error> {
        let Contents { state, game_ids, function_ids, unburied, .. } = &mut self.contents;
        let generations = std::mem::take(&mut form.generations);
        let mut lives = vec![true; generations.len()];
        let mut absent = form.vacant.iter().chain(&form.unburied);
        check(
            absent.all(|&row| lives.get_mut(row).is_some_and(std::mem::take)),
            "it lists a row twice, or one that is not there",
        )?;
        let living: Vec<_> = (0..lives.len()).filter(|&row| lives[row]).collect();
        let is_out = |&row: &usize| generations[row] <= MAX_GENERATION;
        let in_range = generations.len() <= MAX_ROWS
            && generations.iter().all(|generation| (1..=MAX_GENERATION + 1).contains(generation));
        check(
            in_range && living.iter().chain(&form.unburied).all(is_out),
            "it has an impossible id",
        )?;

        let ids = if Spawner::of_table(index) == Spawner::Game { game_ids } else { function_ids };
        let id = |&row: &usize| CellId::new(Place::new(index, row), generations[row]);
        ids.set_table(index, generations.clone(), &form.vacant);
        if state.schema.type_of(index).key.is_retired() {
            ids.release(form.unburied.iter().map(id));
        } else {
            let table = &mut state.tables[index];
            table.grow(generations.len().div_ceil(64));
            living.iter().for_each(|row| table.occupy(id(row)));
            table.replaced.clear();
            for row in &form.unburied {
                table.occupy(id(row));
                table.vacate(*row);
                unburied.push(id(row));
            }
        }
        Ok(living.iter().map(id).collect())
    }

    fn load_queues(
        &mut self,
        events: Named<Raw>,
        dormant_events: Named<Raw>,
        from_game: Named<Raw>,
    ) {
        let Self { migration, running, contents, report, .. } = self;
        if let Some(running) = running {
            let schema = &running.state.schema;
            contents.events = running.events.migrate(schema, migration, report);
            contents.from_game = running.from_game.migrate(schema, migration, report);
        } else {
            contents.events = Queues::decode_events(&events, &dormant_events, migration, report);
            contents.from_game = Queues::decode_inbound(&from_game, migration, report);
        }
    }
}
