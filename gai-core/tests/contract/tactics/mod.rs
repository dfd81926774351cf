//! The tactics, each against its page of the manual. `invisible.rs` has them all at once.

mod choosing;
mod claims;
mod groups;
mod mail;
mod nearby;
mod pins;
mod questions;
mod thinking;
mod time;

use super::*;
use gai_core::FaultKind;

const POS: Input<Vec3> = Input::new("pos");
const TICK: Duration = Duration::from_millis(100);

fn runs(engine: &Engine) -> u64 {
    engine.stats().iter().map(|function| function.runs).sum()
}

fn crowd(engine: &mut Engine, count: usize) -> Vec<CellId> {
    (0..count).map(|_| engine.spawn(NPC).id()).collect()
}
