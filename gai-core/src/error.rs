//! The error that a refused call returns.

/// Why a call was refused. Its message names the culprit and, where it can, the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The rules contradict themselves, or a setting is out of range.
    InvalidRules,
    /// No value or cell type has that name, or the cell's type lacks that value.
    UnknownName,
    /// The value holds another type.
    WrongType,
    /// The value's role does not allow it.
    WrongRole,
    /// The cell was removed.
    NoSuchCell,
    /// A node, position or cost that a graph cannot hold.
    InvalidGraph,
    /// A file could not be read or written.
    File,
    /// A save, checkpoint or recording is cut off, damaged, too new, or does not fit the engine.
    BadSave,
    /// A replay no longer matches its recording.
    Diverged,
    /// There is no recording to stop.
    NotRecording,
    /// There is no history of that cell, or none for that time.
    NotWatched,
    /// The runner has been stopped.
    Stopped,
    /// A map, wall or door that a level cannot hold.
    InvalidLevel,
    /// Too many checkpoints or saves are waiting.
    Busy,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// An [`ErrorKind::UnknownName`] that suggests the nearest of the `known` names.
    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        // Comparing costs the product of the lengths, and the start of a name is enough for a hint.
        let start: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
        let nearest = known.min_by_key(|other| strsim::osa_distance(&start, &other.to_lowercase()));
        let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
        Self::new(ErrorKind::UnknownName, format!("{what} `{name}`{}", hint.unwrap_or_default()))
    }

    /// Appends a clause to the message.
    pub(crate) fn with_hint(self, hint: impl std::fmt::Display) -> Self {
        let message = match self.message.ends_with('?') {
            true => format!("{self} If not, {hint}"),
            false => format!("{self}; {hint}"),
        };
        Self { message, ..self }
    }

    /// The broad cause, for code that handles some errors differently.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
