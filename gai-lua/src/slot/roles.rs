//! The slot of a key of each role.

use super::typed::{define, holding, merge, update, value, wake_on, write};
use super::{
    Declaration, Declare, Position, Reply, Slot, To, cannot, declaration, not_so, position,
};
use crate::Data;
use crate::cell::living;
use crate::convert::{Native, items, to_script, value_of};
use crate::declare::BidHandle;
use gai_core::{
    Audience, Bid, Cell, CellType, Claim, Cooldown, Derived, Event, Global, Input, Internal, Key,
    Link, Message, Meter, Output, Question, SpawnRequest,
};
use mlua::{Lua, Result, Value};
use std::any::{Any, TypeId};
use std::hash::Hash;
use std::time::Duration;

/// The methods that every key has, and with `on_cell`, those of every value that a cell holds.
macro_rules! basics {
    ($role:literal) => {
        fn name(&self) -> &'static str {
            Key::name(*self)
        }

        fn role(&self) -> &'static str {
            $role
        }
    };
    ($role:literal, on_cell) => {
        basics!($role);

        fn is_on(&self, cell: &Cell) -> bool {
            cell.try_get(*self).is_some()
        }

        fn time_left(&self, cell: &Cell) -> Result<Option<Duration>> {
            Ok(cell.time_left(*self))
        }
    };
    ($role:literal, plain) => {
        basics!($role, on_cell);

        #[inline]
        fn read(&self, lua: &Lua, cell: &Cell) -> Result<Value> {
            to_script(lua, cell.get_ref(*self))
        }
    };
}

macro_rules! stored {
    () => {
        fn first_value<'a>(
            &self,
            lua: &Lua,
            spawn: SpawnRequest<'a>,
            value: &Value,
        ) -> Result<SpawnRequest<'a>> {
            Ok(spawn.with(*self, value_of(lua, Key::name(*self), value)?))
        }

        fn position(&self) -> Result<&dyn Position> {
            position::of(self)
                .map_or_else(|| cannot(self, "be used as a position, as it holds none"), Ok)
        }
    };
}

impl<T: gai_core::Value> Slot for Input<T> {
    basics!("an input", plain);
    stored!();

    fn declare(&self, lua: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        match call {
            Declare::Input(default) => value(*self, on, value_of(lua, Slot::name(self), &default)?),
            Declare::WakeOn => wake_on(*self, on),
            _ => not_so(self),
        }
    }
}

impl<T: gai_core::Value> Slot for Internal<T> {
    basics!("an internal value", on_cell);
    stored!();

    fn declare(&self, lua: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        match call {
            Declare::Internal(default) => {
                value(*self, on, value_of(lua, Slot::name(self), &default)?)
            }
            Declare::Update(function) => update(*self, on, function),
            Declare::WakeOn => wake_on(*self, on),
            Declare::Merge(way) => merge(self, &way),
            _ => not_so(self),
        }
    }

    #[inline]
    fn read(&self, lua: &Lua, cell: &Cell) -> Result<Value> {
        let value = cell.get_ref(*self);
        match (
            (value as &dyn Any).downcast_ref::<Meter>(),
            (value as &dyn Any).downcast_ref::<Cooldown>(),
        ) {
            (Some(meter), _) => meter.level(cell).to_script(lua),
            (_, Some(cooldown)) => cooldown.is_ready(cell).to_script(lua),
            _ => to_script(lua, value),
        }
    }

    fn write(
        &self,
        lua: &Lua,
        cell: &Cell,
        to: To,
        value: &Value,
        time: Option<Duration>,
    ) -> Result<()> {
        write(*self, lua, cell, to, value, time)
    }

    fn cooldown(&self) -> Result<Internal<Cooldown>> {
        holding(self).map_or_else(|| cannot(self, "be used as a cooldown"), Ok)
    }

    fn meter(&self) -> Result<Internal<Meter>> {
        holding(self).map_or_else(|| cannot(self, "be used as a meter"), Ok)
    }
}

impl Slot for Link {
    basics!("a link", on_cell);

    fn declare(&self, _: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        match call {
            Declare::Link => value(*self, on, None),
            Declare::Update(function) => update(*self, on, function),
            Declare::WakeOn => wake_on(*self, on),
            _ => not_so(self),
        }
    }

    fn read(&self, _: &Lua, cell: &Cell) -> Result<Value> {
        cell.get(*self).map_or(Ok(Value::Nil), living)
    }

    fn write(
        &self,
        lua: &Lua,
        cell: &Cell,
        to: To,
        value: &Value,
        time: Option<Duration>,
    ) -> Result<()> {
        write(*self, lua, cell, to, value, time)
    }

