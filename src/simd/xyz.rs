//! A 3D vector in each lane.

use std::ops::Mul;

use super::Vector;
use super::traits::operators;

#[derive(Clone, Copy)]
pub(crate) struct Xyz<V> {
    pub x: V,
    pub y: V,
    pub z: V,
}

operators!([V: Vector] Xyz<V>, |a, b| {
    Add add => Self { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z },
    Sub sub => Self { x: a.x - b.x, y: a.y - b.y, z: a.z - b.z },
});

impl<V: Vector> Mul<V> for Xyz<V> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: V) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<V: Vector> Xyz<V> {
    /// The first three of some components.
    #[inline(always)]
    pub(crate) fn of<const N: usize>(components: [V; N]) -> Self {
        Self { x: components[0], y: components[1], z: components[2] }
    }

    /// # Safety
    /// Each plane must have a vector of items from `first`.
    #[inline(always)]
    pub(crate) unsafe fn read([x, y, z]: [*mut f32; 3], first: usize) -> Self {
        // SAFETY: the caller vouches for the items.
        unsafe {
            Self { x: V::read(x.add(first).cast()), y: V::read(y.add(first).cast()), z: V::read(z.add(first).cast()) }
        }
    }

    /// # Safety
    /// As for [`read`](Self::read).
    #[inline(always)]
    pub(crate) unsafe fn write(self, [x, y, z]: [*mut f32; 3], first: usize) {
        // SAFETY: the caller vouches for the items.
        unsafe {
            self.x.write(x.add(first).cast());
            self.y.write(y.add(first).cast());
            self.z.write(z.add(first).cast());
        }
    }

    #[inline(always)]
    pub(crate) fn splat([x, y, z]: [f32; 3]) -> Self {
        Self { x: V::splat(x), y: V::splat(y), z: V::splat(z) }
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [V; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub(crate) fn with_w(self, w: V) -> [V; 4] {
        [self.x, self.y, self.z, w]
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> V {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// What is left after taking out the part along a unit `normal`.
    #[inline(always)]
    pub(crate) fn flattened(self, normal: Self) -> Self {
        self - normal * normal.dot(self)
    }

    /// Zero in the lanes where `mask` is not set.
    #[inline(always)]
    pub(crate) fn masked(self, mask: V) -> Self {
        Self { x: self.x & mask, y: self.y & mask, z: self.z & mask }
    }

    /// `other` in the lanes where `mask` is set.
    #[inline(always)]
    pub(crate) fn replaced(self, mask: V, other: Self) -> Self {
        Self { x: mask.select(other.x, self.x), y: mask.select(other.y, self.y), z: mask.select(other.z, self.z) }
    }

    #[inline(always)]
    pub(crate) fn equal(self, other: Self) -> V {
        self.x.equal(other.x) & self.y.equal(other.y) & self.z.equal(other.z)
    }

    #[inline(always)]
    pub(crate) fn is_zero(self) -> V {
        self.equal(Self::splat([0.0; 3]))
    }

    /// The direction of a vector of any finite length; zero for one that is zero or not finite.
    #[inline(always)]
    pub(crate) fn normalized(self) -> Self {
        self.made_unit::<false>()
    }

    /// As [`normalized`](Self::normalized) to rounding, with one division in place of three.
    #[inline(always)]
    pub(crate) fn direction(self) -> Self {
        self.made_unit::<true>()
    }

    #[inline(always)]
    fn made_unit<const BY_RECIPROCAL: bool>(self) -> Self {
        const GROW: f32 = (1u128 << 100) as f32;
        let squared = self.dot(self);
        let not_tiny = V::splat(1e-30).less(squared);
        let not_huge = squared.less(V::splat(1e30));
        if (not_tiny & not_huge).all() {
            return self.divided::<BY_RECIPROCAL>(squared.sqrt());
        }
        // The square left f32's range. A power of two brings it back and changes no digit.
        let scaled = self * not_tiny.select(not_huge.select(V::splat(1.0), V::splat(1.0 / GROW)), V::splat(GROW));
        let squared = scaled.dot(scaled);
        let has_length = V::zero().less(squared) & squared.less(V::splat(f32::INFINITY));
        scaled.divided::<BY_RECIPROCAL>(squared.sqrt()).masked(has_length)
    }

    /// Three divisions, unlike one reciprocal, take a vector along an axis to exactly 1.
    #[inline(always)]
    fn divided<const BY_RECIPROCAL: bool>(self, length: V) -> Self {
        if BY_RECIPROCAL {
            return self * (V::splat(1.0) / length);
        }
        Self { x: self.x / length, y: self.y / length, z: self.z / length }
    }

    #[inline(always)]
    pub(crate) fn with_one_nan(self) -> Self {
        // A sum is NaN if a term is.
        let sum = self.x + self.y + self.z;
        if sum.equal(sum).all() {
            return self;
        }
        Self { x: self.x.with_one_nan(), y: self.y.with_one_nan(), z: self.z.with_one_nan() }
    }
}
