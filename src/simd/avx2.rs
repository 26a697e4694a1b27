//! Eight lanes.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::traits::operators;
use super::{Baseline, Doubles, Lanes, Pair, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Avx2(__m256);

/// Intrinsics of a tier above the baseline.
macro_rules! detected {
    ($intrinsics:expr) => {
        // SAFETY: only `with_lanes!` names these types, and it checks the processor first.
        unsafe { $intrinsics }
    };
}
pub(super) use detected;

/// Transposes each 128-bit part of four vectors, given the intrinsics of their width.
macro_rules! transpose_quads {
    ($rows:expr, $low:ident, $high:ident, $shuffle:ident) => {{
        let [a, b, c, d] = $rows;
        let ab_low = $low(a, b);
        let ab_high = $high(a, b);
        let cd_low = $low(c, d);
        let cd_high = $high(c, d);
        [
            $shuffle::<0x44>(ab_low, cd_low),
            $shuffle::<0xee>(ab_low, cd_low),
            $shuffle::<0x44>(ab_high, cd_high),
            $shuffle::<0xee>(ab_high, cd_high),
        ]
    }};
}
pub(super) use transpose_quads;

/// The compiler would merge this with the next shuffle into one that takes AMD's processors twice as long.
#[target_feature(enable = "avx")]
#[inline]
fn swapped(mut halves: __m256) -> __m256 {
    // SAFETY: it only moves a register's halves.
    unsafe {
        std::arch::asm!("vperm2f128 {0}, {0}, {0}, 1", inout(ymm_reg) halves, options(pure, nomem, nostack, preserves_flags))
    };
    halves
}

impl Avx2 {
    #[inline(always)]
    fn bits(self) -> __m256i {
        cast(self.0)
    }

    #[inline(always)]
    fn transposed(rows: [__m256; 4]) -> [__m256; 4] {
        detected!(transpose_quads!(rows, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps))
    }
}

operators!([] Avx2, |a, b| {
    Add add => Self(detected!(_mm256_add_ps(a.0, b.0))),
    Sub sub => Self(detected!(_mm256_sub_ps(a.0, b.0))),
    Mul mul => Self(detected!(_mm256_mul_ps(a.0, b.0))),
    Div div => Self(detected!(_mm256_div_ps(a.0, b.0))),
    BitAnd bitand => Self(detected!(_mm256_and_ps(a.0, b.0))),
    BitOr bitor => Self(detected!(_mm256_or_ps(a.0, b.0))),
    BitXor bitxor => Self(detected!(_mm256_xor_ps(a.0, b.0))),
});

impl Vector for Avx2 {
    const LANES: usize = 8;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(detected!(_mm256_set1_ps(value)))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(detected!(_mm256_sqrt_ps(self.0)))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(detected!(_mm256_min_ps(self.0, other.0)))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(detected!(_mm256_max_ps(self.0, other.0)))
    }
    #[inline(always)]
    fn rough_mul_add(self, factor: Self, addend: Self) -> Self {
        Self(detected!(_mm256_fmadd_ps(self.0, factor.0, addend.0)))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self {
        Self(detected!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        Self(detected!(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)))
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        Self(detected!(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)))
    }
    #[inline(always)]
    fn equal_bits(self, other: Self) -> Self {
        Self(cast(detected!(_mm256_cmpeq_epi32(self.bits(), other.bits()))))
    }
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self(detected!(_mm256_blendv_ps(no.0, yes.0, self.0)))
    }
    #[inline(always)]
    fn bitmask(self) -> u32 {
        detected!(_mm256_movemask_ps(self.0)) as u32
    }
}

impl Pair for Avx2 {
    type Quad = Baseline;

    #[inline(always)]
    fn new(first: Baseline, second: Baseline) -> Self {
        Self(detected!(_mm256_set_m128(cast(second.0), cast(first.0))))
    }
    #[inline(always)]
    fn own<const ORDER: i32>(self) -> Self {
        Self(detected!(_mm256_permute_ps::<ORDER>(self.0)))
    }
    #[inline(always)]
    fn store_sorted(self, values: Self, _: u32, to_keys: &mut [u32; 8], to_values: &mut [u32; 8]) {
        // A bitonic network. In each step, the lanes of the mask take the lesser of a pair.
        let mut keys = self.bits();
        macro_rules! step {
            ($partners:expr, $lesser:literal) => {
                keys = detected!(_mm256_blend_epi32::<$lesser>(
                    _mm256_max_epu32(keys, $partners),
                    _mm256_min_epu32(keys, $partners)
                ))
            };
        }
        step!(_mm256_shuffle_epi32::<0xb1>(keys), 0xaa);
        step!(_mm256_shuffle_epi32::<0x1b>(keys), 0xcc);
        step!(_mm256_shuffle_epi32::<0xb1>(keys), 0xaa);
        let reversed = detected!(_mm256_shuffle_epi32::<0x1b>(cast(swapped(cast(keys)))));
        step!(reversed, 0xf0);
        step!(_mm256_shuffle_epi32::<0x4e>(keys), 0xcc);
        step!(_mm256_shuffle_epi32::<0xb1>(keys), 0xaa);
        (*to_keys, *to_values) = (cast(keys), cast(detected!(_mm256_permutevar8x32_epi32(values.bits(), keys))));
    }
    #[inline(always)]
    fn other_w(self) -> Self {
        Self(detected!(swapped(self.0))).own_w()
    }
}

