//! Checkpoints, saves, checksums and recordings.
//!
//! A [`Checkpoint`] is a copy of everything that cannot be worked out again. A [`Save`] is the same
//! by name, as bytes. Restoring rebuilds the indexes and wakes every function, which is invisible.

mod change;
mod checkpoint;
mod compare;
mod document;
mod edits;
mod form;
mod load;
mod load_columns;
mod load_dormant;
mod load_globals;
mod recording;
mod whole_file;

pub use checkpoint::Checkpoint;
pub use compare::Difference;
pub(crate) use edits::Edits;
pub(crate) use load::{Loaded, load};
pub(crate) use recording::Recorder;
pub use recording::{Recording, Replay};
pub use whole_file::write_whole_file;

use crate::codec::Raw;
use crate::{Engine, Error, ErrorKind, LoadReport};
use document::Format;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::path::Path;

/// A whole engine by name, which outlives the process and a patch of the rules.
///
/// Write it to a file, or put it in the game's own save through serde, in any format. Deserialising
/// checks its version and its checksum.
///
/// ```
/// # use gai_core::prelude::*;
/// # use std::time::Duration;
/// # const GUARD: CellType = CellType::new("guard");
/// # const AMMO: Input<u32> = Input::new("ammo");
/// # let mut rules = Rules::new();
/// # rules.on(GUARD).value(AMMO, 30);
/// let mut engine = rules.build()?;
/// let ana = engine.spawn(GUARD).with(AMMO, 12).id();
/// let text = serde_json::to_string(&engine.save()?)?;
///
/// let mut next_week = rules.build()?;
/// let report = next_week.load(&serde_json::from_str(&text)?)?;
/// assert!(report.is_empty());
/// assert_eq!(next_week.get(ana, AMMO), Some(12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Save(Raw);

const FORMAT: Format = Format { tag: "gai-save", noun: "save" };

impl Save {
    /// Reads a file that [`write`](Self::write) made.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::File`] if it cannot be read, and [`ErrorKind::BadSave`] if it is cut off,
    /// damaged, of a newer format, or no save.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        FORMAT.read(path.as_ref()).map(Self)
    }

    /// Writes JSON if the name ends in `.json`, and otherwise CBOR, which is smaller. The file is
    /// replaced whole or not at all.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::File`] if it cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        FORMAT.write(&self.0, path.as_ref())
    }
}

impl Serialize for Save {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        FORMAT.serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for Save {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        FORMAT.deserialize(deserializer).map(Self)
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Save({} bytes)", self.0.0.len())
    }
}

/// Saving and loading.
impl Engine {
    /// Everything that the engine holds, with the game's writes since the last step.
    ///
    /// # Errors
    ///
    /// If a value's `Serialize` fails.
    pub fn save(&self) -> Result<Save, Error> {
        self.checkpoint().save()
    }

    /// Replaces all that the engine holds with a save, and tells what did not fit today's rules.
    /// Every cell keeps its id. The engine keeps its functions, settings, providers and opaque
    /// globals.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::BadSave`] if the save contradicts itself, or has more cells than the limit.
    /// The engine is then as it was.
    pub fn load(&mut self, save: &Save) -> Result<LoadReport, Error> {
        let Loaded { checkpoint, report, .. } = load(save, &self.schema)?;
        self.restore(&checkpoint).map(|()| report)
    }
}

fn bad_save(problem: impl fmt::Display) -> Error {
    Error::new(ErrorKind::BadSave, problem.to_string())
}

fn unsaveable(name: &str, error: impl fmt::Display) -> Error {
    Error::new(ErrorKind::WrongType, format!("`{name}` cannot be saved: {error}"))
}
