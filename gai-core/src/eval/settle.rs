//! Passing each change on: to the functions that read it, and to the indexes that follow it.

use super::{Evaluator, Source};
use crate::rules::role::Kind;
use crate::store::{SCRATCH_KEPT, Store, ones};
use std::ops::Range;

impl Evaluator {
    /// Wakes the readers of the answers that a function has just changed.
    pub(super) fn spread_answers(
        &mut self,
        store: &mut Store,
        function: usize,
        jobs: Range<usize>,
    ) {
        let mut links_moved = false;
        for index in jobs {
            let job = &mut self.jobs[index];
            if job.blocks.is_empty() {
                continue;
            }
            job.finish(store, self.schema.functions[function].name, &mut self.changed);
            let (table, Some(column), false) = (job.table, job.column, self.changed.is_empty())
            else {
                continue;
            };
            let stored = &mut store.state.tables[table].columns[column];
            if stored.role == Kind::Link {
                // A link must be checked and indexed before anyone follows it, like a written one.
                stored.written.extend(self.changed.iter().copied());
                links_moved = true;
            } else {
                stored.changed.extend(self.changed.iter().copied());
                self.spread(store, table, Some(column), false);
            }
        }
        if links_moved {
            self.settle(store);
        }
    }

    /// Wakes the readers of everything that was written, spawned or removed since the last call.
    pub fn settle(&mut self, store: &mut Store) {
        store.refresh_indexes();
        self.settle_cells(store);
        for table in 0..store.state.tables.len() {
            if store.state.tables[table].words() == 0 {
                continue;
            }
            for first in (0..store.state.tables[table].columns.len()).step_by(64) {
                let columns = store.state.tables[table].columns[first..].iter().take(64).rev();
                let written = columns
                    .fold(0, |mask, column| mask << 1 | u64::from(!column.written.is_empty()));
                ones(written).for_each(|bit| self.settle_column(store, table, first + bit));
            }
        }
        while let Some(value) = store.replaced_globals.pop() {
            self.waker.wake_global(&mut self.jobs, value);
        }
        for links in store.links.iter_mut().filter(|links| !links.stirred.is_empty()) {
            self.waker.wake_linkers(&mut self.jobs, links.value, &links.stirred);
            links.stirred.clear();
            links.stirred.shrink_to(SCRATCH_KEPT);
        }
    }

    pub(super) fn settle_cells(&mut self, store: &mut Store) {
        for index in 0..store.state.tables.len() {
            let table = &mut store.state.tables[index];
            if table.replaced.is_empty() {
                continue;
            }
            self.changed.clear();
            table.replaced.drain(|rows| {
                table.changed.add(rows);
                table.columns.iter_mut().for_each(|column| column.changed.add(rows));
                self.changed.push(rows);
            });
            for &job in &self.jobs_of_table[index] {
                self.jobs[job].replace(&store.state, &self.changed);
            }
            for provider in &mut self.providers {
                provider.replace(store, index, &self.changed);
            }
            self.spread(store, index, None, true);
        }
    }

    #[inline]
    fn settle_column(&mut self, store: &mut Store, table: usize, column: usize) {
        let stored = &mut store.state.tables[table].columns[column];
        self.changed.clear();
        stored.written.drain(|rows| self.changed.push(rows));
        stored.changed.extend(self.changed.iter().copied());
        // The value's own function must restore its answer, even if it does not read the value.
        if let Some(function) = self.schema.type_of(table).columns[column].function {
            let jobs = &mut self.jobs[self.functions[function].0.clone()];
            let own =
                jobs.iter_mut().find(|job| job.table == table).expect("it runs on this table");
            own.woken.extend(self.changed.iter().copied());
        }
        self.spread(store, table, Some(column), true);
    }

    /// Passes on `self.changed`: rows of a column or, without one, rows whose cell came or went.
    /// They were `written` unless the column's own function changed them.
    #[inline]
    fn spread(&mut self, store: &mut Store, table: usize, column: Option<usize>, written: bool) {
        self.waker.wake(store, &mut self.jobs, table, column, &self.changed);
        if self.has_tactics {
            self.tell_tactics(store, table, column, written);
        }
    }

    fn tell_tactics(
        &mut self,
        store: &mut Store,
        table: usize,
        column: Option<usize>,
        written: bool,
    ) {
        let Store { state, spaces, .. } = store;
        if let Some(Some(schedule)) = self.schedules.get_mut(table) {
            match column {
                Some(column) => schedule.notice(state, column, &self.changed, written),
                None => schedule.replace(&state.tables[table], &self.changed),
            }
        }
        let cells = &state.tables[table];
        let changed = column.map(|column| cells.columns[column].value);
        for (market, def) in self.markets.iter_mut().zip(&self.schema.markets) {
            if changed.is_some_and(|value| def.watches(value)) {
                market.notice(table, &self.changed);
            }
        }
        for space in
            spaces.iter_mut().filter(|space| changed.is_none_or(|value| value == space.def.value))
        {
            self.trail.clear();
            let is_whole = space.update(table, cells, &self.changed, &mut self.trail);
            let source = Source::Space { value: space.def.value, table };
            self.waker.wake_searchers(
                state,
                &mut self.jobs,
                source,
                is_whole.then_some(&self.trail),
            );
        }
    }
}
