//! Tracks which questions each function's latest run asked, so that the others are withdrawn.

use super::Cell;
use super::job::Job;
use crate::store::{Place, Rows, State, Store};
use crate::tactics::{Askers, Parcel};
use crate::{Key, hash, role};

/// One call that asked a question.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ask {
    /// The cell that the function ran for.
    pub reader: Place,
    /// The cell that holds the question.
    pub cell: Place,
    /// An index into `Schema::questions`.
    pub question: usize,
    pub subject_hash: u64,
}

impl Cell<'_> {
    /// Logs that this run asks a question of this cell. Returns whether it had already done so.
    pub(crate) fn log_ask(&self, question: usize, subject_hash: u64) -> bool {
        let ask = Ask { reader: self.reader, cell: self.place, question, subject_hash };
        let asks = &mut *self.run.notes.asks.borrow_mut();
        let mut of_this_run = asks.iter().rev().take_while(|other| other.reader == self.reader);
        let is_repeated = of_this_run.any(|other| *other == ask);
        asks.extend((!is_repeated).then_some(ask));
        is_repeated
    }

    /// Whether this is the cell that the function runs for.
    pub(crate) fn is_own(&self) -> bool {
        self.place == self.reader
    }

    /// The first result of `select` among the parcels that this run has posted under `key`.
    pub(crate) fn find_posted<T: 'static, P: Parcel, R>(
        &self,
        key: Key<T, role::Part>,
        select: impl FnMut(&P) -> Option<R>,
    ) -> Option<R> {
        let mut effects = self.run.notes.effects.borrow_mut();
        let parcels = effects.open_outbox::<Vec<(_, P)>>(self.run.value_of(key))?.iter().rev();
        let of_this_run = parcels.take_while(|(origin, _)| *origin == self.origin());
        of_this_run.map(|(_, parcel)| parcel).find_map(select)
    }
}

impl Job {
    /// Finds the questions that the function called `name` asks in a restored state.
    pub fn adopt_askers(&mut self, state: &State, name: &str) {
        let (table, function_hash) = (&state.tables[self.table], hash::name(name));
        let is_asked = |&index: &usize| {
            let column = table.column(state.schema.questions[index].askers);
            let all = column.and_then(|column| column.rows::<Askers>()).unwrap_or_default();
            all.iter().any(|askers| askers.contains_function(function_hash))
        };
        self.questions = (0..state.schema.questions.len()).filter(is_asked).collect();
    }

    /// Replaces what the function called `name` asks, for each cell whose run has succeeded.
    pub fn update_askers(&mut self, store: &mut Store, name: &str) {
        for ask in self.asks.iter().filter(|ask| ask.reader == ask.cell) {
            if !self.questions.contains(&ask.question) {
                self.questions.push(ask.question);
            }
        }
        let (function_hash, mut asks, mut subjects) =
            (hash::name(name), &self.asks[..], Vec::new());
        for (block, row) in
            self.blocks.iter().flat_map(|block| block.rows.iter().map(move |row| (block, row)))
        {
            let cell = Place::new(self.table, row);
            let count = asks.iter().take_while(|ask| ask.reader == cell).count();
            let of_this_run = asks.split_off(..count).unwrap_or_default();
            if block.failed & Rows::one(row).mask != 0 {
                continue;
            }
            for &question in &self.questions {
                let own =
                    of_this_run.iter().filter(|ask| (ask.cell, ask.question) == (cell, question));
                subjects.clear();
                subjects.extend(own.map(|ask| ask.subject_hash));
                Askers::replace(store, question, cell, function_hash, &mut subjects);
            }
            for ask in of_this_run.iter().filter(|ask| ask.cell != cell) {
                Askers::replace(store, ask.question, ask.cell, Askers::OTHER_CELL, &mut [0]);
            }
        }
        self.asks.clear();
    }
}
