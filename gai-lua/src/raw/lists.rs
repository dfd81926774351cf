//! The fast paths of loops, and telling lists from other tables without visiting their items.

use crate::sandbox::{OUT_OF_STEPS, try_spend};
use mlua::{Function, Lua, Result, ffi};
use std::ffi::c_int;

/// How many empty slots of a table can be skipped for one step.
const SLOTS_PER_STEP: usize = 64;

/// The number of slots of the table at `index`, used or not. The C API does not tell it.
///
/// # Safety
///
/// `state` must have a table at `index`.
pub(super) unsafe fn get_capacity(state: *mut ffi::lua_State, index: c_int) -> usize {
    // SAFETY: a table's header is aligned, initialised and over 12 bytes long. If Luau moves
    // `lsizenode` or `sizearray`, only the charges are wrong, which the tests of the limits notice.
    let (node_bits, array_size) = unsafe {
        let header = ffi::lua_topointer(state, index).cast::<u8>();
        (header.add(6).read(), header.add(8).cast::<u32>().read())
    };
    (1_usize << node_bits.min(26)).saturating_add(array_size as usize)
}

/// # Safety
///
/// `state` must be that of a running C function.
unsafe fn charge_slots(state: *mut ffi::lua_State, slot_count: usize) {
    if !try_spend(slot_count / SLOTS_PER_STEP) {
        // SAFETY: as the caller has promised.
        unsafe { ffi::luaL_error(state, c"%s".as_ptr(), OUT_OF_STEPS.as_ptr()) }
    }
}

/// Whether the first argument is a table with no key beyond its length.
///
/// # Safety
///
/// `state` must be that of a running C function.
unsafe fn is_first_a_list(state: *mut ffi::lua_State) -> bool {
    // SAFETY: the type is tested first, and the entry is popped if it was pushed.
    unsafe {
        ffi::lua_type(state, 1) == ffi::LUA_TTABLE && {
            let length = ffi::lua_objlen_(state, 1);
            charge_slots(state, get_capacity(state, 1).saturating_sub(length as usize));
            // Luau keeps the keys up to the length in the table's array, which it visits first.
            let has_more = ffi::lua_rawiter(state, 1, length) >= 0;
            ffi::lua_pop(state, 2 * c_int::from(has_more));
            !has_more
        }
    }
}

unsafe extern "C-unwind" fn test_list(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau passes a valid state.
    unsafe { ffi::lua_pushboolean(state, is_first_a_list(state).into()) };
    1
}

/// `(list, index)` gives the next index and item. Unlike Luau's own loop, it never goes on to keys
/// of other kinds that the loop has added.
unsafe extern "C-unwind" fn next_item(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau passes a valid state, the type is checked, and each nil is popped.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        let previous = ffi::lua_tonumber(state, 2) as c_int;
        for index in previous.saturating_add(1)..=ffi::lua_objlen_(state, 1) {
            ffi::lua_pushnumber(state, index.into());
            if ffi::lua_rawgeti_(state, 1, index) != ffi::LUA_TNIL {
                return 2;
            }
            ffi::lua_pop(state, 2);
            charge_slots(state, SLOTS_PER_STEP * usize::from(index % 16 == 0));
        }
    }
    0
}

/// `(table)` gives the next entry. Its upvalues are the sorted keys, and the index of the last.
unsafe extern "C-unwind" fn next_entry(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: `create_key_iterator` made the upvalues, and the stack is reset for each key.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        for index in ffi::lua_tonumber(state, ffi::lua_upvalueindex(2)) as c_int + 1.. {
            ffi::lua_settop(state, 1);
            if ffi::lua_rawgeti_(state, ffi::lua_upvalueindex(1), index) == ffi::LUA_TNIL {
                break;
            }
            ffi::lua_pushvalue(state, 2);
            if ffi::lua_rawget(state, 1) != ffi::LUA_TNIL {
                ffi::lua_pushnumber(state, index.into());
                ffi::lua_replace(state, ffi::lua_upvalueindex(2));
                return 2;
            }
        }
    }
    0
}

/// `(keys)` gives an iterator over those keys of a table.
unsafe extern "C-unwind" fn create_key_iterator(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau passes a valid state, and the type is checked.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        ffi::lua_settop(state, 1);
        ffi::lua_pushnumber(state, 0.0);
        ffi::lua_pushcclosure(state, next_entry, 2);
    }
    1
}

/// Handles a list without a metatable. Its upvalues are the function for all else, and `next_item`.
unsafe extern "C-unwind" fn prepare_loop(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau passes a valid state, whose stack is set to three values before each use.
    unsafe {
        ffi::lua_settop(state, 3);
        if ffi::lua_getmetatable(state, 1) != 0 || !is_first_a_list(state) {
            ffi::lua_settop(state, 3);
            ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
            ffi::lua_insert(state, 1);
            ffi::lua_call(state, 3, 3);
        } else {
            ffi::lua_pushvalue(state, ffi::lua_upvalueindex(2));
            ffi::lua_pushvalue(state, 1);
            ffi::lua_pushnil(state);
        }
    }
    3
}

pub(crate) struct LoopFunctions {
    pub is_list: Function,
    pub next_item: Function,
    pub create_key_iterator: Function,
}

impl LoopFunctions {
    pub fn new(lua: &Lua) -> Result<Self> {
        // SAFETY: each keeps to the rules of the C API, whatever it is called with.
        unsafe {
            Ok(Self {
                is_list: lua.create_c_function(test_list)?,
                next_item: lua.create_c_function(next_item)?,
                create_key_iterator: lua.create_c_function(create_key_iterator)?,
            })
        }
    }

    pub fn add_fast_path(&self, lua: &Lua, slow_path: Function) -> Result<Function> {
        // SAFETY: the stack holds the two upvalues.
        unsafe {
            lua.exec_raw((slow_path, &self.next_item), |state| {
                ffi::lua_pushcclosure(state, prepare_loop, 2);
            })
        }
    }
}
