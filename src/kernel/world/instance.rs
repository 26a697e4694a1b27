//! What is put into a world.

use glam::Mat4;

use crate::kernel::{Bvh, Pose};

/// A tree, with where it is and how it is posed. A world copies all of it, and keeps the tree alive.
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
    pub(super) bvh: &'a Bvh,
    pub(super) mesh_to_world: Mat4,
    pub(super) layers: u32,
    pub(super) pose: Pose<'a>,
}

impl<'a> Instance<'a> {
    /// The tree as it is: unmoved, at rest and on the first layer.
    #[inline]
    pub fn new(bvh: &'a Bvh) -> Self {
        Self { bvh, mesh_to_world: Mat4::IDENTITY, layers: 1, pose: Pose::default() }
    }

    /// Places it by an affine matrix, which may mirror, shear or scale. One that flattens a dimension hides it.
    #[inline]
    pub fn mesh_to_world(self, mesh_to_world: Mat4) -> Self {
        Self { mesh_to_world, ..self }
    }

    /// A bit for each layer that it is on. 0 is the first layer.
    #[inline]
    pub fn layers(self, layers: u32) -> Self {
        Self { layers: layers.max(1), ..self }
    }

    /// Joint matrices and morph weights, for a tree from [`Bvh::new_skinned`].
    #[inline]
    pub fn pose(self, pose: Pose<'a>) -> Self {
        Self { pose, ..self }
    }
}
