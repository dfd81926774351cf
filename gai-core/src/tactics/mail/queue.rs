//! Queues of anything that can be delivered, up to a limit.

use crate::codec::{self, Conversion, Raw};
use crate::rules::{Rules, Schema, SchemaMigration, ValueId};
use crate::store::{Concrete, Erased, Place, Store};
use crate::{CellId, FaultKind, Faults, Value};
use std::collections::BTreeMap;

/// Something on its way, under the key of `value`.
pub(crate) trait Parcel: Value {
    fn deliver(self, store: &mut Store, value: ValueId);

    /// The one cell that it is addressed to, if it has one.
    fn get_cell(&self) -> Option<CellId> {
        None
    }

    /// Updates whatever refers to a key of the old schema.
    fn migrate(&mut self, _: &SchemaMigration) {}

    /// The cells whose `value` delivering it would change.
    fn receivers(&self, _: &Store, _value: ValueId) -> Vec<Place> {
        Vec::new()
    }
}

/// A queue, and what became of the items that it was decoded from.
type DecodedQueue = (Erased<dyn Queue>, Conversion);

/// Reads the queue of one key from a save.
#[derive(Clone, Copy)]
pub(crate) struct ReadQueue(pub(super) fn(&Raw) -> Result<DecodedQueue, codec::Error>);

impl Rules {
    /// Says what is queued under a value.
    pub(super) fn queue_of<P: Parcel>(&mut self, value: Option<ValueId>) {
        let read = ReadQueue(|raw| {
            let mut queue = Vec::<P>::new();
            let conversion = raw.convert_each(|_, item| queue.push(item))?;
            Ok((Erased::new(Box::new(queue)), conversion))
        });
        value.inspect(|&value| self.schema.values[value].read_queue = Some(read));
    }
}

#[derive(Default)]
pub(crate) struct Queues {
    /// A queue for each key that has been used.
    pub(super) by_value: BTreeMap<ValueId, Erased<dyn Queue>>,
    /// By name, the encoded queues of events that a hot reload has dropped.
    pub dormant: BTreeMap<String, Raw>,
}

/// The parcels of one key, whose type it hides.
pub(super) trait Queue: Concrete + Send + Sync {
    fn len(&self) -> usize;
    /// Empties `later` onto the end of this, and returns how many did not fit.
    fn append(&mut self, later: &mut Erased<dyn Queue>, limit: usize) -> usize;
    fn deliver(&mut self, store: &mut Store, value: ValueId);
    fn duplicate(&self) -> Erased<dyn Queue>;
    fn encode(&self) -> Result<Raw, codec::Error>;
    /// Migrates each parcel, and drops those that are addressed to a cell that fails `is_addressee`.
    fn migrate(&mut self, migration: &SchemaMigration, is_addressee: &dyn Fn(CellId) -> bool);
}

impl Clone for Queues {
    fn clone(&self) -> Self {
        let by_value = self.by_value.iter().map(|(&value, queue)| (value, queue.duplicate()));
        Self { by_value: by_value.collect(), dormant: self.dormant.clone() }
    }
}

impl<P: Parcel> Queue for Vec<P> {
    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn migrate(&mut self, migration: &SchemaMigration, is_addressee: &dyn Fn(CellId) -> bool) {
        self.retain(|parcel| parcel.get_cell().is_none_or(is_addressee));
        self.iter_mut().for_each(|parcel| parcel.migrate(migration));
    }

    fn append(&mut self, later: &mut Erased<dyn Queue>, limit: usize) -> usize {
        let later = later.downcast_mut::<Self>().expect("queues of one key");
        let dropped = later.drain(later.len().min(limit.saturating_sub(self.len()))..).count();
        Vec::append(self, later);
        dropped
    }

    fn deliver(&mut self, store: &mut Store, value: ValueId) {
        self.drain(..).for_each(|parcel| parcel.deliver(store, value));
    }

    fn duplicate(&self) -> Erased<dyn Queue> {
        Erased::new(Box::new(self.clone()))
    }

    fn encode(&self) -> Result<Raw, codec::Error> {
        Raw::of(self)
    }
}

impl Queues {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_value.is_empty()
    }

    pub fn push<P: Parcel>(
        &mut self,
        value: ValueId,
        parcel: P,
        schema: &Schema,
        faults: &mut Faults,
    ) {
        let queue =
            self.by_value.entry(value).or_insert_with(|| Erased::new(Box::new(Vec::<P>::new())));
        let queue = queue.downcast_mut::<Vec<P>>().expect("the type was checked");
        if queue.len() < schema.queue_limit {
            queue.push(parcel)
        } else {
            overflow(value, 1, schema, faults)
        }
    }

    pub fn take<P: Parcel>(&mut self, value: ValueId) -> Vec<P> {
        let mut queue = self.by_value.remove(&value);
        queue
            .as_mut()
            .and_then(|queue| queue.downcast_mut())
            .map(std::mem::take)
            .unwrap_or_default()
    }

    /// Empties `later` onto the end of these.
    pub fn append(&mut self, later: &mut Self, schema: &Schema, faults: &mut Faults) {
        while let Some((name, later)) = later.dormant.pop_first() {
            self.add_dormant(name, later);
        }
        while let Some((value, mut later)) = later.by_value.pop_first() {
            match self
                .by_value
                .get_mut(&value)
                .map(|queue| queue.append(&mut later, schema.queue_limit))
            {
                Some(0) => {}
                Some(dropped) => overflow(value, dropped, schema, faults),
                None => drop(self.by_value.insert(value, later)),
            }
        }
    }

    /// Appends an encoded queue to the dormant one called `name`.
    pub(super) fn add_dormant(&mut self, name: String, later: Raw) {
        let queues = self.dormant.remove(&name).into_iter().chain([later]);
        let items = queues.flat_map(|queue| queue.decode::<Vec<Raw>>().unwrap_or_default());
        self.dormant.extend(Raw::of(&Vec::from_iter(items)).map(|queue| (name, queue)));
    }

    #[cfg(feature = "runner")]
    pub fn count_items(&self) -> usize {
        self.by_value.values().map(|queue| queue.len()).sum()
    }

    pub fn encoded(&self) -> impl Iterator<Item = (ValueId, Result<Raw, codec::Error>)> {
        self.by_value.iter().map(|(&value, queue)| (value, queue.encode()))
    }

    pub fn deliver(self, store: &mut Store) {
        self.by_value.into_iter().for_each(|(value, mut queue)| queue.deliver(store, value));
    }
}

#[cold]
pub(super) fn overflow(value: ValueId, dropped: usize, schema: &Schema, faults: &mut Faults) {
    faults.report(FaultKind::Overflow, schema.values[value].key.name, None, dropped as u64, || {
        format!(
            "{} are waiting, so the newest were dropped; `Rules::queue_limit` sets that",
            schema.queue_limit
        )
    });
}
