//! [gai](gai_core) for Bevy: entities get cells, and components become inputs and results.
//!
//! - [`GaiPlugin`] runs an engine on the fixed schedule, or on the background thread.
//! - A [`Brain`] gives an entity a cell.
//! - [`GaiAppExt`] maps components, resources and messages to the engine's keys, one line each.
//! - The [`Ai`] resource has all the rest: messages, pins, questions, saves and explanations.
//!
//! `docs/bevy.md` in the repository is the manual, and `examples/room.rs` a whole program.

mod ai;
mod backend;
mod bindings;
mod brain;
mod changed;
mod deferred;
mod forward;
mod inputs;
mod mapping;
mod math;
mod messages;
mod plugin;
mod results;
mod schedule;
mod step;

pub use ai::Ai;
pub use brain::{Brain, attach, group_of};
pub use gai_core;
pub use mapping::GaiAppExt;
pub use math::{ToBevy, ToGai};
pub use messages::Recipient;
pub use plugin::{AiSystems, GaiPlugin};
pub use schedule::{AiPhase, AiStep};
pub use step::AiFaults;

/// What the game's side needs: `use gai_bevy::prelude::*`. None of it clashes with Bevy's prelude.
pub mod prelude {
    pub use crate::{Ai, AiFaults, AiPhase, AiStep, AiSystems, Brain, GaiPlugin, attach, group_of};
    pub use crate::{GaiAppExt as _, ToBevy as _, ToGai as _};
    pub use gai_core::{Listener as _, Writer as _};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
mod manual {}
