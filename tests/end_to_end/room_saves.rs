//! Cutting a room trace in two, with a process for each part.

use super::room::sample;
use super::*;
use serde_json::Value;
use std::fs;
use tempfile::{TempDir, tempdir};

/// A folder with a `scenario`, in which the commands run.
struct Folder(TempDir);

impl Folder {
    fn with(scenario: &str) -> Self {
        let folder = Self(tempdir().unwrap());
        folder.write("scenario", scenario);
        folder
    }

    fn trace(&self, flags: &str) -> Command {
        let mut command = demo(&["room", "trace", "scenario"]);
        command.args(flags.split_whitespace()).current_dir(&self.0);
        command
    }

    fn run(&self, flags: &str) -> String {
        stdout_of(&mut self.trace(flags))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }
}

#[test]
fn the_two_parts_make_the_whole_trace_wherever_it_is_cut() {
    let reuse = r#""script": [
        {"at": 2, "cell": "bo", "remove": true},
        {"at": 3, "cell": "bo", "ammo": 0},
        {"at": 4, "spawn": {"name": "bo", "pos": [0, 0], "refs": ["ana"]}},
        {"at": 6, "cell": "ana", "refs": ["bo"]},"#;
    let reusing = sample("warning.json").replace(r#""script": ["#, reuse);
    let samples = ["warning.json", "wounded.json", "barracks.json"].map(sample);
    for scenario in samples.iter().chain([&reusing]) {
        let folder = Folder::with(scenario);
        let whole = folder.run("");
        for last in 0..whole.lines().count() {
            for file in ["save.json", "save.gai"] {
                let first = folder.run(&format!("--save-at {last} --save {file}"));
                assert_eq!(first.lines().count(), last + 1);
                assert_eq!(
                    first + &folder.run(&format!("--resume {file}")),
                    whole,
                    "{last} {file}"
                );
            }
        }
    }
}

#[test]
fn a_resumed_trace_can_be_saved_again_over_the_same_file() {
    let folder = Folder::with(&sample("barracks.json"));
    let parts = [
        "--save-at 3 --save s",
        "--resume s --save-at 20 --save s",
        "--resume s --save-at 20 --save s",
        "--resume s",
    ];
    assert_eq!(parts.map(|flags| folder.run(flags)).concat(), folder.run(""));
}

#[test]
fn a_save_fits_its_scenario_reformatted_or_longer_but_no_other() {
    let scenario = sample("warning.json");
    let folder = Folder::with(&scenario);
    let first = folder.run("--save-at 5 --save s");
    let change = |field: &str, value: Value| {
        let mut json: Value = serde_json::from_str(&scenario).unwrap();
        json[field] = value;
        folder.write("scenario", json.to_string());
    };
    change("iterations", 30.into());
    assert_eq!(first + &folder.run("--resume s"), folder.run(""));
    let cases = [
        ("iterations", Value::from(5), "has only 5"),
        ("range", 1.into(), "another scenario"),
        ("script", Value::Null, "another scenario"),
        ("sight", Value::Array(Vec::new()), "another scenario"),
    ];
    for (field, value, expected) in cases {
        change(field, value);
        let message = refusal_of(&mut folder.trace("--resume s"));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn bad_flags_and_files_are_refused_and_touch_nothing() {
    let folder = Folder::with(&sample("warning.json"));
    folder.run("--save-at 5 --save s.json");
    folder.run("--save-at 5 --save s.gai");
    let (json, cbor) = (String::from_utf8(folder.read("s.json")).unwrap(), folder.read("s.gai"));
    folder.write("short.json", &json[..json.len() / 2]);
    folder.write("short.gai", &cbor[..cbor.len() / 2]);
    folder.write("changed", json.replace("ammo", "amma"));
    folder.write("newer", json.replace(r#""version":2"#, r#""version":99"#));
    let cases = [
        ("--save-at 14 --save s.gai", "past the end"),
        ("--save-at 1", "--save <FILE>"),
        ("--save s.gai", "--save-at <N>"),
        ("--save-at 1 --save missing/s", "cannot write missing/s"),
        ("--resume s.gai --save-at 4 --save s.gai", "before the resumed save"),
        ("--resume missing", "cannot read missing"),
        ("--resume short.json --save-at 9 --save s.gai", "cut off"),
        ("--resume short.gai", "cut off"),
        ("--resume changed", "checksum"),
        ("--resume newer", "newer release"),
        ("--resume scenario", "not a gai save"),
    ];
    for (flags, expected) in cases {
        let message = refusal_of(&mut folder.trace(flags));
        assert!(message.contains(expected), "{flags}: {message}");
        assert_eq!(folder.read("s.gai"), cbor);
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 7);
    }
}

#[test]
fn the_state_comes_from_the_file_and_what_does_not_fit_is_reported() {
    let folder = Folder::with(&sample("warning.json"));
    folder.run("--save-at 5 --save s.json");
    let untouched = folder.run("--resume s.json");
    let mut save: Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
    save["checksum"] = "none".into();
    folder.write("s.json", save.to_string().replace("player_warning_received", "rumour"));

    let Output { status, stdout, stderr } = folder.trace("--resume s.json").output().unwrap();
    let report = String::from_utf8(stderr).unwrap();
    assert!(status.success() && report.contains("dropped `rumour`"), "{report}");
    assert_ne!(String::from_utf8(stdout).unwrap(), untouched);
}

#[test]
fn a_closed_pipe_does_not_cost_the_save() {
    let folder = Folder::with(&sample("warning.json").replace("14", "3000"));
    assert_quiet_on_a_closed_pipe(&mut folder.trace("--save-at 2998 --save s"));
    assert!(folder.run("--resume s").starts_with(r#"{"iteration":2999,"#));
}
