//! The deadlines of one column's timed writes.
//!
//! They are stored in a page for each block of rows that has any. Pages, not rows, queue for
//! expiry, under a time that may be too early. So renewing a deadline, by far the commonest thing,
//! is a store; the page finds out when its turn comes, and queues again.

use super::bits::{RowSet, Rows, ones};
use super::cell_set::Pages;
use crate::time::{FOREVER, Nanos, after};
use std::collections::BTreeSet;

#[derive(Clone)]
struct Page {
    live: u64,
    /// The rows that the game has set since the last iteration. Their time starts with the next.
    waiting: u64,
    /// The page's key in the queue: no later than any live deadline.
    queued: Nanos,
    at: [Nanos; 64],
}

#[derive(Clone, Default)]
pub(crate) struct Deadlines {
    pages: Pages<Page>,
    queue: BTreeSet<(Nanos, usize)>,
    /// The pages with waiting rows.
    waiting: BTreeSet<usize>,
}

impl Deadlines {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn get(&self, row: usize) -> Option<Nanos> {
        let page = self.pages.get(row / 64)?;
        (page.live & Rows::one(row).mask != 0).then_some(page.at[row % 64])
    }

    pub fn is_waiting(&self, row: usize) -> bool {
        self.pages.get(row / 64).is_some_and(|page| page.waiting & Rows::one(row).mask != 0)
    }

    /// The rows of a block that have one.
    #[inline]
    pub fn live(&self, word: usize) -> u64 {
        self.pages.get(word).map_or(0, |page| page.live)
    }

    #[inline]
    pub fn set(&mut self, Rows { word, mask }: Rows, deadline: Nanos) {
        let page = self.pages.entry(word).get_or_insert_with(|| {
            Box::new(Page { live: 0, waiting: 0, queued: FOREVER, at: [0; 64] })
        });
        page.live |= mask;
        page.waiting &= !mask;
        ones(mask).for_each(|bit| page.at[bit] = deadline);
        if deadline < page.queued {
            self.queue.remove(&(page.queued, word));
            self.queue.insert((deadline, word));
            page.queued = deadline;
        }
    }

    /// Marks deadlines that were just set, to be moved by [`start_waiting`](Self::start_waiting).
    pub fn wait(&mut self, rows: Rows) {
        if let Some(page) = self.pages.get_mut(rows.word).filter(|page| page.live & rows.mask != 0)
        {
            page.waiting |= rows.mask;
            self.waiting.insert(rows.word);
        }
    }

    /// Puts off the waiting deadlines by the time that has passed since the last iteration.
    pub fn start_waiting(&mut self, elapsed: Nanos, retimed: &mut RowSet) {
        while let Some(word) = self.waiting.pop_first() {
            let Some(page) = self.pages.get_mut(word) else { continue };
            retimed.add(Rows { word, mask: page.waiting });
            for bit in ones(std::mem::take(&mut page.waiting)) {
                page.at[bit] = after(page.at[bit], elapsed);
            }
        }
    }

    pub fn cancel(&mut self, Rows { word, mask }: Rows) {
        let Some(page) = self.pages.get_mut(word) else { return };
        page.live &= !mask;
        page.waiting &= !mask;
        if page.live == 0 {
            self.queue.remove(&(page.queued, word));
            *self.pages.entry(word) = None;
        }
    }

    /// Removes and returns the next rows whose deadline is before `now`. They may be none.
    pub fn pop_expired(&mut self, now: Nanos) -> Option<Rows> {
        let &(_, word) = self.queue.first().filter(|(queued, _)| *queued < now)?;
        self.queue.pop_first();
        let page = self.pages.get_mut(word).expect("a queued page exists");
        let (mut mask, mut next) = (0, FOREVER);
        for bit in ones(page.live) {
            let expired = page.at[bit] < now;
            mask |= u64::from(expired) << bit;
            next = next.min(if expired { FOREVER } else { page.at[bit] });
        }
        page.live &= !mask;
        page.queued = next;
        if page.live == 0 {
            *self.pages.entry(word) = None;
        } else {
            self.queue.insert((next, word));
        }
        Some(Rows { word, mask })
    }

    /// Copies one page of `source`, for reading only: it is not queued.
    #[cfg(feature = "runner")]
    pub fn copy_page(&mut self, source: &Self, word: usize) {
        match (self.pages.get_mut(word), source.pages.get(word)) {
            (None, None) => {}
            (Some(page), Some(source)) => page.clone_from(source),
            (_, source) => *self.pages.entry(word) = source.cloned().map(Box::new),
        }
    }
}
