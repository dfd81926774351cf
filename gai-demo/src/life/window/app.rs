//! One frame of the window: take commands, let time pass, and draw.

use super::camera::Camera;
use super::command::{self, Adjustment, Command};
use super::controls::Controls;
use super::panel::{self, Panel};
use super::show::{SPEEDS, Show, new_seed};
use crate::life::job::saving;
use crate::life::picture_file::save_png;
use crate::life::start::{Plan, Source};
use anyhow::Result;
use eframe::egui::{
    self, Color32, PointerButton, Rect, Sense, TextureId, Ui, Vec2, ViewportCommand, pos2,
};
use eframe::wgpu::Texture;
use gai_life::{Gpu, Pattern, Universe, View};
use std::path::PathBuf;
use std::time::Duration;

const CELL_SIZES: [u32; 13] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64];
/// A universe is made anew for a window once that has kept its size for this many seconds.
const RESIZE_DELAY: f64 = 0.3;
const NOTICE_SECONDS: f64 = 3.0;
const ERROR_SECONDS: f64 = 10.0;

/// Makes a texture known to egui.
pub type Register = Box<dyn FnMut(&Texture) -> TextureId>;

/// What stays from one universe to the next.
pub struct App {
    gpu: Gpu,
    /// Until the first frame, when the window's size is known.
    first_plan: Option<Plan>,
    pub stage: Option<Stage>,
    pub controls: Controls,
    panel: Panel,
    /// Where files are saved.
    folder: PathBuf,
    register: Register,
    texture: Option<(Texture, TextureId)>,
    /// In the screen's own pixels, and when it got that size.
    window: Vec2,
    resized_at: Option<f64>,
    /// When the last frame was, unless it was paused.
    last_time: Option<f64>,
    /// A line to show, and until when.
    notice: Option<(String, f64)>,
}

/// One universe, and how it is looked at.
pub struct Stage {
    pub show: Show,
    pub camera: Camera,
    /// What the texture holds.
    drawn: Option<(u64, View)>,
}

impl App {
    pub fn new(
        gpu: Gpu,
        plan: Plan,
        cell_size: Option<u32>,
        folder: PathBuf,
        register: Register,
    ) -> Self {
        Self {
            gpu,
            first_plan: Some(plan),
            stage: None,
            controls: Controls::new(cell_size),
            panel: Panel::default(),
            folder,
            register,
            texture: None,
            window: Vec2::ZERO,
            resized_at: None,
            last_time: None,
            notice: None,
        }
    }

    /// An error ends the window: the GPU has failed, or the first universe could not begin.
    pub fn frame(&mut self, ui: &mut Ui) -> Result<()> {
        let (context, area) = (ui.ctx().clone(), ui.max_rect());
        let (time, scale) = (context.input(|input| input.time), context.pixels_per_point());
        let window = (area.size() * scale).round();
        if window.min_elem() < 1.0
            || context.input(|input| input.viewport().minimized == Some(true))
        {
            self.last_time = None;
            return Ok(());
        }
        if std::mem::replace(&mut self.window, window) != window {
            self.resized_at = Some(time);
        }
        self.controls.cell_size.get_or_insert((4.0 * scale).round() as u32);
        let mut stage = match (self.stage.take(), self.first_plan.take()) {
            (Some(stage), _) => stage,
            (None, plan) => {
                context.set_theme(egui::Theme::Dark);
                context.all_styles_mut(|style| style.interaction.selectable_labels = false);
                self.notice =
                    Some(("h for help, u for the panel".into(), time + 2.0 * NOTICE_SECONDS));
                self.begin(plan.expect("there is a plan until there is a stage"))?
            }
        };

        let mut commands = self.typed_and_dropped(&context);
        commands.extend(self.use_pointer(ui, &mut stage)?);
        commands.extend(self.panel.show(&context, &mut self.controls, &stage.show));
        for command in commands {
            self.notice = match self.obey(command, &mut stage, &context) {
                Ok(notice) => notice.map(|notice| (notice, time + NOTICE_SECONDS)),
                Err(error) => Some((format!("{error:#}"), time + ERROR_SECONDS)),
            };
            context.request_repaint();
        }
        self.pass_time(time, &mut stage, &context)?;
        self.draw(ui, &mut stage)?;
        self.stage = Some(stage);

        self.notice.take_if(|(_, until)| *until <= time);
        if let Some((notice, until)) = &self.notice {
            panel::notice(&context, notice);
            context.request_repaint_after(Duration::from_secs_f64(until - time));
        }
        Ok(())
    }

