//! Keys: the typed, constant names of values and cell types.

use super::role::{self, Kind, Role};
use crate::{CellId, hash};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::{TypeId, type_name};
use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

/// What a cell can hold. Every type with these traits is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be held by a cell",
    note = "a value needs `#[derive(Clone, PartialEq, Serialize, Deserialize)]`"
)]
pub trait Value: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Value for T {}

/// A fact that only the game writes: a position, health, ammo.
pub type Input<T> = Key<T, role::Input>;

/// Memory, carried from one iteration to the next. It is written by its own
/// [update function](crate::On::update), by other cells or by the game.
pub type Internal<T> = Key<T, role::Internal>;

/// A function's cached answer, for later functions to read.
pub type Derived<T> = Key<T, role::Derived>;

/// A result: a function's answer that is meant for the game.
pub type Output<T> = Key<T, role::Output>;

/// An internal value that points to another cell, and becomes `None` when that cell is removed.
/// Functions [`follow`](crate::Cell::follow) it.
pub type Link = Key<Option<CellId>, role::Link>;

/// A value that belongs to the whole engine: tuning, a graph, the game's level data.
pub type Global<T> = Key<T, role::Global>;

/// The name of a value, with its type `T` and its role `R`.
///
/// Keys are written through the aliases [`Input`], [`Internal`], [`Derived`], [`Output`], [`Link`]
/// and [`Global`], usually as constants:
///
/// ```
/// # use gai_core::prelude::*;
/// const AMMO: Input<u32> = Input::new("ammo");
/// assert_eq!(AMMO, Input::named(&"AMMO".to_lowercase()));
/// ```
pub struct Key<T, R> {
    name: &'static str,
    /// Covers the role too, so that one comparison checks both.
    pub(crate) hash: u64,
    marker: PhantomData<fn() -> (T, R)>,
}

impl<T: 'static, R: Role> Key<T, R> {
    /// The key called `name`. A name is not empty and holds no `$`; `refs` is taken.
    pub const fn new(name: &'static str) -> Self {
        Self { name, hash: hash::mix(hash::name(name), R::KIND as u64), marker: PhantomData }
    }

    /// A key whose name is only known at run time. Each distinct name is kept, once, until the
    /// process ends.
    pub fn named(name: &str) -> Self {
        Self::new(intern(name))
    }

    /// The value's name.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// A copy for a cold call, which is passed by address. The original would otherwise be spelt
    /// out in memory on the hot path.
    #[inline(always)]
    pub(crate) fn afresh(self) -> Self {
        Self { name: self.name, hash: self.hash, marker: PhantomData }
    }

    /// The key of something that the engine keeps for this value. It is free to make, as it goes by
    /// its hash and borrows this one's name.
    #[inline(always)]
    pub(crate) fn part<U>(self, suffix: &str) -> Key<U, role::Part> {
        Key { name: self.name, hash: hash::mix(self.hash, hash::name(suffix)), marker: PhantomData }
    }

    /// A [`part`](Self::part) under its own name, for declaring it.
    pub(crate) fn named_part<U>(self, suffix: &str) -> Key<U, role::Part> {
        Key { name: intern(&format!("{}${suffix}", self.name)), ..self.part(suffix) }
    }

    pub(crate) fn signature(self) -> Signature {
        Signature {
            name: self.name,
            hash: self.hash,
            role: R::KIND,
            type_id: TypeId::of::<T>(),
            type_name: type_name::<T>(),
        }
    }
}

/// Lets calls that go by name, such as [`Engine::explain`](crate::Engine::explain), take a key.
impl<T, R> AsRef<str> for Key<T, R> {
    fn as_ref(&self) -> &str {
        self.name
    }
}

impl<T, R> Clone for Key<T, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, R> Copy for Key<T, R> {}

impl<T, R> PartialEq for Key<T, R> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<T, R> Eq for Key<T, R> {}

impl<T: 'static, R: Role> fmt::Debug for Key<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({:?})", self.signature(), self.name)
    }
}

/// A key with its type and role as data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    pub name: &'static str,
    pub hash: u64,
    pub role: Kind,
    pub type_id: TypeId,
    pub type_name: &'static str,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.role {
            Kind::Link => write!(f, "Link"),
            role => write!(f, "{role}<{}>", self.type_name),
        }
    }
}

/// The name of a kind of cell. Cells of one type hold the same values and run the same functions.
///
/// ```
/// # use gai_core::prelude::*;
/// const GUARD: CellType = CellType::new("guard");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellType {
    pub(crate) hash: u64,
    name: &'static str,
}

impl CellType {
    /// The cell type called `name`. It exists in an engine once [`Rules::on`](crate::Rules::on)
    /// has mentioned it.
    pub const fn new(name: &'static str) -> Self {
        Self { hash: hash::name(name), name }
    }

    /// A cell type whose name is only known at run time. Each distinct name is kept, once, until
    /// the process ends.
    pub fn named(name: &str) -> Self {
        Self::new(intern(name))
    }

    /// Stands in for a type that a save has and the rules lack. No key matches it.
    pub(crate) fn retired(self) -> Self {
        Self { hash: !hash::name(self.name), ..self }
    }

    pub(crate) fn is_retired(self) -> bool {
        self.hash != hash::name(self.name)
    }

    /// The type's name.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

/// Lets [`Rules::on`](crate::Rules::on) take one type or several.
impl AsRef<[CellType]> for CellType {
    fn as_ref(&self) -> &[CellType] {
        std::slice::from_ref(self)
    }
}

impl fmt::Display for CellType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// Gives a run-time name a static lifetime, which keeps keys `Copy`.
pub(crate) fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name).copied().unwrap_or_else(|| {
        let name = &*Box::leak(Box::<str>::from(name));
        names.insert(name);
        name
    })
}
