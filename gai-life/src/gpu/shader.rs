//! Writing the stepping shader for one rule, with the gates of the CPU back end.

use super::GpuTuning;
use crate::circuit::{AnyRule, Circuit, Row, Sum, TernaryLife, Word};
use crate::{Edges, Rule};
use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Prepends `shape.wgsl` and the constants of `tuning` to `source`.
fn add_prelude(source: &str, GpuTuning { depth, workgroup_size, .. }: GpuTuning) -> String {
    let shape = include_str!("shape.wgsl");
    format!("const DEPTH = {depth};\nconst WORKGROUP_SIZE = {workgroup_size}u;\n{shape}{source}")
}

pub(super) fn generate_edit(tuning: GpuTuning) -> String {
    add_prelude(include_str!("edit.wgsl"), tuning)
}

/// The stages are spelt out, as a shader compiler may keep an array of them in memory.
pub(super) fn generate_step(rule: Rule, edges: Edges, tuning: GpuTuning) -> String {
    let each_stage = |line: fn(u32) -> String| String::from_iter((1..=tuning.depth).map(line));
    let body = include_str!("step.wgsl")
        .replace("//GATES", &gates(rule))
        .replace("//STAGES", &each_stage(|n| format!("var stage{n} = Stage();\n")))
        .replace(
            "//CHAIN",
            &each_stage(|n| {
                format!("cells = clip(advance(&stage{n}, cells), y - {n}, on_board);\n")
            }),
        );
    add_prelude(&format!("const TORUS = {};\n{body}", edges == Edges::Torus), tuning)
}

fn gates(rule: Rule) -> String {
    let script = Script::default();
    let input = |name: &str| script.add(name.into());
    let below = Row::new(input("left"), input("cells"), input("right"));
    let above = Sum { ones: input("old.above_ones"), twos: input("old.above_twos") };
    let three = Sum { ones: input("old.ones"), twos: input("old.twos") };
    let cells = input("old.cells");
    // A stage does not keep the sum of the sides, which follows from the rest.
    let sides = Sum { ones: three.ones ^ cells, twos: three.twos & (three.ones | !cells) };
    let row = Row { cells, sides, three };
    let next = match rule {
        Rule::LIFE => TernaryLife.next(above, row, below.three),
        // The shader compiler folds the rule's constants away.
        _ => AnyRule::<_, true>::new(rule, input("vec4(0u)")).next(above, row, below.three),
    };
    let lines = script.0.borrow();
    let lines = String::from_iter(
        lines.iter().enumerate().map(|(n, gate)| format!("let w{n} = {gate};\n")),
    );
    let (ones, twos, next) = (below.three.ones.number, below.three.twos.number, next.number);
    format!("{lines}*stage = Stage(old.ones, old.twos, w{ones}, w{twos}, cells);\nreturn w{next};")
}

/// The expression of each wire.
#[derive(Default)]
struct Script(RefCell<Vec<String>>);

impl Script {
    fn add(&self, expression: String) -> Wire<'_> {
        let mut wires = self.0.borrow_mut();
        wires.push(expression);
        Wire { script: self, number: wires.len() - 1 }
    }
}

/// A word that writes down what is done with it.
#[derive(Clone, Copy)]
struct Wire<'a> {
    script: &'a Script,
    number: usize,
}

impl Word for Wire<'_> {}

impl Not for Wire<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.script.add(format!("~w{}", self.number))
    }
}

macro_rules! gate {
    ($operator:ident, $method:ident, $sign:literal) => {
        impl $operator for Wire<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.script.add(format!("w{} {} w{}", self.number, $sign, other.number))
            }
        }
    };
}

gate!(BitAnd, bitand, "&");
gate!(BitOr, bitor, "|");
gate!(BitXor, bitxor, "^");
