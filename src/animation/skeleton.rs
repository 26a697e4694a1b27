//! Skeletons: the nodes that a skinned part follows.

use std::sync::Arc;

use glam::{DMat4, Mat4};

/// The joints that one or more skinned parts follow. glTF calls it a skin.
#[derive(Clone, Debug)]
pub struct Skeleton {
    pub(crate) name: String,
    pub(crate) joints: Arc<[Joint]>,
}

/// One bone of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// What the file calls it. It may be empty.
    pub name: String,
    /// The nearest joint above it in the same skeleton. A parent can come after its child.
    pub parent: Option<usize>,
    /// From the space of the skinned part to the joint's own, in the pose in which the two were bound.
    pub inverse_bind_matrix: Mat4,
    pub(crate) node: usize,
}

impl Joint {
    /// From the space of the skinned part to the world, given each node's matrix to the world.
    pub(crate) fn skinning_matrix(&self, worlds: &[DMat4]) -> DMat4 {
        worlds[self.node] * self.inverse_bind_matrix.as_dmat4()
    }
}

impl Skeleton {
    /// What the file calls it. It may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The joints, in the order in which a part's `skinIndex` attribute numbers them.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }
}
