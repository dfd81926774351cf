//! The slot of a keyed question.

use super::typed::wake_on;
use super::{Declaration, Declare, Reply, Slot, declaration, not_so};
use crate::convert::{to_script, value_of};
use gai_core::{Cell, CellType, KeyedQuestion};
use mlua::{Lua, Result, Value};
use std::time::Duration;

pub(crate) struct KeyedSlot<S, P, A>(pub KeyedQuestion<S, P, A>);

impl<S: gai_core::Value, P: gai_core::Value, A: gai_core::Value> Slot for KeyedSlot<S, P, A> {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn role(&self) -> &'static str {
        "a keyed question"
    }

    fn declare(&self, _: &Lua, on: Vec<CellType>, call: Declare) -> Result<Declaration> {
        let key = self.0;
        match call {
            Declare::KeyedQuestion => {
                declaration(move |rules| _ = rules.on(&on).keyed_question(key))
            }
            Declare::WakeOn => wake_on(key, on),
            _ => not_so(self),
        }
    }

    fn ask_about(
        &self,
        lua: &Lua,
        cell: &Cell,
        [subject, payload]: [&Value; 2],
        interval: Duration,
    ) -> Result<Reply> {
        let (subject, payload) =
            (value_of(lua, self.name(), subject)?, value_of(lua, self.name(), payload)?);
        let Some(answer) = cell.ask_about_every(self.0, subject, payload, interval) else {
            return Ok(Reply::default());
        };
        Ok((
            to_script(lua, &answer.value)?,
            to_script(lua, &answer.asked.question.payload)?,
            Some(answer.asked.at.as_secs_f64()),
        ))
    }
}
