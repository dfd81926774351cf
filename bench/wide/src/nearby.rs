//! Every cell moves, and then some count the others within a radius.

use crate::timing::{TICK, beside, medians, rng, time};
use gai_core::prelude::*;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rstar::RTree;

const BIRD: CellType = CellType::new("bird");
const POS: Input<Vec2> = Input::new("pos");
const LOOKS: Input<bool> = Input::new("looks");
const NEIGHBOURS: Output<usize> = Output::new("neighbours");
/// With a cell to each unit of area, this holds about ten.
const RADIUS: f32 = 1.8;

pub fn run() {
    for (count, every) in [(1000, 1), (100_000, 1), (100_000, 100)] {
        let (mut rng, side) = (rng(), (count as f32).sqrt());
        let mut points: Vec<[f32; 2]> =
            (0..count).map(|_| [(); 2].map(|()| rng.random_range(0.0..side))).collect();
        let mut rules = Rules::new();
        rules.spatial(POS).on(BIRD).value(POS, Vec2::ZERO).value(LOOKS, false).define(
            NEIGHBOURS,
            |bird| {
                if bird.get(LOOKS) { bird.nearby(POS).within(RADIUS).iter().count() } else { 0 }
            },
        );
        let mut engine = rules.build().unwrap();
        let birds: Vec<_> = (0..count)
            .map(|index| engine.spawn(BIRD).with(LOOKS, index % every == 0).id())
            .collect();

        let [gai, rstar, kiddo] = medians(15, |_| {
            points.as_flattened_mut().iter_mut().for_each(|at| *at += rng.random_range(-0.1..0.1));
            let (askers, mut found) = (|| points.iter().step_by(every), [0; 3]);
            let times = [
                time(|| {
                    engine.set_many(
                        POS,
                        birds.iter().copied().zip(points.iter().map(|&at| at.into())),
                    );
                    engine.step(TICK).unwrap();
                    found[0] = engine.values(NEIGHBOURS).map(|(_, count)| count).sum();
                }),
                time(|| {
                    let tree = RTree::bulk_load(points.clone());
                    found[1] = askers()
                        .map(|&at| tree.locate_within_distance(at, RADIUS * RADIUS).count() - 1)
                        .sum();
                }),
                time(|| {
                    let tree = ImmutableKdTree::<f32, 2>::new_from_slice(&points).unwrap();
                    found[2] = askers()
                        .map(|at| {
                            tree.query(at)
                                .within::<SquaredEuclidean<f32>>(RADIUS * RADIUS)
                                .unsorted()
                                .execute()
                                .len()
                                - 1
                        })
                        .sum();
                }),
            ];
            // They round a cell on the very edge differently.
            assert!(
                found.iter().all(|other| found[0].abs_diff(*other) <= 2 + found[0] / 10_000),
                "{found:?}"
            );
            times
        });
        let what = format!("all move, and 1 in {every} searches");
        beside(&what, count, gai, "rstar", rstar);
        beside(&what, count, gai, "kiddo", kiddo);
    }
}
