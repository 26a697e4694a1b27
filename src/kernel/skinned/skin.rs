//! A tree's skin.

use super::hulls::Hulls;
use super::leaves::{Children, LEAF_FLOATS, Leaves, Shape};
use super::points::Points;
use super::posture::Posture;
use crate::simd::Pair;
use crate::{Context, Result};

#[derive(Debug)]
pub(in crate::kernel) struct Skin {
    pub points: Points,
    leaves: Leaves,
    hulls: Hulls,
}

impl Skin {
    pub fn new(context: &mut Context, shape: &Shape<'_>, points: Points) -> Result<Self> {
        let allocator = context.allocator();
        let leaves = Leaves::new(context.workspace().scratch, allocator, shape, &points)?;
        let hulls = Hulls::new(context.workspace().scratch, allocator, &leaves, &points)?;
        Ok(Self { points, leaves, hulls })
    }

    pub fn bytes(&self) -> usize {
        self.points.bytes() + self.leaves.bytes() + self.hulls.bytes()
    }

    /// Only the points are saved, so the section serves a tree of any shape.
    pub fn saved_len(&self) -> usize {
        self.points.saved_len()
    }

    pub fn save(&self, bytes: &mut [u8]) {
        self.points.save(bytes);
    }

    pub fn load(context: &mut Context, shape: &Shape<'_>, bytes: &[u8]) -> Result<Self> {
        let points = Points::load(context.allocator(), shape.order.len(), bytes)?;
        Self::new(context, shape, points)
    }

    /// Its nodes and leaves.
    pub fn part_count(&self) -> usize {
        self.leaves.nodes.len() + self.leaves.len()
    }

    #[inline(always)]
    pub fn children(&self, node: u32) -> &Children {
        &self.leaves.nodes[node as usize]
    }

    /// The least and greatest x, y and z of a node's children.
    #[inline(always)]
    pub fn pose_node<V: Pair>(&self, posture: &Posture<'_>, node: u32) -> [[V; 2]; 3] {
        self.hulls.pose(node, self.points.skinning, posture)
    }

    /// Writes a leaf's posed coordinates as a tree keeps them, and returns its start in the tree's order.
    #[inline(always)]
    pub fn pose_leaf<V: Pair>(&self, posture: &Posture<'_>, leaf: u32, corners: &mut [f32; LEAF_FLOATS]) -> u32 {
        self.leaves.pose::<V>(&self.points, posture, leaf, corners)
    }
}
