//! What a game lets its scripts use.

use crate::error::engine;
use crate::names::Names;
use crate::routine::running;
use crate::slot::{KeyedSlot, Slot};
use gai_core::{Cell, Key, KeyedQuestion, Link, Pure, THINK, role};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Result, Table};
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

type Register = Arc<dyn Fn(&mut Names) + Send + Sync>;
type MakeFunction = Arc<dyn Fn(&Lua) -> Result<Function> + Send + Sync>;

/// The game's keys and functions that a script may use. It sees no others.
///
/// Sharing a key declares nothing. Either side may declare it, and the script then reads, writes
/// or defines it with the key's own type and role.
#[derive(Clone, Default)]
pub struct Shared {
    names: Vec<Register>,
    functions: Vec<(String, MakeFunction)>,
}

/// A key that can be shared: any of a [`Value`](gai_core::Value), and for a derived value or a
/// result, one with a `Default`.
#[expect(private_bounds, reason = "this seals the trait")]
pub trait Shareable: IntoSlot {}

pub(crate) trait IntoSlot: Copy + Send + Sync + 'static {
    fn into_slot(self) -> Arc<dyn Slot>;
}

impl<K: IntoSlot> Shareable for K {}

macro_rules! shareable {
    ($([$($generics:tt)*] $key:ty;)*) => {$(
        impl<$($generics)*> IntoSlot for $key {
            fn into_slot(self) -> Arc<dyn Slot> {
                Arc::new(self)
            }
        }
    )*};
}

shareable! {
    [] Link;
    [T: gai_core::Value] Key<T, role::Input>;
    [T: gai_core::Value] Key<T, role::Internal>;
    [T: gai_core::Value + Default] Key<T, role::Derived>;
    [T: gai_core::Value + Default] Key<T, role::Output>;
    [T: gai_core::Value] Key<T, role::Global>;
    [T: gai_core::Value] Key<T, role::Event>;
    [T: gai_core::Value] gai_core::Message<T>;
    [Q: gai_core::Value, A: gai_core::Value] gai_core::Question<Q, A>;
    [K: gai_core::Value + Eq + Hash] gai_core::Claim<K>;
}

impl Shared {
    /// Nothing is shared.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shares a key, under its name.
    #[must_use]
    pub fn key(mut self, key: impl Shareable) -> Self {
        self.names.push(Arc::new(move |names| names.insert(key.into_slot())));
        self
    }

    /// Shares a keyed question, for `c:askAbout`.
    #[must_use]
    pub fn keyed_question<S: gai_core::Value, P: gai_core::Value, A: gai_core::Value>(
        mut self,
        key: KeyedQuestion<S, P, A>,
    ) -> Self {
        self.names.push(Arc::new(move |names| names.insert(Arc::new(KeyedSlot(key)))));
        self
    }

    /// Gives scripts a function of the game's, as a global. It gets the running cell, whose reads
    /// are watched, and arguments such as numbers, strings and options of them, or a tuple of those.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// const HEIGHTS: Global<Vec<f32>> = Global::new("heights");
    /// let shared = gai_lua::Shared::new()
    ///     .function("heightAt", |cell, column: usize| cell.global(HEIGHTS).get(column).copied());
    /// ```
    #[must_use]
    pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        mut self,
        name: &str,
        function: impl Fn(&Cell, A) -> R + Pure + Clone + Send + Sync + 'static,
    ) -> Self {
        let make = move |lua: &Lua| {
            let function = function.clone();
            lua.create_function(move |_, arguments| {
                running(|cell, _| engine(|| function(&cell, arguments)))
            })
        };
        self.functions.push((name.into(), Arc::new(make)));
        self
    }

    pub(crate) fn names(&self) -> Names {
        let mut names = Names::default();
        names.insert(THINK.into_slot());
        self.names.iter().for_each(|register| register(&mut names));
        names
    }

    pub(crate) fn add_functions(&self, lua: &Lua, globals: &Table) -> Result<()> {
        self.functions
            .iter()
            .try_for_each(|(name, make)| globals.raw_set(name.as_str(), make(lua)?))
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").finish_non_exhaustive()
    }
}
