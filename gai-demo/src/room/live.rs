//! The live demo: a 60 Hz game loop, shown on a screen or told in lines.

use super::LiveOptions;
use super::game::Game;
use super::scenario::Scenario;
use super::screen::Screen;
use super::story::Story;
use anyhow::Result;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

pub fn play(scenario: &Scenario, options: &LiveOptions) -> Result<ExitCode> {
    let (mut game, mut story) = (Game::new(scenario, options)?, Story::default());
    let can_draw = io::stdout().is_terminal() && std::env::var_os("TERM") != Some("dumb".into());
    let mut screen = can_draw.then(|| Screen::open(options.interval)).transpose()?;
    let mut last_frame = Instant::now();
    let mut next_frame = last_frame;
    while options.inspect || game.time < game.length() {
        let previous = std::mem::replace(&mut last_frame, Instant::now());
        game.frame(last_frame - previous)?;
        story.follow(&mut game);
        match &mut screen {
            Some(screen) => {
                if let Some(code) = screen.quit_request()? {
                    return Ok(code);
                }
                screen.draw(&game, &story)?;
            }
            None => tell(&mut story)?,
        }
        next_frame = Instant::now().max(next_frame + FRAME);
        std::thread::sleep(next_frame.saturating_duration_since(Instant::now()));
    }
    // The screen takes its picture with it, so leave the story behind.
    drop(screen);
    tell(&mut story)?;
    let (seconds, iterations) = (game.time.as_secs_f64(), game.decisions.iteration());
    writeln!(
        io::stdout(),
        "{seconds:5.1}s  the end: {} frames, {iterations} iterations",
        game.frames
    )?;
    Ok(ExitCode::SUCCESS)
}

fn tell(story: &mut Story) -> io::Result<()> {
    story.lines.drain(..).try_for_each(|line| writeln!(io::stdout(), "{line}"))
}
