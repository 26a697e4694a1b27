//! What each corner adds to its group's tangent, computed for a vector of triangles at a time.
//!
//! The arc cosine of a thin corner magnifies every rounding before it, so those steps round as the reference's do.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::atomic::{AtomicBool, Ordering};

use super::Vertices;
use crate::Result;
use crate::context::Workspace;
use crate::kernel::Mesh;
use crate::kernel::fans::{Corner, GRAIN};
use crate::kernel::flat::{BLOCK, padded_triangles};
use crate::kernel::mesh::runs;
use crate::simd::{Lanes, MAX_LANES, Scalar, Vector, Xyz, each, with_lanes};

/// A corner's weighted direction, and its [`Marks`] as the bits of a float.
pub(super) type Share = [f32; 4];

/// Facts about a corner, as bits that can be joined over a fan.
#[derive(Clone, Copy)]
pub(super) struct Marks(u32);

impl Marks {
    /// Keeps the float normal, since adding a subnormal one is slow on some processors.
    const ONE: u32 = 0x3f80_0000;
    const UPRIGHT: u32 = 1;
    const MIRRORED: u32 = 2;
    /// The texture coordinates give no direction, so the triangle joins whichever group reaches it first.
    const FOLLOWER: u32 = 4;
    /// Two positions are equal.
    const COLLAPSED: u32 = 8;
    /// The first of six bits for a u or v direction that leans well along +x, +y or +z. Six for -x, -y and -z follow.
    const LEANS: u32 = 16;

    #[inline(always)]
    pub(super) fn of(share: &Share) -> Self {
        Self(share[3].to_bits())
    }

    #[inline(always)]
    pub(super) fn is_upright(self) -> bool {
        self.0 & Self::UPRIGHT != 0
    }

    pub(super) fn is_follower(self) -> bool {
        self.0 & Self::FOLLOWER != 0
    }

    pub(super) fn is_collapsed(self) -> bool {
        self.0 & Self::COLLAPSED != 0
    }

    /// Whether the triangle has a direction of its own.
    pub(super) fn is_leader(self) -> bool {
        !self.is_follower() && !self.is_collapsed()
    }

    /// Which way up it lies; zero for a follower that no group has reached.
    pub(super) fn orientation(self) -> u32 {
        self.0 & (Self::UPRIGHT | Self::MIRRORED)
    }

    pub(super) fn join(share: &mut Share, bits: u32) {
        share[3] = f32::from_bits(share[3].to_bits() | bits);
    }

    /// False when no two of the joined corners can have opposite directions, which would part them.
    #[inline(always)]
    pub(super) fn may_oppose(self) -> bool {
        let leans = self.0 / Self::LEANS;
        leans & leans >> 6 & 0x3f != 0
    }

    /// Whether the joined corners are one group if their edges join.
    #[inline(always)]
    pub(super) fn are_one_group(self) -> bool {
        matches!(self.0 % Self::LEANS, Self::UPRIGHT | Self::MIRRORED) && !self.may_oppose()
    }
}

/// Every corner's share, and whether any triangle is a follower. The mesh's indices must have been checked.
pub(super) fn corner_shares<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'_>,
    vertices: Vertices<'_>,
) -> Result<(&'a mut [Share], bool)> {
    let shares = workspace.scratch.take::<[Share; 3]>(mesh.triangle_count().next_multiple_of(MAX_LANES))?;
    let (tier, jobs, any_follower) = (workspace.tier, workspace.jobs, AtomicBool::new(false));
    let records = workspace.step().scratch.take::<Record>(mesh.vertex_count().next_multiple_of(MAX_LANES))?;
    jobs.run_slices(records, GRAIN, &|start, records| with_lanes!(tier, L => stage::<L>(vertices, start, records)));
    jobs.run_slices(shares, GRAIN / 4, &|start, shares| {
        any_follower.fetch_or(with_lanes!(tier, L => share_out::<L>(mesh, records, start, shares)), Ordering::Relaxed);
    });
    Ok((shares.as_flattened_mut(), any_follower.into_inner()))
}

/// The position and u, then the normal and v.
type Record = [[f32; 4]; 2];

#[inline(always)]
fn stage<L: Lanes>(vertices: Vertices<'_>, start: usize, records: &mut [Record]) {
    for (vector, records) in records.chunks_exact_mut(L::LANES).enumerate() {
        let first = start + vector * L::LANES;
        let [u, v] = vertices.uvs.lanes::<L>(first);
        for (half, source, w) in [(0, vertices.positions, u), (1, vertices.normals, v)] {
            L::to_items(
                Xyz::of(source.lanes::<L>(first)).with_w(w),
                #[inline(always)]
                |lane, item| item.store(&mut records[lane][half]),
            );
        }
    }
}

#[inline(always)]
fn share_out<L: Lanes>(mesh: &Mesh<'_>, records: &[Record], start: usize, shares: &mut [[Share; 3]]) -> bool {
    let (mut buffer, mut followers) = ([0; BLOCK * 3], L::zero());
    for block in runs(0..shares.len(), BLOCK) {
        let triangles = padded_triangles(mesh, start + block.start..start + block.end, &mut buffer);
        for (triangles, shares) in triangles.chunks_exact(L::LANES).zip(shares[block].chunks_exact_mut(L::LANES)) {
            let triangle = Triangle::new(each(
                #[inline(always)]
                |side| {
                    each(
                        #[inline(always)]
                        |half| {
                            L::from_items(
                                #[inline(always)]
                                |lane| {
                                    // SAFETY: the indices were checked, and a mesh with a triangle has a vertex 0.
                                    let record = unsafe { records.get_unchecked(triangles[lane][side] as usize) };
                                    L::Quad::load(&record[half])
                                },
                            )
                        },
                    )
                },
            ));
            followers = followers | triangle.marks;
            #[expect(clippy::needless_range_loop, reason = "`side` is the inner index")]
            for side in 0..3 {
                L::to_items(
                    triangle.share(side),
                    #[inline(always)]
                    |lane, share| share.store(&mut shares[lane][side]),
                );
            }
        }
    }
    !(followers & L::splat_bits(Marks::FOLLOWER)).equal_bits(L::zero()).all()
}

