//! Committing the writes to a value that has a merge.
//!
//! Every cell gets the exact left fold of the writes that reach it, whatever the merge. The members
//! of a group share the work: each starts from the group's running fold, and rejoins it as soon as
//! leaving out its own write makes no difference, which for `max` or `or` is almost at once.

use super::writes::{Write, list_of, report_lacking};
use crate::codec::differs;
use crate::fault::catch_fault;
use crate::rules::ValueId;
use crate::store::{GroupSlot, Place, Rows, Store};
use crate::time::Nanos;
use crate::{FaultKind, Value};
use std::collections::BTreeMap;

pub(crate) type Merge<T> = Box<dyn Fn(T, T) -> T + Send + Sync>;

/// A value and its deadline, or nothing yet.
type Fold<T> = Option<(T, Nanos)>;

/// How a cell's writes differ from its group's, at an index into all writes.
#[derive(Clone, Copy)]
enum Detour {
    /// It gets this write on its own.
    Gets(usize),
    /// It is the one member that this write to the group leaves out.
    Misses(usize),
    /// It gets what is left of the group's.
    End,
}

struct Folder<'a, T> {
    writes: &'a [Write<'a, T>],
    merge: &'a Merge<T>,
}

/// The writes to one group.
struct Stream<T> {
    writes: Vec<usize>,
    /// The fold before each write, and after the last; cut short if the merge panicked.
    running: Vec<Fold<T>>,
}

pub(super) fn commit<T: Value>(
    writes: &[Write<'_, T>],
    merge: &Merge<T>,
    store: &mut Store,
    value: ValueId,
) {
    let folder = Folder { writes, merge };
    let (mut detours, groups) = route(writes, store);
    let streams: BTreeMap<_, _> =
        groups.into_iter().map(|(group, writes)| (group, folder.stream(writes))).collect();
    for &group in streams.keys() {
        detours.extend(store.refs.members(group).places().map(|cell| (cell, Detour::End)));
    }
    detours.sort_unstable_by_key(|&(cell, detour)| (cell, detour.index()));

    let no_group = folder.stream(Vec::new());
    for detours in detours.chunk_by(|a, b| a.0 == b.0) {
        let cell = detours[0].0;
        let stream = store.refs.group_of(cell).and_then(|group| streams.get(&group));
        let stream = stream.unwrap_or(&no_group);
        match catch_fault(|| folder.fold(stream, detours.iter().map(|&(_, detour)| detour))) {
            Ok(None) => {}
            Ok(Some((merged, deadline))) => {
                let table = &mut store.state.tables[cell.table()];
                let column = table.column_index(value);
                if let Some(column) = table.columns.get_mut(column) {
                    column.write(Rows::one(cell.row()), &merged, deadline);
                } else {
                    let culprit = match detours[0].1 {
                        Detour::Gets(index) => index,
                        Detour::Misses(_) | Detour::End => stream.writes[0],
                    };
                    report_lacking(store, writes[culprit].origin, cell.table(), value);
                }
            }
            Err(cause) => {
                let name = store.state.schema.values[value].key.name;
                let cell = store.state.id_at(cell);
                store.faults.report(FaultKind::Merge, name, Some(cell), 1, || cause);
            }
        }
    }
}

type Routes = (Vec<(Place, Detour)>, BTreeMap<GroupSlot, Vec<usize>>);

/// Sorts writes into those for single cells and those for groups.
fn route<T>(writes: &[Write<'_, T>], store: &Store) -> Routes {
    let (mut detours, mut groups) = Routes::default();
    for (index, write) in writes.iter().enumerate() {
        let cell = write.cell;
        match store.refs.group_of(cell) {
            _ if !write.through_refs => detours.push((cell, Detour::Gets(index))),
            Some(group) => {
                groups.entry(group).or_default().push(index);
                detours.push((cell, Detour::Misses(index)));
            }
            None => {
                let list = list_of(&store.state.tables, cell).iter();
                detours.extend(list.map(|to| (to.place(), Detour::Gets(index))));
            }
        }
    }
    (detours, groups)
}

impl<T: Value> Folder<'_, T> {
    fn step(&self, fold: Fold<T>, index: usize) -> Fold<T> {
        let Write { value, deadline, .. } = self.writes[index];
        Some(match fold {
            Some((merged, latest)) => ((self.merge)(merged, value.clone()), latest.max(deadline)),
            None => (value.clone(), deadline),
        })
    }

    fn stream(&self, writes: Vec<usize>) -> Stream<T> {
        let mut running = vec![None];
        for &index in &writes {
            // A panic is reported by the cells that it affects, when they meet it again.
            let Ok(next) = catch_fault(|| self.step(running[running.len() - 1].clone(), index))
            else {
                break;
            };
            running.push(next);
        }
        Stream { writes, running }
    }

    fn fold(&self, stream: &Stream<T>, detours: impl Iterator<Item = Detour>) -> Fold<T> {
        let (mut fold, mut at) = (None, 0);
        for detour in detours {
            let end = stream.writes.partition_point(|&index| index < detour.index());
            while at < end {
                let known = end.min(stream.running.len() - 1);
                if at < known && !differs(&fold, &stream.running[at]) {
                    (fold, at) = (stream.running[known].clone(), known);
                } else {
                    (fold, at) = (self.step(fold, stream.writes[at]), at + 1);
                }
            }
            match detour {
                Detour::Gets(index) => fold = self.step(fold, index),
                Detour::Misses(_) => at += 1,
                Detour::End => {}
            }
        }
        fold
    }
}

impl Detour {
    fn index(self) -> usize {
        match self {
            Self::Gets(index) | Self::Misses(index) => index,
            Self::End => usize::MAX,
        }
    }
}
