//! A level's serde form: what it is made from, and which doors are open.

use super::walls::Source;
use super::{Door, Layout, Level, text};
use crate::Error;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Level")]
struct Form<'a> {
    map: Map<'a>,
    open_doors: Vec<Door>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Map<'a> {
    Tiles { rows: Vec<String>, tile_size: f32 },
    Waypoints(Cow<'a, Source>),
}

impl Form<'_> {
    fn build(self) -> Result<Level, Error> {
        let mut level = match self.map {
            Map::Tiles { rows, tile_size } => Level::from_text(&rows.join("\n"), tile_size)?,
            Map::Waypoints(source) => Level::walled(source.into_owned())?,
        };
        self.open_doors.into_iter().try_for_each(|door| level.set_door(door, true))?;
        Ok(level)
    }
}

impl Serialize for Level {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let map = match &self.plan.layout {
            Layout::Tiles(tiles) => {
                Map::Tiles { rows: text::write(tiles), tile_size: tiles.tile_size }
            }
            Layout::Walls(walls) => Map::Waypoints(Cow::Borrowed(&walls.source)),
        };
        let open_doors = self.doors().map(|(door, _)| door).filter(|&door| self.is_open(door));
        Form { map, open_doors: open_doors.collect() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Form::deserialize(deserializer)?.build().map_err(D::Error::custom)
    }
}
