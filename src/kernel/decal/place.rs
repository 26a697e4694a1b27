//! Taking triangles to the box's space and the output's, one in each lane.

use std::mem::MaybeUninit;

use super::frame::{Facing, Frame};
use super::point::{FACES, Point};
use crate::kernel::access::Source;
use crate::simd::{Lanes, Vector, Xyz, each};

/// The most lanes that the clipper runs on.
pub(super) const WIDTH: usize = 8;

/// A corner within this many box sizes of the centre is placed well enough in f32.
pub(super) const NEAR: f32 = 8.0;

/// Beside a bit for each face that a corner is outside, the bit of one that is not near, or not finite.
pub(super) const FAR: u32 = 1 << FACES;

/// The streams that a decal is cut from.
#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    pub positions: Source<'a, 3>,
    pub normals: Option<Source<'a, 3>>,
    /// The positions for the output, where they are not those that the box cuts.
    pub rest: Option<Source<'a, 3>>,
}

/// A vector of triangles in the box's space.
pub(super) struct Placed<L> {
    positions: [Xyz<L>; 3],
    in_box: [Xyz<L>; 3],
    outside: [L; 3],
    /// A bit for each triangle that faces the projector and may reach into the box.
    pub kept: u32,
}

impl<L: Lanes> Placed<L> {
    /// `vertices` has the first corners, the second and the third.
    #[inline(always)]
    pub(super) fn new(frame: &Frame, surface: &Surface<'_>, vertices: [&[u32]; 3]) -> Self {
        let mut positions = [Xyz::splat([0.0; 3]); 3];
        for (position, vertices) in positions.iter_mut().zip(vertices) {
            *position = Xyz::of(surface.positions.gather::<L>(vertices));
        }
        let in_box: [Xyz<L>; 3] = each(
            #[inline(always)]
            |side| frame.to_unit.times(positions[side] - Xyz::splat(frame.origin)) + Xyz::splat(frame.unit_origin),
        );
        let outside: [L; 3] = each(
            #[inline(always)]
            |side| outside_bits(in_box[side]),
        );
        let [a, b, c] = outside;
        let all_near = ((a | b | c) & L::splat_bits(FAR)).equal_bits(L::zero());
        let mut kept = (a & b & c & all_near).equal_bits(L::zero());
        if let Some(facing) = &frame.facing {
            kept = kept & faces_projector(facing, positions);
        }
        Self { positions, in_box, outside, kept: kept.bitmask() }
    }

    /// For each corner and lane, a bit for each face that it is outside, and [`FAR`].
    #[inline(always)]
    pub(super) fn outside(&self) -> [[u32; WIDTH]; 3] {
        let mut bits = [[0; WIDTH]; 3];
        for (bits, lanes) in bits.iter_mut().zip(self.outside) {
            lanes.store(bits);
        }
        bits
    }

    /// Writes three points for each lane.
    #[inline(always)]
    pub(super) fn write_points(
        &self,
        frame: &Frame,
        surface: &Surface<'_>,
        vertices: [&[u32]; 3],
        points: &mut [MaybeUninit<Point>],
    ) {
        let points = &mut points[..3 * L::LANES];
        for side in 0..3 {
            let mut position = match &surface.rest {
                Some(rest) => Xyz::of(rest.gather::<L>(vertices[side])).with_one_nan(),
                None => self.positions[side],
            };
            let mut normal = match &surface.normals {
                Some(normals) => Xyz::of(normals.gather::<L>(vertices[side])),
                None => Xyz::splat([0.0; 3]),
            };
            if let Some(to_world) = &frame.to_world {
                let offset = to_world.linear.times(position - Xyz::splat(frame.origin));
                position = (offset + Xyz::splat(to_world.origin[1]) + Xyz::splat(to_world.origin[0])).with_one_nan();
                normal = to_world.normals.times(normal);
            }
            let normal = normal.normalized();
            let in_box = self.in_box[side].with_one_nan();
            let [first, second, third] = Xyz::<L>::splat(each(|corner| f32::from(corner == side))).to_array();
            let quads =
                [position.with_w(normal.x), [normal.y, normal.z, in_box.x, in_box.y], [in_box.z, first, second, third]];
            let start = points[side..].as_mut_ptr();
            for quad in 0..3 {
                L::to_items(
                    quads[quad],
                    // SAFETY: each lane has three points of three quads.
                    #[inline(always)]
                    |lane, item| unsafe { item.write(start.add(3 * lane).cast::<u8>().add(16 * quad)) },
                );
            }
        }
    }
}

/// A point on a face is inside.
#[inline(always)]
fn outside_bits<V: Vector>(in_box: Xyz<V>) -> V {
    let mut bits = V::zero();
    let mut is_near = V::splat_bits(FAR);
    for (axis, coordinate) in in_box.to_array().into_iter().enumerate() {
        bits = bits | coordinate.less(V::zero()) & V::splat_bits(1 << axis);
        bits = bits | V::splat(1.0).less(coordinate) & V::splat_bits(8 << axis);
        is_near = is_near & coordinate.abs().less(V::splat(NEAR));
    }
    bits | is_near ^ V::splat_bits(FAR)
}

#[inline(always)]
fn faces_projector<V: Vector>(facing: &Facing, [a, b, c]: [Xyz<V>; 3]) -> V {
    let edges = [b - a, c - a];
    let normal = facing.to_box.times(edges[0].cross(edges[1]));
    let direction = normal.direction();
    let is_within_limit = V::splat(facing.least_cosine).less(direction.z);
    if facing.least_cosine < 0.0 {
        return is_within_limit;
    }
    // Rounding tilts the triangles of an edge-on wall either way, and those that were kept would show as streaks.
    // None that is more than a degree from edge-on is put down to that.
    let rounding = magnitude(a) * V::splat(f32::EPSILON) * (magnitude(edges[0]) + magnitude(edges[1]));
    let is_beyond_rounding = rounding.less(normal.z) & V::splat(1e-6).less(direction.z);
    is_within_limit & (is_beyond_rounding | V::splat(0.0175).less(direction.z))
}

#[inline(always)]
fn magnitude<V: Vector>(vector: Xyz<V>) -> V {
    vector.x.abs() + vector.y.abs() + vector.z.abs()
}
