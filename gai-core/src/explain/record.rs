//! Explanations as they are kept: sharing what they have in common.

use super::{Cause, Explanation, Moment};
use crate::codec::{Encoder, Mode};
use crate::eval::Seen;
use crate::rules::ValueId;
use crate::rules::role::Kind;
use crate::store::{Place, SharedValue, State};
use crate::time;
use foldhash::HashMap;
use serde_json::Value as Json;
use std::sync::{Arc, Weak};
use std::time::Duration;

/// A global that takes more bytes than this is not shown.
const MAX_GLOBAL: usize = 256;

pub(super) struct Record {
    /// Without its reads.
    pub node: Explanation,
    /// Only of values whose functions come earlier, so no chain grows from one iteration to the next.
    pub reads: Vec<Arc<Record>>,
}

impl Record {
    /// A column's value as it stands.
    pub fn of(
        state: &State,
        place: Place,
        column: usize,
        cause: Cause,
        when: Option<Moment>,
    ) -> Self {
        let column = &state.tables[place.table()].columns[column];
        let deadline = column.deadlines.get(place.row());
        let is_pinned = deadline.is_some() && column.role.is_computed();
        let mut record =
            Self::bare(state, Some(place), state.schema.values[column.value].key.name, cause, when);
        record.node.value = column.values.shown(place.row());
        record.node.expires = deadline.filter(|&at| at < time::LATEST).map(Duration::from_nanos);
        match (&record.node.cause, column.role) {
            _ if is_pinned => record.node.cause = Cause::Pinned,
            (Cause::Unwatched, Kind::Input | Kind::Question) => record.node.cause = Cause::Game,
            _ => {}
        }
        record
    }

    pub fn bare(
        state: &State,
        place: Option<Place>,
        name: &'static str,
        cause: Cause,
        when: Option<Moment>,
    ) -> Self {
        let (cell, value) = (place.map(|place| state.id_at(place)), Json::Null);
        let node = Explanation {
            cell,
            name,
            value,
            cause,
            when,
            expires: None,
            reads: Vec::new(),
            more_reads: 0,
        };
        Self { node, reads: Vec::new() }
    }

    pub fn without_reads(&self) -> Self {
        Self { node: Explanation { more_reads: 0, ..self.node.clone() }, reads: Vec::new() }
    }
}

impl Moment {
    pub(super) fn of(state: &State) -> Self {
        Self { iteration: state.iteration, at: state.now() }
    }
}

/// The records of globals, which are costly to make and rarely change.
#[derive(Default)]
pub(super) struct Globals(HashMap<ValueId, (Weak<dyn SharedValue>, Arc<Record>)>);

impl Globals {
    /// The record of anything that was seen. `value` makes those of cells' values.
    pub fn record_of(
        &mut self,
        state: &State,
        seen: &Seen,
        value: impl FnOnce(Place, usize) -> Arc<Record>,
    ) -> Arc<Record> {
        match seen {
            Seen::Value { place, column } => value(*place, *column),
            Seen::Global(global) => self.record(state, *global),
            Seen::Fact(name, fact) => {
                let mut record = Record::bare(state, None, name, Cause::Told, None);
                record.node.value = fact.clone();
                Arc::new(record)
            }
        }
    }

    fn record(&mut self, state: &State, value: ValueId) -> Arc<Record> {
        let global = state.globals[value].as_ref().expect("a global has a value");
        let known = self
            .0
            .get(&value)
            .filter(|(old, _)| std::ptr::addr_eq(old.as_ptr(), Arc::as_ptr(global)));
        if let Some((_, record)) = known {
            return record.clone();
        }
        // One that was too large to show once is not encoded again each time that it is replaced.
        let was_large = self.0.get(&value).is_some_and(|(_, old)| old.node.value == "…");
        let raw = (!was_large)
            .then(|| state.encoded_global(value, Encoder::new(Mode::Exact))?.ok())
            .flatten();
        let mut record =
            Record::bare(state, None, state.schema.values[value].key.name, Cause::Global, None);
        record.node.value =
            raw.filter(|raw| raw.0.len() <= MAX_GLOBAL).map_or("…".into(), |raw| raw.to_json());
        self.0.entry(value).insert_entry((Arc::downgrade(global), Arc::new(record))).get().1.clone()
    }
}
