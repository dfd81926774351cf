//! Quick save and quick load, and what the player is told of them.

use crate::arena::world::World;
use anyhow::{Context, Result};
use gai_core::{Handle, Pending, Save};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const SUCCESS_STAYS: Duration = Duration::from_secs(3);
const FAILURE_STAYS: Duration = Duration::from_secs(12);

#[derive(Default)]
pub struct QuickSave {
    path: PathBuf,
    /// The latest save, while it is being written. Earlier ones are done before it.
    under_way: Option<Pending<()>>,
    pub notice: Option<Notice>,
}

pub struct Notice {
    pub text: String,
    pub is_failure: bool,
    until: Instant,
}

impl QuickSave {
    pub fn new(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn save(&mut self, world: &World, ai: &mut Handle) {
        self.under_way = Some(world.save(ai, &self.path));
        self.tell(Ok("Saving…".into()));
    }

    /// Returns whether it has loaded.
    pub fn load(&mut self, world: &mut World, ai: &mut Handle) -> bool {
        let outcome = self.try_load(world, ai);
        let has_loaded = outcome.is_ok();
        self.tell(outcome);
        has_loaded
    }

    /// Brings the notice up to date, once a frame.
    pub fn poll(&mut self) {
        if let Some(outcome) = self.under_way.as_mut().and_then(Pending::try_take) {
            self.under_way = None;
            self.tell(
                outcome.map(|()| format!("Saved {}", self.path.display())).map_err(Into::into),
            );
        }
        self.notice.take_if(|notice| self.under_way.is_none() && notice.until <= Instant::now());
    }

    /// Waits for a save that is under way.
    pub fn finish(&mut self) -> Result<()> {
        Ok(self.under_way.take().map_or(Ok(()), Pending::wait)?)
    }

    fn try_load(&mut self, world: &mut World, ai: &mut Handle) -> Result<String> {
        self.finish()?;
        let name = self.path.display();
        let report = (world.load(ai, &Save::read(&self.path)?))
            .with_context(|| format!("cannot load {name}"))?;
        Ok(format!("Loaded {name}\n{report}").trim_end().into())
    }

    fn tell(&mut self, outcome: Result<String>) {
        let is_failure = outcome.is_err();
        let until = Instant::now() + if is_failure { FAILURE_STAYS } else { SUCCESS_STAYS };
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        self.notice = Some(Notice { text, is_failure, until });
    }
}
