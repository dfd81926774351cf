//! The names in a schema, as plain data. A save records them, so that a load knows which renames the
//! save has already been through.

use super::Schema;
use super::role::Kind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SchemaDescription {
    /// For each cell type, by its number, the names of its values. `None` if they are unknown.
    pub values: Vec<Option<BTreeSet<String>>>,
    pub globals: BTreeSet<String>,
    /// `None` if they are unknown.
    pub events: Option<BTreeSet<String>>,
    /// The renames that the rules declared, as old and new names. `None` if they are unknown.
    pub renamed_values: Option<Vec<(String, String)>>,
    pub renamed_types: Vec<(String, String)>,
}

impl Schema {
    /// Those of these rules and of the engine's earlier ones. Removing a rename does not undo it.
    pub fn list_all_renames(&self) -> Vec<(&'static str, &'static str)> {
        let renames = self.past_renames.iter().chain(&self.renamed_values).copied();
        BTreeSet::from_iter(renames).into_iter().collect()
    }

    pub fn describe(&self) -> SchemaDescription {
        let get_names = |role: Kind| {
            let values = self.values.iter().filter(|def| def.key.role == role);
            values.map(|def| def.key.name.to_owned()).collect()
        };
        let values = self.types.iter().map(|def| {
            let keys = def.columns.iter().map(|column| self.values[column.value].key);
            Some(keys.filter(|key| key.role != Kind::Part).map(|key| key.name.to_owned()).collect())
        });
        let to_owned = |renames: &[(&str, &str)]| {
            renames.iter().map(|&(old, new)| (old.to_owned(), new.to_owned())).collect()
        };
        SchemaDescription {
            values: values.collect(),
            globals: get_names(Kind::Global),
            events: Some(get_names(Kind::Event)),
            renamed_values: Some(to_owned(&self.list_all_renames())),
            renamed_types: to_owned(&self.renamed_types),
        }
    }
}
