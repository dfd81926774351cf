//! Asking the game for what only it can do.

use super::askers::{Askers, KeyedOps, QuestionDef};
use super::superseded::Superseded;
use super::{Parcel, ToGame};
use crate::codec::differs;
use crate::rules::{Schema, ValueId, role};
use crate::store::{Place, Rows, Store, Table};
use crate::write::Lifetime;
use crate::{Cell, CellId, Faults, Key, On, State, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::Duration;

/// Something that a cell asks as a `Q`, and the game answers with an `A`: a physics raycast, a
/// navmesh path. It is declared with [`On::question`], and its value is the newest [`Answer`].
pub type Question<Q, A> = Key<Option<Answer<Q, A>>, role::Question>;

/// A question, as the game gets it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asked<Q> {
    /// The cell that asked.
    pub cell: CellId,
    /// What it asked.
    pub question: Q,
    /// The game time at which it asked.
    pub at: Duration,
    pub(super) iteration: u64,
}

impl<Q> Asked<Q> {
    pub(super) fn new(cell: &Cell, question: Q) -> Self {
        Self { cell: cell.id(), question, at: cell.now(), iteration: cell.iteration() }
    }

    pub(super) fn is_answered_by<A>(&self, answer: Option<&Answer<Q, A>>) -> bool {
        answer.is_some_and(|answer| answer.asked.iteration == self.iteration)
    }
}

/// The game's answer, with what it answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer<Q, A> {
    /// The question and its time. The cell may have asked another since.
    pub asked: Asked<Q>,
    /// What the game said.
    pub value: A,
}

impl<Q: PartialEq, A> Answer<Q, A> {
    /// The value, if it answers `question`.
    pub fn to(&self, question: &Q) -> Option<&A> {
        (self.asked.question == *question).then_some(&self.value)
    }
}

const ASKED: &str = "asked";
const SUPERSEDED: &str = "superseded";

fn last_asked<Q: Value, A: Value>(key: Question<Q, A>) -> Key<Option<Asked<Q>>, role::Part> {
    key.part(ASKED)
}

impl On<'_> {
    /// Declares a question that these cells can ask.
    pub fn question<Q: Value, A: Value>(self, key: Question<Q, A>) -> Self {
        let superseded_key = key.named_part(SUPERSEDED);
        let on = self.declare_question(key, ASKED, None::<Asked<Q>>, None);
        let on = on.column(superseded_key, Superseded::<Q>::default());
        let (answer, superseded) =
            (on.rules.declare_value(key), on.rules.declare_value(superseded_key));
        let mut questions = on.rules.schema.questions.iter_mut();
        if let Some(def) = questions.find(|def| Some(def.answer) == answer) {
            def.superseded = superseded;
        }
        on
    }

    /// The column `key$suffix` holds what is asked, and starts as `nothing_asked`.
    pub(super) fn declare_question<Q: Value, A: Value, T: Value>(
        self,
        key: Question<Q, A>,
        suffix: &str,
        nothing_asked: T,
        keyed: Option<KeyedOps>,
    ) -> Self {
        let (asked_key, askers_key) = (key.named_part(suffix), key.named_part("askers"));
        let on = self.column(key, None).column(asked_key, nothing_asked);
        let on = on.column(askers_key, Askers::default());
        let rules = &mut *on.rules;
        let values = [
            rules.declare_value(key),
            rules.declare_value(asked_key),
            rules.declare_value(askers_key),
        ];
        rules.queue_of::<Reply<Q, A>>(values[0]);
        if let [Some(answer), Some(asked), Some(askers)] = values {
            match rules.schema.questions.iter().find(|def| def.answer == answer) {
                None => rules.schema.questions.push(QuestionDef {
                    answer,
                    asked,
                    askers,
                    superseded: None,
                    keyed,
                }),
                Some(def) if def.asked == asked => {}
                Some(_) => rules.problems.push(format!(
                    "`{}` is declared both as a plain and as a keyed question",
                    key.name()
                )),
            }
        }
        on
    }
}

