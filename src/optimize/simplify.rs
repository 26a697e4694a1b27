//! Fewer triangles over the same vertices.

use super::collapse::{Goal, SMALL_ERROR};
use super::hints::Roles;
use super::problem::Problem;
use super::runs::Runs;
use crate::buffer::Stream;
use crate::error::ensure;
use crate::kernel::Mesh;
use crate::{Context, Result};

/// How far to simplify. With neither a ratio nor an error, the error is 0.01.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimplifyOptions<'a> {
    ratio: Option<f32>,
    max_error: Option<f32>,
    lock_border: bool,
    force: bool,
    skin: Option<[Stream<'a>; 2]>,
}

impl<'a> SimplifyOptions<'a> {
    /// Stops once at most this share of the triangles is left: above 0, and at most 1.
    pub fn ratio(self, ratio: f32) -> Self {
        Self { ratio: Some(ratio), ..self }
    }

    /// Stops before the error passes this share of the longest side of the mesh's box.
    pub fn max_error(self, max_error: f32) -> Self {
        Self { max_error: Some(max_error), ..self }
    }

    /// Keeps every vertex on an open edge, so that the mesh still meets its neighbours.
    pub fn lock_border(self, lock_border: bool) -> Self {
        Self { lock_border, ..self }
    }

    /// Where seams or a locked border keep the ratio out of reach, gives them up. It has no effect with an error limit.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// The joints and weights of a [`Mesh`], so that it keeps its triangles where it bends. A geometry's own are found.
    pub fn skin(self, joints: Stream<'a>, weights: Stream<'a>) -> Self {
        Self { skin: Some([joints, weights]), ..self }
    }

    /// What it asks of a mesh with so many triangles.
    pub(super) fn goal(&self, triangles: usize) -> Result<Goal> {
        let ratio = self.ratio.unwrap_or(1.0);
        let max_error = self.max_error.unwrap_or(if self.ratio.is_some() { f32::MAX } else { SMALL_ERROR });
        ensure!(ratio > 0.0 && ratio <= 1.0, Argument, "the ratio is {ratio}; it must be above 0 and at most 1");
        ensure!(max_error >= 0.0, Argument, "max_error is {max_error}; it must be a number from 0 up");
        Ok(Goal {
            triangles: self.ratio.map_or(0, |ratio| share_of(triangles, ratio)),
            max_error,
            lock_border: self.lock_border,
            moves_seams: self.force && max_error == f32::MAX,
            breaks_up: self.force && max_error == f32::MAX,
            keeps_shells: false,
        })
    }
}

/// The most triangles that a ratio leaves.
pub(crate) fn share_of(triangles: usize, ratio: f32) -> usize {
    // The factor keeps a ratio such as 0.7, which an f32 holds as a little less, from losing a triangle.
    (triangles as f64 * f64::from(ratio) * (1.0 + 3e-8)) as usize
}

/// What a simplification made, and how near it is to the original.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simplified<T> {
    /// The index, or the geometry.
    pub result: T,
    /// The simplifier's estimate of the largest error, as a share of the longest side of the mesh's box. Changes of
    /// normals, texture coordinates, colours and deformation count, as well as distance.
    pub error: f32,
    /// Whether [`force`](SimplifyOptions::force) had to give up seams or the border.
    pub forced: bool,
}

/// An index of fewer triangles over the mesh's own vertices, so every level of detail can share one vertex buffer.
///
/// Seams in the texture coordinates stay, so the result may be above the ratio. Weld first: copies of a vertex are
/// taken for a seam. Positions that are not finite are refused.
pub fn simplify(context: &mut Context, mesh: &Mesh<'_>, options: &SimplifyOptions<'_>) -> Result<Simplified<Vec<u32>>> {
    let skin = Vec::from_iter(options.skin);
    let named = [("position", Some(mesh.position), 3), ("normal", mesh.normal, 3), ("uv", mesh.uv, 2)];
    let in_skin = skin.iter().flat_map(|&[joints, weights]| {
        [("joints", Some(joints), weights.components()), ("weights", Some(weights), joints.components())]
    });
    for (name, stream, needed) in named.into_iter().chain(in_skin) {
        let Some((len, components)) = stream.map(|stream| (stream.len(), stream.components())) else { continue };
        let count = mesh.vertex_count();
        ensure!(components >= needed, Argument, "{name} has {components} components; it needs {needed}");
        ensure!(len >= count, Argument, "{name} has {len} items, but there are {count} vertices");
    }
    let seams = mesh.uv.into_iter().chain(skin.iter().flatten().copied()).collect();
    let roles = Roles { normal: mesh.normal, uv: mesh.uv, skin, seams, ..Roles::default() };
    let runs = Runs::of(mesh)?;
    let goal = options.goal(runs.corners.len() / 3)?;
    let solution = Problem::new(context, runs, mesh.position, &roles)?.solve(&goal)?;
    Ok(Simplified { result: solution.runs.corners, error: solution.error, forced: solution.is_forced })
}
