//! Recording a run, and playing it again.

use super::document::Format;
use super::{Checkpoint, Edits, Loaded, Save, load, unsaveable};
use crate::codec::Raw;
use crate::rules::{SchemaMigration, ValueId};
use crate::store::{SharedValue, Store};
use crate::time::{LATEST, Nanos};
use crate::{Engine, Error, ErrorKind, FaultKind, Faults, LoadReport, State};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::Arc;

/// A checksum costs several iterations' time, so only one iteration in this many has one.
const CHECK_EVERY: u64 = 64;

const FORMAT: Format = Format { tag: "gai-recording", noun: "recording" };

/// A run that can be played again exactly: a save, and then each iteration's time and all that the
/// game gave it. It goes to files and through serde as a [`Save`] does.
#[derive(Clone, PartialEq, Eq)]
pub struct Recording(Raw);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    /// The start, or a restore.
    Save(Raw),
    Step {
        now_ns: Nanos,
        edits: Edits,
    },
    /// What came after the last step.
    Edits(Edits),
    Checksum(u64),
}

impl Recording {
    /// Like [`Save::read`].
    ///
    /// # Errors
    ///
    /// As for a save.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        FORMAT.read(path.as_ref()).map(Self)
    }

    /// Like [`Save::write`].
    ///
    /// # Errors
    ///
    /// As for a save.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        FORMAT.write(&self.0, path.as_ref())
    }
}

impl Serialize for Recording {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        FORMAT.serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for Recording {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        FORMAT.deserialize(deserializer).map(Self)
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recording({} bytes)", self.0.0.len())
    }
}

pub(crate) struct Recorder {
    entries: Vec<Raw>,
    /// Why it has ended early.
    failure: Option<Error>,
    /// The opaque globals at the start. A replay can only have them as they were then.
    opaque_globals: Vec<(ValueId, Arc<dyn SharedValue>)>,
}

impl Recorder {
    /// `checkpoint` is of `store`.
    pub fn starting_at(store: &mut Store, checkpoint: &Checkpoint) -> Self {
        let opaque_globals = get_opaque_globals(checkpoint);
        let mut recorder = Self { entries: Vec::new(), failure: None, opaque_globals };
        recorder.jump(store, checkpoint);
        recorder
    }

    /// Records that `store` was restored from `checkpoint`.
    pub fn jump(&mut self, store: &mut Store, checkpoint: &Checkpoint) {
        self.add(store, |_| Ok(Entry::Save(checkpoint.save()?.0)));
    }

    /// To be called before `store` is replaced by `migrated`, whose globals have other numbers.
    pub fn follow_change_of_rules(&mut self, store: &mut Store, migrated: &State) {
        self.check_opaque_globals(store);
        self.opaque_globals = get_opaque_globals(migrated);
    }

    /// To be called when an iteration has all its inputs.
    pub fn step(&mut self, store: &mut Store) {
        self.add(store, |store| {
            Ok(Entry::Step { now_ns: store.state.now, edits: Edits::read(store)? })
        });
    }

    pub fn after_step(&mut self, store: &mut Store) {
        if store.state.iteration.is_multiple_of(CHECK_EVERY) {
            self.add(store, |store| Ok(Entry::Checksum(store.state.checksum())));
        }
    }

    fn add(
        &mut self,
        store: &mut Store,
        create_entry: impl FnOnce(&Store) -> Result<Entry, Error>,
    ) {
        self.check_opaque_globals(store);
        if self.failure.is_none() {
            let encode = |entry| Raw::of(&entry).map_err(|error| unsaveable("the run", error));
            match create_entry(store).and_then(encode) {
                Ok(entry) => self.entries.push(entry),
                Err(error) => self.end_early(store, error),
            }
        }
    }

    fn check_opaque_globals(&mut self, store: &mut Store) {
        let is_replaced = |(value, original): &&(ValueId, _)| {
            !store.state.globals[*value]
                .as_ref()
                .is_some_and(|current| Arc::ptr_eq(current, original))
        };
        if self.failure.is_none()
            && let Some(&(value, _)) = self.opaque_globals.iter().find(is_replaced)
        {
            let name = store.state.schema.values[value].key.name;
            let cause = "it is an opaque global, and was replaced during the recording";
            self.end_early(store, unsaveable(name, cause));
        }
    }

    fn end_early(&mut self, store: &mut Store, error: Error) {
        store.faults.report(FaultKind::Recording, "recording", None, 1, || error.to_string());
        self.failure = Some(error);
    }
}

fn get_opaque_globals(state: &State) -> Vec<(ValueId, Arc<dyn SharedValue>)> {
    state
        .iter_opaque_globals()
        .filter_map(|value| Some((value, state.globals[value].clone()?)))
        .collect()
}

/// Recording and replaying.
impl Engine {
    /// Starts a recording from how things stand, in place of any other. It grows with what the game
    /// writes, until it is stopped.
    ///
    /// Replacing an opaque global, or writing a value whose `Serialize` fails, ends it early. The
    /// iteration that takes that write reports a [fault](FaultKind::Recording), and what was recorded
    /// before is kept.
    pub fn start_recording(&mut self) {
        let checkpoint = self.checkpoint();
        self.recorder = Some(Recorder::starting_at(&mut self.store, &checkpoint));
    }

