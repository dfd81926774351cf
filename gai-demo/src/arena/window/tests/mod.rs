//! The window's own code, driven through egui with no display.

mod quick_save;

use super::app::App;
use super::quick_save::QuickSave;
use crate::arena::Setup;
use crate::arena::mind::{HEALTH, POS};
use crate::arena::world::World;
use eframe::egui::{self, Event, Key, Modifiers, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use gai_core::Writer;
use glam::Vec2;
use std::time::Duration;

/// A window whose frames are a fortieth of a second apart.
struct Window(Harness<'static, App>);

impl Window {
    fn open(soldiers: usize) -> Self {
        Self::with(Setup { seed: 1, soldiers }, QuickSave::default())
    }

    fn with(setup: Setup, quick_save: QuickSave) -> Self {
        let app = App::new(setup, quick_save).unwrap();
        let builder = Harness::builder().with_size([1280.0, 1000.0]).with_step_dt(0.025);
        Self(builder.build_ui_state(|ui: &mut egui::Ui, app: &mut App| app.frame(ui).unwrap(), app))
    }

    fn world(&self) -> &World {
        &self.0.state().world
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.0.step();
    }

    /// How far the player gets while a key is held for eight frames.
    fn walk(&mut self, key: Key) -> Vec2 {
        let before = self.world().player.body.pos;
        self.0.key_down(key);
        self.0.run_steps(8);
        self.0.key_up(key);
        self.0.step();
        self.world().player.body.pos - before
    }

    fn click(&mut self, button: PointerButton, place: Vec2) {
        let pos = self.0.state().camera.on_screen(place);
        self.0.event(Event::PointerMoved(pos));
        for pressed in [true, false] {
            self.0.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        }
        self.0.run_steps(3);
    }
}

#[test]
fn keys_walk_the_player_and_restart() {
    let mut window = Window::open(0);
    let start = window.world().player.body.pos;
    for (key, way) in [(Key::D, Vec2::X), (Key::S, Vec2::Y), (Key::A, -Vec2::X), (Key::W, -Vec2::Y)]
    {
        assert!(window.walk(key).abs_diff_eq(way, 0.01), "{key:?}");
    }
    window.walk(Key::D);
    window.press(Key::R);
    assert_eq!(window.world().player.body.pos, start);
}

#[test]
fn slow_motion_and_pause_hold_back_the_game_and_the_ai_alike() {
    let mut window = Window::open(4);
    window.press(Key::T);
    assert!(window.walk(Key::D).abs_diff_eq(Vec2::X / 4.0, 0.01));

    window.press(Key::Space);
    let paused_at = window.world().now;
    assert_eq!(window.walk(Key::D), Vec2::ZERO);
    window.0.get_by_label("Paused");
    assert_eq!(window.0.state_mut().ai.sync_and_wait().unwrap().now(), paused_at);

    window.press(Key::Space);
    assert!(window.world().now > paused_at + Duration::from_millis(5));
}

#[test]
fn a_right_click_or_one_while_paused_shows_a_soldiers_values() {
    let mut window = Window::open(1);
    let soldier = |window: &Window| window.world().soldiers.values().next().unwrap().body.pos;
    window.click(PointerButton::Primary, soldier(&window));
    assert!(window.0.query_by_label("soldier s1").is_none());
    window.click(PointerButton::Secondary, soldier(&window));
    window.0.get_by_label("soldier s1");

    window.press(Key::Escape);
    window.press(Key::Space);
    assert!(window.0.query_by_label("soldier s1").is_none());
    window.click(PointerButton::Primary, soldier(&window));
    window.0.get_by_label_contains("player_visible");
}

#[test]
fn a_left_click_wounds_the_soldier_under_it() {
    let mut window = Window::open(1);
    let app = window.0.state_mut();
    let (&cell, soldier) = app.world.soldiers.iter_mut().next().unwrap();
    let place = app.world.player.body.pos + Vec2::X * 1.5;
    soldier.body.pos = place;
    app.ai.set(cell, POS, place);
    window.click(PointerButton::Primary, place);
    assert_eq!(window.0.state_mut().ai.sync_and_wait().unwrap().get(cell, HEALTH), Some(80));
}

#[test]
fn the_inspector_keeps_its_address_and_gets_the_new_engine_at_a_restart() {
    let mut window = Window::open(0);
    let app = window.0.state_mut();
    let address = app.inspector.insert(app.ai.inspect().unwrap()).address();
    window.press(Key::R);
    window.press(Key::Space);
    let inspector = window.0.state().inspector.as_ref().unwrap();
    assert_eq!((inspector.address(), inspector.is_paused()), (address, true));
}
