//! Hashes that are the same at compile time, at run time and on every platform.

/// FNV-1a, then [`mix`], so that the low bits alone pick a slot well.
pub(crate) const fn name(name: &str) -> u64 {
    let bytes = name.as_bytes();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut i = 0;
    while i < bytes.len() {
        hash = (hash ^ bytes[i] as u64).wrapping_mul(0x0100_0000_01b3);
        i += 1;
    }
    mix(hash, 0)
}

/// Folds `more` into `hash` with the SplitMix64 finalizer.
#[inline]
pub(crate) const fn mix(hash: u64, more: u64) -> u64 {
    let mut z = (hash ^ more).wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}
