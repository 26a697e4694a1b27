//! Taking triangles to the box's space and the output's, one in each lane.

use std::mem::MaybeUninit;

use super::frame::{Facing, Frame};
use super::point::{FACES, Point};
use crate::Result;
use crate::buffer::{IndexSlice, vertex_span};
use crate::kernel::Mesh;
use crate::kernel::access::{Direct, Source};
use crate::simd::{Lanes, MAX_LANES, Quad, Vector, Xyz, each, read_alone};

/// Triangles go through each step this many at a time.
pub(super) const CHUNK: usize = 64;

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

/// A hash of some triangles' coordinates, in any order.
pub(super) struct Fingerprint<V>(V);

impl<V: Vector> Fingerprint<V> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(V::zero())
    }

    /// Adds the triangles whose bits are set.
    #[inline(always)]
    pub(super) fn add(&mut self, corners: [Xyz<V>; 3], chosen: u32) {
        const LANE_BITS: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
        let mut sum = V::zero();
        for corner in corners {
            for coordinate in corner.to_array() {
                sum = sum.rough_mul_add(V::splat(-0.873_251_6), coordinate);
            }
        }
        let lane_bits = V::load(&LANE_BITS);
        self.0 = self.0 ^ sum & (V::splat_bits(chosen) & lane_bits).equal_bits(lane_bits);
    }

    #[inline(always)]
    pub(super) fn bits(&self) -> u32 {
        let mut lanes = [0; MAX_LANES];
        self.0.store(&mut lanes);
        lanes[..V::LANES].iter().fold(0, |all, lane| all ^ lane)
    }
}

/// Some triangles on their way to be cut.
#[repr(C)]
pub(super) struct Chunk {
    /// Each side's vertices. All exist, those past the last triangle too.
    pub vertices: [[u32; CHUNK]; 3],
    /// For each side, a bit for each face that the corner is outside, and [`FAR`].
    pub outside: [[u32; CHUNK]; 3],
    len: usize,
    /// A bit for each triangle that faces the projector and may reach into the box.
    pub kept: u64,
}

impl Chunk {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { vertices: [[0; CHUNK]; 3], outside: [[0; CHUNK]; 3], len: 0, kept: 0 }
    }

    /// Reads and checks the indices of up to [`CHUNK`] triangles.
    #[inline(always)]
    pub(super) fn read(&mut self, mesh: &Mesh<'_>, surface: &Surface<'_>, triangles: &[u32]) -> Result<()> {
        let mut read_all = |vertices_of: &dyn Fn(usize) -> [u32; 3]| {
            for (at, &triangle) in (0..CHUNK).zip(triangles) {
                let vertices = vertices_of(triangle as usize);
                (0..3).for_each(|side| self.vertices[side][at] = vertices[side]);
            }
        };
        match mesh.indices {
            Some(IndexSlice::U32(indices)) => read_all(&|triangle| indices.as_chunks().0[triangle]),
            Some(IndexSlice::U16(indices)) => read_all(&|triangle| indices.as_chunks::<3>().0[triangle].map(u32::from)),
            None => read_all(&|triangle| each(|side| (triangle * 3 + side) as u32)),
        }
        let shortest = [surface.normals, surface.rest]
            .iter()
            .flatten()
            .fold(surface.positions.len(), |len, other| len.min(other.len()));
        let are_valid = (vertex_span(self.vertices.as_flattened()).1 as usize) < shortest;
        self.len = if are_valid { triangles.len() } else { 0 };
        if are_valid { Ok(()) } else { Err(mesh.index_error()) }
    }

    /// Writes three points for each triangle, and returns how many points it wrote. `surface` is that of `read`.
    #[inline(always)]
    pub(super) fn place<L: Lanes>(
        &mut self,
        frame: &Frame,
        surface: &Surface<'_>,
        points: &mut [MaybeUninit<Point>],
        fingerprint: &mut Fingerprint<L>,
    ) -> usize {
        self.kept = 0;
        for first in (0..self.len.min(CHUNK)).step_by(L::LANES) {
            let present = (1 << (self.len - first).min(L::LANES)) - 1;
            let points = &mut points[3 * first..][..3 * L::LANES];
            let mut positions = [Xyz::splat([0.0; 3]); 3];
            let mut common = L::splat_bits(!0);
            let mut any = L::zero();
            for (side, kept_position) in positions.iter_mut().enumerate() {
                let vertices = &self.vertices[side][first..][..L::LANES];
                // SAFETY: `read` checked the vertices, and each lane has three points.
                let (position, outside) =
                    unsafe { place_corners::<L>(frame, surface, vertices, side, points.as_mut_ptr().cast()) };
                outside.store(&mut self.outside[side][first..]);
                *kept_position = position;
                common = common & outside;
                any = any | outside;
            }
            fingerprint.add(positions, present);
            let all_near = (any & L::splat_bits(FAR)).equal_bits(L::zero());
            let mut kept = (common & all_near).equal_bits(L::zero());
            if let Some(facing) = &frame.facing {
                kept = kept & faces_projector(facing, positions);
            }
            self.kept |= u64::from(kept.bitmask() & present) << first;
        }
        3 * self.len.next_multiple_of(L::LANES)
    }
}

