//! The window's own code, driven through egui with no display.

use super::app::{App, Stage};
use super::show::SPEEDS;
use crate::life::start::{Plan, Source};
use eframe::egui::{self, Event, Key, Modifiers, PointerButton, ViewportCommand, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use gai_life::{Board, Gpu, Layer, Pattern, Universe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[path = "../../../../gai-life/tests/life/skip.rs"]
mod skip;

/// A window of 640x480 whose frames are a tenth of a second apart.
struct Window {
    harness: Harness<'static, App>,
    folder: tempfile::TempDir,
}

impl Window {
    fn open(plan: Plan, pixels_per_point: f32) -> Option<Self> {
        let gpu = Gpu::open().inspect_err(|error| skip::without_gpu(error)).ok()?;
        let folder = tempfile::tempdir().unwrap();
        let app =
            App::new(gpu, plan, None, folder.path().into(), Box::new(|_| egui::TextureId::User(0)));
        let builder = Harness::builder()
            .with_size([640.0, 480.0])
            .with_pixels_per_point(pixels_per_point)
            .with_step_dt(0.1);
        let frame = |ui: &mut egui::Ui, app: &mut App| {
            let whole = egui::UiBuilder::new().max_rect(ui.ctx().content_rect());
            app.frame(&mut ui.new_child(whole)).unwrap();
        };
        Some(Self { harness: builder.build_ui_state(frame, app), folder })
    }

    /// Paused, at the beginning.
    fn on(source: Source) -> Option<Self> {
        let mut window = Self::open(Plan::new(source, 7, 0.5), 1.0)?;
        window.press(&[Key::Space, Key::R]);
        Some(window)
    }

    fn press(&mut self, keys: &[Key]) {
        keys.iter().for_each(|&key| self.press_with(Modifiers::NONE, key));
    }

    fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.step();
    }

    fn click(&mut self, label: &str) {
        self.harness.run_steps(3);
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
    }

    fn drag(&mut self, button: PointerButton, from: [f32; 2], to: [f32; 2]) {
        let press = |pos: [f32; 2], pressed| Event::PointerButton {
            pos: pos.into(),
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        for event in [
            Event::PointerMoved(from.into()),
            press(from, true),
            Event::PointerMoved(to.into()),
            press(to, false),
        ] {
            self.harness.event(event);
            self.harness.step();
        }
    }

    fn drop_file(&mut self, name: &str, text: &str) {
        #[derive(Debug)]
        struct Dropped(PathBuf);
        impl egui::DroppedFile for Dropped {
            fn path(&self) -> &Path {
                &self.0
            }
            fn bytes(&self) -> Result<Vec<u8>, String> {
                std::fs::read(&self.0).map_err(|error| error.to_string())
            }
        }
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.harness.run_steps(2);
    }

    fn stage(&self) -> &Stage {
        self.harness.state().stage.as_ref().unwrap()
    }

    fn generation(&self) -> i64 {
        self.stage().show.universe.generation()
    }

    fn board(&self) -> Board {
        self.stage().show.universe.board().unwrap()
    }
}

#[test]
fn it_pauses_steps_and_keeps_its_speed() {
    let Some(mut window) = Window::on(Source::BigBang) else { return };
    window.press(&[Key::N, Key::N, Key::N]);
    window.harness.run_steps(40);
    assert_eq!(window.generation(), 1);
    let output = &window.harness.output().viewport_output[&egui::ViewportId::ROOT];
    assert_eq!(output.repaint_delay, std::time::Duration::MAX, "paused, it asks for no frame");

    window.press(&[Key::ArrowUp; 20]);
    assert_eq!(SPEEDS[window.harness.state().controls.speed], 4000);
    window.press(&[Key::ArrowDown; 20]);
    window.press(&[Key::Space]);
    window.harness.run_steps(33);
    assert_eq!(window.generation(), 4);
}

#[test]
fn a_restart_repeats_and_a_new_seed_does_not() {
    let Some(mut window) = Window::on(Source::BigBang) else { return };
    let boards = [Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT].map(|modifiers| {
        window.press_with(modifiers, Key::R);
        window.press(&[Key::N; 8]);
        window.board()
    });
    assert!(boards[0] == boards[1] && boards[1] != boards[2]);
}

#[test]
fn keys_change_the_look_and_the_cell_size() {
    let Some(mut window) = Window::on(Source::BigBang) else { return };
    for (modifiers, presses) in [
        (Modifiers::NONE, 1),
        (Modifiers::SHIFT, 2),
        (Modifiers::CTRL, 3),
        (Modifiers::CTRL | Modifiers::SHIFT, 4),
    ] {
        (0..presses).for_each(|_| window.press_with(modifiers, Key::ArrowLeft));
    }
    window.press(&[Key::T, Key::T]);
    let view = window.harness.state().controls.view;
    let tones =
        [view.dead.brightness, view.dead.saturation, view.live.brightness, view.live.saturation];
    assert_eq!(
        (tones.map(|tone| (tone * 100.0).round()), view.layer),
        ([35.0, 90.0, 85.0, 80.0], Layer::Hue)
    );

    window.press(&[Key::N]);
    window.press_with(Modifiers::SHIFT, Key::Plus);
    assert_eq!((window.stage().show.universe.size(), window.generation()), ((128, 96), -2));
    window.press_with(Modifiers::SHIFT, Key::Minus);
    assert_eq!(window.stage().show.universe.size(), (160, 120));

    window.harness.input_mut().events.push(Event::Key {
        key: Key::F,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    });
    window.harness.step();
    let output = &window.harness.output().viewport_output[&egui::ViewportId::ROOT];
    assert!(output.commands.contains(&ViewportCommand::Fullscreen(true)));
}

#[test]
fn the_universe_fills_the_window_at_any_size_and_scale() {
    let Some(mut window) = Window::open(Plan::new(Source::BigBang, 7, 0.5), 2.0) else { return };
    assert_eq!(
        (window.stage().show.universe.size(), window.stage().camera.cell_size),
        ((160, 120), 8.0)
    );
    window.harness.set_size(vec2(402.0, 300.0));
    window.harness.run_steps(6);
    assert_eq!(window.stage().show.universe.size(), (101, 75));
}

#[test]
fn a_universe_that_ends_is_followed_by_another_unless_it_is_the_users() {
    let empty = Plan { size: Some((8, 8)), ..Plan::new(Source::BigBang, 1 << 40, 0.0) };
    let block = Plan { source: Source::built_in("block").unwrap(), ..empty.clone() };
    for (plan, draws, is_replaced) in
        [(empty.clone(), false, true), (empty, true, false), (block, false, false)]
    {
        let Some(mut window) = Window::open(plan, 1.0) else { return };
        if draws {
            window.press(&[Key::D]);
            window.drag(PointerButton::Primary, [300.0; 2], [300.0; 2]);
        }
        window.harness.set_size(vec2(500.0, 400.0));
        window.harness.run_steps(80);
        let show = &window.stage().show;
        assert_eq!(show.plan.seed != 1 << 40, is_replaced);
        assert!(is_replaced || show.ended_at.is_some());
    }
}

#[test]
fn the_pen_draws_under_the_pointer_after_zooming_and_panning() {
    let Some(mut window) =
        Window::on(Source::Pattern { name: String::new(), pattern: Pattern::default() })
    else {
        return;
    };
    window.press(&[Key::Z]);
    window.drag(PointerButton::Primary, [100.0, 100.0], [180.0, 60.0]);
    assert_eq!(window.board().population(), 0);

    window.press(&[Key::D]);
    window.drag(PointerButton::Primary, [324.0, 244.0], [356.0, 244.0]);
    window.drag(PointerButton::Secondary, [340.0, 244.0], [340.0, 244.0]);
    assert_eq!(
        Vec::from_iter(window.board().live_cells().map(|at| (at.x, at.y))),
        [(70, 65), (71, 65), (73, 65), (74, 65)]
    );

    window.harness.event(Event::PointerMoved(pos2(10.0, 10.0)));
    window.harness.event(Event::Zoom(2.0));
    window.harness.step();
    assert_eq!(window.stage().camera.cell_size, 16.0);
    window.press(&[Key::Num0]);
    assert_eq!(window.stage().camera.cell_size, 4.0);
}

#[test]
fn files_are_dropped_and_saved_and_a_bad_one_changes_nothing() {
    let Some(mut window) = Window::on(Source::BigBang) else { return };
    window.drop_file("good.rle", "x = 3, y = 1, rule = B36/S23:P9,7\n3o!");
    window.drop_file("bad.rle", "x = 1, y = 1, rule = WireWorld\no!");
    window.harness.get_by_label_contains("is multi-state");
    assert_eq!(window.board(), Pattern::built_in("blinker").unwrap().centred(9, 7).unwrap());

    window.press(&[Key::S, Key::S, Key::P]);
    let saved = |name: &str| window.folder.path().join(name);
    for name in ["life-7-0.rle", "life-7-0-2.rle"] {
        assert_eq!(Pattern::load(saved(name)).unwrap(), Pattern::load(saved("good.rle")).unwrap());
    }
    let picture = image::open(saved("life-7-0.png")).unwrap().into_rgb8();
    assert!(
        picture.dimensions() == (640, 480) && picture[(320, 240)].0.into_iter().max() > Some(200)
    );
}

#[test]
fn the_panel_picks_patterns_and_rules() {
    let Some(mut window) = Window::on(Source::BigBang) else { return };
    window.press(&[Key::U]);
    for label in ["begin with", "pulsar", "Step"] {
        window.click(label);
    }
    window.harness.get_by_label("56");
    assert_eq!(window.stage().camera.cell_size, 12.0);
    for label in ["rule", "Seeds", "Help"] {
        window.click(label);
    }
    assert_eq!(window.stage().show.plan.rule.to_string(), "B2/S");
    window.harness.get_by_label("one generation");
    window.press(&[Key::Escape, Key::U]);
    window.harness.run_steps(5);
    assert!(
        window.harness.query_by_label("one generation").is_none()
            && window.harness.query_by_label("Step").is_none()
    );
}
