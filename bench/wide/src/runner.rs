//! The game thread's share of a frame, with the engine in the background.

use crate::fort::Fort;
use crate::timing::{TICK, beside, medians, quantile, time};
use garrison::Decision;
use garrison::contenders::gai::{self, Gai, MOVE_TOWARDS, PLAYER, SHOOT, TURN_TOWARDS};
use garrison::game::{Game, Regime};
use garrison::level::Level;
use std::sync::Arc;
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_millis(2);

pub fn run() {
    for guards in [1024, 10_240] {
        // It sleeps between frames too, so that its caches are as cold.
        let mut plain = Fort::plain(Regime::Patrol, guards);
        let [plain] = medians(501, |_| {
            std::thread::sleep(FRAME);
            [plain.iterate()]
        });
        let [free, blocked] = [false, true].map(|blocks| frames(guards, blocks));
        let whole =
            |frames: &[Frame]| frames.iter().map(|frame| frame.writing + frame.reading).collect();
        let writing = |frames: &[Frame]| frames.iter().map(|frame| frame.writing).collect();
        beside("median frame", guards, quantile(whole(&free), 0.5), "plain", plain);
        let [with, without] = [&blocked, &free].map(|frames| quantile(whole(frames), 0.99));
        beside("p99, with a function that blocks for 100 ms", guards, with, "without", without);
        let [with, without] = [&blocked, &free].map(|frames| quantile(writing(frames), 0.99));
        beside("the same for writing and `sync` alone", guards, with, "without", without);
    }
}

struct Frame {
    writing: Duration,
    reading: Duration,
}

/// Each frame writes its inputs and reads the changes, and the engine iterates about once for each.
fn frames(guards: usize, blocks: bool) -> Vec<Frame> {
    let (level, mut game) = (Arc::new(Level::default()), Game::new(Regime::Patrol, guards, 1));
    let setup = game.setup(&level, 1);
    let mut rules = gai::rules(&setup);
    if blocks {
        rules.on(PLAYER).every_iteration().act("block", |player| {
            if player.id().index() == 0 {
                std::thread::sleep(Duration::from_millis(100));
            }
        });
    }
    let Gai { engine, cast } = Gai::new(&rules, &setup);
    let mut ai = engine.run_in_background(FRAME);
    let (mut seen, mut decisions) = (ai.snapshot(), vec![Decision::default(); guards]);
    let frames = (0..1600).map(|_| {
        std::thread::sleep(FRAME);
        let frame = game.next_frame();
        let start = Instant::now();
        cast.write(&frame, &mut *ai);
        ai.advance(TICK);
        let newest = ai.sync();
        let writing = start.elapsed();
        let reading = time(|| {
            newest
                .changes_since(&seen, SHOOT)
                .for_each(|(id, &shoot)| decisions[cast.slot(id)].shoot = shoot);
            newest
                .changes_since(&seen, MOVE_TOWARDS)
                .for_each(|(id, &goal)| decisions[cast.slot(id)].move_towards = goal);
            newest
                .changes_since(&seen, TURN_TOWARDS)
                .for_each(|(id, &goal)| decisions[cast.slot(id)].turn_towards = goal);
            seen = newest;
        });
        Frame { writing, reading }
    });
    frames.collect::<Vec<_>>().split_off(100)
}
