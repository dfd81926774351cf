//! The room warning. The expected traces in `tests/room` come from a separate model of its rules.

use super::*;
use serde_json::Value;
use std::fs;
use tempfile::NamedTempFile;

pub fn sample(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("tests/room/{name}"))).unwrap().replace('\r', "")
}

fn file_with(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn trace(scenario: impl AsRef<[u8]>) -> Vec<Value> {
    lines(&stdout_of(demo(&["room", "trace"]).arg(file_with(scenario).path())))
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(_), Value::Number(_)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 0.001
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.iter().all(|(key, a)| same(a, &b[key]))
        }
        _ => a == b,
    }
}

#[test]
fn the_samples_give_their_traces() {
    for name in ["warning", "wounded", "barracks"] {
        let (actual, expected) = (
            trace(sample(&format!("{name}.json"))),
            lines(&sample(&format!("{name}.trace.jsonl"))),
        );
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.iter().zip(&expected) {
            assert!(same(actual, expected), "{name}:\n{actual}\n{expected}");
        }
    }
}

#[test]
fn a_file_as_windows_saves_it_reads_like_a_clean_one() {
    let clean = sample("wounded.json");
    let saved = format!("\u{feff}\n{clean}\n\n").replace('\n', "\r\n");
    assert_eq!(trace(&saved), trace(&clean));
    assert_eq!(
        trace(saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        trace(&clean)
    );
}

#[test]
fn a_name_that_is_used_again_is_another_npc() {
    let script = r#""script": [
        {"at": 1, "cell": "bo", "remove": true},
        {"at": 1, "cell": "bo", "ammo": 0},
        {"at": 1, "spawn": {"name": "bo", "pos": [0, 0], "refs": ["cy"]}},
        {"at": 1, "spawn": {"name": "cy", "pos": [5, 8]}},"#;
    let cells = &trace(sample("warning.json").replace(r#""script": ["#, script))[2]["cells"];
    assert_eq!(
        (&cells["bo"]["shoot"], &cells["cy"]["player_warning_received"]),
        (&true.into(), &true.into())
    );
    assert_eq!(cells["bo"].get("player_warning_received"), None);
}

#[test]
fn a_bad_scenario_is_refused_with_the_file_the_place_and_the_cause() {
    let cases = [
        ("\"range\"", "\"rnage\"", ":4:9: rnage: unknown field `rnage`"),
        ("\"health\"", "\"helth\"", ":16:36: script[1].helth: unknown field `helth`"),
        ("[\"bo\"]", "[\"bob\"]", ":11:45: npcs[0].refs[0]: unknown name \"bob\""),
        ("\"at\": 8", "\"at\": 4", ":20:39: script[5].refs[0]: unknown name \"cy\""),
        ("\"cell\": \"bo\"", "\"cell\": \"b\"", ":18:23: script[3].cell: unknown name \"b\""),
        ("[5, 0]", "[6, 0]", ":7:12: walk[0]: there is no node 6"),
        (
            "\"name\": \"cy\"",
            "\"name\": \"ana\"",
            ":19:33: script[4].spawn.name: duplicate name \"ana\"",
        ),
        ("5000", "-5000", ":3:17: warning_ms: the time -5000 is negative"),
        ("\"at\": 3", "\"at\": -3", "script[1].at: -3 is negative"),
        ("1000", "1e300", ":2:18: interval_ms: a time can be at most a year"),
        (
            "\"player\", \"pos\": [0, 0]",
            "\"player\", \"ammo\": 1",
            ":15:5: script[0]: only the `pos`",
        ),
        ("[-9, 1]}", "[-9e99, 1]}", ":9:21: player.pos: a coordinate can be at most"),
        ("[6, 0],", "[6, 0, 0],", "nodes[1]: expected two numbers, but found 3"),
        ("10,", "10", ":5:3: invalid JSON: expected `,` or `}`"),
        ("\n}", "\n} {}", ":22:3: invalid JSON: trailing characters"),
    ];
    for (from, to, expected) in cases {
        let file = file_with(sample("wounded.json").replacen(from, to, 1));
        for command in [&["room", "trace"][..], &["room"]] {
            let message = refusal_of(demo(command).arg(file.path()));
            assert!(
                message.contains(file.path().to_str().unwrap()) && message.contains(expected),
                "{message}"
            );
        }
    }
    assert!(refusal_of(&mut demo(&["room", "missing.json"])).contains("cannot read missing.json"));
    assert!(refusal_of(&mut demo(&["--interval", "-1s"])).contains("from 1ms to 3600s"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let long = file_with(sample("warning.json").replace("14", "1000000"));
    assert_quiet_on_a_closed_pipe(demo(&["room", "trace"]).arg(long.path()));
    assert_quiet_on_a_closed_pipe(&mut demo(&[]));
}

#[test]
fn the_built_in_scenario_tells_its_story_at_ten_iterations_a_second_and_at_one() {
    let check = |args| {
        let story = stdout_of(&mut demo(args));
        let beats = [
            "ana spots the player and warns bo, cy, dee",
            "bo comes for the player",
            "cy runs for cover",
            "the warning has 2 s left",
            "the end",
        ];
        beats.iter().fold(&story[..], |rest, beat| {
            rest.split_once(beat).unwrap_or_else(|| panic!("{beat}: {story}")).1
        });
        for name in [" ana ", " bo ", " cy ", " dee "] {
            assert!(
                story.lines().rfind(|line| line.contains(name)).unwrap().ends_with("stands down"),
                "{story}"
            );
        }
        assert!(!story.contains('\x1b'));
    };
    std::thread::scope(|scope| {
        scope.spawn(|| check(&[]));
        check(&["--interval", "1s"]);
    });
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_terminal_as_it_was() {
    use portable_pty::{CommandBuilder, PtySize, native_pty_system};
    use std::io::{Read, Write};
    let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
    let settings = terminal.master.get_termios().unwrap();
    let mut command = CommandBuilder::new(PROGRAM);
    command.env("TERM", "xterm");
    let mut child = terminal.slave.spawn_command(command).unwrap();
    drop(terminal.slave);

    let (mut reader, mut keyboard) =
        (terminal.master.try_clone_reader().unwrap(), terminal.master.take_writer().unwrap());
    let mut shown = Vec::new();
    while !shown.ends_with(b"calm") {
        assert_eq!(reader.by_ref().take(1).read_to_end(&mut shown).unwrap(), 1);
    }
    assert_ne!(terminal.master.get_termios().unwrap(), settings);
    keyboard.write_all(b"\x03").unwrap();
    reader.read_to_end(&mut shown).unwrap();

    assert_eq!(child.wait().unwrap().exit_code(), 130);
    assert_eq!(terminal.master.get_termios().unwrap(), settings);
    let shown = String::from_utf8_lossy(&shown);
    let (main_screen, cursor_on, cursor_off) = ("\x1b[?1049l", "\x1b[?25h", "\x1b[?25l");
    assert!(shown.contains(main_screen) && shown.rfind(cursor_on) > shown.rfind(cursor_off));
}
