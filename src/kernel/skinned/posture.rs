//! A pose, in the form that queries read.

use glam::{Mat3, Mat4, Vec3};

use super::points::Points;
use crate::kernel::Skinning;
use crate::kernel::deform::palette::Entry;
use crate::kernel::deform::vertex::{blended_columns, entry_of, skinned_position};
use crate::simd::{Pair, Vector, each};

#[derive(Clone, Copy)]
pub(in crate::kernel) struct Posture<'a> {
    /// Empty if the skin is left out.
    pub(super) palette: &'a [Entry],
    /// Where each joint alone takes a point. It is never empty.
    pub(super) matrices: &'a [Entry],
    pub(super) morph_weights: &'a [f32],
    /// The greatest entry of the matrices' linear parts.
    pub(super) gain: f32,
    /// For dual quaternions, how far two joints' stretches can part a unit vector.
    pub(super) stray: f32,
}

impl Posture<'_> {
    /// Writes where the deformer puts each point. Those of their influences past `influences` must be zeros.
    #[inline(always)]
    pub(super) fn place<'a, V: Pair>(
        &self,
        points: &Points,
        influences: usize,
        places: impl Iterator<Item = (u32, &'a mut [f32; 4])>,
    ) {
        if self.palette.is_empty() || points.skinning == Skinning::DualQuaternion {
            return places.for_each(|(point, to)| *to = self.place_otherwise(points, point));
        }
        // With a constant count, the blend is unrolled and has no branch.
        match (influences.min(points.influences), self.morph_weights.is_empty()) {
            (1, true) => self.place_linearly::<V>(points, 1, false, places),
            (2, true) => self.place_linearly::<V>(points, 2, false, places),
            (3, true) => self.place_linearly::<V>(points, 3, false, places),
            (4, true) => self.place_linearly::<V>(points, 4, false, places),
            (influences, is_unmorphed) => self.place_linearly::<V>(points, influences, !is_unmorphed, places),
        }
    }

    #[inline(always)]
    fn place_linearly<'a, V: Pair>(
        &self,
        points: &Points,
        influences: usize,
        is_morphed: bool,
        places: impl Iterator<Item = (u32, &'a mut [f32; 4])>,
    ) {
        let records = points.records();
        let palette = self.palette;
        assert!(influences <= records.room && !palette.is_empty());
        for (point, to) in places {
            let record = records.get(point);
            let mut columns = [V::zero(); 2];
            for at in 0..influences {
                // SAFETY: it is below the records' room.
                let (joint, weight) = unsafe { record.influence(at) };
                let entry = entry_of(palette, joint);
                columns[0] = columns[0] + V::load(&entry[..8]) * V::splat(weight);
                columns[1] = columns[1] + V::load(&entry[8..]) * V::splat(weight);
            }
            let [[x, y], [z, translation]] = [columns[0].halves(), columns[1].halves()];
            let rest = if is_morphed { self.morphed(points, point, record.position()) } else { record.position() };
            let turned = x * V::Quad::splat(rest[0]) + y * V::Quad::splat(rest[1]) + z * V::Quad::splat(rest[2]);
            (turned + (translation + V::Quad::zero())).store(to);
        }
    }

    /// With no skin, or by dual quaternions.
    #[inline(never)]
    fn place_otherwise(&self, points: &Points, point: u32) -> [f32; 4] {
        let record = points.record(point);
        let mut position = self.morphed(points, point, record.position());
        if !self.palette.is_empty() {
            position = skinned_position(self.palette, Skinning::DualQuaternion, record.influences(), position);
        }
        Vec3::from(position).extend(0.0).into()
    }

    #[inline(always)]
    pub(super) fn morphed(&self, points: &Points, point: u32, mut position: [f32; 3]) -> [f32; 3] {
        if !self.morph_weights.is_empty() {
            for found in points.moves_of(point) {
                let weight = self.morph_weights[found.target as usize];
                if weight != 0.0 {
                    position = each(|axis| position[axis] + found.offset[axis] * weight);
                }
            }
        }
        position
    }

    /// Whether any joint mirrors.
    pub fn may_mirror(&self) -> bool {
        self.matrices.iter().any(|matrix| mirrors(Mat3::from_mat4(Mat4::from_cols_array(matrix))))
    }

    /// Whether the joints mirror the surface at a point.
    pub fn mirrors(&self, points: &Points, point: u32) -> bool {
        mirrors(self.turn_at(points, point))
    }

    /// The linear part of the deformer's matrix for a point.
    #[inline(always)]
    pub fn turn_at(&self, points: &Points, point: u32) -> Mat3 {
        if self.palette.is_empty() {
            return Mat3::IDENTITY;
        }
        let [x, y, z, _] = blended_columns(self.palette, points.skinning, points.record(point).influences());
        Mat3::from_cols_array_2d(&each(|axis| [x, y, z][axis].to_array().map(|entry| entry.0)))
    }
}

fn mirrors(Mat3 { x_axis: x, y_axis: y, z_axis: z }: Mat3) -> bool {
    x.dot(y.cross(z)) < 0.0
}
