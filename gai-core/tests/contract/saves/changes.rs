//! Giving a running engine other rules.

use super::*;

const BARK: Event<i32> = Event::new("bark");
const NOISE: Message<i32> = Message::new("noise");
const RANGE: Global<i32> = Global::new("range");
const FRESH: Input<i32> = Input::new("fresh");
const CROW: CellType = CellType::new("crow");

fn old_rules() -> Rules {
    let mut rules = Rules::new();
    rules.global(BONUS, 1).global(RANGE, 1).event(BARK);
    rules
        .on(NPC)
        .value(X, 0)
        .value(Y, 0)
        .value(MEMORY, 0)
        .message(NOISE)
        .define(ANSWER, |c| c.get(X));
    rules.on(NPC).act("bark", |c| c.messages(NOISE).iter().for_each(|&noise| c.emit(BARK, noise)));
    rules
}

/// Every value and cell type has another number here.
fn new_rules() -> Rules {
    let mut rules = Rules::new();
    rules.on([CROW, NPC]).value(FRESH, 5).value(MEMORY, 0).message(NOISE).value(X, 0);
    rules.event(BARK).global(RANGE, 20).global(BONUS, 300);
    rules.on(NPC).define(ANSWER, |c| c.get(X) + c.get(FRESH) + c.global(RANGE) + c.global(BONUS));
    rules.on(NPC).act("bark", |c| c.messages(NOISE).iter().for_each(|&noise| c.emit(BARK, -noise)));
    rules
}

fn barks(ai: &mut impl Listener) -> Vec<i32> {
    ai.take_events(BARK).into_iter().map(|bark| bark.value).collect()
}

#[test]
fn cells_providers_and_mail_carry_on_under_new_rules_and_broken_ones_change_nothing() {
    let mut engine = old_rules().build().unwrap();
    let [npc] = spawn(&mut engine);
    engine.provide(X, |_| Some(1000));
    engine.provide(Y, |_| Some(1));
    engine.set_global(BONUS, 100);
    engine.set_for_time(npc, MEMORY, 7, 5 * SECOND);
    engine.send(npc, NOISE, 1);
    step(&mut engine);
    engine.send(npc, NOISE, 2);

    let mut broken = new_rules();
    broken.on(NPC).value(X, 0);
    assert_eq!(engine.change_rules(&broken).unwrap_err().kind(), ErrorKind::InvalidRules);
    assert_eq!(
        engine.change_rules(&new_rules()).unwrap().to_string(),
        "defaulted `fresh` in 1 of the `npc` cells: the save does not have it\n\
         dropped `y` in 1 of the `npc` cells: the rules no longer have it"
    );
    engine.set(npc, X, 0);
    step(&mut engine);
    assert_eq!(
        (engine.get(npc, ANSWER), engine.deadline(npc, MEMORY)),
        (Some(1125), Some(6 * SECOND))
    );
    assert_eq!(barks(&mut engine), [1, -2]);
}

#[cfg(feature = "runner")]
#[test]
fn a_runner_loses_no_write_spawn_or_event_while_its_rules_keep_changing() {
    let mut ai = old_rules().build().unwrap().run_in_background(Duration::from_micros(100));
    let mut other = ai.handle();
    let (cells, heard) = std::thread::scope(|scope| {
        let game = scope.spawn(move || {
            let mut heard = Vec::new();
            let cells = (1..=300).map(|x| {
                let cell = other.spawn(NPC).with(X, x).id();
                other.send(cell, NOISE, x);
                heard.extend(barks(&mut other));
                if x % 3 == 0 {
                    drop(other.sync_and_wait())
                }
                cell
            });
            (cells.collect::<Vec<_>>(), heard)
        });
        for rules in [new_rules(), old_rules()].iter().cycle().take_while(|_| !game.is_finished()) {
            drop(ai.change_rules(rules).unwrap().wait().unwrap());
        }
        game.join().unwrap()
    });
    drop(ai.change_rules(&new_rules()).unwrap());
    let crow = ai.spawn(CROW).with(FRESH, 9).id();
    let snapshot = ai.sync_and_wait().unwrap();
    assert_eq!((snapshot.get(crow, FRESH), snapshot.cell_count()), (Some(9), 301));
    assert!(cells.iter().zip(1..).all(|(&cell, x)| snapshot.get(cell, ANSWER) == Some(x + 325)));
    assert!(heard.into_iter().chain(barks(&mut *ai)).map(i32::abs).eq(1..=300));
    ai.take_faults().unwrap();
}

#[cfg(feature = "runner")]
#[test]
fn a_runner_takes_writes_after_its_values_have_changed_places() {
    const FLAG: Input<bool> = Input::new("flag");
    let (mut before, mut after) = (Rules::new(), Rules::new());
    before.on(NPC).value(X, 0).value(FLAG, false);
    after.on(NPC).value(FLAG, false).value(X, 0);
    let mut ai = before.build().unwrap().run_in_background(Duration::MAX);
    let npc = ai.spawn(NPC).id();
    for round in 0..12 {
        if round % 4 == 3 {
            drop(ai.change_rules(if round == 7 { &before } else { &after }).unwrap());
        }
        ai.set_many((X, FLAG), [(npc, (round, round % 2 == 0))]);
        let snapshot = ai.sync_and_wait().unwrap();
        assert_eq!(
            snapshot.get(npc, X).zip(snapshot.get(npc, FLAG)),
            Some((round, round % 2 == 0))
        );
    }
}
