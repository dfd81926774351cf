//! The room, with its rules from a script.

use super::*;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const SCRIPT: &str = "gai-lua/examples/room.luau";

fn trace(name: &str) -> Command {
    let mut command = demo(&["room", "trace"]);
    command.arg(in_repository(&format!("tests/room/{name}.json")));
    command
}

#[test]
fn the_script_gives_the_same_traces_as_the_rust_rules_and_takes_over_their_saves() {
    let (script, folder) = (in_repository(SCRIPT), tempfile::tempdir().unwrap());
    for name in ["warning", "wounded", "barracks"] {
        let whole = stdout_of(&mut trace(name));
        assert_eq!(stdout_of(trace(name).arg("--rules").arg(&script)), whole);
        let save = folder.path().join(name);
        let start = stdout_of(trace(name).args(["--save-at", "4", "--save"]).arg(&save));
        assert_eq!(
            start + &stdout_of(trace(name).arg("--rules").arg(&script).arg("--resume").arg(&save)),
            whole
        );
    }
}

#[test]
fn the_trace_follows_the_script_and_a_bad_one_is_refused() {
    let (source, folder) =
        (fs::read_to_string(in_repository(SCRIPT)).unwrap(), tempfile::tempdir().unwrap());
    let with = |old: &str, new: &str| {
        fs::write(folder.path().join("edited.luau"), source.replace(old, new)).unwrap();
        let mut command = trace("warning");
        command.arg("--rules").arg(folder.path().join("edited.luau"));
        command
    };
    assert!(stdout_of(&mut trace("warning")).contains("\"shoot\":true"));
    assert!(!stdout_of(&mut with("c.ammo > 0", "false")).contains("\"shoot\":true"));
    assert!(
        refusal_of(&mut with("c.health", "c.helth"))
            .contains("edited.luau:29: no value is called `helth`; did you mean `health`?")
    );
    assert!(refusal_of(&mut with("local npc =", "local npc")).contains("edited.luau:"));
    assert!(refusal_of(&mut with("\"turn_towards\"", "\"face\"")).contains("no `turn_towards`"));
    assert!(
        refusal_of(trace("warning").args(["--rules", "missing.luau"]))
            .contains("cannot read missing.luau")
    );
}

#[test]
fn the_live_demo_reloads_the_script_and_survives_a_broken_one() {
    let (source, folder) =
        (fs::read_to_string(in_repository(SCRIPT)).unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("room.luau");
    fs::write(&path, &source).unwrap();
    let mut child = demo(&["room", "--rules"]).arg(&path).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut told = |text: &str| lines.any(|line| line.contains(text));
    assert!(told("is on duty"));
    fs::write(&path, source.replace("end)", "end")).unwrap();
    assert!(told("the old rules go on: room.luau:"));
    fs::write(&path, source.replace("c.health", "c.helth")).unwrap();
    assert!(told("did you mean `health`?"));
    fs::write(
        &path,
        source
            .replace("c.health < WOUNDED_BELOW", "true")
            .replace("c.player_warning_received or", "true or"),
    )
    .unwrap();
    assert!(told("the rules are reloaded") && told("cover"));
    child.kill().unwrap();
    child.wait().unwrap();
}
