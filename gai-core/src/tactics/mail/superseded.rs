//! The questions that a cell asked before its latest, whose answers may still arrive. An answer to any
//! other is from a future that a load or a restore has abandoned.

use super::questions::Asked;
use crate::Value;
use crate::codec::differs;
use serde::{Deserialize, Serialize};

/// Beyond this many, the oldest are forgotten, and an answer from their time is trusted.
const MAX_QUESTIONS: usize = 32;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Superseded<Q> {
    /// Each with its iteration, oldest first.
    questions: Vec<(u64, Q)>,
    /// The iteration from which `questions` is complete. `None` before the first question, and in a
    /// save of format 1.
    complete_from: Option<u64>,
}

impl<Q> Default for Superseded<Q> {
    fn default() -> Self {
        Self { questions: Vec::new(), complete_from: None }
    }
}

impl<Q: Value> Superseded<Q> {
    /// To be called when a new question takes the place of `previous`.
    pub fn push(&mut self, previous: Option<Asked<Q>>) {
        self.complete_from.get_or_insert(previous.as_ref().map_or(0, |asked| asked.iteration));
        self.questions.extend(previous.map(|asked| (asked.iteration, asked.question)));
        if self.questions.len() > MAX_QUESTIONS {
            self.complete_from = Some(self.questions.remove(0).0 + 1);
        }
    }

    /// Returns whether an answer to `answered` replaces the cell's own, which is to the question of
    /// `current_iteration`. If so, the questions before `answered` are forgotten.
    pub fn accept(
        &mut self,
        answered: &Asked<Q>,
        current_iteration: Option<u64>,
        latest: &Asked<Q>,
    ) -> bool {
        let Asked { iteration, question, .. } = answered;
        let is_known = *iteration < self.complete_from.unwrap_or(latest.iteration)
            || (self.questions.iter().map(|(at, asked)| (at, asked)))
                .chain([(&latest.iteration, &latest.question)])
                .any(|(at, asked)| at == iteration && !differs(asked, question));
        // A save of format 1 may hold an answer to a question that is later than the latest.
        let is_outdated =
            current_iteration.is_some_and(|at| *iteration < at && at <= latest.iteration);
        let is_accepted = is_known && !is_outdated;
        if is_accepted {
            self.questions.retain(|(at, _)| at >= iteration);
        }
        is_accepted
    }
}
