//! One place in a scene, and what stands there.

use glam::{Mat4, Quat, Vec3};

use super::camera::looking_at;
use super::{DecalRing, Light, Mesh, Projection};

/// A transform, with what it carries. It is made from a [`Mesh`], a [`Light`] or a [`DecalRing`], or named and empty,
/// to group others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// What its file calls it. It may be empty, and need not be unique.
    pub name: String,
    /// From its own space to its parent's.
    pub matrix: Mat4,
    /// A hidden node hides all below it, lights too.
    pub visible: bool,
    /// What is drawn here.
    pub mesh: Option<Mesh>,
    /// What shines from here.
    pub light: Option<Light>,
    /// What looks from here.
    pub camera: Option<Projection>,
    /// Decals that are drawn while this node is visible.
    pub decals: Option<DecalRing>,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            matrix: Mat4::IDENTITY,
            visible: true,
            mesh: None,
            light: None,
            camera: None,
            decals: None,
        }
    }
}

impl Node {
    /// A node that carries nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self::default().named(name)
    }

    /// The node under this name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The node with this transform.
    pub fn with_matrix(self, matrix: Mat4) -> Self {
        Self { matrix, ..self }
    }

    /// The node, moved to `position` in its parent's space.
    pub fn at(mut self, position: Vec3) -> Self {
        self.matrix.w_axis = position.extend(1.0);
        self
    }

    /// The node, turned where it stands.
    pub fn rotated(self, rotation: Quat) -> Self {
        let matrix = Mat4 { w_axis: self.matrix.w_axis, ..Mat4::from_quat(rotation) * self.matrix };
        self.with_matrix(matrix)
    }

    /// The node, scaled along its own axes.
    pub fn scaled(self, scale: Vec3) -> Self {
        let matrix = self.matrix * Mat4::from_scale(scale);
        self.with_matrix(matrix)
    }

    /// The node, moved to `eye` with its -z toward `target` and y up. This aims a light or a camera.
    pub fn looking_at(self, eye: Vec3, target: Vec3) -> Self {
        self.with_matrix(looking_at(eye, target))
    }
}

impl From<Mesh> for Node {
    fn from(mesh: Mesh) -> Self {
        Self { mesh: Some(mesh), ..Self::default() }
    }
}

impl From<Light> for Node {
    fn from(light: Light) -> Self {
        Self { light: Some(light), ..Self::default() }
    }
}

impl From<DecalRing> for Node {
    fn from(decals: DecalRing) -> Self {
        Self { decals: Some(decals), ..Self::default() }
    }
}
