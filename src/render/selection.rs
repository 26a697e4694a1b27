//! Which parts of a scene a pass draws.

use glam::Mat4;

use crate::scene::{Material, Mesh};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Selection {
    All,
    Opaque,
    Transparent,
    Pickable,
    /// What casts a shadow, in view or not. The matrix turns the world into the light's space.
    Casters(Mat4),
}

impl Selection {
    pub fn is_casters(&self) -> bool {
        matches!(self, Self::Casters(_))
    }

    pub fn takes_decals(&self) -> bool {
        matches!(self, Self::All | Self::Transparent)
    }

    pub fn takes_mesh(&self, mesh: &Mesh) -> bool {
        match self {
            Self::Pickable => mesh.pick_id.is_some(),
            Self::Casters(_) => mesh.casts_shadow && mesh.geometry.triangle_count() > 0,
            _ => true,
        }
    }

    pub fn takes_material(&self, material: &Material) -> bool {
        match self {
            Self::All | Self::Pickable => true,
            Self::Opaque => !material.is_transparent(),
            Self::Transparent => material.is_transparent(),
            Self::Casters(_) => !material.is_transparent() && !material.wireframe && material.sprite.is_none(),
        }
    }
}
