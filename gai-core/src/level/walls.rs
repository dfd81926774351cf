//! The geometry of a level of waypoints: walls and doors as line segments.

use super::index::point;
use super::sight::in_order;
use super::{Door, Level, Segment, at_most, invalid};
use crate::Error;
use glam::{DVec2, Vec2};
use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, Envelope, RTree, SelectionFunction};
use serde::{Deserialize, Serialize};

/// What the level is made from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    pub waypoints: Vec<Vec2>,
    pub walls: Vec<Segment>,
    pub doors: Vec<Segment>,
    pub max_edge: f32,
}

/// A wall, or with a number a door.
type Barrier = GeomWithData<Line<[f64; 2]>, Option<Door>>;

pub(super) struct Walls {
    pub source: Source,
    barriers: RTree<Barrier>,
    door_middles: RTree<GeomWithData<[f64; 2], Door>>,
}

/// Such a level has no edge, but this far out a position counts as off the map.
pub(super) fn in_bounds(position: Vec2) -> bool {
    position.abs().cmple(Vec2::splat(1e9)).all()
}

/// `parts` has `points_each` points for each waypoint, wall or door.
fn check(what: &str, limit: usize, parts: &[Vec2], points_each: usize) -> Result<(), Error> {
    at_most(limit, &format!("{what}s"), parts.len() / points_each)?;
    parts.iter().position(|&point| !in_bounds(point)).map_or(Ok(()), |index| {
        let part = index / points_each;
        Err(invalid(format!("{what} {part} has a coordinate that is NaN or beyond ±1000000000")))
    })
}

impl Walls {
    pub fn new(source: Source) -> Result<Self, Error> {
        check("waypoint", Level::MAX_PARTS, &source.waypoints, 1)?;
        check("wall", Level::MAX_PARTS, source.walls.as_flattened(), 2)?;
        check("door", Level::MAX_DOORS, source.doors.as_flattened(), 2)?;
        let barrier = |[a, b]: Segment, door| Barrier::new(Line::new(point(a), point(b)), door);
        let doors = source.doors.iter().copied().zip((0..).map(Door));
        let walls = source.walls.iter().map(|&ends| barrier(ends, None));
        let barriers = walls.chain(doors.clone().map(|(ends, door)| barrier(ends, Some(door))));
        let middles = doors.map(|([a, b], door)| GeomWithData::new(point(a.midpoint(b)), door));
        Ok(Self {
            barriers: RTree::bulk_load(barriers.collect()),
            door_middles: RTree::bulk_load(middles.collect()),
            source,
        })
    }

    pub fn door_at(&self, position: Vec2) -> Option<Door> {
        let at = in_bounds(position).then(|| point(position))?;
        let (middle, squared) =
            self.door_middles.nearest_neighbor_iter_with_distance_2(at).next()?;
        let [a, b] = self.source.doors[middle.data.index()];
        (4.0 * squared <= a.as_dvec2().distance_squared(b.as_dvec2())).then_some(middle.data)
    }

    /// The doors between two waypoints, in order; `None` if there is a wall.
    pub fn doors_between(&self, a: Vec2, b: Vec2) -> Option<Vec<Door>> {
        let [a, b] = in_order(a, b);
        let mut doors: Vec<_> = self.touched(a, b).map(|(door, _)| door).collect::<Option<_>>()?;
        doors.sort_unstable();
        Some(doors)
    }

    /// For each wall and shut door on the way between two positions, how much of the way lies before
    /// it, in no order.
    pub fn hits(&self, from: Vec2, to: Vec2, open: &[bool]) -> impl Iterator<Item = f64> {
        let is_shut = |door: Option<Door>| door.is_none_or(|door| !open[door.index()]);
        self.touched(from, to).filter(move |&(door, _)| is_shut(door)).map(|(_, share)| share)
    }

    fn touched(&self, from: Vec2, to: Vec2) -> impl Iterator<Item = (Option<Door>, f64)> {
        let bounds = AABB::from_corners(point(from), point(to));
        let ray = Ray { from: from.as_dvec2(), to: to.as_dvec2(), bounds };
        let near = self.barriers.locate_with_selection_function(ray);
        near.filter_map(move |barrier| Some((barrier.data, ray.touches(barrier.geom())?)))
    }
}

impl PartialEq for Walls {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

#[derive(Clone, Copy)]
struct Ray {
    from: DVec2,
    to: DVec2,
    bounds: AABB<[f64; 2]>,
}

/// Positive on one side of the line through `a` and `b`, negative on the other, and 0 on it.
fn side(a: DVec2, b: DVec2, of: DVec2) -> f64 {
    (b - a).perp_dot(of - a)
}

fn on_one_side(sides: &[f64]) -> bool {
    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
}

impl Ray {
    /// How much of the ray lies before the line. An end of either counts, so that nothing slips
    /// through the joint of two walls.
    fn touches(&self, line: &Line<[f64; 2]>) -> Option<f64> {
        let (a, b) = (DVec2::from(line.from), DVec2::from(line.to));
        let [before, after] = [self.from, self.to].map(|end| side(a, b, end));
        if on_one_side(&[before, after])
            || on_one_side(&[a, b].map(|end| side(self.from, self.to, end)))
            || !self.bounds.intersects(&AABB::from_corners(line.from, line.to))
        {
            return None;
        }
        if before != after {
            return Some(before / (before - after));
        }
        // Both lie on one line. `max` passes over the NaN of a ray without length.
        let way = self.to - self.from;
        let [a, b] = [a, b].map(|end| (end - self.from).dot(way) / way.length_squared());
        Some(a.min(b).max(0.0))
    }
}

/// Opens only the boxes that the ray itself crosses, so that a long slanted one stays cheap.
impl SelectionFunction<Barrier> for Ray {
    fn should_unpack_parent(&self, area: &AABB<[f64; 2]>) -> bool {
        let (low, high) = (DVec2::from(area.lower()), DVec2::from(area.upper()));
        let corners = [low, high, low.with_x(high.x), low.with_y(high.y)];
        self.bounds.intersects(area)
            && !on_one_side(&corners.map(|corner| side(self.from, self.to, corner)))
    }
}
