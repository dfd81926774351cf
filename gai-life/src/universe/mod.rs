//! Life with a memory: each cell has a hue, a history and a period, from which pictures are drawn.

mod cell;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gpu")]
mod gpu_painter;
mod paint;
mod view;

pub(crate) use cell::ENDING_PERIODS;
pub use cell::{Cell, MIN_MATCHES, PERIODS};
pub use cpu::CpuUniverse;
#[cfg(feature = "gpu")]
pub use gpu::GpuUniverse;
pub use view::{Layer, Picture, Tone, View};

use crate::{Board, Error};

/// The most cells that a universe may have: 8,192 squared. Each takes 16 bytes, or 28 on a GPU.
pub const MAX_UNIVERSE_CELLS: usize = 1 << 26;

/// What was counted in one generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Census {
    /// Which generation.
    pub generation: i64,
    /// How many cells were alive.
    pub population: u64,
    /// Whether the big bang was over, and every cell [was settled](Cell::is_settled).
    pub has_ended: bool,
}

/// A board whose cells remember their past. [`CpuUniverse`] and `GpuUniverse` have the same cells
/// to the bit, and the same pictures but for rounding.
///
/// Every method fails if a GPU does.
pub trait Universe {
    /// The generation that it is in.
    fn generation(&self) -> i64;

    /// Steps, and returns the census of each new generation.
    fn step(&mut self, generations: u32) -> Result<Vec<Census>, Error>;

    /// A copy of who is alive.
    fn board(&self) -> Result<Board, Error>;

    /// A copy of the cells, row by row.
    fn cells(&self) -> Result<Vec<Cell>, Error>;

    /// Draws it. This also fails if the view does not [pass its check](View::check).
    fn picture(&mut self, view: &View) -> Result<Picture, Error>;
}

fn check_size((width, height): (usize, usize)) -> Result<(), Error> {
    if width.saturating_mul(height) > MAX_UNIVERSE_CELLS {
        return Err(Error::TooLarge(format!(
            "a board of {width}x{height} is too large to draw: the limit is {MAX_UNIVERSE_CELLS} cells"
        )));
    }
    Ok(())
}

/// The cells of a board that has just begun.
fn first_cells(board: &Board, tint: u64) -> Vec<Cell> {
    use rayon::prelude::*;
    let size @ (width, height) = (board.width(), board.height());
    let cell = |i| Cell::new(i % width, i / width, size, tint, board.get(i % width, i / width));
    (0..width * height).into_par_iter().map(cell).collect()
}
