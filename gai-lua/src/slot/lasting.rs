//! A script's states and choices, which read as what they hold and know how long that has lasted.

use super::{Declaration, Declare, Slot, declaration, not_so};
use crate::Data;
use crate::convert::{Native, expected, items};
use crate::routine::Routine;
use gai_core::{Cell, CellType, Choice, Chooser, Internal, Timed};
use mlua::{Lua, Result, Value};
use std::time::Duration;

pub(crate) trait Lasting {
    fn has_lasted(&self, cell: &Cell, duration: Duration) -> bool;
    fn just_began(&self, cell: &Cell) -> bool;
}

pub(crate) struct StateSlot(pub Internal<Timed<Data>>);

pub(crate) struct ChoiceSlot(pub Internal<Choice<Data>>);

impl StateSlot {
    pub fn declare_with(
        &self,
        on: Vec<CellType>,
        first: Data,
        next: Routine,
    ) -> Result<Declaration> {
        let key = self.0;
        declaration(move |rules| {
            let next = next.clone();
            let update = move |cell: &Cell| {
                let (now, next) = (
                    cell.get(key),
                    next.run(cell, |lua, next| Option::<Data>::from_script(lua, &next)),
                );
                let next = next.unwrap_or_else(|| now.state().clone());
                now.then(cell, next)
            };
            rules.on(&on).value(key, Timed::new(first.clone())).promise_pure().update(key, update);
        })
    }
}

impl ChoiceSlot {
    /// `settings` are the margin, if it is given, the hold and the commitment.
    pub fn declare_with(
        &self,
        on: Vec<CellType>,
        settings: (Option<f32>, Duration, Duration),
        options: Routine,
    ) -> Result<Declaration> {
        let (key, (margin, hold, commit)) = (self.0, settings);
        declaration(move |rules| {
            let options = options.clone();
            let update = move |cell: &Cell| {
                let chooser = cell.choose(key).hold(hold).commit(commit);
                let chooser =
                    if let Some(margin) = margin { chooser.margin(margin) } else { chooser };
                options
                    .run(cell, |lua, options| {
                        items(&options)?
                            .iter()
                            .try_fold(chooser, |chooser, option| offer(lua, chooser, option))
                    })
                    .pick()
            };
            rules.on(&on).value(key, Choice::NONE).promise_pure().update(key, update);
        })
    }
}

/// An option is `{ what, score }`, and may have a priority third.
fn offer<'a>(lua: &Lua, chooser: Chooser<'a, Data>, option: &Value) -> Result<Chooser<'a, Data>> {
    let Some(option) = option.as_table() else {
        return expected("an option such as `{ \"flee\", 0.5 }`", option);
    };
    let (what, score) =
        (Data::from_script(lua, &option.raw_get(1)?)?, f32::from_script(lua, &option.raw_get(2)?)?);
    Ok(chooser.priority(option.raw_get::<Option<i32>>(3)?.unwrap_or(0)).option(what, score))
}

macro_rules! lasting {
    ($($slot:ty, $role:literal, |$value:ident| $held:expr;)*) => {$(
        impl Lasting for $slot {
            fn has_lasted(&self, cell: &Cell, duration: Duration) -> bool {
                cell.get_ref(self.0).has_lasted(cell, duration)
            }

            fn just_began(&self, cell: &Cell) -> bool {
                cell.get_ref(self.0).just_began(cell)
            }
        }

        impl Slot for $slot {
            fn name(&self) -> &'static str {
                self.0.name()
            }

            fn role(&self) -> &'static str {
                $role
            }

            fn declare(&self, _: &Lua, _: Vec<CellType>, _: Declare) -> Result<Declaration> {
                not_so(self)
            }

            fn read(&self, lua: &Lua, cell: &Cell) -> Result<Value> {
                let $value = cell.get_ref(self.0);
                $held.to_script(lua)
            }

            fn is_on(&self, cell: &Cell) -> bool {
                cell.try_get(self.0).is_some()
            }

            fn lasting(&self) -> Result<&dyn Lasting> {
                Ok(self)
            }
        }
    )*};
}

lasting! {
    StateSlot, "a state", |state| state.state();
    ChoiceSlot, "a choice", |choice| choice.current().unwrap_or(&Data::Nil);
}
