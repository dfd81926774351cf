//! The contenders, one file each.

#[cfg(feature = "bevy_ecs")]
mod bevy_ecs;
#[cfg(feature = "big-brain")]
mod big_brain;
#[cfg(feature = "bonsai-bt")]
mod bonsai_bt;
pub mod gai;
#[cfg(feature = "gai-bevy")]
mod gai_bevy;
#[cfg(feature = "gai-lua")]
mod gai_lua;
#[cfg(feature = "lua")]
mod lua;
mod plain;

use crate::{Contender, Setup};

/// A contender's name and constructor. Construction is not timed.
pub struct Entry {
    pub name: &'static str,
    pub build: fn(&Setup) -> Box<dyn Contender>,
}

/// Every contender that is compiled in. The first is the reference.
pub const ALL: &[Entry] = &[
    Entry { name: "plain", build: plain::build },
    Entry { name: "gai", build: gai::build },
    #[cfg(feature = "gai-bevy")]
    Entry { name: "gai-bevy", build: gai_bevy::build },
    #[cfg(feature = "gai-lua")]
    Entry { name: "gai-lua", build: gai_lua::build },
    #[cfg(feature = "bevy_ecs")]
    Entry { name: "bevy_ecs", build: bevy_ecs::build },
    #[cfg(feature = "big-brain")]
    Entry { name: "big-brain", build: big_brain::build },
    #[cfg(feature = "bonsai-bt")]
    Entry { name: "bonsai-bt", build: bonsai_bt::build },
    #[cfg(feature = "lua")]
    Entry { name: "lua", build: lua::build },
];
