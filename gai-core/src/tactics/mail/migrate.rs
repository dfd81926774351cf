//! Moves queues to other rules, from a save or from memory.

use super::queue::{Queue, Queues};
use crate::codec::{self, Raw};
use crate::report::AdjustmentKind::{Converted, Dropped, Renamed, Restored};
use crate::report::{DORMANT, UNKNOWN};
use crate::rules::role::Kind;
use crate::rules::{Schema, SchemaMigration, Scope, ValueId};
use crate::store::{Erased, type_of_table};
use crate::{CellId, LoadReport};
use serde::de::IgnoredAny;
use std::any::TypeId;
use std::collections::BTreeMap;

/// One queue of the source.
#[derive(Clone, Copy)]
enum Source<'a> {
    Encoded(&'a Raw),
    /// With the type of its key.
    Typed(&'a Erased<dyn Queue>, TypeId),
}

impl Source<'_> {
    fn encode(self) -> Result<Raw, codec::Error> {
        match self {
            Self::Encoded(raw) => Ok(raw.clone()),
            Self::Typed(queue, _) => queue.encode(),
        }
    }

    fn count_items(self) -> usize {
        match self {
            Self::Encoded(raw) => raw.decode::<Vec<IgnoredAny>>().map_or(1, |items| items.len()),
            Self::Typed(queue, _) => queue.len(),
        }
    }
}

impl Queues {
    /// Reads a save's events, and those that were dormant in it.
    pub fn decode_events(
        events: &BTreeMap<String, Raw>,
        dormant: &BTreeMap<String, Raw>,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) -> Self {
        let mut queues = Self::default();
        queues.restore_dormant(dormant, migration, report);
        for (name, raw) in events {
            queues.insert_migrated(name, true, Source::Encoded(raw), migration, report);
        }
        queues
    }

    /// Reads a save's messages and answers.
    pub fn decode_inbound(
        saved: &BTreeMap<String, Raw>,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) -> Self {
        let mut queues = Self::default();
        for (name, raw) in saved {
            queues.insert_migrated(name, false, Source::Encoded(raw), migration, report);
        }
        queues
    }

    /// Copies queues of the schema `source`. Events that the target lacks become dormant.
    pub fn migrate(
        &self,
        source: &Schema,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) -> Self {
        let mut queues = Self::default();
        queues.restore_dormant(&self.dormant, migration, report);
        for (&value, queue) in &self.by_value {
            let key = source.values[value].key;
            let (is_event, source) = (key.role == Kind::Event, Source::Typed(queue, key.type_id));
            if !queues.insert_migrated(key.name, is_event, source, migration, report)
                && is_event
                && let Ok(raw) = source.encode()
            {
                queues.add_dormant(key.name.into(), raw);
            }
        }
        queues
    }

    fn restore_dormant(
        &mut self,
        dormant: &BTreeMap<String, Raw>,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) {
        for (old_name, raw) in dormant {
            let renames = migration.schema.renamed_values.iter().filter(|(old, _)| old == old_name);
            let mut names = [&**old_name].into_iter().chain(renames.map(|&(_, new)| new));
            let source = Source::Encoded(raw);
            match names.find(|name| migration.map_value(Scope::Event, name).is_some()) {
                Some(name) => {
                    report.add(Restored, name, None, source.count_items(), DORMANT);
                    self.insert_migrated(name, true, source, migration, report);
                }
                None => self.add_dormant(old_name.clone(), raw.clone()),
            }
        }
    }

    /// Appends a queue to those that `name` maps to, and returns whether there are any. A message has
    /// several if it was renamed in only some cell types.
    fn insert_migrated(
        &mut self,
        name: &str,
        is_event: bool,
        source: Source,
        migration: &SchemaMigration,
        report: &mut LoadReport,
    ) -> bool {
        let values = &migration.schema.values;
        let mut targets = match is_event {
            true => migration.map_value(Scope::Event, name).into_iter().collect(),
            false => migration.map_value_in_any_type(name),
        };
        targets.retain(|&value| values[value].read_queue.is_some());
        for &value in &targets {
            let new_name = values[value].key.name;
            if is_event && new_name != name && source.count_items() > 0 {
                let reason = format_args!("it was `{name}`");
                report.add(Renamed, new_name, None, source.count_items(), reason);
            }
            let Some(mut queue) = convert(source, value, &migration.schema, report) else {
                continue;
            };
            let is_addressee = |cell: CellId| {
                let scope = Scope::CellType(type_of_table(cell.place().table()));
                targets.len() == 1 || migration.map_value(scope, name) == Some(value)
            };
            queue.migrate(migration, &is_addressee);
            match self.by_value.get_mut(&value) {
                Some(earlier) => _ = earlier.append(&mut queue, usize::MAX),
                None => _ = self.by_value.insert(value, queue),
            }
        }
        if targets.is_empty() {
            report.add(Dropped, name, None, source.count_items(), UNKNOWN);
        }
        !targets.is_empty()
    }
}

fn convert(
    source: Source,
    value: ValueId,
    schema: &Schema,
    report: &mut LoadReport,
) -> Option<Erased<dyn Queue>> {
    let (key, read) = (schema.values[value].key, schema.values[value].read_queue?);
    if let Source::Typed(queue, type_id) = source
        && type_id == key.type_id
    {
        return Some(queue.duplicate());
    }
    let (queue, conversion) = (source.encode().and_then(|raw| (read.0)(&raw)))
        .inspect_err(|error| report.add(Dropped, key.name, None, source.count_items(), error))
        .ok()?;
    if let Some((_, error)) = conversion.failures.first() {
        report.add(Dropped, key.name, None, conversion.failures.len(), error);
    }
    if let Some((count, loss)) = conversion.loss {
        report.add(Converted, key.name, None, count, loss);
    }
    Some(queue)
}
