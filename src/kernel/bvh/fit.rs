//! Copying the triangles into the leaves, and fitting the boxes around them.

use std::ops::Range;

use glam::Vec3;

use super::tree::{Tree, WIDTH, WideNode, leaf_len};
use crate::buffer::IndexSlice;
use crate::context::{Disjoint, Shared, Workspace};
use crate::kernel::Mesh;
use crate::simd::{Baseline, Lanes, Quad, Vector, each, with_eight_lanes};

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
        places: &tree.leaf_places,
        // SAFETY: each job writes its own leaves' boxes.
        nodes: unsafe { Disjoint::new(tree.nodes.as_mut_ptr()) },
        corners: Shared::new(&mut tree.corners),
    };
    let fit_leaves = |range| with_eight_lanes!(tier, L => leaves.fit::<L>(range, source));
    workspace.jobs.run_ranges(leaves.places.len(), GRAIN, &fit_leaves);
    fit_slices(tree);
    fit_nodes(tree);
}

/// Shrinks the boxes of the leaves that hold slices.
fn fit_slices(tree: &mut Tree) {
    let mut first = 0;
    for number in tree.whole_leaf_count..tree.leaf_places.len() {
        let leaf = tree.numbered_leaf(number);
        let slices = &tree.slices[first..first + leaf.triangles.len()];
        let boxes = slices.iter().enumerate().map(|(lane, slice)| slice.bounds(leaf.triangle(lane)));
        let bounds = boxes.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[a, b], [min, max]| [a.min(min), b.max(max)]);
        first += slices.len();
        let place = tree.leaf_places[number] as usize;
        // SAFETY: the parent exists.
        unsafe { set_box(&raw mut tree.nodes[place / WIDTH], place % WIDTH, bounds.map(|end| end.extend(0.0).into())) };
    }
}

fn fit_nodes(tree: &mut Tree) {
    for number in (1..tree.nodes.len()).rev().filter(|&number| number != tree.ray_root as usize) {
        let planes = &tree.nodes[number].planes;
        let place = tree.node_places[number] as usize;
        let folded = |end: usize, join: fn(Baseline, Baseline) -> Baseline| {
            let half =
                |axis: usize| join(Baseline::load(&planes[axis % 3][end]), Baseline::load(&planes[axis % 3][end][4..]));
            let [a, b, c, d] = Baseline::from_items(half);
            join(join(a, b), join(c, d)).to_array()
        };
        let corners = [folded(0, Baseline::min), folded(1, Baseline::max)];
        // SAFETY: the parent exists.
        unsafe { set_box(&raw mut tree.nodes[place / WIDTH], place % WIDTH, corners) };
    }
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
        let (node, lane) =
            (self.nodes.wrapping_add(self.places[leaf] as usize / WIDTH), self.places[leaf] as usize % WIDTH);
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
        let (mut items, mut spare) = ([[L::Quad::zero(); WIDTH]; 3], [0.0; 10 * WIDTH]);
        for leaf in leaves {
            let (span, place) = (self.span(leaf), self.places[leaf] as usize);
            let (mut min, mut max) = (L::Quad::splat(f32::INFINITY), L::Quad::splat(f32::NEG_INFINITY));
            let triangles = &self.order[span.clone()];
            // A short leaf repeats its last triangle, which costs less than a loop of unforeseeable length.
            for lane in 0..WIDTH {
                let last = lane.min(triangles.len() - 1);
                for (side, item) in source.of::<L::Quad>(span.start + last, triangles[last]).into_iter().enumerate() {
                    (items[side][lane], min, max) = (item, item.min(min), item.max(max));
                }
            }
            // SAFETY: the node exists, and the leaf is this job's.
            unsafe { set_box(self.nodes.add(place / WIDTH), place % WIDTH, [min.to_array(), max.to_array()]) };
            // Each array's vector spills into the next array, which is written after it.
            let (own, len) = (&mut corners[(span.start - start) * 9..], span.len());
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
