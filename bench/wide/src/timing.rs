//! Timing, and printing what was measured.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use std::hint::black_box;
use std::time::{Duration, Instant};

pub const TICK: Duration = Duration::from_millis(100);

pub fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

/// How long `work` takes. Dropping what it returns is not counted.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    let outcome = black_box(work());
    let took = began.elapsed();
    drop(outcome);
    took
}

/// The median of each of the times that a round gives. Contenders that share a round take turns.
pub fn medians<const N: usize>(
    rounds: usize,
    round: impl FnMut(usize) -> [Duration; N],
) -> [Duration; N] {
    let all: Vec<_> = (0..rounds).map(round).collect();
    std::array::from_fn(|index| quantile(all.iter().map(|times| times[index]).collect(), 0.5))
}

pub fn quantile(mut times: Vec<Duration>, share: f64) -> Duration {
    times.sort_unstable();
    times[((times.len() - 1) as f64 * share).round() as usize]
}

/// Prints a time, and what that is for each of `count` things.
pub fn each(what: &str, count: usize, took: Duration) {
    println!(
        "  {what:<44} {count:>9} {took:>10.1?} {:>9.1} ns each",
        took.as_nanos() as f64 / count as f64
    );
}

/// Prints gai's time beside another, and how many times as fast gai is.
pub fn beside(what: &str, count: usize, took: Duration, other: &str, others: Duration) {
    println!(
        "  {what:<44} {count:>9} {took:>10.1?} {:>8.2}x {other} ({others:.1?})",
        others.div_duration_f64(took)
    );
}
