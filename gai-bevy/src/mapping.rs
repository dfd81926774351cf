//! The lines that tie a game's components, resources and messages to the engine's keys.

use crate::bindings::Bindings;
use crate::inputs::{self, Names};
use crate::{Ai, Recipient, ToGai, messages, results};
use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::{Component, Entity, Message, Resource};
use bevy_transform::components::Transform;
use gai_core::glam::Vec3;
use gai_core::role::{OnCell, Role};
use gai_core::{CellId, Event, Global, Group, Input, Key, Link, Refs, Value};
use std::sync::Arc;

/// The name under which every cell holds its refs.
const REFS: Input<Refs> = Input::new("refs");

/// Maps a game's data to the engine's, each way only on change.
///
/// A mapping holds for every cell type that has its key. When a component that was mapped to the
/// engine is removed, the value returns to its default. When an entity loses its cell, the
/// components that were mapped from that are removed.
///
/// # Panics
///
/// Each method panics if [`GaiPlugin`](crate::GaiPlugin) has not been added yet, or if the rules do
/// not declare the key.
pub trait GaiAppExt {
    /// Maps a component to an input: `map_input(HEALTH, |health: &Health| health.0)`.
    fn map_input<C: Component, T: Value>(
        &mut self,
        key: Input<T>,
        convert: impl Fn(&C) -> T + Send + Sync + 'static,
    ) -> &mut Self;

    /// Maps the translation of `Transform`, which is relative to any parent, to an input.
    #[track_caller]
    fn map_translation(&mut self, key: Input<Vec3>) -> &mut Self {
        self.map_input(key, |transform: &Transform| transform.translation.to_gai())
    }

    /// Maps a component to a link: `map_link(TARGET, |target: &Target| target.0)`. It may give an
    /// `Entity` or an `Option` of one. The link is empty while that entity has no cell.
    fn map_link<C: Component, E: Into<Option<Entity>>>(
        &mut self,
        key: Link,
        target: impl Fn(&C) -> E + Send + Sync + 'static,
    ) -> &mut Self;

    /// Maps a component to the cell's refs: `map_refs(|friends: &Friends| &friends.0)`. Entities
    /// are left out while they have no cell.
    fn map_refs<C: Component>(
        &mut self,
        list: impl Fn(&C) -> &[Entity] + Send + Sync + 'static,
    ) -> &mut Self;

    /// Maps a component to the group that the cell is in, and has as its refs:
    /// `map_group(|squad: &InSquad| group_of(squad.0))`.
    #[track_caller]
    fn map_group<C: Component>(
        &mut self,
        group: impl Fn(&C) -> Group + Send + Sync + 'static,
    ) -> &mut Self {
        self.map_input(REFS, move |component| group(component).into())
    }

    /// Maps a resource to a global: `map_global(RANGE, |tuning: &Tuning| tuning.range)`. If the
    /// resource is removed, the global keeps its value.
    fn map_global<R: Resource, T: Send + Sync + 'static>(
        &mut self,
        key: Global<T>,
        convert: impl Fn(&R) -> T + Send + Sync + 'static,
    ) -> &mut Self;

    /// Maps a Bevy message, which it registers, to one for cells:
    /// `map_message(DAMAGE, |hit: &Hit| (hit.target, hit.amount))`. Each is delivered once, however
    /// seldom the engine steps. One for an entity without a cell is dropped.
    fn map_message<M: Message, R: Into<Recipient>, T: Value>(
        &mut self,
        key: gai_core::Message<T>,
        convert: impl Fn(&M) -> (R, T) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Maps a result, or any other value of a cell, to a component: `map_output(SHOOT, Shoot)`. The
    /// component is inserted if it is missing, and only marked as changed if it differs.
    fn map_output<T: Value, C: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        key: Key<T, impl OnCell>,
        convert: impl Fn(T) -> C + Send + Sync + 'static,
    ) -> &mut Self;

    /// Like [`map_output`](Self::map_output), for a component that `None` removes:
    /// `map_optional_output(FLEE, |flee| flee.then_some(Fleeing))`.
    fn map_optional_output<T: Value, C: Component + PartialEq>(
        &mut self,
        key: Key<T, impl OnCell>,
        convert: impl Fn(T) -> Option<C> + Send + Sync + 'static,
    ) -> &mut Self;

    /// Maps a link that a function chooses, or any other optional cell, to a component that is
    /// there while it names one: `map_link_output(ENEMY, Chasing)`.
    fn map_link_output<C: Component + PartialEq>(
        &mut self,
        key: Key<Option<CellId>, impl OnCell>,
        convert: impl Fn(Entity) -> C + Send + Sync + 'static,
    ) -> &mut Self;

    /// Maps an event to a message, which it registers: `map_event(SHOT, |by, at| Shot { by, at })`.
    ///
    /// The entity may have been despawned since. It is `Entity::PLACEHOLDER` for a cell that a
    /// function spawned and that was gone again before any step showed it.
    fn map_event<T: Value, M: Message>(
        &mut self,
        key: Event<T>,
        convert: impl Fn(Entity, T) -> M + Send + Sync + 'static,
    ) -> &mut Self;
}

