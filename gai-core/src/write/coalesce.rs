//! Recording batches on the game's threads, and keeping them small while they wait.

use super::Lifetime;
use super::batch::{Batch, Edits, Log, Timed, weight};
use crate::rules::role::Role;
use crate::rules::{Schema, ValueId};
use crate::store::{Erased, IdPool, PerCell, Spawner};
use crate::tactics::Parcel;
use crate::time::FOREVER;
use crate::{CellId, Error, FaultKind, Key, Value};
use foldhash::{HashMap, HashSet};

/// A batch is not coalesced before it has grown by this weight.
const SLACK: usize = 1 << 14;
/// The same for one that an iteration is about to take, for which it would only cost the game time.
const SLACK_IF_DUE: usize = 1 << 21;

impl Batch {
    #[inline]
    pub fn set<T: Value>(
        &mut self,
        schema: &Schema,
        key: Key<T, impl Role>,
        writes: impl IntoIterator<Item = (CellId, T)>,
        lifetime: Lifetime,
    ) {
        let Some(value) = self.find(schema, key) else { return };
        let log = self.log(schema, value).downcast_mut::<Edits<T>>().expect("the type was checked");
        let (before, after) = (log.sets.len() + log.timed.len(), log.sets.len());
        match lifetime {
            Lifetime::FOREVER => log.sets.extend(writes.into_iter()),
            _ => log.timed.extend(
                writes.into_iter().map(|(cell, new)| (after, cell, Timed::Set(new, lifetime))),
            ),
        }
        self.weight += (log.sets.len() + log.timed.len() - before) * weight::<T>();
    }

    /// The logs of some values, unless one is missing or comes twice.
    #[inline]
    pub(super) fn distinct_logs<const N: usize>(
        &mut self,
        schema: &Schema,
        values: [Option<ValueId>; N],
    ) -> Option<[&mut Erased<dyn Log>; N]> {
        values.into_iter().flatten().for_each(|value| _ = self.log(schema, value));
        let logs = self.logs.get_disjoint_mut(values.map(|value| value.unwrap_or(usize::MAX)));
        Some(logs.ok()?.map(|log| log.as_mut().expect("it was just made")))
    }

    pub fn cancel_deadline<T: 'static>(
        &mut self,
        schema: &Schema,
        cell: CellId,
        key: Key<T, impl Role>,
    ) {
        if let Some(value) = self.find(schema, key) {
            self.log(schema, value).push_deadline(cell, FOREVER);
            self.weight += weight::<T>();
        }
    }

    pub fn post<T: 'static>(
        &mut self,
        schema: &Schema,
        key: Key<T, impl Role>,
        parcel: impl Parcel,
    ) {
        if let Some(value) = self.find(schema, key) {
            self.post.push(value, parcel, schema, &mut self.faults);
        }
    }

    /// The value of a key, unless the key is a mistake.
    #[inline]
    pub fn find<T: 'static>(&mut self, schema: &Schema, key: Key<T, impl Role>) -> Option<ValueId> {
        schema.find(key).map_err(|error| self.refuse(FaultKind::Write, key.name(), &error)).ok()
    }

    #[cold]
    pub fn refuse(&mut self, kind: FaultKind, name: &'static str, error: &Error) {
        self.faults.report(kind, name, None, 1, || error.to_string());
    }

    /// Whether applying it would leave the state as it is.
    pub fn is_empty(&self) -> bool {
        self.weight == 0 && self.globals.is_empty() && self.post.is_empty()
    }

    /// Empties `later` onto the end of this batch.
    pub fn append(&mut self, schema: &Schema, later: &mut Batch) {
        self.spawns.append(&mut later.spawns);
        self.removals.append(&mut later.removals);
        for (value, log) in later.logs.iter_mut().enumerate() {
            if let Some(log) = log {
                self.log(schema, value).append(log);
            }
        }
        self.globals.append(&mut later.globals);
        self.faults.append(&mut later.faults);
        self.post.append(&mut later.post, schema, &mut self.faults);
        self.weight += std::mem::take(&mut later.weight);
    }

    /// Gives the memory of this empty batch to another of the same rules, if that has none. So a
    /// third set of logs only comes to be if the game hands one over while this one is applied.
    pub fn hand_memory_to(&mut self, other: &mut Batch) {
        if other.logs.is_empty() {
            std::mem::swap(&mut self.logs, &mut other.logs);
        }
    }

    /// Whether it has doubled since it was last coalesced. Recording only appends, and waiting for
    /// this keeps the cost of coalescing constant for each edit.
    #[inline]
    pub fn is_bloated(&self, is_due: bool) -> bool {
        self.weight > self.coalesced_weight * 2 + if is_due { SLACK_IF_DUE } else { SLACK }
    }

    /// Drops every edit that a later one undoes.
    pub fn coalesce(&mut self, game_ids: &mut IdPool) {
        let mut removed: HashSet<CellId> = self.removals.iter().copied().collect();
        let cancelled: Vec<_> = self.spawns.extract_if(.., |cell| removed.remove(cell)).collect();
        game_ids.release(cancelled.into_iter());
        self.removals.retain(|cell| removed.remove(cell) && may_live(game_ids, *cell));

        let writes = self.logs.iter_mut().flatten().map(|log| log.coalesce(game_ids));
        self.weight = self.spawns.len() + self.removals.len() + writes.sum::<usize>();
        self.coalesced_weight = self.weight;
    }
}

impl<T> Edits<T> {
    /// Keeps each cell's last write, and the last change of its deadline if that came later.
    pub(super) fn keep_latest(&mut self, game_ids: &IdPool) {
        let mut later = LaterEdits::default();
        let mut matters = |cell, reach| may_live(game_ids, cell) && later.raise(cell, reach);
        let (mut sets, mut timed) = (Vec::new(), Vec::new());
        // From the last edit to the first, counting for now the kept sets that come after each.
        loop {
            if let Some((_, cell, edit)) =
                self.timed.pop_if(|(after, ..)| *after >= self.sets.len())
            {
                if matters(
                    cell,
                    if matches!(edit, Timed::Deadline(_)) { Reach::Deadline } else { Reach::Value },
                ) {
                    timed.push((sets.len(), cell, edit));
                }
            } else if let Some(set) = self.sets.pop() {
                sets.extend(matters(set.0, Reach::Value).then_some(set));
            } else {
                break;
            }
        }
        self.timed.extend(
            timed.into_iter().rev().map(|(later, cell, edit)| (sets.len() - later, cell, edit)),
        );
        self.sets.extend(sets.into_iter().rev());
    }
}

/// How much of a value an edit replaces.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Reach {
    #[default]
    Nothing,
    Deadline,
    Value,
}

/// For each cell that may live, the most that an edit of it has replaced.
#[derive(Default)]
struct LaterEdits {
    /// Only one of the game's ids is out for a row, so these need no hashing.
    by_row: PerCell<Reach>,
    by_id: HashMap<CellId, Reach>,
}

impl LaterEdits {
    /// Returns whether `reach` is more than any before.
    #[inline]
    fn raise(&mut self, cell: CellId, reach: Reach) -> bool {
        let most = match Spawner::of_table(cell.place().table()) {
            Spawner::Game => self.by_row.entry(cell.place()),
            Spawner::Function => self.by_id.entry(cell).or_default(),
        };
        let is_more = reach > *most;
        if is_more {
            *most = reach;
        }
        is_more
    }
}

#[inline]
fn may_live(game_ids: &IdPool, cell: CellId) -> bool {
    Spawner::of_table(cell.place().table()) == Spawner::Function || game_ids.is_out(cell)
}
