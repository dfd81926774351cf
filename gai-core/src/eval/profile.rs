//! What the evaluator can tell an inspector about its functions.

use super::{Evaluator, Source};
use crate::rules::ValueId;
use std::collections::BTreeSet;
use std::time::Duration;

/// The runs of one function that were timed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Timing {
    pub runs: u64,
    pub took: Duration,
}

impl Timing {
    pub fn add(&mut self, runs: u64, took: Duration) {
        self.runs += runs;
        self.took += took;
    }
}

impl Evaluator {
    /// Starts timing the functions from zero, or stops.
    pub fn time_functions(&mut self, is_on: bool) {
        self.is_timing = is_on;
        self.timings = vec![Timing::default(); if is_on { self.functions.len() } else { 0 }];
    }

    pub fn timing(&self, function: usize) -> Timing {
        self.timings.get(function).copied().unwrap_or_default()
    }

    /// Every value that a function has been seen to read, in any cell.
    pub fn values_read_by(&self, function: usize) -> BTreeSet<ValueId> {
        let jobs = &self.jobs[self.functions[function].0.clone()];
        let dependencies = jobs.iter().flat_map(|job| &job.reads.dependencies);
        dependencies
            .filter_map(|dependency| match dependency.source {
                Source::Column { table, column } => {
                    Some(self.schema.type_of(table).columns[column].value)
                }
                Source::Global(value) | Source::Linkers(value) | Source::Space { value, .. } => {
                    Some(value)
                }
                Source::Existence { .. } | Source::Population { .. } => None,
            })
            .collect()
    }
}
