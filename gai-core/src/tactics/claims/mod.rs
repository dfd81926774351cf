//! Claims: giving each scarce thing to few enough cells.

mod market;
mod matching;

pub(crate) use market::{Market, MarketDef};

use crate::rules::role;
use crate::{Cell, Key, On, Pure, Rules, Value, eval};
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

/// The one `K` that a cell holds, if any: a cover node, a job, a line of speech. It is declared with
/// [`On::claim`], and read like any value.
pub type Claim<K> = Key<Option<K>, role::Claim>;

/// One candidate of a claim. A plain `K` converts to a bid of priority 0, with no limit on its time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bid<K> {
    what: K,
    priority: f32,
    lease: Option<Duration>,
    is_sticky: bool,
}

impl<K> Bid<K> {
    /// A bid for `what`.
    pub fn new(what: K) -> Self {
        Self { what, priority: 0.0, lease: None, is_sticky: false }
    }

    /// The higher priority wins, even against the holder. NaN is the lowest.
    #[must_use]
    pub fn priority(self, priority: f32) -> Self {
        // Adding 0 turns -0 into 0.
        Self { priority: priority.max(f32::MIN) + 0.0, ..self }
    }

    /// While the cell holds this, it comes first among the candidates, wherever it is listed.
    #[must_use]
    pub fn sticky(self) -> Self {
        Self { is_sticky: true, ..self }
    }

    /// The claim expires `duration` after it was won. The cell then cannot win the same thing for
    /// as long again, and loses ties to those whose last turn was longer ago.
    #[must_use]
    pub fn for_time(self, duration: Duration) -> Self {
        Self { lease: Some(duration), ..self }
    }
}

impl<K> From<K> for Bid<K> {
    fn from(what: K) -> Self {
        Self::new(what)
    }
}

impl<'r, When> On<'r, When> {
    /// Declares a claim, and the function that gives a cell's candidates, best first: an `Option`,
    /// array or `Vec`, of `K` or of [`Bid`]s.
    ///
    /// As soon as the function has run for every cell, each gets the first of its candidates that
    /// it can win, and later functions see that. The higher priority wins, then the holder, then
    /// the cell whose claim [expired](Bid::for_time) longest ago or never, then the lower id. A claim is released when it is no longer among the candidates, when a better
    /// one is won, when it expires, and when the cell is removed.
    ///
    /// Cell types that declare the same claim compete, after the last of their functions. Until
    /// then, reading it gives what was held before.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # const GUARD: CellType = CellType::new("guard");
    /// const SPOT: Claim<Node> = Claim::new("spot");
    /// let mut rules = Rules::new();
    /// rules.on(GUARD).claim(SPOT, |_| [Node(7), Node(9)]);
    ///
    /// let mut engine = rules.build()?;
    /// let guards = [(); 3].map(|()| engine.spawn(GUARD).id());
    /// engine.step(Default::default())?;
    /// let spots = guards.map(|guard| engine.get(guard, SPOT).flatten());
    /// assert_eq!(spots, [Some(Node(7)), Some(Node(9)), None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn claim<K, I, F>(self, key: Claim<K>, candidates: F) -> On<'r>
    where
        K: Value + Eq + Hash,
        I: IntoIterator<Item: Into<Bid<K>>>,
        F: Fn(&Cell) -> I + Pure<When> + Send + Sync + 'static,
    {
        let Parts { bids, barred, lapsed } = Parts::of(key);
        let body = eval::define(move |cell| {
            let mut bids: Vec<Bid<K>> = candidates(cell).into_iter().map(Into::into).collect();
            let stays =
                |bid: &Bid<K>| bid.is_sticky && cell.get_ref(key).as_ref() == Some(&bid.what);
            if let Some(held) = bids.iter().position(stays) {
                bids[..=held].rotate_right(1);
            }
            bids
        });
        let on = self.column(key, None).column(barred, None).column(lapsed, 0);
        let on = on.column(bids, Vec::new()).function(bids, body);
        on.rules.last_function().name = key.name();
        let function = on.rules.schema.functions.len() - 1;
        if let Some(market) = on.rules.market(key) {
            market.after = Some(function);
        }
        on
    }
}

impl Rules {
    /// Says how many cells can hold each `K` of a claim at once. Without it, one can.
    pub fn capacity<K: Value + Eq + Hash>(
        &mut self,
        key: Claim<K>,
        capacity: impl Fn(&K) -> usize + Pure + Send + Sync + 'static,
    ) -> &mut Self {
        if let Some(market) = self.market(key) {
            market.set_capacity::<K>(Arc::new(capacity));
        }
        self
    }

    fn market<K: Value + Eq + Hash>(&mut self, key: Claim<K>) -> Option<&mut MarketDef> {
        let (held, parts) = (self.declare_value(key)?, Parts::of(key));
        let bids = self.declare_value(parts.bids)?;
        let (barred, lapsed) =
            (self.declare_value(parts.barred)?, self.declare_value(parts.lapsed)?);
        let markets = &mut self.schema.markets;
        if markets.iter().all(|market| market.values.held != held) {
            markets.push(MarketDef::new::<K>(market::Values { held, bids, barred, lapsed }));
        }
        markets.iter_mut().find(|market| market.values.held == held)
    }
}

/// What the engine keeps for a claim.
struct Parts<K> {
    bids: Key<Vec<Bid<K>>, role::Part>,
    /// What expired in the cell's hands, for as long as it cannot have that again.
    barred: Key<Option<K>, role::Part>,
    /// The iteration in which that last happened, or 0.
    lapsed: Key<u64, role::Part>,
}

impl<K: Value> Parts<K> {
    fn of(key: Claim<K>) -> Self {
        Self {
            bids: key.named_part("bids"),
            barred: key.named_part("barred"),
            lapsed: key.named_part("lapsed"),
        }
    }
}
