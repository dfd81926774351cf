//! The schedule of one step, and adding the plugin's systems to it.

use bevy_app::App;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;

/// The schedule that runs once for each step of the engine, in the order of [`AiPhase`].
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AiStep;

/// The sets of [`AiStep`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AiPhase {
    /// Components, resources and messages are copied to the engine.
    Write,
    /// The engine steps, and entities come and go with its cells.
    Think,
    /// Results are copied to components, and events to messages.
    Read,
}

/// Adds a system whose queries also match disabled entities, which keep their cells. A query takes
/// the default filters when it is initialised, so this covers a game's own disabling components too.
pub(crate) fn add_unfiltered_system<Marker>(
    app: &mut App,
    phase: AiPhase,
    system: impl IntoSystem<(), (), Marker>,
) {
    let (world, mut system) = (app.world_mut(), IntoSystem::into_system(system));
    let filters = std::mem::replace(&mut *world.resource_mut(), DefaultQueryFilters::empty());
    system.initialize(world);
    *world.resource_mut() = filters;
    app.add_systems(AiStep, system.in_set(phase));
}
