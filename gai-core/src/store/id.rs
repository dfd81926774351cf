//! Cell ids, and the places in storage that they point to.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

const ROW_BITS: u32 = 26;
const GENERATION_BITS: u32 = 26;
const TABLES: usize = 1 << (64 - ROW_BITS - GENERATION_BITS);

pub(crate) const MAX_ROWS: usize = 1 << ROW_BITS;
pub(crate) const MAX_GENERATION: u32 = (1 << GENERATION_BITS) - 1;
/// The last pair of tables is kept for [`CellId::NOBODY`].
pub(crate) const MAX_TYPES: usize = TABLES / 2 - 1;

/// Who spawned a cell. Each cell type has a table for either, so that the game can be given ids on
/// its own thread without racing the functions for rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spawner {
    Game,
    Function,
}

impl Spawner {
    pub const BOTH: [Self; 2] = [Self::Game, Self::Function];

    pub fn table(self, type_index: usize) -> usize {
        type_index * 2 + self as usize
    }

    pub fn of_table(table: usize) -> Self {
        Self::BOTH[table % 2]
    }
}

pub(crate) fn type_of_table(table: usize) -> usize {
    table / 2
}

/// A row of a table. Rows come in blocks of 64, one bit each in a word of a bit set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place(pub u64);

impl Place {
    #[inline(always)]
    pub fn new(table: usize, row: usize) -> Self {
        Self((table as u64) << ROW_BITS | row as u64)
    }

    #[inline(always)]
    pub fn table(self) -> usize {
        (self.0 >> ROW_BITS) as usize
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as usize % MAX_ROWS
    }

    #[inline(always)]
    pub fn word(self) -> usize {
        self.row() / 64
    }

    #[inline(always)]
    pub fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

/// The name of one cell, for as long as it lives.
///
/// An id is never given out twice, so that of a removed cell never reaches another: reading through
/// it gives nothing, and writing to it is dropped. It prints, and travels in JSON, as `1:14v2`: the
/// cell type's number, the [index](Self::index) and the generation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(NonZeroU64);

impl CellId {
    /// What a refused spawn returns. No cell ever has it.
    pub(crate) const NOBODY: Self = Self(NonZeroU64::MAX);

    /// `generation` is 1 to [`MAX_GENERATION`].
    #[inline(always)]
    pub(crate) fn new(place: Place, generation: u32) -> Self {
        let bits = place.0 << GENERATION_BITS | u64::from(generation & MAX_GENERATION);
        // With this fallback, a caller that only wants the place never loads the generation.
        Self(NonZeroU64::new(bits).unwrap_or(NonZeroU64::MIN))
    }

    #[inline(always)]
    pub(crate) fn place(self) -> Place {
        Place(self.0.get() >> GENERATION_BITS)
    }

    #[inline(always)]
    pub(crate) fn generation(self) -> u32 {
        self.0.get() as u32 & MAX_GENERATION
    }

    pub(crate) fn bits(self) -> u64 {
        self.0.get()
    }

    /// A small number for indexing the game's own arrays. No two living cells of one type share it,
    /// but a later cell may reuse that of a removed one.
    #[inline]
    pub fn index(self) -> usize {
        self.place().row() * 2 + self.place().table() % 2
    }

    fn from_parts(type_index: usize, index: usize, generation: u32) -> Option<Self> {
        let fits = type_index < TABLES / 2
            && index / 2 < MAX_ROWS
            && (1..=MAX_GENERATION).contains(&generation);
        fits.then(|| Self::new(Place::new(type_index * 2 + index % 2, index / 2), generation))
    }
}

impl fmt::Display for CellId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}v{}", type_of_table(self.place().table()), self.index(), self.generation())
    }
}

impl fmt::Debug for CellId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for CellId {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (type_index, rest) = text.split_once(':')?;
            let (index, generation) = rest.split_once('v')?;
            Self::from_parts(
                type_index.parse().ok()?,
                index.parse().ok()?,
                generation.parse().ok()?,
            )
        };
        parse().ok_or_else(|| {
            let message = format!("`{text}` is not a cell id, such as `1:14v2`");
            crate::Error::new(crate::ErrorKind::WrongType, message)
        })
    }
}

impl Serialize for CellId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // As text, an id survives JavaScript's numbers and can be the key of a JSON object.
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for CellId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return String::deserialize(deserializer)?.parse().map_err(D::Error::custom);
        }
        let id = Self(NonZeroU64::deserialize(deserializer)?);
        // Generation 0 marks a vacant row, which no id may match.
        if id.generation() == 0 { Err(D::Error::custom("not a cell id")) } else { Ok(id) }
    }
}
