//! Conway's Game of Life: in a window, as a picture, or as numbers.

mod job;
mod picture_file;
mod progress;
mod render;
mod run;
mod start;
mod window;

use anyhow::Result;
use clap::{Args, Subcommand};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::WindowOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Step a pattern or a random board, and print or save the result
    Run(run::Options),
    /// Draw what the window would show, as a PNG or an animated GIF
    Render(render::Options),
}

pub fn run(options: &Options) -> Result<()> {
    match &options.command {
        Some(Command::Run(options)) => run::run(options),
        Some(Command::Render(options)) => render::render(options),
        None => window::open(&options.window),
    }
}
