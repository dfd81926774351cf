//! Questions that are keyed by a subject, of which a cell can have several open.

use super::Parcel;
use super::askers::{Askers, KeyedOps};
use super::questions::{Answer, Asked, Question};
use super::superseded::Superseded;
use crate::codec::{Raw, differs};
use crate::rules::{ValueId, role};
use crate::store::{Column, Place, Rows, Store};
use crate::{Cell, Key, On, Value};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::time::Duration;
use twox_hash::XxHash3_64;

/// A [`Question`] about a subject `S`, such as a target, with a payload `P`, such as the ray to it.
/// It is declared with [`On::keyed_question`] and asked with [`Cell::ask_about`]. The game takes and
/// answers it like any other.
pub type KeyedQuestion<S, P, A> = Question<Keyed<S, P>, A>;

/// What a [`KeyedQuestion`] asks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Keyed<S, P> {
    /// What the answer is matched by.
    pub subject: S,
    /// What the game needs in order to answer.
    pub payload: P,
}

const SUBJECTS: &str = "subjects";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct OpenSubject<S, P, A> {
    /// Never 0.
    hash: u64,
    /// Since the subject was last withdrawn.
    superseded: Superseded<Keyed<S, P>>,
    asked: Asked<Keyed<S, P>>,
    answer: Option<Answer<Keyed<S, P>, A>>,
}

impl On<'_> {
    /// Declares a keyed question that these cells can ask.
    pub fn keyed_question<S: Value, P: Value, A: Value>(self, key: KeyedQuestion<S, P, A>) -> Self {
        let ops = KeyedOps {
            accept: OpenSubject::<S, P, A>::accept,
            prune: OpenSubject::<S, P, A>::prune,
            find_unanswered: OpenSubject::<S, P, A>::find_unanswered,
        };
        self.declare_question(key, SUBJECTS, Vec::<OpenSubject<S, P, A>>::new(), Some(ops))
    }
}

impl<'a> Cell<'a> {
    /// Asks the game about `subject`, unless `payload` is what the cell last asked about it, and
    /// returns the newest answer about that subject, whichever payload it was for. The function runs
    /// again when another arrives.
    ///
    /// A run can ask about any number of subjects, for its own cell. A subject that it no longer asks
    /// about is withdrawn, and its answer is forgotten.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # const POS: Input<Vec3> = Input::new("pos");
    /// const RAY_IS_CLEAR: KeyedQuestion<CellId, [Vec3; 2], bool> = KeyedQuestion::new("ray_is_clear");
    ///
    /// fn sees(guard: &Cell, target: &Cell) -> bool {
    ///     let ray = [guard.get(POS), target.get(POS)];
    ///     guard.ask_about(RAY_IS_CLEAR, target.id(), ray).is_some_and(|answer| answer.value)
    /// }
    /// ```
    pub fn ask_about<S: Value, P: Value, A: Value>(
        &self,
        key: KeyedQuestion<S, P, A>,
        subject: S,
        payload: P,
    ) -> Option<&'a Answer<Keyed<S, P>, A>> {
        self.ask_about_unless(key, Keyed { subject, payload }, |_| true)
    }

    /// Like [`ask_about`](Self::ask_about), and repeats an unchanged question each `interval`.
    pub fn ask_about_every<S: Value, P: Value, A: Value>(
        &self,
        key: KeyedQuestion<S, P, A>,
        subject: S,
        payload: P,
        interval: Duration,
    ) -> Option<&'a Answer<Keyed<S, P>, A>> {
        let is_fresh = |asked_at: Duration| !self.reached(asked_at.saturating_add(interval));
        self.ask_about_unless(key, Keyed { subject, payload }, is_fresh)
    }

    fn ask_about_unless<S: Value, P: Value, A: Value>(
        &self,
        key: KeyedQuestion<S, P, A>,
        question: Keyed<S, P>,
        is_fresh: impl FnOnce(Duration) -> bool,
    ) -> Option<&'a Answer<Keyed<S, P>, A>> {
        let (index, name) = (self.find_question(key, true), key.name());
        if !self.is_own() {
            self.fail(format_args!(
                "`{name}` is keyed, so only the function's own cell can ask it"
            ));
        }
        let subjects: Key<Vec<OpenSubject<S, P, A>>, role::Part> = key.part(SUBJECTS);
        let open = self.get_ref(subjects).iter().find(|open| open.is_about(&question.subject));
        let hash = open.map(|open| open.hash).unwrap_or_else(|| {
            let encoded = Raw::canonical(&question.subject).unwrap_or_else(|error| {
                self.fail(format_args!("the subject of `{name}` cannot be serialised: {error}"))
            });
            XxHash3_64::oneshot(&encoded.0) | 1
        });
        let has_changed = open.is_none_or(|open| differs(&open.asked.question, &question));
        if self.log_ask(index, hash) {
            let compare = |posted: &OpenSubject<S, P, A>| {
                (posted.hash == hash).then(|| differs(&posted.asked.question, &question))
            };
            if self.find_posted(subjects, compare).unwrap_or(has_changed) {
                self.fail(format_args!("it asks `{name}` about one subject with two payloads"));
            }
        }
        if has_changed || open.is_some_and(|open| !is_fresh(open.asked.at)) {
            let asked = Asked::new(self, question);
            let superseded = Superseded::default();
            self.post(subjects, OpenSubject::<S, P, A> { hash, superseded, asked, answer: None });
        }
        open?.answer.as_ref()
    }
}

