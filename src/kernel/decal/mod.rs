//! The part of a mesh inside a projector's box, with texture coordinates from the box.
//!
//! Triangles are culled in f32, with a margin for its rounding. Those that are left are clipped in f64, which alone
//! decides the result, so it is the same however they were found.

mod batch;
mod clip;
mod cull;
mod output;
mod projector;

pub use output::{DecalOutput, Decals};
pub use projector::Projector;

use super::{Bvh, Mesh};
use crate::units::Angle;
use crate::{Context, Result};
pub(crate) use batch::decals_of;

/// Options of [`decal`].
#[derive(Clone, Copy, Debug, Default)]
pub struct DecalOptions<'a> {
    max_angle: Option<Angle>,
    mesh_space: bool,
    bvh: Option<&'a Bvh>,
}

impl<'a> DecalOptions<'a> {
    /// Drops triangles that turn further than this from the projector's +z. At a right angle or less, those that are
    /// edge-on go too.
    pub fn max_angle(self, max_angle: Angle) -> Self {
        Self { max_angle: Some(max_angle), ..self }
    }

    /// Gives the result in the mesh's own space, so that it can move with the mesh and keeps its precision far from
    /// the world's origin.
    pub fn mesh_space(self, mesh_space: bool) -> Self {
        Self { mesh_space, ..self }
    }

    /// Visits only the triangles near the box. The tree must fit the mesh as it is now; the result is the same.
    pub fn bvh(self, bvh: &'a Bvh) -> Self {
        Self { bvh: Some(bvh), ..self }
    }
}

/// Clips a mesh to a projector's box. The result is in the context's scratch, ready to be written to streams.
///
/// It is a list of triangles in the mesh's order, by default in world space. A triangle with a coordinate that is not
/// finite is dropped.
pub fn decal<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projector: &Projector,
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    decal_batch(context, mesh, std::slice::from_ref(projector), options)
}

/// [`decal`] for each projector, one after another in one list. The context's threads share the projectors.
pub fn decal_batch<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projectors: &[Projector],
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    decals_of(context, mesh, &mut projectors.iter().copied().map(Ok), options)
}
