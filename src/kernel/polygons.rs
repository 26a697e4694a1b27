//! Keeping a flat polygon flat, however it was cut into triangles.
//!
//! A file has a polygon's triangles one after another. By its own area, a thin one at the rim would not outweigh a bevel
//! beside it. So among triangles that follow each other in one plane, none counts less than half of the largest. Those of
//! like size, such as a cylinder's, stay as they are in any order.

use glam::Vec3;

use super::block::vectors;
use super::flat::BLOCK;
use crate::simd::{Lanes, MAX_LANES, Scalar, Vector, Xyz, each};

/// A triangle's unit normal, and the weights of its corners. Each is padded with a zero.
pub(super) type Face = [[f32; 4]; 2];

/// The cosine of a quarter of a degree, which covers six printed digits in a sliver's corners.
const PARALLEL: f32 = 0.999_99;

/// The sine of the same angle.
const IN_PLANE: f32 = 0.005;

/// A polygon is looked at if one of its triangles is this many times the size of the next.
const UNEVEN: f32 = 1.5;

/// A block's normals and areas, with room before them so that each can be loaded beside the one before it.
pub(super) struct Neighbours([[f32; MAX_LANES + BLOCK]; 4]);

impl Neighbours {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([[0.0; MAX_LANES + BLOCK]; 4])
    }

    #[inline(always)]
    pub(super) fn set<L: Lanes>(&mut self, at: usize, normal: Xyz<L>, area: L) {
        for (plane, lanes) in self.0.iter_mut().zip(normal.with_w(area)) {
            lanes.store(&mut plane[MAX_LANES + at..]);
        }
    }

    /// A bit for each triangle but the first that is parallel to the one before, and of another size.
    #[inline(always)]
    pub(super) fn uneven<L: Lanes>(&self, len: usize) -> u64 {
        let mut bits = 0;
        for at in vectors::<L>(len) {
            let [own, before]: [[L; 4]; 2] = each(
                #[inline(always)]
                |back| {
                    each(
                        #[inline(always)]
                        |plane| L::load(&self.0[plane][MAX_LANES + at - back..]),
                    )
                },
            );
            bits |= u64::from(are_uneven(own, before).bitmask()) << at;
        }
        bits
    }
}

/// Each is a normal and a size. A sheet's two sides may take turns, so opposite normals count too.
#[inline(always)]
fn are_parallel<V: Vector>(one: [V; 4], other: [V; 4]) -> V {
    V::splat(PARALLEL).less(Xyz::of(one).dot(Xyz::of(other)).abs())
}

#[inline(always)]
fn are_uneven<V: Vector>(one: [V; 4], other: [V; 4]) -> V {
    are_parallel(one, other) & (one[3].min(other[3]) * V::splat(UNEVEN)).less(one[3].max(other[3]))
}

/// Its angles add up to pi, so its weights add up to a multiple of its area.
fn normal_and_size([[x, y, z, _], [a, b, c, _]]: &Face) -> [Scalar; 4] {
    [*x, *y, *z, a + b + c].map(Scalar)
}

/// Raises the weights of polygons' thin triangles. `uneven` has each block's [`Neighbours::uneven`], and `corner_of`
/// gives a point of a triangle.
pub(super) fn even_out(faces: &mut [Face], uneven: &[u64], corner_of: impl Fn(usize) -> Vec3) {
    let mut done = 0;
    for (first, &bits) in (0..faces.len()).step_by(BLOCK).zip(uneven) {
        let across_blocks =
            first > 0 && are_uneven(normal_and_size(&faces[first - 1]), normal_and_size(&faces[first])).all();
        let mut bits = bits | u64::from(across_blocks);
        while bits != 0 {
            let triangle = first + bits.trailing_zeros() as usize;
            if (done..faces.len()).contains(&triangle) {
                done = even_out_polygon(faces, done, triangle, &corner_of);
            }
            bits &= bits - 1;
            bits &= u64::MAX.unbounded_shl(done.saturating_sub(first) as u32);
        }
    }
}

/// Does the polygon of one triangle, which starts no earlier than `earliest`, and returns its end.
fn even_out_polygon(faces: &mut [Face], earliest: usize, triangle: usize, corner_of: impl Fn(usize) -> Vec3) -> usize {
    let plane = normal_and_size(&faces[triangle]);
    let normal = Vec3::from_slice(&faces[triangle][0]);
    let anchor = corner_of(triangle);
    let mut largest = 0.0f32;
    let mut belongs = |&other: &usize| {
        let own = normal_and_size(&faces[other]);
        let offset = corner_of(other) - anchor;
        let height = normal.dot(offset);
        let belongs =
            are_parallel(own, plane).all() && height * height <= IN_PLANE * IN_PLANE * offset.length_squared();
        largest = if belongs && own[3].0 > largest { own[3].0 } else { largest };
        belongs
    };
    let start = triangle - (earliest..triangle).rev().take_while(&mut belongs).count();
    let end = triangle + (triangle..faces.len()).take_while(&mut belongs).count();
    for face in &mut faces[start..end] {
        let factor = 0.5 * largest / normal_and_size(face)[3].0;
        if factor > 1.0 && factor.is_finite() {
            face[1] = face[1].map(|weight| weight * factor);
        }
    }
    end
}
