//! What is shown over the universe: the panel, the help, and notices.

use super::command::{Adjustment, Command, HELP};
use super::controls::Controls;
use super::show::{SPEEDS, Show};
use crate::life::start::{Plan, Source};
use eframe::egui::{
    self, Align2, Color32, ComboBox, Context, Grid, Sense, Slider, Ui, Window, vec2,
};
use gai_life::{Layer, Pattern, Universe};

const WIDTH: f32 = 270.0;
const RULES: [(&str, &str); 7] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Maze", "B3/S12345"),
    ("Diamoeba", "B35678/S5678"),
    ("Morley", "B368/S245"),
];

#[derive(Default)]
pub struct Panel {
    /// What is being typed as a rule, and why it was refused.
    rule: String,
    refusal: Option<String>,
}

pub fn title(plan: &Plan) -> String {
    match &plan.source {
        Source::Pattern { name, .. } => name.clone(),
        Source::Soup => format!("soup, seed {}", plan.seed),
        Source::BigBang => format!("big bang, seed {}", plan.seed),
    }
}

pub fn speed(index: usize) -> String {
    format!("{} generation{} a second", SPEEDS[index], if index == 0 { "" } else { "s" })
}

pub fn layer_name(layer: Layer) -> &'static str {
    match layer {
        Layer::Colour => "colour",
        Layer::State => "raw state",
        Layer::Hue => "hue",
        Layer::History => "history",
        Layer::Oscillators => "oscillator counts",
    }
}

pub fn notice(context: &Context, text: &str) {
    let area =
        egui::Area::new(egui::Id::unique("notice")).anchor(Align2::CENTER_BOTTOM, [0.0, -24.0]);
    area.interactable(false).show(context, |ui| {
        ui.set_max_width(context.content_rect().width() * 0.8);
        egui::Frame::popup(ui.style())
            .show(ui, |ui| ui.label(egui::RichText::new(text).size(16.0).strong()));
    });
}

