//! Where cells live: columns, bit sets, ids, links and deadlines.

mod bits;
mod by_name;
mod cell_set;
mod column;
mod copy;
mod deadlines;
mod dormant;
mod erased;
mod global;
mod id;
mod id_pool;
mod links;
mod refs;
mod state;
mod table;
mod walk;

pub use id::CellId;
pub use refs::{Group, Refs};
pub use state::{FunctionStats, State};

pub(crate) use bits::{RowSet, Rows, ones};
pub(crate) use cell_set::{CellSet, PerCell, Places};
pub(crate) use column::{Column, Typed, Values, put};
pub(crate) use deadlines::Deadlines;
pub(crate) use dormant::{Dormant, DormantColumn, DormantReference, DormantValues};
pub(crate) use erased::{AnySlice, Concrete, Erased, Lent, SLOTS, SlotTable, Slots};
pub(crate) use global::{GlobalCodec, One, SharedValue};
pub(crate) use id::{MAX_GENERATION, MAX_ROWS, MAX_TYPES, Place, Spawner, type_of_table};
pub(crate) use id_pool::IdPool;
pub(crate) use links::LinkIndex;
pub(crate) use refs::{GroupSlot, REFS, REFS_COLUMN, RefIndex};
pub(crate) use table::Table;

use crate::Faults;
use crate::rules::ValueId;
use crate::rules::role::Kind;
use crate::tactics::{Queues, Space, ToGame, Unread};

/// How long a list of pending work stays, after a burst such as the loading of a level.
pub(crate) const SCRATCH_KEPT: usize = 1024;

/// The [`State`], with the bookkeeping that only the engine needs.
pub(crate) struct Store {
    pub state: State,
    pub links: Vec<LinkIndex>,
    pub refs: RefIndex,
    pub spaces: Vec<Space>,
    pub unread: Unread,
    /// The game's messages and answers, which the next iteration delivers.
    pub from_game: Queues,
    pub to_game: ToGame,
    /// Each the index of a keyed question, and a cell whose askers changed in this iteration.
    pub subjects_to_prune: Vec<(usize, Place)>,
    pub faults: Faults,
    /// The globals that were replaced, and whose readers have yet to be woken.
    pub replaced_globals: Vec<ValueId>,
    pub cell_count: usize,
    pub cell_limit: usize,
    pub function_ids: IdPool,
    /// The removed cells that still hold their values.
    pub unburied: Vec<CellId>,
    /// The game's ids whose rows are free again, for whoever holds its [`IdPool`].
    pub freed: Vec<CellId>,
    /// The cells removed since the last iteration, leaving out those that no iteration has seen.
    pub removed: Vec<CellId>,
    pub dormant: Dormant,
}

impl Store {
    /// If the state has cells, [`rebuild_indexes`](Self::rebuild_indexes) must follow.
    pub fn new(state: State) -> Self {
        let values = state.schema.values.iter().enumerate();
        let links = values.filter(|(_, value)| value.key.role == Kind::Link);
        let links = links.map(|(value, _)| LinkIndex::new(value)).collect();
        Self {
            function_ids: IdPool::new(state.tables.len()),
            spaces: state.schema.spaces.iter().map(|&def| Space::new(def, &state)).collect(),
            unread: Unread::new(&state),
            from_game: Queues::default(),
            to_game: ToGame::default(),
            cell_count: state.cell_count(),
            cell_limit: state.schema.cell_limit,
            state,
            links,
            refs: RefIndex::default(),
            subjects_to_prune: Vec::new(),
            faults: Faults::default(),
            replaced_globals: Vec::new(),
            unburied: Vec::new(),
            freed: Vec::new(),
            removed: Vec::new(),
            dormant: Dormant::default(),
        }
    }

    pub fn link_index(&self, link: ValueId) -> &LinkIndex {
        self.links.iter().find(|index| index.value == link).expect("every link has an index")
    }

    /// Brings links and refs in line with what was written and removed. Afterwards, they all point
    /// to living cells.
    pub fn refresh_indexes(&mut self) {
        self.bury();
        for links in &mut self.links {
            links.refresh(&mut self.state.tables);
        }
        self.refs.refresh(&mut self.state.tables);
    }
}
