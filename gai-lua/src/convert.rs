//! Between Rust's values and a script's.
//!
//! The types that scripts have a form of their own for are converted directly. Any other goes
//! through serde.

use crate::cell::{self, GroupHandle, Handle};
use crate::error::refuse;
use crate::geometry::{GraphHandle, LevelHandle};
use crate::{Data, sandbox};
use gai_core::glam::{DVec2, DVec3, Vec2, Vec3};
use gai_core::{CellId, Graph, Group, Level, Think};
use mlua::serde::SerializeOptions;
use mlua::{FromLua, IntoLua, Lua, LuaSerdeExt, Result, Table, Value, Vector};
use std::any::{Any, TypeId};
use std::time::Duration;

const MAX_DEPTH: usize = 32;

pub(crate) trait Native: Sized + 'static {
    fn to_script(&self, lua: &Lua) -> Result<Value>;
    fn from_script(lua: &Lua, value: &Value) -> Result<Self>;
}

/// Runs `$each` with `$type` as each native type. The comparisons of types vanish when compiled.
macro_rules! for_natives {
    ($type:ident => $each:block) => {
        for_natives!(@ $type $each bool, f32, f64, Data, Vec2, Vec3, DVec2, DVec3, [f32; 2], CellId, Group, Duration, Think);
    };
    (@ $type:ident $each:block $($native:ty),*) => {$(
        { type $type = $native; $each }
        { type $type = Option<$native>; $each }
        { type $type = Vec<$native>; $each }
    )*};
}

#[inline]
pub(crate) fn to_script<T: gai_core::Value>(lua: &Lua, value: &T) -> Result<Value> {
    let any: &dyn Any = value;
    for_natives!(N => {
        if let Some(native) = any.downcast_ref::<N>() {
            return native.to_script(lua);
        }
    });
    macro_rules! integers {
        ($($integer:ty),*) => {$(
            if let Some(&whole) = any.downcast_ref::<$integer>() {
                return Ok(Value::Number(whole.into()));
            }
        )*};
    }
    integers!(u8, u16, u32, i8, i16, i32);
    macro_rules! graphs {
        ($($point:ty),*) => {$(
            if let Some(graph) = any.downcast_ref::<Graph<$point>>() {
                return GraphHandle(graph.clone()).into_lua(lua);
            }
        )*};
    }
    graphs!(Vec2, Vec3, DVec2, DVec3);
    if let Some(level) = any.downcast_ref::<Level>() {
        return LevelHandle(level.clone()).into_lua(lua);
    }
    let options = SerializeOptions::new()
        .set_array_metatable(false)
        .serialize_none_to_null(false)
        .serialize_unit_to_null(false);
    lua.to_value_with(value, options)
}

#[inline]
pub(crate) fn from_script<T: gai_core::Value>(lua: &Lua, value: &Value) -> Result<T> {
    let mut converted: Option<T> = None;
    for_natives!(N => {
        if let Some(native) = (&mut converted as &mut dyn Any).downcast_mut::<Option<N>>() {
            *native = Some(N::from_script(lua, value)?);
        }
    });
    if let Some(converted) = converted {
        return Ok(converted);
    }
    // Going by `Data` bounds the size, and turns cells into what serde knows them as.
    let plain = match value {
        Value::Nil | Value::Boolean(_) | Value::Integer(_) | Value::Number(_) => value.clone(),
        _ => data_to_script(lua, &Data::from_script(lua, value)?, true)?,
    };
    lua.from_value(plain).or_else(|error| match error {
        mlua::Error::DeserializeError(problem) => refuse(problem.replace("unit value", "nil")),
        other => Err(other),
    })
}

/// Like [`from_script`], for what goes into the value `name`.
#[inline]
pub(crate) fn value_of<T: gai_core::Value>(lua: &Lua, name: &str, value: &Value) -> Result<T> {
    from_script(lua, value).or_else(|error| match error {
        mlua::Error::RuntimeError(problem) => {
            refuse(format_args!("`{name}` cannot take that: {problem}"))
        }
        other => Err(other),
    })
}

