//! gai-life, through its public API.

mod backends;
mod facts;
mod files;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gpu")]
mod skip;
mod universes;

use gai_life::*;
use proptest::test_runner::{Config, RngSeed};

/// One generation, by the definition.
fn naive_step(board: &Board, rule: Rule, edges: Edges) -> Board {
    let (width, height) = (board.width() as isize, board.height() as isize);
    let alive = |x: isize, y: isize| match edges {
        Edges::Torus => board.get(x.rem_euclid(width) as usize, y.rem_euclid(height) as usize),
        Edges::Dead => x >= 0 && y >= 0 && board.get(x as usize, y as usize),
    };
    let mut next = board.clone();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let around = (0..9).filter(|&i| i != 4 && alive(x + i % 3 - 1, y + i / 3 - 1)).count();
        next.set(x as usize, y as usize, rule.next(alive(x, y), around));
    }
    next
}

fn built_in(name: &str, width: usize, height: usize) -> Board {
    Pattern::built_in(name).unwrap().centred(width, height).unwrap()
}

fn seeded(cases: u32) -> Config {
    // `PROPTEST_CASES` asks for a longer search.
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
