//! Values that only one call may acquire in an iteration, such as a cooldown.

use super::Cell;
use crate::store::Place;
use foldhash::HashSet;

/// A cell, and the hash of one of its keys.
type Resource = (Place, u64);

/// The resources that the finished sweeps of this iteration have acquired.
pub(super) type Acquired = HashSet<Resource>;

/// Those that one worker has acquired in the current sweep.
#[derive(Default)]
pub(super) struct Acquisitions {
    resources: Acquired,
    /// In call order, each with the cell whose run acquired it.
    log: Vec<(Place, Resource)>,
}

impl Acquisitions {
    /// Releases what the latest run, that of `reader`, has acquired.
    pub fn drop_last_run(&mut self, reader: Place) {
        while let Some((_, resource)) = self.log.pop_if(|(owner, _)| *owner == reader) {
            self.resources.remove(&resource);
        }
    }

    #[inline]
    pub fn move_to(&mut self, acquired: &mut Acquired) {
        if !self.log.is_empty() {
            acquired.extend(self.resources.drain());
            self.log.clear();
        }
    }

    #[cfg(feature = "threads")]
    pub fn iter(&self) -> impl Iterator<Item = Resource> {
        self.log.iter().map(|&(_, resource)| resource)
    }
}

impl Cell<'_> {
    /// Returns whether this is the iteration's first call for this cell and `key_hash`, in the order
    /// of function, running cell and call. The run is repeated.
    pub(crate) fn try_acquire(&self, key_hash: u64) -> bool {
        self.run_again();
        let (resource, own) =
            ((self.place, key_hash), &mut *self.run.notes.acquisitions.borrow_mut());
        let is_first =
            !self.run.world.acquired.contains(&resource) && own.resources.insert(resource);
        own.log.extend(is_first.then_some((self.reader, resource)));
        is_first
    }
}
