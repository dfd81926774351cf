//! The nodes of a graph, which graphs derived from it share.

use super::{Node, Point};
use crate::{Error, ErrorKind};
use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use std::sync::OnceLock;

pub(super) struct Waypoints<P> {
    pub positions: Vec<P>,
    pub points: Vec<DVec3>,
    /// Built when first asked.
    index: OnceLock<Index>,
}

/// A tree that splits along an axis on which all points agree would prune badly.
enum Index {
    Flat(Tree<2>),
    Solid(Tree<3>),
}

type Tree<const N: usize> = RTree<GeomWithData<[f64; N], Node>>;

/// The point, unless it is NaN or so far out that distances could overflow.
fn usable(position: impl Point) -> Option<DVec3> {
    let coordinates = position.coordinates();
    coordinates.iter().all(|c| c.abs() <= f32::MAX.into()).then(|| coordinates.into())
}

impl<P: Point> Waypoints<P> {
    pub fn new(positions: Vec<P>) -> Result<Self, Error> {
        let invalid = |message| Error::new(ErrorKind::InvalidGraph, message);
        if u32::try_from(positions.len()).is_err() {
            return Err(invalid(format!("a graph can have at most {} nodes", u32::MAX)));
        }
        let points = positions.iter().enumerate().map(|(node, &position)| {
            usable(position).ok_or_else(|| {
                invalid(format!("the position of node {node} is NaN or beyond the range of `f32`"))
            })
        });
        Ok(Self { points: points.collect::<Result<_, _>>()?, positions, index: OnceLock::new() })
    }

    pub fn nearest(&self, position: P) -> Option<Node> {
        let point = usable(position)?;
        let index = self.index.get_or_init(|| {
            if self.points.iter().all(|point| point.z == self.points[0].z) {
                Index::Flat(self.tree())
            } else {
                Index::Solid(self.tree())
            }
        });
        match index {
            Index::Flat(tree) => nearest_in(tree, point),
            Index::Solid(tree) => nearest_in(tree, point),
        }
    }

    fn tree<const N: usize>(&self) -> Tree<N> {
        let nodes = self.points.iter().zip(0..);
        RTree::bulk_load(
            nodes.map(|(&point, node)| GeomWithData::new(leading(point), Node(node))).collect(),
        )
    }
}

impl<P> Waypoints<P> {
    #[inline]
    pub fn distance(&self, a: Node, b: Node) -> f64 {
        self.points[a.index()].distance(self.points[b.index()])
    }

    /// The distance for one who moves only along the axes and their diagonals. The diagonals are
    /// rounded down to `f32`, so that sums of steps are exact and equal walks cost the same.
    #[inline]
    pub fn grid_distance(&self, a: Node, b: Node) -> f64 {
        const SQRT_2: f64 = std::f32::consts::SQRT_2 as f64;
        const SQRT_3: f64 = 1.732_050_8_f32 as f64;
        let sorted = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
        let span = (self.points[a.index()] - self.points[b.index()]).abs();
        let (low, high) = sorted(span.x, span.y);
        let (least, rest) = sorted(low, span.z);
        let (middle, most) = sorted(rest, high);
        most + (SQRT_2 - 1.0) * middle + (SQRT_3 - SQRT_2) * least
    }
}

fn leading<const N: usize>(point: DVec3) -> [f64; N] {
    std::array::from_fn(|axis| point[axis])
}

/// The lowest of the nearest nodes.
fn nearest_in<const N: usize>(tree: &Tree<N>, point: DVec3) -> Option<Node> {
    let mut by_distance = tree.nearest_neighbor_iter_with_distance_2(leading(point));
    let (first, least) = by_distance.next()?;
    let ties = by_distance.take_while(|&(_, distance)| distance == least);
    Some(ties.fold(first.data, |lowest, (other, _)| lowest.min(other.data)))
}
