//! What the guards are doing, in words.

use super::game::Game;
use super::mind::{IN_ROOM, MOVE_TOWARDS, SHOOT, VISIBLE, WARNED, WEAK};
use gai_core::{CellId, Refs, State};
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stance {
    #[default]
    Calm,
    Coming,
    Shooting,
    TakingCover,
    InCover,
    /// Alert, with nowhere to go.
    Holding,
}

impl Stance {
    /// How a table and how an event put it.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Calm => ("calm", "stands down"),
            Self::Coming => ("coming", "comes for the player"),
            Self::Shooting => ("shooting", "opens fire"),
            Self::TakingCover => ("taking cover", "runs for cover"),
            Self::InCover => ("in cover", "keeps in cover"),
            Self::Holding => ("holding", "holds position"),
        }
    }
}

/// What an onlooker can tell about a guard.
#[derive(Clone, Copy, Default)]
pub struct Status {
    pub sees_player: bool,
    pub stance: Stance,
    pub warned_until: Option<Duration>,
}

impl Status {
    pub fn of(state: &State, npc: CellId) -> Self {
        let moving = state.get(npc, MOVE_TOWARDS).flatten().is_some();
        let stance = match state.get(npc, WEAK) == Some(true) {
            _ if state.get(npc, IN_ROOM) != Some(true) => Stance::Calm,
            true if moving => Stance::TakingCover,
            _ if state.get(npc, SHOOT) == Some(true) => Stance::Shooting,
            false if moving => Stance::Coming,
            true if state.get(npc, VISIBLE) == Some(false) => Stance::InCover,
            _ => Stance::Holding,
        };
        let sees_player = state.get(npc, VISIBLE) == Some(true);
        Self { sees_player, stance, warned_until: state.deadline(npc, WARNED) }
    }
}

/// Turns the changes from one iteration to the next into lines.
#[derive(Default)]
pub struct Story {
    pub lines: Vec<String>,
    iteration: u64,
    known: BTreeMap<CellId, (String, Status)>,
    /// The last whole second of the countdown that was told.
    countdown: Option<u64>,
}

impl Story {
    pub fn follow(&mut self, game: &mut Game) {
        let state: &State = &game.decisions;
        let now = state.now().as_secs_f64();
        let line = |event: String| format!("{now:5.1}s  {}", printable(&event));
        self.lines.extend(game.news.drain(..).map(line));
        let last_iteration = std::mem::replace(&mut self.iteration, state.iteration());
        if last_iteration == state.iteration() {
            return;
        }
        let mut events = Vec::new();
        for (_, (name, _)) in self.known.extract_if(.., |&npc, _| !state.contains(npc)) {
            events.push(format!("{name} is gone"));
        }
        let npcs = || game.cast.npcs.values().filter(|npc| state.contains(npc.id));
        let names: HashMap<_, _> = npcs().map(|npc| (npc.id, npc.name)).collect();
        for npc in npcs() {
            let (name, known) = self.known.entry(npc.id).or_insert_with(|| {
                let name = printable(npc.name);
                events.push(format!("{name} is on duty"));
                (name, Status::default())
            });
            let new = Status::of(state, npc.id);
            let old = std::mem::replace(known, new);
            match (old.sees_player, new.sees_player) {
                (false, true) => {
                    events.push(format!("{name} spots the player{}", warns(state, npc.id, &names)));
                }
                (true, false) => events.push(format!("{name} loses sight of the player")),
                _ => {}
            }
            if old.stance != new.stance {
                events.push(format!("{name} {}", new.stance.words().1));
            }
        }
        events.extend(self.count_down(state));
        self.lines.extend(events.into_iter().map(line));
    }

    /// Once nobody renews the warning, tells each second that it has left.
    fn count_down(&mut self, state: &State) -> Option<String> {
        let statuses = || self.known.values().map(|(_, status)| status);
        let last = statuses().filter_map(|status| status.warned_until).max();
        let last = last.filter(|_| statuses().all(|status| !status.sees_player));
        let left = last.map(|last| last.saturating_sub(state.now()).as_secs_f64().ceil() as u64);
        let told = std::mem::replace(&mut self.countdown, left);
        left.filter(|_| left != told).map(|left| format!("the warning has {left} s left"))
    }
}

fn warns(state: &State, npc: CellId, names: &HashMap<CellId, &str>) -> String {
    let Some(Refs::List(refs)) = state.refs(npc) else { return String::new() };
    let names: Vec<_> =
        refs.iter().filter_map(|id| names.get(id)).map(|name| printable(name)).collect();
    if names.is_empty() { String::new() } else { format!(" and warns {}", names.join(", ")) }
}

/// A name from a file, without anything that a terminal would obey.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}
