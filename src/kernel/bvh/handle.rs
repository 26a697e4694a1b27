//! The tree as its owner sees it.

use glam::Vec3;

use super::fit::fit_to_mesh;
use super::shared::{Held, Owner, Watcher};
use super::tree::{Tree, WIDTH};
use crate::context::Array;
use crate::error::ensure;
use crate::kernel::Mesh;
use crate::kernel::flat::staged_positions;
use crate::{Context, Result};

/// A tree that makes rays, decals and other queries visit only the triangles near them.
///
/// It holds a copy of the triangles and no pointer to the mesh. Many threads can query one at once, and no query
/// allocates.
#[derive(Debug)]
pub struct Bvh(Owner);

impl Bvh {
    /// Builds the tree, in memory from the context's allocator. Queries that take no context run on this one's tier.
    pub fn new(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        let tree = Tree::new(context, mesh)?;
        Self::of(context, tree)
    }

    pub(in crate::kernel) fn of(context: &Context, tree: Tree) -> Result<Self> {
        Owner::new(context.allocator(), tree).map(Self)
    }

    /// Fits the tree to the same triangles in new positions. Queries stay exact, and slow down only as far as
    /// triangles that were neighbours have parted, or as long slivers lose the slices that [`new`](Self::new) gave
    /// them. A world that holds the tree must then be committed again.
    pub fn refit(&mut self, context: &mut Context, mesh: &Mesh<'_>) -> Result<()> {
        let positions = mesh.positions()?;
        let is_skinned = self.tree().skin.is_some();
        ensure!(!is_skinned, Argument, "a skinned BVH cannot be refitted; give its instance a pose, or build it again");
        self.check_counts(mesh)?;
        mesh.check_indices(context.tier())?;
        let vertices = self.tree().vertices.as_ref();
        let is_alike = mesh.indices.is_some() || vertices.is_none_or(|vertices| vertices.are_in_order());
        ensure!(is_alike, Mismatch, "the BVH was built with indices, but the mesh has none");
        if vertices.is_some_and(|vertices| vertices.keeps_normals()) && mesh.normal.is_some() {
            mesh.normals()?;
        }
        let mut workspace = context.workspace();
        let records = staged_positions(&mut workspace, positions)?;
        self.0.change(|tree| {
            // Fitting them too would take twenty times as long.
            tree.slices = Array::empty();
            fit_to_mesh(&workspace, tree, mesh, records);
            if let Some(vertices) = &mut tree.vertices {
                vertices.refit(mesh);
            }
        });
        Ok(())
    }

    #[inline(always)]
    pub(in crate::kernel) fn tree(&self) -> &Tree {
        self.0.tree()
    }

    /// Keeps the tree alive, and tells `watcher` of each refit.
    pub(in crate::kernel) fn hold(&self, watcher: &Watcher) -> Result<Held> {
        self.0.hold(watcher)
    }

    /// What [`Held::id`] gives for this tree.
    pub(in crate::kernel) fn id(&self) -> usize {
        self.0.id()
    }

    fn check_counts(&self, mesh: &Mesh<'_>) -> Result<()> {
        let tree = self.tree();
        ensure!(
            (tree.triangle_count(), tree.vertex_count()) == (mesh.triangle_count(), mesh.vertex_count()),
            Mismatch,
            "the BVH is for {} triangles on {} vertices, but the mesh has {} on {}",
            tree.triangle_count(),
            tree.vertex_count(),
            mesh.triangle_count(),
            mesh.vertex_count()
        );
        Ok(())
    }

    /// Refuses a mesh that has other counts, or has moved one of about `count` triangles from all over the tree.
    /// In a tree of up to four times as many, all are compared.
    pub(in crate::kernel) fn check_sample(&self, mesh: &Mesh<'_>, count: usize) -> Result<()> {
        self.check_counts(mesh)?;
        let tree = self.tree();
        let positions = mesh.positions()?;
        let is_small = tree.triangle_count() <= count * 4;
        let step = if is_small { 1 } else { tree.whole_leaf_count.div_ceil(count) };
        for leaf in (0..tree.whole_leaf_count).step_by(step).map(|number| tree.numbered_leaf(number)) {
            for (lane, &triangle) in leaf.triangles.iter().enumerate().take(if is_small { WIDTH } else { 1 }) {
                let vertices = mesh.triangle(triangle as usize)?;
                let kept = leaf.triangle(lane);
                let is_kept = |side: usize| {
                    let given = Vec3::from(positions.item(vertices[side]));
                    given == kept[side] || (given.is_nan() && kept[side].is_nan())
                };
                ensure!(
                    is_kept(0) && is_kept(1) && is_kept(2),
                    Mismatch,
                    "triangle {triangle} is not where the BVH has it; refit the BVH after the mesh changes"
                );
            }
        }
        Ok(())
    }
}
