//! Cells and deadlines that come and go.

use crate::timing::{TICK, beside, each, medians, time};
use bevy_ecs::prelude::{Component, Entity, World};
use gai_core::prelude::*;
use std::time::Duration;

const NPC: CellType = CellType::new("npc");
const POS: Input<[f32; 2]> = Input::new("pos");
const HEALTH: Input<u32> = Input::new("health");
const FLEE: Output<bool> = Output::new("flee");
const WARNED: Internal<bool> = Internal::new("warned");

#[derive(Component)]
struct Pos([f32; 2]);
#[derive(Component)]
struct Health(u32);
#[derive(Component)]
struct Flee(bool);

fn flees(pos: [f32; 2], health: u32) -> bool {
    health < 30 && pos[0] >= 0.0
}

/// Spawns, iterates once, counts those who flee, and removes.
fn in_gai(engine: &mut Engine, count: u32) -> usize {
    let cells: Vec<_> = (0..count)
        .map(|i| engine.spawn(NPC).with(POS, [i as f32; 2]).with(HEALTH, i % 100).id())
        .collect();
    engine.step(TICK).unwrap();
    let fleeing = engine.values(FLEE).filter(|(_, flees)| **flees).count();
    cells.into_iter().for_each(|cell| engine.remove(cell));
    // Removed cells are cleared by the next iteration.
    engine.step(TICK).unwrap();
    fleeing
}

fn in_bevy(world: &mut World, count: u32) -> usize {
    let entities: Vec<Entity> = world
        .spawn_batch((0..count).map(|i| (Pos([i as f32; 2]), Health(i % 100), Flee(false))))
        .collect();
    world
        .query::<(&Pos, &Health, &mut Flee)>()
        .iter_mut(world)
        .for_each(|(pos, health, mut flee)| flee.0 = flees(pos.0, health.0));
    let fleeing = world.query::<&Flee>().iter(world).filter(|flee| flee.0).count();
    entities.into_iter().for_each(|entity| _ = world.despawn(entity));
    fleeing
}

pub fn spawning() {
    let mut rules = Rules::new();
    rules
        .on(NPC)
        .value(POS, [0.0; 2])
        .value(HEALTH, 0)
        .define(FLEE, |npc| flees(npc.get(POS), npc.get(HEALTH)));
    for count in [1000, 100_000] {
        let (mut engine, mut world) = (rules.build().unwrap(), World::new());
        assert_eq!(in_gai(&mut engine, count), in_bevy(&mut world, count));
        let [gai, bevy, new_gai, new_bevy] = medians(31, |_| {
            [
                time(|| in_gai(&mut engine, count)),
                time(|| in_bevy(&mut world, count)),
                time(|| in_gai(&mut rules.build().unwrap(), count)),
                time(|| in_bevy(&mut World::new(), count)),
            ]
        });
        beside("spawn, iterate once, remove", count as usize, gai, "bevy_ecs", bevy);
        beside(
            "the same, making and dropping the engine",
            count as usize,
            new_gai,
            "bevy_ecs",
            new_bevy,
        );
    }
}

pub fn timers() {
    let mut rules = Rules::new();
    rules.on(NPC).value(WARNED, false).define(FLEE, |npc| npc.get(WARNED));
    for count in [100_000, 1_000_000] {
        let mut engine = rules.build().unwrap();
        let cells: Vec<_> = (0..count).map(|_| engine.spawn(NPC).id()).collect();
        for (what, spread) in [
            ("all run out together", 1),
            ("1% run out in each iteration", 100),
            ("0.01% do", 10_000),
        ] {
            // Neighbours run out at different times.
            let ticks = |index: usize| (index * 7919 % spread) as u32;
            cells.iter().enumerate().for_each(|(i, &cell)| {
                engine.set_for_time(cell, WARNED, true, TICK * ticks(i) + TICK / 2)
            });
            engine.step(Duration::ZERO).unwrap();
            let [took] = medians(spread.min(51), |_| [time(|| engine.step(TICK).unwrap())]);
            assert_eq!(engine.changes(FLEE).count(), count / spread);
            each(&format!("of {count}, {what}"), count / spread, took);
        }
    }
}
