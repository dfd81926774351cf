//! The text over the game: figures, keys, and the selected soldier's values.

use super::app::App;
use super::quick_save::Notice;
use super::scene::look_of;
use crate::arena::mind::Action;
use eframe::egui::{self, Align2, Context, RichText, Ui};
use gai_core::{Meter, State, Timed};
use serde::Deserialize;
use serde_json::Value as Json;
use std::time::Duration;

const KEYS: &str = "WASD walk · left click shoot · right click (or click while paused) inspect · \
    Space pause · T slow motion · wheel, + and - zoom · R restart · F5 save · F9 load";

/// Running averages, in milliseconds.
#[derive(Default)]
pub struct Timings {
    ai: f32,
    game: f32,
    drawing: f32,
    between_frames: f32,
}

impl Timings {
    pub fn record(&mut self, ai: Duration, game: Duration, drawing: Duration, frame_seconds: f32) {
        let blend = |mean: &mut f32, seconds: f32| *mean += (seconds * 1000.0 - *mean) * 0.05;
        blend(&mut self.ai, ai.as_secs_f32());
        blend(&mut self.game, game.as_secs_f32());
        blend(&mut self.drawing, drawing.as_secs_f32());
        // The wait of a paused window is no frame time.
        blend(&mut self.between_frames, frame_seconds.min(0.25));
    }
}

pub fn show(context: &Context, app: &App, state: &State) {
    panel(context, "figures", Align2::LEFT_TOP, |ui| figures(ui, app));
    panel(context, "keys", Align2::LEFT_BOTTOM, |ui| keys(ui, app));
    if let Some(cell) = app.selected
        && let (Some(soldier), Ok(values)) = (app.world.soldiers.get(&cell), state.dump(cell))
    {
        panel(context, "soldier", Align2::RIGHT_TOP, |ui| {
            ui.strong(format!("soldier {}", soldier.name()));
            let shown = values.iter().filter(|(name, _)| !name.contains('$'));
            for (name, value) in shown {
                ui.label(
                    RichText::new(format!("{name:16}{}", brief(value, state.now())))
                        .monospace()
                        .size(11.0),
                );
            }
        });
    }
    if let Some(banner) = banner(app) {
        panel(context, "banner", Align2::CENTER_TOP, |ui| _ = ui.heading(banner));
    }
    if let Some(notice) = &app.quick_save.notice {
        panel(context, "notice", Align2::LEFT_CENTER, |ui| show_notice(ui, notice));
        // A paused window draws only when asked to, and would never show how a save has ended.
        context.request_repaint_after(Duration::from_millis(100));
    }
}

/// Shots and clicks go through it.
fn panel(context: &Context, name: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(egui::Id::unique(name)).anchor(corner, corner.to_sign() * -8.0);
    area.interactable(false).show(context, |ui| {
        let style = ui.style_mut();
        style.wrap_mode = Some(egui::TextWrapMode::Extend);
        style.interaction.selectable_labels = false;
        style.visuals.override_text_color = Some(egui::Color32::from_gray(215));
        let frame = egui::Frame::new().fill(egui::Color32::from_black_alpha(200));
        frame.inner_margin(8).corner_radius(4).show(ui, contents);
    });
}

fn figures(ui: &mut Ui, app: &App) {
    let Timings { ai, game, drawing, between_frames } = app.timings;
    let (world, alive) = (&app.world, app.world.soldiers.len());
    ui.monospace(format!("health   {:.0}", world.player.health.ceil()));
    ui.monospace(format!("soldiers {alive}, and {} dead", world.enlisted as usize - alive));
    ui.monospace(format!("AI       {ai:.2} ms an iteration"));
    ui.monospace(format!("frame    {between_frames:.1} ms: game {game:.2}, drawing {drawing:.2}"));
}

fn keys(ui: &mut Ui, app: &App) {
    ui.horizontal(|ui| {
        let on = app.overlays;
        let overlays = [
            ("sight", on.sight),
            ("paths", on.paths),
            ("claims", on.claims),
            ("warnings", on.warnings),
        ];
        for ((name, is_on), key) in overlays.into_iter().zip(1..) {
            let text = RichText::new(format!("{key} {name}"));
            ui.label(if is_on { text } else { text.strikethrough() });
        }
        ui.add_space(24.0);
        for action in
            [Action::Patrol, Action::Search, Action::Attack, Action::TakeCover, Action::GiveUp]
        {
            let (name, colour, _) = look_of(action);
            ui.colored_label(colour, name);
        }
    });
    ui.label(KEYS);
}

fn show_notice(ui: &mut Ui, notice: &Notice) {
    let colour =
        if notice.is_failure { egui::Color32::LIGHT_RED } else { egui::Color32::LIGHT_GREEN };
    ui.set_max_width(420.0);
    ui.add(egui::Label::new(RichText::new(&notice.text).size(15.0).color(colour)).wrap());
}

fn banner(app: &App) -> Option<String> {
    let player = &app.world.player;
    if app.ai.is_paused() {
        Some("Paused".into())
    } else if !player.is_standing() {
        let wait = player.recovers_at.saturating_sub(app.world.now).as_secs_f32().ceil();
        Some(format!("You are down: up in {wait} s, or R to restart"))
    } else {
        app.is_slow.then(|| "Slow motion".into())
    }
}

/// JSON with short numbers, with a meter's level at `now`, and with a timed state's age.
fn brief(value: &Json, now: Duration) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match value {
        Json::Number(number) if number.is_f64() => format!("{:.2}", number.as_f64().unwrap_or(0.0)),
        Json::String(text) => text.clone(),
        Json::Array(items) => {
            format!("[{}]", list(items.iter().map(|it| brief(it, now)).collect()))
        }
        Json::Object(fields) => {
            if let Ok(meter) = Meter::deserialize(value) {
                format!("{:.2}", meter.level_at(now))
            } else if let Ok(timed) = Timed::<Json>::deserialize(value) {
                let age = now.saturating_sub(timed.since().unwrap_or(now));
                format!("{} for {:.1} s", brief(timed.state(), now), age.as_secs_f32())
            } else if let Ok(time) = Duration::deserialize(value) {
                format!("{:.1} s", time.as_secs_f32())
            } else {
                list(fields.iter().map(|(name, of)| format!("{name} {}", brief(of, now))).collect())
            }
        }
        other => other.to_string(),
    }
}
