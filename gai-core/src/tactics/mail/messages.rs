//! Messages: from the game or a cell, to cells.

use super::{Parcel, queue};
use crate::rules::role::{self, Kind, Stored};
use crate::rules::{SchemaMigration, ValueId};
use crate::store::{Place, RowSet, Rows, State, Store};
use crate::tactics::Space;
use crate::write::list_of;
use crate::{Cell, CellId, CellRefs, Error, FaultKind, Group, Key, On, Point, Value};
use serde::{Deserialize, Serialize};

/// What a cell is told once: damage, a noise. It is declared with [`On::message`].
///
/// Its value is the list of what has arrived since the cell last thought, oldest first. Every
/// function of the cell's next think sees it, and then it is emptied.
pub type Message<T> = Key<Vec<T>, role::Message>;

/// Who gets a message. It converts from a [`CellId`] and from a [`Group`].
///
/// A group or a radius leaves out the sender, and the cells whose type lacks the message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audience(Who);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Who {
    Cell(CellId),
    Group(Group),
    RefsOf(CellId),
    Around { position: u64, centre: [f64; 3], radius: f64 },
}

impl Audience {
    /// The cells within `radius` of `centre`, by a position that was declared with
    /// [`Rules::spatial`](crate::Rules::spatial).
    pub fn around<P: Value + Point>(
        position: Key<P, impl Stored>,
        centre: P,
        radius: impl Into<f64>,
    ) -> Self {
        Self(Who::Around {
            position: position.hash,
            centre: centre.coordinates(),
            radius: radius.into(),
        })
    }
}

impl From<CellId> for Audience {
    fn from(cell: CellId) -> Self {
        Self(Who::Cell(cell))
    }
}

impl From<Group> for Audience {
    fn from(group: Group) -> Self {
        Self(Who::Group(group))
    }
}

/// The cells that a cell talks to, as [`Cell::refs`] gives them.
impl From<CellRefs<'_>> for Audience {
    fn from(refs: CellRefs<'_>) -> Self {
        Self(Who::RefsOf(refs.of.id()))
    }
}

impl On<'_> {
    /// Declares a message that these cells can get.
    pub fn message<T: Value>(self, key: Message<T>) -> Self {
        let value = self.rules.declare_value(key);
        self.rules.queue_of::<Letter<T>>(value);
        self.column(key, Vec::new())
    }
}

