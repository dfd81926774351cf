//! Roles, as types, so that using a key against its role does not compile.
//!
//! Most code never names these: it uses [`Input`](crate::Input) and its siblings. They are for
//! helpers that take any key, such as `fn log<T: Value>(key: Key<T, impl OnCell>)`.

use std::fmt;

/// Who writes a value, and what it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Input,
    Internal,
    Derived,
    Output,
    Link,
    Global,
    Message,
    Event,
    Question,
    Claim,
    /// What the engine keeps for one of the others, under a name with a `$`.
    Part,
}

impl Kind {
    /// These are part of the save format.
    const SAVED_NAMES: [(Self, &'static str); 9] = [
        (Self::Input, "input"),
        (Self::Internal, "internal"),
        (Self::Link, "link"),
        (Self::Derived, "derived"),
        (Self::Output, "output"),
        (Self::Message, "message"),
        (Self::Question, "question"),
        (Self::Claim, "claim"),
        (Self::Part, "part"),
    ];

    /// The name of a role that cells hold.
    pub(crate) fn saved_name(self) -> &'static str {
        Self::SAVED_NAMES.iter().find(|(kind, _)| *kind == self).map_or("", |(_, name)| name)
    }

    pub(crate) fn from_saved_name(name: &str) -> Option<Self> {
        Self::SAVED_NAMES.iter().find(|(_, saved)| *saved == name).map(|(kind, _)| *kind)
    }

    /// Says how a key of this role is declared.
    pub(crate) fn get_declaration_hint(self) -> String {
        let call = match self {
            Self::Input | Self::Internal | Self::Part => "on(TYPE).value(KEY, default)",
            Self::Derived | Self::Output => "on(TYPE).define(KEY, function)",
            Self::Link => "on(TYPE).link(KEY)",
            Self::Global => "global(KEY, value)",
            Self::Message => "on(TYPE).message(KEY)",
            Self::Event => "event(KEY)",
            Self::Question => "on(TYPE).question(KEY)",
            Self::Claim => "on(TYPE).claim(KEY, candidates)",
        };
        format!("declare it with `rules.{call}`")
    }

    /// Whether a value keeps its data when its role changes to `role`.
    pub(crate) fn converts_to(self, role: Self) -> bool {
        self == role || [self, role].iter().all(|role| role.is_stored() || role.is_computed())
    }

    pub(crate) fn is_computed(self) -> bool {
        matches!(self, Self::Derived | Self::Output)
    }

    pub(crate) fn is_stored(self) -> bool {
        matches!(self, Self::Input | Self::Internal | Self::Link)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Any role. It cannot be implemented outside this crate.
#[expect(private_bounds, reason = "this seals the trait")]
pub trait Role: HasKind + 'static {}

pub(crate) trait HasKind {
    const KIND: Kind;
}

/// The roles of values that cells hold: all but [`Global`] and [`Event`].
#[diagnostic::on_unimplemented(
    message = "a global or an event is not a value of a cell",
    note = "read a global with `global` and replace it with `set_global`; take events with `take_events`"
)]
pub trait OnCell: Role {}

/// The roles of what comes to a cell from outside, and so can wake it.
#[diagnostic::on_unimplemented(
    message = "only an `Input`, an `Internal`, a `Link`, a `Message` or a `Question` can wake a cell",
    note = "a `Derived` or an `Output` only changes while its cell thinks"
)]
pub trait Received: OnCell {}

/// The roles that are declared with a default, and that the game may write.
#[diagnostic::on_unimplemented(
    message = "only an `Input`, an `Internal` or a `Link` can be given a value",
    note = "a `Derived` or an `Output` is its function's answer: give it one with `define`"
)]
pub trait Stored: OnCell {}

/// The roles that functions may write.
#[diagnostic::on_unimplemented(
    message = "functions can only write an `Internal` or a `Link`",
    note = "an `Input` is written by the game; a `Derived` or an `Output` by its own function"
)]
pub trait Carried: Stored {}

/// The roles that are a function's cached answer.
#[diagnostic::on_unimplemented(
    message = "only a `Derived` or an `Output` can be defined by a function",
    note = "the function of an `Internal` or a `Link` is declared with `update`"
)]
pub trait Computed: OnCell {}

macro_rules! roles {
    ($($role:ident: $($also:ident),*;)*) => {$(
        #[doc = concat!("The role of [`", stringify!($role), "`](crate::", stringify!($role), ") keys.")]
        #[derive(Debug)]
        pub enum $role {}
        impl HasKind for $role {
            const KIND: Kind = Kind::$role;
        }
        impl Role for $role {}
        $(#[diagnostic::do_not_recommend] impl $also for $role {})*
    )*};
}

roles! {
    Input: OnCell, Received, Stored;
    Internal: OnCell, Received, Stored, Carried;
    Link: OnCell, Received, Stored, Carried;
    Derived: OnCell, Computed;
    Output: OnCell, Computed;
    Global: ;
    Message: OnCell, Received;
    Event: ;
    Question: OnCell, Received;
    Claim: OnCell;
}

pub(crate) enum Part {}

impl HasKind for Part {
    const KIND: Kind = Kind::Part;
}

impl Role for Part {}

impl OnCell for Part {}
