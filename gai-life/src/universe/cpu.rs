//! The plain universe: any back end says who lives, and the CPU does the rest, cell by cell.

use super::cell::inherit;
use super::{Cell, Census, Picture, Universe, View, check_size, first_cells, paint};
use crate::{Beginning, Board, Edges, Error, Life, Settings, Square};
use rayon::prelude::*;

/// A [`Universe`] that needs no GPU.
pub struct CpuUniverse {
    life: Life,
    board: Board,
    cells: Vec<Cell>,
    edges: Edges,
}

impl CpuUniverse {
    /// Begins a universe, whose first hues `tint` picks.
    ///
    /// # Errors
    ///
    /// If it has over [`MAX_UNIVERSE_CELLS`](crate::MAX_UNIVERSE_CELLS), and as for [`Life::new`].
    pub fn new(
        beginning: impl Into<Beginning>,
        settings: &Settings,
        tint: u64,
    ) -> Result<Self, Error> {
        let beginning = beginning.into();
        check_size(beginning.size())?;
        let life = Life::new(beginning, settings)?;
        let board = life.board()?;
        Ok(Self { cells: first_cells(&board, tint), life, board, edges: settings.edges })
    }

    fn step_once(&mut self) -> Result<Census, Error> {
        let (was_expanding, flips) = (self.life.is_expanding(), self.life.step_flips()?);
        let (width, height, generation) =
            (self.board.width(), self.board.height(), self.life.generation());
        // A cell that the big bang has only just reached has no parents.
        let follows_rule = |x: usize, y: usize| {
            !was_expanding || x.abs_diff(width / 2).max(y.abs_diff(height / 2)) as i64 <= generation
        };
        let births =
            flips.iter().filter(|&&Square { x, y }| !self.board.get(x, y) && follows_rule(x, y));
        let hues = Vec::from_iter(births.filter_map(|&square| {
            let parents = self
                .edges
                .neighbours(square, (width, height))
                .filter(|at| self.board.get(at.x, at.y));
            Some((square, inherit(parents.map(|at| self.cells[at.y * width + at.x].hue))?))
        }));
        hues.into_iter().for_each(|(Square { x, y }, hue)| self.cells[y * width + x].hue = hue);
        flips.into_iter().for_each(|Square { x, y }| self.board.set(x, y, !self.board.get(x, y)));

        let rows = self.cells.par_chunks_mut(width).enumerate().with_min_len(1 + 20_000 / width);
        let settled_rows = rows.map(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, cell)| cell.remember(self.board.get(x, y)));
            row.iter().all(Cell::is_settled)
        });
        let has_ended = settled_rows.reduce(|| true, |a, b| a && b) && !self.life.is_expanding();
        Ok(Census { generation, population: self.board.population(), has_ended })
    }
}

impl Universe for CpuUniverse {
    fn generation(&self) -> i64 {
        self.life.generation()
    }

    fn step(&mut self, generations: u32) -> Result<Vec<Census>, Error> {
        (0..generations).map(|_| self.step_once()).collect()
    }

    fn board(&self) -> Result<Board, Error> {
        Ok(self.board.clone())
    }

    fn cells(&self) -> Result<Vec<Cell>, Error> {
        Ok(self.cells.clone())
    }

    fn picture(&mut self, view: &View) -> Result<Picture, Error> {
        view.check()?;
        Ok(paint::paint(&self.cells, self.board.width(), self.edges, self.generation(), view))
    }
}
