//! Errors, with the place in the script.

use std::fmt::Display;

/// A script can raise any text, and a fault keeps this much of it.
const MAX_MESSAGE: usize = 500;

/// Phrases of the engine and of Luau, with what a script's author needs in their place.
const TRANSLATIONS: &[(&str, &str)] = &[
    ("Rules::spatial", "gai.spatial"),
    ("rules.on(TYPE).value(KEY, default)", "gai.on(type):internal(name, default)` or `:input"),
    ("rules.on(TYPE).define(KEY, function)", "gai.on(type):define(name, f)` or `:output"),
    ("rules.on(TYPE).claim(KEY, candidates)", "gai.on(type):claim(name, f)"),
    ("rules.on(TYPE).", "gai.on(type):"),
    ("rules.global(KEY", "gai.global(name"),
    ("rules.event", "gai.event"),
    ("(KEY)", "(name)"),
    ("attempt to modify a readonly table", crate::sandbox::NO_STATE),
];

/// Why a script was refused. The message starts with the file and, where there is one, the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

/// An error for a script to get.
pub(crate) fn refuse<T>(problem: impl Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(problem))
}

/// Runs a call of the engine, and gives a misuse of it to the script, whose line it will then carry.
#[inline]
pub(crate) fn engine<T>(call: impl FnOnce() -> T) -> mlua::Result<T> {
    gai_core::catch_fault(call).or_else(refuse)
}

/// One line: where in `file` it went wrong, and what did.
pub(crate) fn describe(error: &mlua::Error, file: &str) -> String {
    let place_in = |traceback: &str| {
        let line = traceback
            .lines()
            .find_map(|line| line.trim_start().strip_prefix(file)?.split(':').nth(1));
        line.map_or(file.into(), |line| format!("{file}:{line}"))
    };
    let (message, traceback) = match error {
        mlua::Error::CallbackError { cause, .. }
            if matches!(**cause, mlua::Error::CallbackError { .. }) =>
        {
            return describe(cause, file);
        }
        mlua::Error::CallbackError { cause, traceback } => (cause_of(cause), &**traceback),
        mlua::Error::RuntimeError(text) => {
            let (message, traceback) = text.split_once("\nstack traceback").unwrap_or((text, ""));
            (message.into(), traceback)
        }
        other => (cause_of(other), ""),
    };
    let message: String = message.chars().take(MAX_MESSAGE).collect();
    let message = TRANSLATIONS.iter().fold(message, |text, (from, to)| text.replace(from, to));
    if message.starts_with(&format!("{file}:")) {
        message
    } else {
        format!("{}: {message}", place_in(traceback))
    }
}

fn cause_of(error: &mlua::Error) -> String {
    match error {
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => {
            message.split("\nstack traceback").next().unwrap_or_default().into()
        }
        mlua::Error::MemoryError(_) => crate::sandbox::format_memory_error(),
        mlua::Error::BadArgument { pos: 1, name: Some(name), to, .. } if name == "self" => {
            format!(
                "call `{}` with a colon",
                to.as_deref().and_then(|to| to.rsplit('.').next()).unwrap_or_default()
            )
        }
        mlua::Error::BadArgument { cause, .. } => cause_of(cause),
        mlua::Error::FromLuaConversionError { from, to, .. } => {
            let wanted = match to.as_bytes() {
                [b'i' | b'u', b'0'..=b'9' | b's', ..] => "whole number in range",
                [b'f', b'0'..=b'9', ..] => "number",
                _ => to,
            };
            format!(
                "expected a {}, but got {}",
                wanted.to_lowercase(),
                from.replace("integer", "number")
            )
        }
        other => other.to_string(),
    }
}

/// `; did you mean ..?`, with the nearest of the `known` names.
pub(crate) fn hint<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let start: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let nearest =
        known.min_by_key(|other| (strsim::osa_distance(&start, &other.to_lowercase()), *other));
    nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}
