//! What a hot reload has dropped, kept until its declaration comes back.

use super::{Spawner, Store};
use crate::CellId;
use crate::codec::Raw;
use crate::time::Nanos;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Dormant {
    /// The cells of types that the rules lack. Their ids stay reserved.
    pub cells: BTreeSet<CellId>,
    pub values: Arc<DormantValues>,
}

/// Each list is oldest first. A name comes twice if it was dropped with two different types.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DormantValues {
    pub columns: Vec<DormantColumn>,
    pub globals: Vec<(String, Raw)>,
    pub references: Vec<DormantReference>,
    /// The renames that had been declared when a value of their old name became dormant, and so are
    /// not about that value.
    pub earlier_renames: BTreeSet<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DormantColumn {
    pub name: String,
    pub role: String,
    /// Cells of one table, each with its value and its deadline.
    pub rows: Vec<(CellId, Raw, Option<Nanos>)>,
}

/// A link or a list of refs of `cell`, as it was before one of its `targets` became dormant.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DormantReference {
    pub cell: CellId,
    pub name: String,
    pub targets: Vec<CellId>,
}

impl Store {
    /// Returns whether `cell` was dormant.
    #[cold]
    pub fn remove_dormant(&mut self, cell: CellId) -> bool {
        let was_dormant = self.dormant.cells.remove(&cell);
        match Spawner::of_table(cell.place().table()) {
            _ if !was_dormant => {}
            Spawner::Game => self.freed.push(cell),
            Spawner::Function => self.function_ids.release(std::iter::once(cell)),
        }
        was_dormant
    }
}
