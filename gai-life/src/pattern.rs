//! Patterns: live cells, without a board.

use crate::board::ones;
use crate::{Board, Error, Grid, Rule};

/// The live cells of a file, cropped to their bounding box, with the rule and grid that it names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    /// `None` if there are no live cells.
    pub(crate) cells: Option<Board>,
    pub(crate) rule: Option<Rule>,
    pub(crate) grid: Option<Grid>,
    /// The top left corner of `cells` on `grid`, or 0 without one.
    pub(crate) corner: [i128; 2],
}

impl Pattern {
    /// The most cells that a pattern's bounding box may have: 32,768 squared.
    pub const MAX_CELLS: u64 = 1 << 30;
    /// The most bytes that a pattern file may have, before and after it is unzipped: 512 MiB.
    pub const MAX_BYTES: u64 = 1 << 29;

    /// The width and height of the bounding box; both 0 if there are no live cells.
    pub fn size(&self) -> (usize, usize) {
        self.cells.as_ref().map_or((0, 0), |cells| (cells.width(), cells.height()))
    }

    /// The file's rule, if it names one.
    pub fn rule(&self) -> Option<Rule> {
        self.rule
    }

    /// The board that the file's rule asks for, if any.
    pub fn grid(&self) -> Option<Grid> {
        self.grid
    }

    /// A board with the pattern in its middle. Where it cannot be exactly in the middle, it is half
    /// a cell further left or up.
    ///
    /// # Errors
    ///
    /// If the pattern is larger than the board, and as for [`Board::new`].
    pub fn centred(&self, width: usize, height: usize) -> Result<Board, Error> {
        let board = Board::new(width, height)?;
        let [spare_x, spare_y] = self.measure_spare_cells(&board)?;
        Ok(self.paint(board, spare_x / 2, spare_y / 2))
    }

    /// The board that the file's [`grid`](Self::grid) names, with the live cells where Golly puts
    /// them. A board that was [saved](Board::save) comes back as it was.
    ///
    /// # Errors
    ///
    /// If the file names no grid or has live cells outside it, and as for [`Board::new`].
    pub fn place_on_grid(&self) -> Result<Board, Error> {
        let Grid { width, height, .. } =
            self.grid.ok_or_else(|| Error::Invalid("the pattern names no grid".into()))?;
        let board = Board::new(width, height)?;
        let spare = self.measure_spare_cells(&board)?;
        match self.corner.map(usize::try_from) {
            [Ok(left), Ok(top)] if left <= spare[0] && top <= spare[1] => {
                Ok(self.paint(board, left, top))
            }
            _ => Err(Error::Invalid(format!(
                "the file puts live cells outside its {width}x{height} grid; to centre them, give \
                 the board's size"
            ))),
        }
    }

    /// By how many columns and rows `board` is larger than the pattern.
    fn measure_spare_cells(&self, board: &Board) -> Result<[usize; 2], Error> {
        let ((width, height), board_size) = (self.size(), (board.width(), board.height()));
        let spare = board_size.0.checked_sub(width).zip(board_size.1.checked_sub(height));
        spare.map(Into::into).ok_or_else(|| {
            Error::Invalid(format!(
                "the pattern is {width}x{height}, which is larger than the board, {}x{}",
                board_size.0, board_size.1
            ))
        })
    }

    fn paint(&self, mut board: Board, left: usize, top: usize) -> Board {
        for (y, row) in self.cells.iter().flat_map(Board::rows).enumerate() {
            let to = &mut board.row_mut(top + y)[left / 64..];
            for (index, &word) in row.iter().enumerate().filter(|(_, word)| **word != 0) {
                let shifted = u128::from(word) << (left % 64);
                to[index] |= shifted as u64;
                if let Some(next) = to.get_mut(index + 1) {
                    *next |= (shifted >> 64) as u64;
                }
            }
        }
        board
    }

    pub(crate) fn check_size(width: u128, height: u128) -> Result<(), Error> {
        if width.max(height) <= Board::MAX_SIDE as u128 && width * height <= Self::MAX_CELLS.into()
        {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "the pattern is too large: it spans {width}x{height} cells, and the limit is {}, and {} on a side",
            Self::MAX_CELLS,
            Board::MAX_SIDE
        )))
    }
}

/// The runs of live cells in a row, each as its start and its end.
pub(crate) fn live_runs(row: &[u64]) -> impl Iterator<Item = (usize, usize)> {
    let before = std::iter::once(0).chain(row.iter().map(|word| word >> 63));
    let flips =
        row.iter().chain([&0]).zip(before).map(|(word, before)| word ^ (word << 1 | before));
    let mut flips = ones(flips);
    std::iter::from_fn(move || flips.next().zip(flips.next()))
}
