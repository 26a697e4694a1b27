//! How much each face counts in the normal of a point.
//!
//! Angle weights are Thürmer and Wüthrich's, "Computing Vertex Normals from Polygonal Facets" (1998).

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

use super::Mesh;
use super::block::{load_xyz, vectors};
use super::fans::{Corner, GRAIN};
use super::flat::{BLOCK, corners_of, padded_triangles};
use super::mesh::runs;
use super::polygons::{self, Face, Neighbours};
use crate::Result;
use crate::context::{Shared, Workspace};
use crate::simd::{Aligned, Lanes, MAX_LANES, Vector, each, with_lanes};

/// How much a face counts in the normal at one of its corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NormalWeight {
    /// By its area, so large faces stay flat beside small bevels.
    Area,
    /// By its angle at the corner, so the normal is the same however the surface is cut into triangles.
    Angle,
    /// All alike.
    Equal,
    /// By its area times its angle at the corner. Large faces stay flat beside small bevels, and a cylinder stays round
    /// whichever way its quads are split. A polygon's thin triangles count as half of its largest.
    #[default]
    AreaAngle,
}

/// A record for each triangle.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a>(pub &'a [Face]);

impl<'a> Faces<'a> {
    /// The mesh's indices must each name one of `positions`.
    pub(super) fn new(
        workspace: &mut Workspace<'a>,
        mesh: &Mesh<'_>,
        positions: &[[f32; 4]],
        weight: NormalWeight,
    ) -> Result<Self> {
        let tier = workspace.tier;
        let faces = workspace.scratch.take(mesh.triangle_count().next_multiple_of(MAX_LANES))?;
        let uneven = workspace.scratch.take::<u64>(faces.len().div_ceil(BLOCK))?;
        let marks = Shared::new(uneven);
        workspace.jobs.run_slices(faces, GRAIN / 4, &|start, faces| {
            // SAFETY: jobs start at whole blocks, and each has its own.
            let marks = unsafe { marks.part(start.div_ceil(BLOCK)..(start + faces.len()).div_ceil(BLOCK)) };
            with_lanes!(tier, L => measure::<L>(mesh, positions, weight, start, faces, marks));
        });
        if weight == NormalWeight::AreaAngle {
            let corner_of = |triangle: usize| Vec3::from_slice(&positions[mesh.vertex_at(3 * triangle)]);
            polygons::even_out(&mut faces[..mesh.triangle_count()], uneven, corner_of);
        }
        Ok(Self(faces))
    }

    /// The normal of a corner's triangle, and the corner's weight.
    #[inline(always)]
    pub(super) fn at(self, corner: Corner) -> [f32; 4] {
        let [[x, y, z, _], weights] = &self.0[corner.triangle()];
        [*x, *y, *z, weights[corner.side()]]
    }
}

#[inline(always)]
fn measure<L: Lanes>(
    mesh: &Mesh<'_>,
    positions: &[[f32; 4]],
    by: NormalWeight,
    start: usize,
    faces: &mut [Face],
    uneven: &mut [u64],
) {
    let mut buffer = [0; BLOCK * 3];
    let Aligned([areas, corners @ ..]) = &mut Aligned([[0.0f32; BLOCK]; 4]);
    let Aligned(neighbours) = &mut Aligned(Neighbours::new());
    // Each step is a long chain, so in a loop of its own several vectors overlap.
    for (block, uneven) in runs(0..faces.len(), BLOCK).zip(uneven) {
        let triangles = padded_triangles(mesh, start + block.start..start + block.end, &mut buffer);
        let faces = &mut faces[block];
        let len = faces.len();
        for (at, faces) in vectors::<L>(len).zip(faces.chunks_exact_mut(L::LANES)) {
            let [a, b, c] = corners_of::<L>(&triangles[at..][..L::LANES], positions);
            let edges = [b - a, c - b, a - c];
            for side in 0..3 {
                edges[side].dot(edges[(side + 2) % 3]).negated().store(&mut corners[side][at..]);
            }
            let doubled = edges[1].cross(a - b);
            let normal = doubled.normalized();
            let area = doubled.dot(normal);
            area.store(&mut areas[at..]);
            neighbours.set(at, normal, area);
            L::to_items(
                normal.with_w(L::zero()),
                #[inline(always)]
                |lane, normal| normal.store(&mut faces[lane][0]),
            );
        }
        for at in vectors::<L>(len) {
            for plane in corners.iter_mut() {
                corner_weight(L::load(&plane[at..]), L::load(&areas[at..]), by).store(&mut plane[at..]);
            }
        }
        for (at, faces) in vectors::<L>(len).zip(faces.chunks_exact_mut(L::LANES)) {
            L::to_items(
                load_xyz::<L>(corners, at).with_w(L::zero()),
                #[inline(always)]
                |lane, weights| weights.store(&mut faces[lane][1]),
            );
        }
        *uneven = neighbours.uneven::<L>(len);
    }
}

/// From the dot product of the corner's edges and the length of their cross product. One that is not finite is zero.
#[inline(always)]
fn corner_weight<L: Lanes>(dot: L, doubled_area: L, by: NormalWeight) -> L {
    let mut weight =
        if matches!(by, NormalWeight::Area | NormalWeight::AreaAngle) { doubled_area } else { L::splat(1.0) };
    if matches!(by, NormalWeight::Angle | NormalWeight::AreaAngle) {
        weight = weight * angle_of(dot, doubled_area);
    }
    weight & weight.less(L::splat(f32::INFINITY))
}

/// The angle of a point whose `y` is not negative, by formula 4.4.49 of Abramowitz and Stegun. Unlike an arc cosine, it
/// tells thin angles well.
#[inline(always)]
fn angle_of<L: Lanes>(x: L, y: L) -> L {
    const TERMS: [f32; 8] =
        [-0.33333147, 0.19993551, -0.142089, 0.10656264, -0.07528964, 0.042909615, -0.016165737, 0.0028662258];
    let ratio = x.abs().min(y) / x.abs().max(y);
    let second = ratio * ratio;
    let fourth = second * second;
    // Estrin's scheme, whose chain is half as long as Horner's.
    let [a, b, c, d] = each(
        #[inline(always)]
        |pair| L::splat(TERMS[2 * pair]) + L::splat(TERMS[2 * pair + 1]) * second,
    );
    let from_axis = ratio + ratio * second * (a + b * fourth + (c + d * fourth) * (fourth * fourth));
    let acute = x.abs().less(y).select(L::splat(FRAC_PI_2) - from_axis, from_axis);
    x.less(L::zero()).select(L::splat(PI) - acute, acute)
}
