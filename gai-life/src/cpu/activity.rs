//! Which tiles a pass can skip.
//!
//! A tile that the last pass left as it was is the same in both buffers, so skipping it costs
//! nothing. That is right if nothing is alive around it, or if its neighbours were left as they were
//! too: then it repeats with the length of that pass, as still lifes and blinkers do.

use super::layout::Layout;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tile {
    /// Whether it may differ between the buffers.
    pub changed: bool,
    /// Whether it may have a live cell.
    pub occupied: bool,
}

impl Tile {
    pub const EMPTY: Self = Self { changed: false, occupied: false };
    pub const EDITED: Self = Self { changed: true, occupied: true };
}

pub(super) struct Activity {
    /// Band by band.
    pub tiles: Vec<Tile>,
    /// For each tile, whether this pass steps it.
    pub due: Vec<bool>,
    /// The generations in the last pass.
    period: usize,
}

impl Activity {
    pub fn new(layout: &Layout) -> Self {
        let count = layout.bands.len() * layout.columns.len();
        Self { tiles: vec![Tile::EMPTY; count], due: vec![false; count], period: 1 }
    }

    /// Works out `due` for a pass, and returns how many tiles are.
    pub fn plan(&mut self, layout: &Layout, generations: usize) -> usize {
        let repeats = generations.is_multiple_of(std::mem::replace(&mut self.period, generations));
        let (bands, columns) = (layout.bands.len(), layout.columns.len());
        let around = |at: usize, count: usize| [(at + count - 1) % count, at, (at + 1) % count];
        self.due.fill(false);
        for (index, tile) in self.tiles.iter().enumerate() {
            if tile.changed || tile.occupied && !repeats {
                for band in around(index / columns, bands) {
                    for column in around(index % columns, columns) {
                        self.due[band * columns + column] = true;
                    }
                }
            }
        }
        self.due.iter().filter(|&&due| due).count()
    }
}
