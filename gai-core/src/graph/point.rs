//! The types that a waypoint's position can have.

use glam::{DVec2, DVec3, Vec2, Vec3};

/// A position in two or three dimensions: glam's vectors, arrays of `f32` or `f64`, or your own.
pub trait Point: Copy {
    /// Its coordinates. In two dimensions, the last is 0.
    fn coordinates(self) -> [f64; 3];
}

impl<S: Copy + Into<f64>> Point for [S; 2] {
    fn coordinates(self) -> [f64; 3] {
        [self[0].into(), self[1].into(), 0.0]
    }
}

impl<S: Copy + Into<f64>> Point for [S; 3] {
    fn coordinates(self) -> [f64; 3] {
        self.map(Into::into)
    }
}

macro_rules! points {
    ($($vector:ty),*) => {$(
        impl Point for $vector {
            fn coordinates(self) -> [f64; 3] {
                self.to_array().coordinates()
            }
        }
    )*};
}

points!(Vec2, Vec3, DVec2, DVec3);
