//! Running one job's blocks, on one thread or several.
//!
//! A sweep goes in rounds. Each binds the columns that the function is known to read to their
//! slots, and ends early if the function reads something new. Once a function has shown all its
//! branches, every sweep is one round.

use super::Config;
use super::exclusive::Acquired;
use super::function::{Kernel, Share};
use super::job::Job;
use super::run::{Notes, Run, World, slice_of};
#[cfg(feature = "threads")]
use super::threads::{self, Threads};
use crate::Value;
use crate::explain::{self, Watch};
use crate::fault::catch_fault;
use crate::store::{Lent, Place, SLOTS, SlotTable, Slots, State, Store};
use crate::write::{Effects, Origin};
use std::sync::{Mutex, PoisonError};

pub(super) struct Sweeper {
    slots: SlotTable,
    /// One for each share. The first also gathers the effects of the whole iteration. The lock is
    /// never taken: it only lets an engine be `Sync`.
    workers: Mutex<Vec<Worker>>,
    pub acquired: Acquired,
    pub watch: Option<Box<Watch>>,
    /// The runs of watched cells whose answers are yet to be stored, each with whether it failed.
    pub traced: Vec<(Place, bool, explain::Reads)>,
    #[cfg(feature = "threads")]
    threads: Option<std::sync::Arc<Threads>>,
}

#[derive(Default)]
pub(super) struct Worker {
    pub notes: Notes,
    /// How many blocks of its share are finished.
    pub done: usize,
    pub first_failure: Option<String>,
}

/// What every share of one round uses.
pub(super) struct Round<'a, T> {
    pub kernel: &'a dyn Kernel<T>,
    pub slots: &'a Slots,
    pub world: World<'a>,
    pub carried: &'a [T],
}

impl Sweeper {
    #[cfg_attr(
        not(feature = "threads"),
        expect(unused_variables, reason = "it is only for threads")
    )]
    pub fn new(config: &Config) -> Self {
        Self {
            slots: SlotTable::new(),
            workers: Mutex::new(vec![Worker::default()]),
            acquired: Acquired::default(),
            watch: None,
            traced: Vec::new(),
            #[cfg(feature = "threads")]
            threads: config.threads.clone(),
        }
    }

    /// Those of the first worker.
    pub fn notes(&mut self) -> &mut Notes {
        &mut self.workers.get_mut().unwrap_or_else(PoisonError::into_inner)[0].notes
    }

    pub fn effects(&mut self) -> &mut Effects {
        self.notes().effects.get_mut()
    }

    /// Tells the watch, if there is one, who is about to write to its cells.
    pub fn name_authors(&mut self, store: &Store) {
        if let Some(mut watch) = self.watch.take() {
            self.effects().name_authors(store, &mut watch);
            self.watch = Some(watch);
        }
    }

    /// `values` is the column of a `define`, taken out of the store; an `update` fills `answers`.
    pub fn sweep<T: Value>(
        &mut self,
        store: &Store,
        function: usize,
        job: &mut Job,
        kernel: &dyn Kernel<T>,
        values: &mut [T],
        answers: &mut Vec<T>,
    ) {
        match self.watch {
            None => self.sweep_blocks(store, function, job, kernel, values, answers),
            Some(_) => self.sweep_watched(store, function, job, kernel, values, answers),
        }
    }

    pub fn sweep_blocks<T: Value>(
        &mut self,
        store: &Store,
        function: usize,
        job: &mut Job,
        kernel: &dyn Kernel<T>,
        values: &mut [T],
        answers: &mut Vec<T>,
    ) {
        let state = &store.state;
        let table = &state.tables[job.table];
        let carried = job.column.and_then(|column| table.columns[column].rows()).unwrap_or(&[]);
        let workers = self.workers.get_mut().unwrap_or_else(PoisonError::into_inner);
        #[cfg(feature = "threads")]
        let mut split = self.threads.as_ref().map(|threads| threads.split(job, workers));
        #[cfg(feature = "threads")]
        let workers = &mut workers[..split.as_ref().map_or(1, |split| split.shares())];
        for worker in workers.iter_mut() {
            worker.done = 0;
            worker.notes.streams.take();
        }

        loop {
            let mut lent = self.slots.lend();
            bind(&mut lent, store, job, workers);
            let Job { reads, readers, blocks, table: index, .. } = job;
            let world =
                World { state, store, reads, acquired: &self.acquired, function, table: *index };
            let round = Round { kernel, slots: lent.slots(), world, carried };
            match &mut workers[..] {
                [Worker { notes, done, first_failure }] => {
                    let readers = &mut readers.masks;
                    let share = Share { blocks, done, first_word: 0, values, answers, readers };
                    round.run(notes, first_failure, share);
                }
                #[cfg(feature = "threads")]
                workers => {
                    let split = split.as_mut().expect("only threads make several shares");
                    split.run(&round, workers, blocks, values, &mut readers.masks);
                }
                #[cfg(not(feature = "threads"))]
                _ => unreachable!("only threads make several shares"),
            }
            if !learn(job, workers, table.words()) {
                break;
            }
        }

        #[cfg(feature = "threads")]
        if workers.len() > 1 && threads::undo_on_conflict(job, function, workers, values.is_empty())
        {
            return self.sweep_blocks(store, function, job, kernel, values, answers);
        }
        for worker in workers.iter_mut() {
            worker.notes.acquisitions.get_mut().move_to(&mut self.acquired);
            job.asks.append(worker.notes.asks.get_mut());
            if let Some(cause) = worker.first_failure.take() {
                job.first_failure.get_or_insert(cause);
            }
            for (watched, reader) in worker.notes.watched.get_mut().drain(..) {
                job.watchers.add(watched, reader);
            }
            for (moment, reader) in worker.notes.alarms.get_mut().drain(..) {
                job.wake_at(moment, reader.row());
            }
        }
        #[cfg(feature = "threads")]
        if let Some(split) = split {
            split.join(job, workers, answers);
        }
    }
}

