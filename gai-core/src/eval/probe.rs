//! What the tactics need of a [`Cell`], beyond what users get.

use super::Cell;
use super::reads::{Salt, Source};
use super::watchers::Watched;
use crate::store::{Place, State, Store};
use crate::tactics::Region;
use crate::time::Nanos;

impl<'a> Cell<'a> {
    /// The store, whose reading nobody watches.
    #[inline]
    pub(crate) fn store(&self) -> &'a Store {
        self.run.world.store
    }

    #[inline]
    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// How many cells the function runs for, in its own cell's table.
    pub(crate) fn peers(&self) -> usize {
        self.run.world.state.tables[self.reader.table()].len
    }

    /// Repeats the run at the next think, and gives the place of the function's own cell.
    pub(crate) fn at_every_think(&self) -> (&'a State, Place) {
        self.run_again();
        (self.run.world.state, self.reader)
    }

    /// Repeats the run at the first think that is not before `moment`.
    #[inline]
    pub(crate) fn wake_at(&self, moment: Nanos) {
        self.run.notes.alarms.borrow_mut().push((moment, self.reader));
    }

    pub(crate) fn depend_on(&self, source: Source) {
        self.run.depend_on(source, self.reader);
    }

    pub(crate) fn watch_region(&self, region: Region) {
        self.run.notes.watched.borrow_mut().push((Watched::Region(region), self.reader));
    }

    /// The living cell at `place`, whose changes repeat the run.
    #[inline]
    pub(crate) fn reach_far(&self, place: Place) -> Cell<'a> {
        self.run.watch(place, self.reader);
        self.glance_at(place)
    }

    /// The living cell at `place`, for a run that will be repeated anyway.
    #[inline]
    pub(crate) fn glance_at(&self, place: Place) -> Cell<'a> {
        Cell { place, salt: Salt::FAR, ..*self }
    }
}
