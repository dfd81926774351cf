//! Squares of space, under which a function's searches are remembered.
//!
//! A search is filed under the few squares of its own scale that it touches. A cell that moves then
//! looks up one square at each scale in use, to find the searches that it may have disturbed.

use super::reach;
use crate::hash;
use glam::{DVec3, I64Vec3};

/// A square of side `2^scale`. Two squares may share a hash, which only wakes too many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Region {
    pub scale: i16,
    hash: u64,
}

/// One square of this scale holds every point that an index can.
const EVERYWHERE: i16 = 140;

impl Region {
    pub fn at(scale: i16, point: DVec3) -> Self {
        Self::new(scale, square(scale, point))
    }

    /// The squares that a ball touches.
    pub(super) fn touching(centre: DVec3, radius: f64) -> impl Iterator<Item = Self> {
        let reach = reach(centre, radius.min(f64::from(f32::MAX) * 4.0));
        // Squares wider than the ball's box, so that it touches at most two along an axis.
        let scale = (libm::ilogb(reach.max_element()) + 2).clamp(-30, EVERYWHERE.into()) as i16;
        let (low, high) = (square(scale, centre - reach), square(scale, centre + reach));
        (low.z..=high.z).flat_map(move |z| {
            (low.y..=high.y).flat_map(move |y| {
                (low.x..=high.x).map(move |x| Self::new(scale, I64Vec3::new(x, y, z)))
            })
        })
    }

    fn new(scale: i16, square: I64Vec3) -> Self {
        Self {
            scale,
            hash: square.to_array().into_iter().fold(0, |hash, at| hash::mix(hash, at as u64)),
        }
    }
}

/// Squares are centred on 0, so a flat world's searches touch one layer of them.
fn square(scale: i16, point: DVec3) -> I64Vec3 {
    (point * libm::scalbn(1.0, -i32::from(scale)) + 0.5).floor().as_i64vec3()
}
