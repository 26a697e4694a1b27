//! Copying the triangles into the leaves, and fitting the boxes around them.

use std::ops::Range;

use super::slices::{Slice, slice_bounds};
use super::tree::{Tree, WIDTH, WideNode, leaf_len};
use crate::buffer::IndexSlice;
use crate::context::{Disjoint, Shared, Workspace};
use crate::kernel::Mesh;
use crate::simd::{Baseline, Lanes, Pair, Quad, Vector, Xyz, each, with_eight_lanes};

/// The fewest leaves in a job.
const GRAIN: usize = 1 << 11;

/// Where a fit reads the triangles.
pub(super) trait Corners: Sync {
    /// The corners of the triangle in a slot of the tree's order. Their fourth components mean nothing.
    fn of<Q: Quad>(&self, slot: usize, triangle: u32) -> [Q; 3];
}

struct Indexed<'a, F> {
    records: &'a [[f32; 4]],
    vertices_of: F,
}

impl<F: Fn(usize) -> [u32; 3] + Sync> Corners for Indexed<'_, F> {
    #[inline(always)]
    fn of<Q: Quad>(&self, _: usize, triangle: u32) -> [Q; 3] {
        let [a, b, c] = (self.vertices_of)(triangle as usize);
        [Q::load(&self.records[a as usize]), Q::load(&self.records[b as usize]), Q::load(&self.records[c as usize])]
    }
}

/// `records` has the mesh's positions. The indices must have been checked.
pub(super) fn fit_to_mesh(workspace: &Workspace<'_>, tree: &mut Tree, mesh: &Mesh<'_>, records: &[[f32; 4]]) {
    if let Some(IndexSlice::U32(indices)) = mesh.indices {
        let triangles = indices.as_chunks().0;
        fit(workspace, tree, &Indexed { records, vertices_of: |triangle: usize| triangles[triangle] });
    } else {
        let vertices_of = |triangle: usize| each(|side| mesh.vertex_at(triangle * 3 + side) as u32);
        fit(workspace, tree, &Indexed { records, vertices_of });
    }
}

pub(super) fn fit(workspace: &Workspace<'_>, tree: &mut Tree, source: &impl Corners) {
    let tier = workspace.tier;
    let leaves = Leaves {
        order: &tree.order,
        places: &tree.leaf_places[..tree.leaf_count()],
        // SAFETY: each job writes its own leaves' boxes.
        nodes: unsafe { Disjoint::new(tree.nodes.as_mut_ptr()) },
        corners: Shared::new(&mut tree.corners),
    };
    let fit_leaves = |range| with_eight_lanes!(tier, L => leaves.fit::<L>(range, source));
    workspace.jobs.run_ranges(leaves.places.len(), GRAIN, &fit_leaves);
    with_eight_lanes!(tier, L => fit_slices::<<L as Lanes>::Pair>(tree));
    fit_nodes(tree);
}

/// Shrinks the boxes of the leaves that hold slices.
#[inline(always)]
fn fit_slices<V: Pair>(tree: &mut Tree) {
    let mut first = 0;
    for number in tree.whole_leaf_count..tree.leaf_count() {
        let leaf = tree.numbered_leaf(number);
        let slices = &tree.slices[first..first + leaf.triangles.len()];
        first += slices.len();
        let slices: [_; WIDTH] = each(|lane| slices.get(lane).copied().unwrap_or(Slice { number: 0, count: 0 }));
        let numbers = V::load(&each::<f32, WIDTH>(|lane| slices[lane].number.into()));
        let counts = V::load(&each::<f32, WIDTH>(|lane| slices[lane].count.into()));
        let ([min, max], is_finite) = slice_bounds([leaf.corner(0), leaf.corner(1), leaf.corner(2)], numbers, counts);
        let is_left_out = (is_finite & V::zero().less(counts)) ^ V::splat_bits(!0);
        let min = min.replaced(is_left_out, Xyz::splat([f32::INFINITY; 3]));
        let max = max.replaced(is_left_out, Xyz::splat([f32::NEG_INFINITY; 3]));
        let mut planes = [[[0.0; WIDTH]; 2]; 3];
        for (axis, [low, high]) in planes.iter_mut().enumerate() {
            min.to_array()[axis].store(low);
            max.to_array()[axis].store(high);
        }
        let place = tree.leaf_places[number] as usize;
        // SAFETY: the parent exists.
        unsafe { set_box(&raw mut tree.nodes[place / WIDTH], place % WIDTH, joined(&planes)) };
    }
}

