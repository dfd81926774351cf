//! The universe that is on show: beginning it, keeping its pace, and beginning the next.

use crate::life::start::{Plan, Source};
use anyhow::Result;
use gai_life::{Gpu, GpuUniverse, Rule, Settings, Square, Universe};
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

/// In generations a second.
pub const SPEEDS: [u32; 13] = [1, 2, 4, 8, 15, 30, 60, 120, 250, 500, 1000, 2000, 4000];
pub const USUAL_SPEED: usize = 5;
/// How long a universe stays after its end, in seconds. It fades out over the last.
const LINGER: f64 = 4.0;
/// Stepping takes no more of a frame than this many seconds, so that the window stays lively.
const STEPPING_BUDGET: f64 = 0.03;
const PLOTTED: usize = 2000;

pub struct Show {
    pub plan: Plan,
    pub universe: GpuUniverse,
    /// That of the latest generations.
    pub populations: VecDeque<u64>,
    /// The generation in which the universe ended.
    pub ended_at: Option<i64>,
    /// Counts every change to the cells.
    pub revision: u64,
    seconds_a_generation: f64,
    is_drawn_on: bool,
    /// Generations that are due and not yet stepped.
    owed: f64,
    seconds_since_end: f64,
}

/// Short enough to note down.
pub fn new_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000
}

impl Show {
    /// `room` is how many cells the window has room for.
    pub fn begin(gpu: &Gpu, plan: Plan, room: (usize, usize)) -> Result<Self> {
        let settings = Settings { rule: plan.rule, edges: plan.edges, ..Settings::default() };
        let universe = GpuUniverse::new(plan.begin(room)?, &settings, plan.seed, gpu)?;
        Ok(Self {
            populations: [universe.board()?.population()].into(),
            plan,
            universe,
            ended_at: None,
            revision: 0,
            seconds_a_generation: STEPPING_BUDGET,
            is_drawn_on: false,
            owed: 0.0,
            seconds_since_end: 0.0,
        })
    }

    /// Whether the user loaded it or drew on it, so that only the user may replace it.
    pub fn is_the_users(&self) -> bool {
        self.is_drawn_on || matches!(self.plan.source, Source::Pattern { .. })
    }

    /// Lets `seconds` pass, and returns how many remain until the next generation is due.
    pub fn run(&mut self, seconds: f64, speed: u32) -> Result<f64> {
        // What a slow GPU cannot do in time is not made up for later.
        let affordable = (STEPPING_BUDGET / self.seconds_a_generation).max(1.0);
        self.owed = (self.owed + seconds * f64::from(speed)).min(affordable + 0.999);
        self.step(self.owed as u32)?;
        self.owed = self.owed.fract();
        if self.ended_at.is_some() && !self.is_the_users() {
            self.seconds_since_end += seconds.min(0.5);
        }
        Ok(if self.brightness() < 1.0 { 0.0 } else { (1.0 - self.owed) / f64::from(speed) })
    }

    pub fn step(&mut self, generations: u32) -> Result<()> {
        if generations == 0 {
            return Ok(());
        }
        let started = Instant::now();
        for census in self.universe.step(generations)? {
            self.populations.push_back(census.population);
            self.ended_at = census.has_ended.then(|| self.ended_at.unwrap_or(census.generation));
        }
        self.seconds_a_generation = started.elapsed().as_secs_f64() / f64::from(generations);
        self.populations.drain(..self.populations.len().saturating_sub(PLOTTED));
        if self.ended_at.is_none() {
            self.seconds_since_end = 0.0;
        }
        self.revision += 1;
        Ok(())
    }

    /// From 1 down to 0, when the next universe should begin.
    pub fn brightness(&self) -> f32 {
        (LINGER - self.seconds_since_end).clamp(0.0, 1.0) as f32
    }

    pub fn set_rule(&mut self, rule: Rule) {
        self.plan.rule = rule;
        self.universe.set_rule(rule);
    }

    pub fn draw(&mut self, squares: impl Iterator<Item = Square>, alive: bool) -> Result<()> {
        (self.is_drawn_on, self.ended_at, self.seconds_since_end) = (true, None, 0.0);
        self.revision += 1;
        Ok(self.universe.set_cells(squares.map(|square| (square, alive)))?)
    }
}
