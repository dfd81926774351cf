//! Changing the store. The game, batches, functions and expiry all go through `apply`.

mod apply;
mod batch;
mod cells;
#[cfg(feature = "runner")]
mod coalesce;
mod keys;
mod landing;
mod merge;
#[cfg(feature = "runner")]
mod migrate;
mod outbox;
mod sets;
mod writer;
mod writes;

pub(crate) use apply::Lifetime;
pub(crate) use batch::{Batch, Log, new_log};
pub use keys::Keys;
pub(crate) use merge::Merge;
pub(crate) use outbox::{Effects, Origin, SpawnOrder};
pub use writer::{Spawn, Writer};
pub(crate) use writes::{Recipient, Writes, list_of};
