//! A bounding volume hierarchy over a mesh's triangles.
//!
//! Nodes have eight children and leaves up to eight triangles, so each is tested in one vector. Those tests are in f32
//! and only ever rule things out. What is left is decided one triangle at a time, so a result does not depend on the
//! tree or the tier.

mod batch;
mod build;
mod cast;
mod fit;
mod nearest;
mod overlap;
mod walk;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use batch::{RayHits, Rays};
pub use cast::{RayHit, RayOptions};
pub use nearest::ClosestPoint;

use super::Mesh;
use crate::context::Array;
use crate::error::ensure;
use crate::simd::{LARGE_BYTES, Tier, Vector, Xyz, each, prefetch};
use crate::{Context, Result};

/// The children of a node, and the most triangles in a leaf.
const WIDTH: usize = 8;

/// The most nodes from the root to a leaf.
const MAX_DEPTH: usize = 14;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct WideNode {
    /// Each child's least and greatest x, then y, then z. An unused child's box is inside out.
    planes: [[[f32; WIDTH]; 2]; 3],
    /// The number of a node, or of a leaf's first triangle in the tree's order.
    children: [u32; WIDTH],
    /// The child's lane, plus eight times the triangles of a leaf.
    tags: [u32; WIDTH],
}

impl WideNode {
    #[inline(always)]
    fn boxes<V: Vector>(&self) -> [Xyz<V>; 2] {
        let [x, y, z] = &self.planes;
        [
            Xyz { x: V::load(&x[0]), y: V::load(&y[0]), z: V::load(&z[0]) },
            Xyz { x: V::load(&x[1]), y: V::load(&y[1]), z: V::load(&z[1]) },
        ]
    }
}

/// The triangles of the leaf that a tag names; zero for a node.
#[inline(always)]
fn leaf_len(tag: u32) -> usize {
    (tag >> 3 & 15) as usize
}

/// A tree that makes rays, decals and other queries visit only the triangles near them.
///
/// It holds a copy of the triangles and no pointer to the mesh. Many threads can query one at once, and no query
/// allocates.
#[derive(Debug)]
pub struct Bvh {
    vertex_count: usize,
    tier: Tier,
    /// The root is first, and parents come before their children.
    nodes: Array<WideNode>,
    /// The mesh's number for each triangle in the tree's order.
    order: Array<u32>,
    /// Each leaf's nine coordinates, one array after another, and a vector of padding at the end.
    corners: Array<f32>,
    /// For each node and each leaf, its parent's number times eight plus its lane.
    node_places: Array<u32>,
    leaf_places: Array<u32>,
}

impl Bvh {
    /// Builds the tree, in memory from the context's allocator. Queries that take no context run on this one's tier.
    pub fn new(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        mesh.positions()?;
        mesh.check_indices(context.tier())?;
        let allocator = context.allocator();
        let mut bvh = build::build(context.workspace(), allocator, mesh)?;
        fit::fit(context.workspace(), mesh, &mut bvh)?;
        Ok(bvh)
    }

    /// Fits the tree to the same triangles in new positions. Queries stay exact, and slow down only as far as
    /// triangles that were neighbours have parted.
    pub fn refit(&mut self, context: &mut Context, mesh: &Mesh<'_>) -> Result<()> {
        mesh.positions()?;
        self.check_fits(mesh)?;
        mesh.check_indices(context.tier())?;
        fit::fit(context.workspace(), mesh, self)
    }

    pub(super) fn check_fits(&self, mesh: &Mesh<'_>) -> Result<()> {
        self.check_counts((mesh.triangle_count(), mesh.vertex_count()))
    }

    #[inline]
    pub(crate) fn check_counts(&self, given: (usize, usize)) -> Result<()> {
        let built = (self.order.len(), self.vertex_count);
        ensure!(
            built == given,
            Mismatch,
            "the BVH is for {} triangles on {} vertices, but the mesh has {} on {}",
            built.0,
            built.1,
            given.0,
            given.1
        );
        Ok(())
    }

    /// Asks for a child's memory, if the tree is too large to be in cache.
    #[inline(always)]
    fn prefetch(&self, tag: u32, child: u32) {
        if self.corners.len() > LARGE_BYTES / 2 {
            let (node, leaf) = (
                self.nodes.as_ptr().wrapping_add(child as usize),
                self.corners.as_ptr().wrapping_add(child as usize * 9),
            );
            let start: *const [u8; 64] = std::hint::select_unpredictable(leaf_len(tag) == 0, node.cast(), leaf.cast());
            (0..4).for_each(|line| prefetch(start.wrapping_add(line)));
            prefetch(start.wrapping_byte_add(leaf_len(tag) * 32 + 31));
        }
    }

    /// # Safety
    /// The number must be the root's, or one that this tree gave for a node.
    #[inline(always)]
    unsafe fn node(&self, number: u32) -> &WideNode {
        // SAFETY: the caller vouches for it.
        unsafe { self.nodes.get_unchecked(number as usize) }
    }

    /// # Safety
    /// Both numbers must be what this tree gave for a leaf.
    #[inline(always)]
    unsafe fn leaf(&self, first: u32, tag: u32) -> Leaf<'_> {
        let (first, len) = (first as usize, leaf_len(tag));
        // SAFETY: the caller vouches for the leaf, and the last one is padded.
        unsafe {
            Leaf {
                corners: self.corners.get_unchecked(first * 9..first * 9 + len * 8 + WIDTH),
                triangles: self.order.get_unchecked(first..first + len),
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Leaf<'a> {
    /// As far as a vector that is loaded from the last array reaches.
    corners: &'a [f32],
    /// Their numbers in the mesh.
    triangles: &'a [u32],
}

impl Leaf<'_> {
    /// One coordinate of one corner of each triangle. Lanes past the last hold other numbers.
    #[inline(always)]
    fn lanes<V: Vector>(&self, corner: usize, axis: usize) -> V {
        debug_assert!(corner < 3 && axis < 3 && V::LANES == WIDTH);
        // SAFETY: the slice reaches a vector past the start of the ninth array.
        unsafe {
            V::read(
                self.corners.as_ptr().add(axis * self.triangles.len()).add(corner * 3 * self.triangles.len()).cast(),
            )
        }
    }

    #[inline(always)]
    fn corner<V: Vector>(&self, corner: usize) -> Xyz<V> {
        Xyz { x: self.lanes(corner, 0), y: self.lanes(corner, 1), z: self.lanes(corner, 2) }
    }

    #[inline(always)]
    fn triangle(&self, lane: usize) -> [Vec3; 3] {
        // SAFETY: as for `lanes`.
        let coordinate =
            |array: usize| unsafe { *self.corners.get_unchecked(array * self.triangles.len() + lane % WIDTH) };
        each(|corner| Vec3::new(coordinate(corner * 3), coordinate(corner * 3 + 1), coordinate(corner * 3 + 2)))
    }

    /// A bit for each triangle that `mask` does not rule out.
    #[inline(always)]
    fn left_by<V: Vector>(&self, mask: V) -> u32 {
        !mask.bitmask() & ((1 << self.triangles.len()) - 1)
    }
}

/// The lanes whose bits are set.
#[inline(always)]
fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % WIDTH);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
