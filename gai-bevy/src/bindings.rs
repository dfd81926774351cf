//! Which entity has which cell. Both ways are arrays, as they are read for every change.

use bevy_ecs::entity::Entity;
use gai_core::{CellId, CellType};

/// Who spawned an entity, and so who despawns it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Game,
    Plugin,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub entity: Entity,
    pub cell: CellId,
    /// The place of its type in [`Bindings::cell_types`].
    pub type_index: u32,
    pub owner: Owner,
}

#[derive(Default)]
pub(crate) struct Bindings {
    pub cell_types: Vec<CellType>,
    by_entity: Vec<Option<Binding>>,
    /// Cells of different types share indexes, so each goes in the first layer that has room. An
    /// entry outlives its binding, so that a cell's last events still find their entity.
    by_cell: Vec<Vec<Option<(CellId, Entity)>>>,
}

impl Bindings {
    #[inline]
    pub fn of(&self, entity: Entity) -> Option<&Binding> {
        let binding = self.by_entity.get(entity.index_u32() as usize)?.as_ref();
        binding.filter(|binding| binding.entity == entity)
    }

    #[inline]
    pub fn cell(&self, entity: Entity) -> Option<CellId> {
        self.of(entity).map(|binding| binding.cell)
    }

    pub fn cell_type(&self, entity: Entity) -> Option<CellType> {
        self.of(entity).map(|binding| self.type_of(binding))
    }

    pub fn type_of(&self, binding: &Binding) -> CellType {
        self.cell_types[binding.type_index as usize]
    }

    #[inline]
    pub fn entity(&self, cell: CellId) -> Option<Entity> {
        self.last_entity(cell).filter(|&entity| self.cell(entity) == Some(cell))
    }

    /// The entity that has a cell, or had it until lately.
    #[inline]
    pub fn last_entity(&self, cell: CellId) -> Option<Entity> {
        self.by_cell.iter().find_map(|layer| match layer.get(cell.index()) {
            Some(&Some((found, entity))) if found == cell => Some(entity),
            _ => None,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        self.by_entity.iter().flatten()
    }

    /// Neither the entity nor the cell may be bound.
    pub fn bind(&mut self, entity: Entity, cell: CellId, cell_type: CellType, owner: Owner) {
        if !self.cell_types.contains(&cell_type) {
            self.cell_types.push(cell_type);
        }
        let type_index = self.cell_types.iter().take_while(|&&other| other != cell_type).count();
        *grown_to(&mut self.by_entity, entity.index_u32() as usize) =
            Some(Binding { entity, cell, type_index: type_index as u32, owner });

        self.forget(cell);
        let is_full = |layer: &&Vec<Option<_>>| matches!(layer.get(cell.index()), Some(Some(_)));
        let layer = self.by_cell.iter().take_while(is_full).count();
        *grown_to(grown_to(&mut self.by_cell, layer), cell.index()) = Some((cell, entity));
    }

    pub fn unbind(&mut self, entity: Entity) -> Option<Binding> {
        self.of(entity)?;
        self.by_entity[entity.index_u32() as usize].take()
    }

    /// Drops what is remembered of a cell, unless it is bound.
    pub fn forget(&mut self, cell: CellId) {
        if self.entity(cell).is_none() {
            for entry in self.by_cell.iter_mut().filter_map(|layer| layer.get_mut(cell.index())) {
                entry.take_if(|(found, _)| *found == cell);
            }
        }
    }
}

fn grown_to<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}
