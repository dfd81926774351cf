//! Copying an engine in memory, and going back to the copy.

use super::{Save, bad_save, form};
use crate::eval::Rest;
use crate::rules::Schema;
use crate::store::{Dormant, IdPool, Store};
use crate::tactics::Queues;
use crate::time::Nanos;
use crate::{CellId, Engine, Error, State};
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// A copy of a whole engine, in memory, for rollback. It dereferences to the [`State`] that it
/// holds, is cheap to clone, and can be restored any number of times.
#[derive(Clone)]
pub struct Checkpoint(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    /// With the marks of what the game has done since the last iteration.
    pub state: State,
    /// Game time that a handle has added and no iteration has taken.
    pub pending_advance: Nanos,
    /// False if it was loaded from a save. The engine then keeps its own.
    pub has_opaque_globals: bool,
    /// In each, the ids that are out are those of living and unburied cells.
    pub game_ids: IdPool,
    pub function_ids: IdPool,
    pub unburied: Vec<CellId>,
    pub removed: Vec<CellId>,
    pub from_game: Queues,
    pub events: Queues,
    pub rests: Vec<Rest>,
    pub dormant: Dormant,
}

impl Checkpoint {
    /// The same by name, for a file. This takes longer than the copy did, and any thread can do it.
    ///
    /// # Errors
    ///
    /// If a value's `Serialize` fails.
    pub fn save(&self) -> Result<Save, Error> {
        form::write(&self.0).map(Save)
    }

    /// The rules of an engine that is to take this in: its own, with the cell types numbered as here.
    pub(crate) fn fit(&self, own: &Arc<Schema>) -> Result<Arc<Schema>, Error> {
        let schema = own.renumbered(
            self.schema.types.iter().map(|def| (def.key.name(), def.key.is_retired())),
        )?;
        if !schema.holds_the_same_as(&self.schema) {
            return Err(bad_save(
                "the checkpoint is of rules with other values or cell types; `save` and `load` go between those",
            ));
        }
        let (cells, limit) = (self.cell_count(), schema.cell_limit);
        if cells > limit {
            return Err(bad_save(format_args!(
                "it has {cells} cells, but the limit is {limit}; `Rules::cell_limit` sets it"
            )));
        }
        Ok(schema)
    }
}

impl Deref for Checkpoint {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0.state
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Checkpoint").field(&self.0.state).finish()
    }
}

/// Rolling back.
impl Engine {
    /// Copies everything that the engine holds, with the game's writes since the last step.
    pub fn checkpoint(&self) -> Checkpoint {
        let events = self.store.to_game.events.clone();
        self.checkpoint_with(self.game_ids.clone(), events, self.pending_advance)
    }

    /// For an engine whose runner holds its ids, its events and its clock.
    pub(crate) fn checkpoint_with(
        &self,
        mut game_ids: IdPool,
        events: Queues,
        pending_advance: Nanos,
    ) -> Checkpoint {
        let Store { state, function_ids, unburied, removed, from_game, dormant, .. } = &self.store;
        game_ids.release_unused(&state.tables, &dormant.cells);
        Checkpoint(Arc::new(Contents {
            state: state.copy(state.schema.clone()),
            pending_advance,
            has_opaque_globals: true,
            game_ids,
            function_ids: function_ids.clone(),
            unburied: unburied.clone(),
            removed: removed.clone(),
            from_game: from_game.clone(),
            events,
            rests: self.evaluator.rests(),
            dormant: dormant.clone(),
        }))
    }

    /// Goes back, or forward, to a checkpoint of this engine or of one with the same rules. With
    /// the same inputs, it then does exactly what the original did, and gives out the same ids.
    ///
    /// Until the end of the next step, [`changes`](Self::changes) lists every cell. Unanswered
    /// questions can be taken again, and the histories of watched cells start afresh. Opaque globals
    /// go back too.
    ///
    /// # Errors
    ///
    /// If the rules differ in their values or cell types. The engine is then as it was.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        self.restore_as(checkpoint, checkpoint.fit(&self.schema)?);
        Ok(())
    }

    /// `schema` is what [`Checkpoint::fit`] gave.
    pub(crate) fn restore_as(&mut self, checkpoint: &Checkpoint, schema: Arc<Schema>) {
        let from = &*checkpoint.0;
        let mut state = State { read_faults: self.read_faults.clone(), ..from.state.copy(schema) };
        if !from.has_opaque_globals {
            for value in self.iter_opaque_globals() {
                state.globals[value].clone_from(&self.globals[value]);
                state.overridden_globals.extend(self.overridden_globals.get(&value));
            }
        }
        let mut store = Store::new(state);
        store.dormant.clone_from(&from.dormant);
        store.faults = std::mem::take(&mut self.store.faults);
        store.function_ids.clone_from(&from.function_ids);
        store.unburied.clone_from(&from.unburied);
        store.removed.clone_from(&from.removed);
        store.from_game.clone_from(&from.from_game);
        store.to_game.events.clone_from(&from.events);
        store.rebuild_indexes();
        self.evaluator = self.evaluator.create_successor(&mut store, &from.rests);
        store.state.mark_all_changed();
        (self.store, self.game_ids) = (store, from.game_ids.clone());
        self.removed.clear();
        (self.was_restored, self.pending_advance) = (true, from.pending_advance);
        #[cfg(feature = "inspect")]
        self.tap.iter_mut().for_each(|tap| tap.forget_copies());
        if let Some(recorder) = &mut self.recorder {
            recorder.jump(&mut self.store, checkpoint);
        }
    }
}
