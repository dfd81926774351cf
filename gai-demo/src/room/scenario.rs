//! A scenario that has been checked, with its names resolved.

use super::file::{self, Pair, Problem, Whole};
use anyhow::Result;
use gai_core::{Graph, Node};
use glam::DVec2;
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

/// The longest that a scenario or a warning may last: a year.
const MAX_MILLIS: f64 = 365.0 * 24.0 * 3_600_000.0;
const MAX_COORDINATE: f64 = 1e12;

#[derive(Serialize)]
pub struct Scenario {
    pub interval: Duration,
    #[serde(skip)]
    pub iterations: u32,
    pub warning: Duration,
    pub range: f64,
    pub walk: Graph<DVec2>,
    pub out_of_sight: Graph<DVec2>,
    pub player: DVec2,
    /// The name of every NPC that it ever has. Elsewhere, an NPC is an index into this.
    pub names: Vec<String>,
    /// What the game does before which iteration, in order. The first NPCs are spawned before 0.
    pub script: Vec<(u32, Action)>,
}

#[derive(Serialize)]
pub enum Action {
    MovePlayer(DVec2),
    Spawn(usize),
    Move(usize, DVec2),
    SetHealth(usize, f64),
    SetAmmo(usize, u32),
    SetRefs(usize, Vec<usize>),
    Remove(usize),
}

impl Scenario {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &file::read(path)?)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::check(&file::parse(name, text)?).map_err(|problem| problem.locate(name, text))
    }

    /// The same for scenarios that differ only in how they are written, or in how long they run.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(hex::encode(Sha256::digest(serde_json::to_vec(self)?)))
    }

    fn check(file: &file::File) -> Result<Self, Problem> {
        let interval = time("interval_ms", file.interval_ms)?;
        let warning = time("warning_ms", file.warning_ms)?;
        if file.interval_ms * f64::from(file.iterations.0) > MAX_MILLIS {
            return Err(problem("iterations", "a scenario can last at most a year"));
        }
        if file.range < 0.0 {
            return Err(problem("range", format!("{} is negative", file.range)));
        }
        if file.nodes.is_empty() {
            return Err(problem("nodes", "there must be at least one node"));
        }
        let nodes =
            file.nodes.iter().enumerate().map(|(i, &pos)| point(&format!("nodes[{i}]"), pos));
        let nodes = Graph::new(nodes.collect::<Result<Vec<_>, _>>()?);
        let nodes = nodes.map_err(|error| problem("nodes", error))?;
        let (walk, sight) =
            (joined(&nodes, "walk", &file.walk)?, joined(&nodes, "sight", &file.sight)?);
        let player = point("player.pos", file.player.pos)?;
        let Resolver { names, script, .. } = Resolver::run(file)?;
        Ok(Self {
            interval,
            iterations: file.iterations.0,
            warning,
            range: file.range,
            walk,
            out_of_sight: sight.inverted(),
            player,
            names,
            script,
        })
    }
}

fn problem(path: impl ToString, cause: impl ToString) -> Problem {
    Problem { path: path.to_string(), cause: cause.to_string() }
}

fn time(path: &str, millis: f64) -> Result<Duration, Problem> {
    match millis {
        ..0.0 => Err(problem(path, format!("the time {millis} is negative"))),
        ..=MAX_MILLIS => Ok(Duration::from_nanos((millis * 1e6).round() as u64)),
        _ => Err(problem(path, "a time can be at most a year")),
    }
}

fn point(path: &str, Pair(pos): Pair<f64>) -> Result<DVec2, Problem> {
    let too_far =
        || problem(path, format!("a coordinate can be at most {MAX_COORDINATE:e} from 0"));
    Some(DVec2::from(pos))
        .filter(|pos| pos.abs().max_element() <= MAX_COORDINATE)
        .ok_or_else(too_far)
}

fn joined(
    nodes: &Graph<DVec2>,
    path: &str,
    pairs: &[Pair<Whole>],
) -> Result<Graph<DVec2>, Problem> {
    let mut graph = nodes.clone();
    for (i, Pair([a, b])) in pairs.iter().enumerate() {
        graph.join(Node(a.0), Node(b.0)).map_err(|error| problem(format!("{path}[{i}]"), error))?;
    }
    Ok(graph)
}

/// Goes through the script in the order in which it will run, knowing who is there at each point.
#[derive(Default)]
struct Resolver<'f> {
    names: Vec<String>,
    script: Vec<(u32, Action)>,
    /// The latest NPC with each name, and whether it is still there.
    latest: HashMap<&'f str, (usize, bool)>,
    /// Refs that name an NPC which the same iteration has yet to spawn.
    early_refs: Vec<(String, usize, &'f [String])>,
    at: u32,
}

