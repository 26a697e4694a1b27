//! A mesh's pose on the CPU, for what needs its vertices.

use std::sync::Arc;

use glam::{Mat3, Mat4};

use super::Mesh;
use super::skin::{SKIN_SETS, SkinViews, no_skin, with_pose_options};
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format, Indices};
use crate::geometry::{Geometry, NORMAL, POSITION, Primitive, TANGENT};
use crate::kernel::vertex::VertexSkin;
use crate::kernel::{self, Deformer, DeformerNormals, Pose};
use crate::{Context, Result};

impl Mesh {
    /// The geometry as it is drawn, with its morph weights and joint matrices applied, and so without targets or the
    /// skin. Its triangles keep their numbers. A mesh that has no pose gives its own geometry.
    pub fn posed(&self, context: &mut Context) -> Result<Arc<Geometry>> {
        if !self.is_posed() {
            return Ok(self.geometry.clone());
        }
        let rest = &*self.geometry;
        rest.validate()?;
        let weighted = self.morph_weights().iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        let (targets, weights): (Vec<usize>, Vec<f32>) = weighted.map(|(target, &weight)| (target, weight)).unzip();
        let deformer = deformer_of(context, rest, &targets)?;

        let mut posed = rest.try_clone()?;
        posed.take_morph_targets();
        // As in glTF, tangents count only with normals.
        let has_frames = rest.required(NORMAL).is_ok();
        for (name, components) in [(POSITION, 3), (NORMAL, 3), (TANGENT, 4)] {
            if posed.remove_attribute(name).is_some() && (name == POSITION || has_frames) {
                posed.set_attribute(name, Attribute::zeroed(rest.vertex_count(), components, Format::F32)?);
            }
        }
        let mut pose = Pose::default().morph_weights(&weights);
        if let matrices @ [_, ..] = self.joint_matrices() {
            pose = pose.matrices(matrices);
            SKIN_SETS.as_flattened().iter().for_each(|name| drop(posed.remove_attribute(name)));
            turn_mirrored_triangles(rest, matrices, &mut posed)?;
        }
        posed.deform(context, &deformer, &pose).map(|()| posed.into())
    }
}

fn deformer_of(context: &mut Context, geometry: &Geometry, targets: &[usize]) -> Result<Deformer> {
    let position = geometry.required(POSITION)?.view();
    let [normal, tangent] = [NORMAL, TANGENT].map(|name| geometry.required(name).ok().map(Attribute::view));
    with_pose_options(geometry, targets, normal.is_some(), |options| {
        // No triangle is read, so points and lines are posed too.
        let rest = kernel::Mesh::new(position.stream()).with_indices(&[0_u32; 0][..]);
        let Some(normal) = &normal else { return Deformer::new(context, &rest, &options) };
        let options = options.normals(DeformerNormals::Skinned);
        let options = tangent.as_ref().map_or(options, |tangent| options.tangent(tangent.stream()));
        Deformer::new(context, &rest.with_normal(normal.stream()), &options)
    })
}

/// A joint that mirrors leaves the same faces in front, as a node does. A triangle goes by its first vertex.
fn turn_mirrored_triangles(rest: &Geometry, matrices: &[Mat4], posed: &mut Geometry) -> Result<()> {
    let views = SkinViews::of(rest);
    let influences = views.influences().ok_or_else(no_skin)?;
    if rest.triangle_count() == 0 || matrices.iter().all(|matrix| matrix.determinant() >= 0.0) {
        return Ok(());
    }
    let is_mirrored = |vertex: u32| {
        let turn = |joint: u32| Mat3::from_mat4(*matrices.get(joint as usize).unwrap_or(&matrices[0]));
        let skin = VertexSkin::of(&influences, vertex as usize);
        skin.iter().map(|(joint, weight)| turn(joint) * weight).sum::<Mat3>().determinant() < 0.0
    };
    let triangles = rest.triangles().map(|[a, b, c]| if is_mirrored(a) { [a, c, b] } else { [a, b, c] });
    posed.set_index(Indices::narrowest(collected(triangles)?.into_flattened()));
    if rest.primitive() == Primitive::TriangleStrip {
        posed.set_primitive(Primitive::Triangles);
        posed.clear_groups();
        for group in rest.groups() {
            posed.add_group(
                group.start.saturating_mul(3),
                group.count.saturating_sub(2).saturating_mul(3),
                group.material,
            );
        }
    }
    Ok(())
}
