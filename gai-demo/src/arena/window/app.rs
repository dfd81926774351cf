//! One frame of the window: take input, play, and draw.

use super::camera::Camera;
use super::hud::{self, Timings};
use super::overlays::{self, Overlays};
use super::quick_save::QuickSave;
use super::scene::{self, View};
use crate::arena::Setup;
use crate::arena::script::Script;
use crate::arena::world::{Controls, TICK, World};
use crate::inspect;
use anyhow::Result;
use eframe::egui::{InputState, Key, PointerButton, Response, Sense, Ui};
use gai_core::{CellId, Inspector, Runner, Snapshot};
use glam::Vec2;
use std::time::{Duration, Instant};

const SLOW_MOTION: f32 = 0.25;
/// A frame that took longer, as the first after a pause does, counts as this long.
const LONGEST_FRAME: Duration = Duration::from_millis(100);
/// How near to a soldier a click must be, in points, when he is smaller than that.
const CLICK_REACH: f32 = 20.0;

pub struct App {
    setup: Setup,
    pub world: World,
    pub ai: Runner,
    pub camera: Camera,
    pub overlays: Overlays,
    pub selected: Option<CellId>,
    pub is_slow: bool,
    pub timings: Timings,
    pub quick_save: QuickSave,
    pub inspector: Option<Inspector>,
}

impl App {
    pub fn new(setup: Setup, quick_save: QuickSave) -> Result<Self> {
        let (world, engine) = World::start(setup.seed, setup.soldiers)?;
        let mut ai = engine.run_in_background(TICK);
        // From here on, the AI's clock is the game's.
        ai.advance(Duration::ZERO);
        ai.sync();
        let (overlays, selected, is_slow, timings) = Default::default();
        Ok(Self {
            setup,
            world,
            ai,
            camera: Camera::new(),
            overlays,
            selected,
            is_slow,
            timings,
            quick_save,
            inspector: None,
        })
    }

    /// An error ends the window: one of the mind's functions has failed.
    pub fn frame(&mut self, ui: &mut Ui) -> Result<()> {
        let began = Instant::now();
        self.camera.area = ui.max_rect();
        let board =
            ui.interact(ui.max_rect(), ui.scope_id().with("arena"), Sense::CLICK | Sense::DRAG);
        let input = ui.input(InputState::clone);
        self.obey_keys(&input)?;
        self.quick_save.poll();
        self.select(&board, &input);

        let state = self.ai.snapshot();
        if !self.ai.is_paused() {
            self.play(self.controls(&board, &input), input.stable_dt, &state)?;
            ui.ctx().request_repaint();
        } else if self.inspector.is_some() {
            self.follow_single_steps(&state);
            // The page can resume it, and no event tells the window.
            ui.ctx().request_repaint_after(TICK);
        }
        let game = began.elapsed();

        self.camera.centre = self.world.player.body.pos;
        let (world, camera) = (&self.world, self.camera);
        let view = View { painter: ui.painter(), camera, world, state: &state };
        scene::draw_level(&view);
        overlays::draw(&view, self.overlays, self.selected);
        scene::draw_actors(&view);
        hud::show(ui.ctx(), self, &state);
        self.timings.record(state.took(), game, began.elapsed() - game, input.unstable_dt);
        Ok(())
    }

    /// Plays the trace's player in real time, with no window, until the process is stopped.
    pub fn play_unattended(&mut self) -> Result<()> {
        let mut script = Script::default();
        loop {
            let (began, state) = (Instant::now(), self.ai.snapshot());
            if self.ai.is_paused() {
                self.follow_single_steps(&state);
            } else {
                self.play_for(script.controls(&self.world, &state), TICK, &state)?;
            }
            std::thread::sleep(TICK.saturating_sub(began.elapsed()));
        }
    }

    /// Keeps the world up with an AI that the inspector steps while it is paused.
    fn follow_single_steps(&mut self, state: &Snapshot) {
        let behind = state.now().saturating_sub(self.world.now);
        if !behind.is_zero() && state.last_batch() >= self.ai.last_batch() {
            self.world.move_bodies(behind.min(TICK), Controls::default(), state);
            self.world.exchange(Controls::default(), &mut *self.ai);
            self.ai.sync();
        }
    }

