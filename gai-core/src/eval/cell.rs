//! The cell that a function is given.

use super::reads::{Salt, Source};
use super::run::Run;
use super::{CellRefs, Random, SpawnRequest};
use crate::fault::misuse;
use crate::rules::role::{Carried, OnCell, Role};
use crate::store::{Place, SLOTS, Slots, Spawner};
use crate::tactics::Parcel;
use crate::time::{self, FOREVER, Nanos};
use crate::write::{Origin, Recipient, Writes};
use crate::{CellId, CellType, Global, Key, Link, Value, hash};
use serde_json::json;
use std::cell::Cell as Mutable;
use std::fmt;
use std::time::Duration;

/// A cell, as a function sees it: the one that the function runs for, or one that it has reached
/// from there.
///
/// The engine watches what is read through it, and runs the function again only when some of that
/// has changed. A key that is undeclared, of the wrong type, or defined by a later function ends
/// the run with a [fault](crate::FaultKind::Function).
// Nothing takes the address of one outside inlined code, so it lives in registers.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub(super) slots: &'a Slots,
    pub(super) used: &'a [Mutable<u64>; SLOTS],
    pub(super) run: &'a Run<'a>,
    /// The cell that the function runs for, and its bit in the current block.
    pub(super) reader: Place,
    pub(super) bit: u64,
    pub(super) place: Place,
    pub(super) salt: Salt,
}

/// Reading.
impl<'a> Cell<'a> {
    /// A value as it stands: this iteration's answer if its function came earlier, and otherwise
    /// what the last commit and the game left there.
    #[inline(always)]
    pub fn get<T: Value>(&self, key: Key<T, impl OnCell>) -> T {
        self.get_ref(key).clone()
    }

    /// Like [`get`](Self::get), without cloning.
    #[inline(always)]
    pub fn get_ref<T: Value>(&self, key: Key<T, impl OnCell>) -> &'a T {
        match self.read(key, self.place, self.salt) {
            Some(value) => value,
            None => self.run.lacks(key.afresh(), self.place),
        }
    }

    /// Like [`get`](Self::get), for a cell whose type may not have the value.
    #[inline(always)]
    pub fn try_get<T: Value>(&self, key: Key<T, impl OnCell>) -> Option<T> {
        self.read(key, self.place, self.salt).cloned()
    }

    /// A global's value.
    #[inline(always)]
    pub fn global<T: 'static>(&self, key: Global<T>) -> &'a T {
        self.read(key, Place(0), Salt::OWN).expect("every cell can read a global")
    }

    /// The cell that a link points to.
    #[inline(always)]
    pub fn follow(&self, link: Link) -> Option<Cell<'a>> {
        let target = self.get(link)?;
        Some(self.reach(target.place(), Salt::of_link(link.hash)))
    }

    /// The cells that this one talks to.
    #[inline(always)]
    pub fn refs(&self) -> CellRefs<'a> {
        CellRefs { of: *self }
    }

    /// Any living cell, by its id.
    #[inline]
    pub fn cell(&self, id: CellId) -> Option<Cell<'a>> {
        let exists = self.run.watch_existence(id, self.reader);
        exists.then_some(Cell { place: id.place(), salt: Salt::FAR, ..*self })
    }

    /// This cell's id.
    #[inline]
    pub fn id(&self) -> CellId {
        self.run.world.state.id_at(self.place)
    }

    /// This cell's type.
    #[inline]
    pub fn cell_type(&self) -> CellType {
        self.run.world.state.schema.type_of(self.place.table()).key
    }

    /// How many cells there are. The function runs again when one is spawned or removed.
    pub fn cell_count(&self) -> usize {
        self.count_cells(0..self.run.world.state.tables.len())
    }

    /// Like [`cell_count`](Self::cell_count), for one cell type.
    pub fn cell_count_of(&self, cell_type: CellType) -> usize {
        let schema = &self.run.world.state.schema;
        let type_index = schema.type_index(cell_type).unwrap_or_else(|error| misuse(error));
        self.count_cells(Spawner::Game.table(type_index)..Spawner::Game.table(type_index + 1))
    }

    fn count_cells(&self, tables: std::ops::Range<usize>) -> usize {
        tables
            .clone()
            .for_each(|table| self.run.depend_on(Source::Population { table }, self.reader));
        let count: usize = self.run.world.state.tables[tables].iter().map(|table| table.len).sum();
        self.note("cell_count", || count.into());
        count
    }

    #[inline(always)]
    fn read<T: 'static>(&self, key: Key<T, impl Role>, place: Place, salt: Salt) -> Option<&'a T> {
        let tag = salt.tag(key.hash);
        // Only the job's own table, or a global, is ever bound without a salt.
        let found = match salt {
            Salt::OWN => self.slots.get_from_start(tag, place.row() as u64),
            _ => self.slots.get(tag, place.0),
        };
        match found {
            Some(value) => {
                self.used[Slots::index(tag)].update(|used| used | self.bit);
                Some(value)
            }
            None => self.run.read(key.afresh(), self.reader, place, salt),
        }
    }

    /// The living cell at `place`, one `hop` from this one.
    #[inline(always)]
    pub(super) fn reach(&self, place: Place, hop: Salt) -> Cell<'a> {
        if self.salt == Salt::OWN {
            return Cell { place, salt: hop, ..*self };
        }
        self.reach_far(place)
    }
}