impl Panel {
    pub fn show(
        &mut self,
        context: &Context,
        controls: &mut Controls,
        show: &Show,
    ) -> Vec<Command> {
        let help = Window::new("Controls")
            .anchor(Align2::CENTER_CENTER, [0.0; 2])
            .collapsible(false)
            .resizable(false);
        help.open(&mut controls.help).show(context, |ui| {
            Grid::new("help").striped(true).spacing([24.0, 4.0]).show(ui, |ui| {
                for (control, effect) in HELP {
                    ui.strong(control);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });

        let (mut commands, mut open) = (Vec::new(), controls.panel);
        let panel =
            Window::new("Life").default_pos([12.0, 12.0]).default_width(WIDTH).resizable(false);
        panel.open(&mut open).show(context, |ui| {
            ui.set_width(WIDTH);
            figures(ui, show);
            plot(ui, show);
            ui.separator();
            self.choices(ui, controls, show, &mut commands);
            ui.separator();
            buttons(ui, controls, &mut commands);
        });
        controls.panel = open;
        commands
    }

    fn choices(
        &mut self,
        ui: &mut Ui,
        controls: &mut Controls,
        show: &Show,
        commands: &mut Vec<Command>,
    ) {
        ComboBox::from_label("begin with").selected_text("choose").height(480.0).show_ui(
            ui,
            |ui| {
                let random = [
                    ("big bang", Command::BigBang),
                    ("soup", Command::Soup),
                    ("an empty board", Command::Clear),
                ];
                let patterns = Pattern::built_in_names().map(|name| (name, Command::BuiltIn(name)));
                let chosen = random
                    .into_iter()
                    .chain(patterns)
                    .filter(|(name, _)| ui.selectable_label(false, *name).clicked());
                commands.extend(chosen.map(|(_, command)| command));
            },
        );

        let (rule, mut asked) = (show.plan.rule.to_string(), None);
        let name = RULES.iter().find(|(_, known)| *known == rule).map_or("other", |(name, _)| name);
        ui.horizontal(|ui| {
            ComboBox::from_label("rule").selected_text(name).show_ui(ui, |ui| {
                for (name, known) in RULES {
                    if ui.selectable_label(known == rule, name).clicked() {
                        asked = Some(known.parse());
                    }
                }
            });
            let field = ui.add(egui::TextEdit::singleline(&mut self.rule).char_limit(64));
            if field.lost_focus() && self.rule != rule {
                asked = Some(self.rule.parse());
            } else if !field.has_focus() {
                self.rule = rule;
            }
        });
        self.refusal.take_if(|_| !commands.is_empty());
        if let Some(asked) = asked {
            self.refusal = asked.as_ref().err().map(ToString::to_string);
            commands.extend(asked.map(|rule| Command::Adjust(Adjustment::Rule(rule))));
        }
        if let Some(refusal) = &self.refusal {
            ui.colored_label(ui.visuals().error_fg_color, refusal);
        }

        let view = &mut controls.view;
        ComboBox::from_label("what is drawn").selected_text(layer_name(view.layer)).show_ui(
            ui,
            |ui| {
                Layer::ALL.into_iter().for_each(|layer| {
                    _ = ui.selectable_value(&mut view.layer, layer, layer_name(layer))
                });
            },
        );
        let label = speed(controls.speed);
        ui.add(
            Slider::new(&mut controls.speed, 0..=SPEEDS.len() - 1).show_value(false).text(label),
        );
        for (cells, tone) in [("live", &mut view.live), ("dead", &mut view.dead)] {
            for (what, value) in
                [("brightness", &mut tone.brightness), ("saturation", &mut tone.saturation)]
            {
                ui.add(
                    Slider::new(value, 0.0..=1.0)
                        .show_value(false)
                        .text(format!("{cells} cells' {what}")),
                );
            }
        }
    }
}

fn figures(ui: &mut Ui, show: &Show) {
    let ((width, height), generation) = (show.universe.size(), show.universe.generation());
    let end = show.ended_at.map(|end| format!(" (ended in {end})")).unwrap_or_default();
    ui.add(egui::Label::new(egui::RichText::new(title(&show.plan)).strong()).truncate());
    Grid::new("figures").show(ui, |ui| {
        for (name, figure) in [
            ("generation", format!("{generation}{end}")),
            ("population", show.populations.back().unwrap_or(&0).to_string()),
            ("board", format!("{width} x {height}, {:?}", show.plan.edges).to_lowercase()),
            ("frame", format!("{:.1} ms", ui.input(|input| input.unstable_dt) * 1000.0)),
        ] {
            ui.label(name);
            ui.monospace(figure);
            ui.end_row();
        }
    });
}

/// The population of the latest generations, from 0 to their highest.
fn plot(ui: &mut Ui, show: &Show) {
    let (response, painter) = ui.allocate_painter(vec2(WIDTH, 64.0), Sense::hover());
    let (area, most) =
        (response.rect.shrink(3.0), show.populations.iter().copied().max().unwrap_or(0));
    let last = (show.populations.len() - 1).max(1) as f32;
    let point = |(index, &population): (usize, &u64)| {
        area.lerp_inside(vec2(index as f32 / last, 1.0 - population as f32 / most.max(1) as f32))
    };
    painter.rect_filled(response.rect, 3.0, ui.visuals().extreme_bg_color);
    painter.line(
        show.populations.iter().enumerate().map(point).collect(),
        (1.5, Color32::from_rgb(110, 200, 255)),
    );
    let (font, faint) = (egui::FontId::proportional(10.0), ui.visuals().weak_text_color());
    painter.text(area.right_bottom(), Align2::RIGHT_BOTTOM, format!("peak {most}"), font, faint);
}

fn buttons(ui: &mut Ui, controls: &mut Controls, commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        let buttons = [
            (if controls.paused { "Resume" } else { "Pause" }, Command::Adjust(Adjustment::Pause)),
            ("Step", Command::Adjust(Adjustment::Step)),
            ("Restart", Command::Restart),
            ("New seed", Command::NewSeed),
            ("Save RLE", Command::SaveBoard),
            ("Save PNG", Command::SavePicture),
            ("Help", Command::Adjust(Adjustment::Help)),
        ];
        commands.extend(
            buttons
                .into_iter()
                .filter(|(label, _)| ui.button(*label).clicked())
                .map(|(_, command)| command),
        );
        ui.checkbox(&mut controls.pen, "Pen");
    });
}