    fn play(&mut self, controls: Controls, seconds: f32, state: &Snapshot) -> Result<()> {
        let speed = if self.is_slow { SLOW_MOTION } else { 1.0 };
        let dt = Duration::try_from_secs_f32(seconds)
            .unwrap_or_default()
            .min(LONGEST_FRAME)
            .mul_f32(speed);
        self.play_for(controls, dt, state)
    }

    fn play_for(&mut self, controls: Controls, dt: Duration, state: &Snapshot) -> Result<()> {
        let steps = dt.div_duration_f32(TICK).ceil().max(1.0) as u32;
        let step = dt / steps;
        (0..steps).for_each(|_| self.world.move_bodies(step, controls, state));
        self.world.exchange(controls, &mut *self.ai);
        self.ai.advance(step * steps);
        self.ai.sync();
        inspect::check_faults(&self.ai, self.inspector.as_ref())
    }

    fn obey_keys(&mut self, input: &InputState) -> Result<()> {
        // A key that is held repeats, and would toggle again and again.
        let presses = input.events.iter().filter_map(|event| match event {
            eframe::egui::Event::Key { key, pressed: true, repeat: false, .. } => Some(key),
            _ => None,
        });
        for key in presses {
            match key {
                Key::Space if self.ai.is_paused() => self.ai.resume(),
                Key::Space => self.ai.pause(),
                Key::T => self.is_slow ^= true,
                Key::R => {
                    let (camera, overlays) = (self.camera, self.overlays);
                    let quick_save = std::mem::take(&mut self.quick_save);
                    let port = self.inspector.take().map(|inspector| inspector.port());
                    *self = Self { camera, overlays, ..Self::new(self.setup, quick_save)? };
                    // On the same port, so that an open page carries on.
                    self.inspector = port.map(|port| self.ai.inspect_on(port)).transpose()?;
                }
                Key::F5 => self.quick_save.save(&self.world, &mut self.ai),
                Key::F9 => {
                    let has_loaded = self.quick_save.load(&mut self.world, &mut self.ai);
                    self.selected.take_if(|_| has_loaded);
                }
                Key::Num1 => self.overlays.sight ^= true,
                Key::Num2 => self.overlays.paths ^= true,
                Key::Num3 => self.overlays.claims ^= true,
                Key::Num4 => self.overlays.warnings ^= true,
                Key::Plus | Key::Equals => self.camera.zoom(1.25),
                Key::Minus => self.camera.zoom(0.8),
                Key::Escape => self.selected = None,
                _ => {}
            }
        }
        Ok(())
    }

    fn select(&mut self, board: &Response, input: &InputState) {
        let Some(point) = board.hover_pos().or(board.interact_pointer_pos()) else { return };
        self.camera.zoom(input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
        let pressed = |button| input.pointer.button_pressed(button);
        if pressed(PointerButton::Secondary)
            || (self.ai.is_paused() && pressed(PointerButton::Primary))
        {
            let place = self.camera.in_level(point);
            let reach = (CLICK_REACH / self.camera.scale).max(0.8);
            let soldiers = self.world.soldiers.iter();
            let near = soldiers.map(|(&cell, soldier)| (soldier.body.pos.distance(place), cell));
            let nearest = near.filter(|&(gap, _)| gap <= reach).min_by(|a, b| a.0.total_cmp(&b.0));
            self.selected = nearest.map(|(_, cell)| cell);
        }
    }

    fn controls(&self, board: &Response, input: &InputState) -> Controls {
        let ways = [
            ([Key::W, Key::ArrowUp], Vec2::NEG_Y),
            ([Key::A, Key::ArrowLeft], Vec2::NEG_X),
            ([Key::S, Key::ArrowDown], Vec2::Y),
            ([Key::D, Key::ArrowRight], Vec2::X),
        ];
        let held = ways.into_iter().filter(|(keys, _)| keys.iter().any(|&key| input.key_down(key)));
        // A quick click is over before any frame sees its button down.
        let is_held = board.is_pointer_button_down_on() && input.pointer.primary_down();
        Controls {
            walk: held.map(|(_, way)| way).sum(),
            aim: input.pointer.latest_pos().map(|point| self.camera.in_level(point)),
            fire: is_held || board.clicked_by(PointerButton::Primary),
        }
    }
}
