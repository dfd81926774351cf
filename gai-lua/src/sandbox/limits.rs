//! How much work a script may do. It is counted in steps, and never depends on a clock.

use crate::error::refuse;
use mlua::{Lua, Result, VmState};
use std::cell::Cell;
use std::ffi::CStr;

/// A step is a call, a turn of a loop, or an item that goes to or from the engine.
const STEPS_PER_RUN: usize = 200_000;
const STEPS_TO_LOAD: usize = 1_000_000;
/// Recursion through metamethods and callbacks uses the thread's own stack.
const NATIVE_STACK_LIMIT: usize = 256 << 10;
/// Operators compare and convert strings without a hook. So a step counts once more for each this
/// many bytes of the longest string.
const STRING_BYTES_PER_STEP: usize = 128 << 10;

pub(crate) const OUT_OF_STEPS: &CStr = c"it took more steps than it may; is a loop endless?";

thread_local! {
    static REMAINING_STEPS: Cell<usize> = const { Cell::new(0) };
    static STEP_WEIGHT: Cell<usize> = const { Cell::new(1) };
    /// The stack address at which the run began.
    static STACK_BASE: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn install_step_counter(lua: &Lua) -> Result<()> {
    lua.set_interrupt(|lua| {
        let outcome =
            if has_stack_left() { spend(get_step_weight()) } else { refuse("stack overflow") };
        outcome.map(|()| VmState::Continue).map_err(|error| add_location(lua, error))
    });
    crate::raw::watch_string_lengths(lua)?;
    crate::raw::shorten_interrupt(lua)
}

/// Adds the line that was interrupted, which a traceback lacks.
#[cold]
fn add_location(lua: &Lua, error: mlua::Error) -> mlua::Error {
    let location = lua.inspect_stack(0, |frame| {
        Some((frame.source().short_src?.into_owned(), frame.current_line()?))
    });
    match (location.flatten(), error) {
        (Some((file, line @ 1..)), mlua::Error::RuntimeError(problem)) => {
            mlua::Error::runtime(format!("{file}:{line}: {problem}"))
        }
        (_, error) => error,
    }
}

pub(crate) fn start_loading() {
    reset_limits(STEPS_TO_LOAD);
}

/// `step_weight` is what [`get_step_weight`] gave when the script had loaded.
#[inline]
pub(crate) fn start_run(step_weight: usize) {
    STEP_WEIGHT.set(step_weight);
    reset_limits(STEPS_PER_RUN);
}

#[inline]
fn reset_limits(step_count: usize) {
    REMAINING_STEPS.set(step_count);
    STACK_BASE.set(get_stack_address());
}

#[inline(always)]
fn get_stack_address() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(&local).addr()
}

#[inline]
fn has_stack_left() -> bool {
    STACK_BASE.get().abs_diff(get_stack_address()) < NATIVE_STACK_LIMIT
}

/// Spends one step, unless a limit has been reached.
#[inline]
pub(crate) fn try_step() -> bool {
    has_stack_left() && try_spend(get_step_weight())
}

#[inline]
pub(crate) fn get_step_weight() -> usize {
    STEP_WEIGHT.get()
}

#[inline]
pub(crate) fn note_string_size(byte_count: usize) {
    STEP_WEIGHT.set(STEP_WEIGHT.get().max(1 + byte_count / STRING_BYTES_PER_STEP));
}

/// Returns false, and leaves no steps, if fewer than `step_count` remain.
#[inline]
pub(crate) fn try_spend(step_count: usize) -> bool {
    let remaining = REMAINING_STEPS.get().checked_sub(step_count);
    REMAINING_STEPS.set(remaining.unwrap_or(0));
    remaining.is_some()
}

#[inline]
pub(crate) fn spend(step_count: usize) -> Result<()> {
    if try_spend(step_count) { Ok(()) } else { refuse(OUT_OF_STEPS.to_string_lossy()) }
}
