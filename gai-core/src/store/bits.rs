//! Sets of rows, as bits.

/// The positions of the set bits of `mask`, ascending.
#[inline(always)]
pub(crate) fn ones(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let position = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            position
        })
    })
}

/// Some of the 64 rows that start at row `word * 64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rows {
    pub word: usize,
    pub mask: u64,
}

impl Rows {
    #[inline(always)]
    pub fn one(row: usize) -> Self {
        Self { word: row / 64, mask: 1 << (row % 64) }
    }

    #[inline(always)]
    pub fn only(self, mask: u64) -> Self {
        Self { word: self.word, mask: self.mask & mask }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        ones(self.mask).map(move |bit| self.word * 64 + bit)
    }
}

/// A set of rows with two levels of summary, so that walking a few rows of a million is cheap.
#[derive(Clone, Default)]
pub(crate) struct RowSet {
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
    /// A bit for each run of `1 << shift` summary words that may not all be zero.
    top: u64,
    shift: u32,
}

impl RowSet {
    #[inline]
    pub fn grow(&mut self, words: usize) {
        if words != self.words.len() {
            self.resize(words);
        }
    }

    fn resize(&mut self, words: usize) {
        self.words.resize(words, 0);
        let shift = words.div_ceil(64 * 64).next_power_of_two().ilog2();
        self.summary.resize(words.div_ceil(64).next_multiple_of(1 << shift), 0);
        if shift != std::mem::replace(&mut self.shift, shift) {
            let runs = self.summary.chunks(1 << shift).enumerate();
            let used = runs.filter(|(_, run)| run.iter().any(|&summary| summary != 0));
            self.top = used.fold(0, |top, (bit, _)| top | 1 << bit);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.top == 0
    }

    #[inline(always)]
    pub fn word(&self, word: usize) -> u64 {
        self.words[word]
    }

    #[inline(always)]
    pub fn add(&mut self, Rows { word, mask }: Rows) {
        self.words[word] |= mask;
        self.summary[word / 64] |= u64::from(mask != 0) << (word % 64);
        self.top |= u64::from(mask != 0) << ((word / 64) >> self.shift);
    }

    /// Adds many, faster if they ascend.
    #[inline]
    pub fn extend(&mut self, all: impl IntoIterator<Item = Rows>) {
        let Self { words, summary, top, shift } = self;
        let words = &mut words[..];
        let mut summarise = |high: usize, used: u64| {
            if used != 0 {
                summary[high] |= used;
                *top |= 1 << (high >> *shift);
            }
        };
        let (high, used) = all.into_iter().fold((0, 0), |(high, mut used), Rows { word, mask }| {
            words[word] |= mask;
            if word / 64 != high {
                summarise(high, std::mem::take(&mut used));
            }
            (word / 64, used | u64::from(mask != 0) << (word % 64))
        });
        summarise(high, used);
    }

    /// Removes the lowest row, and returns it.
    #[inline]
    pub fn pop_first(&mut self) -> Option<usize> {
        let row = self.iter().next()?.iter().next()?;
        self.take(Rows::one(row));
        Some(row)
    }

    /// Removes those of `rows` that it holds, and returns them.
    #[inline]
    pub fn take(&mut self, rows: Rows) -> Rows {
        let Some(word) = self.words.get_mut(rows.word) else { return rows.only(0) };
        let taken = rows.only(*word);
        *word &= !rows.mask;
        if *word == 0 && taken.mask != 0 {
            self.summary[rows.word / 64] &= !(1 << (rows.word % 64));
            let run = (rows.word / 64) >> self.shift;
            if self.summary[run << self.shift..(run + 1) << self.shift]
                .iter()
                .all(|&high| high == 0)
            {
                self.top &= !(1 << run);
            }
        }
        taken
    }

    /// Adds the rows of `other`, growing to its size.
    #[cfg(feature = "runner")]
    pub fn add_all(&mut self, other: &RowSet) {
        if !other.is_empty() {
            self.grow(other.words.len());
            self.extend(other.iter());
        }
    }

    /// The words that hold rows, ascending.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Rows> + '_ {
        let summary = summary_words(self.top, self.shift);
        let words = summary.flat_map(|word| Rows { word, mask: self.summary[word] }.iter());
        words.map(|word| Rows { word, mask: self.words[word] })
    }

    /// Empties the set through `take`, ascending.
    #[inline]
    pub fn drain(&mut self, mut take: impl FnMut(Rows)) {
        if self.is_empty() {
            return;
        }
        summary_words(std::mem::take(&mut self.top), self.shift).for_each(|high| {
            for word in (Rows { word: high, mask: std::mem::take(&mut self.summary[high]) }).iter()
            {
                take(Rows { word, mask: std::mem::take(&mut self.words[word]) });
            }
        });
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.is_empty() {
            return;
        }
        for high in summary_words(std::mem::take(&mut self.top), self.shift) {
            let used = Rows { word: high, mask: std::mem::take(&mut self.summary[high]) };
            // Picking out more words than that takes longer than wiping them all.
            if used.mask.count_ones() > 8 {
                self.words[high * 64..][..=used.mask.ilog2() as usize].fill(0);
            } else {
                used.iter().for_each(|word| self.words[word] = 0);
            }
        }
    }
}

#[inline(always)]
fn summary_words(top: u64, shift: u32) -> impl Iterator<Item = usize> {
    ones(top).flat_map(move |bit| bit << shift..(bit + 1) << shift)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_keeps_its_rows_as_it_grows_past_each_level() {
        let (mut set, mut added) = (RowSet::default(), Vec::new());
        for words in [1, 2, 64, 65, 4096, 4097, 8193, 70_001] {
            set.grow(words);
            added.push(Rows::one(words * 64 - 1));
            set.add(Rows::one(words * 64 - 1));
            assert_eq!(set.iter().collect::<Vec<_>>(), added);
        }
        let mut copy = set.clone();
        copy.extend((0..200).rev().map(|word| Rows { word, mask: word as u64 % 3 }));
        assert_eq!(copy.iter().filter(|rows| rows.word < 200).count(), 135);
        copy.clear();
        assert!(copy.is_empty() && copy.words.iter().chain(&copy.summary).all(|&word| word == 0));
        let mut drained = Vec::new();
        set.drain(|rows| drained.push(rows));
        assert!(drained == added && set.is_empty() && set.iter().count() == 0);
    }
}