fn fit_nodes(tree: &mut Tree) {
    for number in (1..tree.whole_node_count).chain(tree.whole_node_count + 1..tree.node_count()).rev() {
        let bounds = joined(&tree.nodes[number].planes);
        let place = tree.node_places[number] as usize;
        // SAFETY: the parent exists.
        unsafe { set_box(&raw mut tree.nodes[place / WIDTH], place % WIDTH, bounds) };
    }
}

/// The least and the greatest corner of eight boxes.
#[inline(always)]
fn joined(planes: &[[[f32; WIDTH]; 2]; 3]) -> [[f32; 4]; 2] {
    let halves = |axis: usize, end: usize| each::<_, 2>(|half| Baseline::load(&planes[axis % 3][end][half * 4..]));
    let [a, b, c, d] = Baseline::from_items(|axis| halves(axis, 0)[0].min(halves(axis, 0)[1]));
    let min = a.min(b).min(c.min(d));
    let [a, b, c, d] = Baseline::from_items(|axis| halves(axis, 1)[0].max(halves(axis, 1)[1]));
    [min.to_array(), a.max(b).max(c.max(d)).to_array()]
}

/// # Safety
/// The node must exist, and no other job touch this lane's box.
#[inline(always)]
unsafe fn set_box(node: *mut WideNode, lane: usize, [min, max]: [[f32; 4]; 2]) {
    for axis in 0..3 {
        // SAFETY: the caller vouches for it.
        unsafe { ((*node).planes[axis][0][lane], (*node).planes[axis][1][lane]) = (min[axis], max[axis]) };
    }
}

struct Leaves<'a> {
    order: &'a [u32],
    places: &'a [u32],
    nodes: Disjoint<*mut WideNode>,
    corners: Shared<'a, f32>,
}

impl Leaves<'_> {
    /// A leaf's triangles in the tree's order.
    #[inline(always)]
    fn span(&self, leaf: usize) -> Range<usize> {
        let node = self.nodes.wrapping_add(self.places[leaf] as usize / WIDTH);
        let lane = self.places[leaf] as usize % WIDTH;
        // SAFETY: the node exists, and no job writes these fields.
        let (first, tag) = unsafe { ((*node).children[lane] as usize, (*node).tags[lane]) };
        first..first + leaf_len(tag)
    }

    #[inline(always)]
    fn fit<L: Lanes>(&self, leaves: Range<usize>, source: &impl Corners) {
        let Some(last) = leaves.clone().next_back() else { return };
        let start = self.span(leaves.start).start;
        // SAFETY: leaves lie in order, so these are this job's.
        let corners = unsafe { self.corners.part(start * 9..self.span(last).end * 9) };
        let mut items = [[L::Quad::zero(); WIDTH]; 3];
        let mut spare = [0.0; 10 * WIDTH];
        for leaf in leaves {
            let span = self.span(leaf);
            let place = self.places[leaf] as usize;
            let mut min = L::Quad::splat(f32::INFINITY);
            let mut max = L::Quad::splat(f32::NEG_INFINITY);
            let triangles = &self.order[span.clone()];
            // A short leaf repeats its last triangle, which costs less than a loop of unforeseeable length.
            #[expect(clippy::needless_range_loop, reason = "the lane also chooses the triangle")]
            for lane in 0..WIDTH {
                let last = lane.min(triangles.len() - 1);
                for (side, item) in source.of::<L::Quad>(span.start + last, triangles[last]).into_iter().enumerate() {
                    (items[side][lane], min, max) = (item, item.min(min), item.max(max));
                }
            }
            // SAFETY: the node exists, and the leaf is this job's.
            unsafe { set_box(self.nodes.add(place / WIDTH), place % WIDTH, [min.to_array(), max.to_array()]) };
            // Each array's vector spills into the next array, which is written after it.
            let own = &mut corners[(span.start - start) * 9..];
            let len = span.len();
            let has_room = own.len() >= spare.len();
            let to = if has_room { &mut own[..10 * WIDTH] } else { &mut spare[..] };
            for (side, items) in items.iter().enumerate() {
                let mut vectors = [[L::zero(); 4]; WIDTH];
                for (part, vectors) in vectors[..WIDTH / L::LANES].iter_mut().enumerate() {
                    *vectors = L::from_items(
                        #[inline(always)]
                        |lane| items[part * L::LANES + lane],
                    );
                }
                for axis in 0..3 {
                    for (part, vectors) in vectors[..WIDTH / L::LANES].iter().enumerate() {
                        vectors[axis].store(&mut to[(side * 3 + axis) * len.min(WIDTH) + part * L::LANES..]);
                    }
                }
            }
            if !has_room {
                own[..len * 9].copy_from_slice(&spare[..len * 9]);
            }
        }
    }
}
