#![doc = include_str!("../../docs/lua.md")]

mod cell;
mod convert;
mod data;
mod declare;
mod error;
mod geometry;
mod live;
mod names;
mod raw;
mod routine;
mod sandbox;
mod script;
mod shared;
mod shortcuts;
mod slot;

pub use data::Data;
pub use error::Error;
pub use live::{LiveScript, Reloadable};
pub use script::Script;
pub use shared::{Shareable, Shared};

/// Type definitions for editors, to be saved as `gai.d.luau`.
pub const TYPE_DEFINITIONS: &str = include_str!("../types/gai.d.luau");
