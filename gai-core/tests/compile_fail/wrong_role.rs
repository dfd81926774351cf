use gai_core::prelude::*;

const AMMO: Input<u32> = Input::new("ammo");
const SHOOT: Output<bool> = Output::new("shoot");
const RANGE: Global<f32> = Global::new("range");

fn a_function_writes_an_input(cell: &Cell) {
    // error: functions can only write an `Internal` or a `Link`
    cell.set(AMMO, 0);
}

fn the_game_writes_a_result(engine: &mut Engine, cell: CellId) {
    // error: only an `Input`, an `Internal` or a `Link` can be given a value
    engine.set(cell, SHOOT, true);
}

fn an_input_gets_a_function(rules: &mut Rules) {
    // error: only a `Derived` or an `Output` can be defined by a function
    rules.on(CellType::new("npc")).define(AMMO, |_| 0);
}

fn a_global_is_read_from_a_cell(cell: &Cell) {
    // error: a global or an event is not a value of a cell
    cell.get(RANGE);
}

fn main() {}
