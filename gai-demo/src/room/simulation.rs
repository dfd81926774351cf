//! A scenario on simulated time, which can be saved and taken up again.

use super::cast::{Cast, Roles};
use super::scenario::Scenario;
use anyhow::{Context, Result, ensure};
use gai_core::prelude::*;
use gai_core::{LoadReport, Save};
use serde::{Deserialize, Serialize};

/// Held by the engine, so that the file is a plain save and its checksum covers this too.
const BOOKMARK: Global<Option<Bookmark>> = Global::new("bookmark");

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Bookmark {
    scenario: String,
    roles: Roles,
}

pub struct Simulation<'s> {
    scenario: &'s Scenario,
    rules: Rules,
    pub engine: Engine,
    pub cast: Cast<'s>,
}

impl<'s> Simulation<'s> {
    pub fn start(scenario: &'s Scenario, rules: Rules) -> Result<Self> {
        let mut engine = empty_engine(&rules)?;
        let cast = Cast::new(scenario, &mut engine);
        Ok(Self { scenario, rules, engine, cast })
    }

    pub fn resume(scenario: &'s Scenario, rules: Rules, save: &Save) -> Result<(Self, LoadReport)> {
        let mut engine = empty_engine(&rules)?;
        let report = engine.load(save)?;
        let bookmark = engine.global(BOOKMARK).and_then(Option::as_ref);
        let bookmark = bookmark.context("it is not a save of a room trace")?;
        ensure!(bookmark.scenario == scenario.fingerprint()?, "it is a save of another scenario");
        ensure!(
            engine.iteration() <= scenario.iterations.into(),
            "it was saved after {} iterations, but the scenario has only {}",
            engine.iteration(),
            scenario.iterations
        );
        let cast = Cast::resume(scenario, &bookmark.roles, &engine)
            .context("the save is damaged: its cells are not those of the scenario")?;
        Ok((Self { scenario, rules, engine, cast }, report))
    }

    /// A second one that goes on from here by itself.
    pub fn fork(&self) -> Result<Self> {
        let mut engine = empty_engine(&self.rules)?;
        engine.restore(&self.engine.checkpoint())?;
        Ok(Self {
            scenario: self.scenario,
            rules: self.rules.clone(),
            engine,
            cast: self.cast.clone(),
        })
    }

    pub fn next_iteration(&self) -> u32 {
        self.engine.iteration() as u32
    }

    pub fn step(&mut self) -> Result<()> {
        let iteration = self.next_iteration();
        self.cast.play_script(iteration, &mut self.engine);
        self.cast.write_inputs(&mut self.engine);
        self.engine.step_at(self.scenario.interval * iteration)?;
        Ok(())
    }

    pub fn save(&mut self) -> Result<Save> {
        let bookmark =
            Bookmark { scenario: self.scenario.fingerprint()?, roles: self.cast.roles() };
        self.engine.set_global(BOOKMARK, Some(bookmark));
        Ok(self.engine.save()?)
    }
}

fn empty_engine(rules: &Rules) -> Result<Engine> {
    Ok(rules.clone().global(BOOKMARK, None).build()?)
}
