//! Fitting a grid to its points, from a sample of them.

use glam::{DVec3, I64Vec3};

/// Fewer points than this are quickest to search in one bucket.
const FEW: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The side of a square.
    pub size: f64,
    per_size: f64,
    /// How many squares there are along each axis, before the grid wraps round.
    pub sides: [usize; 3],
}

impl Shape {
    /// Its squares are tiny, so that every move counts as wear.
    pub const ONE_BUCKET: Self = Self { size: 1e-9, per_size: 1e9, sides: [1; 3] };

    /// Squares that hold about two points where most points are, and no more squares than points.
    pub fn fit(points: &[DVec3]) -> Self {
        if points.len() < FEW {
            return Self::ONE_BUCKET;
        }
        let sample = |count: usize| points.iter().step_by(points.len().div_ceil(count));
        let mut gaps: Vec<f64> =
            sample(9).filter_map(|&point| fourth_nearest(points, point)).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        let Some(size) = gaps.get(gaps.len() / 2).map(|gap| gap * 1.25) else {
            return Self::ONE_BUCKET;
        };

        let mut sides = [0, 1, 2].map(|axis| {
            let mut along: Vec<f64> = sample(256).map(|point| point[axis]).collect();
            along.sort_unstable_by(f64::total_cmp);
            // A few strays, far above a flat world for one, must not stretch it.
            let strays = along.len() / 50;
            let extent = along[along.len() - 1 - strays] - along[strays];
            (extent * 1.1 / size).min(points.len() as f64) as usize
        });
        // Odd sides keep camps that are a round distance apart from landing on one another.
        while sides.iter().map(|&side| (side | 1) as f64).product::<f64>() > points.len() as f64 {
            let longest = sides.iter_mut().max().expect("there are three");
            *longest = *longest * 3 / 4;
        }
        Self { size, per_size: size.recip(), sides: sides.map(|side| side | 1) }
    }

    pub fn resembles(&self, other: &Self) -> bool {
        let close = |a: f64, b: f64| a < b * 1.7 && b < a * 1.7;
        close(self.size, other.size)
            && self.sides.iter().zip(other.sides).all(|(&a, b)| close(a as f64, b as f64))
    }

    #[inline]
    pub fn square(&self, point: DVec3) -> I64Vec3 {
        // Truncating makes the squares round 0 larger, which is harmless and cheaper than `floor`.
        (point * self.per_size).as_i64vec3()
    }

    #[inline]
    pub fn wrap(&self, square: I64Vec3) -> [usize; 3] {
        [0, 1, 2].map(|axis| {
            let (at, side) = (square[axis], self.sides[axis] as i64);
            // Dividing is slow, and most points need none.
            let near = if at < 0 { at + side } else { at };
            (if (0..side).contains(&near) { near } else { at.rem_euclid(side) }) as usize
        })
    }

    #[inline]
    pub fn bucket(&self, point: DVec3) -> usize {
        let [x, y, z] = self.wrap(self.square(point));
        (z * self.sides[1] + y) * self.sides[0] + x
    }
}

/// The distance to the fourth nearest of the points that are somewhere else.
fn fourth_nearest(points: &[DVec3], from: DVec3) -> Option<f64> {
    let mut least = [f64::INFINITY; 4];
    for distance in points.iter().map(|point| point.distance_squared(from)) {
        if distance < least[3] && distance > 0.0 {
            least[3] = distance;
            least.sort_unstable_by(f64::total_cmp);
        }
    }
    least[3].is_finite().then(|| least[3].sqrt())
}
