//! The checked form of the rules, which an engine and its snapshots share.

use super::key::{CellType, Key, Signature};
use super::migration::Renames;
use super::role::{Kind, Role};
use crate::eval::Body;
use crate::store::{Erased, GlobalCodec, SharedValue, Values, type_of_table};
use crate::tactics::{MarketDef, QuestionDef, ReadQueue, SpaceDef};
use crate::write::Log;
use crate::{CellId, Error, ErrorKind};
use foldhash::HashMap;
use std::any::{Any, TypeId};
use std::sync::Arc;

/// The end of the name under which a value's deadline goes.
pub(crate) const TIMESTAMP: &str = "$timestamp";

/// A value's place in [`Schema::values`].
pub(crate) type ValueId = usize;

#[derive(Clone, Default)]
pub(crate) struct Schema {
    pub values: Vec<ValueDef>,
    pub types: Vec<TypeDef>,
    /// In the order in which they run.
    pub functions: Vec<FunctionDef>,
    pub by_hash: HashIndex,
    pub spaces: Vec<SpaceDef>,
    pub markets: Vec<MarketDef>,
    pub questions: Vec<QuestionDef>,
    /// Each an old name and today's.
    pub renamed_values: Vec<(&'static str, &'static str)>,
    pub renamed_types: Vec<(&'static str, &'static str)>,
    /// The renames that an engine's changes of rules have applied, up to this schema.
    pub rename_history: Vec<Arc<Renames>>,
    /// The renames of values that this engine's earlier rules declared.
    pub past_renames: Vec<(&'static str, &'static str)>,
    pub cell_limit: usize,
    /// How many events, messages or answers of one key may wait in one place.
    pub queue_limit: usize,
}

#[derive(Clone)]
pub(crate) struct ValueDef {
    pub key: Signature,
    pub home: Home,
    /// A `Merge<T>`.
    pub merge: Option<Arc<dyn Any + Send + Sync>>,
    /// For an event, a message or a question.
    pub read_queue: Option<ReadQueue>,
}

impl ValueDef {
    /// `None` unless it is a global that is not opaque.
    pub fn codec(&self) -> Option<GlobalCodec> {
        if let Home::Engine { codec, .. } = self.home { codec } else { None }
    }

    /// The value that the rules declare for a global.
    pub fn get_initial(&self) -> Option<&Arc<dyn SharedValue>> {
        if let Home::Engine { initial, .. } = &self.home { Some(initial) } else { None }
    }

    /// An empty log of writes to it, which must be a value of cells.
    pub fn create_log(&self) -> Erased<dyn Log> {
        let Home::Cells { new_log } = self.home else {
            unreachable!("only the values of cells have a log")
        };
        new_log()
    }
}

/// Where a value lives, with what it takes to handle it without knowing its type.
#[derive(Clone)]
pub(crate) enum Home {
    Cells {
        new_log: fn() -> Erased<dyn Log>,
    },
    Engine {
        initial: Arc<dyn SharedValue>,
        codec: Option<GlobalCodec>,
    },
    /// An event, which is only ever on its way to the game.
    Game,
}

#[derive(Clone)]
pub(crate) struct TypeDef {
    pub key: CellType,
    pub columns: Vec<ColumnDef>,
    pub by_value: HashMap<ValueId, usize>,
    /// The column of its cells' turns, if they have a think period.
    pub turns: Option<usize>,
    /// The values that make its cells think out of turn.
    pub wakers: Vec<ValueId>,
}

/// One value in one cell type.
#[derive(Clone)]
pub(crate) struct ColumnDef {
    pub value: ValueId,
    /// A column without rows that knows the default.
    pub empty: Arc<dyn Values>,
    /// The function that defines or updates it.
    pub function: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct FunctionDef {
    pub name: &'static str,
    /// Ascending.
    pub types: Vec<usize>,
    /// The value that takes its answers, unless it exists only for its writes.
    pub value: Option<ValueId>,
    pub every_iteration: bool,
    /// Whether it also runs for cells that do not think in this iteration.
    pub ignores_turns: bool,
    pub body: Arc<dyn Body>,
}

impl TypeDef {
    pub fn column_of(&self, value: ValueId) -> Option<usize> {
        self.by_value.get(&value).copied()
    }
}

impl Schema {
    /// Finds a key's value, and checks its role and its type.
    #[inline]
    pub fn find<T: 'static, R: Role>(&self, key: Key<T, R>) -> Result<ValueId, Error> {
        self.lookup(key).map_or_else(|| self.resolve_key::<T, R>(key.name()), Ok)
    }

