//! Random streams for functions.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{SeedableRng, TryRng};
use std::convert::Infallible;

/// A random stream, from [`Cell::rng`](crate::Cell::rng) or
/// [`Cell::stable_rng`](crate::Cell::stable_rng). Draw from it with the methods of
/// [`rand::RngExt`], which is in the prelude. Its bits are the same on every platform.
///
/// ```
/// # use gai_core::prelude::*;
/// fn should_bark(dog: &Cell) -> bool {
///     dog.rng().random_bool(0.1)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    #[inline]
    pub(super) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}

impl TryRng for Random {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}
