//! Faults: what went wrong without stopping the engine, summed in bounded storage.

use crate::{CellId, CellType};
use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Faults with more sources than this are counted but not listed.
const MAX_LISTED: usize = 1024;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// A function panicked or misused a key. The cell kept its value, the run's writes were
    /// dropped, and the function is tried again after a second of game time.
    Function,
    /// A function gave another answer although nothing that it read had changed.
    Impure,
    /// An input provider panicked. It is tried again for that cell after a second of game time.
    Provider,
    /// A merge panicked. The cell kept its value.
    Merge,
    /// A write could not be applied.
    Write,
    /// A cell could not be spawned.
    Spawn,
    /// The game asked for a time that is not possible.
    Time,
    /// Events, messages or answers were dropped, because too many were waiting.
    Overflow,
    /// The game tried to take events or questions of a key that the rules do not have.
    Take,
    /// The game read a key or a cell type that the rules do not declare that way, or took the
    /// checksum of a value that cannot be serialised.
    Read,
    /// The recording has ended early. What was recorded before can still be taken.
    Recording,
    /// A write that a handle held during a change of rules was dropped, or converted with a loss.
    Migration,
    /// The background thread or task has ended without being stopped.
    Runner,
}

/// Every fault of one kind from one source, since faults were last handed to the game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What kind of thing went wrong.
    pub kind: FaultKind,
    /// The name of the function at fault; otherwise of the value, cell type or call.
    pub name: &'static str,
    /// The first cell that it happened to.
    pub cell: Option<CellId>,
    /// That cell's type.
    pub cell_type: Option<CellType>,
    /// Why it happened the first time.
    pub cause: String,
    /// How often it happened.
    pub count: u64,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        match self.kind {
            FaultKind::Function => write!(f, "function `{name}` failed"),
            FaultKind::Impure => write!(f, "function `{name}` is not pure"),
            FaultKind::Provider => write!(f, "the provider of `{name}` failed"),
            FaultKind::Merge => write!(f, "the merge of `{name}` failed"),
            FaultKind::Write => write!(f, "a write was dropped (`{name}`)"),
            FaultKind::Spawn => write!(f, "a spawn was dropped (`{name}`)"),
            FaultKind::Time => write!(f, "`{name}` was ignored"),
            FaultKind::Overflow => write!(f, "the queue of `{name}` is full"),
            FaultKind::Take => write!(f, "`{name}` cannot be taken"),
            FaultKind::Read => write!(f, "`{name}` cannot be read"),
            FaultKind::Recording => write!(f, "the recording has ended early"),
            FaultKind::Migration => {
                write!(f, "a pending write to `{name}` does not fit the new rules")
            }
            FaultKind::Runner => write!(f, "the runner has ended"),
        }?;
        if let Some(cell) = self.cell {
            write!(f, " for cell {cell}")?;
        }
        if let Some(cell_type) = self.cell_type {
            write!(f, " (`{cell_type}`)")?;
        }
        write!(f, ": {}", self.cause)?;
        if self.count > 1 {
            write!(f, " ({} times)", self.count)?;
        }
        Ok(())
    }
}

/// The faults of one or more iterations, one [`Fault`] for each function and kind.
///
/// The iterations were completed all the same, so a game may log these and carry on.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Faults {
    listed: Vec<Fault>,
    unlisted: u64,
}

impl Faults {
    /// The faults, oldest first. At most 1,024 are listed.
    pub fn iter(&self) -> std::slice::Iter<'_, Fault> {
        self.listed.iter()
    }

    /// How often anything went wrong, listed or not.
    pub fn count(&self) -> u64 {
        self.unlisted + self.iter().map(|fault| fault.count).sum::<u64>()
    }

    /// Counts `count` faults. `cause` is only called for the first from a source.
    #[cold]
    pub(crate) fn report(
        &mut self,
        kind: FaultKind,
        name: &'static str,
        cell: Option<CellId>,
        count: u64,
        cause: impl FnOnce() -> String,
    ) {
        let has_room = self.listed.len() < MAX_LISTED;
        match self.listed.iter_mut().find(|fault| fault.kind == kind && fault.name == name) {
            Some(fault) => fault.count += count,
            None if has_room => {
                self.listed.push(Fault { kind, name, cell, cell_type: None, cause: cause(), count })
            }
            None => self.unlisted += count,
        }
    }

    /// Moves all of `later` in here.
    pub(crate) fn append(&mut self, later: &mut Faults) {
        self.unlisted += std::mem::take(&mut later.unlisted);
        for Fault { kind, name, cell, cell_type, cause, count } in later.listed.drain(..) {
            let index = self.listed.len();
            self.report(kind, name, cell, count, || cause);
            self.listed.get_mut(index).into_iter().for_each(|added| added.cell_type = cell_type);
        }
    }

    /// Fills in the `cell_type` of each fault that has a cell.
    #[inline]
    pub(crate) fn resolve_cell_types(&mut self, get_type: impl Fn(CellId) -> Option<CellType>) {
        for fault in self.listed.iter_mut().filter(|fault| fault.cell_type.is_none()) {
            fault.cell_type = fault.cell.and_then(&get_type);
        }
    }

    /// Hands over what there is.
    #[inline]
    pub(crate) fn take(&mut self) -> Result<(), Faults> {
        if self.listed.is_empty() { Ok(()) } else { Err(std::mem::take(self)) }
    }
}

impl<'a> IntoIterator for &'a Faults {
    type Item = &'a Fault;
    type IntoIter = std::slice::Iter<'a, Fault>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, fault) in self.iter().enumerate() {
            write!(f, "{}{fault}", if index == 0 { "" } else { "\n" })?;
        }
        if self.unlisted > 0 {
            write!(f, "\nand {} more", self.unlisted)?;
        }
        Ok(())
    }
}

/// The same as `Display`, because this is what `unwrap`, and `?` in `main`, show.
impl fmt::Debug for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Faults {}

/// What a function unwinds with when it misuses a key.
struct Misuse(String);

/// Ends the run of the function that is being evaluated.
#[cold]
pub(crate) fn misuse(cause: impl fmt::Display) -> ! {
    if cfg!(panic = "unwind") {
        // This bypasses the panic hook, which would print once for every cell.
        std::panic::resume_unwind(Box::new(Misuse(cause.to_string())))
    }
    panic!("{cause}")
}

/// Runs part of a function, and turns a panic or a misused key into its cause. An adapter can then
/// add its own context, and pass it to [`Cell::fail`](crate::Cell::fail).
///
/// # Errors
///
/// The cause, as a [`Fault`] would have it.
#[inline]
pub fn catch_fault<T>(code: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(code)).map_err(cause_of)
}

fn cause_of(payload: Box<dyn Any + Send>) -> String {
    match payload.downcast::<Misuse>() {
        Ok(misuse) => misuse.0,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            format!("panicked: {}", text.unwrap_or("(no message)"))
        }
    }
}
