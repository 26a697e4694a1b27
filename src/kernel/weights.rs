//! How much each face counts in the normal of a point.

use std::f32::consts::{FRAC_PI_2, PI};

use super::Mesh;
use super::fans::{Corner, GRAIN};
use super::flat::{BLOCK, corners_of, face_normals_of, padded_triangles};
use super::mesh::runs;
use crate::Result;
use crate::context::Workspace;
use crate::simd::{Lanes, MAX_LANES, Vector, each, with_lanes};

/// How much a face counts in the normal at one of its corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NormalWeight {
    /// By its area, so large faces stay flat beside small bevels.
    Area,
    /// By its angle at the corner, so the normal is the same however the surface is cut into triangles.
    Angle,
    /// All alike.
    Equal,
}

/// Each triangle's unit normal, and the weights of its corners.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a> {
    pub normals: &'a [[f32; 4]],
    /// Empty when they are all 1.
    weights: &'a [[f32; 4]],
}

impl<'a> Faces<'a> {
    /// The mesh's indices must each name one of `positions`.
    pub(super) fn new(
        workspace: &mut Workspace<'a>,
        mesh: &Mesh<'_>,
        positions: &[[f32; 4]],
        weight: NormalWeight,
    ) -> Result<Self> {
        let (tier, normals) = (workspace.tier, face_normals_of(workspace, mesh, positions)?);
        let len = if weight == NormalWeight::Equal { 0 } else { mesh.triangle_count().next_multiple_of(MAX_LANES) };
        let weights = workspace.scratch.take(len)?;
        workspace.jobs.run_slices(
            weights,
            GRAIN / 2,
            &|start, weights| with_lanes!(tier, L => weigh::<L>(mesh, positions, weight, start, weights)),
        );
        Ok(Self { normals, weights })
    }

    #[inline(always)]
    pub(super) fn are_weighted(self) -> bool {
        !self.weights.is_empty()
    }

    #[inline(always)]
    pub(super) fn weight(self, corner: Corner) -> f32 {
        self.weight_at(corner.triangle(), corner.side())
    }

    #[inline(always)]
    pub(super) fn weight_at(self, triangle: usize, side: usize) -> f32 {
        self.weights.get(triangle).map_or(1.0, |weights| weights[side])
    }
}

#[inline(always)]
fn weigh<L: Lanes>(mesh: &Mesh<'_>, positions: &[[f32; 4]], by: NormalWeight, start: usize, weights: &mut [[f32; 4]]) {
    let mut buffer = [0; BLOCK * 3];
    for block in runs(0..weights.len(), BLOCK) {
        let triangles = padded_triangles(mesh, start + block.start..start + block.end, &mut buffer);
        for (triangles, weights) in triangles.chunks_exact(L::LANES).zip(weights[block].chunks_exact_mut(L::LANES)) {
            let [a, b, c] = corners_of::<L>(triangles, positions);
            let mut sides = [L::zero(); 3];
            if by == NormalWeight::Area {
                let doubled = (c - b).cross(a - b);
                sides = [doubled.dot(doubled.normalized()); 3];
            } else {
                let edges = [(b - a).normalized(), (c - b).normalized(), (a - c).normalized()];
                for side in 0..3 {
                    // The chord between the edges tells a thin angle well, and their cosine does not.
                    let chord = edges[side] + edges[(side + 2) % 3];
                    sides[side] = L::splat(FRAC_PI_2) - arc_cosine(chord.dot(chord).sqrt() * L::splat(0.5));
                }
            }
            let finite = each(
                #[inline(always)]
                |side| sides[side % 3].max(L::zero()) & sides[side % 3].less(L::splat(f32::INFINITY)),
            );
            L::to_items(
                finite,
                #[inline(always)]
                |lane, item| item.store(&mut weights[lane]),
            );
        }
    }
}

/// Formula 4.4.46 of Abramowitz and Stegun, which is good to f32's own precision.
#[inline(always)]
pub(super) fn arc_cosine<L: Lanes>(cosine: L) -> L {
    const TERMS: [f32; 7] = [0.00667009, -0.017088126, 0.03089188, -0.050174303, 0.08897899, -0.2145988, FRAC_PI_2];
    let magnitude = cosine.abs().min(L::splat(1.0));
    let mut polynomial = L::splat(-0.0012624911);
    for term in TERMS {
        polynomial = polynomial * magnitude + L::splat(term);
    }
    let acute = polynomial * (L::splat(1.0) - magnitude).sqrt();
    cosine.less(L::zero()).select(L::splat(PI) - acute, acute)
}
