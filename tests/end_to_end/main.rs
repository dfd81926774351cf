//! Runs the `gai-demo` executable as a user would.

mod arena;
#[path = "../../gai-core/tests/inspector/http.rs"]
#[expect(dead_code, reason = "these tests need only part of it")]
mod http;
mod inspect;
mod life;
mod room;
mod room_saves;
mod room_scripts;
#[path = "../../gai-life/tests/life/skip.rs"]
mod skip;

use std::path::PathBuf;
use std::process::{Command, Output};

const PROGRAM: &str = env!("CARGO_BIN_EXE_gai-demo");

fn demo(args: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(args);
    command
}

/// A path from the root of the repository.
fn in_repository(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", path].iter().collect()
}

/// The output of a command that must succeed.
#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The message of a command that must be refused, without a panic or any other output.
#[track_caller]
fn refusal_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert!(
        matches!(status.code(), Some(1 | 2)) && stdout.is_empty(),
        "{command:?}: {status}: {message}"
    );
    message
}

/// Closes a command's output after its first byte, and checks that it ends quietly.
#[track_caller]
fn assert_quiet_on_a_closed_pipe(command: &mut Command) {
    use std::process::Stdio;
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(&mut child.stdout.take().unwrap(), &mut [0]).unwrap();
    let Output { status, stderr, .. } = child.wait_with_output().unwrap();
    assert_eq!((status.code(), String::from_utf8(stderr).unwrap()), (Some(0), String::new()));
}
