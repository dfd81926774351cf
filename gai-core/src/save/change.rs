//! Gives a running engine other rules, through the migration that a load uses.

use super::{Checkpoint, form, load};
use crate::rules::SchemaMigration;
use crate::store::Spawner;
use crate::{Engine, Error, LoadReport, Rules};

impl Engine {
    /// Takes other rules between iterations, for hot reloading. Cells keep their ids and values, as
    /// [`load`](Self::load) would give them back, and the report is the same. Providers, queued
    /// messages and untaken events follow renames and changes of type.
    ///
    /// What the new rules lack is kept dormant, and comes back with its declaration.
    ///
    /// The seed and the settings for threads, skipping and purity stay as they were.
    ///
    /// # Errors
    ///
    /// As for [`Rules::build`]. The old rules then go on.
    pub fn change_rules(&mut self, rules: &Rules) -> Result<LoadReport, Error> {
        let mut report = LoadReport::default();
        let migration =
            SchemaMigration::from_running(&self.schema, &rules.checked()?, &mut report)?;
        self.migrate(&migration, &self.checkpoint(), &mut report);
        Ok(report)
    }

    /// `current` is a checkpoint of this engine as it is.
    pub(crate) fn migrate(
        &mut self,
        migration: &SchemaMigration,
        current: &Checkpoint,
        report: &mut LoadReport,
    ) {
        let checkpoint = form::describe(&current.0, false)
            .and_then(|form| load::migrate(form, Some(&current.0), migration, report))
            .expect("an engine's own state is consistent");
        // A runner's own id pool has yet to hear of these.
        let mut freed = std::mem::take(&mut self.store.freed);
        freed.extend(self.store.unburied.iter().filter(|cell| {
            let table = cell.place().table();
            Spawner::of_table(table) == Spawner::Game
                && migration.schema.type_of(table).key.is_retired()
        }));
        if let Some(recorder) = &mut self.recorder {
            recorder.follow_change_of_rules(&mut self.store, &checkpoint);
        }
        self.restore_as(&checkpoint, migration.schema.clone());
        self.store.freed = freed;
    }
}
