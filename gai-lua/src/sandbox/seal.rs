//! Leaving a loaded script nowhere to keep state.
//!
//! Every table that its functions can reach is made read-only. Their upvalues cannot be, so each
//! run is followed by a look at those that can be assigned.

use crate::error::refuse;
use crate::raw::getter_and_setter;
use foldhash::HashSet;
use mlua::{Function, Lua, Result, Table, Value};
use std::ffi::c_void;

/// The registry's name for the function that restores every upvalue.
const RESTORE: &str = "gai.restore";
/// The registry's name for a list that keeps the collector from clearing a script's weak tables.
const PINNED: &str = "gai.pinned";

/// What can be reached from some functions.
struct Frozen {
    /// Those that can be assigned.
    upvalues: Table,
    tables: Vec<Table>,
    /// The keys and items of the weak tables.
    objects: Vec<Value>,
}

/// Seals the script, and returns what to call in place of each of its `functions`.
pub(crate) fn seal(lua: &Lua, functions: &[&Function]) -> Result<Vec<Function>> {
    let (get, set) = getter_and_setter(lua)?;
    let complain = lua.create_function(|_, name: String| {
        let name = if name.is_empty() { "an iterator".into() } else { format!("`{name}`") };
        refuse::<()>(format_args!(
            "it changed {name}, which is from outside the function, and the engine would not notice; \
             keep state in an internal value, with `update` or `set`"
        ))
    })?;
    let chunk = super::load_internal(lua, include_str!("guard.luau"));
    let (guard, restore): (Function, Function) = chunk.call((&get, &set, complain))?;

    // Any function can reach the script's globals.
    let builtins = list_builtins(lua)?;
    let reach = |from: &[&Function]| {
        let roots = from.iter().map(|&function| Value::Function(function.clone()));
        freeze(lua, (&get, &set), roots.chain([Value::Table(lua.globals())]).collect(), &builtins)
    };
    let Frozen { upvalues, tables, objects } = reach(functions)?;
    lua.set_named_registry_value(RESTORE, restore.bind(upvalues)?)?;
    lua.set_named_registry_value(PINNED, lua.create_sequence_from(objects)?)?;
    let guarded = functions.iter().map(|&function| match reach(&[function])?.upvalues {
        upvalues if upvalues.is_empty() => Ok(function.clone()),
        upvalues => guard.call((function, upvalues)),
    });
    let guarded = guarded.collect::<Result<_>>()?;
    super::start_loading();
    super::order::cache_sorted_keys(lua, &tables).map(|()| guarded)
}

/// The addresses of the built-in globals, which are read-only and hold nothing of the script's.
fn list_builtins(lua: &Lua) -> Result<HashSet<*const c_void>> {
    let (mut addresses, metatable) = (HashSet::default(), lua.globals().metatable());
    let mut open = Vec::from_iter(metatable.map(|of| of.raw_get::<Value>("__index")).transpose()?);
    while let Some(value) = open.pop() {
        if let (true, Value::Table(table)) = (addresses.insert(value.to_pointer()), &value) {
            open.extend(table.pairs::<Value, Value>().flatten().map(|(_, member)| member));
        }
    }
    Ok(addresses)
}

/// Undoes what a run that failed had assigned.
pub(crate) fn restore_upvalues(lua: &Lua) {
    super::start_loading();
    // It allocates nothing and has steps enough, as the same list was built within them.
    let _ =
        lua.named_registry_value::<Function>(RESTORE).and_then(|restore| restore.call::<()>(()));
}

/// Makes every table that can be reached from `open` read-only.
fn freeze(
    lua: &Lua,
    (get, set): (&Function, &Function),
    mut open: Vec<Value>,
    builtins: &HashSet<*const c_void>,
) -> Result<Frozen> {
    let (upvalues, mut seen) = (lua.create_table()?, builtins.clone());
    let (mut tables, mut objects) = (Vec::new(), Vec::new());
    while let Some(value) = open.pop() {
        match value {
            Value::Table(table) if seen.insert(table.to_pointer()) => {
                table.set_readonly(true);
                let metatable = table.metatable();
                let is_weak = metatable.as_ref().is_some_and(|metatable| {
                    metatable.raw_get::<Value>("__mode").is_ok_and(|mode| !mode.is_nil())
                });
                open.extend(metatable.map(Value::Table));
                table.for_each(|key: Value, item: Value| {
                    objects.extend([&key, &item].into_iter().filter(|_| is_weak).cloned());
                    open.extend(
                        [key, item]
                            .into_iter()
                            .filter(|value| value.is_table() || value.is_function()),
                    );
                    super::spend(1)
                })?;
                tables.push(table);
            }
            Value::Function(owner) if seen.insert(owner.to_pointer()) => {
                // A C function has no copy.
                let copy = Some(owner.deep_clone()?).filter(|copy| *copy != owner);
                for index in 1.. {
                    let (value, Some(name)) =
                        get.call::<(Value, Option<String>)>((&owner, index))?
                    else {
                        break;
                    };
                    open.push(value.clone());
                    if let Some(copy) = &copy {
                        // Luau shares a variable between closures only if something assigns to it.
                        let mark = lua.create_table()?;
                        set.call::<()>((copy, index, &mark))?;
                        let is_shared =
                            get.call::<Value>((&owner, index))?.to_pointer() == mark.to_pointer();
                        set.call::<()>((copy, index, &value))?;
                        if !is_shared {
                            continue;
                        }
                    }
                    let upvalue = lua.create_table_from([
                        ("owner", Value::Function(owner.clone())),
                        ("value", value),
                    ])?;
                    upvalue.raw_set("index", index)?;
                    upvalue.raw_set("name", name)?;
                    upvalues.raw_push(upvalue)?;
                }
            }
            _ => {}
        }
    }
    Ok(Frozen { upvalues, tables, objects })
}
