//! A universe that grows from a point.

use crate::{Board, Error, Soup, Square};

/// A start in which the board is born ring by ring, from its middle, at one cell a generation.
///
/// It begins in generation -2 as the one cell at (width / 2, height / 2). In generation `g`, the
/// cells at Chebyshev distance `g + 2` get their first state from the soup, those at `g + 1` (the
/// event horizon) hold theirs, and those within `g` follow the rule. Once that is all of them, it is
/// plain Life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BigBang {
    /// Gives each cell its first state.
    pub soup: Soup,
    /// How many columns the board has.
    pub width: usize,
    /// How many rows.
    pub height: usize,
}

impl BigBang {
    /// The generation in which it begins.
    pub const FIRST_GENERATION: i64 = -2;

    /// The first generation in which every cell follows the rule.
    pub fn end(&self) -> i64 {
        (self.width.max(self.height) / 2) as i64
    }

    pub(crate) fn is_expanding_in(&self, generation: i64) -> bool {
        generation < self.end()
    }

    /// The first states of the cells at one distance from the middle. Some are off the board.
    pub(crate) fn ring(&self, distance: i64) -> impl Iterator<Item = (Square, bool)> + '_ {
        let (x, y) = ((self.width / 2) as i64, (self.height / 2) as i64);
        // Leaving out what is far off the board keeps a long, thin one cheap.
        let span = move |middle: i64| -distance.min(middle)..=distance.min(middle);
        let rows = span(x).flat_map(move |dx| [(dx, -distance), (dx, distance)]);
        let rows = rows.take_while(move |_| distance <= y);
        let columns = span(y).flat_map(move |dy| [(-distance, dy), (distance, dy)]);
        let columns = columns.take_while(move |_| distance <= x);
        rows.chain(columns).filter_map(move |(dx, dy)| {
            let (x, y) = (usize::try_from(x + dx).ok()?, usize::try_from(y + dy).ok()?);
            Some((Square { x, y }, self.soup.get(x, y)))
        })
    }
}

/// What a [`Life`](crate::Life) starts from. It converts from either.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Beginning {
    /// These cells, as generation 0.
    Board(Board),
    /// A point, as generation -2.
    BigBang(BigBang),
}

impl Beginning {
    /// The board's width and height.
    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Board(board) => (board.width(), board.height()),
            Self::BigBang(bang) => (bang.width, bang.height),
        }
    }

    pub(crate) fn big_bang(&self) -> Option<BigBang> {
        if let Self::BigBang(bang) = self { Some(*bang) } else { None }
    }

    pub(crate) fn first_generation(&self) -> i64 {
        self.big_bang().map_or(0, |_| BigBang::FIRST_GENERATION)
    }

    pub(crate) fn into_board(self) -> Result<Board, Error> {
        match self {
            Self::Board(board) => Ok(board),
            Self::BigBang(bang) => {
                let mut board = Board::new(bang.width, bang.height)?;
                bang.ring(0).for_each(|(Square { x, y }, alive)| board.set(x, y, alive));
                Ok(board)
            }
        }
    }
}

impl From<Board> for Beginning {
    fn from(board: Board) -> Self {
        Self::Board(board)
    }
}

impl From<BigBang> for Beginning {
    fn from(bang: BigBang) -> Self {
        Self::BigBang(bang)
    }
}
