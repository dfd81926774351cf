//! What functions write and request, held until the commit.

use super::landing::Planner;
use crate::CellId;
use crate::explain::{Author, Watch};
use crate::rules::ValueId;
use crate::store::{Concrete, Erased, Place, Spawner, Store};
use crate::tactics::Parcel;

/// One run of one function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Origin {
    pub function: usize,
    pub cell: Place,
}

pub(crate) struct SpawnOrder {
    pub origin: Origin,
    pub type_index: usize,
    pub first_values: Vec<FirstValue>,
}

type FirstValue = Box<dyn FnOnce(&mut Store, CellId) + Send + Sync>;

/// Everything in here is in the order of function, then writing cell, then call.
#[derive(Default)]
pub(crate) struct Effects {
    /// By value.
    outboxes: Vec<Option<Erased<dyn Outbox>>>,
    /// The values whose outbox may hold writes.
    used: Vec<ValueId>,
    pub spawns: Vec<SpawnOrder>,
    pub removals: Vec<(Origin, CellId)>,
    planner: Planner,
}

/// What runs have left under one key: writes, or parcels.
pub(crate) trait Outbox: Concrete + Send + Sync {
    fn is_empty(&self) -> bool;
    fn drop_last_run(&mut self, origin: Origin);
    /// Tells who reaches each of `cells`, which ascend.
    fn reach(
        &self,
        store: &Store,
        value: ValueId,
        cells: &[Place],
        reached: &mut dyn FnMut(Origin, Place),
    );
    /// Empties this onto the end of `earlier`.
    #[cfg(feature = "threads")]
    fn move_to(&mut self, earlier: &mut Effects, value: ValueId);
    /// Empties this into the store.
    fn commit(&mut self, store: &mut Store, value: ValueId, planner: &mut Planner);
}

impl Effects {
    /// The outbox of a value, which is about to be added to.
    pub fn outbox<O: Outbox + Default>(&mut self, value: ValueId) -> &mut O {
        if value >= self.outboxes.len() {
            self.outboxes.resize_with(value + 1, || None);
        }
        let outbox =
            self.outboxes[value].get_or_insert_with(|| Erased::new(Box::new(O::default())));
        let outbox = outbox.downcast_mut::<O>().expect("the type was checked");
        if outbox.is_empty() {
            self.used.push(value);
        }
        outbox
    }

    /// The same, if it is in use already, which also shows that `O` is the right type.
    #[inline(always)]
    pub fn open_outbox<O: Outbox>(&mut self, value: ValueId) -> Option<&mut O> {
        self.outboxes
            .get_mut(value)?
            .as_mut()?
            .downcast_mut::<O>()
            .filter(|outbox| !outbox.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.used.is_empty() && self.spawns.is_empty() && self.removals.is_empty()
    }

    /// Tells a watch who is about to write to its cells.
    pub fn name_authors(&self, store: &Store, watch: &mut Watch) {
        let (state, watched) = (&store.state, watch.places(&store.state));
        for (value, outbox) in self.outboxes.iter().enumerate() {
            let Some(outbox) = outbox else { continue };
            outbox.reach(store, value, &watched, &mut |Origin { function, cell }, place| {
                let function = state.schema.functions[function].name;
                watch.written(place, value, Author { cell: state.id_at(cell), function });
            });
        }
    }

    /// Forgets what the latest run asked for, because it failed.
    pub fn drop_last_run(&mut self, origin: Origin) {
        self.outboxes.iter_mut().flatten().for_each(|outbox| outbox.drop_last_run(origin));
        while self.spawns.pop_if(|spawn| spawn.origin == origin).is_some() {}
        while self.removals.pop_if(|(from, _)| *from == origin).is_some() {}
    }

    /// Empties `later` onto the end of these.
    #[cfg(feature = "threads")]
    pub fn append(&mut self, later: &mut Effects) {
        for value in later.used.drain(..) {
            later.outboxes[value].as_mut().expect("it was used").move_to(self, value);
        }
        self.spawns.append(&mut later.spawns);
        self.removals.append(&mut later.removals);
    }

    /// Lands the writes, then the removals, then the spawns.
    pub fn commit(&mut self, store: &mut Store) {
        self.used.sort_unstable();
        self.used.dedup();
        for value in self.used.drain(..) {
            self.outboxes[value].as_mut().expect("it was used").commit(
                store,
                value,
                &mut self.planner,
            );
        }
        for (_, cell) in self.removals.drain(..) {
            store.remove(cell);
        }
        if self.spawns.is_empty() {
            return;
        }
        // Taken before the removals' rows can be reused.
        let parents: Vec<_> =
            self.spawns.iter().map(|spawn| store.state.cell_at(spawn.origin.cell)).collect();
        store.bury();
        for (spawn, parent) in self.spawns.drain(..).zip(parents) {
            let name = store.state.schema.functions[spawn.origin.function].name;
            if store.admits(name, parent)
                && let Some(cell) =
                    store.function_ids.reserve(Spawner::Function.table(spawn.type_index))
            {
                store.spawn(cell);
                spawn.first_values.into_iter().for_each(|set| set(store, cell));
            }
        }
    }
}

impl<P: Parcel> Outbox for Vec<(Origin, P)> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        Vec::is_empty(self)
    }

    fn drop_last_run(&mut self, origin: Origin) {
        while self.pop_if(|(from, _)| *from == origin).is_some() {}
    }

    fn reach(
        &self,
        store: &Store,
        value: ValueId,
        cells: &[Place],
        reached: &mut dyn FnMut(Origin, Place),
    ) {
        for (origin, parcel) in self {
            let receivers = parcel.receivers(store, value).into_iter();
            receivers
                .filter(|place| cells.binary_search(place).is_ok())
                .for_each(|place| reached(*origin, place));
        }
    }

    #[cfg(feature = "threads")]
    fn move_to(&mut self, earlier: &mut Effects, value: ValueId) {
        earlier.outbox::<Self>(value).append(self);
    }

    fn commit(&mut self, store: &mut Store, value: ValueId, _: &mut Planner) {
        self.drain(..).for_each(|(_, parcel)| parcel.deliver(store, value));
    }
}
