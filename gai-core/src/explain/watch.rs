//! The history of watched cells, written as the iteration goes.

use super::record::{Globals, Record};
use super::{Author, Cause, Moment};
use crate::CellId;
use crate::eval::Seen;
use crate::rules::role::Kind;
use crate::rules::{Schema, ValueId};
use crate::store::{Place, State};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// How many changes of each value a watched cell remembers.
const HISTORY: usize = 256;
const MAX_READS: usize = 64;
const MAX_AUTHORS: usize = 8;

#[derive(Default)]
pub(crate) struct Watch {
    /// A removed cell keeps its history.
    pub(super) cells: BTreeMap<CellId, BTreeMap<&'static str, Past>>,
    globals: Globals,
    /// Who has written to the watched cells in this iteration.
    authors: BTreeMap<(Place, ValueId), VecDeque<Author>>,
}

/// One value of one cell.
pub(super) struct Past {
    pub changes: VecDeque<Arc<Record>>,
    /// The last change, or a later run or write that left the value as it was.
    pub latest: Arc<Record>,
}

/// The points of an iteration at which changes are looked for, each with its own likely cause.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Intake,
    Expiry,
    Claims,
    Commit,
}

impl Watch {
    /// Returns whether the cell, which is alive, was not watched before.
    pub fn add(&mut self, state: &State, cell: CellId) -> bool {
        if self.cells.contains_key(&cell) {
            return false;
        }
        let table = &state.tables[cell.place().table()];
        let cause = if table.is_new(cell.place()) { Cause::Spawned } else { Cause::Unwatched };
        for column in 0..table.columns.len() {
            self.keep(cell, Record::of(state, cell.place(), column, cause.clone(), None));
        }
        true
    }

