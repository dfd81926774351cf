//! An `__index` for cells that comes before mlua's.

use crate::shortcuts::{self, Found};
use mlua::{AnyUserData, Lua, Result, Table, ffi};
use std::ffi::c_int;

/// `(cell, name)`. Its upvalues are mlua's `__index` and the table of [`Found::Fixed`] entries.
unsafe extern "C-unwind" fn index(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau passes a valid state and two arguments, whose addresses are only compared.
    // `shorten_index` made the second upvalue a table.
    unsafe {
        let cell = ffi::lua_topointer(state, 1).addr();
        let name =
            (ffi::lua_type(state, 2) == ffi::LUA_TSTRING).then(|| ffi::lua_tostring(state, 2));
        match name.and_then(|name| shortcuts::read(cell, name.addr())) {
            Some(Found::Nil) => ffi::lua_pushnil(state),
            Some(Found::Boolean(value)) => ffi::lua_pushboolean(state, value.into()),
            Some(Found::Number(value)) => ffi::lua_pushnumber(state, value),
            Some(Found::Vector([x, y, z])) => ffi::lua_pushvector(state, x, y, z),
            Some(Found::Fixed) => _ = ffi::lua_rawget(state, ffi::lua_upvalueindex(2)),
            None => {
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
                ffi::lua_insert(state, 1);
                ffi::lua_call(state, 2, 1);
            }
        }
    }
    1
}

/// Has every userdata of the type of `cell` ask [`shortcuts::read`] first.
pub(crate) fn shorten_index(lua: &Lua, cell: &AnyUserData, fixed: Table) -> Result<()> {
    // SAFETY: the stack is `cell, fixed`, with room for three more, and mlua gives each userdata a
    // metatable. Scripts cannot get at that, so only Luau itself calls `index`.
    unsafe {
        lua.exec_raw((cell, fixed), |state| {
            ffi::lua_getmetatable(state, 1);
            ffi::lua_getfield(state, 3, c"__index".as_ptr());
            ffi::lua_pushvalue(state, 2);
            ffi::lua_pushcclosure(state, index, 2);
            ffi::lua_setfield(state, 3, c"__index".as_ptr());
            ffi::lua_settop(state, 0);
        })
    }
}
