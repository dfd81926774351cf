//! The arena: a top-down shooter against squads of soldiers.

mod map;
mod mind;
mod script;
mod trace;
mod window;
mod world;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use clap::{Args, Subcommand};
use std::path::PathBuf;
use std::time::Duration;

const MOST_SOLDIERS: u64 = 10_000;
const MOST_SECONDS: f64 = 3600.0;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    setup: Setup,
    /// The file that F5 saves to and F9 loads: JSON if the name ends in .json, and otherwise CBOR
    #[arg(long, value_name = "FILE", default_value = "arena-quick-save.gai")]
    quick_save: PathBuf,
    /// Serve the inspector and print its address; with no display, a scripted player fights until stopped
    #[arg(long)]
    inspect: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scripted player on simulated time, and print a line of JSON for each iteration
    Trace {
        #[command(flatten)]
        setup: Setup,
        /// How much game time to play, up to 3600
        #[arg(long, value_name = "S", default_value = "60", value_parser = parse_seconds)]
        #[arg(allow_negative_numbers = true)]
        seconds: Duration,
    },
}

#[derive(Args, Clone, Copy)]
struct Setup {
    /// Seeds the map and the soldiers' dice
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    seed: u64,
    /// How many soldiers there are, up to 10000; the map grows with them
    #[arg(long, value_name = "K", default_value_t = 12, allow_negative_numbers = true)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(0..=MOST_SOLDIERS))]
    soldiers: usize,
}

pub fn run(options: &Options) -> Result<()> {
    match &options.command {
        Some(Command::Trace { setup, seconds }) => trace::print(setup, *seconds),
        None => window::open(options),
    }
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MOST_SECONDS).contains(seconds));
    (seconds.map(Duration::from_secs_f64))
        .ok_or_else(|| format!("expected a number of seconds from 0 to {MOST_SECONDS}"))
}
