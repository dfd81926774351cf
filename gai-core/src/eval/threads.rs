//! Splitting a job over threads.
//!
//! Each share is a run of consecutive blocks with notes of its own, and the notes are joined in the
//! shares' order. So where the cuts fall, which goes by the clock, cannot show in the results.

use super::exclusive::Acquired;
use super::function::Share;
use super::job::{Block, Job};
use super::sweep::{Round, Worker};
use crate::rules::Settings;
use crate::store::Place;
use crate::write::Origin;
use crate::{Error, ErrorKind, Value};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::time::{Duration, Instant};

/// More shares than threads even out blocks that differ in cost.
const SHARES_PER_THREAD: usize = 4;

pub(super) struct Threads {
    pool: ThreadPool,
    split_above: Duration,
}

impl Threads {
    pub fn new(settings: &Settings) -> Result<Option<Self>, Error> {
        let Settings { threads, split_above, .. } = *settings;
        if threads == 1 {
            return Ok(None);
        }
        let builder = ThreadPoolBuilder::new().thread_name(|index| format!("gai-worker-{index}"));
        let pool = builder.num_threads(threads).build().map_err(|error| {
            Error::new(ErrorKind::InvalidRules, format!("cannot start {threads} threads: {error}"))
        })?;
        Ok(Some(Self { pool, split_above }))
    }

    /// Decides how many shares the job gets, and adds workers for them.
    pub fn split<T>(&self, job: &Job, workers: &mut Vec<Worker>) -> Split<'_, T> {
        let runs = job.blocks.iter().map(|block| block.rows.mask.count_ones()).sum::<u32>();
        let expected = f64::from(runs) * job.nanos_per_run;
        let worth_it = !job.is_serial && expected >= self.split_above.as_nanos() as f64;
        let most = if worth_it { self.pool.current_num_threads() * SHARES_PER_THREAD } else { 1 };
        let blocks_each = job.blocks.len().div_ceil(most);
        let shares = job.blocks.len().div_ceil(blocks_each);
        if workers.len() < shares {
            workers.resize_with(shares, Worker::default);
        }
        // A single block cannot be split, so it need not be timed.
        let started = (job.blocks.len() > 1).then(Instant::now);
        let answers =
            if shares > 1 { (0..shares).map(|_| Vec::new()).collect() } else { Vec::new() };
        Split { pool: &self.pool, blocks_each, runs, started, answers }
    }
}

/// If two shares have acquired the same resource, discards the sweep and returns true. The job must
/// then be swept again, and stays on one thread. `is_update` is false if its answers were stored.
pub(super) fn undo_on_conflict(
    job: &mut Job,
    function: usize,
    workers: &mut [Worker],
    is_update: bool,
) -> bool {
    let mut acquired = Acquired::default();
    let mut resources =
        workers.iter_mut().flat_map(|worker| worker.notes.acquisitions.get_mut().iter());
    if resources.all(|resource| acquired.insert(resource)) {
        return false;
    }
    drop(resources);
    let rows = Vec::from_iter(job.blocks.iter().flat_map(|block| block.rows.iter()));
    for Worker { notes, first_failure, .. } in workers {
        for &row in rows.iter().rev() {
            notes
                .effects
                .get_mut()
                .drop_last_run(Origin { function, cell: Place::new(job.table, row) });
        }
        (*first_failure, notes.acquisitions, notes.asks) = Default::default();
    }
    for block in &mut job.blocks {
        *block =
            Block { changed: if is_update { 0 } else { block.changed }, ..Block::new(block.rows) };
    }
    job.is_serial = true;
    true
}

/// One sweep's shares.
pub(super) struct Split<'a, T> {
    pool: &'a ThreadPool,
    blocks_each: usize,
    runs: u32,
    started: Option<Instant>,
    /// For each share, if there are several.
    answers: Vec<Vec<T>>,
}

impl<T: Value> Split<'_, T> {
    pub fn shares(&self) -> usize {
        self.answers.len().max(1)
    }

    pub fn run(
        &mut self,
        round: &Round<'_, T>,
        workers: &mut [Worker],
        blocks: &mut [Block],
        mut values: &mut [T],
        mut readers: &mut [u64],
    ) {
        let (mut first_word, mut shares) = (0, Vec::new());
        let parts = blocks.chunks_mut(self.blocks_each).zip(workers).zip(&mut self.answers);
        for ((blocks, Worker { notes, done, first_failure }), answers) in parts {
            let words = blocks[blocks.len() - 1].rows.word + 1 - first_word;
            let values = values.split_off_mut(..words * 64).unwrap_or_default();
            let readers =
                readers.split_off_mut(..words * round.world.reads.len()).unwrap_or_default();
            let share = Share { blocks, done, first_word, values, answers, readers };
            shares.push((notes, first_failure, share));
            first_word += words;
        }
        let shares = shares.into_par_iter().with_max_len(1);
        self.pool.install(|| {
            shares.for_each(|(notes, failure, share)| round.run(notes, failure, share))
        });
    }

    /// Gathers the shares' effects in the first worker, and their answers in `answers`.
    pub fn join(self, job: &mut Job, workers: &mut [Worker], answers: &mut Vec<T>) {
        if let Some(started) = self.started {
            let threads = self.shares().min(self.pool.current_num_threads());
            let work = started.elapsed().as_nanos() as f64 * threads as f64;
            job.nanos_per_run = work / f64::from(self.runs);
        }
        let (first, others) = workers.split_first_mut().expect("there is a worker");
        for worker in others {
            first.notes.effects.get_mut().append(worker.notes.effects.get_mut());
        }
        answers.extend(self.answers.into_iter().flatten());
    }
}
