//! A rectangle of cells, a bit each.

use crate::Error;
use std::fmt;

/// A square of a board. `x` grows rightwards and `y` downwards, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    /// Its column.
    pub x: usize,
    /// Its row.
    pub y: usize,
}

/// What lies beyond a board's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edges {
    /// The opposite edge. On a torus under three cells across, all eight offsets still count.
    #[default]
    Torus,
    /// Cells that are always dead.
    Dead,
}

impl Edges {
    /// The squares round one, in reading order.
    pub(crate) fn neighbours(
        self,
        of: Square,
        (width, height): (usize, usize),
    ) -> impl Iterator<Item = Square> + Clone {
        let along = move |at: usize, offset: isize, side: usize| match self {
            Self::Torus => Some((at + side).wrapping_add_signed(offset) % side),
            Self::Dead => at.checked_add_signed(offset).filter(|&at| at < side),
        };
        let offsets = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        offsets.into_iter().filter_map(move |(dx, dy)| {
            Some(Square { x: along(of.x, dx, width)?, y: along(of.y, dy, height)? })
        })
    }
}

/// A rectangle of cells, each dead or alive. It prints as rows of `.` and `O`.
#[derive(Clone, PartialEq, Eq)]
pub struct Board {
    width: usize,
    height: usize,
    /// Row by row, each starting a word. The bits past a row's end are 0.
    words: Vec<u64>,
}

impl Board {
    /// The most cells that a board may have on one side.
    pub const MAX_SIDE: usize = 1 << 24;
    /// The most cells that a board may have in all: 131,072 squared.
    pub const MAX_CELLS: u64 = 1 << 34;

    /// A board of dead cells.
    ///
    /// # Errors
    ///
    /// If a side is 0, or the size is beyond the limits above, or there is not enough memory.
    pub fn new(width: usize, height: usize) -> Result<Self, Error> {
        if width == 0 || height == 0 {
            return Err(Error::Invalid(format!(
                "a board cannot be {width}x{height}: the least is 1x1"
            )));
        }
        if width.max(height) > Self::MAX_SIDE || width as u64 * height as u64 > Self::MAX_CELLS {
            return Err(Error::TooLarge(format!(
                "a board of {width}x{height} is too large: the limit is {} cells, and {} on a side",
                Self::MAX_CELLS,
                Self::MAX_SIDE
            )));
        }
        Ok(Self { width, height, words: zeroed(width.div_ceil(64).saturating_mul(height))? })
    }

    /// How many columns it has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many rows it has.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Whether a cell is alive. One off the board is not.
    pub fn get(&self, x: usize, y: usize) -> bool {
        x < self.width && y < self.height && self.row(y)[x / 64] >> (x % 64) & 1 != 0
    }

    /// Sets a cell. One off the board is left alone.
    pub fn set(&mut self, x: usize, y: usize, alive: bool) {
        if x < self.width && y < self.height {
            set_bit(self.row_mut(y), x, alive);
        }
    }

    /// How many cells are alive.
    pub fn population(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The live cells, row by row.
    pub fn live_cells(&self) -> impl Iterator<Item = Square> + '_ {
        self.rows()
            .enumerate()
            .flat_map(|(y, row)| ones(row.iter().copied()).map(move |x| Square { x, y }))
    }

    /// The rows, from the top. Cell `x` is bit `x % 64` of word `x / 64`, and bits past the end are 0.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        self.words.chunks_exact(self.width.div_ceil(64))
    }

    /// The cells that differ from those of a board of the same size, row by row.
    pub(crate) fn differences(&self, other: &Self) -> Vec<Square> {
        let rows = self.rows().zip(other.rows()).enumerate();
        rows.flat_map(|(y, (a, b))| differing(a, b).map(move |x| Square { x, y })).collect()
    }

    pub(crate) fn row(&self, y: usize) -> &[u64] {
        let words = self.width.div_ceil(64);
        &self.words[y * words..][..words]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, y: usize) -> &mut [u64] {
        let words = self.width.div_ceil(64);
        &mut self.words[y * words..][..words]
    }

    /// Fills a row from the start of `words`, whatever they hold past its end.
    pub(crate) fn set_row(&mut self, y: usize, words: impl IntoIterator<Item = u64>) {
        let last = last_word_mask(self.width);
        let row = self.row_mut(y);
        // Storing only what differs leaves the untouched pages of a sparse board unallocated.
        row.iter_mut()
            .zip(words)
            .filter(|(old, new)| **old != *new)
            .for_each(|(old, new)| *old = new);
        if let Some(word) = row.last_mut().filter(|word| **word & !last != 0) {
            *word &= last;
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = vec![b'\n'; self.width + 1];
        self.rows().try_for_each(|row| {
            line[..self.width].fill(b'.');
            ones(row.iter().copied()).for_each(|x| line[x] = b'O');
            f.write_str(str::from_utf8(&line).map_err(|_| fmt::Error)?)
        })
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({}x{}, {} alive)", self.width, self.height, self.population())
    }
}

/// Zeroes that take no memory until they are written.
pub(crate) fn zeroed(words: usize) -> Result<Vec<u64>, Error> {
    bytemuck::allocation::try_zeroed_vec(words).map_err(|()| {
        Error::TooLarge(format!("there is no memory for {} MiB of cells", words >> 17))
    })
}

/// The bits of a row's last word that are cells.
pub(crate) fn last_word_mask(width: usize) -> u64 {
    u64::MAX >> (width.wrapping_neg() % 64)
}

pub(crate) fn set_bit(row: &mut [u64], x: usize, alive: bool) {
    row[x / 64] = row[x / 64] & !(1 << (x % 64)) | u64::from(alive) << (x % 64);
}

/// The positions of the set bits of a row.
#[inline]
pub(crate) fn ones(row: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    row.enumerate().flat_map(|(index, word)| {
        let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
        rest.take_while(|&word| word != 0)
            .map(move |word| index * 64 + word.trailing_zeros() as usize)
    })
}

/// The positions at which two rows differ.
#[inline]
pub(crate) fn differing(a: &[u64], b: &[u64]) -> impl Iterator<Item = usize> {
    ones(a.iter().zip(b).map(|(a, b)| a ^ b))
}
