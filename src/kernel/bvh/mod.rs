//! A bounding volume hierarchy over a mesh's triangles.
//!
//! It is a tree of four-way nodes with no links: each child covers a fixed run of the sorted triangles, so a level is an
//! array, and refitting is one pass up the levels.

mod build;
mod query;

pub use query::RayHit;

use super::Mesh;
use crate::context::Block;
use crate::error::ensure;
use crate::{Context, Result};

const BRANCHES: usize = 4;
const LEAF_TRIANGLES: usize = 4;
/// Enough for [`MAX_ITEMS`](crate::buffer::MAX_ITEMS) corners.
const MAX_LEVELS: usize = 15;

/// The least and the greatest corner of each child's box, by axis and then by child.
type Node = [[[f32; BRANCHES]; 3]; 2];

/// Makes decals and ray casts cost what they touch. It keeps no pointer to the mesh, which each query is given again.
#[derive(Debug)]
pub struct Bvh {
    vertex_count: usize,
    triangle_count: usize,
    /// The triangles' numbers, near ones together.
    order: Block,
    nodes: Block,
    /// Where each level starts in `nodes`. The children of level 0 are leaves, and the last level is the root.
    level_starts: [usize; MAX_LEVELS + 1],
    level_count: usize,
}

impl Bvh {
    /// Builds the tree, in memory from the context's allocator.
    pub fn new(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        mesh.positions()?;
        mesh.check_indices(context.tier())?;
        let [order, nodes] = [(); 2].map(|()| Block::new(context.allocator()));
        let (vertex_count, triangle_count) = (mesh.vertex_count(), mesh.triangle_count());
        let mut bvh = Self { vertex_count, triangle_count, order, nodes, level_starts: [0; _], level_count: 0 };
        while bvh.level_count == 0 || triangles_per_child(bvh.level_count) < triangle_count {
            let level = bvh.level_count;
            bvh.level_starts[level + 1] =
                bvh.level_starts[level] + triangle_count.div_ceil(triangles_per_child(level + 1)).max(1);
            bvh.level_count += 1;
        }
        bvh.nodes.reserve::<Node>(bvh.level_starts[bvh.level_count])?;
        build::sort_triangles(context.workspace(), mesh, bvh.order.reserve(triangle_count)?)?;
        bvh.refit(context, mesh)?;
        Ok(bvh)
    }

    /// Fits the boxes to the same triangles in new positions. Queries stay exact, and slow down only as far as
    /// triangles that were neighbours have parted.
    pub fn refit(&mut self, context: &mut Context, mesh: &Mesh<'_>) -> Result<()> {
        let positions = mesh.positions()?;
        self.check_fits(mesh)?;
        mesh.check_indices(context.tier())?;
        let nodes = self.nodes.as_mut_slice::<Node>();
        build::fit_leaves(
            context.workspace(),
            mesh,
            positions,
            self.order.as_slice(),
            &mut nodes[..self.level_starts[1]],
        )?;
        for starts in self.level_starts[..=self.level_count].windows(3) {
            let (children, parents) = nodes[starts[0]..starts[2]].split_at_mut(starts[1] - starts[0]);
            build::fit_parents(children, parents);
        }
        Ok(())
    }

    pub(super) fn check_fits(&self, mesh: &Mesh<'_>) -> Result<()> {
        let (built, given) = ((self.triangle_count, self.vertex_count), (mesh.triangle_count(), mesh.vertex_count()));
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
}

fn triangles_per_child(level: usize) -> usize {
    LEAF_TRIANGLES.saturating_mul(BRANCHES.saturating_pow(level as u32))
}
