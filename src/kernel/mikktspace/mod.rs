//! MikkTSpace tangents, after Mikkelsen's "Simulation of Wrinkled Surfaces Revisited" (2008).
//!
//! Vertices that are equal in position, normal and uv are one point. Around a point, corners form a group when their
//! triangles join edge to edge and lie the same way up in the texture. A group's tangent is the sum of its corners'
//! u directions, flattened against the normal and weighted by the corners' angles.

mod groups;
mod orientation;
mod several;
mod shares;
mod whole;

use std::ops::Range;

use super::access::{Direct, Sink, Source};
use super::fans::{Bundles, Corner, Entry, Fans, GRAIN, corner_points, marked, room_to_sort, sort_into_classes};
use super::weld::Rounding;
use super::{Mesh, TangentOptions};
use crate::buffer::StreamMut;
use crate::context::{Disjoint, Shared, Workspace};
use crate::simd::{Baseline, Lanes, MAX_LANES, Quad, Tier, Vector, Xyz, each, scalar, with_eight_lanes, with_lanes};
use crate::{Context, Result};
use groups::Grouping;
use shares::Point;

/// Writes one MikkTSpace tangent for each corner, by default with the reference implementation's sign.
///
/// Every tangent is of unit length and square to its normal, even where the texture coordinates give no direction.
pub fn mikktspace_tangents(
    context: &mut Context,
    mesh: &Mesh<'_>,
    options: &TangentOptions,
    corner_tangents: StreamMut<'_>,
) -> Result<()> {
    let vertices = Vertices::of(mesh)?;
    let output = Sink::new(corner_tangents, "corner_tangents", mesh.corner_count())?;
    let mut workspace = context.workspace();
    let joined = PointMesh::of(&mut workspace, mesh, vertices, options)?;
    // Lists grow until the last fan is done, and a failure must write nothing.
    let (by_point, mut by_corner) = (workspace.scratch.take(joined.fans.spans.len())?, workspace.scratch.list()?);
    joined.run(workspace.step(), &Shared::new(by_point), &mut |point, tangents| {
        joined
            .fans
            .fan(point)
            .iter()
            .zip(tangents)
            .try_for_each(|(&corner, &tangent)| by_corner.push((corner, tangent)))
    })?;
    // SAFETY: each job has corners of its own.
    let shared = unsafe { Disjoint::new(output) };
    workspace
        .jobs
        .run_ranges(joined.points.len(), GRAIN, &|slots| write_corners(*shared, slots, joined.points, by_point));
    for &(corner, tangent) in by_corner.into_slice().iter() {
        output.set_item::<Baseline>(corner.slot(), Quad::new(tangent));
    }
    Ok(())
}

/// Gives each of some corners its point's tangent.
fn write_corners(output: Sink<'_, 4>, slots: Range<usize>, points: &[u32], by_point: &[[f32; 4]]) {
    let tangents = points[slots.clone()].iter().map(|&point| Baseline::new(by_point[point as usize]));
    if let Direct::Adjacent(first, stride) = output.direct() {
        // SAFETY: the output has an item for each corner.
        slots.zip(tangents).for_each(|(slot, tangent)| unsafe { tangent.write(first.add(slot * stride)) });
    } else {
        slots.zip(tangents).for_each(|(slot, tangent)| output.set_item::<Baseline>(slot, tangent));
    }
}

/// Lends the tangents of [`mikktspace_tangents`] one after another, which takes no array of them all.
pub(crate) fn with_corner_tangents(
    context: &mut Context,
    mesh: &Mesh<'_>,
    options: &TangentOptions,
    visit: &mut dyn FnMut(usize, [f32; 4]) -> Result<()>,
) -> Result<()> {
    let mut workspace = context.workspace();
    let joined = PointMesh::of(&mut workspace, mesh, Vertices::of(mesh)?, options)?;
    let tangents = joined.point_tangents(&mut workspace, 0.0)?;
    let mut moves = tangents.moves.iter().peekable();
    joined.points.iter().enumerate().try_for_each(|(slot, &point)| {
        let moved = moves.next_if(|moved| moved[0] as usize == slot);
        visit(slot, moved.map_or(tangents.first[point as usize], |moved| tangents.others[moved[1] as usize].tangent))
    })
}

