//! The game's writes, which an engine and a handle to a running one take alike.

use crate::rules::role::{Computed, Stored};
use crate::store::REFS;
use crate::{
    Asked, Audience, CellId, CellType, Error, Global, Key, Keys, Link, Message, Question, Refs,
    Value,
};
use serde_json::Value as Json;
use std::time::Duration;

/// What the game writes through: an [`Engine`](crate::Engine), or the `Handle` of one that is
/// running in the background. It is in the prelude.
///
/// An engine takes a write at once, and a handle with its next `sync`. Either way, all that follows
/// from it, such as a link to a removed cell vanishing, comes with the next iteration.
///
/// Nothing here panics. A write to a removed cell is dropped, and any other that cannot apply is a
/// [fault](crate::Faults).
pub trait Writer {
    /// Adds a cell with its type's default values. The id from a handle can be used at once through
    /// that handle, and through others after its next `sync`.
    fn spawn(&mut self, cell_type: CellType) -> Spawn<'_, Self>;

    /// Removes a cell, if it is still there.
    fn remove(&mut self, cell: CellId);

    /// Sets an input, an internal value or a link, and cancels its deadline.
    #[inline]
    fn set<T: Value>(&mut self, cell: CellId, key: Key<T, impl Stored>, value: T) {
        self.set_many(key, [(cell, value)]);
    }

    /// Does [`set`](Self::set) for many cells, faster than a call for each. With a tuple of keys,
    /// such as `(POS, HEALTH)`, each cell takes a tuple of values, which is faster again.
    fn set_many<V>(&mut self, keys: impl Keys<V>, writes: impl IntoIterator<Item = (CellId, V)>);

    /// Sets a value, which returns to its default after `duration` of game time. That is counted
    /// from the iteration that takes it in, so functions always see it at least once.
    fn set_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Stored>,
        value: T,
        duration: Duration,
    );

    /// Sets the cells that a cell talks to: a list of ids, or a [`Group`](crate::Group) to join.
    #[inline]
    fn set_refs(&mut self, cell: CellId, refs: impl Into<Refs>) {
        self.set(cell, REFS, refs.into());
    }

    /// Sends a message to a cell, a [`Group`](crate::Group) or an [`Audience::around`] a point. The
    /// next iteration delivers it, by where cells are after all the writes that it takes in.
    fn send<T: Value>(&mut self, to: impl Into<Audience>, key: Message<T>, message: T);

    /// Answers a question that was [taken](crate::Listener::take_questions). The next iteration
    /// delivers it, unless the cell already has the answer to a later one.
    fn answer<Q: Value, A: Value>(&mut self, key: Question<Q, A>, asked: Asked<Q>, answer: A);

    /// Overrides a derived value or a result, until it is [released](Self::unpin). Later functions
    /// see `value`. Its own function does not run for this cell, so it writes nothing either.
    fn pin<T: Value>(&mut self, cell: CellId, key: Key<T, impl Computed>, value: T) {
        self.pin_for_time(cell, key, value, Duration::MAX);
    }

    /// Like [`pin`](Self::pin), for a time that is counted as in [`set_for_time`](Self::set_for_time).
    fn pin_for_time<T: Value>(
        &mut self,
        cell: CellId,
        key: Key<T, impl Computed>,
        value: T,
        duration: Duration,
    );

    /// Gives a pinned value back to its function.
    fn unpin<T: Value>(&mut self, cell: CellId, key: Key<T, impl Computed>);

    /// Replaces a global.
    fn set_global<T: Send + Sync + 'static>(&mut self, key: Global<T>, value: T);

    /// Sets a value by name. `X$timestamp` sets the deadline of `X`, in milliseconds of game time,
    /// and null cancels it.
    ///
    /// # Errors
    ///
    /// If the cell's type has no such value (the message suggests the nearest name), or it is a
    /// function's answer, or `json` is not of its type.
    fn set_json(&mut self, cell: CellId, name: &str, json: Json) -> Result<(), Error>;

    /// Replaces a global by name.
    ///
    /// # Errors
    ///
    /// If there is no such global, or it is opaque, or `json` is not of its type.
    fn set_global_json(&mut self, name: &str, json: Json) -> Result<(), Error>;
}

/// A cell that the game has just spawned. Give it values, then take its [`id`](Self::id).
#[derive(Debug)]
pub struct Spawn<'a, W: ?Sized> {
    writer: &'a mut W,
    cell: CellId,
}

impl<'a, W: Writer + ?Sized> Spawn<'a, W> {
    /// For a [`Writer`] that wraps another. `cell` is `None` if the spawn was refused.
    pub fn new(writer: &'a mut W, cell: Option<CellId>) -> Self {
        Self { writer, cell: cell.unwrap_or(CellId::NOBODY) }
    }

    /// Gives it `value` in place of the default.
    #[inline]
    pub fn with<T: Value>(self, key: Key<T, impl Stored>, value: T) -> Self {
        self.writer.set(self.cell, key, value);
        self
    }

    /// Points one of its links at `target`.
    #[inline]
    pub fn link(self, key: Link, target: CellId) -> Self {
        self.with(key, Some(target))
    }

    /// Gives it the cells that it talks to: a list of ids, or a [`Group`](crate::Group) to join.
    #[inline]
    pub fn refs(self, refs: impl Into<Refs>) -> Self {
        self.with(REFS, refs.into())
    }

    /// The new cell's id. If the spawn was refused, which is a fault, no cell has it.
    pub fn id(self) -> CellId {
        self.cell
    }

    /// Like [`id`](Self::id), but `None` if the spawn was refused. A handle learns of the cell
    /// limit only later, so it gives an id even then.
    pub fn try_id(self) -> Option<CellId> {
        (self.cell != CellId::NOBODY).then_some(self.cell)
    }
}