impl<S: Value, P: Value, A: Value> OpenSubject<S, P, A> {
    fn is_about(&self, subject: &S) -> bool {
        !differs(&self.asked.question.subject, subject)
    }

    fn get_row(column: &mut Column, row: usize) -> &mut Vec<Self> {
        &mut column.rows_mut().expect("a column of subjects")[row]
    }

    fn accept(column: &mut Column, row: usize, answer: &dyn Any) -> bool {
        let answer: &Answer<Keyed<S, P>, A> = answer.downcast_ref().expect("the type was checked");
        let mut subjects = Self::get_row(column, row).iter_mut();
        let Some(open) = subjects.find(|open| open.is_about(&answer.asked.question.subject)) else {
            return false;
        };
        let current = open.answer.as_ref().map(|current| current.asked.iteration);
        if !open.superseded.accept(&answer.asked, current, &open.asked) {
            return false;
        }
        open.answer = Some(answer.clone());
        column.written.add(Rows::one(row));
        true
    }

    fn prune(column: &mut Column, row: usize, askers: &Askers) {
        let subjects = Self::get_row(column, row);
        if subjects.extract_if(.., |open| !askers.contains_subject(open.hash)).count() > 0 {
            column.written.add(Rows::one(row));
        }
    }

    fn find_unanswered(column: &Column, row: usize, hash: u64) -> Option<&dyn Any> {
        let open = column.rows::<Vec<Self>>()?[row].iter().find(|open| open.hash == hash)?;
        (!open.asked.is_answered_by(open.answer.as_ref())).then_some(&open.asked)
    }
}

impl<S: Value, P: Value, A: Value> Parcel for OpenSubject<S, P, A> {
    fn receivers(&self, _: &Store, _: ValueId) -> Vec<Place> {
        vec![self.asked.cell.place()]
    }

    fn deliver(self, store: &mut Store, value: ValueId) {
        let cell = self.asked.cell.place();
        store.offer_question(value, cell, self.hash);
        let column = store.state.tables[cell.table()].column_mut(value);
        column.written.add(Rows::one(cell.row()));
        let subjects = Self::get_row(column, cell.row());
        match subjects.iter_mut().find(|open| open.hash == self.hash) {
            Some(open) => {
                open.superseded.push(Some(std::mem::replace(&mut open.asked, self.asked)))
            }
            None => subjects.push_mut(self).superseded.push(None),
        }
    }
}
