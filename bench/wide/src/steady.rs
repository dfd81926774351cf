//! `garrison` on two threads, and with nothing going on.

use crate::fort::Fort;
use crate::timing::{TICK, beside, medians, time};
use gai_core::Writer;
use garrison::contenders::gai::TARGET;
use garrison::game::Regime;

pub fn threads() {
    for (guards, rounds) in [(128, 2001), (10_240, 301), (102_400, 61), (1_024_000, 21)] {
        let mut forts = [1, 2].map(|threads| Fort::on_threads(Regime::Battle, guards, threads));
        let [one, two] = medians(rounds, |_| forts.each_mut().map(Fort::iterate));
        beside("battle on two threads", guards, two, "one", one);
    }
}

pub fn idle() {
    for guards in [10_240, 1_024_000] {
        let (mut fort, mut plain) =
            (Fort::new(Regime::Quiet, guards), Fort::plain(Regime::Quiet, guards));
        let [plain] = medians(21, |_| [plain.iterate()]);
        let (engine, cast) = (&mut fort.mind.engine, &fort.mind.cast);
        let settled = |engine: &mut gai_core::Engine| {
            (0..100).for_each(|_| engine.step(TICK).unwrap());
            medians(101, |_| [time(|| engine.step(TICK).unwrap())])[0]
        };
        beside(
            "no inputs, but spotters renew their warnings",
            guards,
            settled(engine),
            "plain",
            plain,
        );
        engine.set_many(TARGET, cast.guards.iter().map(|&guard| (guard, None)));
        beside("nothing changes", guards, settled(engine), "plain", plain);
    }
}