/// An argument or a result of a native type.
pub(crate) struct Arg<T>(pub T);

impl<T: Native> FromLua for Arg<T> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        T::from_script(lua, &value).map(Self)
    }
}

impl<T: Native> IntoLua for Arg<T> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        self.0.to_script(lua)
    }
}

pub(crate) fn expected<T>(what: &str, found: &Value) -> Result<T> {
    let found = match found {
        Value::Integer(_) => "number",
        Value::UserData(cell) if cell.is::<Handle>() => "a cell",
        other => other.type_name(),
    };
    refuse(format_args!("expected {what}, but got {found}"))
}

macro_rules! natives {
    ($($type:ty: |$this:ident, $lua:pat_param| $to:expr, |$value:ident, $lua_too:pat_param| $from:expr;)*) => {$(
        impl Native for $type {
            #[inline]
            fn to_script(&self, $lua: &Lua) -> Result<Value> {
                let $this = self;
                $to
            }

            #[inline]
            fn from_script($lua_too: &Lua, $value: &Value) -> Result<Self> {
                $from
            }
        }
    )*};
}

natives! {
    // As in a condition, so that `c.target and c.target.alive` will do.
    bool: |it, _| Ok(Value::Boolean(*it)), |value, _| match value {
        Value::Nil => Ok(false),
        Value::Boolean(value) => Ok(*value),
        other => expected("a boolean", other),
    };
    f64: |it, _| Ok(Value::Number(*it)), |value, _| match *value {
        Value::Number(number) => Ok(number),
        Value::Integer(number) => Ok(number as f64),
        _ => expected("a number", value),
    };
    f32: |it, _| Ok(Value::Number((*it).into())), |value, lua| f64::from_script(lua, value).map(|number| number as f32);
    Vec3: |it, _| Ok(Value::Vector(Vector::new(it.x, it.y, it.z))), |value, lua| DVec3::from_script(lua, value).map(|at| at.as_vec3());
    Vec2: |it, lua| it.extend(0.0).to_script(lua), |value, lua| Vec3::from_script(lua, value).map(Vec3::truncate);
    [f32; 2]: |it, lua| Vec2::from(*it).to_script(lua), |value, lua| Vec2::from_script(lua, value).map(Into::into);
    // A vector would round these.
    DVec3: |it, lua| lua.create_table_from([("x", it.x), ("y", it.y), ("z", it.z)]).map(Value::Table), |value, _| match value {
        Value::Vector(at) => Ok(Vec3::new(at.x(), at.y(), at.z()).into()),
        Value::Table(at) => match (at.raw_get("x")?, at.raw_get("y")?, at.raw_get::<Option<f64>>("z")?) {
            (Some(x), Some(y), z) => Ok(DVec3::new(x, y, z.unwrap_or(0.0))),
            _ => refuse("expected a position, but got a table without `x` and `y`"),
        },
        other => expected("a position", other),
    };
    DVec2: |it, lua| lua.create_table_from([("x", it.x), ("y", it.y)]).map(Value::Table), |value, lua| DVec3::from_script(lua, value).map(DVec3::truncate);
    Duration: |it, _| Ok(Value::Number(it.as_secs_f64())), |value, lua| match f64::from_script(lua, value)? {
        seconds if seconds >= 0.0 => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        seconds => refuse(format_args!("expected seconds from 0, but got {seconds}")),
    };
    CellId: |it, _| cell::by_id(*it), |value, _| match value.as_userdata().map(|cell| cell.borrow::<Handle>()) {
        Some(Ok(cell)) => cell.with(|cell| Ok(cell.id())),
        _ => expected("a cell", value),
    };
    Group: |it, lua| GroupHandle(*it).into_lua(lua), |value, _| match value.as_userdata().map(|group| group.borrow::<GroupHandle>()) {
        Some(Ok(group)) => Ok(group.0),
        _ => expected("a group", value),
    };
    Think: |it, lua| match it {
        Think::Every(period) => period.into_lua(lua),
        Think::Asleep => "asleep".into_lua(lua),
    }, |value, lua| match value.as_string() {
        Some(text) if text == "asleep" => Ok(Think::Asleep),
        _ => u32::from_lua(value.clone(), lua).map(Think::Every).or_else(|_| expected("a period or \"asleep\"", value)),
    };
    Data: |it, lua| data_to_script(lua, it, false), |value, lua| data_from_script(lua, value, 0);
}

