//! gai-bevy, as its manual teaches: the `gai` contender's rules in a whole `App`, with a component
//! for each input and result. One `update` is one fixed step.

use super::gai::{
    AMMO, GUARD, HEALTH, MOVE_TOWARDS, PLAYER, POS, SHOOT, TARGET, TURN_TOWARDS, rules,
};
use crate::game::Frame;
use crate::level::Pos;
use crate::rules::SQUAD;
use crate::{Contender, Decision, Setup};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use gai_bevy::prelude::*;
use std::time::Duration;

#[derive(Component)]
struct Position(Pos);

#[derive(Component)]
struct Condition {
    health: u8,
    ammo: u16,
}

#[derive(Component)]
#[component(summary_tick)]
struct Target(Entity);

#[derive(Component)]
#[component(summary_tick)]
struct InSquad(Entity);

#[derive(Component, PartialEq)]
struct Shoot(bool);

#[derive(Component, PartialEq)]
struct MoveTowards(Option<Pos>);

#[derive(Component, PartialEq)]
struct TurnTowards(Option<Pos>);

/// The guard's place in the game's array.
#[derive(Component)]
struct Slot(u32);

type Changes<C> = QueryState<(&'static Slot, &'static C), Changed<C>>;

struct Game {
    app: App,
    guards: Vec<Entity>,
    players: Vec<Entity>,
    guard_inputs: QueryState<(&'static mut Position, &'static mut Condition)>,
    player_inputs: QueryState<&'static mut Position>,
    shoot: Changes<Shoot>,
    move_towards: Changes<MoveTowards>,
    turn_towards: Changes<TurnTowards>,
}

pub fn build(setup: &Setup) -> Box<dyn Contender> {
    let engine = rules(setup).build().expect("the rules are consistent");
    let mut app = App::new();
    app.add_plugins((TimePlugin, GaiPlugin::new(engine)))
        .insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(100)))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .map_input(POS, |position: &Position| position.0)
        .map_input(HEALTH, |condition: &Condition| condition.health)
        .map_input(AMMO, |condition: &Condition| condition.ammo)
        .map_link(TARGET, |target: &Target| target.0)
        .map_group(|squad: &InSquad| group_of(squad.0))
        .map_output(SHOOT, Shoot)
        .map_output(MOVE_TOWARDS, MoveTowards)
        .map_output(TURN_TOWARDS, TurnTowards);
    // As in the `bevy_ecs` contender, there are no systems to overlap.
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app.update(); // The first only starts the clock.

    let world = app.world_mut();
    let players = setup.players.iter().map(|&pos| (Brain(PLAYER), Position(pos)));
    let players: Vec<_> = world.spawn_batch(players).collect();
    let squads: Vec<_> =
        (0..setup.guards.len() / SQUAD).map(|_| world.spawn_empty().id()).collect();
    let guards = setup.guards.iter().enumerate().map(|(i, guard)| {
        (
            Brain(GUARD),
            Slot(i as u32),
            Position(guard.pos),
            Condition { health: guard.health, ammo: guard.ammo },
            Target(players[i / setup.guards_per_player]),
            InSquad(squads[i / SQUAD]),
            (Shoot(false), MoveTowards(None), TurnTowards(None)),
        )
    });
    Box::new(Game {
        guards: world.spawn_batch(guards).collect(),
        players,
        guard_inputs: world.query(),
        player_inputs: world.query(),
        shoot: world.query_filtered(),
        move_towards: world.query_filtered(),
        turn_towards: world.query_filtered(),
        app,
    })
}

impl Contender for Game {
    fn iterate(&mut self, frame: &Frame, decisions: &mut [Decision]) {
        let world = self.app.world_mut();
        let mut guards = self.guard_inputs.query_mut(&mut *world);
        for &(index, guard) in frame.guards {
            let (mut pos, mut condition) =
                guards.get_mut(self.guards[index as usize]).expect("a guard");
            pos.0 = guard.pos;
            *condition = Condition { health: guard.health, ammo: guard.ammo };
        }
        let mut players = self.player_inputs.query_mut(&mut *world);
        for &(index, pos) in frame.players {
            players.get_mut(self.players[index as usize]).expect("a player").0 = pos;
        }

        // This is `update`, with the results read before it ends the frame's change detection.
        self.app.main_mut().run_default_schedule();
        let world = self.app.world_mut();
        self.shoot.iter(world).for_each(|(slot, it)| decisions[slot.0 as usize].shoot = it.0);
        (self.move_towards.iter(world))
            .for_each(|(slot, it)| decisions[slot.0 as usize].move_towards = it.0);
        (self.turn_towards.iter(world))
            .for_each(|(slot, it)| decisions[slot.0 as usize].turn_towards = it.0);
        world.clear_trackers();
    }
}
