//! What a script can do with a key, whose type this hides. Each role has its own implementation.

mod keyed;
mod lasting;
mod position;
mod roles;
mod typed;

pub(crate) use keyed::KeyedSlot;
pub(crate) use lasting::{ChoiceSlot, Lasting, StateSlot};
pub(crate) use position::{Position, Search};

use crate::error::refuse;
use crate::routine::Routine;
use gai_core::{Audience, Cell, CellType, Cooldown, Internal, Link, Meter, Rules, SpawnRequest};
use mlua::{Lua, Result, Value};
use std::time::Duration;

/// One line of a script, to be added to any number of rules.
pub(crate) type Declaration = Box<dyn Fn(&mut Rules) + Send + Sync>;

/// The newest answer to a question, what was asked, and the time at which that was.
pub(crate) type Reply = (Value, Value, Option<f64>);

/// Who gets a write.
#[derive(Clone, Copy)]
pub(crate) enum To {
    Cell,
    Refs,
}

/// The call with which a script declares a name.
pub(crate) enum Declare {
    Input(Value),
    Internal(Value),
    Link,
    Global(Value),
    Message,
    Question,
    KeyedQuestion,
    Event,
    Define(Routine),
    Update(Routine),
    Fold(Value, Routine),
    Claim(Routine),
    WakeOn,
    Capacity(usize),
    Merge(String),
}

/// A method that a role has no use for is an error that names the role.
pub(crate) trait Slot: Send + Sync {
    fn name(&self) -> &'static str;
    /// Such as `an input`.
    fn role(&self) -> &'static str;
    fn declare(&self, lua: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration>;

    fn read(&self, _: &Lua, _: &Cell) -> Result<Value> {
        cannot(self, "be read")
    }

    /// Whether the cell's type has it.
    fn is_on(&self, _: &Cell) -> bool {
        true
    }

    fn time_left(&self, _: &Cell) -> Result<Option<Duration>> {
        cannot(self, "have a deadline")
    }

    fn write(&self, _: &Lua, _: &Cell, _: To, _: &Value, _time: Option<Duration>) -> Result<()> {
        cannot(self, "be set by a function; only an internal value or a link can")
    }

    fn first_value<'a>(&self, _: &Lua, _: SpawnRequest<'a>, _: &Value) -> Result<SpawnRequest<'a>> {
        cannot(self, "be given to a new cell")
    }

    fn send(&self, _: &Lua, _: &Cell, _: Audience, _: &Value) -> Result<()> {
        cannot(self, "be sent; only a message can")
    }

    fn emit(&self, _: &Lua, _: &Cell, _: &Value) -> Result<()> {
        cannot(self, "be emitted; only an event can")
    }

    fn ask(&self, _: &Lua, _: &Cell, _: &Value, _interval: Duration) -> Result<Reply> {
        cannot(self, "be asked; only a question can")
    }

    /// The values are the subject and the payload.
    fn ask_about(&self, _: &Lua, _: &Cell, _: [&Value; 2], _interval: Duration) -> Result<Reply> {
        cannot(self, "be asked about a subject; only a keyed question can")
    }

    fn link(&self) -> Result<Link> {
        cannot(self, "be used as a link")
    }

    fn position(&self) -> Result<&dyn Position> {
        cannot(self, "be used as a position")
    }

    fn cooldown(&self) -> Result<Internal<Cooldown>> {
        cannot(self, "be used as a cooldown")
    }

    fn meter(&self) -> Result<Internal<Meter>> {
        cannot(self, "be used as a meter")
    }

    fn lasting(&self) -> Result<&dyn Lasting> {
        cannot(self, "be used as a state or a choice")
    }
}

fn cannot<T>(slot: &(impl Slot + ?Sized), what: &str) -> Result<T> {
    refuse(format_args!("`{}` is {}, and cannot {what}", slot.name(), slot.role()))
}

fn not_so<T>(slot: &impl Slot) -> Result<T> {
    cannot(slot, "be declared like this")
}

pub(crate) fn declaration(
    declare: impl Fn(&mut Rules) + Send + Sync + 'static,
) -> Result<Declaration> {
    Ok(Box::new(declare))
}
