//! The demos of gai: the command line, and how the program ends.

mod arena;
mod inspect;
mod json_lines;
mod life;
mod room;
mod window;

use clap::{Parser, Subcommand};
use std::io::{self, Write};
use std::process::ExitCode;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// The demos of gai, a cellular AI engine for game NPCs. Without a command, it plays the room
/// warning.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    live: room::LiveOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Play the room warning: a guard spots the player and warns the others
    Room(room::Options),
    /// Fight squads of soldiers in a window, or trace a scripted fight without one
    Arena(arena::Options),
    /// Open a window on Conway's Game of Life, or step or draw it without one
    Life(Box<life::Options>),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => room::play(None, &cli.live),
        Some(Command::Room(options)) => room::run(&options),
        Some(Command::Arena(options)) => arena::run(&options).map(|()| ExitCode::SUCCESS),
        Some(Command::Life(options)) => life::run(&options).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        // Whoever was reading, `head` for one, has seen enough.
        if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let _ = writeln!(io::stderr(), "gai-demo: {error:#}");
        ExitCode::FAILURE
    })
}
