//! Random edits by the game, for the random rule sets.

use super::random_rules::*;
use super::*;
use gai_core::{Asked, Emitted, Keyed};
use proptest::prelude::*;
use proptest::sample::Index;

/// Cells are picked from all that there have been, so some are gone.
#[derive(Clone, Debug)]
pub enum Edit {
    Spawn(usize, usize),
    Remove(Index),
    Input(Index, usize, i32),
    Internal(Index, usize, i32, Option<u32>),
    Deadline(Index, usize, Option<u32>),
    Link(Index, usize, Index),
    Friend(Index, Index),
    List(Index, Vec<Index>),
    Join(Index, u64),
    Bonus(i32),
    Boss(Index),
    Move(Index, [u8; 2]),
    Think(Index, usize),
    Send(Index, usize, i32),
    Pin(Index, usize, Option<i32>, Option<u32>),
    /// Answers the newest open questions, or the oldest.
    Answer(bool),
}

/// Frames of edits, each with the milliseconds until its iteration.
pub type Script = Vec<(Vec<Edit>, u64)>;

pub fn script() -> impl Strategy<Value = Script> {
    let cell = any::<Index>;
    let edit = prop_oneof![
        1 => (0..2_usize, 1..3_usize).prop_map(|(cell_type, count)| Edit::Spawn(cell_type, count)),
        1 => cell().prop_map(Edit::Remove),
        6 => (cell(), 0..2_usize, 0..3).prop_map(|(cell, key, value)| Edit::Input(cell, key, value)),
        3 => (cell(), 0..3_usize, 0..3, prop::option::of(0..3_u32))
            .prop_map(|(cell, key, value, seconds)| Edit::Internal(cell, key, value, seconds)),
        1 => (cell(), 0..3_usize, prop::option::of(0..9_u32)).prop_map(|(cell, key, at)| Edit::Deadline(cell, key, at)),
        4 => (cell(), 0..2_usize, cell()).prop_map(|(cell, link, to)| Edit::Link(cell, link, to)),
        2 => (cell(), cell()).prop_map(|(cell, friend)| Edit::Friend(cell, friend)),
        2 => (cell(), prop::collection::vec(cell(), 0..4)).prop_map(|(cell, list)| Edit::List(cell, list)),
        2 => (cell(), 0..3_u64).prop_map(|(cell, group)| Edit::Join(cell, group)),
        1 => (0..3).prop_map(Edit::Bonus),
        1 => cell().prop_map(Edit::Boss),
        5 => (cell(), [0..14_u8, 0..14_u8]).prop_map(|(cell, to)| Edit::Move(cell, to)),
        2 => (cell(), 0..4_usize).prop_map(|(cell, think)| Edit::Think(cell, think)),
        2 => (cell(), 0..3_usize, 1..4).prop_map(|(cell, way, message)| Edit::Send(cell, way, message)),
        2 => (cell(), 0..2_usize, prop::option::weighted(0.7, 0..3), prop::option::of(0..3_u32))
            .prop_map(|(cell, key, value, seconds)| Edit::Pin(cell, key, value, seconds)),
        2 => any::<bool>().prop_map(Edit::Answer),
    ];
    let frames =
        prop::collection::vec((prop::collection::vec(edit.clone(), 0..6), 0..900_u64), 1..25);
    // Most worlds are small, so that edits meet. Some span several blocks, so that threads split them.
    let size = prop_oneof![3 => 1..4_usize, 1 => 130..150_usize];
    (size, prop::collection::vec(edit, 40), frames).prop_map(|(size, wiring, mut frames)| {
        frames.insert(0, ([vec![Edit::Spawn(0, size), Edit::Spawn(1, 2)], wiring].concat(), 0));
        frames
    })
}

/// What the game remembers.
#[derive(Clone, Default)]
pub struct Game {
    known: Vec<CellId>,
    open: Vec<Asked<i32>>,
    open_surveys: Vec<Asked<Keyed<i32, i32>>>,
}

pub type Taken = (Vec<Emitted<i32>>, Vec<Asked<i32>>, Vec<Asked<Keyed<i32, i32>>>);

