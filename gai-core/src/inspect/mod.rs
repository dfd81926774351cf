//! The inspector: a web page about a live engine.
//!
//! The server has a thread of its own. It reaches the engine only through a [`Bridge`], whose
//! other end is the engine's [`Tap`].

mod api;
mod bridge;
mod guard;
mod line;
mod refusal;
mod server;
mod tap;
mod watches;

pub(crate) use tap::Tap;

use crate::runner::Remote;
use crate::{Engine, Handle};
use bridge::Bridge;
use server::Server;
use std::sync::Arc;
use std::{fmt, io};

/// Serves the inspector's page on this machine's loopback address, until it is dropped. It prints
/// as the page's URL.
///
/// Dropping it also undoes the page's pause, and its watching of cells. Edits and pins stay.
#[must_use = "dropping the inspector stops it"]
pub struct Inspector {
    bridge: Arc<Bridge>,
    server: Server,
}

impl Inspector {
    fn start(port: u16) -> io::Result<Self> {
        let bridge = Arc::<Bridge>::default();
        Ok(Self { server: Server::start(port, bridge.clone())?, bridge })
    }

    /// The page's URL, such as `http://127.0.0.1:40123/`.
    pub fn address(&self) -> String {
        self.to_string()
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.server.address.port()
    }

    /// Whether the engine is paused, so that the game can hold its world still too.
    pub fn is_paused(&self) -> bool {
        self.bridge.is_paused()
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        self.bridge.close();
    }
}

impl fmt::Display for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "http://{}/", self.server.address)
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Inspector").field(&self.server.address).finish()
    }
}

/// Inspecting.
impl Engine {
    /// Starts an [`Inspector`] on a free port, in place of any that the engine had.
    ///
    /// The page is answered inside [`step`](Self::step), and while the page has the engine paused,
    /// `step` does nothing else. It goes on working if the engine moves to the background and back.
    ///
    /// # Errors
    ///
    /// If the operating system gives no port or no thread.
    pub fn inspect(&mut self) -> io::Result<Inspector> {
        self.inspect_on(0)
    }

    /// Like [`inspect`](Self::inspect), on a port of your choice; 0 is any free one.
    ///
    /// # Errors
    ///
    /// As for `inspect`, or if the port is taken.
    pub fn inspect_on(&mut self, port: u16) -> io::Result<Inspector> {
        let inspector = Inspector::start(port)?;
        self.attach(inspector.bridge.clone());
        Ok(inspector)
    }
}

/// Inspecting.
impl Handle {
    /// Starts an [`Inspector`] on a free port, in place of any that the engine had. The page is
    /// answered between iterations, and its pause is that of [`pause`](Self::pause).
    ///
    /// # Errors
    ///
    /// If the operating system gives no port or no thread, or the engine has been stopped.
    pub fn inspect(&self) -> io::Result<Inspector> {
        self.inspect_on(0)
    }

    /// Like [`inspect`](Self::inspect), on a port of your choice; 0 is any free one.
    ///
    /// # Errors
    ///
    /// As for `inspect`, or if the port is taken.
    pub fn inspect_on(&self, port: u16) -> io::Result<Inspector> {
        let (inspector, remote) = (Inspector::start(port)?, Remote::of(self));
        let bridge = inspector.bridge.clone();
        bridge.move_to(Some(remote.clone()));
        let is_running = remote.visit(false, |engine| engine.attach(bridge));
        is_running
            .then_some(inspector)
            .ok_or_else(|| io::Error::other("the engine has been stopped"))
    }
}
