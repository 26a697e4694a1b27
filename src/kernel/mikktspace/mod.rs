//! MikkTSpace tangents, after Mikkelsen's "Simulation of Wrinkled Surfaces Revisited" (2008).
//!
//! Vertices that are equal in position, normal and uv are one point. Around a point, corners form a group when their
//! triangles join edge to edge and lie the same way up in the texture. A group's tangent is the sum of its corners'
//! u directions, flattened against the normal and weighted by the corners' angles.

mod groups;
mod orientation;
mod shares;

use super::access::{Sink, Source};
use super::fans::{BATCH, Batches, Corner, Fans, corner_points};
use super::tangent_options::any_tangent;
use super::weld::Rounding;
use super::{Mesh, TangentOptions};
use crate::buffer::StreamMut;
use crate::context::Disjoint;
use crate::simd::{Lanes, MAX_LANES, Quad, Scalar, Vector, Xyz, with_lanes};
use crate::{Context, Result};
use groups::{Grouping, Member};
use shares::{Marks, Share};

/// Writes one MikkTSpace tangent for each corner, by default with the reference implementation's sign.
///
/// A corner whose texture coordinates give no direction and that has no neighbour to follow gets (1, 0, 0, -1).
pub fn mikktspace_tangents(
    context: &mut Context,
    mesh: &Mesh<'_>,
    options: &TangentOptions,
    corner_tangents: StreamMut<'_>,
) -> Result<()> {
    let vertices = Vertices { positions: mesh.positions()?, normals: mesh.normals()?, uvs: mesh.uvs()? };
    let output = Sink::new(corner_tangents, "corner_tangents", mesh.corner_count())?;
    mesh.check_indices(context.tier())?;
    let mut workspace = context.workspace();
    let (shares, any_unoriented) = shares::corner_shares(&mut workspace, mesh, vertices)?;
    let key = [vertices.positions.stream(), vertices.normals.stream(), vertices.uvs.stream()];
    let (points, point_count) = corner_points(&mut workspace, mesh, &key, Rounding::Exact)?;
    let fans = Fans::new(&mut workspace, points, point_count)?;
    let mut giant = Grouping::take(&mut workspace.scratch, fans.largest)?;
    if any_unoriented {
        orientation::settle(&mut workspace.scratch, fans, points, shares, &mut giant)?;
    }

    let (tier, job) = (workspace.tier, Job { mesh, vertices, points, shares, options: *options, output });
    // SAFETY: each corner is in one fan.
    let job = unsafe { Disjoint::new(job) };
    fans.run_batches(workspace.jobs, &|batches| with_lanes!(tier, L => job.run::<L>(batches)));
    fans.giants().for_each(|fan| job.write_groups(fan, &mut giant));
    Ok(())
}

#[derive(Clone, Copy)]
struct Vertices<'a> {
    positions: Source<'a, 3>,
    normals: Source<'a, 3>,
    uvs: Source<'a, 2>,
}

#[derive(Clone, Copy)]
struct Job<'a> {
    mesh: &'a Mesh<'a>,
    vertices: Vertices<'a>,
    points: &'a [u32],
    shares: &'a [Share],
    options: TangentOptions,
    output: Sink<'a, 4>,
}

/// The most corners of a fan whose edges one vector comparison can match.
const SMALL_FAN: usize = 16;

