//! From what changed to the cells that read it.

use super::job::Job;
use super::reads::{Route, Source};
use crate::rules::ValueId;
use crate::store::{CellSet, GroupSlot, Place, Rows, State, Store};
use foldhash::HashMap;
use glam::DVec3;

/// One dependency of one job.
#[derive(Clone, Copy)]
struct Subscriber {
    job: usize,
    dependency: usize,
    route: Route,
}

/// Who depends on each [`Source`].
#[derive(Default)]
pub(super) struct Waker {
    columns: Vec<Vec<Vec<Subscriber>>>,
    existence: Vec<Vec<Subscriber>>,
    globals: Vec<Vec<Subscriber>>,
    indexes: HashMap<Source, Vec<Subscriber>>,
    /// Scratch space for the groups and the cells from which a route leads to a change.
    groups: Vec<GroupSlot>,
    reached: Vec<(usize, Rows)>,
}

impl Waker {
    pub fn new(state: &State) -> Self {
        Self {
            columns: state
                .tables
                .iter()
                .map(|table| vec![Vec::new(); table.columns.len()])
                .collect(),
            existence: vec![Vec::new(); state.tables.len()],
            globals: vec![Vec::new(); state.globals.len()],
            indexes: HashMap::default(),
            groups: Vec::new(),
            reached: Vec::new(),
        }
    }

    /// Subscribes a job to the dependencies that it has discovered.
    #[inline]
    pub fn subscribe(&mut self, index: usize, job: &mut Job) {
        for (dependency, found) in job.reads.dependencies.iter().enumerate().skip(job.subscribed) {
            let subscribers = match found.source {
                Source::Column { table, column } => &mut self.columns[table][column],
                Source::Existence { table } => &mut self.existence[table],
                Source::Global(value) => &mut self.globals[value],
                Source::Population { .. } | Source::Linkers(_) | Source::Space { .. } => {
                    self.indexes.entry(found.source).or_default()
                }
            };
            // Those with one route lie together, as they share the way back.
            let at = subscribers.partition_point(|other| other.route <= found.route);
            subscribers.insert(at, Subscriber { job: index, dependency, route: found.route });
        }
        job.subscribed = job.reads.len();
    }

    pub fn wake_global(&self, jobs: &mut [Job], value: ValueId) {
        self.globals[value]
            .iter()
            .for_each(|reader| jobs[reader.job].wake_readers(reader.dependency));
    }

    /// Wakes those who listed the linkers of some cells.
    pub fn wake_linkers(&self, jobs: &mut [Job], link: ValueId, targets: &[Place]) {
        for reader in self.indexes.get(&Source::Linkers(link)).into_iter().flatten() {
            let Job { readers, woken, watchers, .. } = &mut jobs[reader.job];
            let cells = targets.iter().filter_map(|&target| watchers.of(target));
            cells
                .flat_map(CellSet::blocks)
                .for_each(|(_, rows)| woken.add(readers.among(reader.dependency, rows)));
        }
    }

    /// Wakes those who searched a space where cells have left or arrived: at `trail`, or anywhere.
    pub fn wake_searchers(
        &self,
        state: &State,
        jobs: &mut [Job],
        space: Source,
        trail: Option<&[DVec3]>,
    ) {
        for reader in self.indexes.get(&space).into_iter().flatten() {
            let job = &mut jobs[reader.job];
            // Looking up more points than that takes longer than the runs that it could save.
            let Some(trail) =
                trail.filter(|trail| trail.len() <= 2 + state.tables[job.table].len / 8)
            else {
                job.wake_readers(reader.dependency);
                continue;
            };
            let Job { readers, woken, watchers, .. } = job;
            let cells = trail.iter().flat_map(|&point| watchers.near(point));
            cells
                .flat_map(CellSet::blocks)
                .for_each(|(_, rows)| woken.add(readers.among(reader.dependency, rows)));
        }
    }

    /// Wakes the readers of some rows of a column or, without one, of whether their cells exist.
    pub fn wake(
        &mut self,
        store: &Store,
        jobs: &mut [Job],
        table: usize,
        column: Option<usize>,
        changed: &[Rows],
    ) {
        if column.is_none() {
            let counters = self.indexes.get(&Source::Population { table }).into_iter().flatten();
            counters.for_each(|reader| jobs[reader.job].wake_readers(reader.dependency));
        }
        let subscribers =
            column.map_or(&self.existence[table], |column| &self.columns[table][column]);
        let Self { groups, reached, .. } = self;
        for subscribers in subscribers.chunk_by(|a, b| a.route == b.route && a.route != Route::Far)
        {
            reached.clear();
            let mut reach = |cells: &CellSet| gather(reached, cells);
            match subscribers[0].route {
                Route::Own => {
                    for reader in subscribers {
                        jobs[reader.job].wake_among(reader.dependency, changed.iter().copied());
                    }
                    continue;
                }
                Route::Link(link) => {
                    let linkers = &store.link_index(link).linkers;
                    for &rows in changed {
                        linkers.of_rows(table, rows).for_each(&mut reach);
                    }
                }
                Route::Refs => {
                    for &rows in changed {
                        store.refs.listers.of_rows(table, rows).for_each(&mut reach);
                        groups.extend(store.refs.groups_of.of_rows(table, rows).flatten());
                    }
                    // A group is woken once, however many of its members changed.
                    groups.sort_unstable();
                    groups.dedup();
                    groups.drain(..).for_each(|group| reach(store.refs.members(group)));
                }
                Route::Far => {
                    let watchers = &jobs[subscribers[0].job].watchers;
                    let cells = changed.iter().flat_map(|rows| rows.iter());
                    cells.filter_map(|row| watchers.of(Place::new(table, row))).for_each(reach);
                }
            }
            for reader in subscribers {
                let job = &mut jobs[reader.job];
                let own_table = job.table;
                let own = reached.iter().filter(|(table, _)| *table == own_table);
                job.wake_among(reader.dependency, own.map(|&(_, rows)| rows));
            }
        }
    }
}

/// Adds cells to a list of blocks, in which neighbours of one block are joined.
#[inline(always)]
fn gather(blocks: &mut Vec<(usize, Rows)>, cells: &CellSet) {
    for (table, rows) in cells.blocks() {
        match blocks.last_mut() {
            Some((of, last)) if (*of, last.word) == (table, rows.word) => last.mask |= rows.mask,
            _ => blocks.push((table, rows)),
        }
    }
}
