//! A function's search for nearby cells.

use super::grid::Grid;
use super::{ROUNDING, Region, Space, usable};
use crate::eval::Source;
use crate::fault::misuse;
use crate::rules::role::Stored;
use crate::store::{Place, type_of_table};
use crate::{Cell, CellType, Key, Point, Value};
use glam::DVec3;
use serde_json::json;
use smallvec::SmallVec;
use std::fmt;
use std::marker::PhantomData;

/// When more than one cell has moved for this many that might search, most searches are disturbed
/// anyway, and repeating all of them is cheaper than remembering where each one looked.
const BUSY: usize = 32;
const MAX_SEARCHED_TYPES: usize = 32;

/// A search for the cells near a point, from [`Cell::nearby`]. Narrow it, then [`iter`](Self::iter).
#[derive(Clone, Copy)]
#[must_use = "end with `iter`"]
pub struct Nearby<'a, P> {
    of: Cell<'a>,
    space: &'a Space,
    centre: Option<DVec3>,
    radius: f64,
    /// A unit vector, and the least cosine of an angle to it.
    cone: Option<(DVec3, f64)>,
    /// The first `type_count` are the types to search; all are searched if it is 0.
    type_indices: [u16; MAX_SEARCHED_TYPES],
    type_count: usize,
    point: PhantomData<P>,
}

impl<'a> Cell<'a> {
    /// Searches for other cells round this one, by a position that was declared with
    /// [`Rules::spatial`](crate::Rules::spatial). A cell whose position is NaN or infinite finds
    /// nobody, and is never found.
    ///
    /// ```
    /// # use gai_core::prelude::*;
    /// # const SHEEP: CellType = CellType::new("sheep");
    /// # const POS: Input<Vec3> = Input::new("pos");
    /// # const FACING: Input<Vec3> = Input::new("facing");
    /// # const LAME: Input<bool> = Input::new("lame");
    /// fn prey(wolf: &Cell) -> Vec<CellId> {
    ///     let seen = wolf.nearby(POS).of_type(SHEEP).within(30.0).in_cone(wolf.get(FACING), 1.0);
    ///     seen.iter().filter(|sheep| sheep.get(LAME)).take(3).map(|sheep| sheep.id()).collect()
    /// }
    /// ```
    pub fn nearby<P: Value + Point>(&self, position: Key<P, impl Stored>) -> Nearby<'a, P> {
        let store = self.store();
        let centre = self.try_get(position).and_then(|centre| usable(centre.coordinates()));
        let space = Space::find(&store.spaces, &store.state, position.hash)
            .unwrap_or_else(|error| misuse(error));
        Nearby {
            of: *self,
            space,
            centre,
            radius: f64::INFINITY,
            cone: None,
            type_indices: [0; MAX_SEARCHED_TYPES],
            type_count: 0,
            point: PhantomData,
        }
    }
}

impl<'a, P: Point> Nearby<'a, P> {
    /// Searches round `centre` instead of round the cell, which is still left out.
    pub fn around(self, centre: P) -> Self {
        Self { centre: usable(centre.coordinates()), ..self }
    }

    /// Only the cells at this distance or less, give or take a millionth. Without it, there is no limit.
    pub fn within(self, radius: impl Into<f64>) -> Self {
        Self { radius: radius.into() * (1.0 + ROUNDING), ..self }
    }

    /// Only the cells that are at most `half_angle` radians from `direction`, or at the centre.
    /// Short of a full circle, a direction that is zero or NaN finds nobody.
    pub fn in_cone(self, direction: P, half_angle: impl Into<f64>) -> Self {
        let direction = DVec3::from(direction.coordinates()).normalize();
        let half_angle = half_angle.into() + ROUNDING;
        let is_all_round = half_angle >= std::f64::consts::PI;
        Self {
            cone: (!is_all_round).then(|| (direction, libm::cos(half_angle.clamp(ROUNDING, 4.0)))),
            ..self
        }
    }

    /// Only the cells of this type, and of those of earlier calls, up to 32. The others then cost
    /// nothing, which a filter cannot promise.
    pub fn of_type(mut self, cell_type: CellType) -> Self {
        let schema = &self.of.store().state.schema;
        let type_index = schema.type_index(cell_type).unwrap_or_else(|error| misuse(error));
        if self.type_count == MAX_SEARCHED_TYPES {
            misuse(format_args!("a search takes at most {MAX_SEARCHED_TYPES} calls of `of_type`"));
        }
        self.type_indices[self.type_count] = type_index as u16;
        self.type_count += 1;
        self
    }

