//! How an engine runs, as opposed to what it decides.

use super::Rules;
use crate::store::MAX_ROWS;
#[cfg(feature = "threads")]
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub seed: u64,
    pub cell_limit: usize,
    pub queue_limit: usize,
    pub run_everything: bool,
    pub check_purity: bool,
    #[cfg(feature = "threads")]
    pub threads: usize,
    #[cfg(feature = "threads")]
    pub split_above: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            cell_limit: 1 << 24,
            queue_limit: 1 << 20,
            run_everything: false,
            check_purity: cfg!(debug_assertions),
            #[cfg(feature = "threads")]
            threads: 1,
            #[cfg(feature = "threads")]
            split_above: Duration::from_micros(300),
        }
    }
}

impl Settings {
    pub fn problems(&self) -> Vec<String> {
        let ranges = [
            ("cell_limit", self.cell_limit, 0..=MAX_ROWS),
            ("queue_limit", self.queue_limit, 1..=u32::MAX as usize),
            #[cfg(feature = "threads")]
            ("threads", self.threads, 1..=1024),
        ];
        let wrong = ranges.into_iter().filter(|(_, value, range)| !range.contains(value));
        wrong
            .map(|(name, value, range)| {
                format!("`{name}` is {value}, but must be {} to {}", range.start(), range.end())
            })
            .collect()
    }
}

/// Settings. Only the seed and the limits can affect what pure functions decide.
impl Rules {
    /// The seed of every [random stream](crate::Cell::rng). The default is 0.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.settings.seed = seed;
        self
    }

    /// How many cells may live at once; further spawns are faults. The default is 16,777,216, and
    /// the most is 67,108,864.
    pub fn cell_limit(&mut self, cells: usize) -> &mut Self {
        self.settings.cell_limit = cells;
        self
    }

    /// How many events of one key may wait for the game, and how many messages or answers of one
    /// key for an iteration or for a cell. Further ones are dropped, which is a fault. The default
    /// is 1,048,576.
    pub fn queue_limit(&mut self, items: usize) -> &mut Self {
        self.settings.queue_limit = items;
        self
    }

    /// Runs every function on every cell in every iteration. That is only slower, unless a function
    /// is not pure.
    pub fn run_everything(&mut self, on: bool) -> &mut Self {
        self.settings.run_everything = on;
        self
    }

    /// Re-runs each function on a few skipped cells in every iteration, and reports a fault if its
    /// answer moved. The default is on in debug builds and off in release builds.
    pub fn check_purity(&mut self, on: bool) -> &mut Self {
        self.settings.check_purity = on;
        self
    }

    /// How many threads run functions, from 1 to 1,024. The default, 1, starts none.
    #[cfg(feature = "threads")]
    pub fn threads(&mut self, threads: usize) -> &mut Self {
        self.settings.threads = threads;
        self
    }

    /// A function is split over the [threads](Self::threads) when, going by its last iteration, it
    /// would take longer than this on one. The default is 300 µs.
    #[cfg(feature = "threads")]
    pub fn split_above(&mut self, work: Duration) -> &mut Self {
        self.settings.split_above = work;
        self
    }
}
