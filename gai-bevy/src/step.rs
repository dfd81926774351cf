//! One step of the engine, and keeping entities in line with the cells that come and go.

use crate::bindings::{Binding, Owner};
use crate::plugin::Pace;
use crate::{Ai, Brain};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use gai_core::{CellId, CellType, Faults, Writer};
use std::collections::BTreeMap;
use std::mem::take;

/// What went wrong in the engine. It is in the log too.
#[derive(Message, Clone, Debug)]
pub struct AiFaults(pub Faults);

/// The bindings that have begun and ended lately.
#[derive(Default)]
pub(crate) struct Turnover {
    /// The entities for which this step copies all that is mapped, as their cells are new to them.
    pub joined: EntityHashSet,
    next_joined: Vec<Entity>,
    /// The entities whose results this step takes away, each with the type of the cell it has lost.
    pub left: Vec<(Entity, CellType)>,
    next_left: Vec<(Entity, CellType)>,
    /// A resync is repeated until the state includes this batch, and so has any new rules.
    pub resync_until: Option<u64>,
    pub is_resyncing: bool,
    /// The cells that were bound or unbound since the last step.
    touched: Vec<CellId>,
    /// The same from earlier steps, each with the batch until which the state is out of date on it.
    in_flight: BTreeMap<CellId, u64>,
    /// The bindings that the engine's side has ended, whose entities still have a `Brain`.
    orphans: Vec<Binding>,
    /// The cells that this step showed to be gone.
    gone: Vec<CellId>,
}

impl Ai {
    pub(crate) fn bind(&mut self, entity: Entity, cell: CellId, of: CellType, owner: Owner) {
        self.unbind(entity);
        self.orphan_entity_of(cell);
        self.bindings.bind(entity, cell, of, owner);
        self.turnover.next_joined.push(entity);
        self.turnover.touched.push(cell);
    }

    pub(crate) fn remove_cell_of(&mut self, entity: Entity) {
        if let Some(binding) = self.unbind(entity) {
            self.remove(binding.cell);
        }
    }

    fn unbind(&mut self, entity: Entity) -> Option<Binding> {
        let binding = self.bindings.unbind(entity)?;
        self.turnover.next_left.push((entity, self.bindings.type_of(&binding)));
        self.turnover.touched.push(binding.cell);
        Some(binding)
    }

    fn orphan_entity_of(&mut self, cell: CellId) {
        let binding = self.entity(cell).and_then(|entity| self.unbind(entity));
        self.turnover.orphans.extend(binding);
    }

    pub(crate) fn begin_step(&mut self) {
        let Self { turnover, bindings, backend, .. } = self;
        let (_, included) = backend.batches();
        turnover.is_resyncing = turnover.resync_until.is_some();
        turnover.resync_until.take_if(|batch| *batch <= included);
        if turnover.is_resyncing {
            turnover.next_joined.extend(bindings.iter().map(|binding| binding.entity));
        }
        // A new set, as walking one that was once large costs its capacity.
        turnover.joined = turnover.next_joined.drain(..).collect();
        turnover.gone.drain(..).for_each(|cell| bindings.forget(cell));
    }

    /// The cells that may have an entity too many or too few, and on which the state is up to date.
    fn cells_to_check(&mut self) -> Vec<CellId> {
        let mut cells = self.backend.came_or_went();
        if self.turnover.is_resyncing {
            cells.extend(self.bindings.iter().map(|binding| binding.cell).chain(self.cells()));
        }
        let (handed_over, included) = self.backend.batches();
        let Turnover { touched, in_flight, .. } = &mut self.turnover;
        in_flight.extend(touched.drain(..).map(|cell| (cell, handed_over)));
        cells.extend(in_flight.extract_if(.., |_, batch| *batch <= included).map(|(cell, _)| cell));
        cells.retain(|cell| !in_flight.contains_key(cell));
        cells
    }

    fn match_entities_to_cells(&mut self, commands: &mut Commands) {
        for cell in self.cells_to_check() {
            match self.cell_type(cell) {
                Some(cell_type) if self.entity(cell).is_none() => {
                    let entity = commands.spawn(Brain(cell_type)).id();
                    self.bind(entity, cell, cell_type, Owner::Plugin);
                }
                Some(_) => {}
                None => {
                    self.orphan_entity_of(cell);
                    self.turnover.gone.push(cell);
                }
            }
        }
        // The engine did these itself, so the state already shows them.
        self.turnover.touched.clear();

        for Binding { entity, owner, .. } in take(&mut self.turnover.orphans) {
            match (self.cell(entity), commands.get_entity(entity), owner) {
                (None, Ok(mut entity), Owner::Plugin) => entity.try_despawn(),
                (None, Ok(mut entity), Owner::Game) => _ = entity.try_remove::<Brain>(),
                _ => {}
            }
        }
    }
}

pub(crate) fn step(
    mut ai: ResMut<Ai>,
    mut pace: ResMut<Pace>,
    mut faults: MessageWriter<AiFaults>,
    mut commands: Commands,
) {
    // The engine has logged these, through `tracing`, which is Bevy's log.
    if let Err(found) = ai.backend.step(take(&mut pace.unspent)) {
        faults.write(AiFaults(found));
    }
    ai.match_entities_to_cells(&mut commands);
    ai.turnover.left = take(&mut ai.turnover.next_left);
}
