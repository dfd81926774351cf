//! A scenario file as it is written, and pointing to a place in it.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

const MAX_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scenario, which is a JSON object")]
pub struct File {
    pub interval_ms: f64,
    pub iterations: Whole,
    pub warning_ms: f64,
    pub range: f64,
    pub nodes: Vec<Pair<f64>>,
    pub walk: Vec<Pair<Whole>>,
    pub sight: Vec<Pair<Whole>>,
    pub player: Player,
    pub npcs: Vec<Npc>,
    pub script: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `pos`")]
pub struct Player {
    pub pos: Pair<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `name` and `pos`")]
pub struct Npc {
    pub name: String,
    pub pos: Pair<f64>,
    pub health: Option<f64>,
    pub ammo: Option<Whole>,
    pub refs: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `at`, and `cell` or `spawn`")]
pub struct Entry {
    pub at: Whole,
    pub cell: Option<String>,
    pub pos: Option<Pair<f64>>,
    pub health: Option<f64>,
    pub ammo: Option<Whole>,
    pub refs: Option<Vec<String>>,
    pub remove: Option<bool>,
    pub spawn: Option<Npc>,
}

/// An array of two. A plain array would call a third item broken JSON.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<T>")]
pub struct Pair<T>(pub [T; 2]);

impl<T> TryFrom<Vec<T>> for Pair<T> {
    type Error = String;

    fn try_from(items: Vec<T>) -> Result<Self, String> {
        let wrong = |items: Vec<T>| format!("expected two numbers, but found {}", items.len());
        items.try_into().map(Self).map_err(wrong)
    }
}

/// A count, which tools that know only one kind of number may write as `3.0`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole(pub u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        match number as u32 {
            whole if f64::from(whole) == number => Ok(Self(whole)),
            _ if number < 0.0 => Err(format!("{number} is negative")),
            _ => Err(format!("{number} is not a whole number from 0 to {}", u32::MAX)),
        }
    }
}

/// What is wrong, at a path such as `npcs[2].refs[0]`.
pub struct Problem {
    pub path: String,
    pub cause: String,
}

pub fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    let (name, megabytes) = (path.display(), MAX_BYTES >> 20);
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{name}: a scenario can be at most {megabytes} MiB");
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "{name}: this is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}

pub fn parse(name: &str, text: &str) -> Result<File> {
    let mut json = serde_json::Deserializer::from_str(text);
    let describe = |path: &str, error: &serde_json::Error| {
        let (line, column, cause) = (error.line(), error.column(), error.to_string());
        let cause = cause.trim_end_matches(&format!(" at line {line} column {column}"));
        let what = if error.is_data() { path } else { "invalid JSON: " };
        anyhow!("{name}:{line}:{column}: {what}{cause}")
    };
    let file = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let is_root = error.path().iter().len() == 0;
        describe(
            &if is_root { String::new() } else { format!("{}: ", error.path()) },
            error.inner(),
        )
    })?;
    json.end().map_err(|error| describe("", &error))?;
    Ok(file)
}

impl Problem {
    /// The message, with the line and column that the path leads to in `text`.
    pub fn locate(&self, name: &str, text: &str) -> anyhow::Error {
        let steps = self.path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let value = steps.fold(text, |json, step| child(json, step).map_or(json, RawValue::get));
        let before = &text[..value.as_ptr().addr() - text.as_ptr().addr()];
        let line = before.split('\n').count();
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        anyhow!("{name}:{line}:{column}: {}: {}", self.path, self.cause)
    }
}

fn child<'a>(json: &'a str, step: &str) -> Option<&'a RawValue> {
    match step.parse::<usize>() {
        Ok(index) => serde_json::from_str::<Vec<_>>(json).ok()?.get(index).copied(),
        Err(_) => serde_json::from_str::<BTreeMap<String, _>>(json).ok()?.remove(step),
    }
}
