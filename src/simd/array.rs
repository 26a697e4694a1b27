//! A wider vector made of narrower ones, for tiers that lack it.

use super::traits::operators;
use super::{Pair, Quad, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Array<V, const N: usize>(pub [V; N]);

/// An `Array` whose part `$i` is `$part`.
macro_rules! parts {
    ($like:expr, $i:ident => $part:expr) => {{
        let mut result = $like;
        for $i in 0..N {
            result.0[$i] = $part;
        }
        result
    }};
}

operators!([V: Vector, const N: usize] Array<V, N>, |a, b| {
    Add add => parts!(a, i => a.0[i] + b.0[i]),
    Sub sub => parts!(a, i => a.0[i] - b.0[i]),
    Mul mul => parts!(a, i => a.0[i] * b.0[i]),
    Div div => parts!(a, i => a.0[i] / b.0[i]),
    BitAnd bitand => parts!(a, i => a.0[i] & b.0[i]),
    BitOr bitor => parts!(a, i => a.0[i] | b.0[i]),
    BitXor bitxor => parts!(a, i => a.0[i] ^ b.0[i]),
});

impl<V: Vector, const N: usize> Vector for Array<V, N> {
    const LANES: usize = V::LANES * N;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([V::splat(value); N])
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        parts!(self, i => self.0[i].sqrt())
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        parts!(self, i => self.0[i].min(other.0[i]))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        parts!(self, i => self.0[i].max(other.0[i]))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self {
        parts!(self, i => self.0[i].less(other.0[i]))
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        parts!(self, i => self.0[i].equal(other.0[i]))
    }
    #[inline(always)]
    fn equal_bits(self, other: Self) -> Self {
        parts!(self, i => self.0[i].equal_bits(other.0[i]))
    }
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        parts!(self, i => self.0[i].select(yes.0[i], no.0[i]))
    }
    #[inline(always)]
    fn bitmask(self) -> u32 {
        (0..N).fold(0, |mask, i| mask | self.0[i].bitmask() << (i * V::LANES))
    }
}

impl<Q: Quad> Pair for Array<Q, 2> {
    type Quad = Q;

    #[inline(always)]
    fn new(first: Q, second: Q) -> Self {
        Self([first, second])
    }
    #[inline(always)]
    fn own<const ORDER: i32>(self) -> Self {
        let order = super::each(|at| (ORDER >> (2 * at) & 3) as usize);
        Self([self.0[0].shuffled(order), self.0[1].shuffled(order)])
    }
    #[inline(always)]
    fn other_w(self) -> Self {
        Self([self.0[1], self.0[0]]).own_w()
    }
}
