//! `--inspect`, on the room and on the arena.

use super::http::Client;
use super::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::time::Duration;

/// A demo that is stopped when the test ends, however that ends.
struct Inspected {
    child: Child,
    client: Client,
}

impl Inspected {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let port = line
            .trim_end()
            .strip_prefix("http://127.0.0.1:")
            .and_then(|rest| rest.strip_suffix('/'));
        Self { client: Client(port.expect(&line).parse().unwrap()), child }
    }

    /// Asks until the answer meets a test. The limit only keeps a broken test from hanging.
    #[track_caller]
    fn answer(&self, route: &str, test: impl Fn(&Value) -> bool) -> Value {
        let answers = (0..3000).map(|_| {
            std::thread::sleep(Duration::from_millis(20));
            self.client.get(&format!("/api/{route}")).json()
        });
        answers.into_iter().find(test).expect(route)
    }
}

impl Drop for Inspected {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn the_room_outlasts_its_scenario_and_can_be_paused() {
    let mut scenario: Value = serde_json::from_str(&room::sample("warning.json")).unwrap();
    scenario["interval_ms"] = 1.into();
    let length = scenario["iterations"].as_f64().unwrap() / 1000.0;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, scenario.to_string()).unwrap();
    let room = Inspected::start(demo(&["room", "--inspect"]).arg(file.path()));

    assert!(room.client.get("/").body.contains("gai inspector"));
    room.answer("status", |status| status["now"].as_f64() > Some(length + 0.5));
    room.answer("map", |map| map["placed"].as_u64() > Some(1));
    assert_eq!(
        room.client.post("/api/control", json!({ "action": "pause" })).json()["state"],
        "paused"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_the_arena_plays_itself_and_says_so() {
    let mut command = demo(&["arena", "--inspect", "--soldiers", "4"]);
    let mut arena = Inspected::start(
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"),
    );
    let start = arena.answer("map", |map| map["placed"].as_u64() >= Some(5));
    arena.answer("map", |map| map["dots"] != start["dots"]);

    arena.child.kill().unwrap();
    let mut said = String::new();
    arena.child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
    assert!(said.contains("a scripted player fights"), "{said}");
}

#[cfg(unix)]
#[test]
fn the_address_stays_on_the_rooms_screen() {
    use portable_pty::{CommandBuilder, PtySize, native_pty_system};
    let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(PROGRAM);
    command.args(["room", "--inspect"]);
    command.env("TERM", "xterm");
    let mut child = terminal.slave.spawn_command(command).unwrap();
    drop(terminal.slave);

    let (mut reader, mut shown) = (terminal.master.try_clone_reader().unwrap(), Vec::new());
    while !shown.ends_with(b"calm") {
        assert_eq!(reader.by_ref().take(1).read_to_end(&mut shown).unwrap(), 1);
    }
    child.kill().unwrap();
    let shown = String::from_utf8_lossy(&shown);
    let (before, screen) = shown.split_once("\x1b[?1049h").unwrap();
    assert!(before.starts_with("http://") && screen.contains(before.trim_end()), "{shown:?}");
}