    fn wanted_cell_size(&self) -> f32 {
        self.controls.cell_size.unwrap_or(1) as f32
    }

    /// How many cells fill the window.
    fn room(&self) -> (usize, usize) {
        let room = (self.window / self.wanted_cell_size()).ceil();
        (room.x as usize, room.y as usize)
    }

    fn begin(&self, plan: Plan) -> Result<Stage> {
        let show = Show::begin(&self.gpu, plan, self.room())?;
        let mut camera = self.fit(&show);
        if let (Source::Pattern { pattern, .. }, None) = (&show.plan.source, show.plan.size) {
            camera.close_in_on(pattern.size(), self.window);
        }
        Ok(Stage { camera, show, drawn: None })
    }

    fn fit(&self, show: &Show) -> Camera {
        Camera::fit(show.universe.size(), show.plan.edges, self.window, self.wanted_cell_size())
    }

    fn typed_and_dropped(&self, context: &egui::Context) -> Vec<Command> {
        let typing = context.text_edit_focused();
        context.input(|input| {
            let typed = input.events.iter().filter(|_| !typing).filter_map(command::of_event);
            let dropped =
                input.raw.dropped_files.first().map(|file| Command::Open(file.path().into()));
            typed.chain(dropped).collect()
        })
    }

    fn use_pointer(&self, ui: &mut Ui, stage: &mut Stage) -> Result<Option<Command>> {
        let (area, scale, pen) = (ui.max_rect(), ui.ctx().pixels_per_point(), self.controls.pen);
        let response = ui.interact(area, ui.scope_id().with("board"), Sense::CLICK | Sense::DRAG);
        let pixel = |point: egui::Pos2| (point - area.min) * scale;
        if let Some(point) = response.hover_pos() {
            let factor =
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            if factor != 1.0 {
                stage.camera.zoom(factor, pixel(point), self.window);
            }
            if pen {
                ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
            }
        }
        // A quick click is over before any frame sees its button down.
        let [draws, erases] = [PointerButton::Primary, PointerButton::Secondary].map(|button| {
            pen && ui.input(|input| {
                input.pointer.button_down(button) || input.pointer.button_released(button)
            })
        });
        match response.interact_pointer_pos() {
            Some(point) if draws || erases => {
                let moved = ui.input(|input| {
                    if input.pointer.any_pressed() { Vec2::ZERO } else { input.pointer.delta() }
                });
                stage.show.draw(
                    stage.camera.squares_along(pixel(point - moved), pixel(point), self.window),
                    draws,
                )?;
            }
            _ => stage.camera.pan(response.drag_delta() * scale),
        }
        Ok((response.double_clicked() && !pen).then_some(Command::FullScreen))
    }

