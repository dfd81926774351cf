//! The guards' mind from a Luau script, in place of `mind.rs`.

use super::mind::{self, *};
use super::scenario::Scenario;
use anyhow::{Context, Result, ensure};
use gai_core::{Rules, Writer};
use gai_lua::{LiveScript, Script, Shared};
use std::path::Path;

fn shared() -> Shared {
    let stage = Shared::new().key(WALK).key(OUT_OF_SIGHT).key(WARNING_TIME).key(RANGE);
    let inputs = stage.key(POS).key(HEALTH).key(AMMO).key(TARGET);
    let senses = inputs.key(WARNED).key(VISIBLE).key(IN_ROOM).key(WEAK);
    senses.key(SHOOT).key(MOVE_TOWARDS).key(TURN_TOWARDS)
}

fn on_stage(stage: &Rules, script: &Script) -> Rules {
    let mut rules = stage.clone();
    script.add_to(&mut rules);
    rules
}

/// The rules of a script that gives every value of a trace.
pub fn rules(scenario: &Scenario, path: &Path) -> Result<Rules> {
    let rules = on_stage(&mind::stage(scenario), &Script::read(path, &shared())?);
    let mut engine = rules.build().with_context(|| path.display().to_string())?;
    let npc = engine.spawn(NPC).id();
    for name in [
        WARNED.name(),
        VISIBLE.name(),
        IN_ROOM.name(),
        SHOOT.name(),
        MOVE_TOWARDS.name(),
        TURN_TOWARDS.name(),
    ] {
        ensure!(
            engine.get_json(npc, name).is_ok(),
            "{}: it gives `npc` no `{name}`, which a trace shows",
            path.display()
        );
    }
    Ok(rules)
}

pub fn live(scenario: &Scenario, path: &Path) -> Result<LiveScript> {
    let stage = mind::stage(scenario);
    Ok(LiveScript::open(path, shared(), move |script| on_stage(&stage, script))?)
}
