//! Encodes and writes saves on one thread, which exists only while there are any.

use super::pending::{Pending, Sender};
use super::shared::{MAX_BACKLOG, create_backlog_error, print};
use crate::{Checkpoint, Error, ErrorKind, catch_fault};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

struct SaveJob {
    checkpoint: Checkpoint,
    path: PathBuf,
    senders: Vec<Sender<()>>,
}

#[derive(Default)]
struct SaveQueue {
    jobs: VecDeque<SaveJob>,
    has_thread: bool,
}

#[derive(Default)]
pub(super) struct Saver {
    queue: Arc<Mutex<SaveQueue>>,
    /// Resolves when the latest thread has ended.
    pub completion: Option<Pending<()>>,
}

impl Saver {
    /// Queues a save. It replaces one to the same path that has not started, and reports for both.
    pub fn submit(&mut self, checkpoint: Checkpoint, path: PathBuf, sender: Sender<()>) {
        let mut queue = self.queue.lock();
        let replaced = queue.jobs.iter().position(|job| job.path == path);
        let replaced = replaced.and_then(|index| queue.jobs.remove(index));
        let mut senders = replaced.map(|job| job.senders).unwrap_or_default();
        senders.push(sender);
        if queue.jobs.len() >= MAX_BACKLOG {
            return report(senders, &Err(create_backlog_error("saves")));
        }
        if !queue.has_thread {
            let (shared_queue, (done, completion)) = (self.queue.clone(), Pending::new());
            let run = move || {
                write_queued(&shared_queue);
                drop(done.send(Ok(())));
            };
            if let Err(error) = std::thread::Builder::new().name("gai-save".into()).spawn(run) {
                let message =
                    format!("cannot write {}: no thread can be started: {error}", path.display());
                return report(senders, &Err(Error::new(ErrorKind::File, message)));
            }
            (queue.has_thread, self.completion) = (true, Some(completion));
        }
        queue.jobs.push_back(SaveJob { checkpoint, path, senders });
    }
}

fn write_queued(queue: &Mutex<SaveQueue>) {
    let take_next = || {
        let mut queue = queue.lock();
        queue.has_thread = !queue.jobs.is_empty();
        queue.jobs.pop_front()
    };
    while let Some(SaveJob { checkpoint, path, senders }) = take_next() {
        // The game's own `Serialize` runs in here.
        let outcome = catch_fault(|| checkpoint.save()?.write(&path)).unwrap_or_else(|cause| {
            Err(Error::new(
                ErrorKind::WrongType,
                format!("cannot write {}: {cause}", path.display()),
            ))
        });
        report(senders, &outcome);
    }
}

/// A lost save must not go unnoticed because nobody waits for it.
pub(super) fn report(senders: Vec<Sender<()>>, outcome: &Result<(), Error>) {
    let received_count =
        senders.into_iter().filter_map(|sender| sender.send(outcome.clone()).ok()).count();
    if let (0, Err(error)) = (received_count, outcome) {
        tracing::error!("{error}");
        print(format_args!("gai: {error}"));
    }
}
