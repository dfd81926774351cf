//! The cells of one type and spawner, a column for each value.

use super::bits::{RowSet, Rows};
use super::column::Column;
use super::id::{CellId, Place};
use crate::rules::{Schema, TypeDef, ValueId};

pub(crate) struct Table {
    /// For each row, the generation of its cell, or 0 if it is vacant.
    pub generations: Vec<u32>,
    pub alive: Vec<u64>,
    pub len: usize,
    pub columns: Vec<Column>,
    /// For each value, its place in `columns`, or a number past the end.
    column_of: Box<[u32]>,
    /// The rows whose cell came or went, and whose readers have yet to be woken.
    pub replaced: RowSet,
    /// The rows whose cell came or went in the last iteration.
    pub changed: RowSet,
    /// The rows of removed cells that still hold their values.
    pub unburied: RowSet,
    /// The sum of `len` over all iterations.
    pub cell_iterations: u64,
}

impl Table {
    pub fn new(schema: &Schema, def: &TypeDef) -> Self {
        let mut column_of = vec![u32::MAX; schema.values.len()];
        let columns = def.columns.iter().zip(0..).map(|(column, index)| {
            column_of[column.value] = index;
            Column::new(column.value, schema.values[column.value].key.role, &*column.empty)
        });
        Self {
            generations: Vec::new(),
            alive: Vec::new(),
            len: 0,
            columns: columns.collect(),
            column_of: column_of.into(),
            replaced: RowSet::default(),
            changed: RowSet::default(),
            unburied: RowSet::default(),
            cell_iterations: 0,
        }
    }

    /// How many blocks of 64 rows there are.
    #[inline]
    pub fn words(&self) -> usize {
        self.alive.len()
    }

    /// For a snapshot, which needs none of the marks of change.
    pub fn grow_contents(&mut self, words: usize) {
        self.generations.resize(words * 64, 0);
        self.alive.resize(words, 0);
        self.columns.iter_mut().for_each(|column| column.values.grow(words * 64));
    }

    pub fn grow(&mut self, words: usize) {
        self.grow_contents(words);
        for Column { written, changed, retimed, .. } in &mut self.columns {
            [written, changed, retimed].into_iter().for_each(|marks| marks.grow(words));
        }
        self.replaced.grow(words);
        self.changed.grow(words);
        self.unburied.grow(words);
    }

    #[inline]
    pub fn column_index(&self, value: ValueId) -> usize {
        self.column_of[value] as usize
    }

    #[inline]
    pub fn column(&self, value: ValueId) -> Option<&Column> {
        self.columns.get(self.column_index(value))
    }

    /// The column of a value that this table is known to have.
    #[inline]
    pub fn column_mut(&mut self, value: ValueId) -> &mut Column {
        &mut self.columns[self.column_of[value] as usize]
    }

    /// Whether `id`, which is of this table, is alive.
    #[inline]
    pub fn holds(&self, id: CellId) -> bool {
        self.generations.get(id.place().row()) == Some(&id.generation())
    }

    /// The id of the living cell at a place in this table.
    #[inline]
    pub fn id_at(&self, place: Place) -> CellId {
        CellId::new(place, self.generations[place.row()])
    }

    /// Whether the living cell at a place has yet to be seen by an iteration.
    pub fn is_new(&self, place: Place) -> bool {
        self.replaced.word(place.word()) & place.bit() != 0
    }

    /// Whether a row holds a cell, living or unburied.
    pub fn is_in_use(&self, row: usize) -> bool {
        let Rows { word, mask } = Rows::one(row);
        word < self.words() && (self.alive[word] | self.unburied.word(word)) & mask != 0
    }

    /// Whether the game has changed it since the last iteration.
    pub fn has_pending_writes(&self) -> bool {
        !self.replaced.is_empty() || self.columns.iter().any(|column| !column.written.is_empty())
    }

    /// The living rows in which a column does not hold its default.
    pub fn rows_with_news(&self, column: usize) -> RowSet {
        let mut found = RowSet::default();
        found.grow(self.words());
        let rows = self
            .living()
            .flat_map(Rows::iter)
            .filter(|&row| !self.columns[column].values.is_default(row));
        rows.for_each(|row| found.add(Rows::one(row)));
        found
    }

    pub fn living(&self) -> impl Iterator<Item = Rows> + '_ {
        self.alive.iter().enumerate().map(|(word, &mask)| Rows { word, mask })
    }

    #[inline]
    pub fn occupy(&mut self, id: CellId) {
        let rows = Rows::one(id.place().row());
        if rows.word >= self.words() {
            self.grow(rows.word + 1);
        }
        self.generations[id.place().row()] = id.generation();
        self.alive[rows.word] |= rows.mask;
        self.len += 1;
        self.replaced.add(rows);
    }

    #[inline]
    pub fn vacate(&mut self, row: usize) {
        let rows = Rows::one(row);
        self.generations[row] = 0;
        self.alive[rows.word] &= !rows.mask;
        self.len -= 1;
        self.replaced.add(rows);
        self.unburied.add(rows);
    }
}
