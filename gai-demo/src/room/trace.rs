//! Stepping a scenario on simulated time, a line of JSON for each iteration.

use super::mind::{IN_ROOM, MOVE_TOWARDS, SHOOT, TURN_TOWARDS, VISIBLE, WARNED};
use super::save_options::SaveOptions;
use super::scenario::Scenario;
use super::simulation::Simulation;
use crate::json_lines::{as_object, write_line};
use anyhow::Result;
use gai_core::{CellId, Rules, State};
use glam::DVec2;
use serde::Serialize;
use serde_json::Number;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

#[derive(Serialize)]
struct Line<'a> {
    iteration: u32,
    now_ms: Option<Number>,
    #[serde(serialize_with = "as_object")]
    cells: Vec<(&'a str, Option<Values>)>,
}

#[derive(Serialize)]
struct Values {
    player_visible: bool,
    player_in_room: bool,
    shoot: bool,
    move_towards: Option<DVec2>,
    turn_towards: Option<DVec2>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    player_warning_received: bool,
    #[serde(rename = "player_warning_received$timestamp", skip_serializing_if = "Option::is_none")]
    warned_until: Option<Number>,
}

pub fn print(scenario: &Scenario, rules: Rules, options: &SaveOptions) -> Result<ExitCode> {
    let mut simulation = options.begin(scenario, rules)?;
    let end = options.save_ahead(scenario, &simulation)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for iteration in simulation.next_iteration()..end {
        simulation.step()?;
        let Simulation { engine, cast, .. } = &simulation;
        let cells = cast.npcs.values().map(|npc| (npc.name, values(engine, npc.id))).collect();
        let line = Line { iteration, now_ms: millis(engine.now()), cells };
        write_line(&mut out, &line)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn values(state: &State, npc: CellId) -> Option<Values> {
    Some(Values {
        player_visible: state.get(npc, VISIBLE)?,
        player_in_room: state.get(npc, IN_ROOM)?,
        shoot: state.get(npc, SHOOT)?,
        move_towards: state.get(npc, MOVE_TOWARDS)?,
        turn_towards: state.get(npc, TURN_TOWARDS)?,
        player_warning_received: state.get(npc, WARNED)?,
        warned_until: state.deadline(npc, WARNED).and_then(millis),
    })
}

fn millis(time: Duration) -> Option<Number> {
    if time.subsec_nanos().is_multiple_of(1_000_000) {
        Number::from_u128(time.as_millis())
    } else {
        Number::from_f64(time.as_nanos() as f64 / 1e6)
    }
}
