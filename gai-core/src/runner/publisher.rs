//! Making snapshots at a cost that follows change.

use crate::snapshot::{Frame, Stamp};
use crate::store::{RowSet, Rows, Table};
use crate::{Snapshot, State};
use std::sync::Arc;
use std::time::Duration;

/// How many copies a publisher keeps up to date. One is the newest, one is being patched, and the
/// others may be held by readers at no cost.
const POOL: usize = 4;
/// A copy that this many snapshots in a row have done without is let go.
const PATIENCE: u64 = 16;

/// Makes snapshots by patching the stale rows of one that nobody holds any more.
#[derive(Default)]
pub(crate) struct Publisher {
    series: Arc<()>,
    /// Oldest first.
    pool: Vec<Replica>,
    made: u64,
}

struct Replica {
    frame: Arc<Frame>,
    /// The number of the snapshot that it was last used for.
    used: u64,
    /// For each table, the rows that are out of date.
    stale: Vec<Stale>,
}

struct Stale {
    cells: RowSet,
    /// For each column: its values, and its deadlines.
    columns: Vec<(RowSet, RowSet)>,
}

impl Publisher {
    /// Must be called after every iteration, since it goes by what each one changed.
    pub fn publish(&mut self, state: &mut State, last_batch: u64, took: Duration) -> Snapshot {
        self.note_changes(state);
        state.forget_retimed();
        self.snapshot(state, last_batch, took)
    }

    /// The part that cannot be left out after any iteration.
    pub fn note_changes(&mut self, state: &State) {
        for copy in &mut self.pool {
            for (stale, table) in copy.stale.iter_mut().zip(&state.tables) {
                stale.add_changes(table);
            }
        }
    }

    /// Brings a copy up to date with the changes that have been noted.
    pub fn snapshot(&mut self, state: &State, last_batch: u64, took: Duration) -> Snapshot {
        let free = self.pool.iter_mut().rposition(|copy| Arc::get_mut(&mut copy.frame).is_some());
        let mut copy = match free {
            Some(index) => self.pool.remove(index),
            None => self.new_copy(state),
        };
        let frame = Arc::get_mut(&mut copy.frame).expect("nobody else holds it");
        (frame.last_batch, frame.took) = (last_batch, took);
        frame.patch(state, &mut copy.stale);
        let snapshot = Snapshot(copy.frame.clone());
        (copy.used, self.made) = (self.made, self.made + 1);
        if self.pool.len() == POOL
            || self.pool.first().is_some_and(|oldest| oldest.used + PATIENCE < copy.used)
        {
            self.pool.remove(0);
        }
        self.pool.push(copy);
        snapshot
    }

    /// An empty copy, in which everything is stale.
    fn new_copy(&self, state: &State) -> Replica {
        let stale = state.tables.iter().map(|table| {
            let mut all = RowSet::default();
            all.grow(table.words());
            (0..table.words()).for_each(|word| all.add(Rows { word, mask: !0 }));
            Stale { columns: vec![(all.clone(), all.clone()); table.columns.len()], cells: all }
        });
        let frame = Frame {
            state: State {
                read_faults: state.read_faults.clone(),
                ..State::new(state.schema.clone())
            },
            last_batch: 0,
            took: Duration::ZERO,
            series: self.series.clone(),
            patched_from: 0,
            stamps: state
                .tables
                .iter()
                .map(|table| vec![Vec::new(); table.columns.len()])
                .collect(),
        };
        Replica { frame: Arc::new(frame), used: 0, stale: stale.collect() }
    }
}

impl Stale {
    fn add_changes(&mut self, table: &Table) {
        self.cells.add_all(&table.changed);
        for ((values, deadlines), column) in self.columns.iter_mut().zip(&table.columns) {
            values.add_all(&column.changed);
            deadlines.add_all(&column.retimed);
        }
    }
}

impl Frame {
    fn patch(&mut self, source: &State, stale: &mut [Stale]) {
        let state = &mut self.state;
        self.patched_from = state.iteration;
        let stamp = |mask| Stamp { iteration: source.iteration, mask };
        (state.now, state.dt, state.iteration) = (source.now, source.dt, source.iteration);
        state.seed = source.seed;
        state.globals.clone_from(&source.globals);
        state.runs.clone_from(&source.runs);
        let tables = state.tables.iter_mut().zip(&source.tables).zip(stale).zip(&mut self.stamps);
        for (((table, from), stale), stamps) in tables {
            if table.words() < from.words() {
                table.grow_contents(from.words());
            }
            (table.len, table.cell_iterations) = (from.len, from.cell_iterations);
            stale.cells.drain(|Rows { word, .. }| {
                let block = word * 64..word * 64 + 64;
                table.generations[block.clone()].copy_from_slice(&from.generations[block]);
                table.alive[word] = from.alive[word];
            });
            let columns = table.columns.iter_mut().zip(&from.columns).zip(&mut stale.columns);
            for (((column, from_column), (values, deadlines)), stamps) in columns.zip(stamps) {
                stamps.resize(from.words(), stamp(!0));
                column.values.copy_rows(&from_column.values, values);
                values.drain(|rows| stamps[rows.word] = stamp(rows.mask));
                deadlines
                    .drain(|rows| column.deadlines.copy_page(&from_column.deadlines, rows.word));
            }
        }
    }
}