    /// Returns whether any cell is left.
    pub fn remove(&mut self, cell: CellId) -> bool {
        self.cells.remove(&cell);
        !self.cells.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = CellId> {
        self.cells.keys().copied()
    }

    /// The places of the living watched cells, ascending.
    pub fn places(&self, state: &State) -> Vec<Place> {
        self.all().filter(|&cell| state.contains(cell)).map(CellId::place).collect()
    }

    /// Takes note of a write that is about to land.
    pub fn written(&mut self, place: Place, value: ValueId, author: Author) {
        let authors = self.authors.entry((place, value)).or_default();
        if authors.len() == MAX_AUTHORS {
            authors.pop_front();
        }
        authors.push_back(author);
    }

    /// Records whatever has changed since the last look.
    pub fn look(&mut self, state: &State, stage: Stage) {
        for place in self.places(state) {
            let (cell, table) = (state.id_at(place), &state.tables[place.table()]);
            for (index, column) in table.columns.iter().enumerate() {
                let authors = self.authors.remove(&(place, column.value));
                let touched = column.written.word(place.word())
                    | column.changed.word(place.word())
                    | column.retimed.word(place.word());
                if authors.is_none() && (touched & place.bit() == 0 || column.role == Kind::Part) {
                    continue;
                }
                let is_renewal = authors.is_some();
                let cause = match (authors, stage, column.role) {
                    (Some(by), ..) => Cause::Written { by: by.into() },
                    (_, Stage::Intake, _) => Cause::Game,
                    (_, Stage::Expiry, _) => Cause::Expired,
                    (_, _, Kind::Claim) => Cause::Claimed,
                    _ => Cause::Cleared,
                };
                let mut record = Record::of(state, place, index, cause, Some(Moment::of(state)));
                let old = &self.cells[&cell][record.node.name].latest.node;
                let is_released = old.cause == Cause::Pinned && record.node.cause != Cause::Pinned;
                let is_pinned = old.cause != Cause::Pinned && record.node.cause == Cause::Pinned;
                let differs =
                    (&old.value, old.expires) != (&record.node.value, record.node.expires);
                if is_renewal || is_released || is_pinned || differs {
                    if record.node.cause == Cause::Claimed {
                        record.reads.extend(
                            self.latest(cell, &format!("{}$bids", record.node.name)).cloned(),
                        );
                    }
                    self.keep(cell, record);
                }
            }
        }
        self.authors.clear();
    }

    /// What a run has read, to be called before its answer is stored.
    pub fn reads(&mut self, state: &State, function: usize, seen: &[Seen]) -> Reads {
        let (shown, more) = distinct(seen);
        let Self { cells, globals, .. } = self;
        let value = |place, column| {
            let fresh = Record::of(state, place, column, Cause::Unwatched, None);
            let known =
                cells.get(&state.id_at(place)).and_then(|values| values.get(fresh.node.name));
            match known
                .map(|past| &past.latest)
                .filter(|known| known.node.value == fresh.node.value)
            {
                Some(known) if comes_before(&state.schema, place, column, function) => {
                    known.clone()
                }
                Some(known) => Arc::new(known.without_reads()),
                None => Arc::new(fresh),
            }
        };
        let records = shown.into_iter().map(|seen| globals.record_of(state, seen, value));
        Reads { records: records.collect(), more }
    }

    /// Records a run whose answer has been stored.
    pub fn ran(
        &mut self,
        state: &State,
        function: usize,
        place: Place,
        failed: bool,
        reads: Reads,
    ) {
        let (def, when) = (&state.schema.functions[function], Some(Moment::of(state)));
        let cause = if failed { Cause::Failed } else { Cause::Function };
        let mut record = match def
            .value
            .and_then(|value| state.schema.type_of(place.table()).column_of(value))
        {
            Some(column) => Record::of(state, place, column, cause, when),
            None => Record::bare(state, Some(place), def.name, cause, when),
        };
        (record.reads, record.node.more_reads) = (reads.records, reads.more);
        let cell = state.id_at(place);
        // An update that passes a value through has not decided it.
        let old = self.latest(cell, record.node.name).map(|old| &old.node);
        let is_update =
            def.value.is_some_and(|value| state.schema.values[value].key.role.is_stored());
        let was_given = |cause: &Cause| matches!(cause, Cause::Written { .. } | Cause::Game);
        if failed
            || !is_update
            || !old.is_some_and(|old| old.value == record.node.value && was_given(&old.cause))
        {
            self.keep(cell, record);
        }
    }

    pub(super) fn latest(&self, cell: CellId, name: &str) -> Option<&Arc<Record>> {
        Some(&self.cells.get(&cell)?.get(name)?.latest)
    }

    fn keep(&mut self, cell: CellId, record: Record) {
        let (name, record) = (record.node.name, Arc::new(record));
        let new = || Past { changes: VecDeque::new(), latest: record.clone() };
        let past = self.cells.entry(cell).or_default().entry(name).or_insert_with(new);
        match past.changes.back_mut() {
            // A reason is better than none for the value that the cell had when the watch began.
            Some(last)
                if last.node.value == record.node.value
                    && last.node.when.is_none()
                    && record.node.cause == Cause::Function =>
            {
                *last = record.clone();
            }
            Some(last) if last.node.value == record.node.value => {}
            _ => past.changes.push_back(record.clone()),
        }
        if past.changes.len() > HISTORY {
            past.changes.pop_front();
        }
        past.latest = record;
    }
}

/// What one run read.
pub(crate) struct Reads {
    records: Vec<Arc<Record>>,
    more: usize,
}

/// The first reads of each value, and how many more there were.
pub(super) fn distinct(seen: &[Seen]) -> (Vec<&Seen>, usize) {
    let mut known = foldhash::HashSet::default();
    let mut reads: Vec<_> = seen.iter().filter(|&seen| known.insert(seen)).collect();
    let more = reads.len().saturating_sub(MAX_READS);
    reads.truncate(MAX_READS);
    (reads, more)
}

/// Whether a column gets its value before `function` runs, or from no function at all.
fn comes_before(schema: &Schema, place: Place, column: usize, function: usize) -> bool {
    let column = &schema.type_of(place.table()).columns[column];
    let market = schema.markets.iter().find(|market| market.values.held == column.value);
    market.map_or(column.function, |market| market.after).is_none_or(|own| own < function)
}
