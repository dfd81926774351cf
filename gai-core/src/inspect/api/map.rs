//! Where the cells are, thinned to what a screen can show.

use super::search::Search;
use super::{Answer, Asker};
use crate::store::{Table, type_of_table};
use crate::{CellId, State};
use axum::Json;
use axum::extract::{self, Query};
use glam::{DVec2, DVec3};
use serde::Deserialize;
use serde_json::json;

/// A view with more cells than this squared shows one for each square of a grid.
const GRID: usize = 64;

#[derive(Deserialize)]
pub(super) struct Wanted {
    #[serde(default)]
    q: String,
    /// Shown however crowded its place is.
    selected: Option<CellId>,
    /// The edges of the view; without them, it holds every cell.
    left: Option<f64>,
    top: Option<f64>,
    right: Option<f64>,
    bottom: Option<f64>,
}

struct Dot {
    cell: CellId,
    at: DVec2,
    matches: bool,
}

pub(super) async fn map(extract::State(line): Asker, Query(wanted): Query<Wanted>) -> Answer {
    let state = line.state().await?;
    // The list says what is wrong with a search.
    let search = Search::parse(&state, &wanted.q).ok();
    let placed: Vec<_> =
        state.cells().filter_map(|cell| Some((cell, position(&state, cell)?))).collect();
    let corners =
        |(low, high): (DVec3, DVec3), &(_, at): &(CellId, DVec3)| (low.min(at), high.max(at));
    let first = placed.first().map_or(DVec3::ZERO, |&(_, at)| at);
    let (low, high) = placed.iter().fold((first, first), corners);
    // Seen from above, whether a game's y or its z points up.
    let down = if high.z - low.z > high.y - low.y { 2 } else { 1 };
    let flat = |point: DVec3| DVec2::new(point.x, point[down]);
    let (low, high) = (flat(low), flat(high));
    let from = DVec2::new(wanted.left.unwrap_or(low.x), wanted.top.unwrap_or(low.y));
    let to = DVec2::new(wanted.right.unwrap_or(high.x), wanted.bottom.unwrap_or(high.y));

    let dots = placed.iter().map(|&(cell, at)| (cell, flat(at)));
    let mut dots: Vec<_> = dots
        .filter(|(_, at)| at.cmpge(from).all() && at.cmple(to).all())
        .map(|(cell, at)| Dot {
            cell,
            at,
            matches: search.as_ref().is_none_or(|search| search.matches(&state, cell)),
        })
        .collect();
    let in_view = dots.len();
    if in_view > GRID * GRID {
        dots = thin(dots, from, to, wanted.selected);
    }
    let dots = dots.iter().map(|Dot { cell, at, matches }| {
        json!([cell, at.x, at.y, type_of_table(cell.place().table()), matches])
    });
    Ok(Json(json!({
        "placed": placed.len(),
        "inView": in_view,
        "bounds": [low.x, low.y, high.x, high.y],
        "axes": if down == 2 { "x, z" } else { "x, y" },
        "types": state.schema.types.iter().map(|def| def.key.name()).collect::<Vec<_>>(),
        "dots": dots.collect::<Vec<_>>(),
    })))
}

/// Keeps a dot for each square: the selected one, or else one that matches the search.
fn thin(dots: Vec<Dot>, from: DVec2, to: DVec2, selected: Option<CellId>) -> Vec<Dot> {
    let mut squares: Vec<Option<Dot>> = (0..GRID * GRID).map(|_| None).collect();
    let rank = |dot: &Dot| (Some(dot.cell) == selected, dot.matches);
    for dot in dots {
        let [x, y] = ((dot.at - from) / (to - from) * GRID as f64)
            .to_array()
            .map(|at| (at as usize).min(GRID - 1));
        let square = &mut squares[y * GRID + x];
        if square.as_ref().is_none_or(|kept| rank(kept) < rank(&dot)) {
            *square = Some(dot);
        }
    }
    squares.into_iter().flatten().collect()
}

fn position(state: &State, cell: CellId) -> Option<DVec3> {
    let (table, row) = (&state.tables[cell.place().table()], cell.place().row());
    match state.schema.spaces.iter().find_map(|space| Some((space, table.column(space.value)?))) {
        Some((space, column)) => (space.point_at)(column, row),
        None => guess_position(state, table, row),
    }
}

/// A value called `pos` or `position` that is two or three numbers, in a list or as `x`, `y`, `z`.
fn guess_position(state: &State, table: &Table, row: usize) -> Option<DVec3> {
    let is_named = |value: usize| matches!(state.schema.values[value].key.name, "pos" | "position");
    let json =
        table.columns.iter().find(|column| is_named(column.value))?.values.to_json(row).ok()?;
    let part = |index: usize| json.get(index).or_else(|| json.get(["x", "y", "z", "w"][index]));
    let z = part(2).map_or(Some(0.0), |z| z.as_f64())?;
    let point = DVec3::new(part(0)?.as_f64()?, part(1)?.as_f64()?, z);
    (part(3).is_none() && point.abs().max_element() <= f32::MAX.into()).then_some(point)
}
