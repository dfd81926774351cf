//! Finds misspelt cell types in scripts, which name them by strings that no compiler checks.

use super::Rules;
use crate::CellType;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(super) struct ScriptTypes {
    /// The location of the script declaration that is being added.
    current_location: Option<String>,
    /// For each cell type, where a script first named it; `None` once other code has named it.
    locations: BTreeMap<&'static str, Option<String>>,
}

impl Rules {
    /// Adds declarations on behalf of a script, at a `location` such as `guard.luau:3`. It is for
    /// adapters.
    ///
    /// If only scripts name a cell type, and that name is a near miss of another type's, it is
    /// taken for a typo and [`build`](Self::build) fails. A call of [`on`](Self::on) outside this
    /// method confirms the name.
    pub fn declare_from_script(
        &mut self,
        location: &str,
        declare: impl FnOnce(&mut Self),
    ) -> &mut Self {
        let outer_location = self.script_types.current_location.replace(location.into());
        declare(self);
        self.script_types.current_location = outer_location;
        self
    }
}

impl ScriptTypes {
    pub fn add(&mut self, cell_type: CellType) {
        let location = &self.current_location;
        let first = self.locations.entry(cell_type.name()).or_insert_with(|| location.clone());
        first.take_if(|_| location.is_none());
    }

    pub fn check_spelling(&self, problems: &mut Vec<String>) {
        for (name, location) in &self.locations {
            let Some(location) = location else { continue };
            let similar = self.locations.iter().find(|(other, other_location)| {
                *other != name && is_near_miss(name, other, other_location.is_none())
            });
            problems.extend(similar.map(|(other, _)| {
                format!(
                    "{location}: the game declares no cell type `{name}`; did you mean `{other}`? \
                     If not, declare it with `rules.on(TYPE)`, or with `gai.cellType` in the script"
                )
            }));
        }
    }
}

/// Scripts often have names such as `bat` and `rat`, so among their own only the case or the order
/// of two letters counts.
fn is_near_miss(name: &str, other: &str, is_other_confirmed: bool) -> bool {
    let max_distance = if is_other_confirmed && other.len() >= 8 { 2 } else { 1 };
    if name.len().abs_diff(other.len()) > max_distance {
        return false;
    }
    let (name, other) = (name.to_lowercase(), other.to_lowercase());
    let strip_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let distance = strsim::osa_distance(&name, &other);
    distance == 0
        || (distance <= max_distance
            && strip_digits(&name) != strip_digits(&other)
            && (is_other_confirmed || distance < strsim::levenshtein(&name, &other)))
}
