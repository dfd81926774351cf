//! Running an engine in the background.

mod clock;
mod driver;
mod handle;
mod orders;
mod pending;
mod publisher;
#[cfg(feature = "inspect")]
mod remote;
mod saver;
mod shared;
#[cfg(feature = "tokio")]
mod task;
mod thread;

pub use handle::Handle;
pub use pending::Pending;
#[cfg(feature = "tokio")]
pub use task::TaskRunner;
pub use thread::Runner;
#[cfg(feature = "inspect")]
pub(crate) use {publisher::Publisher, remote::Remote};
