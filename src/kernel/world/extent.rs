//! One box, and moving it in and out of a node's lanes.

use crate::kernel::bvh::{WIDTH, WideNode};
use crate::simd::{Baseline, Lanes, Quad, Vector, each};

/// Eight boxes, as a node has them.
pub(super) type Planes = [[[f32; WIDTH]; 2]; 3];

/// A box with finite corners, or [`Extent::empty`].
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: Baseline,
    pub max: Baseline,
}

impl Extent {
    #[inline(always)]
    pub(super) fn empty() -> Self {
        Self { min: Baseline::splat(f32::INFINITY), max: Baseline::splat(f32::NEG_INFINITY) }
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.max.less(self.min).bitmask() & 7 != 0
    }

    #[inline(always)]
    pub(super) fn equals(self, other: Self) -> bool {
        (self.min.equal(other.min) & self.max.equal(other.max)).bitmask() & 7 == 7
    }

    #[inline(always)]
    pub(super) fn joined(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Half of its surface.
    #[inline(always)]
    pub(super) fn area(self) -> f32 {
        let [x, y, z, _] = (self.max - self.min).to_array();
        x * y + (x + y) * z
    }

    #[inline(always)]
    pub(super) fn longest_side(self) -> f32 {
        greatest_of(self.max - self.min)
    }

    /// The furthest that one of its faces is from the other box's.
    #[inline(always)]
    pub(super) fn distance(self, other: Self) -> f32 {
        greatest_of((self.min - other.min).abs().max((self.max - other.max).abs()))
    }

    #[inline(always)]
    pub(super) fn of_lane(node: &WideNode, lane: usize) -> Self {
        let corner = |end: usize| Baseline::new(each(|axis| node.planes[axis % 3][end][lane % WIDTH]));
        Self { min: corner(0), max: corner(1) }
    }

    #[inline(always)]
    pub(super) fn put(self, node: &mut WideNode, lane: usize) {
        for (end, corner) in [self.min.to_array(), self.max.to_array()].into_iter().enumerate() {
            (0..3).for_each(|axis| node.planes[axis][end][lane % WIDTH] = corner[axis]);
        }
    }

    #[inline(always)]
    pub(super) fn around(planes: &Planes) -> Self {
        Self { min: folded(planes, 0, Baseline::min), max: folded(planes, 1, Baseline::max) }
    }
}

#[inline(always)]
fn greatest_of(sides: Baseline) -> f32 {
    sides.max(sides.shuffled([1, 2, 0, 3])).max(sides.shuffled([2, 0, 1, 3])).to_array()[0]
}

#[inline(always)]
fn folded(planes: &Planes, end: usize, join: impl Fn(Baseline, Baseline) -> Baseline) -> Baseline {
    let [a, b, c, d] = Baseline::from_items(
        #[inline(always)]
        |axis| join(Baseline::load(&planes[axis % 3][end]), Baseline::load(&planes[axis % 3][end][4..])),
    );
    join(join(a, b), join(c, d))
}
