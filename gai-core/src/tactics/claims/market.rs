//! Between a claim's columns and its matching.

use super::Bid;
use super::matching::{Matching, Want};
use crate::fault::catch_fault;
use crate::rules::ValueId;
use crate::store::{Column, PerCell, Place, Rows, State, Store};
use crate::time::{self, FOREVER, Nanos};
use crate::{CellId, FaultKind, Value};
use foldhash::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

type Capacity<K> = Arc<dyn Fn(&K) -> usize + Send + Sync>;

/// The values that make up one claim.
#[derive(Clone, Copy)]
pub(crate) struct Values {
    pub held: ValueId,
    pub bids: ValueId,
    pub barred: ValueId,
    pub lapsed: ValueId,
}

#[derive(Clone)]
pub(crate) struct MarketDef {
    pub values: Values,
    /// The last function that bids.
    pub after: Option<usize>,
    open: Arc<dyn Fn() -> Box<dyn Market> + Send + Sync>,
}

/// One claim, whose type it hides.
pub(crate) trait Market: Send + Sync {
    /// Takes note of rows whose cell, bids, bar or holding may have changed.
    fn notice(&mut self, table: usize, changed: &[Rows]);
    /// Takes in the bids and holdings of a restored state, as they are.
    fn adopt(&mut self, store: &mut Store);
    /// Settles who holds what, and returns whether anything was written.
    fn settle(&mut self, store: &mut Store) -> bool;
}

impl MarketDef {
    pub(super) fn new<K: Value + Eq + Hash>(values: Values) -> Self {
        Self { values, after: None, open: opener::<K>(values, Arc::new(|_| 1)) }
    }

    pub(super) fn set_capacity<K: Value + Eq + Hash>(&mut self, capacity: Capacity<K>) {
        self.open = opener(self.values, capacity);
    }

    pub fn open(&self) -> Box<dyn Market> {
        (self.open)()
    }

    pub fn watches(&self, value: ValueId) -> bool {
        let Values { held, bids, barred, .. } = self.values;
        [held, bids, barred].contains(&value)
    }
}

fn opener<K: Value + Eq + Hash>(
    values: Values,
    capacity: Capacity<K>,
) -> Arc<dyn Fn() -> Box<dyn Market> + Send + Sync> {
    Arc::new(move || {
        let lots = Lots {
            capacity: capacity.clone(),
            by_key: HashMap::default(),
            keys: Vec::new(),
            free: Vec::new(),
        };
        Box::new(Typed {
            values,
            lots,
            matching: Matching::default(),
            bidders: PerCell::default(),
            noticed: Vec::new(),
        })
    })
}

struct Typed<K> {
    values: Values,
    lots: Lots<K>,
    matching: Matching,
    /// For each row, the id under which the matching has it.
    bidders: PerCell<Option<CellId>>,
    noticed: Vec<Place>,
}

/// Numbers for the things that are bid for.
struct Lots<K> {
    capacity: Capacity<K>,
    by_key: HashMap<K, usize>,
    /// Each with how many want it.
    keys: Vec<(K, usize)>,
    free: Vec<usize>,
}

impl<K: Value + Eq + Hash> Market for Typed<K> {
    fn notice(&mut self, table: usize, changed: &[Rows]) {
        self.noticed
            .extend(changed.iter().flat_map(|rows| rows.iter()).map(|row| Place::new(table, row)));
    }

    fn adopt(&mut self, store: &mut Store) {
        let held = self.values.held;
        let has_claim =
            |cell: &CellId| store.state.tables[cell.place().table()].column(held).is_some();
        for cell in store.state.cells().filter(has_claim).collect::<Vec<_>>() {
            let (wants, lot) = self.wants(store, cell);
            if lot.is_none() && read::<Option<K>>(&store.state, held, cell.place()).is_some() {
                // The save was of other rules. The next round sorts this out.
                self.lots.release(&wants);
                self.noticed.push(cell.place());
            } else if !wants.is_empty() {
                *self.bidders.entry(cell.place()) = Some(cell);
                let lapsed = *read(&store.state, self.values.lapsed, cell.place());
                if !self.matching.reinstate(cell, wants.clone(), lot, lapsed) {
                    self.lots.release(&wants);
                    self.noticed.push(cell.place());
                }
            }
        }
        // The cells that were removed since the last round have left theirs.
        self.matching.doubt_every_seat();
    }

    fn settle(&mut self, store: &mut Store) -> bool {
        if self.noticed.is_empty() && self.matching.is_settled() {
            return false;
        }
        let mut noticed = std::mem::take(&mut self.noticed);
        noticed.sort_unstable();
        noticed.dedup();
        noticed.into_iter().for_each(|place| self.review(store, place));

        let (state, keys, held) = (&mut store.state, &self.lots.keys, self.values.held);
        self.matching.settle(|cell, want| {
            let key = want.map(|want| keys[want.lot].0.clone());
            if *read::<Option<K>>(state, held, cell.place()) != key {
                write(state, held, cell.place(), key, want.and_then(|want| want.lease));
            }
        });
        true
    }
}