impl<'f> Resolver<'f> {
    fn run(file: &'f file::File) -> Result<Self, Problem> {
        let mut resolver = Self::default();
        for (i, npc) in file.npcs.iter().enumerate() {
            resolver.spawn(&format!("npcs[{i}]"), npc)?;
        }
        let mut entries: Vec<_> = file.script.iter().flatten().enumerate().collect();
        entries.sort_by_key(|(_, entry)| entry.at.0);
        resolver.flush_refs()?;
        for iteration in entries.chunk_by(|a, b| a.1.at.0 == b.1.at.0) {
            resolver.at = iteration[0].1.at.0;
            for (i, entry) in iteration {
                resolver.entry(&format!("script[{i}]"), entry)?;
            }
            resolver.flush_refs()?;
        }
        Ok(resolver)
    }

    fn push(&mut self, actions: impl IntoIterator<Item = Action>) {
        self.script.extend(actions.into_iter().map(|action| (self.at, action)));
    }

    fn entry(&mut self, path: &str, entry: &'f file::Entry) -> Result<(), Problem> {
        let file::Entry { pos, health, ammo, refs, .. } = entry;
        let (for_npcs, removes) =
            (health.is_some() || ammo.is_some() || refs.is_some(), entry.remove == Some(true));
        let pos = pos.map(|pos| point(&format!("{path}.pos"), pos)).transpose()?;
        match (entry.cell.as_deref(), &entry.spawn) {
            (None, Some(npc)) if pos.is_none() && !for_npcs && !removes => {
                self.spawn(&format!("{path}.spawn"), npc)?;
            }
            (_, Some(_)) => return Err(problem(path, "only `at` can stand beside `spawn`")),
            (None, None) => return Err(problem(path, "it needs `cell` or `spawn`")),
            (Some("player"), None) if for_npcs || removes => {
                return Err(problem(path, "only the `pos` of the player can be changed"));
            }
            (Some("player"), None) => self.push(pos.map(Action::MovePlayer)),
            (Some(name), None) => {
                let npc =
                    self.find(name).map_err(|cause| problem(format!("{path}.cell"), cause))?;
                self.push(pos.map(|pos| Action::Move(npc, pos)));
                self.push(health.map(|health| Action::SetHealth(npc, health)));
                self.push(ammo.map(|ammo| Action::SetAmmo(npc, ammo.0)));
                refs.iter().for_each(|refs| self.set_refs(path, npc, refs));
                if removes {
                    self.latest.insert(name, (npc, false));
                    self.push([Action::Remove(npc)]);
                }
            }
        }
        Ok(())
    }

    fn spawn(&mut self, path: &str, new: &'f file::Npc) -> Result<(), Problem> {
        let (npc, name) = (self.names.len(), new.name.as_str());
        if name == "player" || matches!(self.latest.insert(name, (npc, true)), Some((_, true))) {
            return Err(problem(format!("{path}.name"), format!("duplicate name {name:?}")));
        }
        self.names.push(name.into());
        self.push([
            Action::Spawn(npc),
            Action::Move(npc, point(&format!("{path}.pos"), new.pos)?),
            Action::SetHealth(npc, new.health.unwrap_or(100.0)),
            Action::SetAmmo(npc, new.ammo.map_or(30, |ammo| ammo.0)),
        ]);
        new.refs.iter().for_each(|refs| self.set_refs(path, npc, refs));
        Ok(())
    }

    fn set_refs(&mut self, path: &str, npc: usize, refs: &'f [String]) {
        // Once one is waiting, all wait, so that they keep their order.
        match refs.iter().map(|name| self.find(name)).collect() {
            Ok(refs) if self.early_refs.is_empty() => self.push([Action::SetRefs(npc, refs)]),
            _ => self.early_refs.push((path.into(), npc, refs)),
        }
    }

    fn flush_refs(&mut self) -> Result<(), Problem> {
        for (path, npc, refs) in std::mem::take(&mut self.early_refs) {
            let refs = refs.iter().enumerate().map(|(i, name)| {
                self.find(name).map_err(|cause| problem(format!("{path}.refs[{i}]"), cause))
            });
            let refs = refs.collect::<Result<_, _>>()?;
            self.push([Action::SetRefs(npc, refs)]);
        }
        Ok(())
    }

    /// A removed NPC is still found: the engine drops what is written to it.
    fn find(&self, name: &str) -> Result<usize, String> {
        let unknown = || format!("unknown name {name:?}: no NPC has it at iteration {}", self.at);
        self.latest.get(name).map(|&(npc, _)| npc).ok_or_else(unknown)
    }
}
