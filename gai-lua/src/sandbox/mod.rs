//! What a script may not do: reach outside, keep state, or run without end.

mod heap;
mod library;
mod limits;
mod loops;
mod order;
mod seal;
mod storage;

pub(crate) use heap::{Heap, format_memory_error};
pub(crate) use limits::{
    OUT_OF_STEPS, get_step_weight, note_string_size, spend, start_loading, start_run, try_spend,
    try_step,
};
pub(crate) use seal::{restore_upvalues, seal};
pub(crate) use storage::{count_stored_bytes, limit_default, limit_event, limit_to_share};

use crate::error::{hint, refuse};
use crate::routine::running;
use gai_core::Random;
use gai_core::rand::RngExt;
use mlua::chunk::{Chunk, ChunkMode, Compiler};
use mlua::{Lua, LuaOptions, LuaString, Result, StdLib, Table, Value, Variadic};

pub(crate) const NO_STATE: &str = "a function cannot change a global, or a table made outside it, as the engine \
    would not notice; keep state in an internal value, with `update` or `set`";

/// The globals of Luau's that a script gets.
const ALLOWED: &[&str] = &[
    "assert",
    "bit32",
    "error",
    "getmetatable",
    "ipairs",
    "math",
    "next",
    "pairs",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "select",
    "setmetatable",
    "string",
    "table",
    "tonumber",
    "tostring",
    "type",
    "typeof",
    "unpack",
    "utf8",
    "vector",
];

/// Globals that a script may expect, each with what to do instead.
const REFUSED: &[(&[&str], &str)] = &[
    (
        &["os", "tick", "time"],
        "a script has no clock and no system; use `c:now()`, `c:dt()` or `c:reached(moment)`",
    ),
    (
        &["io", "require", "loadstring", "load", "dofile", "loadfile"],
        "a script cannot reach files or other code",
    ),
    (
        &["pcall", "xpcall"],
        "an error is a fault of that one run, which the engine reports and tries again",
    ),
    (
        &["coroutine", "task", "wait"],
        "a function cannot be suspended; keep its progress in a `state`",
    ),
    (
        &["buffer", "newproxy", "_G", "shared", "getfenv", "setfenv"],
        "it could hide state from the engine; use an internal value",
    ),
    (&["debug", "collectgarbage", "gcinfo"], "its answers would differ from run to run"),
];

/// A machine with the allowed globals and those that `add` adds, all read-only.
pub(crate) fn new(add: impl FnOnce(&Lua, &Table) -> Result<()>) -> Result<Lua> {
    let libraries =
        StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH | StdLib::VECTOR;
    let lua = Lua::new_with(libraries, LuaOptions::new())?;
    let globals = lua.globals();
    for name in globals
        .pairs::<String, Value>()
        .map(|pair| pair.map(|(name, _)| name))
        .collect::<Result<Vec<_>>>()?
    {
        if !ALLOWED.contains(&&*name) {
            globals.raw_set(name, Value::Nil)?;
        }
    }
    globals.raw_set("print", lua.create_function(print)?)?;
    let math: Table = globals.raw_get("math")?;
    math.raw_set(
        "random",
        lua.create_function(|_, range| {
            running(|cell, run| draw(run.rng.borrow_mut().get_or_insert_with(|| cell.rng()), range))
        })?,
    )?;
    let unseeded = |_: &Lua, ()| {
        refuse::<()>(
            "`math.random` goes by the engine's seed; for a roll that holds still, use `c:stableRandom(salt)`",
        )
    };
    math.raw_set("randomseed", lua.create_function(unseeded)?)?;
    library::install_checks(&lua, &globals)?;
    order::install_ordering(&lua, &globals)?;
    add(&lua, &globals)?;

    let missing = lua.create_table_from([("__index", lua.create_function(unknown_global)?)])?;
    missing.raw_set("__metatable", false)?;
    missing.set_readonly(true);
    globals.set_metatable(Some(missing))?;
    lua.sandbox(true)?;
    limits::install_step_counter(&lua)?;
    heap::start_allowance(&lua)?;
    Ok(lua)
}

/// Compiles and runs a script. `file` is its name in messages.
pub(crate) fn execute(lua: &Lua, file: &str, source: &[u8]) -> Result<()> {
    // Level 1 inlines nothing, which keeps the lines in errors true; level 2 of debugging names upvalues.
    let compiler = Compiler::new().set_optimization_level(1).set_debug_level(2);
    let compiler = compiler.set_disabled_builtins(library::INLINED_BUILTINS);
    let compile = |source: &[u8]| {
        // Bytecode could do anything, so only text is taken.
        let chunk = lua.load(source).set_name(format!("={file}")).set_mode(ChunkMode::Text);
        chunk.set_compiler(compiler.clone()).into_function()
    };
    // A syntax error is described in terms of the text that the user wrote.
    compile(source)?;
    let script = compile(&loops::rewrite_loops(source))?;
    start_loading();
    script.call(())
}

/// gai's own Luau has no line numbers, so an error within it gets the line of the calling script.
fn load_internal(lua: &Lua, source: &'static str) -> Chunk<'static> {
    lua.load(source).set_name("=gai").set_compiler(Compiler::new().set_debug_level(0))
}

/// As `math.random` does: from 0 up to 1, a whole number from 1 to `a`, or one from `a` to `b`.
pub(crate) fn draw(rng: &mut Random, range: (Option<i32>, Option<i32>)) -> Result<f64> {
    let (least, most) = match range {
        (None, _) => return Ok(rng.random()),
        (Some(most), None) => (1, most),
        (Some(least), Some(most)) => (least, most),
    };
    if least > most {
        refuse(format_args!("there is no number from {least} to {most}"))
    } else {
        Ok(rng.random_range(least..=most).into())
    }
}

fn unknown_global(lua: &Lua, (builtins, name): (Table, LuaString)) -> Result<()> {
    let name = name.to_string_lossy();
    if let Some((_, instead)) = REFUSED.iter().find(|(names, _)| names.contains(&&*name)) {
        return refuse(format_args!("there is no `{name}`: {instead}"));
    }
    let known: Vec<_> = [builtins, lua.globals()]
        .iter()
        .flat_map(|table| table.pairs::<String, Value>().flatten())
        .map(|(name, _)| name)
        .filter(|name| name != loops::PREPARE_LOOP)
        .collect();
    refuse(format_args!(
        "no variable is called `{name}`{}",
        hint(&name, known.iter().map(String::as_str))
    ))
}

fn print(_: &Lua, values: Variadic<Value>) -> Result<()> {
    use std::io::Write;
    let format = |value: &Value| {
        let (text, address) = (value.to_string()?, format!(": {:?}", value.to_pointer()));
        Ok(text.strip_suffix(&address).unwrap_or(&text).to_owned())
    };
    let line = values.iter().map(format).collect::<Result<Vec<_>>>()?.join("\t");
    spend(100 + line.len())?;
    // A mod's text must not drive the terminal.
    let line: String =
        line.chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c }).collect();
    let _ = writeln!(std::io::stderr(), "{line}");
    Ok(())
}
