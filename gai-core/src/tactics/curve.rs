//! Response curves, which turn a fact into a score.

use serde::{Deserialize, Serialize};

/// How a score goes from 0 to 1 as a fact goes from one end of a range to the other. A curve is a
/// [`Value`](crate::Value), so it can be tuned through a global. It gives the same bits on every
/// platform.
///
/// ```
/// # use gai_core::prelude::*;
/// let (health, distance) = (20.0, 5.0);
/// let hurt = Curve::Linear.score(health, 100.0, 0.0);
/// let close = Curve::Power(2.0).score(distance, 10.0, 0.0);
/// assert_eq!(hurt * close, 0.8 * 0.25);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Curve {
    /// Evenly.
    #[default]
    Linear,
    /// Slowly at first with an exponent above 1, and quickly at first with one below.
    Power(f32),
    /// An S with flat ends: smoothstep.
    Smooth,
    /// An S of this steepness, stretched to end at 0 and 1. About 10 is usual.
    Logistic(f32),
    /// 0 until the far end, and 1 from there.
    Step,
    /// 0 at both ends and 1 in the middle, for a preferred distance.
    Bell,
}

impl Curve {
    /// The score of `fact`, which counts as the nearer end if it is outside the range. To score
    /// low facts highly, give a `from` above `to`. NaN gives 0.
    pub fn score(self, fact: f32, from: f32, to: f32) -> f32 {
        let x = if fact == to { 1.0 } else { ((fact - from) / (to - from)).clamp(0.0, 1.0) };
        let score = match self {
            _ if x.is_nan() => 0.0,
            Self::Linear => x,
            Self::Power(exponent) => libm::powf(x, exponent),
            Self::Smooth => smooth(x),
            Self::Logistic(0.0) => x,
            Self::Logistic(steepness) => {
                let s = |x: f32| libm::tanhf(steepness * (x - 0.5) / 2.0);
                0.5 + s(x) / s(1.0) / 2.0
            }
            Self::Step => x.floor(),
            Self::Bell => smooth(1.0 - (2.0 * x - 1.0).abs()),
        };
        if score > 0.0 { score.min(1.0) } else { 0.0 }
    }
}

fn smooth(x: f32) -> f32 {
    x * x * (3.0 - 2.0 * x)
}
