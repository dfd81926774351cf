//! One value of every cell in a table.

use super::bits::{RowSet, Rows};
use super::deadlines::Deadlines;
use super::erased::{AnySlice, Concrete, Erased};
use crate::Value;
use crate::codec::{self, Conversion, Encoder, Raw};
use crate::rules::ValueId;
use crate::rules::role::Kind;
use serde::Serializer;
use serde_json::Value as Json;

pub(crate) struct Column {
    pub value: ValueId,
    pub role: Kind,
    pub values: Erased<dyn Values>,
    pub deadlines: Deadlines,
    /// The rows that were written, and whose readers have yet to be woken.
    pub written: RowSet,
    /// The rows that changed in the last iteration.
    pub changed: RowSet,
    /// The rows whose deadline changed since a snapshot was last made.
    pub retimed: RowSet,
    /// The rows with a timed write that their cell, which is between turns, has yet to see. It is
    /// grown on demand.
    pub unseen: RowSet,
}

impl Column {
    pub fn new(value: ValueId, role: Kind, empty: &dyn Values) -> Self {
        Self {
            value,
            role,
            values: empty.empty_like(),
            deadlines: Deadlines::default(),
            written: RowSet::default(),
            changed: RowSet::default(),
            retimed: RowSet::default(),
            unseen: RowSet::default(),
        }
    }

    #[inline]
    pub fn rows<T: Value>(&self) -> Option<&[T]> {
        Some(&self.values.downcast::<Typed<T>>()?.rows)
    }

    #[inline]
    pub fn rows_mut<T: Value>(&mut self) -> Option<&mut Vec<T>> {
        Some(&mut self.values.downcast_mut::<Typed<T>>()?.rows)
    }
}

/// What can be done with a column's values without knowing their type.
pub(crate) trait Values: Concrete + Send + Sync {
    /// A column of the same type and default, without rows.
    fn empty_like(&self) -> Erased<dyn Values>;
    fn grow(&mut self, rows: usize);
    /// Puts back the default.
    fn reset(&mut self, rows: Rows);
    fn slice(&self) -> AnySlice<'_>;
    fn to_json(&self, row: usize) -> serde_json::Result<Json>;
    /// For people to read.
    fn shown(&self, row: usize) -> Json;
    fn is_default(&self, row: usize) -> bool;
    /// Writes some rows as an array.
    fn encode(&self, rows: &[usize], encoder: &mut Encoder) -> Result<(), codec::Error>;
    /// Reads an array into some rows. A row whose item is not of this type keeps its value.
    fn decode(&mut self, rows: &[usize], raw: &Raw) -> Result<Conversion, codec::Error>;
    /// Copies some rows from `source`, unless it has another type. Returns whether it did.
    fn copy_if_same_type(&mut self, source: &Erased<dyn Values>, rows: &[usize]) -> bool;
    /// Copies a column of the same type.
    fn copy_all(&mut self, source: &Erased<dyn Values>);
    /// Copies some rows from a column of the same type and length.
    #[cfg(feature = "runner")]
    fn copy_rows(&mut self, source: &Erased<dyn Values>, rows: &RowSet);
}

/// Vacant rows hold the default, so a spawn touches no column.
pub(crate) struct Typed<T> {
    pub rows: Vec<T>,
    pub default: T,
}

impl<T> Typed<T> {
    pub fn new(default: T) -> Self {
        Self { rows: Vec::new(), default }
    }
}

impl<T: Value> Values for Typed<T> {
    fn empty_like(&self) -> Erased<dyn Values> {
        Erased::new(Box::new(Self::new(self.default.clone())))
    }

    fn grow(&mut self, rows: usize) {
        self.rows.resize(rows, self.default.clone());
    }

    fn reset(&mut self, rows: Rows) {
        rows.iter().for_each(|row| self.rows[row] = self.default.clone());
    }

    fn slice(&self) -> AnySlice<'_> {
        AnySlice::new(&self.rows)
    }

    fn to_json(&self, row: usize) -> serde_json::Result<Json> {
        serde_json::to_value(&self.rows[row])
    }

    fn shown(&self, row: usize) -> Json {
        Raw::of(&self.rows[row])
            .map_or_else(|error| format!("({error})").into(), |raw| raw.to_json())
    }

    fn is_default(&self, row: usize) -> bool {
        !codec::differs(&self.rows[row], &self.default)
    }

    fn encode(&self, rows: &[usize], encoder: &mut Encoder) -> Result<(), codec::Error> {
        encoder.collect_seq(rows.iter().map(|&row| &self.rows[row]))
    }

    fn decode(&mut self, rows: &[usize], raw: &Raw) -> Result<Conversion, codec::Error> {
        let conversion = raw.convert_each(|index, value| {
            if let Some(&row) = rows.get(index) {
                self.rows[row] = value;
            }
        })?;
        let count = conversion.item_count;
        let wrong = || {
            serde::de::Error::custom(format_args!("it has {count} values for {} cells", rows.len()))
        };
        (count == rows.len()).then_some(conversion).ok_or_else(wrong)
    }

    fn copy_if_same_type(&mut self, source: &Erased<dyn Values>, rows: &[usize]) -> bool {
        let Some(source) = source.downcast::<Self>() else { return false };
        rows.iter().for_each(|&row| self.rows[row].clone_from(&source.rows[row]));
        true
    }

    fn copy_all(&mut self, source: &Erased<dyn Values>) {
        self.rows.clone_from(&source.downcast::<Self>().expect("the same column").rows);
    }

    #[cfg(feature = "runner")]
    fn copy_rows(&mut self, source: &Erased<dyn Values>, rows: &RowSet) {
        let source = &source.downcast::<Self>().expect("the same column").rows;
        for rows in rows.iter() {
            // Plain data is quicker to copy by the block than to pick out.
            if !std::mem::needs_drop::<T>()
                && rows.mask.count_ones() as usize * 16 > size_of::<T>() * 8
            {
                let block = rows.word * 64..rows.word * 64 + 64;
                self.rows[block.clone()].clone_from_slice(&source[block]);
            } else {
                rows.iter().for_each(|row| self.rows[row].clone_from(&source[row]));
            }
        }
    }
}

/// Stores `value` unless it equals what is there, and returns whether it did.
///
/// Keeping the old one of two equal values, such as `0.0` and `-0.0`, is what makes a skipped
/// reader and one that runs again agree to the bit.
#[inline(always)]
pub(crate) fn put<T: Value>(slot: &mut T, value: T) -> bool {
    let differs = codec::differs(slot, &value);
    if !std::mem::needs_drop::<T>() && size_of::<T>() <= 8 {
        // Whether an answer changes is a coin toss, so pick what to store rather than branch.
        *slot = std::hint::select_unpredictable(differs, value, slot.clone());
    } else if differs {
        *slot = value;
    }
    differs
}
