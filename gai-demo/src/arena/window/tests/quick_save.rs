//! F5 and F9.

use super::*;
use std::fs;
use std::path::Path;
use std::time::Instant;
use tempfile::tempdir;

impl Window {
    fn saving_to(path: &Path, seed: u64, soldiers: usize) -> Self {
        Self::with(Setup { seed, soldiers }, QuickSave::new(path.into()))
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        let began = Instant::now();
        while self.0.query_by_label_contains(text).is_none() {
            let shown = self.0.state().quick_save.notice.as_ref().map(|notice| &notice.text);
            assert!(began.elapsed() < Duration::from_secs(10), "{text:?} is not in {shown:?}");
            self.0.step();
        }
    }

    fn ai(&mut self) -> gai_core::Snapshot {
        self.0.state_mut().ai.sync_and_wait().unwrap()
    }
}

#[test]
fn a_save_outlives_its_window_and_loads_into_another_seed_and_size() {
    for name in ["save.gai", "save.json"] {
        let folder = tempdir().unwrap();
        let path = folder.path().join(name);
        let mut first = Window::saving_to(&path, 1, 9);
        first.walk(Key::D);
        first.click(PointerButton::Primary, first.world().player.body.pos + Vec2::X);
        first.press(Key::Space);
        first.press(Key::F5);
        let saved = first.world().clone();
        drop(first);

        let mut second = Window::saving_to(&path, 2, 60);
        second.press(Key::Space);
        second.press(Key::F9);
        second.wait_for("Loaded");
        assert!(*second.world() == saved);
        assert_eq!(second.ai().now(), saved.now);

        second.press(Key::Space);
        assert!(second.walk(Key::A).abs_diff_eq(-Vec2::X, 0.01));
        assert!(second.world().soldiers.keys().eq(saved.soldiers.keys()));
        assert_eq!(second.world().enlisted, saved.enlisted);
    }
}

#[test]
fn a_load_in_play_brings_back_a_soldier_under_his_own_name() {
    let folder = tempdir().unwrap();
    let mut window = Window::saving_to(&folder.path().join("save"), 1, 1);
    let cell = *window.world().soldiers.keys().next().unwrap();
    window.press(Key::F5);
    window.wait_for("Saved");
    window.0.state_mut().ai.remove(cell);
    window.ai();
    window.0.step();
    assert!(window.world().soldiers.is_empty());

    window.press(Key::F9);
    window.0.run_steps(3);
    assert_eq!(window.world().soldiers[&cell].name(), "s1");
    assert!(window.ai().contains(cell));
}

#[test]
fn a_bad_file_is_told_of_and_leaves_the_game_as_it_was() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("save.json");
    let mut window = Window::saving_to(&path, 1, 4);
    window.press(Key::F9);
    window.wait_for("cannot read");
    window.press(Key::F5);
    window.wait_for("Saved");
    let good = fs::read_to_string(&path).unwrap();
    window.walk(Key::D);
    window.press(Key::Space);
    let before = window.world().clone();

    let no_arena = gai_core::Rules::new().build().unwrap().save().unwrap();
    let cases = [
        (good[..good.len() / 2].into(), "cut off"),
        (good.replace(r#""enlisted":4"#, r#""enlisted":5"#), "checksum"),
        (good.replace(r#""version":2"#, r#""version":99"#), "newer"),
        (serde_json::to_string(&no_arena).unwrap(), "not a save of the arena"),
    ];
    for (contents, expected) in cases {
        fs::write(&path, contents).unwrap();
        window.press(Key::F9);
        window.wait_for(expected);
        assert!(*window.world() == before);
        assert_eq!(window.ai().now(), before.now);
    }
}

#[test]
fn a_world_that_makes_no_sense_is_refused_though_its_checksum_is_right() {
    type Spoil = fn(&mut World);
    let cases: [(Spoil, &str); 5] = [
        (|world| world.enlisted = 0, "count of soldiers"),
        (|world| world.now = Duration::MAX, "time is out of range"),
        (|world| world.player.body.pos.x = f32::NAN, "off the map"),
        (|world| world.player.health = -1.0, "health is out of range"),
        (|world| world.player.cell = *world.soldiers.keys().next().unwrap(), "know the player"),
    ];
    let folder = tempdir().unwrap();
    let path = folder.path().join("save");
    let mut window = Window::saving_to(&path, 1, 4);
    window.press(Key::Space);
    let before = window.world().clone();
    for (spoil, expected) in cases {
        let mut world = before.clone();
        spoil(&mut world);
        world.save(&mut window.0.state_mut().ai, &path).wait().unwrap();
        window.press(Key::F9);
        window.wait_for(expected);
        assert!(*window.world() == before);
    }
}

#[test]
fn a_save_that_fails_is_told_of() {
    let folder = tempdir().unwrap();
    let mut window = Window::saving_to(&folder.path().join("missing/save"), 1, 0);
    window.press(Key::F5);
    window.wait_for("cannot write");
}
