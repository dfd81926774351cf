//! The SIMD back end. The board is stepped in passes of up to 16 generations, a tile at a time, from
//! one buffer into another.

mod activity;
mod kernel;
mod layout;
mod simd;
mod tile;
mod vector;

pub use simd::Simd;

use crate::board::{differing, set_bit, zeroed};
use crate::life::Stepper;
use crate::{Backend, Board, Error, Rule, Settings, Square};
use activity::{Activity, Tile};
use kernel::Window;
use layout::{Layout, MAX_DEPTH};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::RefCell;
use tile::Pass;

/// Less work than this, in cell updates, is done sooner than other threads could be woken.
const WORTH_THREADS: u64 = 1 << 22;

thread_local! {
    static WINDOWS: RefCell<Box<[Window; 2]>> = RefCell::new(bytemuck::zeroed_box());
}

pub(crate) struct CpuLife {
    grid: Tiled,
    pool: Option<ThreadPool>,
}

struct Tiled {
    layout: Layout,
    rule: Rule,
    simd: Simd,
    current: Vec<u64>,
    /// The board before the last pass.
    previous: Vec<u64>,
    activity: Activity,
}

impl CpuLife {
    pub fn new(board: &Board, settings: &Settings) -> Result<Self, Error> {
        let full_pass = board.width() as u64 * board.height() as u64 * MAX_DEPTH as u64;
        let threads = if full_pass < WORTH_THREADS { 1 } else { settings.thread_count() };
        let layout = Layout::new(board.width(), board.height(), settings.edges, threads);
        let (mut current, mut activity) = (zeroed(layout.words())?, Activity::new(&layout));
        for (band, tiles) in
            layout.bands.iter().zip(activity.tiles.chunks_mut(layout.columns.len()))
        {
            for y in band.clone().filter(|&y| board.row(y).iter().any(|&word| word != 0)) {
                let row = &mut current[y * layout.stride..][..layout.stride];
                row[1..layout.stride - 1].copy_from_slice(board.row(y));
                layout.wrap(row);
                let bytes: &[u8] = bytemuck::cast_slice(board.row(y));
                for (column, tile) in layout.columns.iter().zip(&mut *tiles) {
                    if !tile.occupied && bytes[column.clone()].iter().any(|&byte| byte != 0) {
                        *tile = Tile::EDITED;
                    }
                }
            }
        }
        let threads = threads.min(layout.bands.len());
        let pool = (threads > 1)
            .then(|| ThreadPoolBuilder::new().num_threads(threads).build())
            .transpose();
        let pool = pool
            .map_err(|error| Error::Invalid(format!("cannot start {threads} threads: {error}")))?;
        let previous = zeroed(layout.words())?;
        Ok(Self {
            grid: Tiled {
                layout,
                rule: settings.rule,
                simd: settings.simd,
                current,
                previous,
                activity,
            },
            pool,
        })
    }
}

impl Tiled {
    fn cells(&self) -> u64 {
        self.layout.width as u64 * self.layout.height as u64
    }

    fn step(&mut self, generations: u64, threaded: bool) {
        let depth = self.layout.depth as u64;
        for _ in 0..generations / depth {
            // Once nothing is due, nothing ever is in a pass of the same length.
            if !self.pass(self.layout.depth, threaded) {
                break;
            }
        }
        if !generations.is_multiple_of(depth) {
            self.pass((generations % depth) as usize, threaded);
        }
    }

    /// Returns whether any tile was due.
    fn pass(&mut self, generations: usize, threaded: bool) -> bool {
        let due_count = self.activity.plan(&self.layout, generations);
        let work =
            self.cells() / self.activity.tiles.len() as u64 * (due_count * generations) as u64;
        std::mem::swap(&mut self.current, &mut self.previous);
        let Self { layout, rule, simd, current, previous, activity } = self;
        let pass = Pass { layout, rule: *rule, simd: *simd, generations, source: previous };

        let (mut rest, columns) = (&mut current[..], layout.columns.len());
        let bands = layout
            .bands
            .iter()
            .zip(activity.tiles.chunks_mut(columns))
            .zip(activity.due.chunks(columns));
        let bands = bands.filter_map(|((band, tiles), due)| {
            let target = rest.split_off_mut(..band.len() * layout.stride)?;
            due.contains(&true).then_some((band, tiles, due, target))
        });
        let step_band = |(band, tiles, due, target): (_, &mut [Tile], &[bool], &mut [u64])| {
            WINDOWS.with_borrow_mut(|windows| {
                for index in (0..columns).filter(|&index| due[index]) {
                    tiles[index] = pass.step_tile(band, &layout.columns[index], windows, target);
                }
            });
            target.chunks_exact_mut(layout.stride).for_each(|row| pass.layout.wrap(row));
        };
        if threaded && work >= WORTH_THREADS {
            Vec::from_iter(bands).into_par_iter().with_max_len(1).for_each(step_band);
        } else {
            bands.for_each(step_band);
        }
        due_count > 0
    }
}

impl Stepper for CpuLife {
    fn backend(&self) -> Backend {
        Backend::Cpu
    }

    fn step(&mut self, generations: u64) -> Result<(), Error> {
        match &self.pool {
            // Staying in the pool keeps its threads awake from one pass to the next.
            Some(pool) if self.grid.cells().saturating_mul(generations) >= WORTH_THREADS => {
                pool.install(|| self.grid.step(generations, true));
            }
            _ => self.grid.step(generations, false),
        }
        Ok(())
    }

    fn step_flips(&mut self) -> Result<Vec<Square>, Error> {
        self.step(1)?;
        let Tiled { layout, current, previous, activity, .. } = &self.grid;
        let bands = layout.bands.iter().zip(activity.tiles.chunks(layout.columns.len()));
        let changed = bands.filter(|(_, tiles)| tiles.iter().any(|tile| tile.changed));
        let flips = changed.flat_map(|(band, _)| band.clone()).flat_map(|y| {
            let [new, old] = [current, previous]
                .map(|buffer| &buffer[y * layout.stride + 1..][..layout.stride - 2]);
            differing(new, old).take_while(|&x| x < layout.width).map(move |x| Square { x, y })
        });
        Ok(flips.collect())
    }

    fn set_cells(&mut self, cells: &[(Square, bool)]) -> Result<(), Error> {
        let Tiled { layout, current, activity, .. } = &mut self.grid;
        for &(Square { x, y }, alive) in cells {
            let row = &mut current[y * layout.stride..][..layout.stride];
            set_bit(&mut row[1..], x, alive);
            layout.wrap(row);
            activity.tiles[layout.tile_of(x, y)] = Tile::EDITED;
        }
        Ok(())
    }

    fn into_board(mut self: Box<Self>) -> Result<Board, Error> {
        self.grid.previous = Vec::new();
        self.board()
    }

    fn board(&self) -> Result<Board, Error> {
        let Tiled { layout, current, activity, .. } = &self.grid;
        let mut board = Board::new(layout.width, layout.height)?;
        let bands = layout.bands.iter().zip(activity.tiles.chunks(layout.columns.len()));
        for (band, _) in bands.filter(|(_, tiles)| tiles.iter().any(|tile| tile.occupied)) {
            band.clone()
                .for_each(|y| board.set_row(y, current[y * layout.stride + 1..].iter().copied()));
        }
        Ok(board)
    }
}