    /// Returns what to tell the user. If it fails, the universe is as it was.
    fn obey(
        &mut self,
        command: Command,
        stage: &mut Stage,
        context: &egui::Context,
    ) -> Result<Option<String>> {
        let Plan { seed, density, rule, .. } = stage.show.plan;
        let (controls, old_plan) = (&mut self.controls, || stage.show.plan.clone());
        let with_source = |source| Plan { rule, ..Plan::new(source, new_seed(), density) };
        let is_full_screen = context.input(|input| input.viewport().fullscreen == Some(true));
        let plan = match command {
            Command::Restart => old_plan(),
            Command::NewSeed => Plan { seed: new_seed(), ..old_plan() },
            Command::BigBang => with_source(Source::BigBang),
            Command::Soup => with_source(Source::Soup),
            Command::Clear => {
                (controls.pen, controls.paused) = (true, true);
                with_source(Source::Pattern {
                    name: "an empty board".into(),
                    pattern: Pattern::default(),
                })
            }
            Command::BuiltIn(name) => Plan::new(Source::built_in(name)?, seed, density),
            Command::Open(path) => Plan::new(Source::open(&path)?, seed, density),
            Command::CellSize(by) => {
                let old = controls.cell_size.unwrap_or(1);
                let smaller = CELL_SIZES.into_iter().rfind(|&size| size < old);
                let next =
                    if by < 0 { smaller } else { CELL_SIZES.into_iter().find(|&size| size > old) };
                if let Some(new) = next {
                    controls.cell_size = Some(new);
                    let begun = self.begin(Plan { size: None, ..old_plan() });
                    *stage = begun.inspect_err(|_| self.controls.cell_size = Some(old))?;
                }
                return Ok(Some(format!("cells of {} px", next.unwrap_or(old))));
            }
            Command::SaveBoard | Command::SavePicture => {
                return self.save(stage, matches!(command, Command::SavePicture)).map(Some);
            }
            Command::Fit => {
                stage.camera = self.fit(&stage.show);
                return Ok(None);
            }
            Command::Escape if !controls.help => {
                context.send_viewport_cmd(ViewportCommand::Fullscreen(false));
                return Ok(None);
            }
            Command::FullScreen => {
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full_screen));
                return Ok(None);
            }
            Command::Escape => return controls.adjust(Adjustment::Help, stage, self.window),
            Command::Adjust(adjustment) => return controls.adjust(adjustment, stage, self.window),
        };
        *stage = self.begin(plan)?;
        Ok(Some(panel::title(&stage.show.plan)))
    }

    /// Never replaces a file.
    fn save(&self, stage: &mut Stage, as_picture: bool) -> Result<String> {
        let (view, Show { universe, plan, .. }) = (self.view(stage), &mut stage.show);
        let (stem, extension) = (
            format!("life-{}-{}", plan.seed, universe.generation()),
            if as_picture { "png" } else { "rle" },
        );
        let names = std::iter::once(stem.clone()).chain((2..).map(|copy| format!("{stem}-{copy}")));
        let mut paths = names.map(|name| self.folder.join(format!("{name}.{extension}")));
        let path = std::path::absolute(
            paths.find(|path| !path.exists()).expect("the names never run out"),
        )?;
        if as_picture {
            saving(&path, save_png(&path, &universe.picture(&view)?))?;
        } else {
            saving(&path, universe.board()?.save(&path, plan.rule, plan.edges))?;
        }
        Ok(format!("saved {}", path.display()))
    }

    fn pass_time(&mut self, time: f64, stage: &mut Stage, context: &egui::Context) -> Result<()> {
        if self.controls.paused {
            self.last_time = None;
            return Ok(());
        }
        let seconds = time - self.last_time.replace(time).unwrap_or(time);
        let mut wait = stage.show.run(seconds, SPEEDS[self.controls.speed])?;
        let show = &stage.show;
        let was_resized =
            self.resized_at.take_if(|resized_at| time - *resized_at >= RESIZE_DELAY).is_some();
        if self.resized_at.is_some() {
            wait = wait.min(RESIZE_DELAY);
        }
        let follows_window = !show.is_the_users() && show.plan.size.is_none();
        let seed = match show.brightness() {
            0.0 => Some(new_seed()),
            _ => (was_resized && follows_window && show.universe.size() != self.room())
                .then_some(show.plan.seed),
        };
        if let Some(seed) = seed {
            // If the window has outgrown the GPU, the next universe has the size of the last.
            let plan = Plan { seed, ..show.plan.clone() };
            let fallback = Plan { size: Some(show.universe.size()), ..plan.clone() };
            *stage = self.begin(plan).or_else(|_| self.begin(fallback))?;
        }
        context.request_repaint_after(Duration::from_secs_f64(wait));
        Ok(())
    }

    fn view(&self, stage: &Stage) -> View {
        View {
            pixels: (self.window.x as u32, self.window.y as u32),
            corner: stage.camera.corner(self.window).into(),
            cell_size: stage.camera.cell_size,
            ..self.controls.view
        }
    }

    fn draw(&mut self, ui: &Ui, stage: &mut Stage) -> Result<()> {
        let wanted = (stage.show.revision, self.view(stage));
        if stage.drawn.replace(wanted) != Some(wanted) {
            let texture = stage.show.universe.draw(&wanted.1)?;
            if self.texture.as_ref().is_none_or(|(registered, _)| *registered != texture) {
                let id = (self.register)(&texture);
                self.texture = Some((texture, id));
            }
        }
        if let Some((_, id)) = self.texture {
            let (whole, tint) = (
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                stage.show.brightness() * 255.0,
            );
            ui.painter().image(id, ui.max_rect(), whole, Color32::from_gray(tint as u8));
        }
        Ok(())
    }
}
