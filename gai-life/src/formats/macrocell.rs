//! Reading Golly's macrocell format: a quadtree whose equal branches are written once.

use super::text::{Text, strip_word};
use super::{Header, Sink};
use crate::error::quote;
use crate::pattern::live_runs;
use crate::{Error, Pattern};

const LEAF_LEVEL: u32 = 3;
/// A node's coordinates must fit an `i128`.
const MAX_LEVEL: u32 = 126;
const MAX_NODES: usize = 1 << 23;

/// A square of side 2 to the `level`.
struct Node {
    level: u32,
    content: Content,
    /// The corners of its live cells' bounding box, so that the size is known without expanding.
    bounds: Option<[[i128; 2]; 2]>,
}

enum Content {
    Rows([u8; 8]),
    /// North-west, north-east, south-west and south-east: a node's number, or 0 for an empty one.
    Quarters([u32; 4]),
}

pub(super) fn scan(text: Text, sink: &mut impl Sink) -> Result<Header, Error> {
    let (mut header, mut nodes) = (None, Vec::new());
    for line in text.filled_lines().skip(1) {
        if let Some(rule) = strip_word(line, "#R") {
            header = text.rule(rule)?;
        } else if nodes.len() == MAX_NODES {
            return Err(Error::TooLarge(format!(
                "the file is too large: the limit is {MAX_NODES} nodes"
            )));
        } else if line.starts_with(['.', '*', '$']) {
            nodes.push(leaf(text, line)?);
        } else if !line.starts_with('#') {
            nodes.push(branch(text, line, &nodes)?);
        }
    }
    if let Some(root @ Node { bounds: Some([low, high]), .. }) = nodes.last() {
        let [width, height] = [0, 1].map(|axis| high[axis].abs_diff(low[axis]) + 1);
        Pattern::check_size(width, height)?;
        // Golly's quadtree has its y axis upwards, which shifts it by a row.
        let half = 1 << (root.level - 1);
        sink.set_origin([low[0] - half, low[1] - half + 1]);
        expand(&nodes, root, low.map(|at| -at), sink);
    }
    Ok(header)
}

fn leaf(text: Text, line: &str) -> Result<Node, Error> {
    let (mut rows, mut bounds, mut x, mut y) = ([0; 8], None, 0, 0);
    for mark in line.bytes() {
        match mark {
            b'$' => (x, y) = (0, y + 1),
            b'.' => x += 1,
            b'*' if x < 8 && y < 8 => {
                rows[y as usize] |= 1 << x;
                bounds = Some(widen(bounds, [[x, y]; 2]));
                x += 1;
            }
            _ => {
                return Err(
                    text.error(line, format_args!("the node {} is not an 8x8 leaf", quote(line)))
                );
            }
        }
    }
    Ok(Node { level: LEAF_LEVEL, content: Content::Rows(rows), bounds })
}

fn branch(text: Text, line: &str, nodes: &[Node]) -> Result<Node, Error> {
    let [level, quarters @ ..]: [u32; 5] = text.numbers(line)?;
    let wrong = |why: &str| Err(text.error(line, format_args!("the node {} {why}", quote(line))));
    if level <= LEAF_LEVEL {
        return wrong("is of a multi-state pattern, and only two states are supported");
    } else if level > MAX_LEVEL {
        return wrong(&format!("is too large: the limit is level {MAX_LEVEL}"));
    }
    let mut bounds = None;
    for (number, offset) in placed(level, quarters) {
        match nodes.get(number as usize - 1) {
            None => {
                return wrong(&format!("has the child {number}, which is not defined before it"));
            }
            Some(child) if child.level != level - 1 => {
                return wrong(&format!("has the child {number}, which is of the wrong size"));
            }
            Some(Node { bounds: Some(corners), .. }) => {
                bounds = Some(widen(bounds, corners.map(|corner| add(corner, offset))));
            }
            Some(_) => {}
        }
    }
    Ok(Node { level, content: Content::Quarters(quarters), bounds })
}

/// Reports the cells of a node whose top left corner is at `corner`.
fn expand(nodes: &[Node], node: &Node, corner: [i128; 2], sink: &mut impl Sink) {
    match node.content {
        _ if node.bounds.is_none() => {}
        Content::Rows(rows) => {
            for (row, y) in rows.into_iter().zip(corner[1] as i64..) {
                for (start, end) in live_runs(&[row.into()]) {
                    sink.run(corner[0] as i64 + start as i64, y, (end - start) as i64);
                }
            }
        }
        Content::Quarters(quarters) => {
            for (number, offset) in placed(node.level, quarters) {
                expand(nodes, &nodes[number as usize - 1], add(corner, offset), sink);
            }
        }
    }
}

/// The children that are there, each with its offset.
fn placed(level: u32, quarters: [u32; 4]) -> impl Iterator<Item = (u32, [i128; 2])> {
    let half = 1 << (level - 1);
    quarters
        .into_iter()
        .zip([[0, 0], [half, 0], [0, half], [half, half]])
        .filter(|&(number, _)| number != 0)
}

fn add(a: [i128; 2], b: [i128; 2]) -> [i128; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

fn widen(bounds: Option<[[i128; 2]; 2]>, [low, high]: [[i128; 2]; 2]) -> [[i128; 2]; 2] {
    let [old_low, old_high] = bounds.unwrap_or([low, high]);
    [
        [0, 1].map(|axis| low[axis].min(old_low[axis])),
        [0, 1].map(|axis| high[axis].max(old_high[axis])),
    ]
}
