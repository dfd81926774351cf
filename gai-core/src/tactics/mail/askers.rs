//! Which functions ask each question of a cell. A question that none asks is withdrawn.

use super::{ToGame, queue};
use crate::rules::{Schema, ValueId};
use crate::store::{Column, Place, Rows, State, Store};
use crate::{Faults, hash};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::collections::BTreeSet;

/// The values that make up one question.
#[derive(Clone, Copy)]
pub(crate) struct QuestionDef {
    pub answer: ValueId,
    /// The last question or, if it is keyed, the open subjects.
    pub asked: ValueId,
    pub askers: ValueId,
    /// `None` if it is keyed, as each subject has its own.
    pub superseded: Option<ValueId>,
    pub keyed: Option<KeyedOps>,
}

/// The operations of a keyed question, whose subject's type they hide.
#[derive(Clone, Copy)]
pub(crate) struct KeyedOps {
    /// Stores an `Answer<Q, A>` in a row of `asked`, and returns whether it was still expected.
    pub accept: fn(&mut Column, usize, &dyn Any) -> bool,
    /// Removes the subjects of a row of `asked` that no function asks.
    pub prune: fn(&mut Column, usize, &Askers),
    /// The `Asked<Q>` with a subject hash in a row of `asked`, unless it has been answered.
    pub find_unanswered: fn(&Column, usize, u64) -> Option<&dyn Any>,
}

/// Sorted pairs of the hash of a function's name, and that of a subject or 0 for a plain question.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Askers(Vec<(u64, u64)>);

impl Askers {
    /// Stands for the functions of other cells, whose questions are never withdrawn.
    pub const OTHER_CELL: u64 = 0;

    /// For a plain question in a save that does not record its askers.
    pub fn unknown() -> Self {
        Self(vec![(Self::OTHER_CELL + 1, 0)])
    }

    pub fn contains_subject(&self, subject_hash: u64) -> bool {
        self.0.iter().any(|&(_, other)| other == subject_hash)
    }

    pub fn contains_function(&self, function_hash: u64) -> bool {
        self.0.iter().any(|&(other, _)| other == function_hash)
    }

    pub fn get<'a>(state: &'a State, def: &QuestionDef, cell: Place) -> Option<&'a Self> {
        state.tables.get(cell.table())?.column(def.askers)?.rows()?.get(cell.row())
    }

    /// Sets the subjects that one function asks of `cell`.
    pub fn replace(
        store: &mut Store,
        question: usize,
        cell: Place,
        function_hash: u64,
        subjects: &mut [u64],
    ) {
        let def = store.state.schema.questions[question];
        let Some(old) = Self::get(&store.state, &def, cell) else { return };
        subjects.sort_unstable();
        let owned = old.0.iter().filter(|(function, _)| *function == function_hash);
        if owned.map(|(_, subject)| subject).eq(&*subjects) {
            return;
        }
        for &subject in subjects.iter().filter(|&&subject| !old.contains_subject(subject)) {
            store.to_game.offer(
                def.answer,
                (cell, subject),
                &store.state.schema,
                &mut store.faults,
            );
        }
        store.subjects_to_prune.extend(def.keyed.map(|_| (question, cell)));
        let column = store.state.tables[cell.table()].column_mut(def.askers);
        let Self(pairs) = &mut column.rows_mut().expect("a column of askers")[cell.row()];
        pairs.retain(|(function, _)| *function != function_hash);
        pairs.extend(subjects.iter().map(|&subject| (function_hash, subject)));
        pairs.sort_unstable();
        // No function reads the column, so only snapshots need to know.
        column.changed.add(Rows::one(cell.row()));
    }
}

impl Store {
    /// Forgets the subjects that were withdrawn in this iteration, with their answers.
    pub fn prune_subjects(&mut self) {
        for (question, cell) in self.subjects_to_prune.drain(..) {
            let def = self.state.schema.questions[question];
            let (Some(ops), Some(askers)) =
                (def.keyed, Askers::get(&self.state, &def, cell).cloned())
            else {
                continue;
            };
            (ops.prune)(self.state.tables[cell.table()].column_mut(def.asked), cell.row(), &askers);
        }
    }

    /// Offers every question that is still asked again, as the game may have lost it. An asker that
    /// the rules do not have is replaced by all the cell's functions, each until its next run.
    pub fn reopen_questions(&mut self) {
        let State { schema, tables, .. } = &mut self.state;
        for (def, index) in schema
            .questions
            .iter()
            .flat_map(|def| (0..schema.types.len() * 2).map(move |i| (def, i)))
        {
            let table = &mut tables[index];
            if table.len == 0 || table.column(def.askers).is_none() {
                continue;
            }
            let functions =
                Vec::from_iter(schema.functions_of(index).map(|(_, def)| hash::name(def.name)));
            let rows = table.rows_with_news(table.column_index(def.askers));
            let all = table.column_mut(def.askers).rows_mut().expect("a column of askers");
            for row in rows.iter().flat_map(Rows::iter) {
                let Askers(pairs) = &mut all[row];
                let mut adopted = BTreeSet::new();
                for &(function, subject) in &*pairs {
                    let is_known = function == Askers::OTHER_CELL || functions.contains(&function);
                    let askers = if is_known { &[function][..] } else { &functions };
                    adopted.extend(askers.iter().map(|&function| (function, subject)));
                    let offer = (Place::new(index, row), subject);
                    self.to_game.offer(def.answer, offer, schema, &mut self.faults);
                }
                *pairs = adopted.into_iter().collect();
            }
        }
    }
}

impl ToGame {
    /// Has `take_questions` look at a cell and a subject hash.
    pub(super) fn offer(
        &mut self,
        question: ValueId,
        offer @ (_, subject_hash): (Place, u64),
        schema: &Schema,
        faults: &mut Faults,
    ) {
        let offers = self.offers.entry(question).or_default();
        // Plain questions are bounded by the number of cells.
        if subject_hash == 0 || offers.len() < schema.queue_limit {
            offers.insert(offer);
        } else if !offers.contains(&offer) {
            queue::overflow(question, 1, schema, faults);
        }
    }
}
