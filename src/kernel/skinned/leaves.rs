//! The tree's shape, with each leaf's points listed once so that they are skinned once.

use bytemuck::{Pod, Zeroable};

use super::points::Points;
use crate::Result;
use crate::context::{Allocator, Array, Scratch};
use crate::simd::{Baseline, Lanes, Pair, Quad, each};

pub(super) const WIDTH: usize = 8;

/// The nine coordinates of a full leaf's triangles.
pub(in crate::kernel) const LEAF_FLOATS: usize = 9 * WIDTH;

/// A tree in which parents come before their children, and each triangle is in one leaf.
pub(in crate::kernel) struct Shape<'a> {
    pub node_count: usize,
    /// The mesh's number for each triangle, leaf after leaf.
    pub order: &'a [u32],
    /// For a node and a lane: a leaf's start in `order` and its length, or a node and zero. An unused lane is zeros.
    pub child: &'a dyn Fn(usize, usize) -> (u32, usize),
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::kernel) struct Children {
    /// The number of a node or of a leaf.
    pub numbers: [u32; WIDTH],
    /// The triangles of a leaf; zero for a node.
    pub lens: [u8; WIDTH],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Leaf {
    first_triangle: u32,
    first_point: u32,
    triangles: u8,
    points: u8,
    /// The most that one of its points has.
    influences: u16,
}

#[derive(Debug)]
pub(super) struct Leaves {
    pub nodes: Array<Children>,
    leaves: Array<Leaf>,
    points: Array<u32>,
    /// For each triangle in the tree's order, its corners' places among its leaf's points; and a leaf of padding.
    places: Array<[u8; 3]>,
}

impl Leaves {
    pub(super) fn new(mut scratch: Scratch<'_>, allocator: Allocator, shape: &Shape<'_>, all: &Points) -> Result<Self> {
        let mut nodes = Array::<Children>::zeroed(allocator, shape.node_count)?;
        let mut places = Array::<[u8; 3]>::zeroed(allocator, shape.order.len() + WIDTH)?;
        let mut leaves = scratch.list::<Leaf>()?;
        let points = scratch.take::<u32>(shape.order.len() * 3 + 1)?;
        // One more than the place in `points` where each point was last listed.
        let listed = scratch.take::<u32>(all.len())?;
        listed.fill(0);
        let mut count = 0;
        for (number, node) in nodes.iter_mut().enumerate() {
            for lane in 0..WIDTH {
                let (child, len) = (shape.child)(number, lane);
                node.numbers[lane] = if len == 0 { child } else { leaves.len() as u32 };
                node.lens[lane] = len as u8;
                if len == 0 {
                    continue;
                }
                let first_point = count;
                for (places, &triangle) in
                    places[child as usize..].iter_mut().zip(&shape.order[child as usize..][..len])
                {
                    for (place, point) in places.iter_mut().zip(all.of_triangle(triangle)) {
                        let listed = &mut listed[point as usize];
                        let is_new = *listed <= first_point;
                        points[count as usize] = point;
                        count += u32::from(is_new);
                        *listed = std::hint::select_unpredictable(is_new, count, *listed);
                        *place = (*listed - 1 - first_point) as u8;
                    }
                }
                let own = &points[first_point as usize..count as usize];
                let influences = own.iter().map(|&point| all.record(point).influences().count()).max().unwrap_or(0);
                leaves.push(Leaf {
                    first_triangle: child,
                    first_point,
                    triangles: len as u8,
                    points: own.len() as u8,
                    influences: influences as u16,
                })?;
            }
        }
        let leaves = Array::copy_of(allocator, leaves.into_slice())?;
        Ok(Self { nodes, leaves, points: Array::copy_of(allocator, &points[..count as usize])?, places })
    }

    pub(super) fn len(&self) -> usize {
        self.leaves.len()
    }

    #[inline(always)]
    pub(super) fn points_of(&self, leaf: u32) -> &[u32] {
        let leaf = &self.leaves[leaf as usize];
        &self.points[leaf.first_point as usize..][..leaf.points.into()]
    }

    /// The most influences that one of a leaf's points has.
    #[inline(always)]
    pub(super) fn influences_of(&self, leaf: u32) -> usize {
        self.leaves[leaf as usize].influences.into()
    }

    /// Writes a leaf's coordinates as a tree keeps them, and returns its start in the tree's order. `point` gives each
    /// of its points by its place among them.
    #[inline(always)]
    pub(super) fn fill<V: Pair>(
        &self,
        number: u32,
        point: impl Fn(usize) -> Baseline,
        corners: &mut [f32; LEAF_FLOATS],
    ) -> u32 {
        let leaf = self.leaves[number as usize];
        let places = &self.places[leaf.first_triangle as usize..][..WIDTH];
        let len = usize::from(leaf.triangles).min(WIDTH);
        for side in 0..3 {
            let halves: [[Baseline; 4]; 2] = each(
                #[inline(always)]
                |half| {
                    Baseline::from_items(
                        #[inline(always)]
                        |lane| point(places[half * 4 + lane][side].into()),
                    )
                },
            );
            // Each array spills into the next, which is written after it.
            for axis in 0..3 {
                let lanes = V::new(V::Quad::new(halves[0][axis].to_array()), V::Quad::new(halves[1][axis].to_array()));
                lanes.store(&mut corners[(side * 3 + axis) * len..]);
            }
        }
        leaf.first_triangle
    }
}
