//! What loading had to change, to fit a save to today's rules.

use std::fmt;

pub(crate) const UNKNOWN: &str = "the rules no longer have it";
pub(crate) const MISSING: &str = "the save does not have it";
pub(crate) const DORMANT: &str = "it was dormant";
/// An entry is merged with an equal one among this many of the latest.
const MERGE_WINDOW: usize = 1024;

/// Everything in a save that did not go into today's rules as it was. It prints a line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "it lists what was dropped or defaulted"]
pub struct LoadReport(Vec<Adjustment>);

/// One entry of a [`LoadReport`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adjustment {
    /// What was done.
    pub kind: AdjustmentKind,
    /// The name of the value or the cell type.
    pub name: String,
    /// For a value of cells, their type.
    pub cell_type: Option<String>,
    /// How many cells, events or messages it concerns; 1 for a global.
    pub count: usize,
    /// Why.
    pub reason: String,
}

/// What loading did about a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AdjustmentKind {
    /// The save has nothing that fits, so the rules' default was taken.
    Defaulted,
    /// The rules have no place for what the save has.
    Dropped,
    /// It was found under an [old name](crate::Rules::renamed).
    Renamed,
    /// An opaque global, which no save holds, stays as the engine had it.
    Kept,
    /// It was kept, but its new type lost precision, a field or an item.
    Converted,
    /// It was kept, but its role has changed.
    Reassigned,
    /// A hot reload had dropped it, and it has come back with its declaration.
    Restored,
}

impl LoadReport {
    /// Whether the save fitted exactly.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The entries.
    pub fn iter(&self) -> std::slice::Iter<'_, Adjustment> {
        self.0.iter()
    }

    /// Adds the entries of `later`.
    pub(crate) fn append(&mut self, later: Self) {
        for Adjustment { kind, name, cell_type, count, reason } in later.0 {
            self.add(kind, &name, cell_type.as_deref(), count, reason);
        }
    }

    /// Reports each entry in which data was lost as a fault of `kind`.
    #[cfg(feature = "runner")]
    pub(crate) fn add_losses_to(self, faults: &mut crate::Faults, kind: crate::FaultKind) {
        for Adjustment { name, count, reason, .. } in self.0.into_iter().filter(|entry| {
            matches!(entry.kind, AdjustmentKind::Dropped | AdjustmentKind::Converted)
        }) {
            faults.report(kind, crate::rules::intern(&name), None, count as u64, || reason);
        }
    }

    pub(crate) fn add(
        &mut self,
        kind: AdjustmentKind,
        name: &str,
        cell_type: Option<&str>,
        count: usize,
        reason: impl fmt::Display,
    ) {
        let (name, cell_type) = (name.to_owned(), cell_type.map(str::to_owned));
        let is_same = |old: &&mut Adjustment| {
            (old.kind, &old.name, &old.cell_type) == (kind, &name, &cell_type)
        };
        match self.0.iter_mut().rev().take(MERGE_WINDOW).find(is_same) {
            Some(old) => old.count += count,
            None => {
                self.0.push(Adjustment { kind, name, cell_type, count, reason: reason.to_string() })
            }
        }
    }
}

impl<'a> IntoIterator for &'a LoadReport {
    type Item = &'a Adjustment;
    type IntoIter = std::slice::Iter<'a, Adjustment>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Adjustment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", format!("{:?}", self.kind).to_lowercase(), self.name)?;
        match &self.cell_type {
            Some(cell_type) => write!(f, " in {} of the `{cell_type}` cells", self.count)?,
            None if self.count > 1 => write!(f, " ({} of them)", self.count)?,
            None => {}
        }
        write!(f, ": {}", self.reason)
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Adjustment::to_string).collect::<Vec<_>>().join("\n"))
    }
}