impl Job<'_> {
    /// Nearly every fan is one group. Those are summed here and finished in lanes; the rest take the general way.
    #[inline(always)]
    fn run<L: Lanes>(self, batches: Batches<'_>) {
        let (mut members, mut edges) = ([bytemuck::Zeroable::zeroed(); BATCH], [[[0; 2]; BATCH]; 2]);
        let mut grouping = Grouping::new(&mut members, edges.as_flattened_mut());
        let (mut nexts, mut previouses) = ([0; BATCH + SMALL_FAN], [0; BATCH + SMALL_FAN]);
        let (mut shares, mut sums) = ([[0.0; 4]; BATCH], [[0.0f32; 4]; BATCH + MAX_LANES]);
        let mut whole = [(0, 0); BATCH];
        for batch in batches {
            // In a loop of its own, with no branch, the cache misses of a shuffled mesh overlap.
            for (at, corner) in batch.corners.iter().enumerate().take(BATCH) {
                let [next, previous] = corner.neighbor_slots();
                (nexts[at], previouses[at], shares[at]) =
                    (self.points[next], self.points[previous], self.shares[corner.slot()]);
            }
            let mut count = 0;
            for fan in batch.fans() {
                let (mut sum, mut marks) = (L::Quad::zero(), L::Quad::zero());
                for share in &shares[fan.clone()] {
                    (sum, marks) = (sum + L::Quad::load(share), marks | L::Quad::load(share));
                }
                let marks = Marks::of(&marks.to_array());
                if marks.are_one_group() && is_one_strip::<L>(&nexts[fan.clone()], &previouses[fan.start..]) {
                    sum.with_w(self.sign(marks)).store(&mut sums[count]);
                    whole[count] = (fan.start, fan.end);
                    count += 1;
                } else if !fan.is_empty() {
                    self.write_groups(&batch.corners[fan], &mut grouping);
                }
            }
            for sums in sums[..count.next_multiple_of(L::LANES)].chunks_exact_mut(L::LANES) {
                let sum = L::from_items(
                    #[inline(always)]
                    |lane| L::Quad::load(&sums[lane]),
                );
                L::to_items(
                    Xyz::of(sum).normalized().with_w(sum[3]),
                    #[inline(always)]
                    |lane, tangent| tangent.store(&mut sums[lane]),
                );
            }
            for (&(start, end), &tangent) in whole[..count].iter().zip(&sums) {
                let corners = &batch.corners[start..end];
                let tangent =
                    L::Quad::new(if self.options.never_zero { self.never_zero(corners[0], tangent) } else { tangent });
                for corner in corners {
                    self.output.set_item::<L>(corner.slot(), tangent);
                }
            }
        }
    }

    #[inline(always)]
    fn sign(&self, marks: Marks) -> f32 {
        if marks.is_upright() { self.options.upright_sign() } else { -self.options.upright_sign() }
    }

    fn normal_at(&self, corner: Corner) -> Xyz<Scalar> {
        Xyz::splat(self.vertices.normals.item(self.mesh.vertex_at(corner.slot())))
    }

    fn never_zero(&self, corner: Corner, tangent: [f32; 4]) -> [f32; 4] {
        let (direction, normal) = (Xyz::<Scalar>::of(tangent.map(Scalar)), self.normal_at(corner));
        let poor = direction.is_zero().bits() != 0 || direction.dot(normal).0.abs() > 1e-2;
        if poor { any_tangent(normal).with_w(Scalar(tangent[3])).map(|value| value.0) } else { tangent }
    }

    /// The tangents of any fan.
    #[inline(never)]
    fn write_groups(&self, fan: &[Corner], grouping: &mut Grouping<'_>) {
        let members = grouping
            .sum_groups(fan, self.points, self.shares, |corner| shares::directions(self.mesh, self.vertices, corner));
        // A collapsed triangle borrows the tangent of the first whole one at the point.
        let first_whole = members.iter().find(|member| !member.marks().is_collapsed());
        for (&corner, member) in fan.iter().zip(members) {
            let tangent =
                match if member.marks().is_collapsed() { first_whole } else { Some(member) }.and_then(Member::sum) {
                    Some((sum, marks)) => {
                        Xyz::<Scalar>::splat(sum).normalized().with_w(Scalar(self.sign(marks))).map(|value| value.0)
                    }
                    None => [1.0, 0.0, 0.0, -self.options.upright_sign()],
                };
            let tangent = if self.options.never_zero { self.never_zero(corner, tangent) } else { tangent };
            self.output.set_item::<Scalar>(corner.slot(), Quad::new(tangent));
        }
    }
}

/// Whether a small fan's triangles join edge to edge in one strip or ring. `previouses` goes on past the fan.
#[inline(always)]
fn is_one_strip<L: Lanes>(nexts: &[u32], previouses: &[u32]) -> bool {
    if nexts.len() > SMALL_FAN {
        return false;
    }
    let (low, high) = (L::Pair::load(previouses), L::Pair::load(&previouses[8..]));
    let mut unmatched = (1u32 << nexts.len()) - 1;
    // A corner with no follower leads to 32, which leads to itself.
    let mut followers = [32u8; 33];
    for (follower, &next) in followers.iter_mut().zip(nexts) {
        let next = L::Pair::splat_bits(next);
        let matches = (low.equal_bits(next).bitmask() | high.equal_bits(next).bitmask() << 8) & unmatched;
        *follower = matches.trailing_zeros() as u8;
        unmatched ^= matches & matches.wrapping_neg();
    }
    // A strip starts at the corner that follows none; a ring starts anywhere.
    let (mut at, mut visited) = (unmatched.trailing_zeros() as usize % 32, 0u64);
    for _ in nexts {
        visited |= 1 << at;
        at = usize::from(followers[at.min(32)]);
    }
    visited == (1 << nexts.len()) - 1
}
