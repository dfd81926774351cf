use gai_core::prelude::*;

const LOST: Output<bool> = Output::new("lost");

fn main() {
    let waypoints = vec![Vec2::ZERO];
    // error: this function captures state that the engine cannot watch
    Rules::new().on(CellType::new("npc")).define(LOST, move |_| waypoints.is_empty());
}
