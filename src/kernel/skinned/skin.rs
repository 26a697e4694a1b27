//! A tree's skin.

use glam::Vec3;

use super::fans::Fans;
use super::hulls::Hulls;
use super::leaves::{Children, LEAF_FLOATS, Leaves, Shape};
use super::points::Points;
use super::posture::Posture;
use crate::simd::{Baseline, Pair, Quad, Vector};
use crate::{Context, Result};

/// The bytes of a posed leaf with its triangles' numbers. A node takes fewer.
pub(in crate::kernel) const POSED_PART: usize = 320;

#[derive(Debug)]
pub(in crate::kernel) struct Skin {
    pub points: Points,
    leaves: Leaves,
    hulls: Hulls,
    fans: Fans,
}

impl Skin {
    pub fn new(context: &mut Context, shape: &Shape<'_>, points: Points) -> Result<Self> {
        let allocator = context.allocator();
        let leaves = Leaves::new(context.workspace().scratch, allocator, shape, &points)?;
        let hulls = Hulls::new(context.workspace().scratch, allocator, &leaves, &points)?;
        Ok(Self { fans: Fans::new(allocator, &points)?, points, leaves, hulls })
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

    /// Its nodes, its leaves and its points.
    pub fn counts(&self) -> [usize; 3] {
        [self.leaves.nodes.len(), self.leaves.len(), self.points.len()]
    }

    /// The [`POSED_PART`]s that hold all of it when it is posed.
    pub fn part_count(&self) -> usize {
        let [nodes, leaves, points] = self.counts();
        nodes + leaves + (points * size_of::<[f32; 4]>()).div_ceil(POSED_PART)
    }

    #[inline(always)]
    pub fn children(&self, node: u32) -> &Children {
        &self.leaves.nodes[node as usize]
    }

    /// A normal at a point, turned by the morph targets and then by the joints. It keeps no particular length.
    #[inline]
    pub fn pose_normal(&self, posture: &Posture<'_>, point: u32, mut normal: Vec3) -> Vec3 {
        if !posture.morph_weights.is_empty() {
            normal = self.fans.follow(&self.points, posture, point, normal);
        }
        posture.turn_at(&self.points, point) * normal
    }

    /// The least and greatest x, y and z of a node's children.
    #[inline(always)]
    pub fn pose_node<V: Pair>(&self, posture: &Posture<'_>, node: u32) -> [[V; 2]; 3] {
        self.hulls.pose(node, self.points.skinning, posture)
    }

    /// Writes a leaf's posed coordinates as a tree keeps them, and returns its start in the tree's order.
    #[inline(always)]
    pub fn pose_leaf<V: Pair>(&self, posture: &Posture<'_>, leaf: u32, corners: &mut [f32; LEAF_FLOATS]) -> u32 {
        let mut posed = [[0.0; 4]; 32];
        let places = self.leaves.points_of(leaf).iter().copied().zip(&mut posed);
        posture.place::<V>(&self.points, self.leaves.influences_of(leaf), places);
        self.leaves.fill::<V>(
            leaf,
            #[inline(always)]
            |place| Baseline::new(posed[place % 32]),
            corners,
        )
    }

    #[inline(always)]
    pub fn pose_points<V: Pair>(&self, posture: &Posture<'_>, posed: &mut [[f32; 4]]) {
        posture.place::<V>(&self.points, usize::MAX, (0..).zip(posed));
    }

    /// As [`pose_leaf`](Self::pose_leaf), from all the posed points. It also gives the leaf's least and greatest corner.
    #[inline(always)]
    pub fn gather_leaf<V: Pair>(
        &self,
        all: &[[f32; 4]],
        leaf: u32,
        corners: &mut [f32; LEAF_FLOATS],
    ) -> (u32, [Baseline; 2]) {
        let mut posed = [Baseline::zero(); 32];
        let mut bounds = [Baseline::splat(f32::INFINITY), Baseline::splat(f32::NEG_INFINITY)];
        for (to, &point) in posed.iter_mut().zip(self.leaves.points_of(leaf)) {
            *to = Baseline::new(all[point as usize]);
            bounds = [to.min(bounds[0]), to.max(bounds[1])];
        }
        (
            self.leaves.fill::<V>(
                leaf,
                #[inline(always)]
                |place| posed[place % 32],
                corners,
            ),
            bounds,
        )
    }
}
