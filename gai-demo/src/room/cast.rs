//! The game's own record of who is where, and playing the script into an engine.

use super::mind::{AMMO, HEALTH, NPC, PLAYER, POS, TARGET};
use super::scenario::{Action, Scenario};
use gai_core::State;
use gai_core::prelude::*;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Cast<'s> {
    scenario: &'s Scenario,
    /// How much of the script has been played.
    played: usize,
    pub player: CellId,
    pub player_pos: DVec2,
    /// The living NPCs, by their number in the scenario.
    pub npcs: BTreeMap<usize, Npc<'s>>,
}

#[derive(Clone)]
pub struct Npc<'s> {
    pub name: &'s str,
    pub id: CellId,
    pub pos: DVec2,
    pub health: f64,
    pub ammo: u32,
}

/// Which cell plays whom: all of a cast that neither the engine nor the scenario knows.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Roles {
    player: CellId,
    npcs: Vec<(usize, CellId)>,
}

impl<'s> Cast<'s> {
    pub fn new(scenario: &'s Scenario, ai: &mut impl Writer) -> Self {
        let player = ai.spawn(PLAYER).id();
        Self { scenario, played: 0, player, player_pos: scenario.player, npcs: BTreeMap::new() }
    }

    /// The cast of an engine that has been loaded. `None` if the roles do not fit it.
    pub fn resume(scenario: &'s Scenario, roles: &Roles, state: &State) -> Option<Self> {
        let npcs = roles.npcs.iter().map(|&(number, id)| {
            let (name, pos) = (scenario.names.get(number)?, state.get(id, POS)?);
            let (health, ammo) = (state.get(id, HEALTH)?, state.get(id, AMMO)?);
            Some((number, Npc { name, id, pos, health, ammo }))
        });
        Some(Self {
            scenario,
            played: scenario.script.partition_point(|&(at, _)| u64::from(at) < state.iteration()),
            player: roles.player,
            player_pos: state.get(roles.player, POS)?,
            npcs: npcs.collect::<Option<_>>()?,
        })
    }

    pub fn roles(&self) -> Roles {
        let npcs = self.npcs.iter().map(|(&number, npc)| (number, npc.id)).collect();
        Roles { player: self.player, npcs }
    }

    /// Does what the script asks for up to and including `iteration`.
    pub fn play_script(&mut self, iteration: u32, ai: &mut impl Writer) {
        let script = &self.scenario.script[self.played..];
        for (_, action) in script.iter().take_while(|(at, _)| *at <= iteration) {
            self.play(action, ai);
            self.played += 1;
        }
    }

    /// Writes everything; the engine finds out what has changed.
    pub fn write_inputs(&self, ai: &mut impl Writer) {
        ai.set(self.player, POS, self.player_pos);
        let inputs = self.npcs.values().map(|npc| (npc.id, (npc.pos, npc.health, npc.ammo)));
        ai.set_many((POS, HEALTH, AMMO), inputs);
    }

    /// `None` if the action is for an NPC that has been removed.
    fn play(&mut self, action: &Action, ai: &mut impl Writer) -> Option<()> {
        match *action {
            Action::MovePlayer(pos) => self.player_pos = pos,
            Action::Spawn(npc) => {
                let (name, id) =
                    (&self.scenario.names[npc], ai.spawn(NPC).link(TARGET, self.player).id());
                self.npcs.insert(npc, Npc { name, id, pos: DVec2::ZERO, health: 0.0, ammo: 0 });
            }
            Action::Move(npc, pos) => self.npcs.get_mut(&npc)?.pos = pos,
            Action::SetHealth(npc, health) => self.npcs.get_mut(&npc)?.health = health,
            Action::SetAmmo(npc, ammo) => self.npcs.get_mut(&npc)?.ammo = ammo,
            Action::SetRefs(npc, ref refs) => {
                let refs: Vec<_> =
                    refs.iter().filter_map(|npc| Some(self.npcs.get(npc)?.id)).collect();
                ai.set_refs(self.npcs.get(&npc)?.id, refs);
            }
            Action::Remove(npc) => ai.remove(self.npcs.remove(&npc)?.id),
        }
        Some(())
    }
}
