//! The short way for `cell.name`, which is most of what scripts ask of Rust.
//!
//! Luau interns its strings and never moves an object, so a name and a cell are known by their
//! addresses. Whatever is not found here takes mlua's way, which is several times as long.

use crate::cell::{Handle, METHODS};
use crate::names::Names;
use crate::raw;
use crate::routine::running;
use crate::slot::Slot;
use foldhash::HashMap;
use gai_core::Link;
use mlua::{AnyUserData, Lua, LuaString, ObjectLike, Result, Value};
use std::sync::Arc;

/// An answer that needs no allocation.
pub(crate) enum Found {
    Nil,
    Boolean(bool),
    Number(f64),
    Vector([f32; 3]),
    /// What the name always gives: a method, or the handle of a link.
    Fixed,
}

pub(crate) struct Shortcuts {
    /// The cell that a function is given. It stands for whichever one is running.
    pub own: AnyUserData,
    own_address: usize,
    /// For each link, the handle that stands for wherever it leads from the running cell.
    pub links: Vec<Linked>,
    /// By the address of a name, which is held so that it keeps that.
    fields: HashMap<usize, (Field, LuaString)>,
}

pub(crate) struct Linked {
    link: Link,
    pub handle: AnyUserData,
    address: usize,
}

enum Field {
    Method,
    /// An index into `links`.
    Link(usize),
    Value(Arc<dyn Slot>),
}

impl Shortcuts {
    pub fn new(lua: &Lua, names: &Names) -> Result<Self> {
        let (own, fixed) = (lua.create_userdata(Handle::Own)?, lua.create_table()?);
        let (mut links, mut fields) = (Vec::new(), HashMap::default());
        let mut add = |name: &str, field| {
            lua.create_string(name)
                .map(|name| _ = fields.insert(name.to_pointer().addr(), (field, name)))
        };
        for slot in names.slots() {
            let Ok(link) = slot.link() else {
                add(slot.name(), Field::Value(slot.clone()))?;
                continue;
            };
            let handle = lua.create_userdata(Handle::Linked(link))?;
            fixed.raw_set(slot.name(), &handle)?;
            add(slot.name(), Field::Link(links.len()))?;
            links.push(Linked { link, address: handle.to_pointer().addr(), handle });
        }
        // A method hides a shared key of the same name.
        for &name in METHODS {
            fixed.raw_set(name, own.get::<Value>(name)?)?;
            add(name, Field::Method)?;
        }
        raw::shorten_index(lua, &own, fixed)?;
        Ok(Self { own_address: own.to_pointer().addr(), own, links, fields })
    }

    #[inline]
    fn handle_at(&self, address: usize) -> Option<Handle> {
        if address == self.own_address {
            return Some(Handle::Own);
        }
        let linked = self.links.iter().find(|linked| linked.address == address)?;
        Some(Handle::Linked(linked.link))
    }
}

/// Reads a field, unless that is left to mlua's way. It does not panic.
#[inline]
pub(crate) fn read(cell: usize, name: usize) -> Option<Found> {
    let found = running(|own, run| {
        let shortcuts = &run.machine.shortcuts;
        let (field, handle) = (shortcuts.fields.get(&name), shortcuts.handle_at(cell));
        Ok(match (field.map(|(field, _)| field), handle) {
            (Some(Field::Method), _) => Some(Found::Fixed),
            (Some(&Field::Link(index)), Some(Handle::Own)) => {
                let follow = || match own.get(shortcuts.links[index].link) {
                    None => Some(Found::Nil),
                    Some(target) => run.follow(&own, target, index).then_some(Found::Fixed),
                };
                gai_core::catch_fault(follow).unwrap_or(None)
            }
            (Some(Field::Value(slot)), Some(handle)) => {
                match handle.reach(own, |cell| slot.read(&run.machine.lua, cell)) {
                    Ok(Value::Nil) => Some(Found::Nil),
                    Ok(Value::Boolean(value)) => Some(Found::Boolean(value)),
                    Ok(Value::Integer(value)) => Some(Found::Number(value as f64)),
                    Ok(Value::Number(value)) => Some(Found::Number(value)),
                    Ok(Value::Vector(at)) => Some(Found::Vector([at.x(), at.y(), at.z()])),
                    other => {
                        run.just_read.set(Some(other));
                        None
                    }
                }
            }
            _ => None,
        })
    });
    found.ok()?
}