impl<'a> Cell<'a> {
    /// Asks the game, unless this is what the cell asked last, and returns the newest answer. That
    /// may be to an earlier question; [`Answer::to`] tells. The function runs again when another
    /// arrives, and waiting costs no runs.
    ///
    /// A cell has one question open for each key, so asking two different ones in a run is a fault;
    /// [`ask_about`](Self::ask_about) has several. The question is withdrawn when the function's
    /// latest run no longer asks it.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # const GOAL: Input<Vec3> = Input::new("goal");
    /// const ROUTE: Question<Vec3, Vec<Vec3>> = Question::new("route");
    ///
    /// fn next_corner(guard: &Cell) -> Option<Vec3> {
    ///     let goal = guard.get(GOAL);
    ///     guard.ask(ROUTE, goal)?.to(&goal)?.first().copied()
    /// }
    /// ```
    pub fn ask<Q: Value, A: Value>(
        &self,
        key: Question<Q, A>,
        question: Q,
    ) -> Option<&'a Answer<Q, A>> {
        self.ask_unless(key, question, |_| true)
    }

    /// Like [`ask`](Self::ask), and asks the same again each `interval`, for answers that go stale.
    pub fn ask_every<Q: Value, A: Value>(
        &self,
        key: Question<Q, A>,
        question: Q,
        interval: Duration,
    ) -> Option<&'a Answer<Q, A>> {
        self.ask_unless(key, question, |asked_at| !self.reached(asked_at.saturating_add(interval)))
    }

    fn ask_unless<Q: Value, A: Value>(
        &self,
        key: Question<Q, A>,
        question: Q,
        is_fresh: impl FnOnce(Duration) -> bool,
    ) -> Option<&'a Answer<Q, A>> {
        let index = self.find_question(key, false);
        let (answer, last) = (self.get_ref(key), self.get_ref(last_asked(key)).as_ref());
        let has_changed = last.is_none_or(|last| differs(&last.question, &question));
        if self.log_ask(index, 0) {
            let compare = |posted: &Asked<Q>| {
                (posted.cell == self.id()).then(|| differs(&posted.question, &question))
            };
            if self.find_posted(last_asked(key), compare).unwrap_or(has_changed) {
                self.fail(format_args!(
                    "it asks two different questions of `{}` in one run; to have several open, \
                     declare a keyed question",
                    key.name()
                ));
            }
        }
        if has_changed || last.is_some_and(|last| !is_fresh(last.at)) {
            self.post(last_asked(key), Asked::new(self, question));
        }
        answer.as_ref()
    }

    /// Returns the index of `key` in `Schema::questions`, or ends the run with a fault.
    pub(super) fn find_question<Q: Value, A: Value>(
        &self,
        key: Question<Q, A>,
        is_keyed: bool,
    ) -> usize {
        let (schema, table) = (&self.store().state.schema, self.place().table());
        let value = schema.find(key).unwrap_or_else(|error| self.fail(error));
        if self.store().state.tables[table].column(value).is_none() {
            self.fail(schema.lacks(table, value));
        }
        let is_match = |def: &QuestionDef| def.answer == value && def.keyed.is_some() == is_keyed;
        schema.questions.iter().position(is_match).unwrap_or_else(|| {
            let (kind, call) =
                if is_keyed { ("keyed", "keyed_question") } else { ("plain", "question") };
            self.fail(format_args!(
                "`{}` is not a {kind} question; declare it with `{call}`",
                key.name()
            ))
        })
    }
}

impl Store {
    /// Offers the game the question that is being stored in the value `asked`.
    pub(super) fn offer_question(
        &mut self,
        asked: ValueId,
        cell: Place,
        subject_hash: u64,
    ) -> QuestionDef {
        let schema = &self.state.schema;
        let def = schema.questions.iter().find(|def| def.asked == asked).expect("it was declared");
        self.to_game.offer(def.answer, (cell, subject_hash), schema, &mut self.faults);
        *def
    }
}

impl<Q: Value> Parcel for Asked<Q> {
    fn receivers(&self, _: &Store, _: ValueId) -> Vec<Place> {
        vec![self.cell.place()]
    }

    fn deliver(self, store: &mut Store, value: ValueId) {
        let cell = self.cell.place();
        let def = store.offer_question(value, cell, 0);
        let table = &mut store.state.tables[cell.table()];
        let previous = get_last_asked::<Q>(table, &def, cell.row()).cloned();
        edit_superseded(table, &def, cell.row(), |superseded| superseded.push(previous));
        store.set_value(value, [(self.cell, Some(self))], Lifetime::FOREVER);
    }
}

