//! A geometry's normals. Its tangents and its morph targets' normals follow every change of them.

use super::mesh::filled;
use super::split::Split;
use super::{Geometry, NORMAL};
use crate::buffer::Attribute;
use crate::kernel::{self, CreaseOptions, NormalOptions, NormalWeight};
use crate::units::degrees;
use crate::{Context, Result};

/// Which faces count in the normal at a corner.
#[derive(Clone, Copy)]
pub(crate) enum Shading {
    Flat,
    Creased(CreaseOptions),
}

impl Shading {
    /// Only the two sides of a sheet stay apart.
    pub fn seamless(weight: NormalWeight) -> Self {
        Self::Creased(CreaseOptions::default().angle(degrees(180.0)).weight(weight))
    }
}

impl Geometry {
    /// Sets smooth normals. Faces join wherever their positions are equal, so a texture seam does not show.
    ///
    /// Each side of a two-sided sheet has its own normal: where the sides share vertices, copies are added at the end.
    /// Here and in the methods below, tangents are made again, and every morph target gets normals.
    pub fn compute_vertex_normals(&mut self, context: &mut Context) -> Result<()> {
        self.shade(context, Shading::seamless(NormalWeight::default()))
    }

    /// Sets the normals of [`kernel::vertex_normals`], one for each vertex as it is. With the default options faces
    /// join by index, as in three.js.
    pub fn compute_vertex_normals_with(&mut self, context: &mut Context, options: &NormalOptions) -> Result<()> {
        self.compute_attribute(NORMAL, 3, |geometry, normals| {
            geometry.with_mesh(|mesh| kernel::vertex_normals(context, mesh, options, normals))
        })?;
        self.follow_normals(context, options.chosen_weight(), options.join_by_position)?;
        self.remake_tangents(context)
    }

    /// A copy without an index, in which each corner has its triangle's normal.
    pub fn to_flat_normals(&self, context: &mut Context) -> Result<Self> {
        self.to_shaded_corners(context, Shading::Flat)
    }

    /// A copy without an index, whose normals are smooth across gentle edges and sharp across creases.
    pub fn to_creased_normals(&self, context: &mut Context, options: &CreaseOptions) -> Result<Self> {
        self.to_shaded_corners(context, Shading::Creased(*options))
    }

    /// Sets the normals, and keeps the vertices but for copies of those that need several.
    pub(crate) fn shade(&mut self, context: &mut Context, shading: Shading) -> Result<()> {
        if matches!(shading, Shading::Flat) && !self.morph_targets.is_empty() {
            // Faces that lie in one plane need not do so in every pose.
            *self = self.to_flat_normals(context)?;
            return Ok(());
        }
        let held = context.scratch_bytes();
        let at_corners = self.corner_normals(context, shading)?;
        super::mesh::release_growth(context, held);
        let [x, y, z] = at_corners.planes::<f32, 3>()?;
        // Faces in one plane differ by rounding.
        let key = |value: f32| (value * 65536.0).round_ties_even() as i32 as u32;
        let mut split = Split::new(self.vertex_count(), [0.0, 0.0, 1.0], key)?;
        for (slot, vertex) in self.triangles().flatten().enumerate() {
            let normal = [x[slot], y[slot], z[slot]];
            // A triangle without area takes what its neighbours have.
            if normal != [0.0; 3] {
                split.add(slot, vertex, normal)?;
            }
        }
        drop(at_corners);
        split.apply(self, NORMAL)?;
        self.follow_shading(context, shading)
    }

    fn to_shaded_corners(&self, context: &mut Context, shading: Shading) -> Result<Self> {
        let normals = self.corner_normals(context, shading)?;
        let mut copy = self.gather(&self.corner_vertices()?)?;
        copy.become_list();
        copy.set_attribute(NORMAL, normals);
        copy.follow_shading(context, shading)?;
        Ok(copy)
    }

    fn corner_normals(&self, context: &mut Context, shading: Shading) -> Result<Attribute> {
        let len = self.triangle_count() * 3;
        filled(len, 3, |normals| match shading {
            Shading::Flat => self.with_mesh(|mesh| kernel::flat_normals(context, mesh, normals)),
            Shading::Creased(options) => {
                self.with_meeting_mesh(|mesh| kernel::creased_normals(context, mesh, &options, normals))
            }
        })
    }

    fn follow_shading(&mut self, context: &mut Context, shading: Shading) -> Result<()> {
        match shading {
            Shading::Flat => self.follow_normals(context, NormalWeight::Area, false)?,
            Shading::Creased(options) => self.follow_normals(context, options.weight, true)?,
        }
        self.remake_tangents(context)
    }
}
