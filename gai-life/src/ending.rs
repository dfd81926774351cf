//! Finding the end of a universe from its last boards, without keeping anything for each cell.

use crate::universe::{ENDING_PERIODS, MIN_MATCHES};
use crate::{Board, Error, Life};
use std::collections::VecDeque;

/// The newest board, and those that its longest period's matches look back to.
const BOARDS: usize = MIN_MATCHES as usize + 2 * 15 - 1;

/// Steps a [`Life`] until its universe ends: in the generation in which the big bang is over and
/// every cell [is settled](crate::Cell::is_settled). It keeps the last 45 boards.
#[derive(Debug, Default)]
pub struct EndWatch {
    /// Newest first.
    boards: VecDeque<Board>,
    /// The row that was not settled last time, and probably still is not.
    restless_row: usize,
}

impl EndWatch {
    /// Steps at most `generations`, and returns whether it stopped because the universe has ended.
    /// The watch must see every step of the `life`, from its beginning.
    ///
    /// # Errors
    ///
    /// As for [`Life::step`] and [`Life::board`].
    pub fn step(&mut self, life: &mut Life, generations: u64) -> Result<bool, Error> {
        if self.boards.is_empty() {
            self.boards.push_front(life.board()?);
        }
        for _ in 0..generations {
            life.step(1)?;
            self.boards.truncate(BOARDS - 1);
            self.boards.push_front(life.board()?);
            if !life.is_expanding() && self.boards.len() > MIN_MATCHES.into() && self.all_settled()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn all_settled(&mut self) -> bool {
        let (height, words) = (self.boards[0].height(), self.boards[0].row(0).len());
        let mut rows = (self.restless_row..height).chain(0..self.restless_row);
        let restless = rows.find(|&y| (0..words).any(|word| self.settled(y, word) != u64::MAX));
        self.restless_row = restless.unwrap_or(0);
        restless.is_none()
    }

    /// `Cell::is_settled` for 64 cells. Before the beginning, all were dead.
    fn settled(&self, y: usize, word: usize) -> u64 {
        let states: [u64; BOARDS] =
            std::array::from_fn(|ago| self.boards.get(ago).map_or(0, |board| board.row(y)[word]));
        let repeats = |period: u8| {
            let compared = usize::from(MIN_MATCHES + period - 1);
            (0..compared)
                .fold(u64::MAX, |all, ago| all & !(states[ago] ^ states[ago + usize::from(period)]))
        };
        ENDING_PERIODS
            .into_iter()
            .fold(repeats(15) & !repeats(5), |any, period| any | repeats(period))
    }
}
