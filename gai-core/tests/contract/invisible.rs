//! Rules 13 and 15: skipping, threads and the runner leave no trace in the state.

use super::random_edits::{Game, Script, Taken, script};
use super::random_rules::rule_set;
use super::*;
use gai_core::State;
use proptest::prelude::*;

pub type Dump = Vec<(CellId, serde_json::Map<String, serde_json::Value>)>;

pub fn dump(state: &State) -> Dump {
    state.cells().map(|cell| (cell, state.dump(cell).unwrap())).collect()
}

pub type Reported = Vec<Fault>;

/// A handle finds some faults sooner than an engine, so their order is not compared.
pub fn reported(result: Result<(), Faults>) -> Reported {
    let mut faults: Vec<_> = result.err().iter().flatten().cloned().collect();
    faults.sort_by_key(|fault| (fault.name, fault.kind as u8));
    faults
}

/// Everything that the game can see after each iteration.
pub fn play(rules: &Rules, script: &Script) -> Vec<(Dump, Reported, Taken)> {
    let (mut engine, mut game) = (rules.build().unwrap(), Game::default());
    let frames = script.iter().map(|(edits, millis)| {
        let living = engine.cells().collect();
        game.apply(&mut engine, living, edits);
        let faults = engine.step(Duration::from_millis(*millis));
        (dump(&engine), reported(faults), game.take(&mut engine))
    });
    frames.collect()
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn rule_15_skipping_equals_running_everything(rule_set in rule_set(), script in script()) {
        let mut rules = rule_set.rules();
        let skipping = play(&rules, &script);
        prop_assert!(skipping == play(rules.check_purity(true), &script));
        prop_assert!(skipping == play(rules.run_everything(true), &script));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[cfg(feature = "threads")]
    #[test]
    fn rule_13_the_state_is_the_same_on_1_2_and_8_threads(rule_set in rule_set(), script in script()) {
        let mut rules = rule_set.rules();
        let alone = play(&rules, &script);
        for threads in [2, 8] {
            prop_assert!(alone == play(rules.threads(threads).split_above(NO_TIME), &script));
        }
    }

    #[cfg(feature = "runner")]
    #[test]
    fn rule_20_snapshots_equal_direct_stepping_and_never_change(
        rule_set in rule_set(),
        script in script(),
        hold_every in 1..6_usize,
    ) {
        // The runner's first iteration comes at once, before any edit.
        let script = [vec![(vec![], 0)], script].concat();
        let direct = play(&rule_set.rules(), &script);
        let mut ai = rule_set.rules().build().unwrap().run_in_background(Duration::MAX);
        ai.take_faults().unwrap();
        while ai.snapshot().iteration() == 0 {
            std::thread::yield_now();
        }
        let (mut held, mut game) = (vec![(ai.snapshot(), 0)], Game::default());
        for (index, (edits, millis)) in script.iter().enumerate().skip(1) {
            let living = ai.snapshot().cells().collect();
            game.apply(&mut *ai, living, edits);
            ai.advance(Duration::from_millis(*millis));
            let new = ai.sync_and_wait().unwrap();
            prop_assert!((dump(&new), reported(ai.take_faults()), game.take(&mut *ai)) == direct[index]);

            for (old, _) in [&held[0], &held[held.len() - 1]] {
                let changed = new.values(MEMORY).filter(|&(cell, value)| old.get_ref(cell, MEMORY) != Some(value));
                prop_assert!(changed.eq(new.changes_since(old, MEMORY)));
                prop_assert!(new.cells().filter(|&cell| !old.contains(cell)).eq(new.spawned_since(old)));
                prop_assert!(old.cells().filter(|&cell| !new.contains(cell)).eq(new.removed_since(old)));
            }
            if index % hold_every == 0 {
                held.push((new, index));
            }
        }
        prop_assert!(held.iter().all(|(snapshot, index)| dump(snapshot) == direct[*index].0));
    }
}

#[cfg(feature = "threads")]
#[test]
fn rule_13_threads_really_share_the_work() {
    use std::sync::{Arc, Barrier};
    // Each block's first cell waits for the other's, so this ends only if they run at once.
    let barrier = Arc::new(Barrier::new(2));
    let mut engine = engine(|rules| {
        let meet = move |c: &Cell| {
            i32::from(c.id().index().is_multiple_of(128) && barrier.wait().is_leader())
        };
        rules.threads(2).split_above(NO_TIME).on(NPC).every_iteration().define(ANSWER, meet);
    });
    spawn::<128>(&mut engine);
    step(&mut engine);
    assert_eq!(engine.values(ANSWER).map(|(_, leader)| leader).sum::<i32>(), 1);
}
