//! Playing on simulated time against the scripted player, a line of JSON for each iteration.

use super::Setup;
use super::map::tile_at;
use super::mind::{ACTION, AMMO, Action, COVER, HEALTH, POS, SHOOT, SIDE, VISIBLE, WARNING};
use super::script::Script;
use super::world::{TICK, World};
use crate::json_lines::{as_object, write_line};
use anyhow::Result;
use gai_core::prelude::*;
use gai_core::{State, Tile};
use glam::{DVec2, IVec2};
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

#[derive(Serialize)]
struct Line {
    iteration: u128,
    now_ms: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    map: Option<Vec<String>>,
    open_doors: Vec<IVec2>,
    player: Player,
    #[serde(serialize_with = "as_object")]
    cells: Vec<(String, Soldier)>,
}

/// Positions are widened, so that a reader gets exactly the numbers that the soldiers saw.
#[derive(Serialize)]
struct Player {
    pos: DVec2,
    health: u32,
}

#[derive(Serialize)]
struct Soldier {
    pos: DVec2,
    health: u32,
    ammo: u32,
    player_visible: bool,
    shoot: bool,
    action: Action,
    cover: Option<Node>,
    side: Option<usize>,
    warned: bool,
}

pub fn print(setup: &Setup, length: Duration) -> Result<()> {
    let (mut world, mut ai) = World::start(setup.seed, setup.soldiers)?;
    let mut script = Script::default();
    let mut out = BufWriter::new(io::stdout().lock());
    write_line(&mut out, &Line { map: Some(rows(&world.level)), ..line(&world, &ai) })?;
    while world.now + TICK <= length {
        let controls = script.controls(&world, &ai);
        world.move_bodies(TICK, controls, &ai);
        world.exchange(controls, &mut ai);
        ai.step(TICK)?;
        write_line(&mut out, &line(&world, &ai))?;
    }
    Ok(out.flush()?)
}

fn line(world: &World, state: &State) -> Line {
    let doors = world.level.doors().filter(|&(door, _)| world.level.is_open(door));
    let player = &world.player;
    let named =
        world.soldiers.iter().map(|(&cell, body)| Some((body.name(), soldier(state, cell)?)));
    Line {
        iteration: world.now.as_millis() / TICK.as_millis(),
        now_ms: world.now.as_millis(),
        map: None,
        open_doors: doors.map(|(_, [corner, _])| corner.as_ivec2()).collect(),
        player: Player { pos: player.body.pos.as_dvec2(), health: player.health.ceil() as u32 },
        cells: named.flatten().collect(),
    }
}

/// `None` for one who died in this iteration.
fn soldier(state: &State, cell: CellId) -> Option<Soldier> {
    Some(Soldier {
        pos: state.get(cell, POS)?.as_dvec2(),
        health: state.get(cell, HEALTH)?,
        ammo: state.get(cell, AMMO)?,
        player_visible: state.get(cell, VISIBLE)?,
        shoot: state.get(cell, SHOOT)?,
        action: *state.get(cell, ACTION)?.current()?,
        cover: state.get(cell, COVER)?,
        side: state.get(cell, SIDE)?,
        warned: state.get(cell, WARNING)?.is_some(),
    })
}

fn rows(level: &Level) -> Vec<String> {
    let size = level.size().unwrap_or_default().as_ivec2();
    let symbol = |x, y| match tile_at(level, IVec2::new(x, y)) {
        Tile::Floor => '.',
        Tile::Door => '+',
        Tile::Wall | Tile::Pit => '#',
    };
    (0..size.y).map(|y| (0..size.x).map(|x| symbol(x, y)).collect()).collect()
}