#[derive(Clone, Copy)]
struct Vertices<'a> {
    positions: Source<'a, 3>,
    normals: Source<'a, 3>,
    uvs: Source<'a, 2>,
}

impl<'a> Vertices<'a> {
    fn of(mesh: &Mesh<'a>) -> Result<Self> {
        Ok(Self { positions: mesh.positions()?, normals: mesh.normals()?, uvs: mesh.uvs()? })
    }

    #[inline(always)]
    fn stage<L: Lanes>(self, mesh: &Mesh<'_>, fans: Fans<'_>, start: usize, records: &mut [Record]) {
        let (are_points, mut vertices) = (fans.spans.len() == mesh.vertex_count(), [0; MAX_LANES]);
        for (vector, records) in records.chunks_exact_mut(L::LANES).enumerate() {
            let first = start + vector * L::LANES;
            let (position, normal, [u, v]) = if are_points {
                (self.positions.lanes::<L>(first), self.normals.lanes::<L>(first), self.uvs.lanes::<L>(first))
            } else {
                fans.vertices(mesh, first, &mut vertices[..L::LANES]);
                (self.positions.gather(&vertices), self.normals.gather(&vertices), self.uvs.gather(&vertices))
            };
            for (half, items) in [Xyz::of(position).with_w(u), Xyz::of(normal).with_w(v)].into_iter().enumerate() {
                L::to_items(
                    items,
                    #[inline(always)]
                    |lane, item| item.store(&mut records[lane][half]),
                );
            }
        }
    }
}

/// Takes a point, and a tangent for each corner of its fan.
type CornerTangents<'a> = &'a mut dyn FnMut(usize, &[[f32; 4]]) -> Result<()>;

/// A point's position and u, then its normal and v.
pub(super) type Record = [[f32; 4]; 2];

/// Triangles over points, with the fan of each. The passes read without checking that every corner of a fan is in
/// `points`, and that every point has a record.
#[derive(Clone, Copy)]
pub(super) struct PointMesh<'a> {
    /// The point at each corner.
    pub points: &'a [u32],
    pub records: &'a [Record],
    pub fans: Fans<'a>,
    pub options: TangentOptions,
}

/// A tangent that only some of a point's corners have.
#[derive(Clone, Copy, Debug)]
pub(super) struct OtherTangent {
    pub point: u32,
    pub tangent: [f32; 4],
}

pub(super) struct PointTangents<'a> {
    /// One for each point that is used.
    pub first: &'a [[f32; 4]],
    pub others: &'a [OtherTangent],
    /// The slot of each corner that has one of the others, and which, in order.
    pub moves: &'a [[u32; 2]],
}

impl<'a> PointMesh<'a> {
    fn of(
        workspace: &mut Workspace<'a>,
        mesh: &Mesh<'a>,
        vertices: Vertices<'_>,
        options: &TangentOptions,
    ) -> Result<Self> {
        mesh.check_indices(workspace.tier)?;
        let key = [vertices.positions.stream(), vertices.normals.stream(), vertices.uvs.stream()];
        let (points, point_count) = corner_points(workspace, mesh, &key, Rounding::Exact)?;
        let (tier, fans) = (workspace.tier, Fans::new(workspace, points, point_count)?);
        let records = workspace.scratch.take(point_count.next_multiple_of(MAX_LANES))?;
        workspace.jobs.run_slices(
            records,
            GRAIN,
            &|start, records| with_lanes!(tier, L => vertices.stage::<L>(mesh, fans, start, records)),
        );
        Ok(Self { points, records, fans, options: *options })
    }