impl Lanes for Avx2 {
    type Quad = Baseline;
    type Pair = Self;
    type Doubles = Avx2Doubles;

    #[inline(always)]
    fn from_items(mut item: impl FnMut(usize) -> Baseline) -> [Self; 4] {
        macro_rules! row {
            ($lane:literal) => {{
                let low = item($lane);
                let high = item($lane + 4);
                detected!(_mm256_set_m128(cast(high.0), cast(low.0)))
            }};
        }
        let [x, y, z, w] = Self::transposed([row!(0), row!(1), row!(2), row!(3)]);
        [Self(x), Self(y), Self(z), Self(w)]
    }
    #[inline(always)]
    fn to_items([x, y, z, w]: [Self; 4], mut item: impl FnMut(usize, Baseline)) {
        let rows = Self::transposed([x.0, y.0, z.0, w.0]);
        macro_rules! items {
            ($($lane:literal)+) => {$(
                item($lane, Baseline(cast(detected!(_mm256_extractf128_ps::<{ $lane / 4 }>(rows[$lane % 4])))));
            )+};
        }
        items!(0 1 2 3 4 5 6 7);
    }
    #[inline(always)]
    unsafe fn read_item<const N: usize>(address: *const u8) -> Baseline {
        // SAFETY: the caller vouches for `N` floats, and the mask keeps the load off the rest.
        unsafe {
            match N {
                3 => Baseline(cast(_mm_maskload_ps(address.cast(), _mm_setr_epi32(-1, -1, -1, 0)))),
                _ => Baseline::read_item::<N>(address),
            }
        }
    }
    #[inline(always)]
    fn store_low_bytes(self, bytes: &mut [u8]) {
        let low = detected!({
            let shorts =
                _mm_packs_epi32(_mm256_castsi256_si128(self.bits()), _mm256_extracti128_si256::<1>(self.bits()));
            _mm_cvtsi128_si64(_mm_packs_epi16(shorts, shorts))
        });
        bytes[..8].copy_from_slice(&low.to_le_bytes());
    }
    #[inline(always)]
    fn multiply_bits(self, factor: u32) -> Self {
        Self(cast(detected!(_mm256_mullo_epi32(self.bits(), _mm256_set1_epi32(factor as i32)))))
    }
    #[inline(always)]
    fn high_half_bits(self) -> Self {
        Self(cast(detected!(_mm256_srli_epi32::<16>(self.bits()))))
    }
    #[inline(always)]
    fn truncated_bits(self, scale: f64, offset: f64) -> Self {
        macro_rules! half {
            ($half:literal) => {{
                let scaled =
                    _mm256_mul_pd(_mm256_cvtps_pd(_mm256_extractf128_ps::<$half>(self.0)), _mm256_set1_pd(scale));
                _mm256_cvttpd_epi32(_mm256_add_pd(scaled, _mm256_set1_pd(offset)))
            }};
        }
        Self(cast(detected!(_mm256_set_m128i(half!(1), half!(0)))))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Avx2Doubles(__m256d);

operators!([] Avx2Doubles, |a, b| {
    Add add => Self(detected!(_mm256_add_pd(a.0, b.0))),
    Sub sub => Self(detected!(_mm256_sub_pd(a.0, b.0))),
    Mul mul => Self(detected!(_mm256_mul_pd(a.0, b.0))),
});

impl Doubles for Avx2Doubles {
    #[inline(always)]
    fn new(components: [f64; 4]) -> Self {
        Self(cast(components))
    }
    #[inline(always)]
    fn to_array(self) -> [f64; 4] {
        cast(self.0)
    }
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self(detected!(_mm256_set1_pd(value)))
    }
    #[inline(always)]
    fn less_bits(self, other: Self) -> u32 {
        detected!(_mm256_movemask_pd(_mm256_cmp_pd::<_CMP_LT_OQ>(self.0, other.0))) as u32
    }
    #[inline(always)]
    fn widened(components: [f32; 4]) -> Self {
        Self(detected!(_mm256_cvtps_pd(cast(components))))
    }
    #[inline(always)]
    fn rotated(self) -> Self {
        Self(detected!(_mm256_permute4x64_pd::<0b11_00_10_01>(self.0)))
    }
    #[inline(always)]
    fn narrowed(self) -> [f32; 4] {
        cast(detected!(_mm256_cvtpd_ps(self.0)))
    }
}