impl Game {
    pub fn take(&mut self, ai: &mut impl Listener) -> Taken {
        let questions = ai.take_questions(RIDDLE);
        self.open.extend(questions.clone());
        let surveys = ai.take_questions(SURVEY);
        self.open_surveys.extend(surveys.clone());
        (ai.take_events(BARK), questions, surveys)
    }

    /// Applies a frame's edits. `living` are the cells that the last iteration left.
    pub fn apply(&mut self, game: &mut impl Writer, living: Vec<CellId>, edits: &[Edit]) {
        let Self { known, open, open_surveys } = self;
        let is_full = living.len() + 10 > CELL_LIMIT;
        let spawned_by_functions: Vec<_> =
            living.into_iter().filter(|cell| !known.contains(cell)).collect();
        known.extend(spawned_by_functions);
        let older = known.len();
        for edit in edits {
            let id = |pick: &Index| *pick.get(known);
            match edit {
                Edit::Spawn(..) if is_full => {}
                Edit::Spawn(cell_type, count) => {
                    for i in 0..*count {
                        let mut spawn = game
                            .spawn(TYPES[*cell_type])
                            .with(X, i as i32 % 3)
                            .with(POS, Vec2::new((i % 12) as f32, (i / 12) as f32));
                        if i > 2 {
                            spawn =
                                spawn.link(TARGET, known[i / 3]).refs(Group::new(i as u64 % 40));
                        }
                        known.push(spawn.id());
                    }
                }
                // A batch frees the rows of older cells first, which would give later cells other ids.
                Edit::Remove(_) if older == 0 => {}
                Edit::Remove(cell) => game.remove(*cell.get(&known[..older])),
                Edit::Input(cell, key, value) => game.set(id(cell), INPUTS[*key], *value),
                Edit::Internal(cell, key, value, None) => {
                    game.set(id(cell), INTERNALS[*key], *value)
                }
                Edit::Internal(cell, key, value, Some(seconds)) => {
                    game.set_for_time(id(cell), INTERNALS[*key], *value, *seconds * SECOND);
                }
                Edit::Deadline(cell, key, at) => {
                    let name = format!("{}$timestamp", INTERNALS[*key].name());
                    game.set_json(id(cell), &name, at.map(|at| at * 1000).into()).unwrap();
                }
                Edit::Link(cell, link, to) => game.set(id(cell), LINKS[*link], Some(id(to))),
                Edit::Friend(cell, friend) => game.set(id(cell), FRIEND, Some(id(friend))),
                Edit::List(cell, list) => {
                    game.set_refs(id(cell), list.iter().map(id).collect::<Vec<_>>())
                }
                Edit::Join(cell, group) => game.set_refs(id(cell), Group::new(*group)),
                Edit::Bonus(bonus) => game.set_global(BONUS, *bonus),
                Edit::Boss(cell) => game.set_global(BOSS, Some(id(cell))),
                Edit::Move(cell, to) => game.set(id(cell), POS, to.map(f32::from).into()),
                Edit::Think(cell, think) => game.set(id(cell), THINK, THINKS[*think]),
                Edit::Send(cell, way, message) => {
                    let around = Audience::around(POS, Vec2::splat(*message as f32), 2.0);
                    game.send(
                        [id(cell).into(), Group::new(1).into(), around][*way],
                        MAIL,
                        *message,
                    );
                }
                Edit::Pin(cell, key, None, _) => game.unpin(id(cell), derived(*key)),
                Edit::Pin(cell, key, Some(value), seconds) => {
                    let time = seconds.map_or(Duration::MAX, |seconds| seconds * SECOND);
                    game.pin_for_time(id(cell), derived(*key), *value, time);
                }
                Edit::Answer(newest) => {
                    let half = if *newest { open.len() / 2.. } else { 0.. };
                    for asked in open.drain(half) {
                        let answer = asked.question + 1;
                        game.answer(RIDDLE, asked, answer);
                    }
                    let half = if *newest { open_surveys.len() / 2.. } else { 0.. };
                    for asked in open_surveys.drain(half) {
                        let answer = asked.question.subject + asked.question.payload;
                        game.answer(SURVEY, asked, answer);
                    }
                }
            }
        }
    }
}
