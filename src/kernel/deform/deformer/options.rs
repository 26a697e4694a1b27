//! What a deformer is made from, and what a frame reads and writes.

use glam::Mat4;

use crate::Result;
use crate::buffer::{Stream, StreamMut};
use crate::error::{ensure, error};
use crate::kernel::deform::influences::Influences;
use crate::kernel::deform::palette::Entry;
use crate::kernel::deform::vertex::JointsUsed;
use crate::kernel::{MorphMode, Skinning, TangentOptions};
use crate::math::BoundingBox;

/// Where a frame's normals and tangents come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeformerNormals {
    /// The rest mesh's turn as the surface around them does, so they survive any deformation and the rest pose gives them
    /// back. Those that the rest mesh lacks are recomputed.
    #[default]
    Authored,
    /// The rest mesh's are morphed and turned by the joints, as a vertex shader does.
    Skinned,
    /// They are the posed surface's own, even at rest.
    Recomputed,
}

/// Options of [`Deformer::new`](super::Deformer::new). By default there is no skin and there are no morph targets.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeformerOptions<'a> {
    pub(super) influences: Option<[Stream<'a>; 2]>,
    pub(super) more_influences: Option<[Stream<'a>; 2]>,
    pub(crate) skinning: Skinning,
    pub(super) normals: DeformerNormals,
    pub(super) tangent: Option<Stream<'a>>,
    pub(super) tangent_options: TangentOptions,
    pub(crate) morph_positions: &'a [Stream<'a>],
    pub(super) morph_normals: &'a [Stream<'a>],
    pub(crate) morph_mode: MorphMode,
}

impl<'a> DeformerOptions<'a> {
    /// One to eight joint numbers for each vertex, and as many weights, which count as in [`skin`](crate::kernel::skin).
    pub fn skin(self, joints: Stream<'a>, weights: Stream<'a>) -> Self {
        Self { influences: Some([joints, weights]), ..self }
    }

    /// Further influences in streams of their own, as glTF stores them. There can be eight in all.
    pub fn more_influences(self, joints: Stream<'a>, weights: Stream<'a>) -> Self {
        Self { more_influences: Some([joints, weights]), ..self }
    }

    /// How the joints are blended. By default, linearly.
    pub fn skinning(self, skinning: Skinning) -> Self {
        Self { skinning, ..self }
    }

    /// Where normals and tangents come from. Skinned ones need the rest mesh's normals.
    pub fn normals(self, normals: DeformerNormals) -> Self {
        Self { normals, ..self }
    }

    /// Tangents at rest, in place of those of [`vertex_tangents`](crate::kernel::vertex_tangents). Recomputed tangents
    /// take only their handedness.
    pub fn tangent(self, tangent: Stream<'a>) -> Self {
        Self { tangent: Some(tangent), ..self }
    }

    /// The options of tangents that are computed. `keep_unused` is refused.
    pub fn tangent_options(self, tangent_options: TangentOptions) -> Self {
        Self { tangent_options, ..self }
    }

    /// Each morph target's positions. Only the vertices that a target moves are kept.
    pub fn morph_positions(self, morph_positions: &'a [Stream<'a>], morph_mode: MorphMode) -> Self {
        Self { morph_positions, morph_mode, ..self }
    }

    /// Each morph target's normals, in the same mode, for [`DeformerNormals::Skinned`].
    pub fn morph_normals(self, morph_normals: &'a [Stream<'a>]) -> Self {
        Self { morph_normals, ..self }
    }

    pub(crate) fn influences(&self) -> Result<Option<Influences<'a>>> {
        let paired = self.influences.is_some() || self.more_influences.is_none();
        ensure!(paired, Argument, "more_joints is given without joints");
        Ok(self.influences.map(|first| Influences { first, more: self.more_influences }))
    }
}

/// One frame's pose. By default it is the rest pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pose<'a> {
    pub(crate) position: Option<Stream<'a>>,
    pub(crate) matrices: Option<&'a [[f32; 16]]>,
    pub(crate) morph_weights: &'a [f32],
}

impl<'a> Pose<'a> {
    /// Positions to morph and skin in place of the rest mesh's, as from cloth or a simulation.
    pub fn position(self, position: Stream<'a>) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Each joint's matrix from the rest pose to this one. Without them the skin is left out.
    pub fn matrices(self, matrices: &'a [Mat4]) -> Self {
        Self { matrices: Some(bytemuck::cast_slice(matrices)), ..self }
    }

    /// One weight for each morph target, or none.
    pub fn morph_weights(self, morph_weights: &'a [f32]) -> Self {
        Self { morph_weights, ..self }
    }

    /// The matrices to make a palette of, for a mesh with these joints or with no skin. `None` leaves the skin out.
    pub(crate) fn checked_matrices(&self, joints: Option<&JointsUsed>) -> Result<Option<&'a [Entry]>> {
        match (self.matrices, joints) {
            (None, _) | (Some([]), None) => Ok(None),
            (Some(matrices), Some(joints)) => joints.among(matrices).map(Some),
            (Some(_), None) => Err(error!(Argument, "the pose has matrices, but the mesh was prepared with no joints")),
        }
    }

    /// One weight for each of a mesh's targets, or none if all are zero.
    pub(crate) fn checked_morph_weights(&self, targets: usize) -> Result<&'a [f32]> {
        let weights = self.morph_weights;
        let matched = weights.is_empty() || weights.len() == targets;
        ensure!(matched, Mismatch, "the pose has {} morph weights, but there are {targets} targets", weights.len());
        for (number, weight) in weights.iter().enumerate() {
            ensure!(weight.is_finite(), Argument, "morph_weights[{number}] is {weight}; it must be finite");
        }
        Ok(if weights.iter().all(|&weight| weight == 0.0) { &[] } else { weights })
    }
}

/// Where a frame goes. What is left out is not computed.
#[derive(Debug, Default)]
pub struct DeformOutput<'a> {
    pub(crate) position: Option<StreamMut<'a>>,
    pub(crate) normal: Option<StreamMut<'a>>,
    pub(crate) tangent: Option<StreamMut<'a>>,
    pub(crate) bounds: Option<&'a mut BoundingBox>,
    pub(crate) is_mapped: bool,
}

impl<'a> DeformOutput<'a> {
    /// The posed positions.
    pub fn with_position(self, position: StreamMut<'a>) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Unit normals.
    pub fn with_normal(self, normal: StreamMut<'a>) -> Self {
        Self { normal: Some(normal), ..self }
    }

    /// Four-component tangents.
    pub fn with_tangent(self, tangent: StreamMut<'a>) -> Self {
        Self { tangent: Some(tangent), ..self }
    }

    /// The box around the posed positions.
    pub fn with_bounds(self, bounds: &'a mut BoundingBox) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    /// Whether the streams are mapped GPU memory, which is fastest written in order. The results are the same.
    pub fn mapped(self, is_mapped: bool) -> Self {
        Self { is_mapped, ..self }
    }
}
