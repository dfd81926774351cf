//! A game of `garrison` with a contender in it, past its warm-up.

use crate::timing::time;
use garrison::contenders::ALL;
use garrison::contenders::gai::{self, Gai};
use garrison::game::{Game, Regime};
use garrison::level::Level;
use garrison::{Contender, Decision, Setup};
use std::sync::Arc;
use std::time::Duration;

pub struct Fort<C: ?Sized = Gai> {
    pub game: Game,
    pub mind: Box<C>,
    pub decisions: Vec<Decision>,
}

impl Fort {
    pub fn new(regime: Regime, guards: usize) -> Self {
        Self::on_threads(regime, guards, 1)
    }

    pub fn on_threads(regime: Regime, guards: usize, threads: usize) -> Self {
        Self::with(regime, guards, threads, |setup| Box::new(Gai::new(&gai::rules(setup), setup)))
    }
}

impl Fort<dyn Contender> {
    pub fn plain(regime: Regime, guards: usize) -> Self {
        Self::with(regime, guards, 1, ALL[0].build)
    }
}

impl<C: Contender + ?Sized> Fort<C> {
    pub fn with(
        regime: Regime,
        guards: usize,
        threads: usize,
        build: impl FnOnce(&Setup) -> Box<C>,
    ) -> Self {
        let (level, game) = (Arc::new(Level::default()), Game::new(regime, guards, 1));
        let mind = build(&game.setup(&level, threads));
        let mut fort = Self { game, mind, decisions: vec![Decision::default(); guards] };
        (0..70).for_each(|_| _ = fort.iterate());
        fort
    }

    pub fn iterate(&mut self) -> Duration {
        let frame = self.game.next_frame();
        time(|| self.mind.iterate(&frame, &mut self.decisions))
    }
}
