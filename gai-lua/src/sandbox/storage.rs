//! Bounds the values that a script makes the engine hold.
//!
//! The functions and the cells of a type share the memory limit evenly. A running total would make one cell's fault
//! depend on the others, and on the order of threads.

use super::heap::MEMORY_LIMIT;
use crate::error::refuse;
use crate::routine::running;
use gai_core::{Cell, CellType};
use mlua::Result;

/// What a run may always hand to the engine, however many cells there are.
const MIN_SHARE: usize = 16 << 10;

thread_local! {
    /// A wrapping total of the bytes that have been converted from scripts.
    static CONVERTED_BYTES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

#[inline]
pub(crate) fn count_stored_bytes(byte_count: usize) {
    CONVERTED_BYTES.set(CONVERTED_BYTES.get().wrapping_add(byte_count));
}

#[inline]
fn measure_size<T>(convert: impl FnOnce() -> T) -> (T, usize) {
    let start = CONVERTED_BYTES.get();
    (convert(), CONVERTED_BYTES.get().wrapping_sub(start))
}

/// Fails if `convert` takes more from the script than one cell's share. That is a share among the
/// cells of the type that `get_type` returns, or without one, among all.
#[inline]
pub(crate) fn limit_to_share<T>(
    cell: &Cell,
    get_type: impl FnOnce() -> Option<CellType>,
    convert: impl FnOnce() -> Result<T>,
) -> Result<T> {
    match measure_size(convert) {
        (Ok(value), size @ MIN_SHARE..) => check_share(cell, get_type(), size).map(|()| value),
        (outcome, _) => outcome,
    }
}

#[cold]
fn check_share(cell: &Cell, cell_type: Option<CellType>, size: usize) -> Result<()> {
    let cell_count = cell_type.map_or_else(|| cell.cell_count(), |of| cell.cell_count_of(of));
    let function_count = running(|_, run| Ok(run.machine.function_count))?;
    let share = (MEMORY_LIMIT / function_count / cell_count.max(1)).max(MIN_SHARE);
    if size <= share {
        return Ok(());
    }
    refuse(format_args!(
        "it stores {} KB, but {cell_count} cells share {} MB of memory, which is {} KB for each cell and function",
        size.div_ceil(1024),
        MEMORY_LIMIT >> 20,
        share >> 10
    ))
}

/// Fails if `declare` takes more from the script than a default, which every cell copies, may hold.
pub(crate) fn limit_default<T>(declare: impl FnOnce() -> Result<T>) -> Result<T> {
    limit_size(declare, "a default", "would be copied into every cell; use `gai.global`")
}

/// Fails if `emit` takes more from the script than an event, of which many can wait, may hold.
pub(crate) fn limit_event<T>(emit: impl FnOnce() -> Result<T>) -> Result<T> {
    limit_size(emit, "an event", "would wait in a queue; use a result")
}

fn limit_size<T>(convert: impl FnOnce() -> Result<T>, noun: &str, reason: &str) -> Result<T> {
    match measure_size(convert) {
        (Ok(_), size) if size > MIN_SHARE => refuse(format_args!(
            "{noun} of {} KB {reason} for more than {} KB",
            size.div_ceil(1024),
            MIN_SHARE >> 10
        )),
        (outcome, _) => outcome,
    }
}
