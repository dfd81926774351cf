//! Sparse sets of cells, and sparse storage by block.

use super::bits::Rows;
use super::id::Place;
use smallvec::SmallVec;

/// A sorted set of cells from any tables. Cells that were spawned together share an entry, so a
/// thousand guards that target one player are woken in sixteen steps.
#[derive(Clone, Default)]
pub(crate) struct CellSet(SmallVec<Entry, 1>);

#[derive(Clone, Copy)]
struct Entry {
    /// The place of bit 0.
    first: Place,
    mask: u64,
}

impl CellSet {
    fn find(&self, place: Place) -> Result<usize, usize> {
        self.0.binary_search_by_key(&(place.0 & !63), |entry| entry.first.0)
    }

    /// Returns whether the cell is new to the set.
    pub fn insert(&mut self, place: Place) -> bool {
        let index = self.find(place).unwrap_or_else(|index| {
            self.0.insert(index, Entry { first: Place(place.0 & !63), mask: 0 });
            index
        });
        let is_new = self.0[index].mask & place.bit() == 0;
        self.0[index].mask |= place.bit();
        is_new
    }

    pub fn remove(&mut self, place: Place) {
        if let Ok(index) = self.find(place) {
            self.0[index].mask &= !place.bit();
            if self.0[index].mask == 0 {
                self.0.remove(index);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The cells, as a table and rows in it.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = (usize, Rows)> + Clone + '_ {
        (self.0.iter())
            .map(|&Entry { first, mask }| (first.table(), Rows { word: first.word(), mask }))
    }

    /// The cells as a mask, if they all lie in one block.
    #[inline]
    pub fn only_block(&self) -> Option<u64> {
        if let [entry] = self.0[..] { Some(entry.mask) } else { None }
    }

    #[inline]
    pub fn places(&self) -> Places<'_> {
        Places::of(&self.0)
    }

    pub fn places_in(&self, table: usize) -> Places<'_> {
        let end = |table: usize| self.0.partition_point(|entry| entry.first.table() < table);
        Places::of(&self.0[end(table)..end(table + 1)])
    }
}

/// The cells of a [`CellSet`], ascending.
#[derive(Clone)]
pub(crate) struct Places<'a> {
    current: Entry,
    later: std::slice::Iter<'a, Entry>,
}

impl<'a> Places<'a> {
    #[inline]
    fn of(entries: &'a [Entry]) -> Self {
        Self { current: Entry { first: Place(0), mask: 0 }, later: entries.iter() }
    }
}

impl Default for Places<'_> {
    fn default() -> Self {
        Self::of(&[])
    }
}

impl Iterator for Places<'_> {
    type Item = Place;

    fn count(self) -> usize {
        self.later.chain([&self.current]).map(|entry| entry.mask.count_ones() as usize).sum()
    }

    #[inline]
    fn next(&mut self) -> Option<Place> {
        if self.current.mask == 0 {
            self.current = *self.later.next()?;
        }
        let Entry { first, mask } = self.current;
        self.current.mask &= mask - 1;
        Some(Place(first.0 + u64::from(mask.trailing_zeros())))
    }
}

/// A `T` for each block of 64 rows that has asked for one.
#[derive(Clone)]
pub(crate) struct Pages<T>(Vec<Option<Box<T>>>);

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pages<T> {
    #[inline]
    pub fn get(&self, word: usize) -> Option<&T> {
        self.0.get(word)?.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self, word: usize) -> Option<&mut T> {
        self.0.get_mut(word)?.as_deref_mut()
    }

    #[inline]
    pub fn entry(&mut self, word: usize) -> &mut Option<Box<T>> {
        if word >= self.0.len() {
            self.0.resize_with(word + 1, || None);
        }
        &mut self.0[word]
    }
}

/// A `T` for each cell of any table, stored only for blocks where one was touched.
#[derive(Default)]
pub(crate) struct PerCell<T>(Vec<Pages<[T; 64]>>);

impl<T: Default> PerCell<T> {
    #[inline]
    pub fn block(&self, table: usize, word: usize) -> Option<&[T; 64]> {
        self.0.get(table)?.get(word)
    }

    #[inline]
    pub fn get(&self, place: Place) -> Option<&T> {
        Some(&self.block(place.table(), place.word())?[place.row() % 64])
    }

    #[inline]
    pub fn entry(&mut self, place: Place) -> &mut T {
        if place.table() >= self.0.len() {
            self.0.resize_with(place.table() + 1, Pages::default);
        }
        let page = self.0[place.table()].entry(place.word());
        let page = page.get_or_insert_with(|| Box::new(std::array::from_fn(|_| T::default())));
        &mut page[place.row() % 64]
    }

    /// The `T`s of some rows, leaving out those that were never stored.
    #[inline]
    pub fn of_rows(&self, table: usize, rows: Rows) -> impl Iterator<Item = &T> {
        let block = self.block(table, rows.word);
        let rows = if block.is_some() { rows } else { rows.only(0) };
        rows.iter().filter_map(move |row| Some(&block?[row % 64]))
    }
}
