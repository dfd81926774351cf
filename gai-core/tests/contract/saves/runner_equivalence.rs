//! Over random rules and operations: a runner with several handles does what a stepped engine does.

use super::*;
use crate::invisible::{dump, reported};
use crate::random_edits::{Edit, Game, script};
use crate::random_rules::{RuleSet, TYPES, rule_set};
use gai_core::{Checkpoint, Handle, Runner};
use proptest::prelude::*;
use proptest::sample::Index;

const NARROW: Input<i32> = Input::new("narrow");
const WIDE: Input<i64> = Input::new("wide");
const MESH: Global<Mesh> = Global::new("mesh");
const MESH_ID: Output<i32> = Output::new("mesh_id");

/// The type of an opaque global.
struct Mesh(i32);

#[derive(Clone, Debug)]
enum Operation {
    /// Adds game time without iterating.
    Advance(u64),
    Save,
    Load(Index),
    Restore(Index),
    /// Selects one of the two rule sets, and whether `narrow` is renamed and widened.
    Reload(usize, bool),
    /// Leaves a write unsynced in the last handle, until the frame ends.
    WriteUnsynced(i32),
    SetMesh(i32),
}

fn generate_operations() -> impl Strategy<Value = Vec<Vec<Operation>>> {
    let operation = prop_oneof![
        1 => (0..2000_u64).prop_map(Operation::Advance),
        2 => Just(Operation::Save),
        2 => any::<Index>().prop_map(Operation::Load),
        1 => any::<Index>().prop_map(Operation::Restore),
        2 => (0..2_usize, any::<bool>()).prop_map(|(index, is_wide)| Operation::Reload(index, is_wide)),
        2 => (0..100).prop_map(Operation::WriteUnsynced),
        1 => (0..100).prop_map(Operation::SetMesh),
    ];
    prop::collection::vec(prop::collection::vec(operation, 0..4), 26)
}

/// The wide rules give every value another index.
fn create_rules(rule_set: &RuleSet, is_wide: bool) -> Rules {
    let mut rules = Rules::new();
    if is_wide {
        rules.renamed("narrow", WIDE).on(TYPES).value(WIDE, 0).value(Input::new("padding"), false);
    }
    rule_set.declare(&mut rules);
    if !is_wide {
        rules.renamed("wide", NARROW).on(TYPES).value(NARROW, 0);
    }
    rules.opaque_global(MESH, Mesh(0)).on(TYPES).define(MESH_ID, |c| c.global(MESH).0);
    rules
}

/// What the game keeps of a moment, for the engine and for the runner.
struct SavePoint {
    checkpoints: [Checkpoint; 2],
    games: [Game; 2],
    advance: Duration,
}

struct Pair {
    engine: Engine,
    runner: Runner,
    /// The last holds the unsynced writes.
    handles: [Handle; 2],
    games: [Game; 2],
    /// The game time that the engine has yet to step by.
    advance: Duration,
    is_wide: bool,
    unsynced: Vec<(CellId, i32)>,
    save_points: Vec<SavePoint>,
}

fn set_number(writer: &mut impl Writer, is_wide: bool, cell: CellId, number: i32) {
    if is_wide { writer.set(cell, WIDE, number.into()) } else { writer.set(cell, NARROW, number) }
}

impl Pair {
    fn new(rules: &Rules) -> Self {
        let mut runner = rules.build().unwrap().run_in_background(Duration::MAX);
        runner.take_faults().unwrap();
        while runner.snapshot().iteration() == 0 {
            std::thread::yield_now();
        }
        runner.advance(NO_TIME);
        runner.sync();
        let mut engine = rules.build().unwrap();
        engine.step(NO_TIME).unwrap();
        Self {
            engine,
            handles: [runner.handle(), runner.handle()],
            runner,
            games: Default::default(),
            advance: NO_TIME,
            is_wide: false,
            unsynced: Vec::new(),
            save_points: Vec::new(),
        }
    }

