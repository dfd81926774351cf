//! Moves a handle's pending batch to other rules.

use super::batch::{Batch, Timed};
use crate::codec::{Encoder, Mode, Raw};
use crate::report::AdjustmentKind::{Converted, Dropped};
use crate::report::UNKNOWN;
use crate::rules::{Schema, SchemaMigration, Scope, ValueId};
use crate::store::type_of_table;
use crate::{FaultKind, LoadReport};

impl Batch {
    /// `source` is the schema that the batch was recorded under. Whatever is lost is a fault.
    pub fn migrate(&mut self, source: &Schema, migration: &SchemaMigration) {
        let mut report = LoadReport::default();
        self.migrate_logs(source, migration, &mut report);
        for (old, global) in std::mem::take(&mut self.globals) {
            let (old_def, schema) = (&source.values[old], &migration.schema);
            let converted =
                migration.map_value(Scope::Global, old_def.key.name).ok_or(UNKNOWN.into());
            let converted = converted.and_then(|value| {
                if schema.values[value].key.type_id == old_def.key.type_id {
                    return Ok((value, (global, None)));
                }
                let codecs = old_def.codec().zip(schema.values[value].codec());
                let (from, to) = codecs.ok_or("an opaque global cannot change its type")?;
                Raw::written(Encoder::new(Mode::Exact), |encoder| (from.encode)(&*global, encoder))
                    .and_then(|raw| Ok((value, (to.decode)(&raw)?)))
                    .map_err(|error| error.to_string())
            });
            let outcome = converted.map(|(value, (global, loss))| {
                self.globals.insert(value, global);
                loss
            });
            report_outcome(&mut report, old_def.key.name, outcome);
        }
        self.post = self.post.migrate(source, migration, &mut report);
        report.add_losses_to(&mut self.faults, FaultKind::Migration);
    }

    fn migrate_logs(
        &mut self,
        source: &Schema,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) {
        let schema = &*migration.schema;
        for (old, log) in std::mem::take(&mut self.logs).into_iter().enumerate() {
            let (Some(mut log), old_key) = (log, source.values[old].key) else { continue };
            // A pin must not become a timed write, nor a write a pin.
            let has_same_writer = |&value: &ValueId| {
                let role = schema.values[value].key.role;
                old_key.role.converts_to(role) && old_key.role.is_computed() == role.is_computed()
            };
            let targets = Vec::from_iter((0..schema.types.len()).map(|index| {
                migration.map_value(Scope::CellType(index), old_key.name).filter(has_same_writer)
            }));
            let mut distinct = Vec::from_iter(targets.iter().flatten().copied());
            distinct.sort_unstable();
            distinct.dedup();
            if let [value] = distinct[..]
                && schema.values[value].key.type_id == old_key.type_id
            {
                self.log(schema, value).append(&mut log);
                continue;
            }
            for (cell, edit) in log.drain_encoded() {
                let target = targets.get(type_of_table(cell.place().table())).copied().flatten();
                let outcome = match (target.map(|value| self.log(schema, value)), edit) {
                    (None, _) => Err(UNKNOWN.into()),
                    (Some(log), Timed::Deadline(deadline)) => {
                        log.push_deadline(cell, deadline);
                        Ok(None)
                    }
                    (Some(log), Timed::Set(raw, lifetime)) => raw
                        .and_then(|raw| log.push_encoded(cell, &raw, lifetime))
                        .map_err(|error| error.to_string()),
                };
                report_outcome(report, old_key.name, outcome);
            }
        }
    }
}

/// `outcome` is the cause of a failed conversion, or what a successful one lost.
fn report_outcome(report: &mut LoadReport, name: &str, outcome: Result<Option<String>, String>) {
    match outcome {
        Ok(None) => {}
        Ok(Some(loss)) => report.add(Converted, name, None, 1, loss),
        Err(cause) => report.add(Dropped, name, None, 1, cause),
    }
}
