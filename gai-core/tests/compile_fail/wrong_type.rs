use gai_core::prelude::*;

const AMMO: Input<u32> = Input::new("ammo");
const SHOOT: Output<bool> = Output::new("shoot");

fn the_game_writes_another_type(engine: &mut Engine, cell: CellId) {
    // error: E0308
    engine.set(cell, AMMO, 1.5);
}

fn a_function_answers_with_another_type(rules: &mut Rules) {
    // error: E0308
    rules.on(CellType::new("npc")).define(SHOOT, |cell| cell.get(AMMO));
}

fn main() {}
