//! Zoom and pan. All lengths are in the screen's own pixels, or in cells.

use eframe::egui::{Vec2, vec2};
use gai_life::{Edges, Square};

const MAX_CELL_SIZE: f32 = 128.0;

#[derive(Clone, Copy)]
pub struct Camera {
    board: Vec2,
    edges: Edges,
    /// The point of the board in the middle of the window.
    middle: Vec2,
    pub cell_size: f32,
}

impl Camera {
    /// Shows the whole board. One that was made for the window has cells of just the `wanted` size.
    pub fn fit((width, height): (usize, usize), edges: Edges, window: Vec2, wanted: f32) -> Self {
        let board = vec2(width as f32, height as f32);
        let largest = (window / board).min_elem().min(MAX_CELL_SIZE);
        let fills_window = (board * wanted - window).abs().max_elem() < wanted;
        let cell_size = match largest {
            _ if fills_window => wanted,
            1.0.. => largest.floor(),
            _ => largest,
        };
        Self { board, edges, middle: board / 2.0, cell_size }
    }

    /// Zooms in until a small pattern in the middle takes about a third of the window, if that is
    /// no more than four times.
    pub fn close_in_on(&mut self, (width, height): (usize, usize), window: Vec2) {
        if width > 0 {
            let wanted = (window / vec2(width as f32, height as f32) / 3.0).min_elem().floor();
            self.cell_size = wanted.clamp(self.cell_size, self.cell_size * 4.0).min(MAX_CELL_SIZE);
        }
    }

    /// The point of the board at the window's top left corner. On a whole pixel, cells stay sharp.
    pub fn corner(&self, window: Vec2) -> Vec2 {
        (self.middle * self.cell_size - window / 2.0).round() / self.cell_size
    }

    pub fn pan(&mut self, pixels: Vec2) {
        let Vec2 { x, y } = self.middle - pixels / self.cell_size;
        self.middle = match self.edges {
            Edges::Torus => vec2(x.rem_euclid(self.board.x), y.rem_euclid(self.board.y)),
            Edges::Dead => vec2(x, y).clamp(Vec2::ZERO, self.board),
        };
    }

    /// Keeps the cell under the pixel `at` where it is.
    pub fn zoom(&mut self, factor: f32, at: Vec2, window: Vec2) {
        let least = ((window / self.board).min_elem() / 2.0).min(1.0);
        let new = (self.cell_size * factor).clamp(least, MAX_CELL_SIZE);
        let old = std::mem::replace(&mut self.cell_size, new);
        self.pan((at - window / 2.0) * (1.0 - new / old));
    }

    /// The squares under a line from one pixel to another. Some may be off the board.
    pub fn squares_along(self, from: Vec2, to: Vec2, window: Vec2) -> impl Iterator<Item = Square> {
        let [from, to] = [from, to].map(|pixel| self.corner(window) + pixel / self.cell_size);
        let steps = (to - from).abs().max_elem().ceil().max(1.0);
        (0..=steps as usize).filter_map(move |step| {
            let Vec2 { x, y } = (from + (to - from) * (step as f32 / steps)).floor();
            let (x, y) = match self.edges {
                Edges::Torus => (x.rem_euclid(self.board.x), y.rem_euclid(self.board.y)),
                Edges::Dead => (x, y),
            };
            (x >= 0.0 && y >= 0.0).then_some(Square { x: x as usize, y: y as usize })
        })
    }
}
