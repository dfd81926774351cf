use super::*;
use std::collections::{HashMap, HashSet};

const SPEED: Input<f32> = Input::new("speed");
const BAG: Input<HashMap<u32, HashSet<u8>>> = Input::new("bag");

fn world(edit: impl FnOnce(&mut Engine, CellId)) -> Engine {
    let mut engine = engine(|rules| {
        rules
            .on(NPC)
            .value(SPEED, f32::NAN)
            .value(BAG, HashMap::new())
            .define(ANSWER, |c| c.get(X) * 2);
    });
    let cells: [_; 5000] = spawn(&mut engine);
    // Each map and set has an order of its own.
    engine.set(cells[0], BAG, (0..50).map(|item| (item, (0..9).collect())).collect());
    edit(&mut engine, cells[4500]);
    engine.step(SECOND).unwrap();
    engine
}

#[test]
fn equal_engines_have_one_checksum_and_the_first_difference_names_the_cause() {
    let base = world(|_, _| ());
    let compare = |edit: fn(&mut Engine, CellId)| {
        let other = world(edit);
        let difference = other.first_difference(&base);
        assert_eq!(other.checksum() == base.checksum(), difference.is_none());
        difference.map(|difference| difference.to_string()).unwrap_or_default()
    };
    assert_eq!(compare(|_, _| ()), "");
    assert_eq!(compare(|e, cell| e.set(cell, X, 3)), "`x` of cell 0:9000v1 is 3 here, and 0 there");
    assert_eq!(
        compare(|e, cell| e.set(cell, SPEED, 0.1)),
        "`speed` of cell 0:9000v1 is 0.1 here, and \"NaN\" there"
    );
    assert_eq!(
        compare(|e, cell| e.set_for_time(cell, MEMORY, 0, SECOND)),
        "`memory$timestamp` of cell 0:9000v1 is 2000 here, and null there"
    );
    assert_eq!(
        compare(|e, cell| e.remove(cell)),
        "`$type` of cell 0:9000v1 is null here, and \"npc\" there"
    );
    assert_eq!(compare(|e, _| e.set_global(BONUS, 1)), "`bonus` is 1 here, and 0 there");
    assert_eq!(compare(|e, _| e.step(NO_TIME).unwrap()), "`$iteration` is 2 here, and 1 there");
}
