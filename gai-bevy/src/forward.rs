//! Passes gai-core's traits on to the engine or the handle.

use crate::Ai;
use crate::backend::with_either;
use gai_core::role::{Computed, Stored};
use gai_core::serde_json::Value as Json;
use gai_core::{
    Asked, Audience, CellId, CellType, Emitted, Error, Event, Global, Key, Keys, Listener, Message,
    Question, Spawn, Value, Writer,
};
use std::time::Duration;

impl Writer for Ai {
    fn spawn(&mut self, cell_type: CellType) -> Spawn<'_, Self> {
        let cell = with_either!(self.backend, |it| it.spawn(cell_type).try_id());
        Spawn::new(self, cell)
    }

    fn remove(&mut self, cell: CellId) {
        with_either!(self.backend, |it| it.remove(cell));
    }

    fn set_many<V>(&mut self, keys: impl Keys<V>, writes: impl IntoIterator<Item = (CellId, V)>) {
        self.backend.set_many(keys, writes);
    }

    fn set_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Stored>,
        value: T,
        duration: Duration,
    ) {
        with_either!(self.backend, |it| it.set_for_time(cell, key, value, duration));
    }

    fn send<T: Value>(&mut self, to: impl Into<Audience>, key: Message<T>, message: T) {
        with_either!(self.backend, |it| it.send(to, key, message));
    }

    fn answer<Q: Value, A: Value>(&mut self, key: Question<Q, A>, asked: Asked<Q>, answer: A) {
        with_either!(self.backend, |it| it.answer(key, asked, answer));
    }

    fn pin_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Computed>,
        value: T,
        duration: Duration,
    ) {
        with_either!(self.backend, |it| it.pin_for_time(cell, key, value, duration));
    }

    fn unpin<T: Value>(&mut self, cell: CellId, key: Key<T, impl Computed>) {
        with_either!(self.backend, |it| it.unpin(cell, key));
    }

    fn set_global<T: Send + Sync + 'static>(&mut self, key: Global<T>, value: T) {
        with_either!(self.backend, |it| it.set_global(key, value));
    }

    fn set_json(&mut self, cell: CellId, name: &str, json: Json) -> Result<(), Error> {
        with_either!(self.backend, |it| it.set_json(cell, name, json))
    }

    fn set_global_json(&mut self, name: &str, json: Json) -> Result<(), Error> {
        with_either!(self.backend, |it| it.set_global_json(name, json))
    }
}

impl Listener for Ai {
    fn take_events<T: Value>(&mut self, key: Event<T>) -> Vec<Emitted<T>> {
        with_either!(self.backend, |it| it.take_events(key))
    }

    fn take_questions<Q: Value, A: Value>(&mut self, key: Question<Q, A>) -> Vec<Asked<Q>> {
        with_either!(self.backend, |it| it.take_questions(key))
    }
}
