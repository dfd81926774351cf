//! Events: from a function to the game.

use super::{Parcel, ToGame};
use crate::rules::{Home, Schema, ValueId, role};
use crate::store::Store;
use crate::{Cell, CellId, Faults, Key, Rules, Value};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Something that happens once, for the game to act on: a bark, one shot. It is declared with
/// [`Rules::event`], sent with [`Cell::emit`], and taken with
/// [`take_events`](crate::Listener::take_events).
///
/// Each key has its own queue. Where the order among different events matters, make them the
/// variants of one enum.
pub type Event<T> = Key<T, role::Event>;

/// One event, as the game gets it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Emitted<T> {
    /// The cell that it came from, which may be gone by now.
    pub cell: CellId,
    /// The game time of its iteration.
    pub at: Duration,
    /// What the function gave.
    pub value: T,
}

impl Rules {
    /// Declares an event, which any function may emit.
    pub fn event<T: Value>(&mut self, key: Event<T>) -> &mut Self {
        let value = self.declare(key.signature(), Home::Game);
        self.queue_of::<Emitted<T>>(value);
        self
    }
}

impl Cell<'_> {
    /// Tells the game of an event of this cell. Like a write, it repeats the run, so guard it with
    /// something that passes: a message, a cooldown or a change of state.
    pub fn emit<T: Value>(&self, key: Event<T>, value: T) {
        self.post(key, Emitted { cell: self.id(), at: self.now(), value });
    }
}

impl<T: Value> Parcel for Emitted<T> {
    fn deliver(self, store: &mut Store, value: ValueId) {
        store.to_game.events.push(value, self, &store.state.schema, &mut store.faults);
    }
}

impl ToGame {
    pub fn take_events<T: Value>(
        &mut self,
        key: Event<T>,
        schema: &Schema,
        faults: &mut Faults,
    ) -> Vec<Emitted<T>> {
        super::find(schema, key, faults).map(|value| self.events.take(value)).unwrap_or_default()
    }
}
