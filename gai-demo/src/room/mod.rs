//! The room warning: a guard spots the player, and warns the others for a while.

mod cast;
mod file;
mod game;
mod live;
mod map;
mod mind;
mod save_options;
mod scenario;
mod screen;
mod scripted;
mod simulation;
mod story;
mod trace;

use anyhow::Result;
use clap::{Args, Subcommand};
use save_options::SaveOptions;
use scenario::Scenario;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// A scenario file [default: a built-in one]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    live: LiveOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Step a scenario on simulated time, and print a line of JSON for each iteration
    Trace {
        /// A scenario file
        scenario: PathBuf,
        /// A Luau script with the guards' rules, in place of the built-in ones
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,
        #[command(flatten)]
        saves: SaveOptions,
    },
}

#[derive(Args)]
pub struct LiveOptions {
    /// The time between the engine's iterations, such as 250ms or 1s; a bare number is milliseconds
    #[arg(long, value_name = "TIME", default_value = "100ms", value_parser = parse_interval)]
    #[arg(allow_hyphen_values = true)]
    interval: Duration,
    /// A Luau script with the guards' rules, which is reloaded when it is saved
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Serve the inspector, print its address, and go on until stopped
    #[arg(long)]
    inspect: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    match &options.command {
        Some(Command::Trace { scenario, rules, saves }) => {
            let scenario = &Scenario::load(scenario)?;
            let rules = rules.as_ref().map_or_else(
                || Ok(mind::rules(scenario)),
                |path| scripted::rules(scenario, path),
            )?;
            trace::print(scenario, rules, saves)
        }
        None => play(options.scenario.as_deref(), &options.live),
    }
}

pub fn play(scenario: Option<&Path>, options: &LiveOptions) -> Result<ExitCode> {
    let built_in = || Scenario::parse("the built-in scenario", include_str!("guardhouse.json"));
    live::play(&scenario.map_or_else(built_in, Scenario::load)?, options)
}

fn parse_interval(text: &str) -> Result<Duration, String> {
    let text = text.to_lowercase();
    let (number, unit) = match (text.strip_suffix("ms"), text.strip_suffix('s')) {
        (None, Some(seconds)) => (seconds, 1.0),
        (millis, _) => (millis.unwrap_or(&text), 0.001),
    };
    let seconds = number.trim().parse().map(|number: f64| number * unit).ok();
    (seconds.filter(|seconds| (0.001..=3600.0).contains(seconds)).map(Duration::from_secs_f64))
        .ok_or_else(|| "expected a time from 1ms to 3600s, such as 250ms or 1s".into())
}
