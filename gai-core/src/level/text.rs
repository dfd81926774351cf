//! Tile maps as text.

use super::invalid;
use super::tiles::{Tile, Tiles};
use crate::Error;

pub(super) fn read(map: &str, tile_size: f32) -> Result<Tiles, Error> {
    let lines = map.trim_start_matches('\u{feff}').trim_end().lines().map(str::trim_end).zip(1..);
    let lines = lines.skip_while(|(line, _)| line.is_empty());
    let (mut rows, mut width) = (Vec::new(), 0);
    for (line, number) in lines {
        // The size is checked first, so that a huge text is not copied.
        width = line.chars().count().max(width);
        Tiles::check_size(width, rows.len() + 1)
            .map_err(|error| invalid(format!("line {number}: {error}")))?;
        rows.push(read_row(line, number)?);
    }
    Tiles::new(width, rows.len(), tile_size, |x, y| {
        rows[y as usize].get(x as usize).copied().unwrap_or(Tile::Floor)
    })
}

fn read_row(line: &str, number: usize) -> Result<Vec<Tile>, Error> {
    let tiles = line.chars().zip(1_usize..).map(|(symbol, column)| match symbol {
        '.' | ' ' => Ok(Tile::Floor),
        '#' => Ok(Tile::Wall),
        '+' => Ok(Tile::Door),
        '~' => Ok(Tile::Pit),
        _ => Err(invalid(format!(
            "line {number}, column {column}: {symbol:?} is not a tile; \
             use '#' for a wall, '.' or a space for floor, '+' for a door and '~' for a pit"
        ))),
    });
    tiles.collect()
}

pub(super) fn write(tiles: &Tiles) -> Vec<String> {
    let symbol = |tile: &Tile| match tile {
        Tile::Floor => '.',
        Tile::Wall => '#',
        Tile::Door => '+',
        Tile::Pit => '~',
    };
    tiles.rows().map(|row| row.iter().map(symbol).collect()).collect()
}
