//! The part of a mesh inside a projector's box, with texture coordinates from the box.
//!
//! Triangles are culled in f32, with a margin for its rounding. Those that are left are clipped in f64, which alone
//! decides the result, so it is the same however they were found.

mod clip;
mod cull;
mod output;
mod place;
mod projector;

pub use output::{DecalOutput, Decals};
pub use projector::Projector;

use super::unit_box::UnitBox;
use super::{Bvh, Mesh};
use crate::simd::with_lanes;
use crate::units::Angle;
use crate::{Context, Result};
use clip::Clipper;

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

/// [`decal`] for each projector, one after another in one list.
pub fn decal_batch<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projectors: &[Projector],
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    decals_of(context, mesh, &mut projectors.iter().copied().map(Ok), options)
}

pub(crate) fn decals_of<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projectors: &mut dyn ExactSizeIterator<Item = Result<Projector>>,
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    let positions = mesh.positions()?;
    let normals = mesh.normal.map(|_| mesh.normals()).transpose()?;
    if let Some(bvh) = options.bvh {
        bvh.check_fits(mesh)?;
    }
    let mut workspace = context.workspace();
    let (tier, is_batch) = (workspace.tier, projectors.len() > 1);
    let (mut pieces, mut parts, mut candidates) =
        (workspace.scratch.list()?, workspace.scratch.list()?, workspace.scratch.list()?);
    for (number, projector) in projectors.enumerate() {
        let frame = projector.and_then(|projector| projector.frame(options, normals.is_some()));
        let frame =
            frame.map_err(|error| if is_batch { error.within(format_args!("projectors[{number}]")) } else { error })?;
        let unit_box = UnitBox::new(&frame.to_box, frame.size);
        candidates.clear();
        match options.bvh {
            Some(bvh) => bvh.triangles_near(tier, &unit_box, &mut candidates)?,
            None => {
                with_lanes!(tier, L => cull::triangles_near::<L>(workspace.step(), mesh, positions, &unit_box, &mut candidates))?
            }
        }
        let triangles = candidates.as_mut_slice();
        with_lanes!(tier, L => Clipper::<L>::new(&frame).clip_all(mesh, (positions, normals), triangles, &mut pieces))?;
        parts.push(output::Part { end: pieces.len() * 3, gradients: frame.gradients })?;
    }
    Ok(Decals {
        corners: pieces.into_slice().as_flattened(),
        parts: parts.into_slice(),
        has_normals: normals.is_some(),
        tier,
    })
}
