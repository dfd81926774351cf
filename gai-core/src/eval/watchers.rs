//! Who has looked where by a far route, from which no link or ref leads back.

use crate::store::{CellSet, Place};
use crate::tactics::Region;
use foldhash::HashMap;
use glam::DVec3;

/// The record is never smaller than this when it is rebuilt.
const SLACK: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Watched {
    Cell(Place),
    Region(Region),
}

/// For each cell or region, the cells of one table for which one function may have looked at it.
///
/// Pairs are only added, since one that no longer holds costs no more than a needless run. When
/// they have piled up, all are dropped, and the readers run once more to leave the true ones.
#[derive(Default)]
pub(super) struct Watchers {
    readers: HashMap<Watched, CellSet>,
    /// Those of the regions.
    scales: Vec<i16>,
    pairs: usize,
    /// How many pairs there were after the last rebuild; `None` while one is under way.
    true_pairs: Option<usize>,
    /// How many more runs the rebuild takes. Cells that take turns spread it over iterations.
    pub runs_owed: u64,
}

impl Watchers {
    pub fn add(&mut self, watched: Watched, reader: Place) {
        self.pairs += usize::from(self.readers.entry(watched).or_default().insert(reader));
        if let Watched::Region(Region { scale, .. }) = watched
            && !self.scales.contains(&scale)
        {
            self.scales.push(scale);
        }
    }

    #[inline]
    pub fn of(&self, cell: Place) -> Option<&CellSet> {
        self.readers.get(&Watched::Cell(cell))
    }

    /// Those who may have searched where `point` is.
    pub fn near(&self, point: DVec3) -> impl Iterator<Item = &CellSet> {
        self.scales
            .iter()
            .filter_map(move |&scale| self.readers.get(&Watched::Region(Region::at(scale, point))))
    }

    /// Call it after a sweep. If it returns true, every far reader must run again.
    #[inline]
    pub fn drop_if_bloated(&mut self, runs: u64) -> bool {
        self.runs_owed = self.runs_owed.saturating_sub(runs);
        let bloated = self.runs_owed == 0
            && self.pairs > 0
            && self.pairs > *self.true_pairs.get_or_insert(self.pairs) * 4 + SLACK;
        if bloated {
            *self = Self::default();
        }
        bloated
    }
}
