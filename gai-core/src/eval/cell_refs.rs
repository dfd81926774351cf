//! A cell's refs, group and linkers, as a function sees them.

use super::Cell;
use super::reads::{Salt, Source};
use crate::fault::misuse;
use crate::rules::role::Carried;
use crate::store::{Place, Places, REFS, Spawner, type_of_table};
use crate::time::FOREVER;
use crate::{CellId, Group, Key, Link, Refs, Value};
use std::time::Duration;

/// The cells that a cell talks to: its list, or the other members of its group.
#[derive(Clone, Copy, Debug)]
pub struct CellRefs<'a> {
    pub(crate) of: Cell<'a>,
}

impl<'a> CellRefs<'a> {
    /// The cells: a list's in its order, a group's in the order of their ids.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Cell<'a>> + Clone + use<'a> {
        let of = self.of;
        let places = match of.get_ref(REFS) {
            Refs::List(list) => Others::List(list.iter()),
            Refs::Group(_) => {
                let refs = &of.run.world.store.refs;
                let group = refs
                    .group_of(of.place)
                    .unwrap_or_else(|| misuse("its group is not yet indexed"));
                Others::Group { members: refs.members(group).places(), except: of.place }
            }
        };
        places.map(
            #[inline(always)]
            move |place| of.reach(place, Salt::REFS),
        )
    }

    /// Does [`Cell::set`] on each of them.
    #[inline(always)]
    pub fn set<T: Value>(&self, key: Key<T, impl Carried>, value: T) {
        self.of.write(true, key, value, FOREVER);
    }

    /// Does [`Cell::set_for_time`] on each of them. When many members of a group do this, the cost
    /// is that of the writers plus the members.
    #[inline(always)]
    pub fn set_for_time<T: Value>(&self, key: Key<T, impl Carried>, value: T, duration: Duration) {
        self.of.write(true, key, value, self.of.deadline_in(duration));
    }
}

#[derive(Clone)]
enum Others<'a> {
    List(std::slice::Iter<'a, CellId>),
    Group { members: Places<'a>, except: Place },
}

impl Iterator for Others<'_> {
    type Item = Place;

    #[inline(always)]
    fn next(&mut self) -> Option<Place> {
        match self {
            Self::List(list) => list.next().map(|cell| cell.place()),
            Self::Group { members, except } => members.find(|member| member != except),
        }
    }
}

impl<'a> Cell<'a> {
    /// The group that this cell is in.
    pub fn group(&self) -> Option<Group> {
        if let Refs::Group(group) = self.get_ref(REFS) { Some(*group) } else { None }
    }

    /// The cells whose `link` points to this one, in the order of their ids. Counting them is
    /// quicker than visiting them.
    pub fn linkers(&self, link: Link) -> impl Iterator<Item = Cell<'a>> + Clone + use<'a> {
        let link = self.run.value_of(link);
        self.depend_on(Source::Linkers(link));
        self.run.watch(self.place, self.reader);
        let linkers = self.store().link_index(link).linkers.get(self.place);
        let places = linkers.map(|cells| cells.places()).unwrap_or_default();
        let name = self.store().state.schema.values[link].key.name;
        self.note("linkers", || serde_json::json!({"by": name, "count": places.clone().count()}));
        Linkers { of: *self, places }
    }

    /// This cell and its refs, of the types that the function runs on: a whole group in the order
    /// of its ids, or this cell and then its list.
    pub(crate) fn with_refs(&self) -> impl Iterator<Item = Cell<'a>> {
        let (of, refs) = (*self, &self.store().refs);
        let types = &self.store().state.schema.functions[self.run.world.function].types;
        let tables = types.iter().flat_map(|&index| Spawner::BOTH.map(|by| by.table(index)));
        let listed = self.get_ref(REFS).list().iter().map(|cell| cell.place());
        let group = refs.group_of(self.place).map(|group| refs.members(group));
        let members = group
            .into_iter()
            .flat_map(move |group| tables.clone().flat_map(|table| group.places_in(table)));
        let others =
            members.chain(listed.filter(|place| types.contains(&type_of_table(place.table()))));
        group
            .is_none()
            .then_some(of)
            .into_iter()
            .chain(others.map(move |place| of.reach(place, Salt::REFS)))
    }
}

#[derive(Clone)]
struct Linkers<'a> {
    of: Cell<'a>,
    places: Places<'a>,
}

impl<'a> Iterator for Linkers<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        self.places.next().map(|place| self.of.reach_far(place))
    }

    fn count(self) -> usize {
        self.places.count()
    }
}
