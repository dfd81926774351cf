//! The evaluator's part in restoring, watching and testing.

use super::Evaluator;
use crate::explain::{Stage, Watch};
use crate::rules::SchemaMigration;
use crate::store::{Place, RowSet, Rows, State, Store};
use crate::time::Nanos;
use crate::{CellId, Error};

/// A cell for which a function has failed, and is not tried before `until`.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    pub function: &'static str,
    pub cell: CellId,
    pub until: Nanos,
}

/// The one run of an iteration under test.
pub(super) struct Solo {
    function: &'static str,
    table: usize,
    row: RowSet,
    nobody: RowSet,
}

impl Solo {
    /// The cells that a function runs for in a table; `None` for all.
    pub fn rows(&self, function: &str, table: usize) -> Option<&RowSet> {
        match function.strip_prefix(self.function) {
            Some("$fold") => None,
            Some("") if table == self.table => Some(&self.row),
            _ => Some(&self.nobody),
        }
    }

    pub fn is_of(&self, function: &str) -> bool {
        self.function == function
    }
}

impl Evaluator {
    pub fn rests(&self) -> Vec<Rest> {
        let functions = self.schema.functions.iter().zip(&self.functions);
        let jobs = functions
            .flat_map(|(def, (jobs, _))| self.jobs[jobs.clone()].iter().map(|job| (def.name, job)));
        jobs.flat_map(|(function, job)| {
            job.resting.iter().map(move |(until, cell)| Rest { function, cell, until })
        })
        .collect()
    }

    /// Builds the evaluator of `store`, which replaces this one's. It takes over the providers, the
    /// watched cells and the settings, and has every function woken for every cell.
    pub fn create_successor(&mut self, store: &mut Store, rests: &[Rest]) -> Self {
        let mut successor = Self::new(store, self.config.clone());
        let migration = SchemaMigration::between(&self.schema, &store.state.schema);
        successor.providers = std::mem::take(&mut self.providers);
        successor
            .providers
            .iter_mut()
            .for_each(|provider| provider.migrate(&self.schema, &migration));
        successor.adopt_cells(store, rests);
        for cell in self.sweeper.watch.iter().flat_map(|watch| watch.all()) {
            successor.watch(store, cell);
        }
        #[cfg(feature = "inspect")]
        successor.time_functions(self.is_timing);
        successor
    }

    fn adopt_cells(&mut self, store: &mut Store, rests: &[Rest]) {
        let Store { state, spaces, .. } = store;
        for (index, table) in state.tables.iter().enumerate().filter(|(_, table)| table.words() > 0)
        {
            let living: Vec<_> = table.living().collect();
            self.jobs_of_table[index]
                .iter()
                .for_each(|&job| self.jobs[job].replace(state, &living));
            if let Some(Some(schedule)) = self.schedules.get_mut(index) {
                schedule.replace(table, &living);
            }
            spaces
                .iter_mut()
                .for_each(|space| _ = space.update(index, table, &living, &mut Vec::new()));
        }
        for (def, (jobs, _)) in state.schema.functions.iter().zip(&self.functions) {
            self.jobs[jobs.clone()].iter_mut().for_each(|job| job.adopt_askers(state, def.name));
        }
        for &Rest { function, cell, until } in rests.iter().filter(|rest| state.contains(rest.cell))
        {
            if let Some(job) = self.job_named(function, cell.place().table()) {
                self.jobs[job].resting.add_until(cell, until);
            }
        }
        self.markets.iter_mut().for_each(|market| market.adopt(store));
    }

    pub fn watch(&mut self, store: &Store, cell: CellId) {
        let (state, place) = (&store.state, cell.place());
        if !state.contains(cell) || !self.sweeper.watch.get_or_insert_default().add(state, cell) {
            return;
        }
        // Each function runs once more, which is invisible, to show what it reads.
        if !state.tables[place.table()].is_new(place) {
            self.jobs_of_table[place.table()]
                .iter()
                .for_each(|&job| self.jobs[job].woken.add(Rows::one(place.row())));
        }
    }

    pub fn unwatch(&mut self, cell: CellId) {
        self.sweeper.watch.take_if(|watch| !watch.remove(cell));
    }

    pub fn watched(&self) -> Option<&Watch> {
        self.sweeper.watch.as_deref()
    }

    /// Has the watch, if there is one, record what has changed.
    #[inline]
    pub fn look(&mut self, state: &State, stage: Stage) {
        if let Some(watch) = &mut self.sweeper.watch {
            watch.look(state, stage);
        }
    }

    /// Has the iterations from now on run only one function, for one cell.
    pub fn go_solo(&mut self, store: &Store, cell: Place, function: &str) -> Result<(), Error> {
        let (state, table) = (&store.state, cell.table());
        let own = || state.schema.functions_of(table).map(|(_, def)| def.name);
        let unknown = || {
            Error::unknown(
                &format!("`{}` cells have no function", state.schema.type_of(table).key),
                function,
                own(),
            )
        };
        let function = own().find(|name| *name == function).ok_or_else(unknown)?;
        let mut row = RowSet::default();
        row.grow(cell.word() + 1);
        row.add(Rows::one(cell.row()));
        self.solo = Some(Solo { function, table, row, nobody: RowSet::default() });
        self.schedules.iter_mut().flatten().for_each(|schedule| schedule.all_are_due = true);
        state.cells().for_each(|cell| self.watch(store, cell));
        Ok(())
    }

    fn job_named(&self, function: &str, table: usize) -> Option<usize> {
        let (index, _) = self.schema.functions_of(table).find(|(_, def)| def.name == function)?;
        self.functions[index].0.clone().find(|&job| self.jobs[job].table == table)
    }
}