    /// Ends the recording, and gives it.
    ///
    /// # Errors
    ///
    /// If none was started, or the state at its start could not be saved.
    pub fn stop_recording(&mut self) -> Result<Recording, Error> {
        let mut recorder = self
            .recorder
            .take()
            .ok_or_else(|| Error::new(ErrorKind::NotRecording, "no recording was started"))?;
        recorder.add(&mut self.store, |store| Edits::read(store).map(Entry::Edits));
        recorder.add(&mut self.store, |store| Ok(Entry::Checksum(store.state.checksum())));
        match recorder.failure.filter(|_| recorder.entries.is_empty()) {
            Some(error) => Err(error),
            None => Raw::of(&recorder.entries)
                .map(Recording)
                .map_err(|error| unsaveable("the run", error)),
        }
    }

    /// Loads the start of a recording, to be played with [`Replay::step`]. Providers are not asked,
    /// as their inputs are recorded. Opaque globals must be what they were.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # use std::time::Duration;
    /// # let mut rules = Rules::new();
    /// # rules.on(CellType::new("guard"));
    /// let mut engine = rules.build()?;
    /// engine.start_recording();
    /// engine.spawn(CellType::new("guard"));
    /// engine.step(Duration::from_secs(1))?;
    /// let recording = engine.stop_recording()?;
    ///
    /// let mut again = rules.build()?;
    /// let mut replay = again.replay(&recording)?;
    /// while replay.step()? {
    ///     println!("{} cells at {:?}", replay.cell_count(), replay.now());
    /// }
    /// assert_eq!(again.checksum(), engine.checksum());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn replay(&mut self, recording: &Recording) -> Result<Replay<'_>, Error> {
        let mut entries = recording
            .0
            .decode::<Vec<Raw>>()
            .map_err(|error| FORMAT.contradiction(error))?
            .into_iter();
        let Some(Ok(Entry::Save(start))) = entries.next().map(|entry| entry.decode()) else {
            return Err(FORMAT.contradiction("it does not start with a save"));
        };
        let Loaded { checkpoint, report, migration } = load(&Save(start), &self.schema)?;
        self.restore(&checkpoint)?;
        Ok(Replay { engine: self, entries, migration, report, faults: Faults::default() })
    }
}

/// A recording that is being played. It dereferences to the [`Engine`], to read, watch and explain.
pub struct Replay<'a> {
    engine: &'a mut Engine,
    entries: std::vec::IntoIter<Raw>,
    /// From the rules of the latest save among the entries, which the edits after it go by.
    migration: SchemaMigration,
    report: LoadReport,
    faults: Faults,
}

impl Replay<'_> {
    /// Plays the next iteration. At the end it returns false, and the engine is as the recorded one
    /// was when the recording stopped.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Diverged`] if the state no longer has the recorded checksum, which is known for
    /// every 64th iteration and for the end. Playing can go on, to see what changed rules make of
    /// the same inputs. [`ErrorKind::BadSave`] if the recording contradicts itself.
    pub fn step(&mut self) -> Result<bool, Error> {
        let engine = &mut *self.engine;
        let unfit = |problem: String| {
            super::bad_save(format_args!("the recording cannot be played: {problem}"))
        };
        for entry in &mut self.entries {
            match entry.decode().map_err(|error| FORMAT.contradiction(error))? {
                Entry::Save(save) => {
                    let Loaded { checkpoint, report, migration } =
                        load(&Save(save), &engine.schema)?;
                    engine.restore(&checkpoint)?;
                    self.migration = migration;
                    self.report.append(report);
                }
                Entry::Edits(edits) => {
                    edits.apply(engine, &self.migration, &mut self.report).map_err(unfit)?
                }
                Entry::Step { now_ns, edits } => {
                    engine.open_iteration(now_ns.clamp(engine.now, LATEST));
                    let applied = edits.apply(engine, &self.migration, &mut self.report);
                    self.faults.append(&mut engine.finish_iteration().err().unwrap_or_default());
                    return applied.map(|()| true).map_err(unfit);
                }
                Entry::Checksum(recorded) if recorded == engine.checksum() => {}
                Entry::Checksum(_) => {
                    let message = format!(
                        "by iteration {}, the replay has left the recording: the rules or an opaque global differ, or a function is not pure",
                        engine.iteration()
                    );
                    return Err(Error::new(ErrorKind::Diverged, message));
                }
            }
        }
        Ok(false)
    }

    /// What did not fit the rules in the recording's saves and inputs so far.
    pub fn report(&self) -> &LoadReport {
        &self.report
    }

    /// Takes the faults of the iterations so far.
    ///
    /// # Errors
    ///
    /// The faults, if there were any.
    pub fn take_faults(&mut self) -> Result<(), Faults> {
        self.faults.take()
    }
}

impl Deref for Replay<'_> {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        self.engine
    }
}

impl DerefMut for Replay<'_> {
    fn deref_mut(&mut self) -> &mut Engine {
        self.engine
    }
}

impl fmt::Debug for Replay<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("engine", &self.engine).finish_non_exhaustive()
    }
}
