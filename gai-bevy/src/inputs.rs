//! From components and resources to the engine.

use crate::bindings::Bindings;
use crate::changed::changed_in;
use crate::deferred::edit_ai;
use crate::schedule::add_unfiltered_system;
use crate::{Ai, AiPhase, AiStep};
use bevy_app::App;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::GlobalTransform;
use bevy_transform::helper::TransformHelper;
use gai_core::role::Stored;
use gai_core::{Global, Key, Value, Writer};
use std::any::Any;

/// Whether a component names one of some entities.
pub(crate) type Names<C> = Box<dyn Fn(&C, &EntityHashSet) -> bool + Send + Sync>;

type Sources<'w, 's, C> = Query<'w, 's, (Entity, Ref<'static, C>)>;

/// Keeps a value equal to what `convert` makes of a component. One that holds entities has `names`,
/// and is converted again when one of those gets a cell.
pub(crate) fn map_component<C: Component, T: Value>(
    app: &mut App,
    key: Key<T, impl Stored>,
    convert: impl Fn(&C, &Bindings) -> T + Send + Sync + 'static,
    names: Option<Names<C>>,
) {
    let write = move |mut ai: ResMut<Ai>,
                      sources: Sources<C>,
                      transforms: TransformHelper,
                      mut has_key: Local<Vec<bool>>| {
        let Ai { backend, bindings, turnover, .. } = &mut *ai;
        // A component such as `Transform` is also on cells that have no use for it.
        let cell_types = bindings.cell_types.iter();
        has_key.clear();
        has_key.extend(cell_types.map(|&of| backend.state().default_of(of, key).is_some()));
        if !has_key.contains(&true) {
            return;
        }
        let (has_key, bindings, joined) = (&has_key[..], &*bindings, &turnover.joined);
        let to_write = |(entity, component): (Entity, &C)| {
            let binding = bindings.of(entity).filter(|it| has_key[it.type_index as usize])?;
            let propagated = propagate_new_transform(&transforms, entity, component);
            let propagated = propagated.as_ref().and_then(|it| (it as &dyn Any).downcast_ref());
            Some((binding.cell, convert(propagated.unwrap_or(component), bindings)))
        };
        let from_ref = |(entity, it): (Entity, Ref<C>)| to_write((entity, &it));

        if let Ok(tables) = sources.contiguous_iter() {
            tables.for_each(|table| backend.set_many(key, changed_in(table).filter_map(to_write)));
        } else {
            let changed = sources.iter().filter(|(_, component)| component.is_changed());
            backend.set_many(key, changed.filter_map(from_ref));
        }
        if !joined.is_empty() {
            let newcomers = joined.iter().filter_map(|&entity| sources.get(entity).ok());
            let waiting = (names.iter())
                .flat_map(|names| sources.iter().filter(move |(_, it)| names(it, joined)));
            let missed = newcomers.chain(waiting).filter(|(_, it)| !it.is_changed());
            backend.set_many(key, missed.filter_map(from_ref));
        }
    };
    let reset = move |removal: On<Remove<C>>, mut world: DeferredWorld| {
        let entity = removal.entity;
        edit_ai(&mut world, move |ai| {
            if let Some(&binding) = ai.bindings.of(entity)
                && let Some(default) = ai.default_of(ai.bindings.type_of(&binding), key).cloned()
            {
                ai.set(binding.cell, key, default);
            }
        });
    };
    add_unfiltered_system(app.add_observer(reset), AiPhase::Write, write);
}

/// A new entity's `GlobalTransform` is the identity until the end of its first frame. If `component`
/// is such a one, this computes what it will be.
#[inline]
fn propagate_new_transform(
    transforms: &TransformHelper,
    entity: Entity,
    component: &impl Any,
) -> Option<GlobalTransform> {
    let is_identity = (component as &dyn Any).downcast_ref() == Some(&GlobalTransform::IDENTITY);
    is_identity.then(|| transforms.compute_global_transform(entity).ok())?
}

pub(crate) fn map_resource<R: Resource, T: Send + Sync + 'static>(
    app: &mut App,
    key: Global<T>,
    convert: impl Fn(&R) -> T + Send + Sync + 'static,
) {
    let write = move |mut ai: ResMut<Ai>, resource: Option<Res<R>>| {
        if let Some(resource) = resource.filter(|it| it.is_changed() || ai.turnover.is_resyncing) {
            ai.set_global(key, convert(&resource));
        }
    };
    app.add_systems(AiStep, write.in_set(AiPhase::Write));
}
