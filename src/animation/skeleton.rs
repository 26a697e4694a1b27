//! Skeletons: the nodes that a skinned part follows.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, Mat4};

use crate::io::Model;

/// The joints that one or more skinned parts follow. glTF calls it a skin.
#[derive(Clone, Debug)]
pub struct Skeleton {
    name: String,
    joints: Arc<[Joint]>,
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
    pub(in crate::io) node: usize,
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

    /// For each joint, the matrix from the part's space to the world, given each node's matrix to the world.
    pub(in crate::io) fn matrices(&self, worlds: &[DMat4]) -> impl ExactSizeIterator<Item = Mat4> {
        self.joints.iter().map(|joint| (worlds[joint.node] * joint.inverse_bind_matrix.as_dmat4()).as_mat4())
    }
}

impl Model {
    /// The skeletons that the scene's skinned parts follow. [`PartPose`](super::PartPose) says which a part has.
    pub fn skeletons(&self) -> &[Skeleton] {
        &self.skeletons
    }

    /// Adds a skeleton of nodes that the model has, each with its inverse bind matrix, and returns its number.
    pub(in crate::io) fn add_skeleton(&mut self, name: &str, joints: &[(usize, Mat4)]) -> usize {
        let numbers: HashMap<_, _> = joints.iter().enumerate().map(|(number, joint)| (joint.0, number)).collect();
        let joints = joints.iter().map(|&(node, inverse_bind_matrix)| {
            let mut above = std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent);
            let parent = above.find_map(|node| numbers.get(&node).copied());
            Joint { name: self.nodes[node].name.clone(), parent, inverse_bind_matrix, node }
        });
        self.skeletons.push(Skeleton { name: name.to_owned(), joints: joints.collect() });
        self.skeletons.len() - 1
    }
}
