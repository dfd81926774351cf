//! Compiles the programs in `tests/compile_fail`. A comment `// error: TEXT` expects one error on the
//! next line, with gai's message or the error code `TEXT`. The compiler's own wording is not compared.

use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Creates a package in `directory` whose executable is `source`, and returns its error diagnostics.
fn compile(source: &Path, directory: &Path) -> Vec<Value> {
    let core = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manifest = format!(
        "package = {{ name = 'misuse', edition = '2024' }}
         bin = [{{ name = 'misuse', path = {source:?} }}]
         dependencies.gai-core = {{ path = {core:?}, default-features = false }}
         [workspace]"
    );
    fs::create_dir_all(directory).unwrap();
    fs::write(directory.join("Cargo.toml"), manifest).unwrap();
    fs::copy(core.join("../Cargo.lock"), directory.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--message-format=json", "--target-dir=target"])
        .current_dir(directory)
        .output()
        .unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .map(|line| line.unwrap()["message"].take())
        .filter(|diagnostic| diagnostic["level"] == "error")
        .collect()
}

#[test]
fn misused_keys_and_impure_closures_do_not_compile() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compile_fail");
    for source in fs::read_dir(sources).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&source).unwrap();
        let expected = Vec::from_iter(text.lines().zip(2..).filter_map(|(line, next_line)| {
            Some((next_line, line.trim().strip_prefix("// error: ")?))
        }));
        let errors = compile(&source, &Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_fail"));
        let actual = Vec::from_iter(errors.iter().map(|error| {
            let mut spans = error["spans"].as_array().unwrap().iter();
            let line = &spans.find(|span| span["is_primary"] == true).unwrap()["line_start"];
            // gai's messages replace that of E0277, an unsatisfied trait bound.
            let code = &error["code"]["code"];
            let text = if code == "E0277" { &error["message"] } else { code };
            (line.as_u64().unwrap(), text.as_str().unwrap())
        }));
        assert!(!expected.is_empty(), "{source:?} expects no error");
        assert_eq!(actual, expected, "{source:?}");
    }
}
