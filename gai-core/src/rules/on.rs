//! Declaring values and functions on cell types.

use super::role::{Carried, Computed, OnCell, Received, Stored};
use super::schema::FunctionDef;
use super::{EveryIteration, Key, Link, OnChange, Promised, Pure, Rules, Value, ValueId, intern};
use crate::Cell;
use crate::eval::{self, Body};
use std::marker::PhantomData;
use std::sync::Arc;

/// Declares values and functions on the cell types given to [`Rules::on`].
///
/// Functions run in the order in which they are declared, across all cell types.
#[derive(Debug)]
pub struct On<'r, When = OnChange> {
    pub(crate) rules: &'r mut Rules,
    pub(crate) types: Vec<usize>,
    every_iteration: bool,
    when: PhantomData<When>,
}

impl<'r> On<'r> {
    pub(super) fn new(rules: &'r mut Rules, types: Vec<usize>) -> Self {
        Self { rules, types, every_iteration: false, when: PhantomData }
    }

    /// Declares an input or an internal value. Cells start with `default`, and return to it when a
    /// timed write expires.
    pub fn value<T: Value>(self, key: Key<T, impl Stored>, default: T) -> Self {
        self.column(key, default)
    }

    /// Declares a link, which starts as `None`.
    pub fn link(self, key: Link) -> Self {
        self.value(key, None)
    }

    /// Has a cell that is between its [turns](crate::THINK), or asleep, think in the iteration that
    /// first sees a change of `key`: a write by another cell or the game, an expiry, a message or
    /// an answer.
    pub fn wake_on<T: Value>(self, key: Key<T, impl Received>) -> Self {
        if let Some(value) = self.rules.declare_value(key) {
            self.types.iter().for_each(|&index| self.rules.schema.types[index].wakers.push(value));
        }
        self
    }

    /// Makes the next function run for every cell in every iteration. It may then capture anything
    /// that is `Send + Sync`, and read state that the engine cannot watch.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # use std::sync::{Arc, RwLock};
    /// const SEEK_SHELTER: Output<bool> = Output::new("seek_shelter");
    /// let rain = Arc::new(RwLock::new(0.0));
    ///
    /// let mut rules = Rules::new();
    /// rules
    ///     .on(CellType::new("villager"))
    ///     .every_iteration()
    ///     .define(SEEK_SHELTER, move |_| *rain.read().unwrap() > 0.5);
    /// ```
    #[must_use = "this applies to the next function in the chain"]
    pub fn every_iteration(self) -> On<'r, EveryIteration> {
        On { rules: self.rules, types: self.types, every_iteration: true, when: PhantomData }
    }

    /// Lets the next function capture anything that is `Send + Sync`, and still be skipped. You
    /// promise that nothing in it ever changes the answer. This is for adapters, such as one that
    /// holds a script; other functions read shared data from a [`Global`](crate::Global).
    #[must_use = "this applies to the next function in the chain"]
    pub fn promise_pure(self) -> On<'r, Promised> {
        On { rules: self.rules, types: self.types, every_iteration: false, when: PhantomData }
    }
}

impl<'r, When> On<'r, When> {
    /// Declares a derived value or a result, and the function that gives it. Until the function
    /// has answered for a cell, the value is `T::default()`.
    pub fn define<T, F>(self, key: Key<T, impl Computed>, function: F) -> On<'r>
    where
        T: Value + Default,
        F: Fn(&Cell) -> T + Pure<When> + Send + Sync + 'static,
    {
        self.define_or(key, T::default(), function)
    }

    /// Like [`define`](Self::define), with a `default` of your own.
    pub fn define_or<T, F>(self, key: Key<T, impl Computed>, default: T, function: F) -> On<'r>
    where
        T: Value,
        F: Fn(&Cell) -> T + Pure<When> + Send + Sync + 'static,
    {
        self.column(key, default).function(key, eval::define(function))
    }

    /// Gives an internal value or a link the function that works out its next state.
    ///
    /// The function sees the carried state of `key`, in this cell and in any other: its answers
    /// appear together, once it has run for every cell. It leaves a deadline alone.
    pub fn update<T, F>(self, key: Key<T, impl Carried>, function: F) -> On<'r>
    where
        T: Value,
        F: Fn(&Cell) -> T + Pure<When> + Send + Sync + 'static,
    {
        self.function(key, eval::update(function))
    }

    /// Declares a function that exists only for its writes, spawns and removals.
    pub fn act<F>(self, name: &str, function: F) -> On<'r>
    where
        F: Fn(&Cell) + Pure<When> + Send + Sync + 'static,
    {
        self.add(intern(name), None, eval::define(function))
    }

    pub(crate) fn column<T: Value>(self, key: Key<T, impl OnCell>, default: T) -> Self {
        for &index in &self.types {
            self.rules.declare_column(index, key, default.clone());
        }
        self
    }

    /// Adds the function whose answers go to `key`.
    pub(crate) fn function<T: Value>(
        self,
        key: Key<T, impl OnCell>,
        body: Arc<dyn Body>,
    ) -> On<'r> {
        let value = self.rules.declare_value(key);
        self.add(key.name(), value, body)
    }

    fn add(self, name: &'static str, value: Option<ValueId>, body: Arc<dyn Body>) -> On<'r> {
        let Self { rules, types, every_iteration, .. } = self;
        let function = FunctionDef {
            name,
            types: types.clone(),
            value,
            every_iteration,
            ignores_turns: false,
            body,
        };
        rules.schema.functions.push(function);
        On::new(rules, types)
    }
}
