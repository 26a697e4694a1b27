//! The tier of one lane, in plain Rust: the reference for the others.

use super::array::Array;
use super::traits::operators;
use super::{Lanes, Quad, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Scalar(pub f32);

impl Scalar {
    #[inline(always)]
    fn mask(set: bool) -> Self {
        Self::splat_bits(if set { !0 } else { 0 })
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0.to_bits()
    }
}

operators!([] Scalar, |a, b| {
    Add add => Self(a.0 + b.0),
    Sub sub => Self(a.0 - b.0),
    Mul mul => Self(a.0 * b.0),
    Div div => Self(a.0 / b.0),
    BitAnd bitand => Self::splat_bits(a.bits() & b.bits()),
    BitOr bitor => Self::splat_bits(a.bits() | b.bits()),
    BitXor bitxor => Self::splat_bits(a.bits() ^ b.bits()),
});

impl Vector for Scalar {
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(value)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self {
        Self::mask(self.0 < other.0)
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        Self::mask(self.0 == other.0)
    }
    #[inline(always)]
    fn equal_bits(self, other: Self) -> Self {
        Self::mask(self.bits() == other.bits())
    }
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        if self.bits() != 0 { yes } else { no }
    }
    #[inline(always)]
    fn bitmask(self) -> u32 {
        self.bits() >> 31
    }
}

impl Quad for Array<Scalar, 4> {
    #[inline(always)]
    fn new([x, y, z, w]: [f32; 4]) -> Self {
        Self([Scalar(x), Scalar(y), Scalar(z), Scalar(w)])
    }
    #[inline(always)]
    fn to_array(self) -> [f32; 4] {
        let [x, y, z, w] = self.0;
        [x.0, y.0, z.0, w.0]
    }
}

impl Lanes for Scalar {
    type Quad = Array<Scalar, 4>;
    type Pair = Array<Self::Quad, 2>;
    type Doubles = super::doubles::PlainDoubles;

    #[inline(always)]
    fn from_items(mut item: impl FnMut(usize) -> Self::Quad) -> [Self; 4] {
        item(0).0
    }
    #[inline(always)]
    fn to_items(components: [Self; 4], mut item: impl FnMut(usize, Self::Quad)) {
        item(0, Array(components));
    }
    #[inline(always)]
    fn multiply_bits(self, factor: u32) -> Self {
        Self::splat_bits(self.bits().wrapping_mul(factor))
    }
    #[inline(always)]
    fn high_half_bits(self) -> Self {
        Self::splat_bits(self.bits() >> 16)
    }
    #[inline(always)]
    fn truncated_bits(self, scale: f64, offset: f64) -> Self {
        let value = f64::from(self.0) * scale + offset;
        Self::splat_bits(if value.abs() < -f64::from(i32::MIN) { value as i32 } else { i32::MIN } as u32)
    }
}
