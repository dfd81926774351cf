//! Gives tables an order that is the same in every process: numbers, strings, booleans, vectors and
//! cells, each ascending.

use super::limits::spend;
use super::loops::PREPARE_LOOP;
use crate::cell::Handle;
use crate::convert::Native;
use crate::error::refuse;
use crate::raw::LoopFunctions;
use gai_core::CellId;
use mlua::{Function, Lua, LuaString, Result, Table, Value};

/// The registry's name for the sorted keys of the read-only tables.
const SORTED_KEYS: &str = "gai.sorted_keys";

/// No key is NaN, so the order is total.
#[derive(PartialEq, PartialOrd)]
enum SortKey {
    Number(f64),
    Text(Vec<u8>),
    Boolean(bool),
    Vector([f32; 3]),
    Cell(CellId),
    /// A table, a function or another object. A table that is visited may have one.
    Object,
}

impl SortKey {
    fn new(lua: &Lua, key: &Value) -> Result<Self> {
        Ok(match key {
            Value::Integer(_) | Value::Number(_) => Self::Number(f64::from_script(lua, key)?),
            Value::String(text) => {
                spend(text.as_bytes().len() / 256)?;
                Self::Text(text.as_bytes().to_vec())
            }
            Value::Boolean(value) => Self::Boolean(*value),
            Value::Vector(at) => Self::Vector([at.x(), at.y(), at.z()]),
            Value::UserData(cell) if cell.is::<Handle>() => {
                Self::Cell(CellId::from_script(lua, key)?)
            }
            _ => Self::Object,
        })
    }
}

/// Replaces `next`, `pairs` and `table.foreach`, and adds the function that each loop calls first.
pub(super) fn install_ordering(lua: &Lua, globals: &Table) -> Result<()> {
    let (sorted_keys, functions) = (lua.create_table()?, LoopFunctions::new(lua)?);
    lua.set_named_registry_value(SORTED_KEYS, &sorted_keys)?;
    let get_metamethod = lua.create_function(|_, (table, name): (Table, LuaString)| {
        table.metatable().map_or(Ok(Value::Nil), |metatable| metatable.raw_get(name))
    })?;
    let (next, pairs, foreach, prepare_loop): (Function, Function, Function, Function) =
        super::load_internal(lua, include_str!("order.luau")).call((
            &functions.is_list,
            &functions.next_item,
            &functions.create_key_iterator,
            lua.create_function(|lua, table: Table| sort_keys(lua, &table))?,
            lua.create_function(find_next_key)?,
            get_metamethod,
            sorted_keys,
        ))?;
    globals.raw_set(PREPARE_LOOP, functions.add_fast_path(lua, prepare_loop)?)?;
    globals.raw_set("next", next)?;
    globals.raw_set("pairs", pairs)?;
    globals.raw_get::<Table>("table")?.raw_set("foreach", foreach)
}

/// Sorts the keys of `tables`, which must never change again, for as long as the steps last.
pub(super) fn cache_sorted_keys(lua: &Lua, tables: &[Table]) -> Result<()> {
    let (cache, is_list) =
        (lua.named_registry_value::<Table>(SORTED_KEYS)?, LoopFunctions::new(lua)?.is_list);
    for table in tables {
        // A table without an order is only an error once it is visited.
        if let Ok(false) = is_list.call(table)
            && let Ok(keys) = sort_keys(lua, table)
        {
            cache.raw_set(table, keys)?;
        }
    }
    Ok(())
}

fn collect_keys(lua: &Lua, table: &Table) -> Result<Vec<(SortKey, Value)>> {
    let mut keys = Vec::new();
    table
        .for_each(|key: Value, _: Value| SortKey::new(lua, &key).map(|by| keys.push((by, key))))?;
    if keys.iter().filter(|(by, _)| *by == SortKey::Object).count() > 1 {
        return refuse(
            "a table whose keys are tables, functions or groups has no order that is the same in \
             every run, so it cannot be visited; keep its keys in a list too",
        );
    }
    Ok(keys)
}

fn compare_keys((a, _): &(SortKey, Value), (b, _): &(SortKey, Value)) -> std::cmp::Ordering {
    a.partial_cmp(b).expect("Luau allows no NaN in a key")
}

fn sort_keys(lua: &Lua, table: &Table) -> Result<Table> {
    let mut keys = collect_keys(lua, table)?;
    spend(keys.len())?;
    keys.sort_unstable_by(compare_keys);
    lua.create_sequence_from(keys.into_iter().map(|(_, key)| key))
}

fn find_next_key(lua: &Lua, (table, previous): (Table, Value)) -> Result<Option<Value>> {
    let previous = (!previous.is_nil()).then(|| SortKey::new(lua, &previous)).transpose()?;
    let keys = collect_keys(lua, &table)?;
    spend(keys.len() / 4)?;
    let later = keys.into_iter().filter(|(by, _)| previous.as_ref().is_none_or(|last| by > last));
    Ok(later.min_by(compare_keys).map(|(_, key)| key))
}