    /// Tangents that are within `tolerance` of each other at a point are one.
    pub(super) fn point_tangents<'b>(self, workspace: &mut Workspace<'b>, tolerance: f32) -> Result<PointTangents<'b>> {
        let first = workspace.scratch.take(self.fans.spans.len())?;
        let entries = workspace.scratch.take::<Entry>(room_to_sort(self.fans.largest))?;
        let (mut others, mut moves) = (workspace.scratch.list()?, workspace.scratch.list()?);
        let shared = Shared::new(first);
        self.run(workspace.step(), &shared, &mut |point, tangents| {
            for ((entry, &corner), &tangent) in entries.iter_mut().zip(self.fans.fan(point)).zip(tangents) {
                *entry = Entry::new(corner, tangent, [0.0; 2]);
            }
            for (number, class) in sort_into_classes(entries, tangents.len(), tolerance).enumerate() {
                let tangent = class[0].direction;
                if number == 0 {
                    // SAFETY: the jobs have ended.
                    unsafe { shared.set(point, tangent) };
                } else {
                    class.iter().try_for_each(|entry| moves.push([entry.corner.slot() as u32, others.len() as u32]))?;
                    others.push(OtherTangent { point: point as u32, tangent })?;
                }
            }
            Ok(())
        })?;
        moves.as_mut_slice().sort_unstable_by_key(|moved| moved[0]);
        Ok(PointTangents { first, others: others.into_slice(), moves: moves.into_slice() })
    }

    /// Writes the fans that are one group to `by_point`, and hands each of the others to `by_corner`.
    fn run(
        self,
        mut workspace: Workspace<'_>,
        by_point: &Shared<'_, [f32; 4]>,
        by_corner: CornerTangents<'_>,
    ) -> Result<()> {
        let (tier, mut grouping) = (workspace.tier, Grouping::take(&mut workspace.scratch, self)?);
        let mut settling = orientation::Settling::take(&mut workspace.scratch, self)?;
        let verdicts = self
            .fans
            .run_bundles(&mut workspace, &|bundles| with_lanes!(tier, L => whole::run::<L>(self, bundles, by_point)))?;
        self.run_several(tier, verdicts, by_corner)?;
        settling.recall_contested(self.fans, verdicts);
        let orientations = settling.settle(&mut marked(verdicts, whole::HAS_FOLLOWER), &mut grouping)?;
        marked(verdicts, whole::IRREGULAR)
            .try_for_each(|point| by_corner(point, grouping.tangents(point, orientations)))
    }

    // Out of line, so that its stack is not held during the other passes.
    #[inline(never)]
    fn run_several(self, tier: Tier, verdicts: &mut [u8], by_corner: CornerTangents<'_>) -> Result<()> {
        let bundles = &mut Bundles::new(0, verdicts, whole::SEVERAL_GROUPS);
        with_eight_lanes!(tier, L => several::run::<L>(self, bundles, by_corner))
    }

    /// The points after and before some corners in their triangles.
    #[inline(always)]
    fn neighbors<L: Lanes>(self, corners: &[Corner; MAX_LANES], neighbors: &mut [[u32; MAX_LANES]; 2]) {
        let [first, second, third, _] = L::from_items(
            // SAFETY: a fan's corners are of these triangles.
            #[inline(always)]
            |lane| unsafe { L::read_item::<3>(self.points.as_ptr().add(3 * scalar(&corners[lane]).triangle()).cast()) },
        );
        let side = L::load(corners) & L::splat_bits(3);
        let (is_first, is_second) = (side.equal_bits(L::zero()), side.equal_bits(L::splat_bits(1)));
        is_first.select(second, is_second.select(third, first)).store(&mut neighbors[0]);
        is_first.select(third, is_second.select(first, second)).store(&mut neighbors[1]);
    }

    /// The records of some points of the fans, or of their neighbours.
    #[inline(always)]
    fn gather<L: Lanes>(self, points: &[u32; MAX_LANES]) -> Point<L> {
        let [first, second] = each(
            #[inline(always)]
            |half| {
                L::from_items(
                    // SAFETY: every point has a record.
                    #[inline(always)]
                    |lane| L::Quad::load(&unsafe { self.records.get_unchecked(points[lane] as usize) }[half]),
                )
            },
        );
        Point { position: Xyz::of(first), normal: Xyz::of(second), u: first[3], v: second[3] }
    }
}
