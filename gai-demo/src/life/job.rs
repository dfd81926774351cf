//! What `life run` and `life render` share: how far to step, on what, and what to report.

use super::progress;
use super::start::{Plan, Start};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use gai_life::{Backend, Board, EndWatch, Life, Rule, Settings};
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

/// The size of a board that nothing else gives one.
pub const DEFAULT_SIZE: (usize, usize) = (256, 256);

#[derive(Args)]
pub struct Job {
    #[command(flatten)]
    pub start: Start,
    /// The generation to stop at [default: 100, or 1000000 with --until-end]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    generations: Option<i64>,
    /// Stop sooner if the universe ends: when every cell is dead, or has period 1, 2, 3, 4 or 15
    #[arg(long)]
    pub until_end: bool,
    /// What does the stepping
    #[arg(long, default_value = "auto", ignore_case = true)]
    backend: BackendFlag,
    /// How many threads to step on [default: one on each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Write only the final board, as rows of . and O
    #[arg(long, conflicts_with = "json")]
    print: bool,
    /// Write only a JSON object: generation, population, backend, adapter, and the seconds spent stepping
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendFlag {
    /// The CPU, or a hardware GPU if that is faster
    Auto,
    /// The reference: a gai-core cell for each square
    Engine,
    /// Bit-sliced SIMD
    Cpu,
    /// wgpu, on any adapter
    Gpu,
}

pub struct Outcome {
    pub board: Board,
    pub generation: i64,
    pub backend: Backend,
    /// `None` unless `backend` is the GPU.
    pub adapter_name: Option<String>,
    pub stepping: Duration,
    pub has_ended: bool,
}

impl Job {
    pub fn settings(&self, plan: &Plan) -> Settings {
        let backend = match self.backend {
            BackendFlag::Auto => Backend::Auto,
            BackendFlag::Engine => Backend::Engine,
            BackendFlag::Cpu => Backend::Cpu,
            BackendFlag::Gpu => Backend::Gpu,
        };
        Settings {
            rule: plan.rule,
            edges: plan.edges,
            backend,
            threads: self.threads,
            ..Settings::default()
        }
    }

    pub fn last_generation(&self, first: i64) -> Result<i64> {
        let last = self.generations.unwrap_or(if self.until_end { 1_000_000 } else { 100 });
        ensure!(last >= first, "--generations is {last}, but the first generation is {first}");
        Ok(last)
    }

    /// Steps to the last generation or, if that is asked for and comes first, to the end.
    pub fn step(&self, mut life: Life) -> Result<Outcome> {
        let (mut watch, mut has_ended) = (self.until_end.then(EndWatch::default), false);
        let stepping = progress::show(
            life.generation(),
            self.last_generation(life.generation())?,
            |generations| {
                match &mut watch {
                    Some(watch) => has_ended = watch.step(&mut life, generations)?,
                    None => life.step(generations)?,
                }
                Ok(!has_ended)
            },
        )?;
        let (generation, backend) = (life.generation(), life.backend());
        let (adapter_name, board) = (life.adapter_name(), life.into_board()?);
        Ok(Outcome { board, generation, backend, adapter_name, stepping, has_ended })
    }

    pub fn report(&self, rule: Rule, outcome: &Outcome) -> Result<()> {
        let Outcome { board, generation, backend, adapter_name, stepping, has_ended } = outcome;
        let (population, seconds) = (board.population(), stepping.as_secs_f64());
        let mut out = BufWriter::new(io::stdout().lock());
        if self.print {
            write!(out, "{board}")?;
        } else if self.json {
            let mut report = serde_json::json!({
                "generation": generation, "population": population, "backend": backend.to_string(), "seconds": seconds
            });
            if let Some(name) = adapter_name {
                report["adapter"] = name.as_str().into();
            }
            if self.until_end {
                report["ended"] = (*has_ended).into();
            }
            writeln!(out, "{report}")?;
        } else {
            let (width, height) = (board.width(), board.height());
            let end = match (self.until_end, has_ended) {
                (false, _) => "",
                (true, true) => ", and the universe has ended",
                (true, false) => ", and the universe goes on",
            };
            let adapter = adapter_name.as_ref().map_or(String::new(), |name| format!(", {name}"));
            writeln!(
                out,
                "generation {generation} of {rule} on {width}x{height}: {population} alive{end} ({backend}{adapter}, {seconds:.3} s)"
            )?;
        }
        Ok(out.flush()?)
    }
}

/// Does something towards saving `path`, and names it if that fails.
pub fn saving<T, E: Into<anyhow::Error>>(path: &Path, result: Result<T, E>) -> Result<T> {
    result.map_err(Into::into).with_context(|| format!("cannot save {}", path.display()))
}

/// Finds the usual mistakes before a long run and not after it.
pub fn check_folder(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "it is a folder");
    ensure!(path.with_file_name(".").is_dir(), "its folder does not exist");
    Ok(())
}
