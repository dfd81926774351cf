//! One function in one table: which cells must run, and what became of those that did.

use super::asks::Ask;
use super::reads::{Readers, Reads, Route};
use super::resting::Resting;
use super::watchers::Watchers;
use crate::FaultKind;
use crate::rules::role::Kind;
use crate::store::{Deadlines, Place, RowSet, Rows, State, Store, Table};
use crate::time::Nanos;

/// How many skipped cells a purity check re-runs, for each job and iteration.
const CHECKS: usize = 3;

pub(super) struct Job {
    pub table: usize,
    /// Where the answers go.
    pub column: Option<usize>,
    pub woken: RowSet,
    /// For each cell, the first moment that it waits for.
    alarms: Deadlines,
    pub resting: Resting,
    pub reads: Reads,
    pub readers: Readers,
    /// How many of the dependencies the waker knows about.
    pub subscribed: usize,
    pub watchers: Watchers,
    /// The work of this iteration, ascending.
    pub blocks: Vec<Block>,
    /// How many runs they hold, checks aside.
    runs: u64,
    /// Why the first of this iteration's failed runs did.
    pub first_failure: Option<String>,
    /// The skipped cells that this iteration re-runs to check the function's purity.
    checked: Vec<Rows>,
    next_check: usize,
    /// What a run took when last measured.
    #[cfg(feature = "threads")]
    pub nanos_per_run: f64,
    /// Whether its runs have competed for a resource, so that it must not be split over threads.
    #[cfg(feature = "threads")]
    pub is_serial: bool,
    /// The questions that this iteration's runs have asked.
    pub asks: Vec<Ask>,
    /// The indices of the questions that it may be asking for some cell.
    pub questions: Vec<usize>,
}

/// The work on 64 rows. Each field is a mask of them.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub rows: Rows,
    /// Those that have yet to run. After a panic, the first is the culprit.
    pub pending: u64,
    pub changed: u64,
    pub again: u64,
    pub failed: u64,
}

impl Block {
    #[inline]
    pub fn new(rows: Rows) -> Self {
        Self { rows, pending: rows.mask, changed: 0, again: 0, failed: 0 }
    }
}

/// Returns a test of whether a row has a message, or a timed write that expires before a given time.
fn has_transient_input(table: &Table) -> impl Fn(usize, Nanos) -> bool {
    let columns = Vec::from_iter(table.columns.iter().filter(|column| {
        column.role == Kind::Message || (column.role.is_stored() && !column.deadlines.is_empty())
    }));
    move |row, time| {
        columns.iter().any(|column| match column.role {
            Kind::Message => !column.values.is_default(row),
            _ => column.deadlines.get(row).is_some_and(|deadline| deadline < time),
        })
    }
}

/// Which cells a job runs for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    Woken,
    WokenAndAFew,
    All,
}

impl Job {
    pub fn new(table: usize, column: Option<usize>) -> Self {
        Self {
            table,
            column,
            woken: RowSet::default(),
            alarms: Deadlines::default(),
            resting: Resting::default(),
            reads: Reads::default(),
            readers: Readers::default(),
            subscribed: 0,
            watchers: Watchers::default(),
            blocks: Vec::new(),
            runs: 0,
            first_failure: None,
            checked: Vec::new(),
            next_check: 0,
            #[cfg(feature = "threads")]
            nanos_per_run: 10.0,
            #[cfg(feature = "threads")]
            is_serial: false,
            asks: Vec::new(),
            questions: Vec::new(),
        }
    }

    /// Takes note of rows whose cell came or went.
    pub fn replace(&mut self, state: &State, replaced: &[Rows]) {
        let words = state.tables[self.table].words();
        self.woken.grow(words);
        self.readers.resize(words, self.reads.len());
        self.resting.forget(state, replaced);
        replaced.iter().for_each(|&rows| self.woken.add(rows));
    }

    pub fn wake_at(&mut self, moment: Nanos, row: usize) {
        if moment == 0 {
            self.woken.add(Rows::one(row));
        } else if self.alarms.get(row).is_none_or(|alarm| moment < alarm) {
            self.alarms.set(Rows::one(row), moment);
        }
    }

    /// Wakes every cell whose last run used a dependency.
    pub fn wake_readers(&mut self, dependency: usize) {
        self.woken.extend(self.readers.all(dependency));
    }

    /// Wakes those of some rows whose last run used a dependency.
    #[inline]
    pub fn wake_among(&mut self, dependency: usize, rows: impl Iterator<Item = Rows>) {
        self.woken.extend(rows.map(self.readers.filter(dependency)));
    }

