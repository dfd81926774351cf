//! From the engine to components and messages.

use crate::schedule::add_unfiltered_system;
use crate::{Ai, AiPhase, AiStep};
use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use gai_core::role::OnCell;
use gai_core::{Emitted, Key, Listener, Value};

/// Keeps a component that is always there equal to a value. It is changed in place.
pub(crate) fn map_in_place<T: Value, C: Component<Mutability = Mutable> + PartialEq>(
    app: &mut App,
    key: Key<T, impl OnCell>,
    convert: impl Fn(T) -> C + Send + Sync + 'static,
) {
    let read = move |ai: Res<Ai>, mut targets: Query<&mut C>, commands: Commands| {
        let mut edits = EntityHashMap::default();
        for_each_result(&ai, key, |entity, value| {
            match (targets.get_mut(entity), value.cloned().map(&convert)) {
                (Ok(mut old), Some(new)) => _ = old.set_if_neq(new),
                (Err(_), None) => {}
                (_, new) => _ = edits.insert(entity, new),
            }
        });
        insert_or_remove(edits, commands);
    };
    add_unfiltered_system(app, AiPhase::Read, read);
}

/// Keeps a component that comes and goes equal to a value. It is inserted anew for each change, so
/// it can be immutable, as a relationship is.
pub(crate) fn map_by_insertion<T: Value, C: Component + PartialEq>(
    app: &mut App,
    key: Key<T, impl OnCell>,
    convert: impl Fn(T, &Ai) -> Option<C> + Send + Sync + 'static,
) {
    let read = move |ai: Res<Ai>, targets: Query<&C>, commands: Commands| {
        let mut edits = EntityHashMap::default();
        for_each_result(&ai, key, |entity, value| {
            let new = value.and_then(|value| convert(value.clone(), &ai));
            if targets.get(entity).ok() != new.as_ref() {
                edits.insert(entity, new);
            }
        });
        insert_or_remove(edits, commands);
    };
    add_unfiltered_system(app, AiPhase::Read, read);
}

/// Visits the entities whose value may have changed, some of them twice. Those that no longer have
/// it come with `None`.
#[inline]
fn for_each_result<T: Value>(
    ai: &Ai,
    key: Key<T, impl OnCell>,
    mut visit: impl FnMut(Entity, Option<&T>),
) {
    let has_key = |cell_type| ai.default_of(cell_type, key).is_some();
    for &(entity, old_type) in &ai.turnover.left {
        if has_key(old_type) && !ai.bindings.cell_type(entity).is_some_and(has_key) {
            visit(entity, None);
        }
    }
    // Finding the entities first lets those lookups overlap, which `visit`'s branches would prevent.
    let mut changes = Vec::new();
    ai.backend.for_each_change(key, |(cell, value)| {
        changes.extend(ai.bindings.entity(cell).map(|entity| (entity, value)));
    });
    changes.into_iter().for_each(|(entity, value)| visit(entity, Some(value)));
    for &entity in &ai.turnover.joined {
        if let Some(value) = ai.cell(entity).and_then(|cell| ai.get_ref(cell, key)) {
            visit(entity, Some(value));
        }
    }
}

fn insert_or_remove<C: Component>(edits: EntityHashMap<Option<C>>, mut commands: Commands) {
    for (entity, edit) in edits {
        let Ok(mut entity) = commands.get_entity(entity) else { continue };
        match edit {
            Some(component) => entity.try_insert(component),
            None => entity.try_remove::<C>(),
        };
    }
}

pub(crate) fn map_event<T: Value, M: Message>(
    app: &mut App,
    key: gai_core::Event<T>,
    convert: impl Fn(Entity, T) -> M + Send + Sync + 'static,
) {
    let read = move |mut ai: ResMut<Ai>,
                     mut held: Local<Vec<Emitted<T>>>,
                     mut messages: MessageWriter<M>| {
        // The thread may have finished an iteration since the snapshot. The event of a cell that
        // was born in it waits one step for its entity, and later events keep their place.
        let overdue = held.len();
        held.extend(ai.take_events(key));
        let entity_of = |event: &Emitted<T>| ai.bindings.last_entity(event.cell);
        let known = held[overdue..].iter().map_while(entity_of).count();
        for event in held.drain(..overdue + known) {
            messages.write(convert(entity_of(&event).unwrap_or(Entity::PLACEHOLDER), event.value));
        }
    };
    app.add_message::<M>().add_systems(AiStep, read.in_set(AiPhase::Read));
}
