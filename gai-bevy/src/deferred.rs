//! Edits of the [`Ai`] by hooks and observers, which may run while `resource_scope` has taken it out
//! of the world.

use crate::Ai;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

type Edit = Box<dyn FnOnce(&mut Ai) + Send + Sync>;

#[derive(Resource, Default)]
pub(crate) struct DeferredEdits(Vec<Edit>);

/// Applies `edit` now, or as soon as the `Ai` is back. Returns false if the app has no plugin.
pub(crate) fn edit_ai(
    world: &mut DeferredWorld,
    edit: impl FnOnce(&mut Ai) + Send + Sync + 'static,
) -> bool {
    if let Some(mut ai) = world.get_resource_mut::<Ai>() {
        edit(&mut ai);
        return true;
    }
    world
        .get_resource_mut::<DeferredEdits>()
        .map(|mut edits| edits.0.push(Box::new(edit)))
        .is_some()
}

pub(crate) fn apply_deferred_edits(
    _: On<Insert<Ai>>,
    mut ai: ResMut<Ai>,
    mut edits: ResMut<DeferredEdits>,
) {
    edits.0.drain(..).for_each(|edit| edit(&mut ai));
}
