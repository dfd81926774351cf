//! The cells that are watched only because a page is looking at them.

use crate::eval::Evaluator;
use crate::{CellId, Engine};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MOST: usize = 8;
/// How long a watch outlasts the last look.
const IDLE: Duration = Duration::from_secs(20);

/// Each with the time of the last look, oldest first.
#[derive(Default)]
pub(crate) struct Watches(VecDeque<(CellId, Instant)>);

impl Watches {
    /// The game watches this cell too, so it is no longer the page's to unwatch.
    pub fn leave_to_game(&mut self, cell: CellId) {
        self.take(cell);
    }

    pub(super) fn end_idle(&mut self, evaluator: &mut Evaluator, wall: Instant) {
        while let Some((cell, _)) = self.0.pop_front_if(|(_, look)| wall - *look > IDLE) {
            evaluator.unwatch(cell);
        }
    }

    pub(super) fn end_all(&mut self, evaluator: &mut Evaluator) {
        self.0.drain(..).for_each(|(cell, _)| evaluator.unwatch(cell));
    }

    fn take(&mut self, cell: CellId) -> bool {
        let index = self.0.iter().position(|&(other, _)| other == cell);
        index.and_then(|index| self.0.remove(index)).is_some()
    }
}

impl Engine {
    /// Starts or renews the page's watch of a cell, unless the game has one.
    pub(super) fn look_at(&mut self, cell: CellId) {
        let Self { tap: Some(tap), evaluator, store, .. } = self else { return };
        let is_watched =
            evaluator.watched().is_some_and(|watch| watch.all().any(|other| other == cell));
        if tap.watches.take(cell) || (!is_watched && store.state.contains(cell)) {
            evaluator.watch(store, cell);
            tap.watches.0.push_back((cell, Instant::now()));
        }
        if tap.watches.0.len() > MOST
            && let Some((oldest, _)) = tap.watches.0.pop_front()
        {
            evaluator.unwatch(oldest);
        }
    }
}
