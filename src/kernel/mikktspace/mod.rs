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

use super::access::{Sink, Source};
use super::fans::{Bundles, Corner, Entry, Fans, GRAIN, Verdict};
use super::fans::{corner_points, marked, rerun_bundles, room_to_sort, sort_into_classes, write_corners};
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
    let output = Sink::<4>::new(corner_tangents, "corner_tangents", mesh.corner_count())?;
    let mut workspace = context.workspace();
    let joined = PointMesh::of(&mut workspace, mesh, vertices, options)?;
    let by_point = workspace.scratch.take(joined.fans.spans.len())?;
    let mut rest = joined.run_whole(&mut workspace, by_point)?;

    // Nothing is allocated from here on, so nothing can fail.
    let Workspace { tier, jobs, .. } = workspace;
    write_corners(tier, jobs, joined.points, by_point, output);
    // SAFETY: each corner is in one fan.
    let output = unsafe { Disjoint::new(output) };
    let write_fan = |point: usize, tangents: &[[f32; 4]]| {
        for (corner, &tangent) in joined.fans.fan(point).iter().zip(tangents) {
            output.set_item::<Baseline>(corner.slot(), Quad::new(tangent));
        }
        Ok(())
    };
    rerun_bundles(jobs, rest.verdicts, whole::SEVERAL_GROUPS, &|bundles| {
        _ = joined.run_several(tier, bundles, &mut &write_fan)
    });
    rest.run_irregular(&mut &write_fan)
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
        let are_points = fans.spans.len() == mesh.vertex_count();
        let mut vertices = [0; MAX_LANES];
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

/// The fans that are not one group.
struct Rest<'a> {
    verdicts: &'a mut [Verdict],
    grouping: Grouping<'a>,
    orientations: &'a [u8],
}

impl Rest<'_> {
    /// Comes last, since it takes the fans that no pass in lanes could finish.
    fn run_irregular(&mut self, by_corner: CornerTangents<'_>) -> Result<()> {
        marked(self.verdicts, whole::IRREGULAR)
            .try_for_each(|point| by_corner(point, self.grouping.tangents(point, self.orientations)))
    }
}

impl<'a> PointMesh<'a> {
    fn of(
        workspace: &mut Workspace<'a>,
        mesh: &Mesh<'a>,
        vertices: Vertices<'_>,
        options: &TangentOptions,
    ) -> Result<Self> {
        mesh.check_indices_in(workspace)?;
        let key = [vertices.positions.stream(), vertices.normals.stream(), vertices.uvs.stream()];
        let (points, point_count) = corner_points(workspace, mesh, &key, Rounding::Exact)?;
        let tier = workspace.tier;
        let fans = Fans::new(workspace, points, point_count)?;
        let records = workspace.scratch.take(point_count.next_multiple_of(MAX_LANES))?;
        workspace.jobs.run_slices(
            records,
            GRAIN / 4,
            &|start, records| with_lanes!(tier, L => vertices.stage::<L>(mesh, fans, start, records)),
        );
        Ok(Self { points, records, fans, options: *options })
    }

    /// Tangents that are within `tolerance` of each other at a point are one.
    pub(super) fn point_tangents<'b>(self, workspace: &mut Workspace<'b>, tolerance: f32) -> Result<PointTangents<'b>> {
        let first = workspace.scratch.take(self.fans.spans.len())?;
        let entries = workspace.scratch.take::<Entry>(room_to_sort(self.fans.largest))?;
        let mut others = workspace.scratch.list()?;
        let mut moves = workspace.scratch.list()?;
        let tier = workspace.tier;
        let mut step = workspace.step();
        let mut rest = self.run_whole(&mut step, first)?;
        let mut by_corner = |point: usize, tangents: &[[f32; 4]]| {
            for ((entry, &corner), &tangent) in entries.iter_mut().zip(self.fans.fan(point)).zip(tangents) {
                *entry = Entry::new(corner, tangent, [0.0; 2]);
            }
            for (number, class) in sort_into_classes(entries, tangents.len(), tolerance).enumerate() {
                let tangent = class[0].direction;
                if number == 0 {
                    first[point] = tangent;
                } else {
                    class.iter().try_for_each(|entry| moves.push([entry.corner.slot() as u32, others.len() as u32]))?;
                    others.push(OtherTangent { point: point as u32, tangent })?;
                }
            }
            Ok(())
        };
        self.run_several(tier, &mut Bundles::new(0, rest.verdicts, whole::SEVERAL_GROUPS), &mut by_corner)?;
        rest.run_irregular(&mut by_corner)?;
        moves.as_mut_slice().sort_unstable_by_key(|moved| moved[0]);
        Ok(PointTangents { first, others: others.into_slice(), moves: moves.into_slice() })
    }

    /// Writes the fans that are one group to `by_point`, and prepares for the others.
    fn run_whole<'b>(self, workspace: &mut Workspace<'b>, by_point: &mut [[f32; 4]]) -> Result<Rest<'b>>
    where
        'a: 'b,
    {
        let tier = workspace.tier;
        let mut grouping = Grouping::take(&mut workspace.scratch, self)?;
        let mut settling = orientation::Settling::take(&mut workspace.scratch, self)?;
        let by_point = Shared::new(by_point);
        let verdicts = self
            .fans
            .run_bundles(workspace, &|bundles| with_lanes!(tier, L => whole::run::<L>(self, bundles, &by_point)))?;
        settling.recall_contested(self.fans, verdicts);
        let orientations = settling.settle(&mut marked(verdicts, whole::HAS_FOLLOWER), &mut grouping)?;
        Ok(Rest { verdicts, grouping, orientations })
    }

    // Out of line, so that its stack is not held during the other passes.
    #[inline(never)]
    fn run_several(self, tier: Tier, bundles: &mut Bundles<'_>, by_corner: CornerTangents<'_>) -> Result<()> {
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
        let is_first = side.equal_bits(L::zero());
        let is_second = side.equal_bits(L::splat_bits(1));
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
