//! Cells that live for a scene: a game loop that writes inputs and polls decisions, while the
//! engine thinks on its own thread.
//!
//!     cargo run -p gai-core --example scene

use gai_core::prelude::*;
use std::time::Duration;

const PLAYER: CellType = CellType::new("player");
const DOG: CellType = CellType::new("dog");

const POS: Input<Vec2> = Input::new("pos");
const OWNER: Link = Link::new("owner");
const MOVE_TOWARDS: Output<Option<Vec2>> = Output::new("move_towards");

fn move_towards(dog: &Cell) -> Option<Vec2> {
    let owner = dog.follow(OWNER)?.get(POS);
    (dog.get(POS).distance(owner) > 2.0).then_some(owner)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rules = Rules::new();
    rules.on([PLAYER, DOG]).value(POS, Vec2::ZERO);
    rules.on(DOG).link(OWNER).define(MOVE_TOWARDS, move_towards);

    let mut ai = rules.build()?.run_in_background(Duration::from_millis(100));
    let player = ai.spawn(PLAYER).id();
    let dog = ai.spawn(DOG).link(OWNER, player).id();

    let (player_pos, mut dog_pos) = (Vec2::new(8.0, 6.0), Vec2::ZERO);
    for frame in 0..120 {
        ai.set(player, POS, player_pos);
        ai.set(dog, POS, dog_pos);
        let decisions = ai.sync();
        ai.take_faults()?;

        // A decision is an intention. The game does the moving, a little in each frame.
        let goal = decisions.get(dog, MOVE_TOWARDS).flatten();
        if let Some(goal) = goal {
            dog_pos = dog_pos.move_towards(goal, 0.1);
        }
        if frame % 20 == 19 {
            let doing = if goal.is_some() { "runs" } else { "sits" };
            println!("iteration {:2}: the dog {doing} at {dog_pos:.1}", decisions.iteration());
        }
        std::thread::sleep(Duration::from_secs(1) / 60);
    }
    Ok(())
}
