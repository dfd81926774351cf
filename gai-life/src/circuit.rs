//! A generation as logic gates, which step every bit of a word at once.
//!
//! The gates are generic over the word: the CPU runs them on SIMD vectors, and the GPU back end runs
//! them once on a type that writes them down as WGSL.

use crate::Rule;
use std::ops::{BitAnd, BitOr, BitXor, Not};

pub(crate) trait Word:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// A full adder. A word with gates of three inputs can do it in two.
    #[inline(always)]
    fn add(a: Self, b: Self, c: Self) -> Sum<Self> {
        Sum::of(a, b, c)
    }
}

/// A number from 0 to 3, for each bit.
#[derive(Clone, Copy)]
pub(crate) struct Sum<W> {
    pub ones: W,
    pub twos: W,
}

/// A row of cells, summed along itself. Each row is summed once, and serves three.
#[derive(Clone, Copy)]
pub(crate) struct Row<W> {
    pub cells: W,
    /// Of each cell's left and right neighbours.
    pub sides: Sum<W>,
    /// Of those and the cell.
    pub three: Sum<W>,
}

impl<W: Word> Row<W> {
    #[inline(always)]
    pub fn new(left: W, cells: W, right: W) -> Self {
        Self {
            cells,
            sides: Sum { ones: left ^ right, twos: left & right },
            three: W::add(left, right, cells),
        }
    }
}

impl<W: Word> Sum<W> {
    /// A full adder, in gates of two inputs.
    #[inline(always)]
    pub fn of(a: W, b: W, c: W) -> Self {
        Self { ones: a ^ b ^ c, twos: a & b | (a ^ b) & c }
    }
}

/// Gives the next state of a row, from the sums of the rows above and below it.
pub(crate) trait Circuit<W>: Copy {
    fn next(&self, above: Sum<W>, row: Row<W>, below: Sum<W>) -> W;
}

/// Life in few gates of two inputs.
#[derive(Clone, Copy)]
pub(crate) struct BinaryLife;

impl<W: Word> Circuit<W> for BinaryLife {
    #[inline(always)]
    fn next(&self, above: Sum<W>, row: Row<W>, below: Sum<W>) -> W {
        let low = W::add(above.ones, row.sides.ones, below.ones);
        // Two or three neighbours: exactly one of the four twos is set.
        let (a, b, c, d) = (above.twos, row.sides.twos, below.twos, low.twos);
        (a ^ b ^ (c ^ d)) & !(a & b | c & d) & (low.ones | row.cells)
    }
}

/// Life in few gates of three inputs, which AVX-512 and GPUs have. It does not need `sides`.
#[derive(Clone, Copy)]
pub(crate) struct TernaryLife;

impl<W: Word> Circuit<W> for TernaryLife {
    #[inline(always)]
    fn next(&self, above: Sum<W>, row: Row<W>, below: Sum<W>) -> W {
        let (low, high) = nine(above, row, below);
        // With the cell itself, the sum must be 3, or 4 if the cell is alive.
        let two_to_five = high.twos ^ (high.ones | low.twos);
        two_to_five & !(low.ones ^ high.ones ^ low.twos) & (low.ones | row.cells)
    }
}

/// The sum of all nine cells, as `low` plus twice `high`.
#[inline(always)]
fn nine<W: Word>(above: Sum<W>, row: Row<W>, below: Sum<W>) -> (Sum<W>, Sum<W>) {
    (W::add(above.ones, row.three.ones, below.ones), W::add(above.twos, row.three.twos, below.twos))
}

/// Any rule, as a polynomial over the cell and the low three bits of the sum of nine.
///
/// Those bits cannot tell eight neighbours from none. A rule that can needs `EIGHT`, which corrects
/// for it.
#[derive(Clone, Copy)]
pub(crate) struct AnyRule<W, const EIGHT: bool> {
    /// For each product of the inputs, all ones if it is a term. Bit 0 of the index is the cell.
    terms: [W; 16],
    birth_differs: W,
    survival_differs: W,
}

pub(crate) fn tells_eight_from_none(rule: Rule) -> bool {
    [false, true].into_iter().any(|alive| rule.next(alive, 8) != rule.next(alive, 0))
}

impl<W: Word, const EIGHT: bool> AnyRule<W, EIGHT> {
    #[inline(always)]
    pub fn new(rule: Rule, zeros: W) -> Self {
        let fill = |set: bool| if set { !zeros } else { zeros };
        let mut terms: [bool; 16] = std::array::from_fn(|index| {
            let (alive, sum) = (index % 2, index / 2);
            rule.next(alive == 1, (sum + 8 - alive) % 8)
        });
        // The Möbius transform turns a truth table into its polynomial.
        for input in [1, 2, 4, 8] {
            (0..16)
                .filter(|index| index & input != 0)
                .for_each(|index| terms[index] ^= terms[index ^ input]);
        }
        let differs = |alive| fill(rule.next(alive, 8) != rule.next(alive, 0));
        Self {
            terms: terms.map(fill),
            birth_differs: differs(false),
            survival_differs: differs(true),
        }
    }
}

impl<W: Word, const EIGHT: bool> Circuit<W> for AnyRule<W, EIGHT> {
    #[inline(always)]
    fn next(&self, above: Sum<W>, row: Row<W>, below: Sum<W>) -> W {
        let (low, high) = nine(above, row, below);
        let carry = low.twos & high.ones;
        let (cell, ones, twos, fours) =
            (row.cells, low.ones, low.twos ^ high.ones, high.twos ^ carry);
        let t = &self.terms;
        // The constant term is B0, which no rule has.
        let first = cell & t[1] ^ ones & (t[2] ^ cell & t[3]);
        let second = t[4] ^ cell & t[5] ^ ones & (t[6] ^ cell & t[7]);
        let third = t[8] ^ cell & t[9] ^ ones & (t[10] ^ cell & t[11]);
        let fourth = t[12] ^ cell & t[13] ^ ones & (t[14] ^ cell & t[15]);
        let next = first ^ twos & second ^ fours & (third ^ twos & fourth);
        if !EIGHT {
            return next;
        }
        // A sum of 8 with a dead cell, or of 9.
        next ^ high.twos & carry & (!cell & self.birth_differs | ones & self.survival_differs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Word for bool {}

    /// Tries all 512 neighbourhoods.
    fn assert_follows(circuit: impl Circuit<bool>, rule: Rule) {
        for cells in 0..512_u32 {
            let [above, row, below] = [0, 3, 6].map(|at| {
                let [left, cell, right] = [0, 1, 2].map(|x| cells >> (at + x) & 1 != 0);
                Row::new(left, cell, right)
            });
            let expected =
                rule.next(row.cells, cells.count_ones() as usize - usize::from(row.cells));
            assert_eq!(
                circuit.next(above.three, row, below.three),
                expected,
                "{rule}: {cells:09b}"
            );
        }
    }

    #[test]
    fn every_circuit_follows_its_rule() {
        assert_follows(BinaryLife, Rule::LIFE);
        assert_follows(TernaryLife, Rule::LIFE);
        let digits = |set: u32| {
            String::from_iter((0..9).filter(|n| set >> n & 1 != 0).map(|n| n.to_string()))
        };
        for number in (0..1 << 17).step_by(37) {
            let rule =
                format!("B{}/S{}", digits(number >> 9 << 1), digits(number % 512)).parse().unwrap();
            assert_follows(AnyRule::<_, true>::new(rule, false), rule);
            if !tells_eight_from_none(rule) {
                assert_follows(AnyRule::<_, false>::new(rule, false), rule);
            }
        }
    }
}
