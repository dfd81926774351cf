//! The callbacks that count steps: an interrupt that comes before mlua's, and one for allocations.

use crate::sandbox::{note_string_size, try_step};
use mlua::{Lua, Result, ffi};
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

/// mlua has one such function, which finds the callback of whichever machine it is given.
static OF_MLUA: OnceLock<Option<ffi::lua_InterruptFunction>> = OnceLock::new();

unsafe extern "C-unwind" fn interrupt(state: *mut ffi::lua_State, gc: c_int) {
    // From 0 up, it is the collector that calls, which is no step of the script's.
    if gc < 0
        && !try_step()
        && let Some(Some(of_mlua)) = OF_MLUA.get()
    {
        // SAFETY: it is called as Luau would have, for a machine in which it was set.
        unsafe { of_mlua(state, gc) }
    }
}

/// From now on, the callback of `Lua::set_interrupt` only gets the steps that [`try_step`] refuses.
pub(crate) fn shorten_interrupt(lua: &Lua) -> Result<()> {
    // SAFETY: the callbacks live as long as the state, and mlua holds the machine's lock.
    unsafe {
        lua.exec_raw((), |state| {
            let slot = &mut (*ffi::lua_callbacks(state)).interrupt;
            OF_MLUA.get_or_init(|| *slot);
            *slot = Some(interrupt);
        })
    }
}

unsafe extern "C-unwind" fn on_allocate(
    _: *mut ffi::lua_State,
    _block: *mut c_void,
    _old_size: usize,
    size: usize,
    _category: u8,
    object_type: c_int,
    _tag: c_int,
) {
    if object_type == ffi::LUA_TSTRING {
        note_string_size(size);
    }
}

/// From now on, [`note_string_size`] hears of each string that is allocated.
pub(crate) fn watch_string_lengths(lua: &Lua) -> Result<()> {
    // SAFETY: as for `shorten_interrupt`. mlua does not use this callback.
    unsafe { lua.exec_raw((), |state| (*ffi::lua_callbacks(state)).onallocate = Some(on_allocate)) }
}
