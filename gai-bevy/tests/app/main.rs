//! The plugin in a real `App`. Most tests run once in each mode.

mod cells;
mod mappings;
mod running;

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use gai_bevy::gai_core::{self, Cell, CellId, CellType, Input, Internal, Key, Link, Output, Rules};
use gai_bevy::prelude::*;
use gai_core::role::OnCell;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(100);

const PLAYER: CellType = CellType::new("player");
const GUARD: CellType = CellType::new("guard");
const HEALTH: Input<u32> = Input::new("health");
const TARGET: Link = Link::new("target");
const WARNED: Internal<bool> = Internal::new("warned");
const FLEE: Output<bool> = Output::new("flee");

#[derive(Component)]
struct Health(u32);
#[derive(Component)]
#[component(summary_tick)]
struct Target(Entity);
#[derive(Component)]
struct Friends(Vec<Entity>);
#[derive(Component, Debug, PartialEq)]
struct Flee(bool);
#[derive(Component, Debug, PartialEq)]
struct Warned(bool);
#[derive(Message, Clone, Debug, PartialEq)]
struct Said(Entity, u32);

#[derive(Resource)]
struct Heard<M: Message>(Vec<M>);

fn warn(guard: &Cell) {
    if guard.follow(TARGET).is_some() {
        guard.refs().set_for_time(WARNED, true, Duration::from_secs(1));
    }
}

fn rules() -> Rules {
    let mut rules = Rules::new();
    rules.on(PLAYER);
    rules.on(GUARD).value(HEALTH, 100).link(TARGET).value(WARNED, false);
    rules.on(GUARD).define(FLEE, |guard| guard.get(HEALTH) < 30).act("warn", warn);
    rules
}

/// Runs a test in each mode, on the common rules and what `more` adds.
fn in_both_modes(more: impl Fn(&mut Rules), test: impl Fn(&mut Game)) {
    let mut rules = rules();
    more(&mut rules);
    let plugin = || GaiPlugin::new(rules.build().unwrap());
    for (mode, plugin) in [("inline", plugin()), ("background", plugin().in_background())] {
        println!("mode: {mode}");
        test(&mut Game::new(plugin));
    }
}

struct Game {
    app: App,
}

impl Game {
    fn new(plugin: GaiPlugin) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, plugin))
            .insert_resource(Time::<Fixed>::from_duration(TICK))
            .insert_resource(Time::<Virtual>::from_max_delta(100 * TICK))
            .map_input(HEALTH, |health: &Health| health.0)
            .map_link(TARGET, |target: &Target| target.0)
            .map_refs(|friends: &Friends| &friends.0)
            .map_output(FLEE, Flee)
            .map_output(WARNED, Warned);
        let mut game = Self { app };
        game.listen::<AiFaults>();
        game.frame(0);
        game
    }

    /// One frame with so many fixed steps, after which the thread has caught up.
    fn frame(&mut self, steps: u32) {
        self.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(steps)).update();
        if let Some(handle) = self.ai().handle().filter(|_| steps > 0) {
            while handle.snapshot().last_batch() < handle.last_batch() {
                std::thread::yield_now();
            }
        }
    }

    /// Long enough for a write to reach another cell, and to come back from the thread.
    fn settle(&mut self) {
        (0..4).for_each(|_| self.frame(1));
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.app.world().get(entity)
    }

    fn ai(&self) -> &Ai {
        self.app.world().resource()
    }

    fn ai_mut(&mut self) -> Mut<'_, Ai> {
        self.app.world_mut().resource_mut()
    }

    fn cell(&self, entity: Entity) -> CellId {
        self.ai().cell(entity).unwrap()
    }

    fn value<T: gai_core::Value>(&self, entity: Entity, key: Key<T, impl OnCell>) -> T {
        self.ai().get(self.cell(entity), key).unwrap()
    }

    fn brains(&mut self) -> Vec<Entity> {
        let world = self.app.world_mut();
        world.query_filtered::<Entity, With<Brain>>().iter(world).collect()
    }

    fn listen<M: Message + Clone>(&mut self) {
        let hear = |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(messages.read().cloned());
        };
        self.app.insert_resource(Heard::<M>(Vec::new())).add_systems(Update, hear);
    }

    fn heard<M: Message>(&self) -> &[M] {
        &self.app.world().resource::<Heard<M>>().0
    }
}
