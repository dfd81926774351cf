//! A SIMD vector, of whatever width the machine has, as a word of the circuit.

use crate::circuit::{Sum, Word};
use fearless_simd::prelude::*;
use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd>(pub S::u64s);

impl<S: Simd> Word for Vector<S> {
    #[inline(always)]
    fn add(a: Self, b: Self, c: Self) -> Sum<Self> {
        // The compiler fuses other gates by itself, but not these two, which share a part.
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let (8, Some(avx512)) = (S::u64s::LEN, a.0.token().level().as_avx512()) {
            let [ones, twos] = add_avx512(avx512, a.0.as_slice(), b.0.as_slice(), c.0.as_slice());
            let (ones, twos) =
                (S::u64s::from_slice(a.0.token(), &ones), S::u64s::from_slice(a.0.token(), &twos));
            return Sum { ones: Self(ones), twos: Self(twos) };
        }
        Sum::of(a, b, c)
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fearless_simd::kernel!(
    #[inline(always)]
    fn add_avx512(simd: Avx512, a: &[u64], b: &[u64], c: &[u64]) -> [[u64; 8]; 2] {
        use fearless_simd::u64x8;
        #[cfg(target_arch = "x86")]
        use std::arch::x86::_mm512_ternarylogic_epi64 as gate;
        #[cfg(target_arch = "x86_64")]
        use std::arch::x86_64::_mm512_ternarylogic_epi64 as gate;
        // Truth tables: bit `n` is the output for the inputs whose binary digits spell `n`.
        const ODD: i32 = 0b1001_0110;
        const MAJORITY: i32 = 0b1110_1000;
        let a = u64x8::from_slice(simd, a).into();
        let b = u64x8::from_slice(simd, b).into();
        let c = u64x8::from_slice(simd, c).into();
        [
            *u64x8::simd_from(simd, gate::<ODD>(a, b, c)),
            *u64x8::simd_from(simd, gate::<MAJORITY>(a, b, c)),
        ]
    }
);

impl<S: Simd> Not for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! gates {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

gates!(BitAnd bitand, BitOr bitor, BitXor bitxor);
