use super::*;
use std::sync::atomic::{AtomicUsize, Ordering};

#[test]
fn a_fold_visits_each_member_once_and_only_in_groups_that_changed() {
    static STEPS: AtomicUsize = AtomicUsize::new(0);
    let mut engine = engine(|rules| {
        rules.check_purity(false).on(PLAYER);
        rules.on(NPC).fold(DOUBLE, 0, |sum, member| {
            STEPS.fetch_add(1, Ordering::Relaxed);
            sum + member.get(X)
        });
    });
    let cells = crowd(&mut engine, 3000);
    for (i, &cell) in cells.iter().enumerate() {
        engine.set_refs(cell, Group::new(i as u64 % 3));
        engine.set(cell, X, 1);
    }
    engine.spawn(PLAYER).refs(Group::new(0));
    step(&mut engine);
    assert_eq!(STEPS.swap(0, Ordering::Relaxed), 3000);
    assert!(engine.values(DOUBLE).all(|(_, &sum)| sum == 1000));

    engine.set(cells[2999], X, 5);
    engine.remove(cells[2]);
    step(&mut engine);
    assert_eq!(STEPS.swap(0, Ordering::Relaxed), 999);
    assert_eq!([0, 1, 5].map(|i| engine.get(cells[i], DOUBLE).unwrap()), [1000, 1000, 1003]);
}

#[test]
fn a_fold_outside_a_group_takes_the_cell_and_its_list() {
    let mut engine =
        engine(|rules| _ = rules.on(NPC).fold(DOUBLE, 0, |all, c| all * 10 + c.get(X)));
    let [a, b] = [1, 2].map(|x| engine.spawn(NPC).with(X, x).id());
    let c = engine.spawn(NPC).with(X, 3).refs([b, a]).id();
    step(&mut engine);
    assert_eq!([a, c].map(|cell| engine.get(cell, DOUBLE)), [Some(1), Some(321)]);
}

#[test]
fn a_fold_goes_on_while_the_first_member_sleeps() {
    let mut engine = engine(|rules| {
        rules.on(NPC).value(THINK, Think::Every(1)).fold(DOUBLE, 0, |sum, c| sum + c.get(X));
    });
    engine.spawn(NPC).refs(Group::new(1)).with(THINK, Think::Asleep).with(X, 1);
    let awake = engine.spawn(NPC).refs(Group::new(1)).with(X, 2).id();
    step(&mut engine);
    assert_eq!(engine.get(awake, DOUBLE), Some(3));
}

#[test]
fn linkers_follow_links_and_removals() {
    const FANS: Output<Vec<CellId>> = Output::new("fans");
    let mut engine = engine(|rules| {
        rules.on(NPC).define(FANS, |c| c.linkers(TARGET).map(|fan| fan.id()).collect());
    });
    let [star, a, b, c] = spawn(&mut engine);
    engine.set_many(TARGET, [(c, Some(star)), (a, Some(star)), (b, Some(a))]);
    step(&mut engine);
    assert_eq!(engine.get(star, FANS).unwrap(), [a, c]);
    engine.set(b, TARGET, Some(star));
    engine.remove(c);
    assert_eq!(step(&mut engine), [("fans", 2)]);
    assert_eq!([star, a].map(|cell| engine.get(cell, FANS).unwrap()), [vec![a, b], vec![]]);
}

#[test]
fn a_new_member_in_the_row_of_a_removed_one_is_noticed() {
    const MATE: Output<Option<CellId>> = Output::new("mate");
    let mut engine = engine(|rules| {
        rules.on(NPC).define(MATE, |c| c.refs().iter().next().map(|mate| mate.id()));
        rules.on(NPC).act("replace", |c| {
            if c.get(X) == 1 {
                c.refs().iter().for_each(|mate| mate.remove());
                c.spawn(NPC).refs(Group::new(1));
            }
        });
    });
    let first = engine.spawn(NPC).with(X, 1).refs(Group::new(1)).id();
    for _ in 0..4 {
        let mate = engine.cells().nth(1);
        step(&mut engine);
        assert_eq!(engine.get(first, MATE), Some(mate));
    }
}
