//! A cellular AI engine for game NPCs.
//!
//! The game writes facts about its NPCs, the engine runs small named functions over them, and the
//! game reads decisions. There are five ideas:
//!
//! - A **cell** is one NPC, or the player, or anything else that thinks or is thought about.
//! - It holds **values**: [`Input`]s from the game, [`Internal`] memory, [`Derived`] answers, and
//!   [`Output`]s for the game.
//! - **Functions** of a [`Cell`] give the answers. They are declared in [`Rules`].
//! - An **iteration**, [`Engine::step`], runs them in order, and only where something that they read
//!   has changed.
//! - [`Cell::set_for_time`] writes to a cell for a while. It is how cells warn each other, and forget.
//!
//! ```
//! use gai_core::prelude::*;
//! use std::time::Duration;
//!
//! const GUARD: CellType = CellType::new("guard");
//! const SEES_PLAYER: Input<bool> = Input::new("sees_player");
//! const WARNED: Internal<bool> = Internal::new("warned");
//! const ALERT: Output<bool> = Output::new("alert");
//!
//! fn alert(guard: &Cell) -> bool {
//!     if guard.get(SEES_PLAYER) {
//!         guard.refs().set_for_time(WARNED, true, Duration::from_secs(5));
//!     }
//!     guard.get(SEES_PLAYER) || guard.get(WARNED)
//! }
//!
//! let mut rules = Rules::new();
//! rules.on(GUARD).value(SEES_PLAYER, false).value(WARNED, false).define(ALERT, alert);
//!
//! let mut engine = rules.build()?;
//! let sleeper = engine.spawn(GUARD).id();
//! let lookout = engine.spawn(GUARD).refs([sleeper]).with(SEES_PLAYER, true).id();
//! engine.step(Duration::from_secs(1))?;
//! engine.set(lookout, SEES_PLAYER, false);
//! engine.step(Duration::from_secs(1))?;
//! assert_eq!(engine.get(sleeper, ALERT), Some(true));
//! engine.step(Duration::from_secs(5))?;
//! assert_eq!(engine.get(sleeper, ALERT), Some(false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `runner` | yes | `Engine::run_in_background`, with `Runner`, `Handle` and `Snapshot` |
//! | `threads` | yes | `Rules::threads`: running functions on several threads |
//! | `tokio` | no | `Engine::run_as_task` and `Handle::next_iteration` |
//! | `inspect` | no | `Engine::inspect` and `Handle::inspect`: a web page about the live engine |

mod codec;
mod engine;
mod error;
mod eval;
mod explain;
mod fault;
mod graph;
mod hash;
#[cfg(feature = "inspect")]
mod inspect;
mod level;
mod read_faults;
mod report;
mod rules;
#[cfg(feature = "runner")]
mod runner;
mod save;
#[cfg(feature = "runner")]
mod snapshot;
mod store;
mod tactics;
mod time;
mod write;

pub use engine::Engine;
pub use error::{Error, ErrorKind};
pub use eval::{Cell, CellRefs, Random, SpawnRequest};
pub use explain::{Author, Cause, Explanation, Moment, Trial};
pub use fault::{Fault, FaultKind, Faults, catch_fault};
pub use graph::{Graph, Node, Path, Point, Towards};
#[cfg(feature = "inspect")]
pub use inspect::Inspector;
pub use level::{Door, Level, Tile};
pub use report::{Adjustment, AdjustmentKind, LoadReport};
pub use rules::{
    CellType, Derived, EveryIteration, Global, Input, Internal, Key, Link, On, OnChange, Output,
    Promised, Pure, Rules, Value, role,
};
#[cfg(feature = "tokio")]
pub use runner::TaskRunner;
#[cfg(feature = "runner")]
pub use runner::{Handle, Pending, Runner};
pub use save::{Checkpoint, Difference, Recording, Replay, Save, write_whole_file};
#[cfg(feature = "runner")]
pub use snapshot::Snapshot;
pub use store::{CellId, FunctionStats, Group, Refs, State};
pub use tactics::{
    Answer, Asked, Audience, Bid, Choice, Chooser, Claim, Cooldown, Curve, Emitted, Event, Keyed,
    KeyedQuestion, Listener, Message, Meter, Nearby, Question, THINK, Think, Timed,
};
pub use write::{Keys, Spawn, Writer};
pub use {glam, rand, serde_json};

/// What nearly every file of rules needs: `use gai_core::prelude::*`.
pub mod prelude {
    pub use crate::{
        Audience, Bid, Cell, CellId, CellType, Choice, Claim, Cooldown, Curve, Derived, Engine,
        Event, Global, Graph, Group, Input, Internal, KeyedQuestion, Level, Link, Listener,
        Message, Meter, Node, Output, Question, Rules, THINK, Think, Timed, Writer,
    };
    // Keeps the methods in scope in a file that has a `Writer` or a `Listener` of its own.
    pub use crate::{Listener as _, Writer as _};
    pub use glam::{Vec2, Vec3};
    pub use rand::RngExt as _;
}
