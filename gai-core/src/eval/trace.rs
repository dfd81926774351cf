//! Seeing what single runs read, for explanations.
//!
//! A read that finds no slot takes the slow path, which can afford to write it down. So a run is
//! traced by leaving the slots vacant, and the compiled functions need no code for it.

use super::Cell;
use super::function::{Kernel, Share};
use super::job::{Block, Job};
use super::reads::Reads;
use super::run::{Notes, World};
use super::sweep::{Round, Sweeper};
use crate::Value;
use crate::codec::differs;
use crate::rules::ValueId;
use crate::store::{Place, Rows, SlotTable, Store};
use serde_json::Value as Json;

/// One thing that a run looked at.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Seen {
    Value {
        place: Place,
        column: usize,
    },
    Global(ValueId),
    /// What the engine told it: the time, say, or a cell that a search found.
    Fact(&'static str, Json),
}

impl Cell<'_> {
    /// Adds a fact to the trace of the run, if it has one.
    #[inline]
    pub(crate) fn note(&self, name: &'static str, fact: impl FnOnce() -> Json) {
        if let Some(trace) = &mut *self.run.notes.trace.borrow_mut() {
            trace.push((self.reader, Seen::Fact(name, fact())));
        }
    }
}

/// A run whose answer and effects were thrown away.
pub(crate) struct Rehearsal {
    pub seen: Vec<Seen>,
    pub failed: bool,
    /// Whether its answer was other than the value that the cell has.
    pub differs: bool,
}

pub(super) fn rehearse<T: Value>(
    kernel: &dyn Kernel<T>,
    store: &Store,
    function: usize,
    place: Place,
) -> Rehearsal {
    let (state, index) = (&store.state, place.row() % 64);
    let def = &state.schema.functions[function];
    let column = def.value.and_then(|value| state.tables[place.table()].column(value)?.rows::<T>());
    let old = column.map(|column| &column[place.row()]);
    let (mut values, mut answers) =
        (old.map_or(Vec::new(), |old| vec![old.clone(); 64]), Vec::new());

    let (mut slots, reads, notes) = (SlotTable::new(), Reads::default(), Notes::default());
    notes.trace.replace(Some(Vec::new()));
    let acquired = &Default::default();
    let world = World { state, store, reads: &reads, acquired, function, table: place.table() };
    let (lent, mut failure) = (slots.lend(), None);
    let share = Share {
        blocks: &mut [Block::new(Rows::one(place.row()))],
        done: &mut 0,
        first_word: place.word(),
        values: &mut values,
        answers: &mut answers,
        readers: &mut [],
    };
    Round { kernel, slots: lent.slots(), world, carried: column.unwrap_or_default() }.run(
        &notes,
        &mut failure,
        share,
    );
    let differs =
        old.zip(answers.first().or(values.get(index))).is_some_and(|(old, new)| differs(old, new));
    Rehearsal {
        seen: notes.trace.take().into_iter().flatten().map(|(_, seen)| seen).collect(),
        failed: failure.is_some(),
        differs,
    }
}

impl Sweeper {
    /// Sweeps the blocks in order as ever, and traces those in which a watched cell runs.
    #[cold]
    pub fn sweep_watched<T: Value>(
        &mut self,
        store: &Store,
        function: usize,
        job: &mut Job,
        kernel: &dyn Kernel<T>,
        values: &mut [T],
        answers: &mut Vec<T>,
    ) {
        let mut watched =
            self.watch.as_ref().map(|watch| watch.places(&store.state)).unwrap_or_default();
        watched.retain(|&place| place.table() == job.table && job.is_woken_run(place.row()));
        let in_block = |block: &Block| {
            let end = |word: usize| watched.partition_point(|place| place.word() < word);
            &watched[end(block.rows.word)..end(block.rows.word + 1)]
        };
        let mut blocks = std::mem::take(&mut job.blocks);
        for stretch in blocks.chunk_by_mut(|a, b| in_block(a).is_empty() && in_block(b).is_empty())
        {
            let traced = in_block(&stretch[0]);
            job.blocks = stretch.to_vec();
            self.notes().trace.replace((!traced.is_empty()).then(Vec::new));
            self.sweep_blocks(store, function, job, kernel, values, answers);
            stretch.copy_from_slice(&job.blocks);

            let seen = self.notes().trace.take().unwrap_or_default();
            for &place in traced {
                let own: Vec<_> = seen
                    .iter()
                    .filter(|(reader, _)| *reader == place)
                    .map(|(_, seen)| seen.clone())
                    .collect();
                let reads = self.watch.as_mut().expect("cells are watched").reads(
                    &store.state,
                    function,
                    &own,
                );
                self.traced.push((place, stretch[0].failed & place.bit() != 0, reads));
            }
        }
        job.blocks = blocks;
    }
}
