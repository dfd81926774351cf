//! A guard sees the player and warns the squad, which comes running, and forgets once he has gone.

use bevy_app::{App, FixedUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use gai_bevy::gai_core::prelude::{Cell, CellType, Input, Internal, Link, Output, Rules, Vec3};
use gai_bevy::prelude::*;
use std::time::Duration;

const PLAYER: CellType = CellType::new("player");
const GUARD: CellType = CellType::new("guard");
const POS: Input<Vec3> = Input::new("pos");
const TARGET: Link = Link::new("target");
const WARNED: Internal<bool> = Internal::new("warned");
const SHOOT: Output<bool> = Output::new("shoot");
const MOVE_TOWARDS: Output<Option<Vec3>> = Output::new("move_towards");

fn shoot(guard: &Cell) -> bool {
    let near = guard.follow(TARGET).is_some_and(|p| p.get(POS).distance(guard.get(POS)) < 10.0);
    if near {
        guard.refs().set_for_time(WARNED, true, Duration::from_secs(5));
    }
    near
}

fn move_towards(guard: &Cell) -> Option<Vec3> {
    (guard.get(WARNED) && !guard.get(SHOOT)).then_some(guard.follow(TARGET)?.get(POS))
}

#[derive(Component)]
struct Target(Entity);
#[derive(Component)]
struct InSquad(Entity);
#[derive(Component, PartialEq, Debug)]
struct Shoot(bool);
#[derive(Component, PartialEq, Debug)]
struct Warned(bool);
#[derive(Component, PartialEq)]
struct Goal(bevy_math::Vec3);

fn walk(mut guards: Query<(&mut Transform, &Goal)>, time: Res<Time>) {
    for (mut at, goal) in &mut guards {
        at.translation = at.translation.move_towards(goal.0, 8.0 * time.delta_secs());
    }
}

fn report<C: Component + std::fmt::Debug>(news: Query<(&Name, &C), Changed<C>>, time: Res<Time>) {
    news.iter()
        .for_each(|(name, news)| println!("{:4.1} s  {name}: {news:?}", time.elapsed_secs()));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rules = Rules::new();
    rules.on([PLAYER, GUARD]).value(POS, Vec3::ZERO);
    rules.on(GUARD).link(TARGET).value(WARNED, false);
    rules.on(GUARD).define(SHOOT, shoot).define(MOVE_TOWARDS, move_towards);

    let mut app = App::new();
    app.add_plugins((TimePlugin, GaiPlugin::new(rules.build()?)))
        .map_translation(POS)
        .map_link(TARGET, |target: &Target| target.0)
        .map_group(|squad: &InSquad| group_of(squad.0))
        .map_output(SHOOT, Shoot)
        .map_output(WARNED, Warned)
        .map_optional_output(MOVE_TOWARDS, |goal| Some(Goal(goal?.to_bevy())))
        .add_systems(FixedUpdate, walk.after(AiSystems))
        .add_systems(Update, (report::<Shoot>, report::<Warned>).chain())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));

    let world = app.world_mut();
    let hero = world.spawn((Brain(PLAYER), Transform::from_xyz(3.0, 0.0, 4.0))).id();
    let squad = world.spawn_empty().id();
    for (name, x) in [("ana", 0.0), ("bo", 30.0)] {
        let at = Transform::from_xyz(x, 0.0, 0.0);
        world.spawn((Name::new(name), Brain(GUARD), at, Target(hero), InSquad(squad)));
    }
    (0..40).for_each(|_| app.update());
    app.world_mut().despawn(hero);
    (0..60).for_each(|_| app.update());
    Ok(())
}
