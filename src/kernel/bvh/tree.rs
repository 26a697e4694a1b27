//! The nodes and the leaves.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::slices::Slice;
use crate::Result;
use crate::context::{Allocator, Array};
use crate::kernel::skinned::{Shape, Skin, Vertices};
use crate::simd::{LARGE_BYTES, Tier, Vector, Xyz, each, prefetch};

/// The children of a node, and the most triangles in a leaf.
pub(in crate::kernel) const WIDTH: usize = 8;

/// The most nodes from the root to a leaf.
pub(in crate::kernel) const MAX_DEPTH: usize = 14;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(in crate::kernel) struct WideNode {
    /// Each child's least and greatest x, then y, then z. An unused child's box is inside out.
    pub planes: [[[f32; WIDTH]; 2]; 3],
    /// The number of a node, or of a leaf's first triangle in the tree's order.
    pub children: [u32; WIDTH],
    /// The child's lane, plus eight times the triangles of a leaf.
    pub tags: [u32; WIDTH],
}

impl WideNode {
    pub const EMPTY: Self = Self {
        planes: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3],
        children: [0; WIDTH],
        tags: [0, 1, 2, 3, 4, 5, 6, 7],
    };

    /// `len` is the triangles of a leaf, and zero for a node.
    #[inline(always)]
    pub fn set_child(&mut self, lane: usize, child: u32, len: usize) {
        self.children[lane] = child;
        self.tags[lane] = (len << 3 | lane) as u32;
    }

    #[inline(always)]
    pub fn boxes<V: Vector>(&self) -> [Xyz<V>; 2] {
        let [x, y, z] = &self.planes;
        [
            Xyz { x: V::load(&x[0]), y: V::load(&y[0]), z: V::load(&z[0]) },
            Xyz { x: V::load(&x[1]), y: V::load(&y[1]), z: V::load(&z[1]) },
        ]
    }
}

/// The triangles of the leaf that a tag names; zero for a node.
#[inline(always)]
pub(in crate::kernel) fn leaf_len(tag: u32) -> usize {
    (tag >> 3 & 15) as usize
}

/// Under node 0, each triangle is in one leaf. A mesh of long slivers has a second root after that, over slices of the
/// triangles, for the queries that do not mind meeting a triangle twice.
#[derive(Debug)]
pub(in crate::kernel) struct Tree {
    pub skin: Option<Skin>,
    pub vertices: Option<Vertices>,
    pub(super) triangle_count: usize,
    /// The nodes and the leaves under node 0, which come first. The rest are in use only while there are slices.
    pub(super) whole_node_count: usize,
    pub(super) whole_leaf_count: usize,
    /// For each triangle of the other leaves, the slice that their boxes hold.
    pub(super) slices: Array<Slice>,
    pub(super) vertex_count: usize,
    pub(super) tier: Tier,
    /// The root is first, and parents come before their children.
    pub(super) nodes: Array<WideNode>,
    /// The mesh's number for each triangle in the tree's order.
    pub(super) order: Array<u32>,
    /// Each leaf's nine coordinates, one array after another, and a vector of padding at the end.
    pub(super) corners: Array<f32>,
    /// For each node and each leaf, its parent's number times eight plus its lane.
    pub(super) node_places: Array<u32>,
    pub(super) leaf_places: Array<u32>,
}

impl Tree {
    /// Room for a tree whose leaves have `slots` triangles in all.
    pub(super) fn zeroed(allocator: Allocator, tier: Tier, nodes: usize, leaves: usize, slots: usize) -> Result<Self> {
        Ok(Self {
            skin: None,
            vertices: None,
            triangle_count: 0,
            whole_node_count: 0,
            whole_leaf_count: 0,
            slices: Array::empty(),
            vertex_count: 0,
            tier,
            nodes: Array::zeroed(allocator, nodes)?,
            order: Array::zeroed(allocator, slots)?,
            corners: Array::zeroed(allocator, slots.saturating_mul(9).saturating_add(WIDTH))?,
            node_places: Array::zeroed(allocator, nodes)?,
            leaf_places: Array::zeroed(allocator, leaves)?,
        })
    }

    /// Where rays and closest points start.
    #[inline(always)]
    pub fn ray_root(&self) -> u32 {
        if self.slices.is_empty() { 0 } else { self.whole_node_count as u32 }
    }

    pub(super) fn node_count(&self) -> usize {
        if self.slices.is_empty() { self.whole_node_count } else { self.nodes.len() }
    }

    pub(super) fn leaf_count(&self) -> usize {
        if self.slices.is_empty() { self.whole_leaf_count } else { self.leaf_places.len() }
    }

    /// The tree must have no slices.
    pub fn with_shape<R>(&self, use_shape: impl FnOnce(&Shape<'_>) -> R) -> R {
        assert!(self.slices.is_empty());
        let child = |node: usize, lane: usize| (self.nodes[node].children[lane], leaf_len(self.nodes[node].tags[lane]));
        use_shape(&Shape { node_count: self.node_count(), order: self.order(), child: &child })
    }

    /// The leaves under node 0, in order.
    #[inline(always)]
    pub(super) fn whole_leaves(&self) -> impl Iterator<Item = Leaf<'_>> {
        (0..self.whole_leaf_count).map(|number| self.numbered_leaf(number))
    }

