//! `life run`: stepping without a window.

use super::job::{DEFAULT_SIZE, Job, check_folder, saving};
use anyhow::Result;
use clap::Args;
use gai_life::{Format, Life};
use std::path::PathBuf;
use std::sync::Mutex;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    job: Job,
    /// Save the final board: .rle or .cells, and then .gz if wanted
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Options { job, output }: &Options) -> Result<()> {
    if let Some(path) = output {
        saving(path, Format::of_path(path))?;
        saving(path, check_folder(path))?;
    }
    let plan = job.start.plan(Some("gosper-gun"), 0)?;
    let (settings, beginning) = (job.settings(&plan), plan.begin(DEFAULT_SIZE)?);
    // The pattern can be as large as the board.
    drop(plan);
    let outcome = job.step(Life::new(beginning, &settings)?)?;
    if let Some(path) = output {
        saving(path, uninterrupted(|| outcome.board.save(path, settings.rule, settings.edges))?)?;
    }
    job.report(settings.rule, &outcome)
}

/// Makes Ctrl-C wait for `work`, which would otherwise leave its temporary file behind.
fn uninterrupted<T>(work: impl FnOnce() -> T) -> Result<T> {
    static WORKING: Mutex<()> = Mutex::new(());
    let _working = WORKING.lock();
    ctrlc::set_handler(|| {
        let _finished = WORKING.lock();
        std::process::exit(crate::INTERRUPTED.into());
    })?;
    Ok(work())
}