    /// The cells, nearest first, and by id among equals. The search widens only as far as it is
    /// read, so `filter` and `take` give the nearest few that pass a test. Counting them is
    /// quicker than visiting them.
    pub fn iter(self) -> impl Iterator<Item = Cell<'a>> {
        let moves: usize = self.grids().map(|(_, grid)| grid.recent_moves).sum();
        let is_busy = moves * BUSY > self.of.peers();
        if is_busy {
            self.of.wake_at(0);
        } else {
            for &(table, _) in self.grids() {
                self.of.depend_on(Source::Space { value: self.space.def.value, table });
            }
        }
        self.of.note("nearby", || json!({"within": (self.radius / (1.0 + ROUNDING)) as f32, "in_cone": self.cone.is_some()}));
        Found { search: self, is_busy, searched: None, ring: SmallVec::new() }
    }

    fn grids(&self) -> impl Iterator<Item = &'a (usize, Grid)> {
        let types = &self.type_indices[..self.type_count];
        let is_searched =
            |table: usize| types.is_empty() || types.contains(&(type_of_table(table) as u16));
        self.space.grids.iter().filter(move |(table, _)| is_searched(*table))
    }

    fn next_radius(&self, searched: Option<f64>) -> f64 {
        let so_far = searched.unwrap_or(0.0);
        let unfinished = self.grids().filter(|(_, grid)| !grid.is_covered_by(so_far));
        let square = unfinished.map(|(_, grid)| grid.shape.size).fold(f64::INFINITY, f64::min);
        let next = square.max(so_far * 2.0);
        // Going the whole way at once is cheaper than a last ring that is nearly as wide.
        if next * 3.0 < self.radius { next } else { self.radius }
    }

    /// Gives `take` each cell that a search to `outer` visits, with its distance squared and
    /// whether it is wanted and beyond `inner`. Which ones are is a coin toss, so it does not branch.
    #[inline]
    fn visit(
        &self,
        centre: DVec3,
        inner: Option<f64>,
        outer: f64,
        mut take: impl FnMut(Place, f64, bool),
    ) {
        let (inner, own) = (inner.map_or(-1.0, |inner| inner * inner), self.of.place());
        for (table, grid) in self.grids().filter(|(_, grid)| grid.len > 0) {
            grid.visit(centre, outer, |point, row| {
                let (offset, place) = (point - centre, Place::new(*table, row));
                let distance = offset.length_squared();
                let is_ahead = |(direction, least): (DVec3, f64)| {
                    offset.dot(direction) >= least * distance.sqrt()
                };
                let is_near = (distance <= outer * outer) & (distance > inner) & (place != own);
                take(place, distance, is_near & self.cone.is_none_or(is_ahead));
            });
        }
    }
}

/// A search under way.
struct Found<'a, P> {
    search: Nearby<'a, P>,
    is_busy: bool,
    /// The radius so far.
    searched: Option<f64>,
    /// What is left of the last ring, with the bits of each distance squared. The nearest is last.
    ring: SmallVec<(u64, Place), 32>,
}

impl<P: Point> Found<'_, P> {
    /// The centre, if anything may be left to find out to `radius`, which is then watched.
    #[inline]
    fn widen(&self, radius: impl FnOnce() -> f64) -> Option<(DVec3, f64)> {
        let Nearby { of, centre, radius: most, .. } = &self.search;
        let (centre, radius) =
            (centre.filter(|_| *most >= 0.0 && self.searched != Some(*most))?, radius());
        if !self.is_busy {
            Region::touching(centre, radius).for_each(|region| of.watch_region(region));
        }
        Some((centre, radius))
    }
}

impl<'a, P: Point> Iterator for Found<'a, P> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        while self.ring.is_empty() {
            let (centre, radius) = self.widen(|| self.search.next_radius(self.searched))?;
            self.search.visit(
                centre,
                self.searched.replace(radius),
                radius,
                |place, distance, is_wanted| {
                    if is_wanted {
                        self.ring.push((distance.to_bits(), place));
                    }
                },
            );
            self.ring.sort_unstable_by(|a, b| b.cmp(a));
        }
        let (of, (_, place)) = (&self.search.of, self.ring.pop()?);
        of.note("found", || of.store().state.id_at(place).to_string().into());
        Some(if self.is_busy { of.glance_at(place) } else { of.reach_far(place) })
    }

    fn count(self) -> usize {
        let mut count = self.ring.len();
        if let Some((centre, radius)) = self.widen(|| self.search.radius) {
            self.search.visit(centre, self.searched, radius, |_, _, is_wanted| {
                count += usize::from(is_wanted)
            });
        }
        self.search.of.note("found", || count.into());
        count
    }
}

impl<P> fmt::Debug for Nearby<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Nearby")
            .field("centre", &self.centre)
            .field("radius", &self.radius)
            .finish_non_exhaustive()
    }
}
