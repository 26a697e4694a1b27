//! Sixteen lanes.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::avx2::{Avx2Doubles, detected, transpose_quads};
use super::traits::operators;
use super::{Avx2, Baseline, Lanes, MAX_LANES, Vector, each};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Avx512(__m512);

impl Avx512 {
    #[inline(always)]
    fn bits(self) -> __m512i {
        detected!(_mm512_castps_si512(self.0))
    }

    #[inline(always)]
    fn from_bits(bits: __m512i) -> Self {
        Self(detected!(_mm512_castsi512_ps(bits)))
    }

    #[inline(always)]
    fn from_mask(mask: __mmask16) -> Self {
        Self::from_bits(detected!(_mm512_movm_epi32(mask)))
    }

    #[inline(always)]
    fn transposed(rows: [__m512; 4]) -> [__m512; 4] {
        detected!(transpose_quads!(rows, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps))
    }
}

operators!([] Avx512, |a, b| {
    Add add => Self(detected!(_mm512_add_ps(a.0, b.0))),
    Sub sub => Self(detected!(_mm512_sub_ps(a.0, b.0))),
    Mul mul => Self(detected!(_mm512_mul_ps(a.0, b.0))),
    Div div => Self(detected!(_mm512_div_ps(a.0, b.0))),
    BitAnd bitand => Self(detected!(_mm512_and_ps(a.0, b.0))),
    BitOr bitor => Self(detected!(_mm512_or_ps(a.0, b.0))),
    BitXor bitxor => Self(detected!(_mm512_xor_ps(a.0, b.0))),
});

impl Vector for Avx512 {
    const LANES: usize = 16;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(detected!(_mm512_set1_ps(value)))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(detected!(_mm512_sqrt_ps(self.0)))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(detected!(_mm512_min_ps(self.0, other.0)))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(detected!(_mm512_max_ps(self.0, other.0)))
    }
    #[inline(always)]
    fn rough_mul_add(self, factor: Self, addend: Self) -> Self {
        Self(detected!(_mm512_fmadd_ps(self.0, factor.0, addend.0)))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self {
        Self::from_mask(detected!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0)))
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        Self::from_mask(detected!(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>(self.0, other.0)))
    }
    #[inline(always)]
    fn equal_bits(self, other: Self) -> Self {
        Self::from_mask(detected!(_mm512_cmpeq_epi32_mask(self.bits(), other.bits())))
    }
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Self(detected!(_mm512_mask_blend_ps(_mm512_movepi32_mask(self.bits()), no.0, yes.0)))
    }
    #[inline(always)]
    fn bitmask(self) -> u32 {
        detected!(_mm512_movepi32_mask(self.bits())).into()
    }
}

impl Lanes for Avx512 {
    type Quad = Baseline;
    type Pair = Avx2;
    type Doubles = Avx2Doubles;

    #[inline(always)]
    fn from_items(mut item: impl FnMut(usize) -> Baseline) -> [Self; 4] {
        macro_rules! row {
            ($lane:literal) => {{
                let [a, b, c, d]: [__m128; 4] =
                    cast([item($lane).0, item($lane + 4).0, item($lane + 8).0, item($lane + 12).0]);
                detected!(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(_mm256_set_m128(b, a)), _mm256_set_m128(d, c)))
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
                item($lane, Baseline(cast(detected!(_mm512_extractf32x4_ps::<{ $lane / 4 }>(rows[$lane % 4])))));
            )+};
        }
        items!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    #[inline(always)]
    fn from_matrices(matrices: &[[f32; 16]; MAX_LANES]) -> [[Self; 4]; 4] {
        // Transposing the columns as wholes first takes a quarter of the loads.
        let mut rows = [[Self::zero().0; 4]; 4];
        for lane in 0..4 {
            let [a, b, c, d]: [__m512; 4] =
                cast([matrices[lane], matrices[lane + 4], matrices[lane + 8], matrices[lane + 12]]);
            detected!({
                let ab_low = _mm512_shuffle_f32x4::<0x44>(a, b);
                let ab_high = _mm512_shuffle_f32x4::<0xee>(a, b);
                let cd_low = _mm512_shuffle_f32x4::<0x44>(c, d);
                let cd_high = _mm512_shuffle_f32x4::<0xee>(c, d);
                rows[0][lane] = _mm512_shuffle_f32x4::<0x88>(ab_low, cd_low);
                rows[1][lane] = _mm512_shuffle_f32x4::<0xdd>(ab_low, cd_low);
                rows[2][lane] = _mm512_shuffle_f32x4::<0x88>(ab_high, cd_high);
                rows[3][lane] = _mm512_shuffle_f32x4::<0xdd>(ab_high, cd_high);
            });
        }
        each(
            #[inline(always)]
            |column| {
                let [x, y, z, w] = Self::transposed(rows[column]);
                [Self(x), Self(y), Self(z), Self(w)]
            },
        )
    }
    #[inline(always)]
    unsafe fn read_item<const N: usize>(address: *const u8) -> Baseline {
        // SAFETY: the caller vouches for `N` floats, and the mask keeps the load off the rest.
        Baseline(cast(unsafe { _mm_maskz_loadu_ps((1 << N) - 1, address.cast()) }))
    }
    #[inline(always)]
    unsafe fn write_item<const N: usize>(address: *mut u8, item: Baseline) {
        // SAFETY: as for `read_item`.
        unsafe { _mm_mask_storeu_ps(address.cast(), (1 << N) - 1, cast(item.0)) }
    }
    #[inline(always)]
    fn store_low_bytes(self, bytes: &mut [u8]) {
        bytes[..16].copy_from_slice(&cast::<_, [u8; 16]>(detected!(_mm512_cvtepi32_epi8(cast(self.0)))));
    }
    #[inline(always)]
    fn multiply_bits(self, factor: u32) -> Self {
        Self::from_bits(detected!(_mm512_mullo_epi32(self.bits(), _mm512_set1_epi32(factor as i32))))
    }
    #[inline(always)]
    fn high_half_bits(self) -> Self {
        Self::from_bits(detected!(_mm512_srli_epi32::<16>(self.bits())))
    }
    #[inline(always)]
    fn truncated_bits(self, scale: f64, offset: f64) -> Self {
        macro_rules! half {
            ($half:literal) => {{
                let scaled =
                    _mm512_mul_pd(_mm512_cvtps_pd(_mm512_extractf32x8_ps::<$half>(self.0)), _mm512_set1_pd(scale));
                _mm512_cvttpd_epi32(_mm512_add_pd(scaled, _mm512_set1_pd(offset)))
            }};
        }
        Self::from_bits(detected!(_mm512_inserti32x8::<1>(_mm512_castsi256_si512(half!(0)), half!(1))))
    }
}
