//! Telling whether two states are the same, and where they are not.

use crate::codec::{self, Encoder, Mode, Raw};
use crate::read_faults::FailedRead;
use crate::rules::{TIMESTAMP, ValueId};
use crate::store::{Column, Table};
use crate::{CellId, State, time};
use serde_json::Value as Json;
use std::fmt;
use std::hash::{BuildHasher, Hasher, RandomState};
use twox_hash::XxHash3_64;

/// How many cells are encoded at a time, which bounds the memory of a checksum.
const CHUNK: usize = 4096;

/// Where two states first differ. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The cell; `None` for something of the whole engine.
    pub cell: Option<CellId>,
    /// The name of the value, deadline or global; or `$iteration`, `$now`, `$seed`, or `$type` for
    /// a cell that only one state has.
    pub name: String,
    /// What this state has, or null if it has no such thing.
    pub here: Json,
    /// What the other has.
    pub there: Json,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)?;
        if let Some(cell) = self.cell {
            write!(f, " of cell {cell}")?;
        }
        write!(f, " is {} here, and {} there", self.here, self.there)
    }
}

/// Comparing, for lockstep and rollback. Both go by the bits of the time, the seed, the globals that
/// are not opaque, and each cell's id, values and deadlines. What waits in a queue is left out.
impl State {
    /// A hash that is the same on every platform, for the same state and rules. The order of a
    /// map or a `HashSet` does not count.
    ///
    /// If a value's `Serialize` fails, that is a [fault](crate::FaultKind::Read), and the result
    /// equals no other checksum.
    pub fn checksum(&self) -> u64 {
        let mut hasher = XxHash3_64::new();
        [self.iteration, self.now, self.seed]
            .iter()
            .for_each(|number| hasher.write(&number.to_le_bytes()));
        (0..self.globals.len())
            .filter_map(|value| self.canonical_global(value))
            .for_each(|raw| hasher.write(&raw.0));
        let mut cells = self.cells().peekable();
        while let Some(first) = cells.peek().map(|cell| cell.place().table()) {
            let chunk = std::iter::from_fn(|| cells.next_if(|cell| cell.place().table() == first));
            let chunk: Vec<_> = chunk.take(CHUNK).collect();
            let rows: Vec<_> = chunk.iter().map(|cell| cell.place().row()).collect();
            hasher.write(
                &chunk.iter().flat_map(|cell| cell.bits().to_le_bytes()).collect::<Vec<_>>(),
            );
            for column in
                self.tables[first].columns.iter().filter(|column| self.is_compared(column))
            {
                hasher.write(&self.canonical_rows(column, &rows).0);
                for (row, deadline) in
                    rows.iter().filter_map(|&row| Some((row as u64, column.deadlines.get(row)?)))
                {
                    hasher.write([row, deadline].map(u64::to_le_bytes).as_flattened());
                }
            }
        }
        hasher.finish()
    }

    /// The first thing that differs: of the whole engine, and then by cell. Within a cell, the
    /// values come in the order of their declaration, so a cause tends to come before its effects.
    pub fn first_difference(&self, other: &State) -> Option<Difference> {
        let difference = |name: &str, here: Json, there: Json| Difference {
            cell: None,
            name: name.into(),
            here,
            there,
        };
        let numbers = [
            ("$iteration", self.iteration, other.iteration),
            ("$now", self.now, other.now),
            ("$seed", self.seed, other.seed),
        ];
        if let Some(&(name, here, there)) = numbers.iter().find(|(_, here, there)| here != there) {
            let show = if name == "$now" { time::to_json } else { Json::from };
            return Some(difference(name, show(here), show(there)));
        }
        for def in self.schema.values.iter().chain(&other.schema.values) {
            let [here, there] = [self, other]
                .map(|state| state.canonical_global(state.schema.by_hash.get(def.key.hash)?));
            if here != there {
                return Some(difference(def.key.name, shown(here), shown(there)));
            }
        }
        let cells: std::collections::BTreeSet<_> = self.cells().chain(other.cells()).collect();
        cells.into_iter().find_map(|cell| {
            let (name, here, there) = self.cell_difference(other, cell)?;
            Some(Difference { cell: Some(cell), name, here, there })
        })
    }

    fn cell_difference(&self, other: &State, cell: CellId) -> Option<(String, Json, Json)> {
        let [here, there] =
            [self, other].map(|state| state.cell_type(cell).map(|cell_type| cell_type.name()));
        if here != there {
            return Some(("$type".into(), here.into(), there.into()));
        }
        let (row, table) =
            (cell.place().row(), |state: &'_ State| cell.place().table().min(state.tables.len()));
        let keys = [self, other].into_iter().flat_map(|state| {
            state.tables[table(state)]
                .columns
                .iter()
                .filter(|column| state.is_compared(column))
                .map(|column| state.schema.values[column.value].key)
        });
        keys.into_iter().find_map(|key| {
            let columns =
                [self, other].map(|state| column(state, &state.tables[table(state)], key.hash));
            let [here, there] = [(self, columns[0]), (other, columns[1])]
                .map(|(state, column)| Some(state.canonical_rows(column?, &[row])));
            if here != there {
                let [here, there] = [here, there].map(|rows| match shown(rows) {
                    Json::Array(mut rows) => rows.swap_remove(0),
                    failure => failure,
                });
                return Some((key.name.into(), here, there));
            }
            let [here, there] = columns.map(|column| column?.deadlines.get(row));
            let show = |deadline: Option<u64>| deadline.map_or(Json::Null, time::to_json);
            (here != there).then(|| (format!("{}{TIMESTAMP}", key.name), show(here), show(there)))
        })
    }

    /// Who asks a question, and what it has superseded, only decides what goes to and from the game,
    /// as a queue does. Format 1 has neither.
    fn is_compared(&self, column: &Column) -> bool {
        self.schema
            .questions
            .iter()
            .all(|def| def.askers != column.value && def.superseded != Some(column.value))
    }

    fn canonical_global(&self, value: ValueId) -> Option<Raw> {
        let encoded = self.encoded_global(value, Encoder::sorting(Mode::Exact))?;
        Some(encoded.unwrap_or_else(|error| self.encode_failure(value, &error)))
    }

    fn canonical_rows(&self, column: &Column, rows: &[usize]) -> Raw {
        Raw::written(Encoder::sorting(Mode::Exact), |encoder| column.values.encode(rows, encoder))
            .unwrap_or_else(|error| self.encode_failure(column.value, &error))
    }

    /// Reports a value that cannot be serialised, and returns bytes that equal no others, as nothing
    /// shows it to equal another value.
    #[cold]
    fn encode_failure(&self, value: ValueId, error: &codec::Error) -> Raw {
        let cause = format!("it cannot be serialised, so it cannot be compared: {error}");
        let text = format!("{cause} ({:016x})", RandomState::new().hash_one(()));
        self.read_faults.add(self.schema.values[value].key.name, FailedRead::Unserializable(cause));
        Raw::of(&text).unwrap_or_default()
    }
}

fn column<'a>(state: &State, table: &'a Table, key_hash: u64) -> Option<&'a Column> {
    table.column(state.schema.by_hash.get(key_hash)?)
}

fn shown(raw: Option<Raw>) -> Json {
    raw.map_or(Json::Null, |raw| raw.to_json())
}
