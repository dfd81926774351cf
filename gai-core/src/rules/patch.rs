//! Fitting rules to a save that other rules made.

use super::schema::{Schema, TypeDef};
use super::{CellType, Rules, intern};
use crate::store::MAX_TYPES;
use crate::{Error, ErrorKind};
use std::sync::Arc;

/// Renames, so that old saves still load.
impl Rules {
    /// Says that the value, global or event `new`, a key or a name, used to be called `old`. It
    /// applies to each cell type that has `new`, if the save has `old` and not `new` there, and was
    /// made before this declaration. After a second rename, declare both old names.
    pub fn renamed(&mut self, old: &str, new: impl AsRef<str>) -> &mut Self {
        self.schema.renamed_values.push((intern(old), intern(new.as_ref())));
        self
    }

    /// The same for a cell type.
    pub fn renamed_type(&mut self, old: &str, new: CellType) -> &mut Self {
        self.schema.renamed_types.push((intern(old), new.name()));
        self
    }
}

impl Schema {
    pub(super) fn check_renames(&self, problems: &mut Vec<String>) {
        let values = self.renamed_values.iter().map(|&(old, new)| (old, self.value_named(new)));
        let types =
            self.renamed_types.iter().map(|&(old, new)| (old, self.type_index(CellType::new(new))));
        problems.extend(
            values.chain(types).filter_map(|(old, new)| {
                Some(format!("`{old}` cannot be renamed: {}", new.err()?))
            }),
        );
    }

    /// These rules, with their cell types in the order of `names`, and any others after them. A name
    /// that they lack, or that comes with `true`, gets a retired type, which keeps its number taken.
    pub fn renumbered<'a>(
        self: &Arc<Self>,
        names: impl ExactSizeIterator<Item = (&'a str, bool)>,
    ) -> Result<Arc<Self>, Error> {
        let too_many = || {
            Error::new(
                ErrorKind::BadSave,
                format!("the save and the rules have more than {MAX_TYPES} cell types"),
            )
        };
        (names.len() <= MAX_TYPES).then_some(()).ok_or_else(too_many)?;
        let own = || (0..self.types.len()).filter(|&index| !self.types[index].key.is_retired());
        let find = |(name, is_retired): (&'a str, bool)| {
            own().find(|&index| !is_retired && self.types[index].key.name() == name).ok_or(name)
        };
        let mut order: Vec<_> = names.map(find).collect();
        order.extend(own().map(Ok).filter(|index| !order.contains(index)).collect::<Vec<_>>());
        (order.len() <= MAX_TYPES).then_some(()).ok_or_else(too_many)?;
        if order.iter().copied().eq((0..self.types.len()).map(Ok)) {
            return Ok(self.clone());
        }

        let types = order.iter().map(|old| {
            old.map_or_else(|name| self.retired_type(name), |old| Ok(self.types[old].clone()))
        });
        let mut schema = Self { types: types.collect::<Result<_, _>>()?, ..Self::clone(self) };
        for function in &mut schema.functions {
            function.types = (0..order.len())
                .filter(|&new| order[new].is_ok_and(|old| function.types.contains(&old)))
                .collect();
        }
        Ok(Arc::new(schema))
    }

    /// A type with nothing but refs, which every type has first.
    fn retired_type(&self, name: &str) -> Result<TypeDef, Error> {
        let none =
            || Error::new(ErrorKind::BadSave, "the save has cell types, but the rules have none");
        let refs = self.types.first().ok_or_else(none)?.columns[0].clone();
        let by_value = [(refs.value, 0)].into_iter().collect();
        Ok(TypeDef {
            key: CellType::named(name).retired(),
            columns: vec![refs],
            by_value,
            turns: None,
            wakers: Vec::new(),
        })
    }

    /// Whether a state of `other` has the same values in the same places.
    pub fn holds_the_same_as(&self, other: &Self) -> bool {
        let values = |schema: &Self| {
            schema.values.iter().map(|def| (def.key.hash, def.key.type_id)).collect::<Vec<_>>()
        };
        let columns = |def: &TypeDef| {
            (def.key, def.columns.iter().map(|column| column.value).collect::<Vec<_>>())
        };
        std::ptr::eq(self, other)
            || (values(self) == values(other)
                && self.types.iter().map(columns).eq(other.types.iter().map(columns)))
    }
}
