//! Checks the calls of Luau's library: those whose work grows with their arguments pay for it in
//! steps, and none turns an address into text. What only allocates is bounded by the heap.

use super::limits::{OUT_OF_STEPS, get_step_weight, try_spend};
use crate::raw::{Arguments, Check, wrap_builtin};
use mlua::{Lua, Result, Table};
use std::ffi::CStr;

/// The compiler would bypass the checks of these.
pub(super) const INLINED_BUILTINS: [&str; 5] =
    ["string.sub", "table.clear", "table.unpack", "tonumber", "unpack"];

/// By library, which is empty for a global, and name.
static CHECKS: &[(&str, &[&CStr], Check)] = &[
    ("", &[c"error", c"tostring"], refuse_addresses),
    ("", &[c"tonumber"], charge_text),
    ("", &[c"unpack"], charge_unpack),
    ("string", &[c"format"], |call| refuse_addresses(call).and_then(|()| charge_text(call))),
    ("string", &[c"find", c"gmatch", c"gsub", c"match", c"split"], |call| {
        charge(call.get_length(1).saturating_mul(call.get_length(2).max(4)) / 1000)
    }),
    ("string", &[c"pack", c"packsize", c"unpack"], charge_text),
    ("string", &[c"sub"], |call| charge(count_bytes_in_range(call, -1.0) / 256)),
    ("string", &[c"byte"], charge_decoding),
    ("utf8", &[c"codepoint"], charge_decoding),
    ("utf8", &[c"len", c"offset"], charge_text),
    ("table", &[c"clear", c"maxn"], |call| charge(call.get_capacity(1) / 32)),
    ("table", &[c"find"], |call| charge(call.get_length(1) / 32)),
    ("table", &[c"concat"], |call| charge(count_items_in_range(call, 3) / 8)),
    ("table", &[c"insert"], |call| if call.count() > 2 { charge_shift(call) } else { Ok(()) }),
    ("table", &[c"remove"], charge_shift),
    ("table", &[c"move"], |call| charge(count_items_in_range(call, 2) / 16)),
    ("table", &[c"sort"], |call| {
        let length = call.get_length(1);
        charge(length.saturating_mul(length.max(1).ilog2() as usize * get_step_weight()) / 8)
    }),
    ("table", &[c"unpack"], charge_unpack),
];

pub(super) fn install_checks(lua: &Lua, globals: &Table) -> Result<()> {
    for (library, names, check) in CHECKS {
        let table = if library.is_empty() { globals.clone() } else { globals.raw_get(*library)? };
        for &name in *names {
            table.raw_set(name, wrap_builtin(lua, table.raw_get(name)?, name, check)?)?;
        }
    }
    Ok(())
}

type Outcome = std::result::Result<(), &'static CStr>;

fn charge(step_count: usize) -> Outcome {
    try_spend(step_count).ok_or(OUT_OF_STEPS)
}

fn charge_text(call: &Arguments) -> Outcome {
    charge(call.get_length(1) / 256)
}

fn charge_unpack(call: &Arguments) -> Outcome {
    charge(count_items_in_range(call, 2) / 8)
}

/// For a call that moves the items after the index in its second argument.
fn charge_shift(call: &Arguments) -> Outcome {
    let length = call.get_length(1) as f64;
    let index = call.get_number(2).filter(|&index| index >= 1.0).unwrap_or(length);
    charge((length - index) as usize / 128)
}

/// For a call that returns a number for each byte of a range, which is one byte by default.
fn charge_decoding(call: &Arguments) -> Outcome {
    charge(count_bytes_in_range(call, call.get_number(2).unwrap_or(1.0)) / 8)
}

/// The range is in the arguments `first_index` and the next, and is the whole list by default.
fn count_items_in_range(call: &Arguments, first_index: i32) -> usize {
    let end = call.get_number(first_index + 1).unwrap_or(call.get_length(1) as f64);
    (end - call.get_number(first_index).unwrap_or(1.0)) as usize
}

/// The range is in the second and third arguments, where a negative index counts from the end.
fn count_bytes_in_range(call: &Arguments, default_end: f64) -> usize {
    let length = call.get_length(1) as f64;
    let resolve = |index: f64| if index < 0.0 { length + index } else { index }.clamp(0.0, length);
    let start = resolve(call.get_number(2).unwrap_or(1.0));
    (resolve(call.get_number(3).unwrap_or(default_end)) - start) as usize
}

fn refuse_addresses(call: &Arguments) -> Outcome {
    (1..=call.count()).all(|index| !call.prints_as_address(index)).ok_or(
        c"tables and functions have no text but their address, which differs from run to run; use \
          the contents, or give it a `__tostring`",
    )
}
