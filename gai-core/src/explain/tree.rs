//! Building the tree of an explanation, from records or by running functions afresh.

use super::record::{Globals, Record};
use super::watch::{Watch, distinct};
use super::{Cause, Explanation};
use crate::eval::Rest;
use crate::rules::role::Kind;
use crate::store::{Place, Store};
use crate::{CellId, Engine};
use foldhash::HashSet;
use std::sync::Arc;

/// No more nodes than this get their reads.
const MAX_OPENED: usize = 200;

pub(super) struct Tree<'a> {
    store: &'a Store,
    rests: Vec<Rest>,
    /// Whether a value without a recorded reason may be given one from how things stand.
    may_rerun: bool,
    /// For a tree about the present, in which a write that has been renewed shows its renewal.
    pub renewals: Option<&'a Watch>,
    opened: HashSet<(Option<CellId>, &'static str)>,
    globals: Globals,
}

impl<'a> Tree<'a> {
    pub fn new(engine: &'a Engine, may_rerun: bool) -> Self {
        let (store, rests) = (&engine.store, engine.evaluator.rests());
        Self {
            store,
            rests,
            may_rerun,
            renewals: None,
            opened: HashSet::default(),
            globals: Globals::default(),
        }
    }

    pub fn grow(&mut self, record: &Record) -> Explanation {
        let Explanation { cell, name, .. } = record.node;
        let latest = self.renewals.zip(cell).and_then(|(watch, cell)| watch.latest(cell, name));
        let is_renewal = |latest: &&Arc<Record>| {
            matches!(latest.node.cause, Cause::Written { .. })
                && latest.node.value == record.node.value
        };
        let record = latest.filter(is_renewal).map_or(record, |latest| latest);
        let may_open = self.opened.len() < MAX_OPENED && !self.opened.contains(&(cell, name));
        let is_unknown = self.may_rerun && may_open && record.node.cause == Cause::Unwatched;
        let afresh = cell.filter(|_| is_unknown).and_then(|cell| self.afresh(cell, name));
        let record = afresh
            .as_ref()
            .filter(|afresh| afresh.node.value == record.node.value)
            .unwrap_or(record);
        if !may_open || record.reads.is_empty() {
            return record.without_reads().node;
        }
        self.opened.insert((cell, name));
        let reads = record.reads.iter().map(|read| self.grow(read)).collect();
        Explanation { reads, ..record.node.clone() }
    }

    /// What can be told of a value without a history.
    pub fn afresh(&mut self, cell: CellId, name: &str) -> Option<Record> {
        let (state, place) = (&self.store.state, cell.place());
        let (table, def) = (state.table_of(cell)?, state.schema.type_of(place.table()));
        let Ok((column, false)) = state.schema.column_named(place.table(), name) else {
            let (function, _) =
                state.schema.functions_of(place.table()).find(|(_, def)| def.name == name)?;
            let record = Record::bare(
                state,
                Some(place),
                state.schema.functions[function].name,
                Cause::Unwatched,
                None,
            );
            return Some(self.rerun(record, function, place));
        };
        let cause = if table.columns[column].role == Kind::Claim {
            Cause::Claimed
        } else {
            Cause::Unwatched
        };
        let mut record = Record::of(state, place, column, cause, None);
        if record.node.cause == Cause::Claimed {
            record.reads.extend(self.afresh(cell, &format!("{name}$bids")).map(Arc::new));
        }
        Some(match def.columns[column].function {
            Some(function) if record.node.cause != Cause::Pinned => {
                self.rerun(record, function, place)
            }
            _ => record,
        })
    }

    /// Runs a pure function without effect. If it gives the value, what it read is a reason.
    fn rerun(&mut self, mut record: Record, function: usize, place: Place) -> Record {
        let state = &self.store.state;
        let def = &state.schema.functions[function];
        // Running it again would only panic again.
        if self
            .rests
            .iter()
            .any(|rest| (rest.function, Some(rest.cell)) == (def.name, record.node.cell))
        {
            record.node.cause = Cause::Failed;
            return record;
        }
        let Some(run) = (!def.every_iteration)
            .then(|| def.body.rehearse(self.store, function, place))
            .filter(|run| !run.failed && !run.differs)
        else {
            return record;
        };
        record.node.cause = Cause::Function;
        let (reads, more) = distinct(&run.seen);
        record.node.more_reads = more;
        let value =
            |place, column| Arc::new(Record::of(state, place, column, Cause::Unwatched, None));
        record
            .reads
            .extend(reads.into_iter().map(|seen| self.globals.record_of(state, seen, value)));
        record
    }
}
