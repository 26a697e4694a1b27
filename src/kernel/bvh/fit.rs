//! Copying the triangles into the leaves, and fitting the boxes around them.

use std::ops::Range;

use super::tree::{Tree, WIDTH, WideNode, leaf_len};
use crate::buffer::IndexSlice;
use crate::context::{Disjoint, Shared, Workspace};
use crate::kernel::Mesh;
use crate::simd::{Baseline, Lanes, Quad, Vector, each, with_eight_lanes};

/// The fewest leaves in a job.
const GRAIN: usize = 1 << 11;

/// The indices must have been checked.
pub(super) fn fit(workspace: &Workspace<'_>, mesh: &Mesh<'_>, records: &[[f32; 4]], tree: &mut Tree) {
    let tier = workspace.tier;
    // SAFETY: each job writes its own leaves' boxes.
    let nodes = unsafe { Disjoint::new(tree.nodes.as_mut_ptr()) };
    let leaves = Leaves {
        records,
        order: &tree.order,
        places: &tree.leaf_places,
        nodes,
        corners: Shared::new(&mut tree.corners),
    };
    workspace.jobs.run_ranges(leaves.places.len(), GRAIN, &|range| {
        with_eight_lanes!(tier, L => match mesh.indices {
            Some(IndexSlice::U32(indices)) => leaves.fit::<L>(range, |triangle| indices.as_chunks().0[triangle]),
            _ => leaves.fit::<L>(range, |triangle| each(|side| mesh.vertex_at(triangle * 3 + side) as u32)),
        });
    });
    for number in (1..tree.nodes.len()).rev() {
        let (planes, place) = (&tree.nodes[number].planes, tree.node_places[number] as usize);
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
    records: &'a [[f32; 4]],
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
    fn fit<L: Lanes>(&self, leaves: Range<usize>, vertices_of: impl Fn(usize) -> [u32; 3]) {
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
                let vertices = vertices_of(triangles[lane.min(triangles.len() - 1)] as usize);
                for (side, vertex) in vertices.into_iter().enumerate() {
                    let item = L::Quad::load(&self.records[vertex as usize]);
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