impl<K: Value + Eq + Hash> Typed<K> {
    /// Brings the matching in line with one row. That changes nothing if it already is.
    fn review(&mut self, store: &mut Store, place: Place) {
        let Values { held, barred, lapsed, .. } = self.values;
        let cell = store.state.cell_at(place);
        if let Some(gone) =
            self.bidders.get(place).copied().flatten().filter(|&old| Some(old) != cell)
        {
            *self.bidders.entry(place) = None;
            self.withdraw(gone);
        }
        let Some(cell) = cell else { return };

        let holding = read::<Option<K>>(&store.state, held, place).clone();
        let old = self.matching.bidders.get(&cell);
        if let Some(expired) =
            old.and_then(|old| old.seat()).filter(|want| holding.is_none() && want.lease.is_some())
        {
            write(
                &mut store.state,
                barred,
                place,
                Some(self.lots.keys[expired.lot].0.clone()),
                expired.lease,
            );
            let iteration = store.state.iteration;
            write(&mut store.state, lapsed, place, iteration, None);
        }

        let ((wants, lot), state) = (self.wants(store, cell), &mut store.state);
        if self.matching.bidders.get(&cell).is_some_and(|old| old.wants == wants && old.held == lot)
        {
            return self.lots.release(&wants);
        }
        self.withdraw(cell);
        if !wants.is_empty() {
            *self.bidders.entry(place) = Some(cell);
            self.matching.enter(cell, wants, lot, *read(state, lapsed, place));
        } else if holding.is_some() {
            write(state, held, place, None::<K>, None);
        }
    }

    /// A cell's bids, which must later be released, and which of them it holds.
    fn wants(&mut self, store: &mut Store, cell: CellId) -> (Vec<Want>, Option<usize>) {
        let (Store { state, faults, .. }, Values { held, bids, barred, .. }) = (store, self.values);
        let mut seen: HashSet<&K> = read::<Option<K>>(state, barred, cell.place()).iter().collect();
        let name = state.schema.values[held].key.name;
        let mut fault = |cause| faults.report(FaultKind::Function, name, Some(cell), 1, || cause);
        let bids = read::<Vec<Bid<K>>>(state, bids, cell.place()).iter();
        let wants = bids.filter(|bid| seen.insert(&bid.what)).map(|bid| {
            let lot = self.lots.acquire(&bid.what, &mut self.matching, &mut fault);
            Want { lot, priority: bid.priority, lease: bid.lease }
        });
        let wants: Vec<_> = wants.collect();
        let holding = read::<Option<K>>(state, held, cell.place()).as_ref();
        let lot = holding.and_then(|key| self.lots.by_key.get(key).copied());
        let lot = lot.filter(|&lot| wants.iter().any(|want| want.lot == lot));
        (wants, lot)
    }

    fn withdraw(&mut self, cell: CellId) {
        if let Some(bidder) = self.matching.withdraw(cell) {
            self.lots.release(&bidder.wants);
        }
    }
}

impl<K: Value + Eq + Hash> Lots<K> {
    /// The number of `key`, with one more who wants it.
    fn acquire(&mut self, key: &K, matching: &mut Matching, fault: impl FnOnce(String)) -> usize {
        if let Some(&lot) = self.by_key.get(key) {
            self.keys[lot].1 += 1;
            return lot;
        }
        let lot = self.free.pop().unwrap_or(self.keys.len());
        if lot == self.keys.len() {
            self.keys.push((key.clone(), 1));
            matching.lots.push(Default::default());
        } else {
            self.keys[lot] = (key.clone(), 1);
        }
        self.by_key.insert(key.clone(), lot);
        let capacity = catch_fault(|| (self.capacity)(key));
        matching.lots[lot].capacity =
            capacity.map_err(|cause| fault(format!("its capacity {cause}"))).unwrap_or(0);
        lot
    }

    fn release(&mut self, wants: &[Want]) {
        for want in wants {
            let (key, wanted_by) = &mut self.keys[want.lot];
            *wanted_by -= 1;
            if *wanted_by == 0 {
                self.by_key.remove(key);
                self.free.push(want.lot);
            }
        }
    }
}

fn read<T: Value>(state: &State, value: ValueId, place: Place) -> &T {
    let rows = state.tables[place.table()].column(value).and_then(Column::rows);
    &rows.expect("a bidder has the claim's columns")[place.row()]
}

fn write<T: Value>(
    state: &mut State,
    value: ValueId,
    place: Place,
    new: T,
    lease: Option<Duration>,
) {
    let deadline: Nanos = lease.map_or(FOREVER, |lease| time::after(state.now, time::nanos(lease)));
    let table = &mut state.tables[place.table()];
    let column = table.column_index(value);
    table.columns[column].write(Rows::one(place.row()), &new, deadline);
}
