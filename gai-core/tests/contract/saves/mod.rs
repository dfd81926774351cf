//! Checkpoints, saves and recordings.

mod awkward;
#[cfg(feature = "runner")]
mod background;
mod changes;
mod comparing;
mod exact;
mod files;
mod migrations;
mod patches;
mod released;
#[cfg(feature = "runner")]
mod runner_equivalence;

use super::*;
use gai_core::{ErrorKind, Save};

/// Through JSON, as text.
fn by_json<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// Through a compact format that does not describe itself.
fn by_postcard<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_vec(value).unwrap()).unwrap()
}