    /// Like [`find`](Self::find), without the cost of an error message.
    #[inline]
    pub fn lookup<T: 'static, R: Role>(&self, key: Key<T, R>) -> Option<ValueId> {
        self.by_hash
            .get(key.hash)
            .filter(|&value| self.values[value].key.type_id == TypeId::of::<T>())
    }

    /// Takes the name alone, which keeps the caller from spelling out the whole key in memory.
    #[cold]
    #[inline(never)]
    fn resolve_key<T: 'static, R: Role>(&self, name: &'static str) -> Result<ValueId, Error> {
        self.resolve(&Key::<T, R>::new(name).signature())
    }

    /// Like [`find`](Self::find), off the hot path.
    #[cold]
    pub fn resolve(&self, key: &Signature) -> Result<ValueId, Error> {
        let value = self.by_hash.get(key.hash).map_or_else(|| self.value_named(key.name), Ok);
        let value = value.map_err(|error| error.with_hint(key.role.get_declaration_hint()))?;
        self.values[value].key.check_against(key).map(|()| value)
    }

    pub fn value_named(&self, name: &str) -> Result<ValueId, Error> {
        let names = || self.values.iter().map(|value| value.key.name);
        (names().position(|other| other == name))
            .ok_or_else(|| Error::unknown("no value is called", name, names()))
    }

    /// Finds the column that `name` means in a table, and whether it asks for the deadline.
    pub fn column_named(&self, table: usize, name: &str) -> Result<(usize, bool), Error> {
        let (name, deadline) = name.strip_suffix(TIMESTAMP).map_or((name, false), |of| (of, true));
        let def = self.type_of(table);
        let names = || def.columns.iter().map(|column| self.values[column.value].key.name);
        let unknown =
            || Error::unknown(&format!("`{}` cells have no value", def.key), name, names());
        Ok((names().position(|other| other == name).ok_or_else(unknown)?, deadline))
    }

    /// Finds a global that can travel as JSON.
    pub fn global_named(&self, name: &str) -> Result<(ValueId, GlobalCodec), Error> {
        let globals = || self.values.iter().enumerate().filter(|(_, v)| v.key.role == Kind::Global);
        match globals().find(|(_, value)| value.key.name == name) {
            Some((id, ValueDef { home: Home::Engine { codec: Some(codec), .. }, .. })) => {
                Ok((id, *codec))
            }
            Some(_) => Err(Error::new(
                ErrorKind::WrongType,
                format!("`{name}` is an opaque global, which has no JSON form"),
            )),
            None => {
                Err(Error::unknown("no global is called", name, globals().map(|(_, v)| v.key.name)))
            }
        }
    }

    #[inline]
    pub fn type_index(&self, key: CellType) -> Result<usize, Error> {
        self.types.iter().position(|def| def.key.hash == key.hash).ok_or_else(|| {
            let types = self.types.iter().filter(|def| !def.key.is_retired());
            let names = types.map(|def| def.key.name());
            Error::unknown("no cell type is called", key.name(), names)
                .with_hint("declare it with `rules.on(TYPE)`")
        })
    }

    /// The functions that run on a table, each with its number.
    pub fn functions_of(&self, table: usize) -> impl Iterator<Item = (usize, &FunctionDef)> {
        self.functions
            .iter()
            .enumerate()
            .filter(move |(_, def)| def.types.contains(&type_of_table(table)))
    }

    pub fn type_of(&self, table: usize) -> &TypeDef {
        &self.types[type_of_table(table)]
    }

    /// The type that an id names, whether or not its cell is alive.
    pub fn get_cell_type(&self, cell: CellId) -> Option<CellType> {
        Some(self.types.get(type_of_table(cell.place().table()))?.key)
    }

    pub fn has_table(&self, table: usize) -> bool {
        type_of_table(table) < self.types.len()
    }

    #[cold]
    pub fn lacks(&self, table: usize, value: ValueId) -> Error {
        let (cell_type, key) = (self.type_of(table).key, self.values[value].key);
        let message = format!("`{cell_type}` cells have no value `{}`", key.name);
        Error::new(ErrorKind::UnknownName, message).with_hint(key.role.get_declaration_hint())
    }
}

impl Signature {
    /// Checks that `used` agrees with this, the declared key.
    pub fn check_against(&self, used: &Signature) -> Result<(), Error> {
        let kind = match (self.role == used.role, self.type_id == used.type_id) {
            (true, true) => return Ok(()),
            (false, _) => ErrorKind::WrongRole,
            (true, false) => ErrorKind::WrongType,
        };
        Err(Error::new(kind, format!("`{}` is declared as {self} but used as {used}", self.name)))
    }
}

/// Values by the hash of their key. Constant keys come hashed, so this is one masked load.
#[derive(Clone, Default)]
pub(crate) struct HashIndex(Box<[(u64, ValueId)]>);

impl HashIndex {
    const VACANT: ValueId = ValueId::MAX;

    pub fn new(values: &[ValueDef]) -> Self {
        let size = (values.len() * 8).next_power_of_two();
        let mut entries = vec![(0, Self::VACANT); size];
        for (id, value) in values.iter().enumerate() {
            let mut at = value.key.hash as usize % size;
            while entries[at].1 != Self::VACANT {
                at = (at + 1) % size;
            }
            entries[at] = (value.key.hash, id);
        }
        Self(entries.into())
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<ValueId> {
        self.lookup().get(hash)
    }

    #[inline]
    pub fn lookup(&self) -> HashLookup<'_> {
        HashLookup(&self.0)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct HashLookup<'a>(&'a [(u64, ValueId)]);

impl HashLookup<'_> {
    #[inline]
    pub fn get(self, hash: u64) -> Option<ValueId> {
        let mut at = hash as usize;
        loop {
            match *self.0.get(at & self.0.len().wrapping_sub(1))? {
                (_, HashIndex::VACANT) => return None,
                (found, value) if found == hash => return Some(value),
                _ => at = at.wrapping_add(1),
            }
        }
    }
}
