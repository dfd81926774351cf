//! Loading under rules that have changed.

use super::*;
use serde::{Deserialize, Serialize};

const WOLF: CellType = CellType::new("wolf");

fn load(save: &Save, declare: impl FnOnce(&mut Rules)) -> (Engine, String) {
    let mut rules = Rules::new();
    declare(&mut rules);
    let mut engine = rules.build().unwrap();
    let report = engine.load(save).unwrap().to_string();
    (engine, report)
}

#[test]
fn new_values_take_their_defaults_and_all_that_changed_is_reported() {
    const BARK: Event<u8> = Event::new("bark");
    let mut old = engine(|rules| _ = rules.event(BARK).on(NPC).act("bark", |c| c.emit(BARK, 1)));
    let cells = [1, 2].map(|x| old.spawn(NPC).with(X, x).id());
    old.set_for_time(cells[0], MEMORY, 5, 9 * SECOND);
    step(&mut old);

    const ACROSS: Input<f64> = Input::new("across");
    let (mut new, report) = load(&old.save().unwrap(), |rules| {
        rules.renamed("x", ACROSS).global(Global::new("gravity"), 10);
        rules
            .on(NPC)
            .link(TARGET)
            .value(Input::new("z"), 7)
            .value(Input::new("memory"), 0)
            .value(ACROSS, 0.0);
        rules.on(NPC).define(ANSWER, |c| c.get(ACROSS) as i32 + c.get(Input::<i32>::new("z")));
    });
    assert_eq!(
        report,
        "defaulted `z` in 2 of the `npc` cells: the save does not have it\n\
         reassigned `memory` in 2 of the `npc` cells: its role was `internal`\n\
         renamed `across` in 2 of the `npc` cells: it was `x`\n\
         defaulted `answer` in 2 of the `npc` cells: the save does not have it\n\
         dropped `y` in 2 of the `npc` cells: the rules no longer have it\n\
         defaulted `gravity`: the save does not have it\n\
         dropped `bonus`: the rules no longer have it\n\
         dropped `bark` (2 of them): the rules no longer have it"
    );
    step(&mut new);
    assert_eq!(cells.map(|cell| new.get(cell, ANSWER)), [Some(8), Some(9)]);
    assert_eq!(new.get_json(cells[0], "memory$timestamp").unwrap(), 10_000);
}

#[test]
fn ids_stay_good_when_cell_types_are_added_dropped_renamed_and_reordered() {
    const FRIENDS: Input<Vec<CellId>> = Input::new("friends");
    const FAVOURITE: Claim<CellId> = Claim::new("favourite");
    let mut old = engine(|rules| {
        rules.on([WOLF, PLAYER]).value(X, 0);
        rules.on(NPC).value(FRIENDS, vec![]).claim(FAVOURITE, |c| c.get(FRIENDS));
    });
    let (wolf, hero) = (old.spawn(WOLF).id(), old.spawn(PLAYER).with(X, 4).id());
    let [first, holder] = spawn(&mut old);
    old.set(holder, FRIENDS, vec![hero]);
    old.set(holder, TARGET, Some(wolf));
    step(&mut old);
    old.set(first, FRIENDS, vec![hero]);

    const HERO: CellType = CellType::new("hero");
    const BEST: Claim<CellId> = Claim::new("best");
    let patched = |rules: &mut Rules| {
        rules.renamed_type("player", HERO).renamed("favourite", BEST).global(BONUS, 0);
        rules.on([CellType::new("crow"), HERO]).value(X, 0);
        rules.on(NPC).value(X, 0).value(Y, 0).value(MEMORY, 0).link(TARGET).value(FRIENDS, vec![]);
        rules.on(NPC).claim(BEST, |c| c.get(FRIENDS)).fold(DOUBLE, 0, |sum, c| {
            sum + c.get(BEST).and_then(|id| c.cell(id)).map_or(0, |best| best.get(X))
        });
    };
    let (mut new, report) = load(&old.save().unwrap(), patched);
    assert!(report.starts_with("renamed `hero`: the cell type was `player`"), "{report}");
    assert!(
        report.ends_with("dropped `wolf`: the rules no longer have this cell type"),
        "{report}"
    );
    let crow = new.spawn(CellType::new("crow")).id();
    step(&mut new);
    assert_eq!(
        [hero, wolf, crow].map(|cell| new.cell_type(cell).map(CellType::name)),
        [Some("hero"), None, Some("crow")]
    );
    assert_eq!([first, holder].map(|cell| new.get(cell, DOUBLE)), [Some(0), Some(4)]);
    assert_eq!(new.get(holder, TARGET), Some(None));
    new.spawn(WOLF);
    assert_eq!(only_fault(new.step(SECOND)).kind, gai_core::FaultKind::Spawn);

    // The next save, a checkpoint of it, and a type that comes back all keep the numbers.
    let (mut again, report) = load(&new.save().unwrap(), patched);
    assert_eq!((report.as_str(), again.first_difference(&new)), ("", None));
    again.restore(&new.checkpoint()).unwrap();
    let (mut with_wolves, _) = load(&new.save().unwrap(), |rules| _ = rules.on(WOLF));
    assert_ne!(with_wolves.spawn(WOLF).id(), wolf);
}

