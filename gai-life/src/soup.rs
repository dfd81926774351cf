//! Random boards.

use crate::{Board, Error};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

/// How many binary digits of the density count.
const DIGITS: u32 = 24;

/// Random cells, each of which depends only on the seed, the density and its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    seed: u64,
    /// The density times 2 to the [`DIGITS`].
    share: u32,
}

impl Soup {
    /// A soup in which a cell is alive with the chance `density`.
    ///
    /// # Errors
    ///
    /// If `density` is not from 0 to 1.
    pub fn new(seed: u64, density: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::Invalid(format!(
                "the density is {density}, but must be from 0 to 1"
            )));
        }
        let seed = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Ok(Self { seed, share: (density * f64::from(1 << DIGITS)).round() as u32 })
    }

    /// Whether a cell is alive.
    pub fn get(&self, x: usize, y: usize) -> bool {
        self.word(x / 64, y) >> (x % 64) & 1 != 0
    }

    /// The top left corner of the soup, as a board.
    ///
    /// # Errors
    ///
    /// As for [`Board::new`].
    pub fn board(&self, width: usize, height: usize) -> Result<Board, Error> {
        let mut board = Board::new(width, height)?;
        (0..height).for_each(|y| board.set_row(y, (0..).map(|word| self.word(word, y))));
        Ok(board)
    }

    /// Rolls 64 cells at once. Each digit of the density, from the last, halves the chance so far,
    /// and adds a half if it is 1.
    fn word(&self, word: usize, y: usize) -> u64 {
        if self.share >> DIGITS != 0 {
            return u64::MAX;
        }
        let mut rng =
            Xoshiro256PlusPlus::seed_from_u64(self.seed ^ ((y as u64) << 32 | word as u64));
        (self.share.trailing_zeros()..DIGITS).fold(0, |cells, digit| {
            match self.share >> digit & 1 {
                0 => cells & rng.next_u64(),
                _ => cells | rng.next_u64(),
            }
        })
    }
}