impl<'a> Cell<'a> {
    /// The messages that this cell has got since it last thought, oldest first.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// const DAMAGE: Message<u32> = Message::new("damage");
    /// const HEALTH: Internal<u32> = Internal::new("health");
    ///
    /// fn health(guard: &Cell) -> u32 {
    ///     guard.get(HEALTH).saturating_sub(guard.messages(DAMAGE).iter().sum())
    /// }
    /// ```
    #[inline]
    pub fn messages<T: Value>(&self, key: Message<T>) -> &'a [T] {
        self.get_ref::<Vec<T>>(key)
    }

    /// Sends a message from this cell: to an id, a [`Group`], its own [`refs`](Self::refs) or an
    /// [`Audience::around`] a point. Like a write, it lands at the commit and repeats the run.
    pub fn send<T: Value>(&self, to: impl Into<Audience>, key: Message<T>, message: T) {
        self.post(key, Letter { to: to.into(), from: Some(self.id()), message });
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Letter<T> {
    pub to: Audience,
    pub from: Option<CellId>,
    pub message: T,
}

impl<T: Value> Parcel for Letter<T> {
    fn get_cell(&self) -> Option<CellId> {
        if let Who::Cell(cell) = self.to.0 { Some(cell) } else { None }
    }

    fn migrate(&mut self, migration: &SchemaMigration) {
        if let Who::Around { position, .. } = &mut self.to.0 {
            *position = migration.map_position_hash(*position);
        }
    }

    fn receivers(&self, store: &Store, value: ValueId) -> Vec<Place> {
        self.readers(store, value).unwrap_or_default()
    }

    fn deliver(self, store: &mut Store, value: ValueId) {
        let readers = self.readers(store, value).unwrap_or_else(|error| {
            let name = store.state.schema.values[value].key.name;
            store.faults.report(FaultKind::Write, name, self.from, 1, || error.to_string());
            Vec::new()
        });
        let Store { state, unread, faults, .. } = store;
        for place in readers {
            let table = &mut state.tables[place.table()];
            let (index, words, rows) =
                (table.column_index(value), table.words(), Rows::one(place.row()));
            let Some(column) = table.columns.get_mut(index) else { continue };
            let inbox =
                &mut column.rows_mut::<Vec<T>>().expect("the type was checked")[place.row()];
            if inbox.len() >= state.schema.queue_limit {
                queue::overflow(value, 1, &state.schema, faults);
                continue;
            }
            inbox.push(self.message.clone());
            column.written.add(rows);
            unread.add(place.table(), index, words, rows);
        }
    }
}

impl<T> Letter<T> {
    fn readers(&self, store: &Store, value: ValueId) -> Result<Vec<Place>, Error> {
        let Store { state, refs, spaces, .. } = store;
        let but =
            |cell: Option<CellId>| move |place: &Place| Some(*place) != cell.map(CellId::place);
        Ok(match self.to.0 {
            Who::Cell(cell) => match state.table_of(cell).map(|table| table.column(value)) {
                Some(None) => return Err(state.schema.lacks(cell.place().table(), value)),
                found => found.map(|_| cell.place()).into_iter().collect(),
            },
            Who::Group(group) => {
                let members =
                    refs.slot_of(group).into_iter().flat_map(|slot| refs.members(slot).places());
                members.filter(but(self.from)).collect()
            }
            Who::RefsOf(cell) if !state.contains(cell) => Vec::new(),
            Who::RefsOf(cell) => match refs.group_of(cell.place()) {
                Some(group) => refs.members(group).places().filter(but(Some(cell))).collect(),
                None => {
                    list_of(&state.tables, cell.place()).iter().map(|cell| cell.place()).collect()
                }
            },
            Who::Around { position, centre, radius } => {
                let around = Space::find(spaces, state, position)?.within(centre, radius);
                around.into_iter().filter(but(self.from)).collect()
            }
        })
    }
}

/// The inboxes that are not empty.
pub(crate) struct Unread(Vec<Inboxes>);

/// Those of one message in one table.
pub(crate) struct Inboxes {
    table: usize,
    pub column: usize,
    pub rows: RowSet,
}

impl Unread {
    pub fn new(state: &State) -> Self {
        let all = state.tables.iter().enumerate().flat_map(|(table, of)| {
            let columns =
                (0..of.columns.len()).filter(|&column| of.columns[column].role == Kind::Message);
            columns.map(move |column| Inboxes { table, column, rows: RowSet::default() })
        });
        Self(all.collect())
    }

    pub fn rebuild(&mut self, state: &State) {
        for Inboxes { table, column, rows } in &mut self.0 {
            *rows = state.tables[*table].rows_with_news(*column);
        }
    }

    pub fn of_table(&self, table: usize) -> impl Iterator<Item = &Inboxes> {
        self.0.iter().filter(move |inboxes| inboxes.table == table)
    }

    fn add(&mut self, table: usize, column: usize, words: usize, rows: Rows) {
        let index =
            self.0.partition_point(|inboxes| (inboxes.table, inboxes.column) < (table, column));
        self.0[index].rows.grow(words);
        self.0[index].rows.add(rows);
    }

    /// Forgets rows whose cell is gone.
    pub fn forget(&mut self, table: usize, rows: Rows) {
        self.0
            .iter_mut()
            .filter(|inboxes| inboxes.table == table)
            .for_each(|inboxes| _ = inboxes.rows.take(rows));
    }

    /// Empties the inboxes of the cells that have just thought: all of a table, or those `due`.
    #[inline]
    pub fn discard<'a>(
        &mut self,
        state: &mut State,
        due: impl Fn(usize) -> Option<&'a RowSet>,
    ) -> bool {
        let mut any = false;
        for Inboxes { table, column, rows } in
            self.0.iter_mut().filter(|inboxes| !inboxes.rows.is_empty())
        {
            let column = &mut state.tables[*table].columns[*column];
            match due(*table) {
                None => rows.drain(|rows| column.reset(rows)),
                Some(due) => due.iter().for_each(|due| column.reset(rows.take(due))),
            }
            any = true;
        }
        any
    }
}
