//! A user's function, compiled into a loop of its own.
//!
//! Only [`Kernel::run`] is instantiated for each function. Everything around it is called once for
//! many cells, through a trait object.

use super::Cell;
use super::job::{Block, Job};
use super::reads::Salt;
use super::run::Run;
use super::sweep::Sweeper;
use super::trace::{Rehearsal, rehearse};
use crate::Value;
use crate::codec::differs;
use crate::store::{Place, Slots, Store, put};
use std::sync::Arc;

/// A function whose type of answer is hidden.
pub(crate) trait Body: Send + Sync {
    /// Runs the planned blocks of the function's jobs, and stores the answers.
    #[expect(private_interfaces, reason = "other modules only hold these")]
    fn run(&self, sweeper: &mut Sweeper, store: &mut Store, function: usize, jobs: &mut [Job]);

    /// Runs it once for one cell, without effect.
    fn rehearse(&self, store: &Store, function: usize, place: Place) -> Rehearsal;
}

/// A function whose answers are stored as they come, since nothing may read them yet.
pub(crate) fn define<T: Value>(f: impl Fn(&Cell) -> T + Send + Sync + 'static) -> Arc<dyn Body> {
    Arc::new(Define::<T>(Box::new(Compiled::<_, false>(f))))
}

/// A function whose answers are held back until it has run for every cell.
pub(crate) fn update<T: Value>(f: impl Fn(&Cell) -> T + Send + Sync + 'static) -> Arc<dyn Body> {
    Arc::new(Update::<T>(Box::new(Compiled::<_, true>(f))))
}

struct Define<T>(Box<dyn Kernel<T>>);

impl<T: Value> Body for Define<T> {
    fn rehearse(&self, store: &Store, function: usize, place: Place) -> Rehearsal {
        rehearse(&*self.0, store, function, place)
    }

    fn run(&self, sweeper: &mut Sweeper, store: &mut Store, function: usize, jobs: &mut [Job]) {
        for job in jobs.iter_mut().filter(|job| !job.blocks.is_empty()) {
            let mut values = column_of::<T>(store, job).map(std::mem::take).unwrap_or_default();
            sweeper.sweep(store, function, job, &*self.0, &mut values, &mut Vec::new());
            if let Some(column) = column_of(store, job) {
                *column = values;
            }
        }
    }
}

struct Update<T>(Box<dyn Kernel<T>>);

impl<T: Value> Body for Update<T> {
    fn rehearse(&self, store: &Store, function: usize, place: Place) -> Rehearsal {
        rehearse(&*self.0, store, function, place)
    }

    fn run(&self, sweeper: &mut Sweeper, store: &mut Store, function: usize, jobs: &mut [Job]) {
        let mut answers = Vec::with_capacity(jobs.iter().map(|job| job.blocks.len() * 8).sum());
        for job in jobs.iter_mut().filter(|job| !job.blocks.is_empty()) {
            sweeper.sweep(store, function, job, &*self.0, &mut [], &mut answers);
        }
        let mut answers = answers.into_iter();
        for job in jobs.iter().filter(|job| !job.blocks.is_empty()) {
            let values = column_of::<T>(store, job).expect("an update has a column");
            for block in &job.blocks {
                for (row, answer) in block.rows.only(block.changed).iter().zip(&mut answers) {
                    values[row] = answer;
                }
            }
        }
    }
}

fn column_of<'a, T: Value>(store: &'a mut Store, job: &Job) -> Option<&'a mut Vec<T>> {
    store.state.tables[job.table].columns[job.column?].rows_mut()
}

/// The part of a job that one thread does.
pub(super) struct Share<'a, T> {
    pub blocks: &'a mut [Block],
    /// How many of the blocks are finished.
    pub done: &'a mut usize,
    /// The word at which `values` and `readers` start.
    pub first_word: usize,
    /// Where the answers of a `define` go; empty if they go nowhere.
    pub values: &'a mut [T],
    /// The answers of an `update` that differ, in the order of their rows.
    pub answers: &'a mut Vec<T>,
    pub readers: &'a mut [u64],
}

pub(super) trait Kernel<T>: Send + Sync {
    /// Runs the share's blocks, stopping after one that shows a new dependency. `carried` is the
    /// column of an `update`.
    fn run(&self, slots: &Slots, run: &Run<'_>, carried: &[T], share: &mut Share<'_, T>);
}

struct Compiled<F, const UPDATE: bool>(F);

impl<T: Value, F: Fn(&Cell) -> T + Send + Sync, const UPDATE: bool> Kernel<T>
    for Compiled<F, UPDATE>
{
    // As a parameter, `slots` is known not to change, so the checks of each key leave the loop.
    fn run(&self, slots: &Slots, run: &Run<'_>, carried: &[T], share: &mut Share<'_, T>) {
        let all_used = &run.notes.used[..];
        let used = all_used.first_chunk().expect("there is a flag for each slot");
        let flags = &run.world.reads.flags[..];
        while let Some(block) = share.blocks.get_mut(*share.done) {
            let (word, local_word) = (block.rows.word, block.rows.word - share.first_word);
            let first = Place::new(run.world.table, word * 64);
            let carried = carried.as_chunks::<64>().0.get(word);
            let values = share.values.as_chunks_mut::<64>().0.get_mut(local_word);
            // A function that is there only for its writes answers `()`, which needs no column.
            let mut values = values.filter(|_| !UPDATE && size_of::<T>() > 0);
            assert!(values.is_some() || UPDATE || size_of::<T>() == 0, "a `define` has a column");
            let (mut pending, mut changed) = (block.pending, block.changed);
            while pending != 0 {
                let (index, rest) = (pending.trailing_zeros() as usize, pending & (pending - 1));
                let (place, bit) = (Place(first.0 | index as u64), pending ^ rest);
                let answer = (self.0)(&Cell {
                    slots,
                    used,
                    run,
                    reader: place,
                    bit,
                    place,
                    salt: Salt::OWN,
                });
                if UPDATE {
                    if carried.is_some_and(|carried| differs(&carried[index], &answer)) {
                        share.answers.push(answer);
                        changed |= bit;
                    }
                } else if let Some(values) = &mut values {
                    changed |= bit & u64::from(put(&mut values[index], answer)).wrapping_neg();
                }
                pending = rest;
                // Stored each time, for the sweep to carry on from if the next run panics.
                (block.pending, block.changed) = (pending, changed);
            }
            let readers = &mut share.readers[local_word * flags.len()..][..flags.len()];
            let others = !block.rows.mask;
            for (readers, &flag) in readers.iter_mut().zip(flags) {
                *readers = *readers & others | all_used[flag].take();
            }
            block.again = run.notes.again.take();
            *share.done += 1;
            if !run.notes.discovered.borrow().is_empty() {
                return;
            }
        }
    }
}
