//! Four f64, for the geometry that f32 would get wrong.

use std::ops::{Add, Mul, Sub};

use super::each;
use super::traits::operators;

pub(crate) trait Doubles: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn new(components: [f64; 4]) -> Self;
    fn to_array(self) -> [f64; 4];
    fn splat(value: f64) -> Self;
    /// One bit for each component that is less than its counterpart.
    fn less_bits(self, other: Self) -> u32;
    fn narrowed(self) -> [f32; 4];

    #[inline(always)]
    fn widened(components: [f32; 4]) -> Self {
        Self::new(each(|at| components[at].into()))
    }

    /// Each of the first three components replaced by the next of them.
    #[inline(always)]
    fn rotated(self) -> Self {
        let [x, y, z, w] = self.to_array();
        Self::new([y, z, x, w])
    }

    #[inline(always)]
    fn sum_of_three(self) -> f64 {
        let [x, y, z, _] = self.to_array();
        x + y + z
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PlainDoubles([f64; 4]);

operators!([] PlainDoubles, |a, b| {
    Add add => Self(each(|at| a.0[at] + b.0[at])),
    Sub sub => Self(each(|at| a.0[at] - b.0[at])),
    Mul mul => Self(each(|at| a.0[at] * b.0[at])),
});

impl Doubles for PlainDoubles {
    #[inline(always)]
    fn new(components: [f64; 4]) -> Self {
        Self(components)
    }
    #[inline(always)]
    fn to_array(self) -> [f64; 4] {
        self.0
    }
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([value; 4])
    }
    #[inline(always)]
    fn less_bits(self, other: Self) -> u32 {
        (0..4).fold(0, |bits, at| bits | u32::from(self.0[at] < other.0[at]) << at)
    }
    #[inline(always)]
    fn narrowed(self) -> [f32; 4] {
        each(|at| self.0[at] as f32)
    }
}