    fn first_value<'a>(
        &self,
        lua: &Lua,
        spawn: SpawnRequest<'a>,
        value: &Value,
    ) -> Result<SpawnRequest<'a>> {
        Ok(spawn.with(*self, value_of(lua, Slot::name(self), value)?))
    }

    fn link(&self) -> Result<Link> {
        Ok(*self)
    }
}

impl<T: gai_core::Value + Default> Slot for Derived<T> {
    basics!("a derived value", plain);

    fn declare(&self, lua: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        define(*self, lua, on, call).unwrap_or_else(|| not_so(self))
    }
}

impl<T: gai_core::Value + Default> Slot for Output<T> {
    basics!("a result", plain);

    fn declare(&self, lua: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        define(*self, lua, on, call).unwrap_or_else(|| not_so(self))
    }
}

impl<T: gai_core::Value> Slot for Global<T> {
    basics!("a global");

    fn declare(&self, lua: &Lua, _: Vec<CellType>, call: Declare) -> Result<Declaration> {
        let (key, Declare::Global(value)) = (*self, call) else { return not_so(self) };
        let value: T = value_of(lua, key.name(), &value)?;
        declaration(move |rules| _ = rules.global(key, value.clone()))
    }

    fn read(&self, lua: &Lua, cell: &Cell) -> Result<Value> {
        to_script(lua, cell.global(*self))
    }
}

impl<T: gai_core::Value> Slot for Message<T> {
    basics!("a message", plain);

    fn declare(&self, _: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        let key = *self;
        match call {
            Declare::Message => declaration(move |rules| _ = rules.on(&on).message(key)),
            Declare::WakeOn => wake_on(key, on),
            _ => not_so(self),
        }
    }

    fn send(&self, lua: &Lua, cell: &Cell, to: Audience, message: &Value) -> Result<()> {
        // A list of messages could not hold a nil.
        let is_empty = message.is_nil() && TypeId::of::<T>() == TypeId::of::<Data>();
        let message = if is_empty { &Value::Boolean(true) } else { message };
        value_of(lua, Slot::name(self), message).map(|message| cell.send(to, *self, message))
    }
}

impl<T: gai_core::Value> Slot for Event<T> {
    basics!("an event");

    fn declare(&self, _: &Lua, _: Vec<CellType>, call: Declare) -> Result<Declaration> {
        let (key, Declare::Event) = (*self, call) else { return not_so(self) };
        declaration(move |rules| _ = rules.event(key))
    }

    fn emit(&self, lua: &Lua, cell: &Cell, event: &Value) -> Result<()> {
        value_of(lua, Slot::name(self), event).map(|event| cell.emit(*self, event))
    }
}

impl<Q: gai_core::Value, A: gai_core::Value> Slot for Question<Q, A> {
    basics!("a question", on_cell);

    fn declare(&self, _: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        let key = *self;
        match call {
            Declare::Question => declaration(move |rules| _ = rules.on(&on).question(key)),
            Declare::WakeOn => wake_on(key, on),
            _ => not_so(self),
        }
    }

    fn read(&self, lua: &Lua, cell: &Cell) -> Result<Value> {
        cell.get_ref(*self).as_ref().map_or(Ok(Value::Nil), |answer| to_script(lua, &answer.value))
    }

    fn ask(&self, lua: &Lua, cell: &Cell, question: &Value, every: Duration) -> Result<Reply> {
        let Some(answer) = cell.ask_every(*self, value_of(lua, Slot::name(self), question)?, every)
        else {
            return Ok(Default::default());
        };
        Ok((
            to_script(lua, &answer.value)?,
            to_script(lua, &answer.asked.question)?,
            Some(answer.asked.at.as_secs_f64()),
        ))
    }
}

impl<K: gai_core::Value + Eq + Hash> Slot for Claim<K> {
    basics!("a claim", plain);

    fn declare(&self, _: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        let key = *self;
        let bid = move |lua: &Lua, bid: &Value| match bid
            .as_userdata()
            .and_then(|bid| bid.borrow::<BidHandle>().ok())
        {
            Some(bid) => Ok(bid.of(value_of(lua, key.name(), &bid.what.to_script(lua)?)?)),
            None => value_of(lua, key.name(), bid).map(Bid::<K>::new),
        };
        match call {
            Declare::Capacity(capacity) => {
                declaration(move |rules| _ = rules.capacity(key, move |_| capacity))
            }
            Declare::Claim(function) => declaration(move |rules| {
                let function = function.clone();
                let bids = move |cell: &Cell| {
                    function.run(cell, |lua, bids| {
                        items(&bids)?.iter().map(|one| bid(lua, one)).collect::<Result<Vec<_>>>()
                    })
                };
                rules.on(&on).promise_pure().claim(key, bids);
            }),
            _ => not_so(self),
        }
    }
}
