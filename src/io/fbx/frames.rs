//! New axes and units for each node's own space. They move nothing in the world.
//!
//! Exporters leave a mesh in the units and axes of their program, and put the conversion in its node. A part is also
//! used without its node, so the conversion goes into its vertices.

use glam::{DMat3, DMat4, DQuat, DVec3};

use super::values::{matrix, number, transform};
use crate::Result;
use crate::animation::Transform;
use crate::buffer::arrays::{push, repeated};

const X: DVec3 = DVec3::X;
const Y: DVec3 = DVec3::Y;
const Z: DVec3 = DVec3::Z;

/// FBX's cameras look along x and its lights down y. glTF's look along -z.
const CAMERA: DMat3 = DMat3::from_cols(DVec3::NEG_Z, Y, X);
const LIGHT: DMat3 = DMat3::from_cols(X, Z, DVec3::NEG_Y);

/// From a node's space in the file to its space in the model. Right angles and an even scale bring no shear.
#[derive(Clone, Copy)]
struct Frame {
    turn: DMat3,
    scale: f64,
}

impl Frame {
    const SAME: Self = Self { turn: DMat3::IDENTITY, scale: 1.0 };

    /// Makes a space that has this place in the world as large as the world, with the same axis up.
    fn upright(world: DMat4) -> Self {
        let axes = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.truncate());
        let rise = DVec3::from(axes.map(|axis| axis.normalize_or_zero().y));
        let turn = if rise.y.abs() + 1e-6 >= rise.abs().max_element() {
            if rise.y < 0.0 { DMat3::from_cols(X, -Y, -Z) } else { DMat3::IDENTITY }
        } else if rise.z.abs() >= rise.x.abs() {
            DMat3::from_cols(X, -Z * rise.z.signum(), Y * rise.z.signum())
        } else {
            DMat3::from_cols(Y * rise.x.signum(), -X * rise.x.signum(), Z)
        };
        let mut lengths = axes.map(DVec3::length);
        lengths.sort_by(f64::total_cmp);
        // A clip may grow a node from nothing.
        let is_kept = (lengths[1] - 1.0).abs() < 1e-6 || !(1e-4..=1e6).contains(&lengths[1]);
        Self { turn, scale: if is_kept { 1.0 } else { lengths[1] } }
    }
}

/// The frame of each of the file's nodes.
pub(super) struct Frames(Vec<Frame>);

impl Frames {
    pub fn of(scene: &ufbx::Scene) -> Result<Self> {
        let mut frames = Vec::<Frame>::new();
        // The nodes of one mesh have one frame, so that they share a part.
        let mut of_meshes = repeated(None, scene.meshes.len())?;
        for node in &scene.nodes {
            let own = Frame::upright(matrix(&node.node_to_world));
            let frame = if let Some(mesh) = &node.mesh {
                let bone = mesh.skin_deformers.first().and_then(|skin| skin.clusters.first());
                let bound = bone.map(|bone| matrix(&bone.bind_to_world) * matrix(&bone.mesh_node_to_bone));
                *of_meshes[number(&mesh.element)].get_or_insert(bound.map_or(own, Frame::upright))
            } else if node.camera.is_some() || node.light.is_some() {
                Frame { turn: if node.camera.is_some() { CAMERA } else { LIGHT }, ..own }
            } else if (own.scale * scene.metadata.geometry_scale - 1.0).abs() < 1e-3 {
                // Its scale only undoes the file's unit, and would reach whatever is attached to a bone.
                Frame { scale: 1.0 / scene.metadata.geometry_scale, ..Frame::SAME }
            } else {
                let parent = node.parent.as_ref().and_then(|parent| frames.get(number(&parent.element)));
                Frame { scale: parent.map_or(1.0, |parent| parent.scale), ..Frame::SAME }
            };
            push(&mut frames, if node.is_root { Frame::SAME } else { frame })?;
        }
        Ok(Self(frames))
    }

    /// From the node's space in the file to its space in the model.
    pub fn matrix(&self, node: &ufbx::Node) -> DMat4 {
        let Frame { turn, scale } = self.0[number(&node.element)];
        DMat4::from_mat3(turn * scale)
    }

    /// The model's transform for one that the node has in the file.
    pub fn local(&self, node: &ufbx::Node, local: ufbx::Transform) -> Transform {
        let own = self.0[number(&node.element)];
        let parent = node.parent.as_ref().map_or(Frame::SAME, |parent| self.0[number(&parent.element)]);
        let Transform { translation, rotation, scale } = transform(local);
        Transform {
            translation: parent.turn * translation * parent.scale,
            rotation: DQuat::from_mat3(&parent.turn) * rotation * DQuat::from_mat3(&own.turn).conjugate(),
            scale: own.turn.abs() * scale * (parent.scale / own.scale),
        }
    }
}
