//! The trace's player, who by turns hunts the nearest soldier and runs away.

use super::mind::{FULL_HEALTH, HEALTH, ROUTES, WOUNDED_AT};
use super::world::{Controls, World};
use gai_core::State;
use gai_core::prelude::*;

const HUNT_MS: u128 = 14_000;
/// Long enough for a search to be given up.
const FLIGHT_MS: u128 = 16_000;
const ROUND_MS: u128 = HUNT_MS + FLIGHT_MS;
/// Slower than the gun allows, so that the wounded have time to run.
const BETWEEN_SHOTS_MS: u128 = 550;
const FIGHTING_DISTANCE: f32 = 8.0;
const LONGEST_FLIGHT: f64 = 40.0;

#[derive(Default)]
pub struct Script {
    /// Where he is running to.
    refuge: Option<Vec2>,
}

impl Script {
    pub fn controls(&mut self, world: &World, state: &State) -> Controls {
        let routes = state.global(ROUTES).expect("the rules have routes");
        let (here, now) = (world.player.body.pos, world.now.as_millis());
        let way_to = |goal: Vec2| {
            let step = routes.next_step(here, goal).filter(|_| here.distance(goal) > 0.3);
            step.map_or(Vec2::ZERO, |step| step - here)
        };
        let is_hunting = now % ROUND_MS < HUNT_MS;
        let Some((prey, health)) = is_hunting.then(|| prey(world, state)).flatten() else {
            let refuge = *self.refuge.get_or_insert_with(|| refuge(world, routes));
            return Controls { walk: way_to(refuge), ..Controls::default() };
        };
        self.refuge = None;

        let has_a_shot = here.distance(prey) <= FIGHTING_DISTANCE && world.level.sees(here, prey);
        let sidestep = (prey - here).perp() * if now % 3000 < 1500 { 1.0 } else { -1.0 };
        // He lets them shoot first, which gives them time to spread out.
        let is_provoked = world.player.health < FULL_HEALTH as f32 || health < FULL_HEALTH;
        Controls {
            walk: if has_a_shot { sidestep } else { way_to(prey) },
            aim: Some(prey),
            fire: has_a_shot && is_provoked && now.is_multiple_of(BETWEEN_SHOTS_MS),
        }
    }
}

/// The nearest soldier's position and health. In each round, every other soldier is spared once he
/// is wounded, so that some live to hide and search.
fn prey(world: &World, state: &State) -> Option<(Vec2, u32)> {
    let round = (world.now.as_millis() / ROUND_MS) as u32;
    let fair_game = world.soldiers.iter().filter_map(|(&cell, soldier)| {
        let health = state.get(cell, HEALTH)?;
        let is_spared = health <= WOUNDED_AT && soldier.number % 2 != round % 2;
        (!is_spared).then_some((soldier.body.pos, health))
    });
    fair_game.min_by_key(|(pos, _)| pos.distance(world.player.body.pos).to_bits())
}

/// Of a sample of the places within a run, the one farthest from any soldier.
fn refuge(world: &World, routes: &Level) -> Vec2 {
    let here = world.player.body.pos;
    let nodes = routes.walk().by_distance(routes.node_of(here));
    let sample = nodes.take_while(|&(_, walk)| walk <= LONGEST_FLIGHT).step_by(23);
    let safety = |at: &Vec2| {
        world.soldiers.values().map(|soldier| soldier.body.pos.distance(*at).to_bits()).min()
    };
    sample.filter_map(|(node, _)| routes.position(node)).max_by_key(safety).unwrap_or(here)
}