    #[inline(always)]
    pub(super) fn numbered_leaf(&self, number: usize) -> Leaf<'_> {
        let place = self.leaf_places[number] as usize;
        let node = &self.nodes[place / WIDTH];
        // SAFETY: the tree named it.
        unsafe { self.leaf(node.children[place % WIDTH], node.tags[place % WIDTH]) }
    }

    #[inline(always)]
    pub fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The root is first, and parents come before their children.
    #[inline(always)]
    pub fn nodes(&self) -> &[WideNode] {
        &self.nodes[..self.node_count()]
    }

    /// The mesh's number for each triangle, leaf after leaf.
    #[inline(always)]
    pub fn order(&self) -> &[u32] {
        &self.order[..self.triangle_count]
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        View { ray_root: self.ray_root(), nodes: &self.nodes, order: &self.order, corners: &self.corners }
    }

    #[inline(always)]
    pub fn prefetch(&self, tag: u32, child: u32) {
        self.view().prefetch(tag, child);
    }

    /// # Safety
    /// As for [`View::leaf`].
    #[inline(always)]
    pub unsafe fn leaf(&self, first: u32, tag: u32) -> Leaf<'_> {
        // SAFETY: the caller vouches for it.
        unsafe { self.view().leaf(first, tag) }
    }
}

/// A tree's arrays, which a walk keeps in registers.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct View<'a> {
    pub ray_root: u32,
    nodes: &'a [WideNode],
    order: &'a [u32],
    corners: &'a [f32],
}

impl<'a> View<'a> {
    /// Asks for a child's memory, if the tree is too large to be in cache.
    #[inline(always)]
    pub fn prefetch(&self, tag: u32, child: u32) {
        if self.corners.len() > LARGE_BYTES / 2 {
            self.fetch(tag, child);
        }
    }

    /// Asks for a child's memory.
    #[inline(always)]
    pub(super) fn fetch(&self, tag: u32, child: u32) {
        let node = self.nodes.as_ptr().wrapping_add(child as usize);
        let leaf = self.corners.as_ptr().wrapping_add(child as usize * 9);
        let start: *const [u8; 64] = std::hint::select_unpredictable(leaf_len(tag) == 0, node.cast(), leaf.cast());
        (0..4).for_each(|line| prefetch(start.wrapping_add(line)));
        prefetch(start.wrapping_byte_add(leaf_len(tag) * 32 + 31));
    }

    /// # Safety
    /// The number must be the root's, or one that this tree gave for a node.
    #[inline(always)]
    pub unsafe fn node(&self, number: u32) -> &'a WideNode {
        // SAFETY: the caller vouches for it.
        unsafe { self.nodes.get_unchecked(number as usize) }
    }

    /// # Safety
    /// Both numbers must be what this tree gave for a leaf.
    #[inline(always)]
    pub unsafe fn leaf(&self, first: u32, tag: u32) -> Leaf<'a> {
        let first = first as usize;
        let len = leaf_len(tag);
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
pub(in crate::kernel) struct Leaf<'a> {
    /// As far as a vector that is loaded from the last array reaches.
    corners: &'a [f32],
    /// Their numbers in the mesh.
    pub triangles: &'a [u32],
}

impl<'a> Leaf<'a> {
    /// `corners` has nine arrays as long as `triangles`, the first corner's x, y and z first, and then padding.
    #[inline(always)]
    pub fn new(corners: &'a [f32], triangles: &'a [u32]) -> Self {
        assert!(triangles.len() <= WIDTH && corners.len() >= triangles.len() * 8 + WIDTH);
        Self { corners, triangles }
    }

    /// One coordinate of one corner of each triangle. Lanes past the last hold other numbers.
    #[inline(always)]
    pub fn lanes<V: Vector>(&self, corner: usize, axis: usize) -> V {
        assert!(corner < 3 && axis < 3 && V::LANES == WIDTH);
        // SAFETY: the slice reaches a vector past the start of the ninth array.
        unsafe {
            V::read(
                self.corners.as_ptr().add(axis * self.triangles.len()).add(corner * 3 * self.triangles.len()).cast(),
            )
        }
    }

    #[inline(always)]
    pub fn corner<V: Vector>(&self, corner: usize) -> Xyz<V> {
        Xyz { x: self.lanes(corner, 0), y: self.lanes(corner, 1), z: self.lanes(corner, 2) }
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> [Vec3; 3] {
        // SAFETY: as for `lanes`.
        let coordinate =
            |array: usize| unsafe { *self.corners.get_unchecked(array * self.triangles.len() + lane % WIDTH) };
        each(|corner| Vec3::new(coordinate(corner * 3), coordinate(corner * 3 + 1), coordinate(corner * 3 + 2)))
    }

    /// A bit for each triangle that `mask` does not rule out.
    #[inline(always)]
    pub fn left_by<V: Vector>(&self, mask: V) -> u32 {
        !mask.bitmask() & ((1 << self.triangles.len()) - 1)
    }
}

/// The lanes whose bits are set.
#[inline(always)]
pub(in crate::kernel) fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % WIDTH);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
