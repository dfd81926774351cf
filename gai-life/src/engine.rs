//! The reference back end: a gai-core cell for each square.

use crate::life::Stepper;
use crate::{Backend, Board, Error, Rule, Settings, Square};
use gai_core::prelude::*;
use std::time::Duration;

/// A cell takes about 300 bytes.
const MAX_CELLS: usize = 1 << 24;

const SQUARE: CellType = CellType::new("square");
const AT: Input<(u32, u32)> = Input::new("at");
const ALIVE: Internal<bool> = Internal::new("alive");

fn rules(rule: Rule) -> Rules {
    let mut rules = Rules::new();
    rules.on(SQUARE).value(AT, (0, 0)).value(ALIVE, false).update(ALIVE, move |square| {
        let live_neighbours = square.refs().iter().filter(|other| other.get(ALIVE)).count();
        rule.next(square.get(ALIVE), live_neighbours)
    });
    rules
}

pub(crate) struct EngineLife {
    engine: Engine,
    /// Row by row.
    cells: Vec<CellId>,
    width: usize,
    /// Whether cells have been spawned or written since the last step.
    edited: bool,
}

impl EngineLife {
    pub fn new(board: &Board, settings: &Settings) -> Result<Self, Error> {
        let (width, height) = (board.width(), board.height());
        if width.saturating_mul(height) > MAX_CELLS {
            return Err(Error::TooLarge(format!(
                "a board of {width}x{height} is too large for the engine back end, whose limit is {MAX_CELLS} cells"
            )));
        }
        let built = rules(settings.rule).threads(settings.thread_count()).build();
        let mut engine = built.map_err(|error| Error::Invalid(error.to_string()))?;
        let squares = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let spawn = |(x, y)| {
            engine.spawn(SQUARE).with(AT, (x as u32, y as u32)).with(ALIVE, board.get(x, y)).id()
        };
        let cells: Vec<_> = squares().map(spawn).collect();

        for ((x, y), &cell) in squares().zip(&cells) {
            let neighbours = settings.edges.neighbours(Square { x, y }, (width, height));
            engine.set_refs(cell, Vec::from_iter(neighbours.map(|at| cells[at.y * width + at.x])));
        }
        Ok(Self { engine, cells, width, edited: true })
    }
}

impl Stepper for EngineLife {
    fn backend(&self) -> Backend {
        Backend::Engine
    }

    fn step(&mut self, generations: u64) -> Result<(), Error> {
        self.edited &= generations == 0;
        let stepped = (0..generations).try_for_each(|_| self.engine.step(Duration::ZERO));
        stepped.map_err(|faults| Error::Invalid(faults.to_string()))
    }

    fn step_flips(&mut self) -> Result<Vec<Square>, Error> {
        // The engine counts new cells and writes as changes too, so after those, compare.
        let before = self.edited.then(|| self.board()).transpose()?;
        self.step(1)?;
        let changed = self.engine.changes(ALIVE).filter_map(|(cell, &alive)| {
            let (x, y) = self.engine.get(cell, AT).map(|(x, y)| (x as usize, y as usize))?;
            before
                .as_ref()
                .is_none_or(|before| before.get(x, y) != alive)
                .then_some(Square { x, y })
        });
        Ok(changed.collect())
    }

    fn set_cells(&mut self, cells: &[(Square, bool)]) -> Result<(), Error> {
        let writes =
            cells.iter().map(|&(Square { x, y }, alive)| (self.cells[y * self.width + x], alive));
        self.engine.set_many(ALIVE, writes);
        self.edited = true;
        Ok(())
    }

    fn board(&self) -> Result<Board, Error> {
        let mut board = Board::new(self.width, self.cells.len() / self.width)?;
        for (index, (_, &alive)) in self.engine.values(ALIVE).enumerate() {
            board.set(index % self.width, index / self.width, alive);
        }
        Ok(board)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glider_takes_as_many_runs_on_a_large_board_as_on_a_small_one() {
        let runs = [32, 256].map(|side| {
            let board = crate::Pattern::built_in("glider").unwrap().centred(side, side).unwrap();
            let mut life = EngineLife::new(&board, &Settings::default()).unwrap();
            life.step(41).unwrap();
            life.engine.stats()[0].runs - (side * side) as u64
        });
        assert!(runs[0] == runs[1] && runs[0] < 40 * 30, "{runs:?}");
    }
}
