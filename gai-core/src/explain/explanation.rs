//! Why a value is what it is, as data and as text.

use super::readable::{in_seconds, in_words};
use crate::CellId;
use serde::Serialize;
use serde_json::Value as Json;
use std::fmt;
use std::time::Duration;

/// One value and the reason for it, with the same for everything that its function read.
///
/// It prints as a tree:
///
/// ```text
/// shoot = true, decided at 4.0 s, because it read
///   player_in_room = true, decided at 4.0 s, because it read
///     player_warning_received = true, set by 1:2v1's player_visible at 3.9 s, expires at 8.9 s
///   ammo = 12, set by the game at 0.1 s
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Whose value it is; `None` for a global, or for what the engine [told](Cause::Told).
    pub cell: Option<CellId>,
    /// The value's name, or that of a function that has no value.
    pub name: &'static str,
    /// The value, for reading: NaN and the infinities are text, and a large global is `"…"`.
    pub value: Json,
    /// Where it came from.
    pub cause: Cause,
    /// When that happened; `None` unless the cell was watched then.
    pub when: Option<Moment>,
    /// The game time after which the value, or its pin, expires.
    pub expires: Option<Duration>,
    /// What its function read, in order, each once. They are empty where the tree has shown them
    /// before, and for a value that was carried over from an earlier iteration.
    pub reads: Vec<Explanation>,
    /// How many reads there were beyond the first 64.
    pub more_reads: usize,
}

/// An iteration, and its game time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Moment {
    /// Its number.
    pub iteration: u64,
    /// Its time.
    pub at: Duration,
}

/// Where a value came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[non_exhaustive]
pub enum Cause {
    /// Its own function gave it.
    Function,
    /// Its function failed, so the value is an earlier one.
    Failed,
    /// Functions wrote or sent it. The last won, unless it has a merge or is a message.
    Written {
        /// The last eight at most, in order.
        by: Vec<Author>,
    },
    /// The game wrote, sent, answered or provided it.
    Game,
    /// The game has pinned it.
    Pinned,
    /// Its deadline passed.
    Expired,
    /// It was won, or lost, by the bids that it read.
    Claimed,
    /// The engine emptied it: a message that was seen, or a link or ref to a removed cell.
    Cleared,
    /// The cell was spawned with it.
    Spawned,
    /// It is a global.
    Global,
    /// It is no value, but what the engine told the function: the time, a random stream, a search
    /// or a cell that it found.
    Told,
    /// It came about while the cell was not [watched](crate::Engine::watch), and cannot be worked
    /// out afresh.
    Unwatched,
}

/// One run of a function that wrote to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Author {
    /// The cell that it ran for.
    pub cell: CellId,
    /// The function's name.
    pub function: &'static str,
}

impl Explanation {
    /// The first node of the tree that is about `name`, looking from the top down.
    pub fn find(&self, name: impl AsRef<str>) -> Option<&Explanation> {
        let name = name.as_ref();
        if self.name == name {
            Some(self)
        } else {
            self.reads.iter().find_map(|read| read.find(name))
        }
    }

    /// The node's own reason, such as `set by the game at 0.1 s`.
    pub fn reason(&self) -> String {
        let mut reason = match &self.cause {
            Cause::Function => "decided".into(),
            Cause::Failed => "kept, as its function failed".into(),
            Cause::Written { by } => {
                let authors =
                    by.iter().map(|Author { cell, function }| format!("{cell}'s {function}"));
                format!("set by {}", authors.collect::<Vec<_>>().join(", then "))
            }
            Cause::Told => "from the engine".into(),
            Cause::Game if self.when.is_none() => "an input".into(),
            Cause::Game => "set by the game".into(),
            Cause::Pinned => "pinned by the game".into(),
            Cause::Expired => "expired".into(),
            Cause::Claimed => "settled among the claimants".into(),
            Cause::Cleared => "cleared by the engine".into(),
            Cause::Spawned => "as spawned".into(),
            Cause::Global => "a global".into(),
            Cause::Unwatched => String::from("not known, as the cell was not watched"),
        };
        match self.when {
            Some(Moment { at, .. }) => reason += &format!(" at {}", in_seconds(at)),
            None if self.cause == Cause::Function => reason += " as things stand",
            None => {}
        }
        if let Some(expires) = self.expires {
            reason += &format!(", expires at {}", in_seconds(expires));
        }
        reason
    }

    fn print(
        &self,
        f: &mut fmt::Formatter<'_>,
        depth: usize,
        parent: Option<CellId>,
    ) -> fmt::Result {
        write!(f, "{:1$}", "", depth * 2)?;
        if let Some(cell) = self.cell.filter(|_| self.cell != parent) {
            write!(f, "{cell}'s ")?;
        }
        write!(f, "{} = {}, {}", self.name, in_words(&self.value), self.reason())?;
        if !self.reads.is_empty() {
            write!(f, ", because it read")?;
        }
        for read in &self.reads {
            writeln!(f)?;
            read.print(f, depth + 1, self.cell)?;
        }
        if self.more_reads > 0 {
            write!(f, "\n{:2$}and {} more", "", self.more_reads, depth * 2 + 2)?;
        }
        Ok(())
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.print(f, 0, self.cell)
    }
}
