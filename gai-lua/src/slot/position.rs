//! Searching by a position, whose type this hides.

use super::Declaration;
use crate::convert::Native;
use gai_core::glam::{DVec2, DVec3, Vec2, Vec3};
use gai_core::role::Stored;
use gai_core::{Audience, Cell, CellType, Key, Point};
use mlua::{Lua, Result, Value};
use std::any::Any;

pub(crate) struct Search {
    /// Nil for the cell's own position.
    pub around: Value,
    pub within: f64,
    /// A direction, and the half angle.
    pub cone: Option<(Value, f64)>,
    pub cell_type: Option<CellType>,
}

pub(crate) trait Position {
    fn index(&self) -> Declaration;
    fn nearby<'a>(
        &self,
        lua: &Lua,
        cell: &Cell<'a>,
        search: &Search,
    ) -> Result<Box<dyn Iterator<Item = Cell<'a>> + 'a>>;
    fn audience(&self, lua: &Lua, cell: &Cell, around: &Value, within: f64) -> Result<Audience>;
}

/// The key, if it holds a position.
pub(super) fn of<T: 'static, R: Stored>(key: &Key<T, R>) -> Option<&dyn Position> {
    fn holding<P: gai_core::Value + Point + Native, R: Stored>(
        key: &dyn Any,
    ) -> Option<&dyn Position> {
        Some(key.downcast_ref::<Key<P, R>>()?)
    }
    let kinds = [
        holding::<Vec2, R>,
        holding::<Vec3, R>,
        holding::<DVec2, R>,
        holding::<DVec3, R>,
        holding::<[f32; 2], R>,
    ];
    kinds.into_iter().find_map(|holding| holding(key))
}

impl<P: gai_core::Value + Point + Native, R: Stored> Position for Key<P, R> {
    fn index(&self) -> Declaration {
        let key = *self;
        Box::new(move |rules| _ = rules.spatial(key))
    }

    fn nearby<'a>(
        &self,
        lua: &Lua,
        cell: &Cell<'a>,
        search: &Search,
    ) -> Result<Box<dyn Iterator<Item = Cell<'a>> + 'a>> {
        let mut near = cell.nearby(*self).within(search.within);
        if let Some(centre) = Option::from_script(lua, &search.around)? {
            near = near.around(centre);
        }
        if let Some((direction, half_angle)) = &search.cone {
            near = near.in_cone(P::from_script(lua, direction)?, *half_angle);
        }
        Ok(Box::new(search.cell_type.map_or(near, |cell_type| near.of_type(cell_type)).iter()))
    }

    fn audience(&self, lua: &Lua, cell: &Cell, around: &Value, within: f64) -> Result<Audience> {
        Ok(Audience::around(
            *self,
            Option::from_script(lua, around)?.unwrap_or_else(|| cell.get(*self)),
            within,
        ))
    }
}
