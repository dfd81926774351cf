//! Drawing a universe on the CPU: a colour for each cell, then the pixels. `paint.wgsl` is the same
//! for the GPU.

use super::{Cell, Layer, PERIODS, Picture, View};
use crate::Edges;
use gai_core::glam::{IVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::f32::consts::TAU;

/// A trail lasts this many generations.
const TRAIL: f32 = 64.0;
/// The hue of a highlighted oscillator goes round in this many generations. It is a prime, so that
/// no period meets the same hue again sooner.
pub(super) const HUE_CYCLE: i64 = 97;
/// How bright the cells of still lifes and blinkers are.
const DIM: f32 = 0.42;
const GLOW: f32 = 0.5;
const OFF_BOARD: Vec4 = Vec4::new(0.07, 0.07, 0.08, 0.0);

/// `hue` is in turns.
fn hsv(hue: f32, saturation: f32, value: f32) -> Vec3 {
    let pure = (((hue + Vec3::new(1.0, 2.0 / 3.0, 1.0 / 3.0)).fract_gl() * 6.0 - 3.0).abs() - 1.0)
        .saturate();
    // Easing the corners off the colour wheel keeps bands out of smooth changes.
    Vec3::ONE.lerp(pure * pure * (3.0 - 2.0 * pure), saturation) * value
}

/// A cell's colour, and 1 if it is drawn as a live cell's shape.
fn colour(cell: &Cell, view: &View, generation: i64) -> Vec4 {
    let [x, y] = cell.hue();
    let (hue, alive) = (y.atan2(x) / TAU, f32::from(cell.is_alive()));
    let lived = |shift: u32, count: u32| {
        (cell.history >> shift & ((1 << count) - 1)).count_ones() as f32 / count as f32
    };
    let flat = match view.layer {
        Layer::State => Vec3::splat(alive),
        Layer::Hue => hsv(hue, 1.0, 0.45 + 0.55 * alive),
        Layer::History => Vec3::new(lived(0, 4), lived(4, 12), lived(16, 16)),
        Layer::Oscillators => match cell
            .period()
            .and_then(|period| PERIODS.iter().position(|&p| p == period))
        {
            _ if cell.history == 0 => Vec3::ZERO,
            Some(index) => {
                hsv(0.66 - index as f32 * 0.12, 0.9, 0.35 + f32::from(cell.matches[index]) / 400.0)
            }
            None => Vec3::splat(0.12),
        },
        Layer::Colour => {
            let (hue, saturation, value) = match cell.period() {
                Some(1 | 2) => (hue, 0.7, DIM),
                Some(_) => {
                    (hue + generation.rem_euclid(HUE_CYCLE) as f32 / HUE_CYCLE as f32, 0.8, 1.0)
                }
                None => (hue, [0.98, 0.71, 0.93, 0.71][cell.history as usize >> 1 & 3], 0.95),
            };
            if cell.is_alive() {
                return hsv(hue, saturation * view.live.saturation, value * view.live.brightness)
                    .extend(1.0);
            }
            // One less a cubic ease-out. A cell that has long been dead counts as period 1, but its
            // trail must not jump.
            let left = (1.0 - f32::from(cell.dead_for) / TRAIL).max(0.0).powi(3);
            let value = if cell.period() == Some(2) { DIM * DIM } else { 1.0 };
            hsv(hue, view.dead.saturation, value * left * view.dead.brightness)
        }
    };
    flat.extend(0.0)
}

fn to_bytes(colour: Vec4) -> [u8; 4] {
    (colour.saturate() * 255.0 + 0.5).to_array().map(|part| part as u8)
}

/// The colours of a board's cells.
struct Colours {
    cells: Vec<[u8; 4]>,
    size: IVec2,
    edges: Edges,
}

impl Colours {
    fn at(&self, cell: IVec2) -> Vec4 {
        let wrapped = cell.rem_euclid(self.size);
        if self.edges == Edges::Dead && wrapped != cell {
            return OFF_BOARD;
        }
        Vec4::from(self.cells[(wrapped.y * self.size.x + wrapped.x) as usize].map(f32::from))
            / 255.0
    }

    fn light(&self, cell: IVec2) -> Vec3 {
        let colour = self.at(cell);
        colour.truncate() * (1.0 - (1.0 - GLOW) * colour.w)
    }

    fn pixel(&self, pixel: Vec2, view: &View) -> Vec3 {
        let point = |pixel: Vec2| {
            (Vec2::from(view.corner) + pixel / view.cell_size)
                .clamp(Vec2::splat(-1e9), Vec2::splat(1e9))
        };
        if view.cell_size < 1.0 {
            // The brightest of several cells, so that a lone one does not vanish.
            let side = (1.0 / view.cell_size).ceil().min(4.0) as i32;
            let samples = (0..side * side)
                .map(|i| (IVec2::new(i % side, i / side).as_vec2() + 0.5) / side as f32);
            return samples.fold(Vec3::ZERO, |most, offset| {
                most.max(self.at(point(pixel + offset).floor().as_ivec2()).truncate())
            });
        }
        let point = point(pixel + 0.5);
        let own = self.at(point.floor().as_ivec2());
        if view.cell_size < 3.0 || view.layer != Layer::Colour {
            return own.truncate();
        }
        let (first, part) = ((point - 0.5).floor().as_ivec2(), (point - 0.5).fract_gl());
        let across = |dy| {
            self.light(first + IVec2::new(0, dy))
                .lerp(self.light(first + IVec2::new(1, dy)), part.x)
        };
        // The distance from the edge of a rounded square.
        let outside = ((point.fract_gl() - 0.5).abs() - 0.2).max(Vec2::ZERO).length() - 0.25;
        let cover = (0.5 - outside * view.cell_size).clamp(0.0, 1.0) * own.w;
        across(0).lerp(across(1), part.y).lerp(own.truncate(), cover)
    }
}

pub(super) fn paint(
    cells: &[Cell],
    width: usize,
    edges: Edges,
    generation: i64,
    view: &View,
) -> Picture {
    let colours = Colours {
        cells: cells.par_iter().map(|cell| to_bytes(colour(cell, view, generation))).collect(),
        size: IVec2::new(width as i32, (cells.len() / width) as i32),
        edges,
    };
    let (columns, rows) = view.pixels;
    let pixel = |i: u32| {
        to_bytes(
            colours.pixel(Vec2::new((i % columns) as f32, (i / columns) as f32), view).extend(1.0),
        )
    };
    Picture { size: view.pixels, pixels: (0..columns * rows).into_par_iter().map(pixel).collect() }
}
