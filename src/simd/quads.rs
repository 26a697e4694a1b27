//! A vector seen as whole items side by side, for work that is cheaper without a transpose.

use super::{Baseline, Lanes, Quad};

/// `LANES / 4` items of four components.
pub(crate) trait Quads: Lanes {
    /// From four vectors that hold whole 4 x 4 matrices end to end, a vector for each column, with a quad from each matrix.
    fn columns(matrices: [Self; 4]) -> [Self; 4];
    /// Each quad filled with one of its own components. `ORDER` is 0x55 times that component's number.
    fn spread<const ORDER: i32>(self) -> Self;
    /// The quads in turn.
    fn from_quads(quad: impl FnMut(usize) -> Self::Quad) -> Self;
    /// Transposes the first quads of the four vectors, the second quads, and so on.
    fn transposed_quads(rows: [Self; 4]) -> [Self; 4];
}

/// As [`with_lanes`](super::with_lanes), with the baseline in place of the scalar tier, which has no quads.
macro_rules! with_quads {
    ($tier:expr, $L:ident => $body:expr) => {
        match $tier {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Tier::Avx2 => $crate::simd::with_lanes!(@enter Avx2, $L, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Tier::Avx512 => $crate::simd::with_lanes!(@enter Avx512, $L, $body),
            _ => $crate::simd::with_lanes!(@enter Baseline, $L, $body),
        }
    };
}
pub(crate) use with_quads;

impl Quads for Baseline {
    #[inline(always)]
    fn columns(matrices: [Self; 4]) -> [Self; 4] {
        matrices
    }
    #[inline(always)]
    fn spread<const ORDER: i32>(self) -> Self {
        self.shuffled([ORDER as usize % 4; 4])
    }
    #[inline(always)]
    fn from_quads(mut quad: impl FnMut(usize) -> Self) -> Self {
        quad(0)
    }
    #[inline(always)]
    fn transposed_quads(rows: [Self; 4]) -> [Self; 4] {
        Self::from_items(
            #[inline(always)]
            |lane| rows[lane],
        )
    }
}

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::Quads;
    use crate::simd::avx2::{detected, transpose_quads};
    use crate::simd::{Avx2, Avx512, Baseline, Pair};

    impl Quads for Avx2 {
        #[inline(always)]
        fn columns(matrices: [Self; 4]) -> [Self; 4] {
            detected!({
                let [a, b, c, d] = transmute::<[Self; 4], [__m256; 4]>(matrices);
                transmute::<[__m256; 4], [Self; 4]>([
                    _mm256_permute2f128_ps::<0x20>(a, c),
                    _mm256_permute2f128_ps::<0x31>(a, c),
                    _mm256_permute2f128_ps::<0x20>(b, d),
                    _mm256_permute2f128_ps::<0x31>(b, d),
                ])
            })
        }
        #[inline(always)]
        fn spread<const ORDER: i32>(self) -> Self {
            self.own::<ORDER>()
        }
        #[inline(always)]
        fn from_quads(mut quad: impl FnMut(usize) -> Baseline) -> Self {
            Pair::new(quad(0), quad(1))
        }
        #[inline(always)]
        fn transposed_quads(rows: [Self; 4]) -> [Self; 4] {
            detected!({
                let rows = transmute::<[Self; 4], [__m256; 4]>(rows);
                transmute::<[__m256; 4], [Self; 4]>(transpose_quads!(
                    rows,
                    _mm256_unpacklo_ps,
                    _mm256_unpackhi_ps,
                    _mm256_shuffle_ps
                ))
            })
        }
    }

    impl Quads for Avx512 {
        #[inline(always)]
        fn columns(matrices: [Self; 4]) -> [Self; 4] {
            detected!({
                let [a, b, c, d] = transmute::<[Self; 4], [__m512; 4]>(matrices);
                let ab_low = _mm512_shuffle_f32x4::<0x44>(a, b);
                let ab_high = _mm512_shuffle_f32x4::<0xee>(a, b);
                let cd_low = _mm512_shuffle_f32x4::<0x44>(c, d);
                let cd_high = _mm512_shuffle_f32x4::<0xee>(c, d);
                transmute::<[__m512; 4], [Self; 4]>([
                    _mm512_shuffle_f32x4::<0x88>(ab_low, cd_low),
                    _mm512_shuffle_f32x4::<0xdd>(ab_low, cd_low),
                    _mm512_shuffle_f32x4::<0x88>(ab_high, cd_high),
                    _mm512_shuffle_f32x4::<0xdd>(ab_high, cd_high),
                ])
            })
        }
        #[inline(always)]
        fn spread<const ORDER: i32>(self) -> Self {
            detected!(transmute::<__m512, Self>(_mm512_permute_ps::<ORDER>(transmute::<Self, __m512>(self))))
        }
        #[inline(always)]
        fn from_quads(mut quad: impl FnMut(usize) -> Baseline) -> Self {
            let halves: [Avx2; 2] = [Pair::new(quad(0), quad(1)), Pair::new(quad(2), quad(3))];
            detected!({
                let [low, high] = transmute::<[Avx2; 2], [__m256; 2]>(halves);
                transmute::<__m512, Self>(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high))
            })
        }
        #[inline(always)]
        fn transposed_quads(rows: [Self; 4]) -> [Self; 4] {
            detected!({
                let rows = transmute::<[Self; 4], [__m512; 4]>(rows);
                transmute::<[__m512; 4], [Self; 4]>(transpose_quads!(
                    rows,
                    _mm512_unpacklo_ps,
                    _mm512_unpackhi_ps,
                    _mm512_shuffle_ps
                ))
            })
        }
    }
}
