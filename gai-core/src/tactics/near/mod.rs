//! Finding the cells near a point.

mod grid;
mod query;
mod region;
mod tuning;

pub use query::Nearby;
pub(crate) use region::Region;

use crate::rules::ValueId;
use crate::rules::role::Stored;
use crate::store::{Column, Place, Rows, State, Table};
use crate::{Error, ErrorKind, Key, Point, Rules, Value};
use glam::DVec3;
use grid::Grid;

/// Keeps a cell that is on an edge inside it, though an `f32` position or distance is rounded.
const ROUNDING: f64 = 1e-6;

/// Fewer moves than this are always followed one by one.
const MANY: usize = 100;
const LONGEST_TRAIL: usize = 1 << 14;

impl Rules {
    /// Keeps an index of cells by a position, in every type that has it, for
    /// [`Cell::nearby`](crate::Cell::nearby) and [`Audience::around`](crate::Audience::around). It
    /// fits itself to how the cells are spread.
    pub fn spatial<P: Value + Point>(&mut self, key: Key<P, impl Stored>) -> &mut Self {
        if let Some(value) = self.declare_value(key)
            && self.schema.spaces.iter().all(|space| space.value != value)
        {
            let point_at =
                |column: &Column, row: usize| usable(column.rows::<P>()?[row].coordinates());
            self.schema.spaces.push(SpaceDef { value, point_at });
        }
        self
    }
}

/// The point, unless it is NaN or so far out that distances could overflow.
#[inline]
fn usable(coordinates: [f64; 3]) -> Option<DVec3> {
    coordinates.iter().all(|c| c.abs() <= f32::MAX.into()).then(|| coordinates.into())
}

#[derive(Clone, Copy)]
pub(crate) struct SpaceDef {
    pub value: ValueId,
    pub point_at: fn(&Column, usize) -> Option<DVec3>,
}

/// The index of one position.
pub(crate) struct Space {
    pub def: SpaceDef,
    /// One for each table that has the position, so that a rare type is found quickly in a crowd.
    grids: Vec<(usize, Grid)>,
}

impl Space {
    pub fn new(def: SpaceDef, state: &State) -> Self {
        let tables = (0..state.tables.len())
            .filter(|&table| state.tables[table].column(def.value).is_some());
        Self { def, grids: tables.map(|table| (table, Grid::default())).collect() }
    }

    /// The index of the position whose key has this hash.
    pub fn find<'a>(spaces: &'a [Space], state: &State, key_hash: u64) -> Result<&'a Space, Error> {
        let value = state.schema.by_hash.get(key_hash);
        spaces.iter().find(|space| Some(space.def.value) == value).ok_or_else(|| {
            let name = value.map_or("the position".into(), |value| {
                format!("`{}`", state.schema.values[value].key.name)
            });
            Error::new(
                ErrorKind::UnknownName,
                format!("{name} has no index; declare one with `Rules::spatial`"),
            )
        })
    }

    /// Catches up with rows that moved, came or went, and adds where they were and are to `trail`.
    /// Returns false if that is cut short, as there are so many that every search may as well repeat.
    pub fn update(
        &mut self,
        index: usize,
        table: &Table,
        changed: &[Rows],
        trail: &mut Vec<DVec3>,
    ) -> bool {
        let Some((_, grid)) = self.grids.iter_mut().find(|(table, _)| *table == index) else {
            return true;
        };
        let column = table.column(self.def.value).expect("a table with a grid has the position");
        let point_at =
            |row: usize| (table.generations[row] != 0).then(|| (self.def.point_at)(column, row))?;
        let count: u32 = changed.iter().map(|rows| rows.mask.count_ones()).sum();
        if count as usize >= MANY.max(table.generations.len() / 2) {
            grid.replace_all(table.generations.len(), point_at);
            return false;
        }
        for row in changed.iter().flat_map(|rows| rows.iter()) {
            let new = point_at(row);
            let old = grid.place(row, new);
            if trail.len() < LONGEST_TRAIL {
                trail.extend(old.into_iter().chain(new));
            }
        }
        grid.tidy();
        trail.len() < LONGEST_TRAIL
    }

    /// Starts counting the moves that the next iteration's functions will see.
    pub fn forget_moves(&mut self) {
        self.grids.iter_mut().for_each(|(_, grid)| grid.recent_moves = 0);
    }

    /// The cells within `radius` of `centre`, in no order.
    pub fn within(&self, centre: [f64; 3], radius: f64) -> Vec<Place> {
        let (mut found, radius) = (Vec::new(), radius * (1.0 + ROUNDING));
        for (table, grid) in &self.grids {
            let Some(centre) = usable(centre).filter(|_| radius >= 0.0) else { break };
            grid.visit(centre, radius, |point, row| {
                if point.distance_squared(centre) <= radius * radius {
                    found.push(Place::new(*table, row));
                }
            });
        }
        found
    }
}

/// Half the side of a box that is sure to hold what a rounded distance puts within `radius`.
#[inline]
fn reach(centre: DVec3, radius: f64) -> DVec3 {
    centre.abs() * 1e-12 + (radius * (1.0 + 1e-9) + 1e-150)
}
