//! Every name that a script may use, and what stands behind it.

use crate::error::{hint, refuse};
use crate::slot::Slot;
use foldhash::HashMap;
use gai_core::CellType;
use mlua::Result;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Names {
    slots: HashMap<Box<[u8]>, Arc<dyn Slot>>,
    /// Those that the script has given to `gai.on`.
    cell_types: Vec<CellType>,
}

impl Names {
    pub fn insert(&mut self, slot: Arc<dyn Slot>) {
        self.slots.insert(slot.name().as_bytes().into(), slot);
    }

    pub fn add_cell_type(&mut self, cell_type: CellType) -> CellType {
        if !self.cell_types.contains(&cell_type) {
            self.cell_types.push(cell_type);
        }
        cell_type
    }

    pub fn len(&self) -> usize {
        self.slots.len() + self.cell_types.len()
    }

    pub fn slots(&self) -> impl Iterator<Item = &Arc<dyn Slot>> {
        self.slots.values()
    }

    pub fn find(&self, name: &str) -> Option<&Arc<dyn Slot>> {
        self.slots.get(name.as_bytes())
    }

    /// `others` are further names that may have been meant.
    #[inline]
    pub fn get(&self, name: &[u8], others: &[&'static str]) -> Result<&Arc<dyn Slot>> {
        let known = || self.slots.values().map(|slot| slot.name()).chain(others.iter().copied());
        self.slots.get(name).map_or_else(|| unknown("no value is called", name, known()), Ok)
    }

    pub fn cell_type(&self, name: &str) -> Result<CellType> {
        let found = self.cell_types.iter().copied().find(|cell_type| cell_type.name() == name);
        let known = self.cell_types.iter().map(|cell_type| cell_type.name());
        found.map_or_else(
            || unknown("the script has no `gai.on` of the cell type", name.as_bytes(), known),
            Ok,
        )
    }
}

#[cold]
fn unknown<'a, T>(what: &str, name: &[u8], known: impl Iterator<Item = &'a str>) -> Result<T> {
    let name = String::from_utf8_lossy(&name[..name.len().min(128)]);
    refuse(format_args!("{what} `{name}`{}", hint(&name, known)))
}
