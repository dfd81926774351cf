//! Cells that live for one question: create them, iterate once, read, destroy. It suits a game
//! that keeps all the state itself, such as one that goes by turns.
//!
//!     cargo run -p gai-core --example one_shot

use gai_core::prelude::*;
use std::time::Duration;

const UNIT: CellType = CellType::new("unit");

const STRENGTH: Input<u32> = Input::new("strength");
const ENEMY_STRENGTH: Global<u32> = Global::new("enemy_strength");
const ATTACK: Output<bool> = Output::new("attack");

/// A unit attacks if it is fit, and its squad is stronger than the enemy.
fn attack(unit: &Cell) -> bool {
    let mates: u32 = unit.refs().iter().map(|mate| mate.get(STRENGTH)).sum();
    unit.get(STRENGTH) >= 3 && unit.get(STRENGTH) + mates > *unit.global(ENEMY_STRENGTH)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rules = Rules::new();
    rules.global(ENEMY_STRENGTH, 12).on(UNIT).value(STRENGTH, 0).define(ATTACK, attack);
    let mut engine = rules.build()?;

    for squad in [[6, 5, 4], [6, 5, 2], [6, 3, 2]] {
        let spawn = |strength| engine.spawn(UNIT).with(STRENGTH, strength).refs(Group::new(0)).id();
        let units = squad.map(spawn);
        engine.step(Duration::ZERO)?;
        let attacks = units.map(|unit| engine.get(unit, ATTACK) == Some(true));
        engine.clear();
        println!("strengths {squad:?} attack: {attacks:?}");
    }
    Ok(())
}
