//! The searches that a graph keeps for its goals, in bounded memory.

use super::frontier::{Frontier, Visit, Visits};
use super::{Graph, Node, Point};
use foldhash::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

/// How many visits are kept, unless the graph is so large that four searches need more.
const BUDGET: usize = 1 << 21;
/// What a search takes before its first visit, counted in visits.
const OVERHEAD: usize = 16;
/// Threads with different goals seldom want the same lock.
const SHARDS: usize = 32;

/// Visits that take room only for the nodes reached, so that a near goal is cheap.
pub(super) type Sparse = HashMap<Node, Visit>;

impl Visits for Sparse {
    #[inline]
    fn of(&self, node: Node) -> Visit {
        self.get(&node).copied().unwrap_or(Visit::UNSEEN)
    }

    #[inline]
    fn set(&mut self, node: Node, visit: Visit) {
        self.insert(node, visit);
    }
}

/// The search from one goal.
pub(super) struct Shared {
    pub goal: Node,
    pub frontier: RwLock<Frontier<Sparse>>,
    /// In visits, and readable while another thread searches.
    size: AtomicUsize,
    last_used: AtomicU64,
}

type Shard = HashMap<Node, Arc<Shared>>;

pub(super) struct Searches {
    shards: Box<[Mutex<Shard>; SHARDS]>,
    budget: usize,
    /// The sum of the sizes. Races make it rough, until the next eviction counts again.
    size: AtomicUsize,
    /// Ticks when a search grows.
    clock: AtomicU64,
    evicting: Mutex<()>,
}

impl<P: Point> Graph<P> {
    pub(super) fn searches(&self) -> &Searches {
        self.edges.searches.get_or_init(|| Searches::new(BUDGET.max(self.len().saturating_mul(4))))
    }
}

impl Searches {
    fn new(budget: usize) -> Self {
        let (shards, size, clock, evicting) = Default::default();
        Self { shards, budget, size, clock, evicting }
    }

    /// The search from a known node, which is started if there is none.
    pub fn to(&self, goal: Node) -> Arc<Shared> {
        let mut growth = 0;
        let start = || {
            growth = OVERHEAD;
            let mut frontier = Frontier::default();
            frontier.start(goal);
            Arc::new(Shared {
                goal,
                frontier: frontier.into(),
                size: 0.into(),
                last_used: 0.into(),
            })
        };
        let shared = self.shard(goal.index()).entry(goal).or_insert_with(start).clone();
        shared.last_used.store(self.clock.load(Relaxed), Relaxed);
        self.grew(&shared, growth);
        shared
    }

    /// Counts new visits, and makes room for them.
    pub fn grew(&self, shared: &Shared, visits: usize) {
        if visits == 0 {
            return;
        }
        shared.size.fetch_add(visits, Relaxed);
        shared.last_used.store(self.clock.fetch_add(1, Relaxed), Relaxed);
        if self.size.fetch_add(visits, Relaxed) + visits > self.budget {
            self.evict();
        }
    }

    /// Frees a quarter of the budget, so that it runs seldom. Large and idle searches go first: by
    /// age alone, NPCs that take turns would each lose theirs just before they ask again.
    fn evict(&self) {
        let Ok(_alone) = self.evicting.try_lock() else { return };
        self.size.store(0, Relaxed);
        let mut all = Vec::new();
        (0..SHARDS).for_each(|shard| all.extend(self.shard(shard).values().cloned()));
        let now = self.clock.load(Relaxed);
        all.sort_by_cached_key(|shared| {
            let idle = now.saturating_sub(shared.last_used.load(Relaxed));
            idle.saturating_mul(shared.size.load(Relaxed) as u64)
        });
        let mut kept = 0;
        for shared in all {
            let size = shared.size.load(Relaxed);
            if kept + size <= self.budget / 4 * 3 {
                kept += size;
            } else {
                self.shard(shared.goal.index()).remove(&shared.goal);
            }
        }
        self.size.fetch_add(kept, Relaxed);
    }

    fn shard(&self, index: usize) -> MutexGuard<'_, Shard> {
        self.shards[index % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_in_use_outlives_thousands_of_others_within_the_budget() {
        let searches = Searches::new(10_000);
        let popular = searches.to(Node(0));
        searches.grew(&popular, 2_000);
        for goal in 1..5_000 {
            searches.grew(&searches.to(Node(goal)), 84);
            assert!(Arc::ptr_eq(&searches.to(Node(0)), &popular));
            assert!((0..SHARDS).map(|shard| searches.shard(shard).len()).sum::<usize>() <= 81);
        }
    }
}