    /// Whether nothing could make it run, short of a coverage beyond the woken.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.woken.is_empty() && self.alarms.is_empty() && self.resting.is_empty()
    }

    /// Lays out this iteration's blocks, and returns how many runs they hold, checks aside. With
    /// `due`, other cells stay woken until their turn.
    #[inline]
    pub fn plan(&mut self, state: &State, coverage: Coverage, due: Option<&RowSet>) -> u64 {
        let Self { woken, alarms, resting, blocks, .. } = self;
        let table = &state.tables[self.table];
        blocks.clear();
        if table.len == 0 {
            return 0;
        }
        if !resting.is_empty() {
            let is_urgent = has_transient_input(table);
            let ends_early = |row, until| state.dt == 0 || is_urgent(row, until);
            resting.end_rests(state, ends_early, |rows| woken.add(rows));
        }
        while !alarms.is_empty()
            && let Some(rows) = alarms.pop_expired(state.now + 1)
        {
            woken.add(rows);
        }
        if coverage == Coverage::All {
            table.living().for_each(|rows| woken.add(rows));
        }
        let own = self.column.map(|column| &table.columns[column]);
        let pins = own.filter(|own| !own.deadlines.is_empty() && own.role.is_computed());
        let free =
            |word: usize| table.alive[word] & !pins.map_or(0, |own| own.deadlines.live(word));
        let mut runs = 0;
        let mut add = |rows: Rows| {
            let rows = resting.awake(rows.only(free(rows.word)));
            if rows.mask != 0 {
                runs += u64::from(rows.mask.count_ones());
                blocks.push(Block::new(rows));
            }
        };
        match due {
            None => woken.drain(add),
            Some(due) => due.iter().for_each(|rows| add(woken.take(rows))),
        }
        if coverage == Coverage::WokenAndAFew {
            self.plan_checks(table.words(), |word| {
                free(word) & due.map_or(!0, |due| due.word(word))
            });
        }
        self.runs = runs;
        runs
    }

    /// Whether a row is among this iteration's runs, and not just for a check.
    pub fn is_woken_run(&self, row: usize) -> bool {
        let Rows { word, mask } = Rows::one(row);
        let block = self.blocks.binary_search_by_key(&word, |block| block.rows.word);
        block.is_ok_and(|index| self.blocks[index].rows.mask & mask != 0)
            && !self.checked.contains(&Rows::one(row))
    }

    /// Adds the next few skipped cells that `may_run`, going round the table over the iterations.
    fn plan_checks(&mut self, words: usize, may_run: impl Fn(usize) -> u64) {
        for _ in 0..CHECKS {
            let word = self.next_check / 64 % words;
            let found = self.blocks.binary_search_by_key(&word, |block| block.rows.word);
            let planned = found.map_or(0, |index| self.blocks[index].rows.mask);
            let skipped =
                Rows { word, mask: may_run(word) & !planned & !0 << (self.next_check % 64) };
            let Some(row) = self.resting.awake(skipped).iter().next() else {
                self.next_check = (word + 1) * 64;
                continue;
            };
            self.next_check = row + 1;
            let one = Rows::one(row);
            self.checked.push(one);
            match found {
                Ok(index) => {
                    self.blocks[index] = Block::new(Rows { word, mask: planned | one.mask })
                }
                Err(index) => self.blocks.insert(index, Block::new(one)),
            }
        }
    }

    /// Acts on how the blocks went, and leaves the rows whose answer changed in `changed`.
    #[inline]
    pub fn finish(&mut self, store: &mut Store, name: &'static str, changed: &mut Vec<Rows>) {
        self.woken.extend(self.blocks.iter().map(|block| block.rows.only(block.again)));
        // Whether a block has changes is a coin toss, so each is stored and only some are kept.
        changed.resize(self.blocks.len(), Rows::one(0));
        let kept = self.blocks.iter().fold(0, |kept, block| {
            changed[kept] = block.rows.only(block.changed);
            kept + usize::from(block.changed != 0)
        });
        changed.truncate(kept);
        if let Some(cause) = self.first_failure.take() {
            self.rest_failures(store, name, cause);
        }
        if !self.asks.is_empty() || !self.questions.is_empty() {
            self.update_askers(store, name);
        }
        if !self.checked.is_empty() {
            self.judge_checks(store, name);
        }
        if self.watchers.drop_if_bloated(self.runs) {
            for dependency in 0..self.reads.len() {
                if self.reads.dependencies[dependency].route == Route::Far {
                    self.wake_readers(dependency);
                }
            }
            self.watchers.runs_owed =
                self.woken.iter().map(|rows| u64::from(rows.mask.count_ones())).sum();
        }
    }

    #[cold]
    fn rest_failures(&mut self, store: &mut Store, name: &'static str, cause: String) {
        let rows = self.blocks.iter().flat_map(|block| block.rows.only(block.failed).iter());
        let cells = rows.map(|row| store.state.id_at(Place::new(self.table, row)));
        cells.clone().for_each(|cell| self.resting.add(cell, store.state.now));
        let (first, count) = (cells.clone().next(), cells.count() as u64);
        store.faults.report(FaultKind::Function, name, first, count, || cause);
    }

    #[cold]
    fn judge_checks(&mut self, store: &mut Store, name: &'static str) {
        let table = &store.state.tables[self.table];
        for checked in self.checked.drain(..) {
            let index = self.blocks.partition_point(|block| block.rows.word < checked.word);
            let Block { changed, again, failed, .. } = self.blocks[index];
            let Some(row) = checked.only((changed | again) & !failed).iter().next() else {
                continue;
            };
            let cell = table.id_at(Place::new(self.table, row));
            store.faults.report(FaultKind::Impure, name, Some(cell), 1, || {
                "its answer moved although nothing that it read had changed; keep what it \
                 depends on in a value or a global, or declare it with `every_iteration`"
                    .into()
            });
        }
    }
}
