//! Running functions: only for the cells that must, and finding out which those are.

mod asks;
mod cell;
mod cell_refs;
mod control;
mod exclusive;
mod function;
mod job;
mod probe;
#[cfg(feature = "inspect")]
mod profile;
mod provider;
mod random;
mod reads;
mod resting;
mod run;
mod settle;
mod spawn_request;
mod sweep;
#[cfg(feature = "threads")]
mod threads;
mod trace;
mod wake;
mod watchers;

pub use cell::Cell;
pub use cell_refs::CellRefs;
pub(crate) use control::Rest;
pub(crate) use function::{Body, define, update};
#[cfg(feature = "inspect")]
pub(crate) use profile::Timing;
pub use random::Random;
pub(crate) use reads::Source;
pub use spawn_request::SpawnRequest;
pub(crate) use trace::Seen;

use crate::explain::Stage;
use crate::rules::{Schema, Settings, ValueId};
use crate::store::{RowSet, Rows, Spawner, State, Store};
use crate::tactics::{Market, Schedule};
use crate::{CellId, Error, Value};
use control::Solo;
use glam::DVec3;
use job::{Coverage, Job};
use provider::Provider;
use std::ops::Range;
use std::sync::Arc;
use sweep::Sweeper;
use wake::Waker;

pub(crate) struct Evaluator {
    schema: Arc<Schema>,
    config: Config,
    solo: Option<Solo>,
    /// In the order of function, then table, which is the order of their writes.
    jobs: Vec<Job>,
    /// For each function, its jobs and which cells they run for.
    functions: Vec<(Range<usize>, Coverage)>,
    /// For each table, its jobs.
    jobs_of_table: Vec<Vec<usize>>,
    providers: Vec<Provider>,
    /// By table, if any has one.
    schedules: Vec<Option<Schedule>>,
    /// As in the schema.
    markets: Vec<Box<dyn Market>>,
    /// Whether there is any schedule, market or space, which must hear of changes.
    has_tactics: bool,
    sweeper: Sweeper,
    waker: Waker,
    /// Scratch space for the rows that are being passed to the waker.
    changed: Vec<Rows>,
    /// Scratch space for where moved cells were and are.
    trail: Vec<DVec3>,
    /// By function; empty unless an inspector is attached.
    #[cfg(feature = "inspect")]
    timings: Vec<Timing>,
    #[cfg(feature = "inspect")]
    is_timing: bool,
}

/// What an evaluator takes from the settings, and passes on to its successor.
#[derive(Clone)]
pub(crate) struct Config {
    /// Which cells a function runs for, unless it is declared to run for all.
    coverage: Coverage,
    #[cfg(feature = "threads")]
    threads: Option<Arc<threads::Threads>>,
}

impl Config {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            coverage: match settings {
                Settings { run_everything: true, .. } => Coverage::All,
                Settings { check_purity: true, .. } => Coverage::WokenAndAFew,
                _ => Coverage::Woken,
            },
            #[cfg(feature = "threads")]
            threads: threads::Threads::new(settings)?.map(Arc::new),
        })
    }
}

impl Evaluator {
    /// Sets up the jobs and indexes for a store's rules, knowing nothing of its cells.
    pub fn new(store: &Store, config: Config) -> Self {
        let (state, schema) = (&store.state, &store.state.schema);
        let (mut jobs, mut functions) = (Vec::new(), Vec::new());
        let mut jobs_of_table = vec![Vec::new(); state.tables.len()];
        for function in &schema.functions {
            let first = jobs.len();
            for &type_index in &function.types {
                let column =
                    function.value.and_then(|value| schema.types[type_index].column_of(value));
                for table in Spawner::BOTH.map(|spawner| spawner.table(type_index)) {
                    jobs_of_table[table].push(jobs.len());
                    jobs.push(Job::new(table, column));
                }
            }
            let coverage = if function.every_iteration { Coverage::All } else { config.coverage };
            functions.push((first..jobs.len(), coverage));
        }
        let mut schedules =
            Vec::from_iter((0..state.tables.len()).map(|table| Schedule::new(state, table)));
        while schedules.pop_if(|schedule| schedule.is_none()).is_some() {}
        Self {
            schema: schema.clone(),
            sweeper: Sweeper::new(&config),
            config,
            solo: None,
            jobs,
            functions,
            jobs_of_table,
            providers: Vec::new(),
            has_tactics: schedules.len() + schema.markets.len() + schema.spaces.len() > 0,
            schedules,
            markets: schema.markets.iter().map(|market| market.open()).collect(),
            waker: Waker::new(state),
            changed: Vec::new(),
            trail: Vec::new(),
            #[cfg(feature = "inspect")]
            timings: Vec::new(),
            #[cfg(feature = "inspect")]
            is_timing: false,
        }
    }

