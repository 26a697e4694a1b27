//! Quick tests of what is certainly outside an oriented box.

use glam::{DAffine3, DVec3};

use crate::simd::{Vector, Xyz};

/// Several times the relative error of an f32 transform, for magnitudes that are doubled.
const ROUNDING: f32 = 5e-7;

/// The map from the mesh's space to one in which the box spans -1 to 1, with a bound on its error in f32.
#[derive(Clone, Copy)]
pub(super) struct UnitBox {
    rows: [[f32; 3]; 3],
    offsets: [f32; 3],
    /// The limit is `base_limit + ROUNDING * gain * (|x| + |y| + |z|)` in place of 1.
    base_limit: f32,
    gain: f32,
}

impl UnitBox {
    /// `to_box` leads to a space in which the box is centred and has this size.
    pub(super) fn new(to_box: &DAffine3, size: DVec3) -> Self {
        let scale = 2.0 / size;
        let rows = [0, 1, 2].map(|axis| to_box.matrix3.row(axis) * scale[axis]);
        let offsets = to_box.translation * scale;
        let largest = rows.iter().fold(0.0, |largest: f64, row| largest.max(row.abs().max_element()));
        Self {
            rows: rows.map(|row| row.as_vec3().into()),
            offsets: offsets.as_vec3().into(),
            base_limit: 1.0 + (2.0 * (1.0 + offsets.abs().max_element())) as f32 * ROUNDING,
            gain: (2.0 * largest) as f32,
        }
    }

    #[inline(always)]
    fn limit<V: Vector>(&self, magnitude: V) -> V {
        // This overflows before the transform can, and a limit of infinity culls nothing.
        let reach = magnitude * V::splat(self.gain);
        reach.rough_mul_add(V::splat(ROUNDING), V::splat(self.base_limit))
    }

    /// A bit for each face of the box that a point is certainly outside.
    #[inline(always)]
    pub(super) fn outside_bits<V: Vector>(&self, point: Xyz<V>) -> V {
        let limit = self.limit(point.x.abs() + point.y.abs() + point.z.abs());
        let mut bits = V::zero();
        for axis in 0..3 {
            let [x, y, z] = Xyz::<V>::splat(self.rows[axis]).to_array();
            let value = z.rough_mul_add(point.z, V::splat(self.offsets[axis]));
            let value = x.rough_mul_add(point.x, y.rough_mul_add(point.y, value));
            bits = bits | limit.less(value) & V::splat_bits(1 << axis);
            bits = bits | value.less(limit.negated()) & V::splat_bits(8 << axis);
        }
        bits
    }

    /// A mask of the axis-aligned boxes that are certainly outside one face.
    #[inline(always)]
    pub(super) fn misses<V: Vector>(&self, min: Xyz<V>, max: Xyz<V>) -> V {
        let center = (min + max) * V::splat(0.5);
        let half = (max - min) * V::splat(0.5);
        let limit = self.limit(center.x.abs() + center.y.abs() + center.z.abs() + half.x + half.y + half.z);
        let mut misses = V::zero();
        for axis in 0..3 {
            let value = Xyz::splat(self.rows[axis]).dot(center) + V::splat(self.offsets[axis]);
            misses = misses | (limit + Xyz::splat(self.rows[axis].map(f32::abs)).dot(half)).less(value.abs());
        }
        misses
    }
}
