//! Loads the globals. One that the game never set takes the value that the rules declare.

use super::form::{self, Named};
use super::load::Loader;
use crate::codec::{Encoder, Mode, Raw};
use crate::report::AdjustmentKind::{Converted, Defaulted, Dropped, Kept, Renamed, Restored};
use crate::report::{DORMANT, MISSING, UNKNOWN};
use crate::rules::role::Kind;
use crate::rules::{Scope, ValueId};
use crate::store::SharedValue;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl Loader<'_> {
    /// `default_globals` names those that the game never set; format 1 does not record it.
    pub fn load_globals(&mut self, saved: Named<Raw>, default_globals: Option<&BTreeSet<String>>) {
        let migration = self.migration;
        let mut by_new_name = BTreeMap::from_iter(
            saved.iter().map(|(name, raw)| (migration.map_name(Scope::Global, name), (name, raw))),
        );
        let values = migration.schema.values.iter().enumerate();
        for (value, def) in values.filter(|(_, def)| def.key.role == Kind::Global) {
            let name = def.key.name;
            if def.codec().is_none() && self.running.is_none() {
                self.report.add(Kept, name, None, 1, "an opaque global is not saved");
                continue;
            }
            let Some((old_name, raw)) = by_new_name.remove(name) else {
                if !self.restore_dormant_global(value) && def.codec().is_some() {
                    self.report.add(Defaulted, name, None, 1, MISSING);
                }
                continue;
            };
            if old_name != name {
                self.report.add(Renamed, name, None, 1, format_args!("it was `{old_name}`"));
            }
            if default_globals.is_some_and(|names| names.contains(old_name)) {
                if !self.restore_dormant_global(value)
                    && self.running.is_none()
                    && !self.is_declared_value(value, raw)
                {
                    let reason = "the game never set it, and the rules give it another value";
                    self.report.add(Defaulted, name, None, 1, reason);
                }
            } else if let Err(cause) = self.fill_global(value, old_name, raw) {
                if !self.restore_dormant_global(value) {
                    self.report.add(Defaulted, name, None, 1, cause);
                }
                self.make_global_dormant(old_name);
            } else if default_globals.is_none() && self.is_declared_value(value, raw) {
                self.contents.state.overridden_globals.remove(&value);
            }
        }
        for (name, _) in by_new_name.into_values() {
            self.make_global_dormant(name);
            self.report.add(Dropped, name, None, 1, UNKNOWN);
        }
    }

    fn is_declared_value(&self, value: ValueId, raw: &Raw) -> bool {
        let def = &self.migration.schema.values[value];
        def.codec().zip(def.get_initial()).is_some_and(|(codec, initial)| {
            (codec.decode)(raw).is_ok_and(|(saved, _)| (codec.equal)(&*saved, &**initial))
        })
    }

    fn fill_global(&mut self, value: ValueId, old_name: &str, raw: &Raw) -> Result<(), String> {
        let Some(state) = self.running.map(|running| &running.state) else {
            return self.decode_global(value, raw);
        };
        let old = state.schema.value_named(old_name).map_err(|error| error.to_string())?;
        if state.schema.values[old].key.type_id == self.migration.schema.values[value].key.type_id {
            self.set_global(value, state.globals[old].clone().expect("a global has a value"));
            return Ok(());
        }
        let encoded = state.encoded_global(old, Encoder::new(Mode::Exact));
        let encoded = encoded.ok_or("it was an opaque global of another type")?;
        self.decode_global(value, &encoded.map_err(|error| error.to_string())?)
    }

    fn decode_global(&mut self, value: ValueId, raw: &Raw) -> Result<(), String> {
        let def = &self.migration.schema.values[value];
        let codec = def.codec().ok_or("it is now an opaque global of another type")?;
        let (global, loss) = (codec.decode)(raw).map_err(|error| error.to_string())?;
        loss.inspect(|loss| self.report.add(Converted, def.key.name, None, 1, loss));
        self.set_global(value, global);
        Ok(())
    }

    fn set_global(&mut self, value: ValueId, global: Arc<dyn SharedValue>) {
        self.contents.state.globals[value] = Some(global);
        self.contents.state.overridden_globals.insert(value);
    }

    /// In a hot reload, keeps the global called `name` if the game has set it.
    fn make_global_dormant(&mut self, name: &str) {
        let Some(state) = self.running.map(|running| &running.state) else { return };
        self.record_earlier_renames(name);
        let value = state.schema.value_named(name).ok();
        let overridden = value.filter(|value| state.overridden_globals.contains(value));
        self.dormant
            .globals
            .extend(form::globals(state, overridden.into_iter()).unwrap_or_default());
    }

    fn restore_dormant_global(&mut self, value: ValueId) -> bool {
        let name = self.migration.schema.values[value].key.name;
        for index in (0..self.dormant.globals.len()).rev() {
            let (old_name, raw) = &self.dormant.globals[index];
            if self.is_dormant_name_of(Scope::Global, old_name, name)
                && self.decode_global(value, &raw.clone()).is_ok()
            {
                self.dormant.globals.remove(index);
                self.report.add(Restored, name, None, 1, DORMANT);
                return true;
            }
        }
        false
    }
}