#[test]
fn only_the_cells_whose_value_no_longer_fits_get_the_default() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Mood {
        Calm,
        Angry {
            at: u8,
            #[serde(default)]
            level: u8,
        },
    }
    let mut old =
        engine(|rules| _ = rules.on(NPC).value(Input::new("mood"), serde_json::json!("Calm")));
    let moods = [
        serde_json::json!({"Sulking": [1, 2]}),
        serde_json::json!({"Angry": {"at": 3, "since": 1}}),
    ];
    let cells = moods.map(|mood| old.spawn(NPC).with(Input::new("mood"), mood).id());
    let (new, report) =
        load(&old.save().unwrap(), |rules| _ = rules.on(NPC).value(Input::new("mood"), Mood::Calm));
    assert!(
        report.starts_with(
            "converted `mood` in 1 of the `npc` cells: the field `since` was dropped\n\
             defaulted `mood` in 1 of the `npc` cells: unknown variant `Sulking`"
        ),
        "{report}"
    );
    assert_eq!(
        cells.map(|cell| new.get(cell, Input::new("mood"))),
        [Some(Mood::Calm), Some(Mood::Angry { at: 3, level: 0 })]
    );
}

#[test]
fn an_expiry_does_not_become_a_pin_and_a_lower_capacity_is_obeyed() {
    const SEAT: Claim<u8> = Claim::new("seat");
    let mut old = engine(|rules| _ = rules.capacity(SEAT, |_| 3).on(NPC).claim(SEAT, |_| [1]));
    let [npc, ..] = spawn::<3>(&mut old);
    old.set_for_time(npc, MEMORY, 5, 9 * SECOND);
    step(&mut old);
    let (mut new, report) = load(&old.save().unwrap(), |rules| {
        rules.on(NPC).define(Derived::new("memory"), |_| 1).claim(SEAT, |_| [1]);
    });
    assert!(report.contains("only the deadline, as its role was `internal`"), "{report}");
    step(&mut new);
    assert_eq!(new.get_json(npc, "memory").unwrap(), 1);
    assert_eq!(new.values(SEAT).filter(|(_, seat)| seat.is_some()).count(), 1);
}

#[test]
fn an_old_name_can_be_used_for_something_new() {
    let mut old = engine(|_| ());
    let npc = old.spawn(NPC).with(X, 1).id();
    let patched = |rules: &mut Rules| {
        _ = rules.renamed("x", "z").on(NPC).value(X, 5).value(Input::new("z"), 0)
    };
    let (new, _) = load(&old.save().unwrap(), patched);
    let (newer, report) = load(&new.save().unwrap(), patched);
    assert_eq!(
        (newer.get(npc, X), newer.get(npc, Input::new("z")), report.as_str()),
        (Some(5), Some(1), "")
    );
}

#[test]
fn what_cannot_fit_is_refused_and_leaves_the_engine_as_it_was() {
    let mut full = engine(|_| ());
    spawn::<3>(&mut full);
    let mut small = engine(|rules| _ = rules.cell_limit(2));
    let mut other = engine(|rules| _ = rules.on(NPC).define(ANSWER, |_| 1));
    let before = [small.checksum(), other.checksum()];
    assert_eq!(
        small.load(&full.save().unwrap()).unwrap_err().to_string(),
        "it has 3 cells, but the limit is 2; `Rules::cell_limit` sets it"
    );
    assert_eq!(other.restore(&full.checkpoint()).unwrap_err().kind(), ErrorKind::BadSave);
    assert_eq!([small.checksum(), other.checksum()], before);

    let error = Rules::new().global(BONUS, 0).renamed("old", "bonos").build().unwrap_err();
    assert_eq!(
        error.to_string(),
        "`old` cannot be renamed: no value is called `bonos`; did you mean `bonus`?"
    );
}
