//! The user's settings, which outlast a universe.

use super::app::Stage;
use super::command::Adjustment;
use super::panel;
use super::show::{SPEEDS, USUAL_SPEED};
use anyhow::Result;
use eframe::egui::Vec2;
use gai_life::{Layer, Universe, View};

pub struct Controls {
    pub paused: bool,
    /// An index into [`SPEEDS`].
    pub speed: usize,
    /// `None` until the screen's scale is known.
    pub cell_size: Option<u32>,
    /// Only its layer and tones count.
    pub view: View,
    pub pen: bool,
    pub panel: bool,
    pub help: bool,
}

impl Controls {
    pub fn new(cell_size: Option<u32>) -> Self {
        let view = View::of_board((1, 1), 1.0);
        Self {
            paused: false,
            speed: USUAL_SPEED,
            cell_size,
            view,
            pen: false,
            panel: false,
            help: false,
        }
    }

    /// Returns what to tell the user.
    pub fn adjust(
        &mut self,
        adjustment: Adjustment,
        stage: &mut Stage,
        window: Vec2,
    ) -> Result<Option<String>> {
        match adjustment {
            Adjustment::Panel => self.panel ^= true,
            Adjustment::Help => self.help ^= true,
            Adjustment::Zoom(factor) => stage.camera.zoom(factor, window / 2.0, window),
            Adjustment::Pause => {
                self.paused ^= true;
                return Ok(self.paused.then(|| "paused".into()));
            }
            Adjustment::Step => {
                self.paused = true;
                stage.show.step(1)?;
                return Ok(Some(format!("generation {}", stage.show.universe.generation())));
            }
            Adjustment::Speed(by) => {
                self.speed = self.speed.saturating_add_signed(by).min(SPEEDS.len() - 1);
                return Ok(Some(panel::speed(self.speed)));
            }
            Adjustment::Tone { live, saturation, by } => {
                let (cells, tone) = if live {
                    ("live", &mut self.view.live)
                } else {
                    ("dead", &mut self.view.dead)
                };
                let (what, value) = if saturation {
                    ("saturation", &mut tone.saturation)
                } else {
                    ("brightness", &mut tone.brightness)
                };
                *value = (*value + by).clamp(0.0, 1.0);
                return Ok(Some(format!("{cells} cells' {what}: {:.0}%", *value * 100.0)));
            }
            Adjustment::NextLayer => {
                self.view.layer = Layer::ALL[(self.view.layer as usize + 1) % Layer::ALL.len()];
                return Ok(Some(panel::layer_name(self.view.layer).into()));
            }
            Adjustment::Pen => {
                self.pen ^= true;
                return Ok(Some(
                    if self.pen { "pen: left button draws, right erases" } else { "pen away" }
                        .into(),
                ));
            }
            Adjustment::Rule(rule) => {
                stage.show.set_rule(rule);
                return Ok(Some(format!("rule {rule}")));
            }
        }
        Ok(None)
    }
}
