//! The component that gives an entity a cell. Hooks do the work at once, so nothing depends on how
//! many steps a frame has.

use crate::Ai;
use crate::bindings::Owner;
use crate::deferred::edit_ai;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use gai_core::{CellId, CellType, Group, Writer};

/// Gives its entity a cell of this type, until it is removed or the entity is despawned.
///
/// Inserting it again keeps the cell if the type is the same, and otherwise makes a new one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, on_add = add_cell, on_insert = replace_cell, on_remove = remove_cell)]
pub struct Brain(pub CellType);

/// It runs before the observers of `Add`, and `replace_cell` runs after them.
fn add_cell(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let &Brain(cell_type) = world.get(entity).expect("it has just been added");
    let spawn = move |ai: &mut Ai| {
        ai.ensure_cell(entity, cell_type);
        ai.is_brain_new = true;
    };
    if !edit_ai(&mut world, spawn) {
        tracing::error!(
            "{entity} gets no cell, as there is no `Ai`: add `GaiPlugin` before any `Brain`"
        );
    }
}

fn replace_cell(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let &Brain(cell_type) = world.get(entity).expect("it has just been inserted");
    edit_ai(&mut world, move |ai| {
        if !std::mem::take(&mut ai.is_brain_new) {
            ai.ensure_cell(entity, cell_type);
        }
    });
}

fn remove_cell(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    edit_ai(&mut world, move |ai| ai.remove_cell_of(entity));
}

impl Ai {
    fn ensure_cell(&mut self, entity: Entity, cell_type: CellType) {
        if self.bindings.cell_type(entity) != Some(cell_type) {
            self.remove_cell_of(entity);
            if let Some(cell) = self.spawn(cell_type).try_id() {
                self.bind(entity, cell, cell_type, Owner::Game);
            }
        }
    }
}

/// A command that gives an entity a [`Brain`] with a cell that exists already, such as one from a
/// save: `commands.spawn(bundle).queue(attach(GUARD, cell))`.
///
/// An entity that had the cell loses it. `cell_type` must be the cell's own.
pub fn attach(cell_type: CellType, cell: CellId) -> impl FnOnce(EntityWorldMut) + Send {
    move |mut entity| {
        let id = entity.id();
        let bind = move |ai: &mut Ai| ai.bind(id, cell, cell_type, Owner::Game);
        entity.world_scope(|world| edit_ai(&mut world.into(), bind));
        entity.insert(Brain(cell_type));
    }
}

/// The group that an entity, such as a squad's, stands for. The entity needs no cell.
pub fn group_of(entity: Entity) -> Group {
    Group::new(entity.to_bits())
}