impl<T: Native> Native for Option<T> {
    #[inline]
    fn to_script(&self, lua: &Lua) -> Result<Value> {
        self.as_ref().map_or(Ok(Value::Nil), |value| value.to_script(lua))
    }

    #[inline]
    fn from_script(lua: &Lua, value: &Value) -> Result<Self> {
        if value.is_nil() { Ok(None) } else { T::from_script(lua, value).map(Some) }
    }
}

impl<T: Native> Native for Vec<T> {
    fn to_script(&self, lua: &Lua) -> Result<Value> {
        let is_cell = |item: &dyn Any| {
            item.is::<CellId>() || matches!(item.downcast_ref(), Some(Data::Cell { .. }))
        };
        let converted = self.iter().map(|item| item.to_script(lua));
        if self.iter().all(|item| is_cell(item)) {
            list(lua, converted)
        } else {
            create_array(lua, converted)
        }
    }

    fn from_script(lua: &Lua, value: &Value) -> Result<Self> {
        let is_of_cells = TypeId::of::<T>() == TypeId::of::<CellId>();
        let items = if is_of_cells { items(value)? } else { read_array(value)? };
        sandbox::count_stored_bytes(items.len() * size_of::<T>());
        items.iter().map(|item| T::from_script(lua, item)).collect()
    }
}

/// An array without the nils among `items`. It is for cells, some of which may be gone.
pub(crate) fn list(lua: &Lua, items: impl Iterator<Item = Result<Value>>) -> Result<Value> {
    let table = lua.create_table()?;
    for item in items {
        sandbox::spend(1)?;
        table.raw_push(item?)?;
    }
    Ok(Value::Table(table))
}

/// An array in which each of `items` keeps its index.
fn create_array(lua: &Lua, items: impl ExactSizeIterator<Item = Result<Value>>) -> Result<Value> {
    sandbox::spend(items.len())?;
    let table = lua.create_table_with_capacity(items.len(), 0)?;
    (1..).zip(items).try_for_each(|(index, item)| table.raw_seti(index, item?))?;
    Ok(Value::Table(table))
}

/// The items of an array that are not nil. Nil itself is an empty one.
pub(crate) fn items(value: &Value) -> Result<Vec<Value>> {
    read_array(value).map(|items| items.into_iter().filter(|item| !item.is_nil()).collect())
}

/// The items of an array, up to the last that is not nil. Nil itself is an empty one.
fn read_array(value: &Value) -> Result<Vec<Value>> {
    let mut items = Vec::new();
    match value {
        Value::Nil => {}
        Value::Table(table) => table.for_each(|key: Value, item: Value| match key.as_usize() {
            Some(index @ 1..) => store_item(&mut items, index, item),
            _ => refuse("expected a list, but got a table with names"),
        })?,
        other => return expected("a list", other),
    }
    Ok(items)
}

/// Stores an item at an `index` that counts from 1, at a step for each index up to it.
fn store_item<T: Default>(items: &mut Vec<T>, index: usize, item: T) -> Result<()> {
    if index > items.len() {
        sandbox::spend(index - items.len()).or_else(|error| match index - items.len() {
            1 => Err(error),
            _ => refuse(format_args!("the keys of a list must be 1 to n, but one is {index}")),
        })?;
        items.resize_with(index, T::default);
    }
    items[index - 1] = item;
    Ok(())
}