/// Time and chance. A run that uses any of these but [`reached`](Self::reached) and
/// [`stable_rng`](Self::stable_rng) is repeated in the next iteration.
impl Cell<'_> {
    /// Whether the game time is `moment` or later. If not, the function runs again when it is, and
    /// waiting costs no runs.
    #[inline]
    pub fn reached(&self, moment: Duration) -> bool {
        let moment = time::nanos(moment);
        let is_reached = self.run.world.state.now >= moment;
        self.note(
            "reached",
            || json!({"seconds": Duration::from_nanos(moment).as_secs_f64(), "yet": is_reached}),
        );
        if !is_reached {
            self.wake_at(moment);
        }
        is_reached
    }

    /// The game time, which is fixed for the whole iteration.
    #[inline]
    pub fn now(&self) -> Duration {
        self.run_again();
        let now = self.run.world.state.now();
        self.note("now", || now.as_secs_f64().into());
        now
    }

    /// The number of this iteration. The first is 1.
    #[inline]
    pub fn iteration(&self) -> u64 {
        self.run_again();
        self.note("iteration", || self.run.world.state.iteration.into());
        self.run.world.state.iteration
    }

    /// How long a value that was set for a time has left.
    #[inline]
    pub fn time_left<T: Value>(&self, key: Key<T, impl OnCell>) -> Option<Duration> {
        self.get_ref(key);
        let now = self.now();
        Some(self.run.world.state.deadline(self.id(), key)?.saturating_sub(now))
    }

    /// A random stream that depends on the engine's seed, the cell that the function runs for, the
    /// function's name and the iteration. Each further call in one run gives a further stream.
    #[inline]
    pub fn rng(&self) -> Random {
        let streams = &self.run.notes.streams;
        let count =
            streams.get().filter(|(cell, _)| *cell == self.reader).map_or(1, |(_, n)| n + 1);
        streams.set(Some((self.reader, count)));
        self.stream(count, self.iteration())
    }

    /// A random stream with `salt` in place of the iteration, for choices that should hold still:
    /// a personality, or a way to flank for as long as the target is the same.
    #[inline]
    pub fn stable_rng(&self, salt: u64) -> Random {
        self.stream(0, salt)
    }

    #[inline]
    fn stream(&self, count: u64, salt: u64) -> Random {
        self.note(if count == 0 { "stable_rng" } else { "rng" }, || "a random stream".into());
        let world = &self.run.world;
        let name = hash::name(world.state.schema.functions[world.function].name);
        let cell = world.state.id_at(self.reader).bits();
        Random::new([world.state.seed, cell, name, count, salt].into_iter().fold(0, hash::mix))
    }

    #[inline(always)]
    pub(super) fn run_again(&self) {
        self.run.notes.again.update(|again| again | self.bit);
    }
}

/// Writing. It all lands when the iteration commits, and functions see it from the next one on. A
/// run that does any of this is repeated in the next iteration.
impl<'a> Cell<'a> {
    /// Sets a value of this cell, and cancels its deadline.
    #[inline]
    pub fn set<T: Value>(&self, key: Key<T, impl Carried>, value: T) {
        self.write(false, key, value, FOREVER);
    }

    /// Sets a value of this cell, which returns to its default once more than `duration` of game
    /// time has passed. Doing it again renews the deadline.
    #[inline]
    pub fn set_for_time<T: Value>(&self, key: Key<T, impl Carried>, value: T, duration: Duration) {
        self.write(false, key, value, self.deadline_in(duration));
    }

    /// Asks for a new cell.
    #[inline]
    pub fn spawn(&self, cell_type: CellType) -> SpawnRequest<'a> {
        let schema = &self.run.world.state.schema;
        let type_index = schema.type_index(cell_type).unwrap_or_else(|error| misuse(error));
        self.run_again();
        SpawnRequest::new(self.run, self.origin(), type_index)
    }

    /// Ends the run with a [fault](crate::FaultKind::Function), as a panic would, but without
    /// running the panic hook.
    pub fn fail(&self, cause: impl fmt::Display) -> ! {
        misuse(cause)
    }

    /// Asks for this cell to be removed.
    #[inline]
    pub fn remove(&self) {
        self.run_again();
        self.run.notes.effects.borrow_mut().removals.push((self.origin(), self.id()));
    }

    #[inline(always)]
    pub(super) fn write<T: Value>(
        &self,
        through_refs: bool,
        key: Key<T, impl Carried>,
        value: T,
        deadline: Nanos,
    ) {
        let state = self.run.world.state;
        let id = self.run.by_hash.get(key.hash);
        if !through_refs
            && id.is_none_or(|id| state.tables[self.place.table()].column(id).is_none())
        {
            self.run.lacks(key.afresh(), self.place);
        }
        let to = Recipient { cell: (self.salt != Salt::OWN).then_some(self.place), through_refs };
        let effects = &mut *self.run.notes.effects.borrow_mut();
        let writes = match id.and_then(|id| effects.open_outbox::<Writes<T>>(id)) {
            Some(writes) => writes,
            None => self.run.start_writes(effects, key.afresh()),
        };
        writes.push(self.origin(), to, value, deadline);
        self.run_again();
    }

    /// Leaves a parcel for the commit to deliver.
    pub(crate) fn post<T: 'static>(&self, key: Key<T, impl Role>, parcel: impl Parcel) {
        let value = self.run.value_of(key);
        self.run_again();
        self.run.notes.effects.borrow_mut().outbox::<Vec<_>>(value).push((self.origin(), parcel));
    }

    #[inline(always)]
    pub(super) fn deadline_in(&self, duration: Duration) -> Nanos {
        time::after(self.run.now, time::nanos(duration))
    }

    #[inline(always)]
    pub(super) fn origin(&self) -> Origin {
        Origin { function: self.run.world.function, cell: self.reader }
    }
}

impl fmt::Debug for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.cell_type(), self.id())
    }
}
