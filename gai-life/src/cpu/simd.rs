//! Choosing an instruction set at run time.

use fearless_simd::Level;
use std::fmt;

/// A set of SIMD instructions that this machine has. The default is the widest.
#[derive(Clone, Copy)]
pub struct Simd(pub(super) Level);

impl Simd {
    /// Every set that this machine has, the widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_avx512().map(Level::Avx512),
            best.as_avx2().map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_sse2().map(Level::Sse2).or(Some(best)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }
}

impl Default for Simd {
    fn default() -> Self {
        Self(Level::new())
    }
}

/// Its name, such as `Avx2`.
impl fmt::Debug for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(format!("{:?}", self.0).split('(').next().unwrap_or_default())
    }
}
