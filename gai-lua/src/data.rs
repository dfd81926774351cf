//! The type of a value that only a script declares.

use gai_core::glam::Vec3;
use gai_core::{CellId, Group};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

/// Any value of a script. It is the type of the answers, messages, events and claims that Rust has
/// not [shared](crate::Shared), so the game reads one with a key such as `Output::<Data>::new("x")`.
///
/// Numbers are equal if their bits are, so NaN is equal to itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Data {
    /// `nil`.
    #[default]
    Nil,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(String),
    /// A table with the keys 1 to n, or an empty one.
    List(Vec<Data>),
    /// A vector.
    Vector {
        /// Its coordinates.
        #[serde(rename = "$vector")]
        at: Vec3,
    },
    /// A cell.
    Cell {
        /// Its id.
        #[serde(rename = "$cell")]
        id: CellId,
    },
    /// A group.
    Group {
        /// Its name.
        #[serde(rename = "$group")]
        group: Group,
    },
    /// A table whose keys are strings, none of which starts with `$`.
    Table(BTreeMap<String, Data>),
}

/// What equality and hashing go by.
#[derive(PartialEq, Hash)]
enum Bits<'a> {
    Nil,
    Bool(bool),
    Number(u64),
    Text(&'a str),
    List(&'a [Data]),
    Vector([u32; 3]),
    Cell(CellId),
    Group(Group),
    Table(&'a BTreeMap<String, Data>),
}

impl Data {
    fn bits(&self) -> Bits<'_> {
        // Adding 0 turns -0 into 0.
        match self {
            Self::Nil => Bits::Nil,
            Self::Bool(value) => Bits::Bool(*value),
            Self::Number(number) => Bits::Number((number + 0.0).to_bits()),
            Self::Text(text) => Bits::Text(text),
            Self::List(items) => Bits::List(items),
            Self::Vector { at } => Bits::Vector((at + 0.0).to_array().map(f32::to_bits)),
            Self::Cell { id } => Bits::Cell(*id),
            Self::Group { group } => Bits::Group(*group),
            Self::Table(entries) => Bits::Table(entries),
        }
    }
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Data {}

impl Hash for Data {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

impl From<bool> for Data {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Data {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
