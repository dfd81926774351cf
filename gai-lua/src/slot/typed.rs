//! What the slots of several roles do alike, once the key's type is known.

use super::{Declaration, Declare, To, declaration};
use crate::convert::{from_script, to_script, value_of};
use crate::error::refuse;
use crate::routine::Routine;
use crate::sandbox::limit_to_share;
use gai_core::role::{Carried, Computed, Received, Stored};
use gai_core::{Cell, CellType, Internal, Key};
use mlua::{Lua, Result, Value};
use std::any::Any;
use std::time::Duration;

/// The key, if it holds a `T`.
pub(super) fn holding<T: 'static>(key: &dyn Any) -> Option<Internal<T>> {
    key.downcast_ref().copied()
}

pub(super) fn value<T: gai_core::Value>(
    key: Key<T, impl Stored>,
    on: Vec<CellType>,
    default: T,
) -> Result<Declaration> {
    declaration(move |rules| _ = rules.on(&on).value(key, default.clone()))
}

pub(super) fn wake_on<T: gai_core::Value>(
    key: Key<T, impl Received>,
    on: Vec<CellType>,
) -> Result<Declaration> {
    declaration(move |rules| _ = rules.on(&on).wake_on(key))
}

fn answers<T: gai_core::Value>(function: &Routine) -> impl Fn(&Cell) -> T + Send + Sync + use<T> {
    let function = function.clone();
    move |cell| function.run(cell, |lua, answer| from_script(lua, &answer))
}

pub(super) fn update<T: gai_core::Value>(
    key: Key<T, impl Carried>,
    on: Vec<CellType>,
    function: Routine,
) -> Result<Declaration> {
    declaration(move |rules| _ = rules.on(&on).promise_pure().update(key, answers(&function)))
}

pub(super) fn define<T: gai_core::Value + Default>(
    key: Key<T, impl Computed>,
    lua: &Lua,
    on: Vec<CellType>,
    call: Declare,
) -> Option<Result<Declaration>> {
    Some(match call {
        Declare::Define(function) => declaration(move |rules| {
            _ = rules.on(&on).promise_pure().define(key, answers(&function))
        }),
        Declare::Fold(start, step) => value_of(lua, key.name(), &start).and_then(|start: T| {
            declaration(move |rules| {
                let step = step.clone();
                rules.on(&on).promise_pure().fold(key, start.clone(), move |total, member| {
                    step.run_with(
                        member,
                        |machine| Ok((to_script(&machine.lua, &total)?, &machine.shortcuts.own)),
                        |lua, total| from_script(lua, &total),
                    )
                });
            })
        }),
        _ => return None,
    })
}

pub(super) fn write<T: gai_core::Value>(
    key: Key<T, impl Carried>,
    lua: &Lua,
    cell: &Cell,
    to: To,
    value: &Value,
    time: Option<Duration>,
) -> Result<()> {
    let get_type = || matches!(to, To::Cell).then(|| cell.cell_type());
    let value = limit_to_share(cell, get_type, || value_of(lua, key.name(), value))?;
    match (to, time) {
        (To::Cell, None) => cell.set(key, value),
        (To::Cell, Some(time)) => cell.set_for_time(key, value, time),
        (To::Refs, None) => cell.refs().set(key, value),
        (To::Refs, Some(time)) => cell.refs().set_for_time(key, value, time),
    }
    Ok(())
}

pub(super) fn merge(key: &dyn Any, way: &str) -> Result<Declaration> {
    fn with<T: gai_core::Value>(key: Internal<T>, merge: fn(T, T) -> T) -> Result<Declaration> {
        declaration(move |rules| _ = rules.merge(key, merge))
    }
    match (holding::<f64>(key), holding::<bool>(key), way) {
        // `f64::max` may return either of 0 and -0, and processors differ in which.
        (Some(key), _, "max") => with(key, |a, b| if b > a || a.is_nan() { b } else { a }),
        (Some(key), _, "min") => with(key, |a, b| if b < a || a.is_nan() { b } else { a }),
        (Some(key), _, "sum") => with(key, |a, b| a + b),
        (_, Some(key), "or") => with(key, |a, b| a || b),
        (_, Some(key), "and") => with(key, |a, b| a && b),
        _ => refuse(
            "a script's own numbers merge by \"max\", \"min\" or \"sum\", and booleans by \"or\" or \"and\"",
        ),
    }
}