/// With `for_serde`, cells and groups take the form that serde gives them.
fn data_to_script(lua: &Lua, data: &Data, for_serde: bool) -> Result<Value> {
    let inner = |data| data_to_script(lua, data, for_serde);
    match data {
        Data::Nil => Ok(Value::Nil),
        Data::Bool(value) => value.to_script(lua),
        // As an integer if it is whole, which serde's integers need.
        Data::Number(number) if for_serde && number.fract() == 0.0 && number.abs() < 9e15 => {
            Ok(Value::Integer(*number as _))
        }
        Data::Number(number) => number.to_script(lua),
        Data::Text(text) => text.as_str().into_lua(lua),
        Data::Vector { at } => at.to_script(lua),
        Data::Cell { id } if for_serde => lua.to_value(id),
        Data::Cell { id } => id.to_script(lua),
        Data::Group { group } if for_serde => lua.to_value(group),
        Data::Group { group } => group.to_script(lua),
        Data::List(items) if for_serde => {
            let convert = |item| inner(item).map(|it| if it.is_nil() { Value::NULL } else { it });
            create_array(lua, items.iter().map(convert))
        }
        Data::List(items) => items.to_script(lua),
        Data::Table(entries) => {
            let table = lua.create_table()?;
            entries.iter().try_for_each(|(key, item)| table.raw_set(key.as_str(), inner(item)?))?;
            Ok(Value::Table(table))
        }
    }
}

/// It spends steps by the size, which bounds what a script can make the game hold.
fn data_from_script(lua: &Lua, value: &Value, depth: usize) -> Result<Data> {
    Ok(match value {
        Value::Nil => Data::Nil,
        Value::Boolean(value) => Data::Bool(*value),
        Value::Integer(_) | Value::Number(_) => Data::Number(f64::from_script(lua, value)?),
        Value::Vector(_) => Data::Vector { at: Vec3::from_script(lua, value)? },
        Value::String(text) => Data::Text(text_of(text)?),
        Value::UserData(cell) if cell.is::<Handle>() => {
            Data::Cell { id: CellId::from_script(lua, value)? }
        }
        Value::UserData(group) if group.is::<GroupHandle>() => {
            Data::Group { group: Group::from_script(lua, value)? }
        }
        Value::Table(_) if depth == MAX_DEPTH => {
            return refuse(format_args!(
                "its tables nest more than {MAX_DEPTH} deep, or hold themselves"
            ));
        }
        Value::Table(table) => table_from_script(lua, table, depth + 1)?,
        other => return expected("plain data", other),
    })
}

fn table_from_script(lua: &Lua, table: &Table, depth: usize) -> Result<Data> {
    let (mut items, mut entries) = (Vec::new(), std::collections::BTreeMap::new());
    table.for_each(|key: Value, item: Value| {
        sandbox::spend(2)?;
        let item = data_from_script(lua, &item, depth)?;
        match (&key, key.as_usize()) {
            (_, Some(index @ 1..)) => store_item(&mut items, index, item),
            (Value::String(key), _) if !key.as_bytes().starts_with(b"$") => {
                text_of(key).map(|key| drop(entries.insert(key, item)))
            }
            _ => {
                refuse("the keys of a table must be 1 to n, or strings that do not start with `$`")
            }
        }
    })?;
    items.shrink_to_fit();
    // A map allocates room for 11 entries at a time.
    let entry_bytes = entries.len().next_multiple_of(11) * size_of::<(String, Data)>();
    sandbox::count_stored_bytes(size_of_val(&items[..]) + entry_bytes);
    match (items.is_empty(), entries.is_empty()) {
        (_, true) => Ok(Data::List(items)),
        (true, _) => Ok(Data::Table(entries)),
        _ => refuse("a table must be a list or have names, but not both"),
    }
}

fn text_of(text: &mlua::LuaString) -> Result<String> {
    sandbox::spend(text.as_bytes().len() / 16)?;
    sandbox::count_stored_bytes(text.as_bytes().len());
    Ok(text.to_str()?.to_owned())
}
