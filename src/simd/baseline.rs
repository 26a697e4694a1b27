//! Four lanes through `wide`: SSE2, NEON or SIMD128. The wider tiers use it for single items.

use bytemuck::cast;
use wide::{f32x4, u32x4};

use super::array::Array;
use super::traits::operators;
use super::{Lanes, Quad, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Baseline(pub(super) f32x4);

impl Baseline {
    #[inline(always)]
    fn bits(self) -> u32x4 {
        cast(self.0)
    }
}

operators!([] Baseline, |a, b| {
    Add add => Self(a.0 + b.0),
    Sub sub => Self(a.0 - b.0),
    Mul mul => Self(a.0 * b.0),
    Div div => Self(a.0 / b.0),
    BitAnd bitand => Self(a.0 & b.0),
    BitOr bitor => Self(a.0 | b.0),
    BitXor bitxor => Self(a.0 ^ b.0),
});

impl Vector for Baseline {
    const LANES: usize = 4;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(f32x4::splat(value))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.fast_min(other.0))
    }
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.fast_max(other.0))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self {
        Self(self.0.simd_lt(other.0))
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        Self(self.0.simd_eq(other.0))
    }
    #[inline(always)]
    fn equal_bits(self, other: Self) -> Self {
        Self(cast(self.bits().simd_eq(other.bits())))
    }
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self(self.0.select(yes.0, no.0))
    }
    #[inline(always)]
    fn bitmask(self) -> u32 {
        self.0.to_bitmask()
    }
}

impl Quad for Baseline {
    #[inline(always)]
    fn new(components: [f32; 4]) -> Self {
        Self(f32x4::from_array(components))
    }
    #[inline(always)]
    fn to_array(self) -> [f32; 4] {
        self.0.to_array()
    }
}

impl Baseline {
    #[inline(always)]
    fn transposed([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let [a, b, c, d] = f32x4::transpose([a.0, b.0, c.0, d.0]);
        [Self(a), Self(b), Self(c), Self(d)]
    }
}

impl Lanes for Baseline {
    type Quad = Self;
    type Pair = Array<Self, 2>;
    type Doubles = super::doubles::PlainDoubles;

    #[inline(always)]
    fn from_items(mut item: impl FnMut(usize) -> Self) -> [Self; 4] {
        Self::transposed([item(0), item(1), item(2), item(3)])
    }
    #[inline(always)]
    fn to_items(components: [Self; 4], mut item: impl FnMut(usize, Self)) {
        let [a, b, c, d] = Self::transposed(components);
        item(0, a);
        item(1, b);
        item(2, c);
        item(3, d);
    }
    #[inline(always)]
    fn store_low_bytes(self, bytes: &mut [u8]) {
        let shorts = wide::i16x8::from_i32x8_saturate(cast([self.0; 2]));
        bytes[..4].copy_from_slice(&wide::u8x16::narrow_i16x8(shorts, shorts).to_array()[..4]);
    }
    #[inline(always)]
    fn multiply_bits(self, factor: u32) -> Self {
        Self(cast(self.bits() * u32x4::splat(factor)))
    }
    #[inline(always)]
    fn high_half_bits(self) -> Self {
        Self(cast(self.bits() >> 16u32))
    }
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn truncated_bits(self, scale: f64, offset: f64) -> Self {
        use std::arch::x86_64::*;
        // SAFETY: every x86-64 processor has SSE2.
        unsafe {
            let [low, high] = [cast(self.0), _mm_movehl_ps(cast(self.0), cast(self.0))].map(|floats| {
                _mm_cvttpd_epi32(_mm_add_pd(_mm_mul_pd(_mm_cvtps_pd(floats), _mm_set1_pd(scale)), _mm_set1_pd(offset)))
            });
            Self(cast(_mm_unpacklo_epi64(low, high)))
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    fn truncated_bits(self, scale: f64, offset: f64) -> Self {
        Self::new(super::each(|lane| super::Scalar(self.to_array()[lane]).truncated_bits(scale, offset).0))
    }
}