    /// Adds a provider, in place of any other for the same value.
    pub fn provide<T: Value>(
        &mut self,
        store: &Store,
        value: ValueId,
        provide: impl FnMut(CellId) -> Option<T> + Send + 'static,
    ) {
        self.providers.retain_mut(|provider| provider.give_up(value, &store.state.schema));
        self.providers.push(Provider::new(store, value, provide));
    }

    pub fn pull_inputs(&mut self, store: &mut Store) {
        if !self.providers.is_empty() {
            self.settle_cells(store);
            self.providers.iter_mut().for_each(|provider| provider.pull(store));
        }
    }

    #[inline]
    pub fn hold_unseen_writes(&mut self, state: &mut State) {
        self.schedules.iter_mut().flatten().for_each(|schedule| schedule.hold_unseen_writes(state));
    }

    pub fn run_functions(&mut self, store: &mut Store) {
        self.schedules.iter_mut().flatten().for_each(|schedule| schedule.begin(store));
        for index in 0..self.functions.len() {
            self.run_function(store, index);
            (0..self.markets.len()).for_each(|market| self.settle_market(store, market, index));
        }
    }

    /// Settles a claim, if `function` is the last that bids for it.
    fn settle_market(&mut self, store: &mut Store, market: usize, function: usize) {
        let is_due = self.schema.markets[market].after == Some(function)
            && self
                .solo
                .as_ref()
                .is_none_or(|solo| solo.is_of(self.schema.functions[function].name));
        if is_due && self.markets[market].settle(store) {
            self.look(&store.state, Stage::Claims);
            self.settle(store);
        }
    }

    #[inline]
    fn run_function(&mut self, store: &mut Store, index: usize) {
        let (range, coverage) = self.functions[index].clone();
        let (function, jobs) = (&self.schema.functions[index], &mut self.jobs[range.clone()]);
        let plan = |job: &mut Job| match &self.solo {
            None if coverage == Coverage::Woken && job.is_idle() => {
                job.blocks.clear();
                0
            }
            None => job.plan(
                &store.state,
                coverage,
                due(&self.schedules, job.table).filter(|_| !function.ignores_turns),
            ),
            Some(solo) => {
                job.plan(&store.state, Coverage::All, solo.rows(function.name, job.table))
            }
        };
        let runs: u64 = jobs.iter_mut().map(plan).sum();
        if jobs.iter().all(|job| job.blocks.is_empty()) {
            return;
        }
        let _span = tracing::debug_span!("function", name = function.name, runs).entered();
        store.state.runs[index] += runs;
        #[cfg(feature = "inspect")]
        let timer = self.timings.get_mut(index).map(|timing| (timing, std::time::Instant::now()));
        function.body.run(&mut self.sweeper, store, index, jobs);
        #[cfg(feature = "inspect")]
        if let Some((timing, began)) = timer {
            timing.add(runs, began.elapsed());
        }
        if let Some(watch) = &mut self.sweeper.watch {
            for (place, failed, reads) in self.sweeper.traced.drain(..) {
                watch.ran(&store.state, index, place, failed, reads);
            }
        }
        for (job, index) in jobs.iter_mut().zip(range.clone()) {
            self.waker.subscribe(index, job);
        }
        self.spread_answers(store, index, range);
    }

    /// Lands what the functions wrote and requested, and wakes its readers.
    pub fn commit(&mut self, store: &mut Store) {
        store.spaces.iter_mut().for_each(|space| space.forget_moves());
        let had_mail = store.unread.discard(&mut store.state, |table| due(&self.schedules, table));
        self.sweeper.acquired.clear();
        if had_mail || !self.sweeper.effects().is_empty() || !store.subjects_to_prune.is_empty() {
            store.prune_subjects();
            self.sweeper.name_authors(store);
            self.sweeper.effects().commit(store);
            self.settle(store);
        }
        self.look(&store.state, Stage::Commit);
    }
}

/// The cells of a table that think in this iteration; `None` if all do.
#[inline]
fn due(schedules: &[Option<Schedule>], table: usize) -> Option<&RowSet> {
    Some(&schedules.get(table)?.as_ref()?.due)
}
