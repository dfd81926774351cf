//! Choosing by utility, without dithering.

use super::Timed;
use crate::codec::differs;
use crate::{Cell, Internal, Value};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// What a cell has chosen to do, and since when. Hold it in an [`Internal`], whose default is
/// [`Choice::NONE`], and update it with [`Cell::choose`].
///
/// `A` is an action together with its target: an enum such as `Attack(CellId)`, or a pair. So
/// another target for the same action is another choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Choice<A>(Timed<Option<A>>);

impl<A> Choice<A> {
    /// Nothing is chosen.
    pub const NONE: Self = Self(Timed::new(None));

    /// What is chosen; `None` if nothing was on offer.
    pub fn current(&self) -> Option<&A> {
        self.0.state().as_ref()
    }

    /// The game time at which it was chosen.
    pub fn since(&self) -> Option<Duration> {
        self.0.since()
    }

    /// Whether it was chosen in this iteration, for later functions that act once on a new choice.
    pub fn just_began(&self, cell: &Cell) -> bool {
        self.0.just_began(cell)
    }

    /// Whether it has lasted for `duration` or more. Waiting for that costs no runs.
    pub fn has_lasted(&self, cell: &Cell, duration: Duration) -> bool {
        self.0.has_lasted(cell, duration)
    }
}

impl<A> Default for Choice<A> {
    fn default() -> Self {
        Self::NONE
    }
}

/// Collects the options of a [`Choice`], and [picks](Self::pick) one.
#[derive(Debug)]
#[must_use = "end with `pick`"]
pub struct Chooser<'a, A> {
    cell: Cell<'a>,
    last: &'a Choice<A>,
    margin: f32,
    hold: Duration,
    commit: Duration,
    priority: i32,
    best: Option<(Rank, A)>,
    /// The rank of the last choice, if it is still on offer.
    incumbent: Option<Rank>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Rank {
    priority: i32,
    score: f32,
}

impl<'a> Cell<'a> {
    /// Starts on the next state of a choice, in that choice's update function.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # use std::time::Duration;
    /// # const HEALTH: Input<f32> = Input::new("health");
    /// # const POS: Input<Vec2> = Input::new("pos");
    /// #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
    /// enum Action { Idle, Attack(CellId), Flee }
    /// const ACTION: Internal<Choice<Action>> = Internal::new("action");
    ///
    /// fn action(wolf: &Cell) -> Choice<Action> {
    ///     let prey = wolf.nearby(POS).within(20.0).iter().map(|prey| {
    ///         (Action::Attack(prey.id()), Curve::Linear.score(prey.get(HEALTH), 120.0, 0.0))
    ///     });
    ///     wolf.choose(ACTION)
    ///         .hold(Duration::from_secs(1))
    ///         .option(Action::Idle, 0.1)
    ///         .options(prey)
    ///         .priority(1)
    ///         .option(Action::Flee, Curve::Step.score(wolf.get(HEALTH), 100.0, 20.0))
    ///         .pick()
    /// }
    /// ```
    pub fn choose<A: Value>(&self, key: Internal<Choice<A>>) -> Chooser<'a, A> {
        Chooser {
            cell: *self,
            last: self.get_ref(key),
            margin: 0.25,
            hold: Duration::ZERO,
            commit: Duration::ZERO,
            priority: 0,
            best: None,
            incumbent: None,
        }
    }
}

impl<A: Value> Chooser<'_, A> {
    /// To replace the current option, another must beat its score by more than this share of it.
    /// The default, 0.25, is a quarter.
    pub fn margin(self, margin: f32) -> Self {
        Self { margin: margin.max(0.0), ..self }
    }

    /// A choice stands for at least this long against others of its priority. The default is zero.
    pub fn hold(self, hold: Duration) -> Self {
        Self { hold, ..self }
    }

    /// A choice stands for at least this long whatever is on offer, even if it no longer is itself.
    /// So nothing comes back sooner than this after it ended. The default is zero.
    pub fn commit(self, commit: Duration) -> Self {
        Self { commit, ..self }
    }

    /// Sets the priority of the options that follow. It starts at 0. An option of a higher priority
    /// wins at once, whatever the scores, the margin and the hold.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Offers an option, unless its score is zero, negative or NaN.
    pub fn option(mut self, option: A, score: f32) -> Self {
        let rank = Rank { priority: self.priority, score };
        if score > 0.0 {
            let is_current = self.last.current().is_some_and(|current| !differs(current, &option));
            if is_current && Some(rank) > self.incumbent {
                self.incumbent = Some(rank);
            }
            if self.best.as_ref().is_none_or(|(best, _)| rank > *best) {
                self.best = Some((rank, option));
            }
        }
        self
    }

    /// Offers several options, each with its score.
    pub fn options(self, options: impl IntoIterator<Item = (A, f32)>) -> Self {
        options.into_iter().fold(self, |chooser, (option, score)| chooser.option(option, score))
    }

    /// The next state of the choice.
    ///
    /// The current option keeps a tie, and otherwise the first that was offered wins it. A current
    /// option that is no longer offered is dropped at once, unless it is [committed](Self::commit).
    pub fn pick(self) -> Choice<A> {
        let Self { cell, last, margin, hold, commit, best, incumbent, .. } = self;
        let stands = best.as_ref().zip(incumbent).is_some_and(|((best, _), incumbent)| {
            best.priority == incumbent.priority
                && (best.score <= incumbent.score * (1.0 + margin) || !last.has_lasted(&cell, hold))
        });
        let stands = stands || (last.current().is_some() && !last.has_lasted(&cell, commit));
        let next = if stands { last.0.state().clone() } else { best.map(|(_, option)| option) };
        Choice(last.0.clone().then(&cell, next))
    }
}
