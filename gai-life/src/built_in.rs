//! Well-known patterns, by name.

use crate::error::quote;
use crate::{Error, Pattern};

/// Each with its names, of which the first is listed, and its cells in RLE.
const PATTERNS: &[(&[&str], &str)] = &[
    (&["block"], "2o$2o!"),
    (&["beehive"], "b2o$o2bo$b2o!"),
    (&["blinker"], "3o!"),
    (&["toad"], "b3o$3o!"),
    (&["beacon"], "2o$2o$2b2o$2b2o!"),
    (
        &["pulsar"],
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$\
         2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!",
    ),
    (&["mazing"], "3b2o$bobo$o5bo$bo3b2o2$3bobo$4bo!"),
    (&["figure-eight"], "3o$3o$3o$3b3o$3b3o$3b3o!"),
    (&["pentadecathlon"], "2bo4bo$2ob4ob2o$2bo4bo!"),
    (&["glider"], "bo$2bo$3o!"),
    (&["spaceship", "lwss", "lightweight-spaceship"], "bo2bo$o$o3bo$4o!"),
    (
        &["gosper-gun", "gosper-glider-gun", "gosper", "gun"],
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
         2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    ),
    (&["r-pentomino"], "b2o$2o$bo!"),
    (&["acorn"], "bo$3bo$2o2b3o!"),
    (&["diehard"], "6bo$2o$bo3b3o!"),
];

impl Pattern {
    /// The names that [`built_in`](Self::built_in) knows.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        PATTERNS.iter().map(|(names, _)| names[0])
    }

    /// A well-known pattern of Conway's Life. Letter case, blanks, `-` and `_` do not matter.
    ///
    /// # Errors
    ///
    /// If there is none of that name; the message lists those that there are.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        let plain = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
        let found = PATTERNS
            .iter()
            .find(|(names, _)| names.iter().any(|known| plain(known) == plain(name)));
        let unknown = || {
            let names = Vec::from_iter(Self::built_in_names()).join(", ");
            Error::Invalid(format!(
                "no built-in pattern is called {}; there are: {names}",
                quote(name)
            ))
        };
        Self::parse(found.ok_or_else(unknown)?.1.as_bytes())
    }
}
