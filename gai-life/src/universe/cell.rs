//! What a universe knows of one cell. `cell.wgsl` is the same for the GPU.

use std::f64::consts::TAU;

/// The periods that are detected. Without 5, a cell of that period would pass for one of 15.
pub const PERIODS: [u8; 8] = [1, 2, 3, 4, 5, 6, 8, 15];
/// How many matches in a row a period needs before it counts.
pub const MIN_MATCHES: u8 = 16;
/// With 15, the periods of which a universe that has ended is made.
pub(crate) const ENDING_PERIODS: [u8; 4] = [1, 2, 3, 4];
/// The length of a hue. Whole numbers make it the same on every device.
pub(super) const UNIT: i32 = 4096;

/// One cell of a [`Universe`](crate::Universe).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// Its last 32 states. Bit 0 is the present one.
    pub history: u32,
    /// For each of the [`PERIODS`], for how many generations in a row the last `P` states have
    /// equalled the `P` before. It stops at `256 - P`, so the highest is that of the least period.
    pub matches: [u8; 8],
    /// For how many generations it has been dead, up to 255; 0 while it lives.
    pub dead_for: u8,
    pub(super) hue: [i16; 2],
}

impl Cell {
    /// A cell with no past. Its hue winds round the middle of the board, from a start that `tint` picks.
    pub(super) fn new(
        x: usize,
        y: usize,
        (width, height): (usize, usize),
        tint: u64,
        alive: bool,
    ) -> Self {
        let [dx, dy] = [(x, width), (y, height)].map(|(at, side)| at as f64 - (side / 2) as f64);
        let twist = 0.6 * dx.hypot(dy) / (width.min(height) as f64 / 2.0).max(16.0);
        let angle = dy.atan2(dx) + TAU * (twist + (tint % 1000) as f64 * 0.618_034);
        let hue = [angle.cos(), angle.sin()].map(|part| (part * f64::from(UNIT)).round() as i16);
        Self {
            history: alive.into(),
            matches: [0; 8],
            dead_for: if alive { 0 } else { u8::MAX },
            hue,
        }
    }

    /// Whether it is alive.
    pub fn is_alive(&self) -> bool {
        self.history & 1 != 0
    }

    /// Its hue, as a unit vector. A newborn takes the normalised sum of its parents'; where those
    /// all but cancel, it takes that of the first, in reading order.
    pub fn hue(&self) -> [f32; 2] {
        self.hue.map(|part| f32::from(part) / UNIT as f32)
    }

    /// The period with which it oscillates, if it has shown one for long enough. A cell that stays
    /// dead has period 1.
    pub fn period(&self) -> Option<u8> {
        let best = self.matches.into_iter().zip(PERIODS).rev().max_by_key(|&(matches, _)| matches);
        best.filter(|&(matches, _)| matches >= MIN_MATCHES).map(|(_, period)| period)
    }

    /// Whether it stays dead or oscillates with period 1, 2, 3, 4 or 15.
    pub fn is_settled(&self) -> bool {
        let [one, two, three, four, five, _, _, fifteen] =
            self.matches.map(|matches| matches >= MIN_MATCHES);
        one || two || three || four || fifteen && !five
    }

    /// Records the next state.
    #[inline]
    pub(super) fn remember(&mut self, alive: bool) {
        self.history = self.history << 1 | u32::from(alive);
        self.dead_for = if alive { 0 } else { self.dead_for.saturating_add(1) };
        for (matches, period) in self.matches.iter_mut().zip(PERIODS) {
            let repeats = (self.history ^ self.history >> period) & ((1 << period) - 1) == 0;
            *matches = if repeats { (*matches).min(u8::MAX - period) + 1 } else { 0 };
        }
    }
}

/// The hue of a cell that is born to these parents.
pub(super) fn inherit(mut parents: impl Iterator<Item = [i16; 2]> + Clone) -> Option<[i16; 2]> {
    let sum =
        parents.clone().fold([0, 0], |[x, y], [dx, dy]| [x + i32::from(dx), y + i32::from(dy)]);
    match (sum[0] * sum[0] + sum[1] * sum[1]).isqrt() {
        length if length < UNIT / 16 => parents.next(),
        length => Some(sum.map(|part| (part * UNIT / length) as i16)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newborn_takes_the_normalised_sum_or_else_its_first_parents_hue() {
        let (east, south) = ([4096, 0], [0, 4096]);
        assert_eq!(inherit([east, east, south].into_iter()), Some([3663, 1831]));
        assert_eq!(inherit([south, [3547, -2048], [-3547, -2048]].into_iter()), Some(south));
    }
}
