//! Moving a batch of triangles into the box's space and the output's, one to a lane.

use glam::{DAffine3, DVec3};

use super::projector::Frame;
use crate::kernel::access::Source;
use crate::simd::{Lanes, MAX_LANES, Vector, Xyz, each};

pub(super) const BATCH: usize = MAX_LANES;

/// Beside the bits of the box's faces, the bit of a point that is not finite.
pub(super) const NOT_FINITE: u32 = 1 << 6;

type Planes<T> = [[T; BATCH]; 3];

/// One corner of each triangle of a batch.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Corners<L: Lanes> {
    in_box: Planes<f64>,
    position: Planes<f64>,
    /// A bit for each face that it is outside: +x, -x, +y, -y, +z, -z. A point on a face is inside.
    pub outside: [u32; BATCH],
    /// The position and u, and the normal and v.
    pub items: [[L::Quad; 2]; BATCH],
}

#[inline(always)]
fn map_planes(map: &DAffine3, [x, y, z]: &Planes<f32>, mapped: &mut Planes<f64>) {
    for (axis, mapped) in mapped.iter_mut().enumerate() {
        let (row, offset) = (map.matrix3.row(axis), map.translation[axis]);
        for lane in 0..BATCH {
            mapped[lane] =
                row.x * f64::from(x[lane]) + row.y * f64::from(y[lane]) + row.z * f64::from(z[lane]) + offset;
        }
    }
}

#[inline(always)]
fn gather<L: Lanes>(source: &Source<'_, 3>, vertices: &[u32; BATCH]) -> Planes<f32> {
    let mut planes = [[0.0; BATCH]; 3];
    for first in (0..BATCH).step_by(L::LANES) {
        let lanes = source.gather::<L>(&vertices[first..]);
        (0..3).for_each(|axis| lanes[axis].store(&mut planes[axis][first..]));
    }
    planes
}

impl<L: Lanes> Corners<L> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        let (planes, items) = ([[0.0; BATCH]; 3], [[L::Quad::zero(); 2]; BATCH]);
        Self { in_box: planes, position: planes, outside: [0; BATCH], items }
    }

    /// In the box's space, and in the output's.
    #[inline(always)]
    pub(super) fn exact(&self, lane: usize) -> [DVec3; 2] {
        [&self.in_box, &self.position].map(|[x, y, z]| DVec3::new(x[lane], y[lane], z[lane]))
    }

    #[inline(always)]
    pub(super) fn place(
        &mut self,
        frame: &Frame,
        (positions, normals): &(Source<'_, 3>, Option<Source<'_, 3>>),
        vertices: &[u32; BATCH],
    ) {
        let rest = gather::<L>(positions, vertices);
        map_planes(&frame.to_box, &rest, &mut self.in_box);
        map_planes(&frame.to_output, &rest, &mut self.position);
        let (mut position, mut uv) = ([[0f32; BATCH]; 3], [[0f32; BATCH]; 3]);
        let mut outside = [0u64; BATCH];
        for axis in 0..3 {
            let (limit, inverse_size) = (frame.size[axis] * 0.5, frame.size[axis].recip());
            // A loop for each result, or the compiler does not vectorize them.
            for (bits, &value) in outside.iter_mut().zip(&self.in_box[axis]) {
                let bit = |is_set: bool, bit: u32| u64::from(is_set).wrapping_neg() & u64::from(bit);
                *bits |= bit(limit < value, 1 << (2 * axis))
                    | bit(value < -limit, 2 << (2 * axis))
                    | bit(value * 0.0 != 0.0, NOT_FINITE);
            }
            position[axis] = each(|lane| self.position[axis][lane] as f32);
            uv[axis] = each(|lane| (self.in_box[axis][lane] * inverse_size + 0.5) as f32);
        }
        self.outside = each(|lane| outside[lane] as u32);
        let turn = frame.turn_normals.as_mat3().to_cols_array_2d();
        for first in (0..BATCH).step_by(L::LANES) {
            let mut normal = Xyz::splat([0.0; 3]);
            if let Some(normals) = normals {
                for (column, component) in turn.into_iter().zip(normals.gather::<L>(&vertices[first..])) {
                    normal = normal + Xyz::splat(column) * component;
                }
                normal = normal.normalized();
            }
            let position = Xyz::of(each::<_, 3>(
                #[inline(always)]
                |axis| L::load(&position[axis][first..]),
            ));
            for (which, vector) in [position, normal].into_iter().enumerate() {
                L::to_items(
                    vector.with_w(L::load(&uv[which][first..])),
                    #[inline(always)]
                    |lane, item| self.items[first + lane][which] = item,
                );
            }
        }
    }
}
