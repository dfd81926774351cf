//! The resource through which systems reach the engine.

use crate::backend::{Backend, with_either};
use crate::bindings::Bindings;
use crate::step::Turnover;
use bevy_ecs::prelude::*;
use gai_core::{CellId, Checkpoint, Engine, Error, Handle, LoadReport, Save, State};
use std::ops::Deref;

/// The engine, for systems. In either mode it is a [`Writer`](gai_core::Writer) and a
/// [`Listener`](gai_core::Listener), and dereferences to the [`State`] that the last step showed.
///
/// A cell that is spawned through it gets an entity, like one that a function spawns.
#[derive(Resource)]
pub struct Ai {
    pub(crate) backend: Backend,
    pub(crate) bindings: Bindings,
    pub(crate) turnover: Turnover,
    /// Set between the `on_add` and `on_insert` hooks of a `Brain`.
    pub(crate) is_brain_new: bool,
}

impl Ai {
    pub(crate) fn new(backend: Backend) -> Self {
        Self {
            backend,
            bindings: Bindings::default(),
            turnover: Turnover::default(),
            is_brain_new: false,
        }
    }

    /// An entity's cell, from the moment at which its [`Brain`](crate::Brain) is inserted.
    pub fn cell(&self, entity: Entity) -> Option<CellId> {
        self.bindings.cell(entity)
    }

    /// A cell's entity.
    pub fn entity(&self, cell: CellId) -> Option<Entity> {
        self.bindings.entity(cell)
    }

    /// The engine, unless it runs in the background.
    pub fn engine(&self) -> Option<&Engine> {
        match &self.backend {
            Backend::Inline(engine) => Some(engine),
            Backend::Background { .. } => None,
        }
    }

    /// Like [`engine`](Self::engine). Leave stepping to the plugin, and call
    /// [`resync`](Self::resync) after replacing the cells or the rules.
    pub fn engine_mut(&mut self) -> Option<&mut Engine> {
        match &mut self.backend {
            Backend::Inline(engine) => Some(engine),
            Backend::Background { .. } => None,
        }
    }

    /// The handle, if the engine runs in the background.
    pub fn handle(&self) -> Option<&Handle> {
        match &self.backend {
            Backend::Inline(_) => None,
            Backend::Background { runner, .. } => Some(runner),
        }
    }

    /// Like [`handle`](Self::handle). Leave time and pausing to Bevy, and call
    /// [`resync`](Self::resync) after replacing the cells or the rules.
    pub fn handle_mut(&mut self) -> Option<&mut Handle> {
        match &mut self.backend {
            Backend::Inline(_) => None,
            Backend::Background { runner, .. } => Some(runner),
        }
    }

    /// Does [`Engine::load`] in either mode, and then [`resync`](Self::resync).
    ///
    /// # Errors
    ///
    /// As for `Engine::load`.
    pub fn load(&mut self, save: &Save) -> Result<LoadReport, Error> {
        with_either!(self.backend, |it| it.load(save)).inspect(|_| self.resync())
    }

    /// Does [`Engine::restore`] in either mode, and then [`resync`](Self::resync).
    ///
    /// # Errors
    ///
    /// As for `Engine::restore`.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        with_either!(self.backend, |it| it.restore(checkpoint)).inspect(|()| self.resync())
    }

    /// Has the next step match every entity with its cell, and copy all that is mapped, whether it
    /// has changed or not.
    pub fn resync(&mut self) {
        let (handed_over, _) = self.backend.batches();
        self.turnover.resync_until = Some(handed_over + 1);
    }
}

impl Deref for Ai {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        self.backend.state()
    }
}