    fn apply_edits(&mut self, edits: &[Edit], uses_second_handle: bool) {
        let living: Vec<_> = self.engine.cells().collect();
        let handle = if uses_second_handle { &mut self.handles[0] } else { &mut self.runner };
        handle.sync();
        self.games[0].apply(&mut self.engine, living.clone(), edits);
        self.games[1].apply(handle, living, edits);
        handle.sync();
    }

    fn apply_operation(&mut self, operation: &Operation, rule_sets: &[RuleSet; 2]) {
        let Self { engine, runner, .. } = self;
        match operation {
            Operation::Advance(millis) => {
                self.advance += Duration::from_millis(*millis);
                runner.advance(Duration::from_millis(*millis));
            }
            Operation::Save => self.save_points.push(SavePoint {
                checkpoints: [engine.checkpoint(), runner.checkpoint().wait().unwrap()],
                games: self.games.clone(),
                advance: self.advance,
            }),
            Operation::Load(_) | Operation::Restore(_) if self.save_points.is_empty() => {}
            Operation::Load(index) => {
                let point = index.get(&self.save_points);
                let saves = point.checkpoints.each_ref().map(|at| by_json(&at.save().unwrap()));
                assert_eq!(engine.load(&saves[0]).unwrap(), runner.load(&saves[1]).unwrap());
                (self.games, self.advance) = (point.games.clone(), point.advance);
            }
            Operation::Restore(index) => {
                let point = index.get(&self.save_points);
                let is_restored = engine.restore(&point.checkpoints[0]).is_ok();
                assert_eq!(runner.restore(&point.checkpoints[1]).is_ok(), is_restored);
                if is_restored {
                    (self.games, self.advance) = (point.games.clone(), point.advance);
                }
            }
            Operation::Reload(index, is_wide) => {
                let rules = create_rules(&rule_sets[*index], *is_wide);
                let report = runner.change_rules(&rules).unwrap().wait().unwrap();
                assert_eq!(engine.change_rules(&rules).unwrap(), report);
                self.is_wide = *is_wide;
            }
            Operation::WriteUnsynced(number) => {
                let Some(cell) = engine.cells().next() else { return };
                if self.unsynced.is_empty() {
                    self.handles[1].sync();
                    set_number(&mut self.handles[1], self.is_wide, cell, *number);
                    self.unsynced.push((cell, *number));
                }
            }
            Operation::SetMesh(id) => {
                engine.set_global(MESH, Mesh(*id));
                runner.set_global(MESH, Mesh(*id));
            }
        }
    }

    fn step_and_compare(&mut self, dt: Duration) {
        self.handles[1].sync();
        for (cell, number) in self.unsynced.drain(..) {
            set_number(&mut self.engine, self.is_wide, cell, number);
        }
        let faults = reported(self.engine.step(std::mem::take(&mut self.advance) + dt));
        self.runner.advance(dt);
        let snapshot = self.runner.sync_and_wait().unwrap();
        assert_eq!(snapshot.now(), self.engine.now());
        assert_eq!(snapshot.iteration(), self.engine.iteration());
        assert_eq!(dump(&snapshot), dump(&self.engine));
        assert_eq!(self.games[1].take(&mut *self.runner), self.games[0].take(&mut self.engine));
        // A handle also reports the writes that a load has since replaced.
        let select_function_faults = |faults: Vec<Fault>| -> Vec<Fault> {
            faults.into_iter().filter(|fault| fault.kind == gai_core::FaultKind::Function).collect()
        };
        assert_eq!(
            select_function_faults(reported(self.runner.take_faults())),
            select_function_faults(faults)
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_runner_equals_an_engine_through_loads_restores_and_reloads(
        rule_sets in [rule_set(), rule_set()],
        script in script(),
        operations in generate_operations(),
    ) {
        let mut pair = Pair::new(&create_rules(&rule_sets[0], false));
        for (frame, ((edits, millis), operations)) in script.iter().zip(&operations).enumerate() {
            pair.apply_edits(edits, frame % 3 == 1);
            operations.iter().for_each(|operation| pair.apply_operation(operation, &rule_sets));
            pair.step_and_compare(Duration::from_millis(*millis));
        }
        prop_assert_eq!(pair.runner.stop().first_difference(&pair.engine), None);
    }
}
