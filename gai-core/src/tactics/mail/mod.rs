//! What is delivered once instead of being kept: messages, events, questions and answers.

mod askers;
mod events;
mod keyed_questions;
mod messages;
mod migrate;
mod questions;
mod queue;
mod superseded;

pub use events::{Emitted, Event};
pub use keyed_questions::{Keyed, KeyedQuestion};
pub use messages::{Audience, Message};
pub use questions::{Answer, Asked, Question};

pub(crate) use askers::{Askers, QuestionDef};
pub(crate) use messages::{Letter, Unread};
pub(crate) use questions::Reply;
pub(crate) use queue::{Parcel, Queues, ReadQueue};

use crate::rules::role::Role;
use crate::rules::{Schema, ValueId};
use crate::store::Place;
use crate::{FaultKind, Faults, Key, Value};
use std::collections::{BTreeMap, BTreeSet};

/// What the game takes from an [`Engine`](crate::Engine), or from the `Handle` of one that is
/// running in the background. It is in the prelude.
///
/// Each item is given out once, to whoever asks first. An undeclared key gives nothing, and a fault.
pub trait Listener {
    /// The events since they were last taken, in the order of iteration, function, cell and call.
    fn take_events<T: Value>(&mut self, key: Event<T>) -> Vec<Emitted<T>>;

    /// The questions since they were last taken, by cell. Only the newest of a cell and subject is
    /// given, and none that was withdrawn or whose cell was removed. [`answer`](crate::Writer::answer) each, now or in a later frame.
    fn take_questions<Q: Value, A: Value>(&mut self, key: Question<Q, A>) -> Vec<Asked<Q>>;
}

/// What the game has yet to take.
#[derive(Default)]
pub(crate) struct ToGame {
    pub events: Queues,
    /// For each question, the cells and subject hashes that were asked. The questions themselves are
    /// in the cells' columns.
    offers: BTreeMap<ValueId, BTreeSet<(Place, u64)>>,
}

#[cfg(feature = "runner")]
impl ToGame {
    /// Holds `events`, and no questions.
    pub fn from_events(events: Queues) -> Self {
        Self { events, offers: BTreeMap::new() }
    }

    /// Empties `later` onto the end of this.
    pub fn append(&mut self, later: &mut Self, schema: &Schema, faults: &mut Faults) {
        self.events.append(&mut later.events, schema, faults);
        while let Some((value, offers)) = later.offers.pop_first() {
            offers.into_iter().for_each(|offer| self.offer(value, offer, schema, faults));
        }
    }
}

fn find<T: 'static>(
    schema: &Schema,
    key: Key<T, impl Role>,
    faults: &mut Faults,
) -> Option<ValueId> {
    let found = schema.find(key);
    found
        .map_err(|error| faults.report(FaultKind::Take, key.name(), None, 1, || error.to_string()))
        .ok()
}
