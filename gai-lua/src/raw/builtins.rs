//! Runs a check before one of Luau's library functions, in that function's own stack frame.

use mlua::{Function, LightUserData, Lua, Result, ffi};
use std::ffi::{CStr, c_int};

/// Returns the message of the error to raise. It must not panic.
pub(crate) type Check = fn(&Arguments) -> std::result::Result<(), &'static CStr>;

/// The arguments of a call, which are counted from 1. One exists only during that call.
pub(crate) struct Arguments(*mut ffi::lua_State);

impl Arguments {
    pub fn count(&self) -> c_int {
        // SAFETY: the state is valid during the call.
        unsafe { ffi::lua_gettop(self.0) }
    }

    fn get_type(&self, index: c_int) -> c_int {
        if !(1..=self.count()).contains(&index) {
            return ffi::LUA_TNONE;
        }
        // SAFETY: the argument exists.
        unsafe { ffi::lua_type(self.0, index) }
    }

    /// Of a string or a list; 0 for anything else.
    pub fn get_length(&self, index: c_int) -> usize {
        let has_length = matches!(self.get_type(index), ffi::LUA_TSTRING | ffi::LUA_TTABLE);
        // SAFETY: the argument exists.
        if has_length { unsafe { ffi::lua_objlen(self.0, index) } } else { 0 }
    }

    /// The slots of a table, used or not; 0 for anything else.
    pub fn get_capacity(&self, index: c_int) -> usize {
        let is_table = self.get_type(index) == ffi::LUA_TTABLE;
        // SAFETY: the argument is a table.
        if is_table { unsafe { super::lists::get_capacity(self.0, index) } } else { 0 }
    }

    /// As the library does, it accepts a string of digits.
    pub fn get_number(&self, index: c_int) -> Option<f64> {
        let is_numeric = matches!(self.get_type(index), ffi::LUA_TNUMBER | ffi::LUA_TSTRING);
        // SAFETY: the argument exists.
        is_numeric.then(|| unsafe { ffi::lua_tonumber(self.0, index) })
    }

    pub fn prints_as_address(&self, index: c_int) -> bool {
        let is_object = [ffi::LUA_TTABLE, ffi::LUA_TFUNCTION, ffi::LUA_TUSERDATA]
            .contains(&self.get_type(index));
        // SAFETY: the argument exists, and the field is popped if it was pushed.
        is_object
            && unsafe {
                let has_text = ffi::luaL_getmetafield_(self.0, index, c"__tostring".as_ptr()) != 0;
                ffi::lua_pop(self.0, has_text.into());
                !has_text
            }
    }
}

/// Its upvalues are the library function and a `&'static Check`.
unsafe extern "C-unwind" fn call_checked(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: `wrap_builtin` made the upvalues. The library function has none of its own, so it can
    // run in this frame.
    unsafe {
        let check = *ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(2)).cast::<Check>();
        match (check(&Arguments(state)), ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1))) {
            (Ok(()), Some(builtin)) => builtin(state),
            (Ok(()), None) => ffi::luaL_error(state, c"only a C function can be wrapped".as_ptr()),
            (Err(message), _) => ffi::luaL_error(state, c"%s".as_ptr(), message.as_ptr()),
        }
    }
}

/// `builtin` must be a function of Luau's library that has no upvalues, which all but `pairs` and
/// `ipairs` are.
pub(crate) fn wrap_builtin(
    lua: &Lua,
    builtin: Function,
    name: &'static CStr,
    check: &'static Check,
) -> Result<Function> {
    let check = LightUserData(std::ptr::from_ref(check).cast_mut().cast());
    // SAFETY: the stack holds the two upvalues, and the name outlives the state.
    unsafe {
        lua.exec_raw((builtin, check), |state| {
            ffi::lua_pushcclosured(state, call_checked, name.as_ptr(), 2);
        })
    }
}
