//! gai through gai-lua, as its manual teaches: `gai_guard.luau` has a function for each value.

use super::gai::{self, AMMO, Gai, HEALTH, LEVEL, MOVE_TOWARDS, POS, SHOOT, TARGET, TURN_TOWARDS};
use crate::{Contender, Setup};
use gai_lua::{Script, Shared};

pub fn build(setup: &Setup) -> Box<dyn Contender> {
    let inputs = Shared::new().key(POS).key(HEALTH).key(AMMO).key(TARGET);
    let shared = (inputs.key(SHOOT).key(MOVE_TOWARDS).key(TURN_TOWARDS))
        .function("outOfSight", |cell, (a, b)| cell.global(LEVEL).out_of_sight(a, b))
        .function("nextHop", |cell, (a, b)| cell.global(LEVEL).next_hop(a, b))
        .function("cover", |cell, (node, player)| cell.global(LEVEL).cover(node, player));
    let script = Script::new("gai_guard.luau", include_str!("gai_guard.luau"), &shared)
        .expect("the script loads");
    let mut rules = gai::stage(setup);
    script.add_to(&mut rules);
    Box::new(Gai::new(&rules, setup))
}
