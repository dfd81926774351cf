//! Who gets which lot: a stable matching that is repaired, not redone, when bids change.
//!
//! A round first takes the changed bidders out, and lets the freed seats go to whoever waits for
//! them. Then it brings those bidders back by deferred acceptance. Each half only moves bidders one
//! way along their lists, so it ends, and its outcome does not depend on the order of its steps.

use crate::CellId;
use foldhash::HashMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Want {
    pub lot: usize,
    pub priority: f32,
    pub lease: Option<Duration>,
}

/// How strong a bidder's case for one lot is. Greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    priority: i32,
    is_holder: bool,
    lapsed: Reverse<u64>,
    cell: Reverse<CellId>,
}

#[derive(Default)]
pub(super) struct Lot {
    pub capacity: usize,
    holders: BTreeSet<Standing>,
    /// Those who would rather have this than what they have.
    waiters: BTreeSet<Standing>,
}

pub(super) struct Bidder {
    /// Best first, each lot once.
    pub wants: Vec<Want>,
    /// What it held when the round began.
    pub held: Option<usize>,
    /// When a claim of it last expired.
    lapsed: u64,
    /// The place in `wants` of what it has now, or their number.
    rank: usize,
}

#[derive(Default)]
pub(super) struct Matching {
    pub lots: Vec<Lot>,
    pub bidders: HashMap<CellId, Bidder>,
    vacancies: Vec<usize>,
    entering: Vec<CellId>,
    moved: Vec<CellId>,
}

impl Bidder {
    pub fn seat(&self) -> Option<&Want> {
        self.wants.get(self.rank)
    }

    fn standing(&self, cell: CellId, want: &Want) -> Standing {
        let bits = want.priority.to_bits() as i32;
        let priority = if bits < 0 { bits ^ i32::MAX } else { bits };
        Standing {
            priority,
            is_holder: self.held == Some(want.lot),
            lapsed: Reverse(self.lapsed),
            cell: Reverse(cell),
        }
    }

    /// Adds it to, or takes it off, the books of the lots from `first` down to its seat.
    fn book(&self, cell: CellId, lots: &mut [Lot], first: usize, add: bool) {
        for (rank, want) in self.wants.iter().enumerate().take(self.rank + 1).skip(first) {
            let Lot { holders, waiters, .. } = &mut lots[want.lot];
            let (book, standing) =
                (if rank == self.rank { holders } else { waiters }, self.standing(cell, want));
            if add {
                book.insert(standing)
            } else {
                book.remove(&standing)
            };
        }
    }

    fn rank_of(&self, lot: usize) -> Option<usize> {
        self.wants.iter().position(|want| want.lot == lot)
    }
}

impl Matching {
    /// Takes a bidder out, and returns it.
    pub fn withdraw(&mut self, cell: CellId) -> Option<Bidder> {
        let bidder = self.bidders.remove(&cell)?;
        bidder.book(cell, &mut self.lots, 0, false);
        self.vacancies.extend(bidder.seat().map(|want| want.lot));
        Some(bidder)
    }

    /// Has a bidder, who is not in, come in with the next round.
    pub fn enter(&mut self, cell: CellId, wants: Vec<Want>, held: Option<usize>, lapsed: u64) {
        self.bidders.insert(cell, Bidder { wants, held, lapsed, rank: 0 });
        self.entering.push(cell);
    }

    /// Puts a bidder where it was in a restored state, and returns whether there was room.
    pub fn reinstate(
        &mut self,
        cell: CellId,
        wants: Vec<Want>,
        held: Option<usize>,
        lapsed: u64,
    ) -> bool {
        if held.is_some_and(|lot| self.lots[lot].holders.len() >= self.lots[lot].capacity) {
            return false;
        }
        let mut bidder = Bidder { rank: wants.len(), wants, held, lapsed };
        bidder.rank = held.and_then(|lot| bidder.rank_of(lot)).unwrap_or(bidder.rank);
        bidder.book(cell, &mut self.lots, 0, true);
        self.bidders.insert(cell, bidder);
        true
    }

    pub fn is_settled(&self) -> bool {
        self.vacancies.is_empty()
    }

    /// Has the next round look for a free seat in every lot.
    pub fn doubt_every_seat(&mut self) {
        self.vacancies.extend(0..self.lots.len());
    }

    /// Settles the round, and reports each cell that may have moved with what it now has.
    pub fn settle(&mut self, mut report: impl FnMut(CellId, Option<&Want>)) {
        while let Some(lot) = self.vacancies.pop() {
            self.fill(lot);
        }
        while let Some(cell) = self.entering.pop() {
            self.propose(cell);
        }
        self.moved.sort_unstable();
        self.moved.dedup();
        for cell in self.moved.drain(..) {
            let bidder = self.bidders.get_mut(&cell).expect("it is in");
            let seat = bidder.seat().map(|want| want.lot);
            if seat != bidder.held {
                bidder.book(cell, &mut self.lots, 0, false);
                bidder.held = seat;
                bidder.book(cell, &mut self.lots, 0, true);
            }
            report(cell, bidder.seat());
        }
    }

    fn fill(&mut self, lot: usize) {
        while self.lots[lot].holders.len() < self.lots[lot].capacity
            && let Some(&Standing { cell: Reverse(cell), .. }) = self.lots[lot].waiters.last()
        {
            let bidder = self.bidders.get_mut(&cell).expect("a waiter is in");
            let rank = bidder.rank_of(lot).expect("a waiter wants the lot");
            bidder.book(cell, &mut self.lots, rank, false);
            self.vacancies.extend(bidder.seat().map(|want| want.lot));
            bidder.rank = rank;
            bidder.book(cell, &mut self.lots, rank, true);
            self.moved.push(cell);
        }
    }

    /// Takes a bidder down its list from its rank, and then whomever it pushes out.
    fn propose(&mut self, mut cell: CellId) {
        self.moved.push(cell);
        loop {
            let bidder = &self.bidders[&cell];
            let Some(want) = bidder.seat() else { return };
            let lot = &mut self.lots[want.lot];
            lot.holders.insert(bidder.standing(cell, want));
            if lot.holders.len() <= lot.capacity {
                return;
            }
            let loser = lot.holders.pop_first().expect("one was just added");
            lot.waiters.insert(loser);
            if std::mem::replace(&mut cell, loser.cell.0) != cell {
                self.moved.push(cell);
            }
            self.bidders.get_mut(&cell).expect("a holder is in").rank += 1;
        }
    }
}