/// Writes one side's point for each lane, and gives the positions that the box cuts and their [`Chunk::outside`].
///
/// # Safety
/// The vertices must exist, and `points` have room for three for each lane.
#[inline(always)]
unsafe fn place_corners<L: Lanes>(
    frame: &Frame,
    surface: &Surface<'_>,
    vertices: &[u32],
    side: usize,
    points: *mut Point,
) -> (Xyz<L>, L) {
    // SAFETY: the caller vouches for the vertices.
    let (cut_at, mut normal) = unsafe {
        let normal = match &surface.normals {
            Some(normals) => gather::<L>(normals, vertices),
            None => Xyz::splat([0.0, 0.0, 1.0]),
        };
        (gather::<L>(&surface.positions, vertices), normal)
    };
    let offset = cut_at - Xyz::splat(frame.origin);
    let in_box = frame.to_unit.times(offset) + Xyz::splat(frame.unit_origin);
    let mut position = cut_at;
    if let Some(to_world) = &frame.to_world {
        position = to_world.linear.times(offset) + Xyz::splat(to_world.origin[1]) + Xyz::splat(to_world.origin[0]);
        position = position.with_one_nan();
        normal = to_world.normals.times(normal);
    } else if let Some(rest) = &surface.rest {
        // SAFETY: as above.
        position = unsafe { gather::<L>(rest, vertices) };
    }
    let is_unit = (normal.dot(normal) - L::splat(1.0)).abs().less(L::splat(1e-6));
    if !is_unit.all() {
        normal = normal.normalized().replaced(is_unit, normal);
    }
    let [first, second, third] = Xyz::<L>::splat([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]][side]).to_array();
    let [u, v, depth] = in_box.with_one_nan().to_array();
    let quads = [position.with_w(normal.x), [normal.y, normal.z, u, v], [depth, first, second, third]];
    for (quad, components) in quads.into_iter().enumerate() {
        L::to_items(
            components,
            // SAFETY: the caller vouches for the points, which are three quads each.
            #[inline(always)]
            |lane, item| unsafe { item.write(points.add(3 * lane + side).cast::<u8>().add(16 * quad)) },
        );
    }
    (cut_at, outside_bits(in_box))
}

/// # Safety
/// The vertices must exist.
#[inline(always)]
unsafe fn gather<L: Lanes>(source: &Source<'_, 3>, vertices: &[u32]) -> Xyz<L> {
    // SAFETY: the caller vouches for the items.
    unsafe {
        match source.direct() {
            Direct::Adjacent(first, stride) => Xyz::of(L::from_items(
                #[inline(always)]
                |lane| L::read_item::<3>(first.add(vertices[lane] as usize * stride)),
            )),
            Direct::Planar(planes) => Xyz::of(L::from_items(
                #[inline(always)]
                |lane| {
                    let [x, y, z] = each(|axis| read_alone(planes[axis].add(vertices[lane] as usize).cast()));
                    Quad::new([x, y, z, 0.0])
                },
            )),
            Direct::Other => Xyz::of(source.gather::<L>(vertices)),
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
