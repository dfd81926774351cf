//! Faults of the game's reads, which go through `&State` and so cannot return or store a fault.

use crate::rules::{Schema, Signature};
use crate::{CellType, FaultKind, Faults};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Further names are not reported until the log has been drained.
const MAX_ENTRIES: usize = 1024;

pub(crate) enum FailedRead {
    Key(Signature),
    CellType(CellType),
    /// A checksum or a comparison met a value whose `Serialize` failed with this cause.
    Unserializable(String),
}

/// Shared by an engine, its snapshots and its checkpoints.
#[derive(Default)]
pub(crate) struct ReadFaults {
    has_entries: AtomicBool,
    /// By name, the first failure and a count.
    entries: Mutex<BTreeMap<&'static str, (FailedRead, u64)>>,
}

impl ReadFaults {
    #[cold]
    pub fn add(&self, name: &'static str, failure: FailedRead) {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() < MAX_ENTRIES || entries.contains_key(name) {
            entries.entry(name).or_insert((failure, 0)).1 += 1;
        }
        self.has_entries.store(true, Ordering::Relaxed);
    }

    /// Moves the entries into `faults`. A name that `newest_schema` declares is no mistake: it was
    /// read from a snapshot that precedes a change of rules.
    #[inline]
    pub fn drain_into(&self, faults: &mut Faults, newest_schema: &Schema) {
        if !self.has_entries.load(Ordering::Relaxed) {
            return;
        }
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        self.has_entries.store(false, Ordering::Relaxed);
        for (name, (failure, count)) in std::mem::take(&mut *entries) {
            let cause = match failure {
                FailedRead::Key(key) => newest_schema.resolve(&key).err().map(|e| e.to_string()),
                FailedRead::CellType(key) => {
                    newest_schema.type_index(key).err().map(|error| error.to_string())
                }
                FailedRead::Unserializable(cause) => Some(cause),
            };
            if let Some(cause) = cause {
                faults.report(FaultKind::Read, name, None, count, || cause);
            }
        }
    }
}
