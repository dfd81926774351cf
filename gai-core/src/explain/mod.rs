//! Answering "why did it do that?".

mod explanation;
pub(crate) mod readable;
mod record;
mod tree;
mod trial;
mod watch;

pub use explanation::{Author, Cause, Explanation, Moment};
pub use trial::Trial;
pub(crate) use watch::{Reads, Stage, Watch};

use crate::store::Table;
use crate::{CellId, Engine, Error, ErrorKind};
use tree::Tree;
use watch::Past;

/// Explaining. None of this changes what the engine decides, and it costs nothing until a cell is
/// watched.
impl Engine {
    /// From now on, records what a cell's functions read and who writes to it, for the last 256
    /// changes of each value. The history outlives the cell, until [`unwatch`](Self::unwatch).
    pub fn watch(&mut self, cell: CellId) {
        #[cfg(feature = "inspect")]
        self.tap.iter_mut().for_each(|tap| tap.watches.leave_to_game(cell));
        self.evaluator.watch(&self.store, cell);
    }

    /// Stops watching a cell, and forgets its history.
    pub fn unwatch(&mut self, cell: CellId) {
        self.evaluator.unwatch(cell);
    }

    /// Why a value is what it is. `value` is a key, or the name of a value or of an
    /// [`act`](crate::On::act) function.
    ///
    /// For a watched cell, the tree tells what really happened. For any other, there or in the tree,
    /// functions are run afresh, without effect, and it cannot tell who wrote a value or when.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # const GUARD: CellType = CellType::new("guard");
    /// # const HEALTH: Input<u8> = Input::new("health");
    /// # const FLEE: Output<bool> = Output::new("flee");
    /// # let mut rules = Rules::new();
    /// # rules.on(GUARD).value(HEALTH, 100).define(FLEE, |guard| guard.get(HEALTH) < 30);
    /// # let mut engine = rules.build()?;
    /// let guard = engine.spawn(GUARD).id();
    /// engine.watch(guard);
    /// engine.set(guard, HEALTH, 20);
    /// engine.step(std::time::Duration::from_secs(2))?;
    /// assert_eq!(
    ///     engine.explain(guard, FLEE)?.to_string(),
    ///     "flee = true, decided at 2.0 s, because it read\n  health = 20, set by the game at 2.0 s"
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the cell is gone and was not watched, or has no such value.
    pub fn explain(&self, cell: CellId, value: impl AsRef<str>) -> Result<Explanation, Error> {
        let name = value.as_ref();
        let recorded = self.evaluator.watched().and_then(|watch| watch.latest(cell, name));
        let present = self.table_of(cell).and_then(|table| {
            let (column, _) = self.schema.column_named(cell.place().table(), name).ok()?;
            Some(table.columns[column].values.shown(cell.place().row()))
        });
        if let Some(record) =
            recorded.filter(|record| present.is_none_or(|present| present == record.node.value))
        {
            // What the game has written since is no reason for what has already been decided.
            let mut tree = Tree::new(self, !self.tables.iter().any(Table::has_pending_writes));
            tree.renewals = self.evaluator.watched();
            return Ok(tree.grow(record));
        }
        let mut tree = Tree::new(self, true);
        let record = tree.afresh(cell, name).ok_or_else(|| self.unknown(cell, name))?;
        Ok(tree.grow(&record))
    }

    /// The remembered changes of one value of a watched cell, oldest first, without their reads.
    ///
    /// # Errors
    ///
    /// If the cell is not watched, or has no such value.
    pub fn history(&self, cell: CellId, value: impl AsRef<str>) -> Result<Vec<Explanation>, Error> {
        Ok(self
            .past(cell, value.as_ref())?
            .changes
            .iter()
            .map(|change| change.without_reads().node)
            .collect())
    }

    /// Why a watched cell's value was what it was after an earlier iteration: the tree of its last
    /// change by then.
    ///
    /// # Errors
    ///
    /// If the cell is not watched, or has no such value, or its history does not go back that far.
    pub fn explain_at(
        &self,
        cell: CellId,
        value: impl AsRef<str>,
        iteration: u64,
    ) -> Result<Explanation, Error> {
        let (name, past) = (value.as_ref(), self.past(cell, value.as_ref())?);
        let change = past
            .changes
            .iter()
            .rfind(|change| change.node.when.is_none_or(|when| when.iteration <= iteration));
        let forgotten = || {
            Error::new(
                ErrorKind::NotWatched,
                format!("the history of `{name}` does not go back to iteration {iteration}"),
            )
        };
        Ok(Tree::new(self, false).grow(change.ok_or_else(forgotten)?))
    }

    fn past(&self, cell: CellId, name: &str) -> Result<&Past, Error> {
        let not_watched = || {
            Error::new(
                ErrorKind::NotWatched,
                format!("cell {cell} has no history, as it is not watched"),
            )
        };
        let values = self
            .evaluator
            .watched()
            .and_then(|watch| watch.cells.get(&cell))
            .ok_or_else(not_watched)?;
        values.get(name).ok_or_else(|| {
            Error::unknown(&format!("cell {cell} has no history of"), name, values.keys().copied())
        })
    }

    fn unknown(&self, cell: CellId, name: &str) -> Error {
        let unexplained = || {
            Error::new(ErrorKind::UnknownName, format!("`{name}` is a deadline; explain its value"))
        };
        self.get_json(cell, name).err().unwrap_or_else(unexplained)
    }
}
