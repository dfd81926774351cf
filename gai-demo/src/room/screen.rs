//! The terminal: taking it over, laying it out, and giving it back.

use super::game::Game;
use super::map::{Map, colour};
use super::story::{Status, Story, printable};
use crate::INTERRUPTED;
use anyhow::{Context, Result};
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::prelude::*;
use ratatui::widgets::{Paragraph, Row, Table};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const BAR_WIDTH: usize = 20;

static SIGNALLED: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    terminal: ratatui::DefaultTerminal,
    map: Map,
    interval: Duration,
}

impl Screen {
    pub fn open(interval: Duration) -> Result<Self> {
        // A signal must end the loop and not the process, or the terminal would stay as it is now.
        ctrlc::set_handler(|| SIGNALLED.store(true, Ordering::Relaxed))?;
        let terminal =
            ratatui::try_init().context("cannot draw in this terminal; pipe the output")?;
        Ok(Self { terminal, map: Map::default(), interval })
    }

    /// The code to exit with, if the user has asked to quit.
    pub fn quit_request(&self) -> Result<Option<ExitCode>> {
        while event::poll(Duration::ZERO)? {
            match event::read()?.as_key_press_event().map(|key| (key.code, key.modifiers)) {
                Some((KeyCode::Char('c'), KeyModifiers::CONTROL)) => {
                    return Ok(Some(INTERRUPTED.into()));
                }
                Some((KeyCode::Char('q') | KeyCode::Esc, _)) => return Ok(Some(ExitCode::SUCCESS)),
                _ => {}
            }
        }
        Ok(SIGNALLED.load(Ordering::Relaxed).then_some(INTERRUPTED.into()))
    }

    pub fn draw(&mut self, game: &Game, story: &Story) -> Result<()> {
        self.terminal.draw(|frame| {
            let height = frame.area().height;
            let guards = game.cast.npcs.len().min(usize::from(height / 4)) as u16;
            let address = game.inspector.as_ref().map(|at| Line::from(format!("inspector: {at}")));
            let rows = [
                Length(1 + u16::from(address.is_some())),
                Fill(1),
                Length(guards + 1),
                Length(height / 8),
            ];
            let [title, map, table, log] = Layout::vertical(rows).areas(frame.area());

            let (time, length) = (game.time.as_secs_f64(), game.length().as_secs_f64());
            let heading = Line::from_iter([
                "room warning".bold(),
                format!("  {time:.1} of {length:.0} s  thinks every {:?}  ", self.interval).into(),
                "@ player  . her sight  q quits".dark_gray(),
            ]);
            frame.render_widget(Text::from_iter([heading].into_iter().chain(address)), title);
            self.map.draw(game, map, frame.buffer_mut());
            frame.render_widget(guard_table(game, guards.into()), table);
            let latest = &story.lines[story.lines.len().saturating_sub(log.height.into())..];
            frame.render_widget(
                Paragraph::new(Text::from_iter(latest.iter().map(String::as_str))),
                log,
            );
        })?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        ratatui::restore();
    }
}

fn guard_table(game: &Game, shown: usize) -> Table<'static> {
    let rows = game.cast.npcs.values().take(shown).map(|npc| {
        let status = Status::of(&game.decisions, npc.id);
        let warning = status.warned_until.map(|until| {
            let left = until.saturating_sub(game.decisions.now());
            let filled = left.div_duration_f64(game.scenario.warning) * BAR_WIDTH as f64;
            format!("{:3.1} s {}", left.as_secs_f64(), "█".repeat(filled.ceil() as usize))
        });
        let cells = [
            printable(npc.name),
            format!("{:.0}", npc.health),
            npc.ammo.to_string(),
            if status.sees_player { "yes" } else { "no" }.into(),
            status.stance.words().0.into(),
            warning.unwrap_or_default(),
        ];
        Row::new(cells).fg(colour(status.stance))
    });
    let hidden = game.cast.npcs.len() - shown;
    let warning =
        if hidden > 0 { format!("warning ({hidden} more guards)") } else { "warning".into() };
    let header = ["guard", "health", "ammo", "sees her", "doing", &warning].map(String::from);
    Table::new(rows, [Length(10), Length(7), Length(5), Length(9), Length(13), Fill(1)])
        .header(Row::new(header).underlined())
}
