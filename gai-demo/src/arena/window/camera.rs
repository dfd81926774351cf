//! Between the level's tiles and the screen's points.

use eframe::egui::{Pos2, Rect, vec2};
use glam::Vec2;

#[derive(Clone, Copy)]
pub struct Camera {
    pub area: Rect,
    /// The place in the level that is in the middle of the area.
    pub centre: Vec2,
    /// The side of a tile, in points.
    pub scale: f32,
}

impl Camera {
    pub fn new() -> Self {
        Self { area: Rect::ZERO, centre: Vec2::ZERO, scale: 28.0 }
    }

    pub fn zoom(&mut self, factor: f32) {
        self.scale = (self.scale * factor).clamp(4.0, 80.0);
    }

    pub fn on_screen(&self, place: Vec2) -> Pos2 {
        let offset = (place - self.centre) * self.scale;
        self.area.center() + vec2(offset.x, offset.y)
    }

    pub fn in_level(&self, point: Pos2) -> Vec2 {
        let offset = (point - self.area.center()) / self.scale;
        self.centre + Vec2::new(offset.x, offset.y)
    }

    /// The rectangle of `size` tiles from a corner.
    pub fn rect(&self, corner: Vec2, size: Vec2) -> Rect {
        Rect::from_min_max(self.on_screen(corner), self.on_screen(corner + size))
    }

    /// Whether a place is on the screen, or within a tile of it.
    pub fn shows(&self, place: Vec2) -> bool {
        self.area.expand(self.scale).contains(self.on_screen(place))
    }

    /// Whether there is room for text and other details.
    pub fn is_close(&self) -> bool {
        self.scale >= 14.0
    }
}