/// An answer on its way.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reply<Q, A>(Answer<Q, A>);

impl<Q, A> Reply<Q, A> {
    pub fn new(asked: Asked<Q>, value: A) -> Self {
        Self(Answer { asked, value })
    }
}

impl<Q: Value, A: Value> Parcel for Reply<Q, A> {
    fn get_cell(&self) -> Option<CellId> {
        Some(self.0.asked.cell)
    }

    fn deliver(self, store: &mut Store, value: ValueId) {
        let (cell, row) = (self.0.asked.cell, self.0.asked.cell.place().row());
        let State { schema, tables, .. } = &mut store.state;
        let def = schema.questions.iter().find(|def| def.answer == value).expect("it was declared");
        let Some(table) = tables.get_mut(cell.place().table()).filter(|table| table.holds(cell))
        else {
            return;
        };
        let is_accepted = match (table.column(value), def.keyed) {
            // The write reports that the cell's type lacks the question.
            (None, _) => true,
            (Some(_), Some(ops)) => (ops.accept)(table.column_mut(def.asked), row, &self.0),
            (Some(answers), None) => {
                let answers = answers.rows::<Option<Answer<Q, A>>>().expect("a column of answers");
                let current = answers[row].as_ref().map(|current| current.asked.iteration);
                get_last_asked(table, def, row).cloned().is_some_and(|latest| {
                    edit_superseded(table, def, row, |it| {
                        it.accept(&self.0.asked, current, &latest)
                    })
                })
            }
        };
        if is_accepted {
            store.set_value(value, [(cell, Some(self.0))], Lifetime::FOREVER);
        }
    }
}

fn get_last_asked<'a, Q: Value>(
    table: &'a Table,
    def: &QuestionDef,
    row: usize,
) -> Option<&'a Asked<Q>> {
    table.column(def.asked)?.rows::<Option<Asked<Q>>>()?[row].as_ref()
}

fn edit_superseded<Q: Value, R>(
    table: &mut Table,
    def: &QuestionDef,
    row: usize,
    edit: impl FnOnce(&mut Superseded<Q>) -> R,
) -> R {
    let column = table.column_mut(def.superseded.expect("a plain question"));
    // No function reads the column, so only snapshots need to know.
    column.changed.add(Rows::one(row));
    edit(&mut column.rows_mut().expect("a column of superseded questions")[row])
}

/// The cells and subject hashes whose questions have been taken, but not yet read from a state.
pub(crate) struct Offers(BTreeSet<(Place, u64)>);

impl ToGame {
    pub fn take_offers<Q: Value, A: Value>(
        &mut self,
        key: Question<Q, A>,
        schema: &Schema,
        faults: &mut Faults,
    ) -> Offers {
        let value = super::find(schema, key, faults);
        Offers(value.and_then(|value| self.offers.remove(&value)).unwrap_or_default())
    }
}

impl Offers {
    /// The questions that are still asked in `state`, and have no answer.
    pub fn questions<Q: Value, A: Value>(
        self,
        key: Question<Q, A>,
        state: &State,
    ) -> Vec<Asked<Q>> {
        let value = state.schema.lookup(key);
        let Some(def) = state.schema.questions.iter().find(|def| Some(def.answer) == value) else {
            return Vec::new();
        };
        let find_open = |(place, subject_hash): (Place, u64)| {
            Askers::get(state, def, place)
                .filter(|askers| askers.contains_subject(subject_hash))?;
            let (cell, table) = (state.cell_at(place)?, &state.tables[place.table()]);
            match def.keyed {
                Some(ops) => {
                    (ops.find_unanswered)(table.column(def.asked)?, place.row(), subject_hash)?
                        .downcast_ref()
                }
                None => get_last_asked(table, def, place.row()).filter(|last| {
                    !last.is_answered_by(state.get_ref(cell, key).and_then(Option::as_ref))
                }),
            }
        };
        self.0.into_iter().filter_map(find_open).cloned().collect()
    }
}