/// A corner's unit u and v directions, square to its normal.
pub(super) fn directions(mesh: &Mesh<'_>, vertices: Vertices<'_>, corner: Corner) -> [Xyz<Scalar>; 2] {
    let triangle = Triangle::new(each(|side| {
        let vertex = mesh.vertex_at(corner.triangle() * 3 + side);
        let [u, v] = vertices.uvs.item(vertex).map(Scalar);
        [Xyz::splat(vertices.positions.item(vertex)).with_w(u), Xyz::splat(vertices.normals.item(vertex)).with_w(v)]
    }));
    let normal = triangle.normals[corner.side()];
    [unit(triangle.along_u.flattened(normal)), unit(unit(triangle.along_v).flattened(normal))]
}

struct Triangle<L> {
    positions: [Xyz<L>; 3],
    normals: [Xyz<L>; 3],
    along_u: Xyz<L>,
    /// Of any length, and reversed in a mirrored triangle, since it is only compared within a group.
    along_v: Xyz<L>,
    is_leader: L,
    marks: L,
}

impl<L: Lanes> Triangle<L> {
    #[inline(always)]
    fn new([a, b, c]: [[[L; 4]; 2]; 3]) -> Self {
        let positions = [Xyz::of(a[0]), Xyz::of(b[0]), Xyz::of(c[0])];
        let (first, first_u, first_v) = (positions[1] - positions[0], b[0][3] - a[0][3], b[1][3] - a[1][3]);
        let (second, second_u, second_v) = (positions[2] - positions[0], c[0][3] - a[0][3], c[1][3] - a[1][3]);
        let area = first_u * second_v - first_v * second_u;
        let (along_u, along_v) = (first * second_v - second * first_v, second * first_u - first * second_u);

        let collapsed =
            positions[0].equal(positions[1]) | positions[1].equal(positions[2]) | positions[2].equal(positions[0]);
        let has_directions = L::zero().less(along_u.dot(along_u)) & L::zero().less(along_v.dot(along_v));
        let is_leader = collapsed.select(L::zero(), L::splat(f32::MIN_POSITIVE).less(area.abs()) & has_directions);
        let mark = |bits| L::splat_bits(Marks::ONE | bits);
        let orientation = L::zero().less(area).select(mark(Marks::UPRIGHT), mark(Marks::MIRRORED));
        let marks = is_leader.select(orientation, collapsed.select(mark(Marks::COLLAPSED), mark(Marks::FOLLOWER)));
        let along_u = unit(along_u) * (L::splat(1.0) | area & L::splat(-0.0));
        Self { positions, normals: [Xyz::of(a[1]), Xyz::of(b[1]), Xyz::of(c[1])], along_u, along_v, is_leader, marks }
    }

    #[inline(always)]
    fn share(&self, side: usize) -> [L; 4] {
        let (here, normal) = (self.positions[side], self.normals[side]);
        let to_next = unit((self.positions[(side + 1) % 3] - here).flattened(normal));
        let to_previous = unit((self.positions[(side + 2) % 3] - here).flattened(normal));
        let along_u = unit(self.along_u.flattened(normal));
        let along_v = self.along_v.flattened(normal);
        let leans =
            leans(along_u, L::splat(1.0), Marks::LEANS) | leans(along_v, along_v.dot(along_v), Marks::LEANS << 3);
        (along_u * arc_cosine(to_previous.dot(to_next)))
            .masked(self.is_leader)
            .with_w(self.marks | leans & self.is_leader)
    }
}

#[inline(always)]
fn unit<L: Lanes>(vector: Xyz<L>) -> Xyz<L> {
    // The floor leaves a zero vector zero.
    vector * (L::splat(1.0) / vector.dot(vector).sqrt().max(L::splat(f32::MIN_POSITIVE)))
}

/// Any direction has a third of its squared length on some axis, and its opposite has it on the other side.
#[inline(always)]
fn leans<L: Lanes>(direction: Xyz<L>, squared_length: L, first_bit: u32) -> L {
    let (enough, mut bits) = (squared_length * L::splat(0.3), L::zero());
    for (axis, value) in direction.to_array().into_iter().enumerate() {
        let bit =
            value.less(L::zero()).select(L::splat_bits(first_bit << (axis + 6)), L::splat_bits(first_bit << axis));
        bits = bits | enough.less(value * value) & bit;
    }
    bits
}

/// Formula 4.4.46 of Abramowitz and Stegun, which is good to f32's own precision.
#[inline(always)]
fn arc_cosine<L: Lanes>(cosine: L) -> L {
    const TERMS: [f32; 7] = [0.00667009, -0.017088126, 0.03089188, -0.050174303, 0.08897899, -0.2145988, FRAC_PI_2];
    let magnitude = cosine.abs().min(L::splat(1.0));
    let mut polynomial = L::splat(-0.0012624911);
    for term in TERMS {
        polynomial = polynomial * magnitude + L::splat(term);
    }
    let acute = polynomial * (L::splat(1.0) - magnitude).sqrt();
    cosine.less(L::zero()).select(L::splat(PI) - acute, acute)
}
