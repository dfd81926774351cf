//! One frame of the live game: write inputs, poll decisions, act on them.

use super::LiveOptions;
use super::cast::Cast;
use super::mind::{self, MOVE_TOWARDS, SHOOT, TURN_TOWARDS};
use super::scenario::Scenario;
use super::scripted;
use crate::inspect;
use anyhow::Result;
use gai_core::{CellId, Inspector, Runner, Snapshot};
use gai_lua::LiveScript;
use glam::DVec2;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// How many edges of the usual length a guard walks in a second.
const EDGES_PER_SECOND: f64 = 0.6;
const TIME_PER_SHOT: Duration = Duration::from_millis(500);

pub struct Game<'s> {
    pub scenario: &'s Scenario,
    pub cast: Cast<'s>,
    pub decisions: Snapshot,
    pub time: Duration,
    pub frames: u64,
    /// The median length of a walk edge, which gives the level its scale.
    pub edge_length: f64,
    pub inspector: Option<Inspector>,
    /// What has become of the script, and is yet to be told.
    pub news: Vec<String>,
    script: Option<LiveScript>,
    /// The faults of this version of the script that have been told.
    told: HashSet<&'static str>,
    bodies: HashMap<CellId, Body>,
    ai: Runner,
}

/// What only the live game knows of a guard.
#[derive(Default)]
struct Body {
    facing: DVec2,
    last_shot: Option<Duration>,
}

impl<'s> Game<'s> {
    pub fn new(scenario: &'s Scenario, options: &LiveOptions) -> Result<Self> {
        let script =
            options.rules.as_ref().map(|path| scripted::live(scenario, path)).transpose()?;
        let mut engine = script
            .as_ref()
            .map_or_else(|| mind::rules(scenario).build(), |script| script.rules().build())?;
        let mut cast = Cast::new(scenario, &mut engine);
        cast.play_script(0, &mut engine);
        cast.write_inputs(&mut engine);
        let ai = engine.run_in_background(options.interval);

        let walk = &scenario.walk;
        let edges =
            walk.nodes().flat_map(|a| walk.neighbours(a).filter_map(move |b| walk.cost(a, b)));
        let mut lengths: Vec<_> = edges.filter(|&length| length > 0.0).collect();
        lengths.sort_by(f64::total_cmp);
        Ok(Self {
            scenario,
            cast,
            decisions: ai.snapshot(),
            time: Duration::ZERO,
            frames: 0,
            edge_length: lengths.get(lengths.len() / 2).copied().unwrap_or(5.0),
            inspector: options.inspect.then(|| inspect::start(&ai)).transpose()?,
            news: Vec::new(),
            script,
            told: HashSet::new(),
            bodies: HashMap::new(),
            ai,
        })
    }

    pub fn length(&self) -> Duration {
        self.scenario.interval * self.scenario.iterations
    }

    /// Runs a frame, `dt` after the last.
    pub fn frame(&mut self, mut dt: Duration) -> Result<()> {
        self.follow_script();
        if self.ai.is_paused() {
            // Paused from the inspector, the game moves only as far as that steps the engine.
            dt = self.ai.snapshot().now().saturating_sub(self.decisions.now());
            if dt.is_zero() {
                return Ok(());
            }
        }
        self.time += dt;
        let time = self.time;
        self.frames += 1;
        self.cast.play_script(time.div_duration_f64(self.scenario.interval) as u32, &mut *self.ai);
        self.cast.write_inputs(&mut *self.ai);
        self.decisions = self.ai.sync();
        if self.script.is_none() {
            inspect::check_faults(&self.ai, self.inspector.as_ref())?;
        }

        let stride = self.edge_length * EDGES_PER_SECOND * dt.as_secs_f64();
        for npc in self.cast.npcs.values_mut() {
            let body = self.bodies.entry(npc.id).or_default();
            if let Some(Some(goal)) = self.decisions.get(npc.id, MOVE_TOWARDS) {
                npc.pos = npc.pos.move_towards(goal, stride);
            }
            if let Some(Some(point)) = self.decisions.get(npc.id, TURN_TOWARDS) {
                body.facing = (point - npc.pos).normalize_or(body.facing);
            }
            let loaded =
                npc.ammo > 0 && body.last_shot.is_none_or(|shot| time - shot >= TIME_PER_SHOT);
            if loaded && self.decisions.get(npc.id, SHOOT) == Some(true) {
                (npc.ammo, body.last_shot) = (npc.ammo - 1, Some(time));
            }
        }
        Ok(())
    }

    /// Reloads the script. Its mistakes are news and not the end, as the next save may mend them.
    fn follow_script(&mut self) {
        let Some(script) = &mut self.script else { return };
        let faults = self.ai.take_faults().err().unwrap_or_default();
        self.news.extend(
            faults.iter().filter(|fault| self.told.insert(fault.name)).map(ToString::to_string),
        );
        match script.reload(&mut self.ai) {
            Some(Ok(report)) => {
                self.told.clear();
                self.news.push("the rules are reloaded".into());
                self.news.extend(report.iter().map(ToString::to_string));
            }
            Some(Err(error)) => self.news.push(format!("the old rules go on: {error}")),
            None => {}
        }
    }

    /// A unit vector, or zero for a guard that has not turned yet.
    pub fn facing(&self, npc: CellId) -> DVec2 {
        self.bodies.get(&npc).map_or(DVec2::ZERO, |body| body.facing)
    }

    /// How far along, from 0 to 1, a guard's last bullet is.
    pub fn bullet(&self, npc: CellId) -> Option<f64> {
        let flight =
            (self.time - self.bodies.get(&npc)?.last_shot?).div_duration_f64(TIME_PER_SHOT);
        (flight < 1.0).then_some(flight)
    }
}