impl GaiAppExt for App {
    #[track_caller]
    fn map_input<C: Component, T: Value>(
        &mut self,
        key: Input<T>,
        convert: impl Fn(&C) -> T + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        inputs::map_component(self, key, move |component, _| convert(component), None);
        self
    }

    #[track_caller]
    fn map_link<C: Component, E: Into<Option<Entity>>>(
        &mut self,
        key: Link,
        target: impl Fn(&C) -> E + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        let target = Arc::new(target);
        let named = target.clone();
        let names: Names<C> =
            Box::new(move |it, among| named(it).into().is_some_and(|to| among.contains(&to)));
        inputs::map_component(self, key, move |it, all| all.cell(target(it).into()?), Some(names));
        self
    }

    #[track_caller]
    fn map_refs<C: Component>(
        &mut self,
        list: impl Fn(&C) -> &[Entity] + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, REFS);
        let list = Arc::new(list);
        let named = list.clone();
        let names: Names<C> =
            Box::new(move |it, among| named(it).iter().any(|to| among.contains(to)));
        let convert = move |it: &C, all: &Bindings| {
            Refs::List(list(it).iter().filter_map(|&entity| all.cell(entity)).collect())
        };
        inputs::map_component(self, REFS, convert, Some(names));
        self
    }

    #[track_caller]
    fn map_global<R: Resource, T: Send + Sync + 'static>(
        &mut self,
        key: Global<T>,
        convert: impl Fn(&R) -> T + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        inputs::map_resource(self, key, convert);
        self
    }

    #[track_caller]
    fn map_message<M: Message, R: Into<Recipient>, T: Value>(
        &mut self,
        key: gai_core::Message<T>,
        convert: impl Fn(&M) -> (R, T) + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        messages::map_message(self, key, move |message| {
            let (recipient, value) = convert(message);
            (recipient.into(), value)
        });
        self
    }

    #[track_caller]
    fn map_output<T: Value, C: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        key: Key<T, impl OnCell>,
        convert: impl Fn(T) -> C + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        results::map_in_place(self, key, convert);
        self
    }

    #[track_caller]
    fn map_optional_output<T: Value, C: Component + PartialEq>(
        &mut self,
        key: Key<T, impl OnCell>,
        convert: impl Fn(T) -> Option<C> + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        results::map_by_insertion(self, key, move |value, _| convert(value));
        self
    }

    #[track_caller]
    fn map_link_output<C: Component + PartialEq>(
        &mut self,
        key: Key<Option<CellId>, impl OnCell>,
        convert: impl Fn(Entity) -> C + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        results::map_by_insertion(self, key, move |cell, ai| ai.entity(cell?).map(&convert));
        self
    }

    #[track_caller]
    fn map_event<T: Value, M: Message>(
        &mut self,
        key: Event<T>,
        convert: impl Fn(Entity, T) -> M + Send + Sync + 'static,
    ) -> &mut Self {
        require(self, key);
        results::map_event(self, key, convert);
        self
    }
}

#[track_caller]
fn require<T: 'static>(app: &App, key: Key<T, impl Role>) {
    let Some(ai) = app.world().get_resource::<Ai>() else {
        panic!("add `GaiPlugin` before mapping `{}`", key.name());
    };
    if let Err(error) = ai.check_key(key) {
        panic!("cannot map `{}`: {error}", key.name());
    }
}
