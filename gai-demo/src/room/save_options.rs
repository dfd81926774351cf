//! The flags that cut a trace in two, and their files.

use super::scenario::Scenario;
use super::simulation::Simulation;
use anyhow::{Context, Result, ensure};
use clap::Args;
use gai_core::{Rules, Save};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(Args)]
pub struct SaveOptions {
    /// Stop after iteration N, counted from 0, and save
    #[arg(long, value_name = "N", requires = "save", allow_negative_numbers = true)]
    save_at: Option<u32>,
    /// Where to save: as JSON if the name ends in .json, and otherwise as CBOR
    #[arg(long, value_name = "FILE", requires = "save_at")]
    save: Option<PathBuf>,
    /// Go on from a save of the same scenario
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

impl SaveOptions {
    pub fn begin<'s>(&self, scenario: &'s Scenario, rules: Rules) -> Result<Simulation<'s>> {
        let Some(path) = &self.resume else { return Simulation::start(scenario, rules) };
        let (simulation, report) = Simulation::resume(scenario, rules, &Save::read(path)?)
            .with_context(|| format!("cannot resume from {}", path.display()))?;
        for adjustment in &report {
            let _ = writeln!(io::stderr(), "gai-demo: {}: {adjustment}", path.display());
        }
        Ok(simulation)
    }

    /// Saves, if that is asked for, and returns the iteration before which the trace ends.
    ///
    /// A fork runs ahead to save before anything is printed. So a save that fails leaves no half
    /// result, and a reader who stops early does not cost the save.
    pub fn save_ahead(&self, scenario: &Scenario, simulation: &Simulation) -> Result<u32> {
        let iterations = scenario.iterations;
        let (Some(last), Some(path)) = (self.save_at, &self.save) else { return Ok(iterations) };
        ensure!(
            last < iterations,
            "--save-at {last} is past the end: the scenario has {iterations} iterations, counted from 0"
        );
        let (next, end) = (simulation.next_iteration(), last + 1);
        ensure!(
            next <= end,
            "--save-at {last} is before the resumed save, of iteration {}",
            next - 1
        );
        let mut ahead = simulation.fork()?;
        (next..end).try_for_each(|_| ahead.step())?;
        ahead.save()?.write(path)?;
        Ok(end)
    }
}
