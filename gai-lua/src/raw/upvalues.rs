//! Reading and writing the upvalues of a function, for which Luau has no library.
//!
//! Each function here checks the types of its arguments through the C API before it uses them.
//! Scripts never get hold of them.

use mlua::{Function, Lua, Result, ffi};
use std::ffi::c_int;

/// `(function, index)` gives the value and the name, or nothing past the last upvalue.
unsafe extern "C-unwind" fn get(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau passes a valid state; for the rest, see the top of the file.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        let name = ffi::lua_getupvalue(state, 1, ffi::luaL_checkinteger(state, 2) as c_int);
        if name.is_null() {
            return 0;
        }
        ffi::lua_pushstring(state, name);
        2
    }
}

/// `(function, index, value)`, which gives a C function only values that its upvalue has had.
unsafe extern "C-unwind" fn set(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: as for `get`.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        let index = ffi::luaL_checkinteger(state, 2) as c_int;
        ffi::lua_settop(state, 3);
        ffi::lua_setupvalue(state, 1, index);
        0
    }
}

pub(crate) fn getter_and_setter(lua: &Lua) -> Result<(Function, Function)> {
    // SAFETY: both keep to the rules of the C API, whatever they are called with.
    unsafe { Ok((lua.create_c_function(get)?, lua.create_c_function(set)?)) }
}
