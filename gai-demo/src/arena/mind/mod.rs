//! The soldiers' whole mind: its values, and its functions in the order in which they run.

mod barracks;
mod body;
mod decision;
mod movement;
mod positions;
mod senses;

pub use body::WOUNDED_AT;
pub use decision::Action;
pub use senses::{SIGHT_RANGE, WARNING_TIME};

use gai_core::prelude::*;

pub const PLAYER: CellType = CellType::new("player");
pub const SOLDIER: CellType = CellType::new("soldier");
/// Keeps one squad up to strength, and marks the room that it patrols.
pub const BARRACKS: CellType = CellType::new("barracks");

/// The level with its doors as they stand, for sight and cover.
pub const LEVEL: Global<Level> = Global::new("level");
/// The level with every door open, as they are for whoever walks up to them. It never changes, so
/// its shared searches last.
pub const ROUTES: Global<Level> = Global::new("routes");

// What the game tells.
pub const POS: Input<Vec2> = Input::new("pos");
pub const STANDING: Input<bool> = Input::new("standing");
pub const SQUAD: Input<Group> = Input::new("squad");
pub const STRENGTH: Input<usize> = Input::new("strength");
pub const ENEMY: Link = Link::new("enemy");
pub const HOME: Link = Link::new("home");
pub const DAMAGE: Message<u32> = Message::new("damage");
/// Where a shot came from.
pub const NOISE: Message<Vec2> = Message::new("noise");

// What a soldier knows.
pub const HEALTH: Internal<u32> = Internal::new("health");
pub const AMMO: Internal<u32> = Internal::new("ammo");
const GUN: Internal<Cooldown> = Internal::new("gun");
const FIT_IN_SQUAD: Derived<u32> = Derived::new("fit_in_squad");
pub const VISIBLE: Derived<bool> = Derived::new("player_visible");
pub const SUSPICION: Internal<Meter> = Internal::new("suspicion");
/// Where the player is, once he has been recognised.
const SPOTTED: Derived<Option<Vec2>> = Derived::new("spotted");
/// Where one of the squad has just spotted him.
pub const WARNING: Internal<Option<Vec2>> = Internal::new("warning");
pub const LAST_KNOWN: Internal<Timed<Option<Vec2>>> = Internal::new("last_known");
const SHORT_HANDED: Internal<Timed<bool>> = Internal::new("short_handed");

// What he decides.
pub const ACTION: Internal<Choice<Action>> = Internal::new("action");
pub const COVER: Claim<Node> = Claim::new("cover");
/// One of the eight directions from the player.
pub const SIDE: Claim<usize> = Claim::new("side");
pub const FIRING_POSITION: Claim<Node> = Claim::new("firing_position");
/// Counts the stretches of a patrol or a search.
const LEG: Internal<Timed<u64>> = Internal::new("leg");
pub const GOAL: Derived<Option<Vec2>> = Derived::new("goal");
/// Internal, so that the next iteration can take the round off `ammo`.
pub const SHOOT: Internal<bool> = Internal::new("shoot");
pub const MOVE_TOWARDS: Output<Option<Vec2>> = Output::new("move_towards");
pub const TURN_TOWARDS: Output<Option<Vec2>> = Output::new("turn_towards");
pub const SPEED: Output<f32> = Output::new("speed");

// What the game is told.
/// The direction of a bullet.
pub const SHOT: Event<Vec2> = Event::new("shot");
/// What a soldier calls out that he is about to do.
pub const BARK: Event<Action> = Event::new("bark");
/// Where a soldier died.
pub const FELL: Event<Vec2> = Event::new("fell");

pub const FULL_HEALTH: u32 = 100;

pub fn rules(seed: u64, level: Level, routes: Level) -> Rules {
    let mut rules = Rules::new();
    rules.seed(seed).global(LEVEL, level).global(ROUTES, routes);
    rules.event(SHOT).event(BARK).event(FELL);
    rules.on([PLAYER, SOLDIER, BARRACKS]).value(POS, Vec2::ZERO);
    rules.spatial(POS);
    rules.on(PLAYER).value(STANDING, true);
    rules.on([SOLDIER, BARRACKS]).link(ENEMY);
    rules
        .on(SOLDIER)
        .link(HOME)
        .message(DAMAGE)
        .message(NOISE)
        .value(HEALTH, FULL_HEALTH)
        .value(AMMO, body::MAGAZINE)
        .value(GUN, Cooldown::READY)
        .value(SUSPICION, Meter::new(0.0))
        .value(WARNING, None)
        .value(LAST_KNOWN, Timed::new(None))
        .value(ACTION, Choice::NONE)
        .value(LEG, Timed::new(0))
        .value(SHOOT, false)
        .value(THINK, Think::Every(1))
        .wake_on(DAMAGE)
        .wake_on(NOISE)
        .wake_on(WARNING);
    rules
        .on(SOLDIER)
        .update(HEALTH, body::health)
        .act("die", body::die)
        .update(AMMO, body::ammo)
        .fold(FIT_IN_SQUAD, 0, |fit, member| fit + u32::from(!body::is_wounded(member)))
        .define(VISIBLE, senses::player_visible)
        .update(SUSPICION, senses::suspicion)
        .define(SPOTTED, senses::spotted)
        .act("warn", senses::warn)
        .update(LAST_KNOWN, senses::last_known)
        .update(ACTION, decision::action)
        .claim(COVER, positions::cover)
        .claim(SIDE, positions::sides)
        .claim(FIRING_POSITION, positions::firing_positions)
        .update(LEG, movement::leg)
        .define(GOAL, movement::goal)
        .define(MOVE_TOWARDS, movement::move_towards)
        .define(TURN_TOWARDS, |soldier| senses::seen_at(soldier).or(soldier.get(MOVE_TOWARDS)))
        .define(SPEED, movement::speed)
        .update(SHOOT, body::shoot)
        .update(THINK, decision::think);
    rules
        .on(BARRACKS)
        .value(SQUAD, Group::new(0))
        .value(STRENGTH, 0)
        .value(SHORT_HANDED, Timed::new(false))
        .update(SHORT_HANDED, barracks::reinforce);
    rules
}

/// Where the cell at the end of a link is.
fn position_of(cell: &Cell, link: Link) -> Option<Vec2> {
    Some(cell.follow(link)?.get(POS))
}

fn is_within(cell: &Cell, link: Link, distance: f32) -> bool {
    position_of(cell, link).is_some_and(|there| there.distance(cell.get(POS)) <= distance)
}
