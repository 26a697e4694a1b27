//! Smooth, flat and creased normals of a geometry.

use super::mesh::filled;
use super::{Geometry, NORMAL};
use crate::buffer::StreamMut;
use crate::kernel::{self, CreaseOptions, Mesh, NormalOptions};
use crate::{Context, Result};

impl Geometry {
    /// Sets `normal` from the triangles, weighted by area. Faces join by index, so a texture seam stays a seam.
    ///
    /// Here and in the methods below, tangents and the normals of morph targets are left as they were, and so go stale.
    /// [`cook`](Self::cook) makes them all together.
    pub fn compute_vertex_normals(&mut self, context: &mut Context) -> Result<()> {
        self.compute_vertex_normals_with(context, &NormalOptions::default())
    }

    /// As [`compute_vertex_normals`](Self::compute_vertex_normals), with options that can close seams.
    pub fn compute_vertex_normals_with(&mut self, context: &mut Context, options: &NormalOptions) -> Result<()> {
        self.compute_attribute(NORMAL, 3, |geometry, normals| {
            geometry.with_mesh(|mesh| kernel::vertex_normals(context, mesh, options, normals))
        })
    }

    /// A copy without an index, in which each corner has its triangle's normal.
    pub fn to_flat_normals(&self, context: &mut Context) -> Result<Self> {
        self.with_corner_normals(|mesh, normals| kernel::flat_normals(context, mesh, normals))
    }

    /// A copy without an index, whose normals are smooth across gentle edges and sharp across creases.
    pub fn to_creased_normals(&self, context: &mut Context, options: &CreaseOptions) -> Result<Self> {
        self.with_corner_normals(|mesh, normals| kernel::creased_normals(context, mesh, options, normals))
    }

    fn with_corner_normals(&self, compute: impl FnOnce(&Mesh<'_>, StreamMut<'_>) -> Result<()>) -> Result<Self> {
        let normals = self.with_mesh(|mesh| filled(mesh.corner_count(), 3, |normals| compute(mesh, normals)))?;
        let mut copy = self.gather(&self.corner_vertices()?)?;
        copy.become_list();
        copy.set_attribute(NORMAL, normals);
        Ok(copy)
    }
}
