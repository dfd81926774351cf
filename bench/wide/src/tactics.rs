//! Claims, folds, messages and think periods, which have no peer.

use crate::timing::{TICK, each, medians, rng, time};
use gai_core::prelude::*;

const NPC: CellType = CellType::new("npc");
const X: Input<u32> = Input::new("x");

/// An engine whose cells are in one group, each with its own `x`.
fn crowd(count: u32, declare: impl FnOnce(&mut Rules)) -> (Engine, Vec<CellId>) {
    let mut rules = Rules::new();
    rules.on(NPC).value(X, 0);
    declare(&mut rules);
    let mut engine = rules.build().unwrap();
    let cells = (0..count).map(|x| engine.spawn(NPC).with(X, x).refs(Group::new(1)).id()).collect();
    (engine, cells)
}

pub fn claims() {
    const JOB: Claim<u32> = Claim::new("job");
    for count in [10_000, 100_000] {
        // Four candidates each, and places for four cells in five.
        let (mut engine, cells) = crowd(count, |rules| {
            rules
                .capacity(JOB, |_| 4)
                .on(NPC)
                .claim(JOB, |c| [0, 1, 2, 3].map(|next| c.get(X) / 5 + next));
        });
        each("all claim at once", cells.len(), time(|| engine.step(TICK).unwrap()));
        let mut rng = rng();
        let [took] = medians(21, |_| {
            let moves = (0..count / 100)
                .map(|_| (cells[rng.random_range(0..cells.len())], rng.random_range(0..count)));
            engine.set_many(X, moves);
            [time(|| engine.step(TICK).unwrap())]
        });
        each("1% bid for something else", cells.len() / 100, took);
    }
}

pub fn groups() {
    const TOTAL: Derived<u64> = Derived::new("total");
    const NOISE: Message<u32> = Message::new("noise");
    const HEARD: Internal<usize> = Internal::new("heard");
    for count in [10_000, 100_000] {
        let (mut engine, cells) = crowd(count, |rules| {
            _ = rules.on(NPC).fold(TOTAL, 0, |sum, c| sum + u64::from(c.get(X)))
        });
        let [took] = medians(21, |round| {
            engine.set(cells[0], X, round as u32);
            [time(|| engine.step(TICK).unwrap())]
        });
        each("a fold over one group", cells.len(), took);

        let (mut engine, _) = crowd(count, |rules| {
            rules
                .on(NPC)
                .message(NOISE)
                .value(HEARD, 0)
                .update(HEARD, |c| c.get(HEARD) + c.messages(NOISE).len());
        });
        let [took] = medians(21, |_| {
            engine.send(Group::new(1), NOISE, 1);
            [time(|| engine.step(TICK).unwrap())]
        });
        each("a message to one group", cells.len(), took);

        let (mut engine, _) = crowd(count, |rules| {
            rules
                .on(NPC)
                .value(THINK, Think::Every(10))
                .value(HEARD, 0)
                .update(HEARD, |c| c.get(HEARD) + 1);
        });
        each(
            "thinks, at a period of 10",
            cells.len() / 10,
            medians(21, |_| [time(|| engine.step(TICK).unwrap())])[0],
        );
    }
}
