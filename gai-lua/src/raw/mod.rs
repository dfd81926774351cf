//! Luau's C API, where mlua has nothing to offer or is too slow. This is all of the crate's unsafe
//! code, and it decides nothing.
//!
//! Luau raises an error by unwinding. So the C functions here own nothing that it could leak, let
//! no panic out, and push no more values than every C function has room for.

#![expect(unsafe_code)]

mod builtins;
mod index;
mod interrupt;
mod lists;
mod upvalues;

pub(crate) use builtins::{Arguments, Check, wrap_builtin};
pub(crate) use index::shorten_index;
pub(crate) use interrupt::{shorten_interrupt, watch_string_lengths};
pub(crate) use lists::LoopFunctions;
pub(crate) use upvalues::getter_and_setter;