/// Points the slots at what the job is known to read, and makes sure that each has a flag.
#[inline]
fn bind<'a>(slots: &mut Lent<'a>, store: &'a Store, job: &Job, workers: &mut [Worker]) {
    let is_traced = workers[0].notes.trace.get_mut().is_some();
    for (dependency, &flag) in job.reads.dependencies.iter().zip(&job.reads.flags) {
        if flag < SLOTS && !is_traced {
            let first = Place::new(dependency.table, 0);
            slots.bind(dependency.tag, first.0, slice_of(&store.state, dependency.source));
        } else {
            for worker in workers.iter_mut().filter(|worker| worker.notes.used.len() <= flag) {
                worker.notes.used.resize(flag + 1, 0.into());
            }
        }
    }
}

/// Takes in the dependencies that the round discovered, and returns whether there were any.
#[inline]
fn learn(job: &mut Job, workers: &mut [Worker], words: usize) -> bool {
    if workers.iter_mut().all(|worker| worker.notes.discovered.get_mut().is_empty()) {
        return false;
    }
    let discovered = workers.iter_mut().flat_map(|worker| worker.notes.discovered.take());
    let uses: Vec<_> = discovered.map(|(found, rows)| (job.reads.insert(found), rows)).collect();
    job.readers.resize(words, job.reads.len());
    uses.into_iter().for_each(|(dependency, rows)| job.readers.add(dependency, rows));
    true
}

impl<T> Round<'_, T> {
    /// Runs a share. A run that panics is undone, and the others carry on.
    #[inline]
    pub fn run(&self, notes: &Notes, first_failure: &mut Option<String>, mut share: Share<'_, T>) {
        let State { now, schema, .. } = self.world.state;
        let run = Run { world: self.world, notes, now: *now, by_hash: schema.by_hash.lookup() };
        while let Err(cause) =
            catch_fault(|| self.kernel.run(self.slots, &run, self.carried, &mut share))
        {
            let block = &mut share.blocks[*share.done];
            let row = block.rows.word * 64 + block.pending.trailing_zeros() as usize;
            let cell = Place::new(self.world.table, row);
            block.pending &= !cell.bit();
            block.failed |= cell.bit();
            notes
                .effects
                .borrow_mut()
                .drop_last_run(Origin { function: self.world.function, cell });
            notes.acquisitions.borrow_mut().drop_last_run(cell);
            first_failure.get_or_insert(cause);
        }
    }
}
