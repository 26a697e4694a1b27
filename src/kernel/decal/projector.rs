//! A decal's box.

use glam::{DMat3, DMat4, DQuat, DVec3};

use crate::Result;
use crate::error::ensure;
use crate::units::Length;

/// A box in world space that projects an image along its own z axis: u runs across its width and v up its height.
///
/// It holds f64, for worlds far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projector {
    pub(crate) position: DVec3,
    pub(crate) orientation: DQuat,
    pub(crate) facing: Option<DVec3>,
    pub(crate) size: DVec3,
    pub(crate) mesh_to_world: DMat4,
}

impl Projector {
    /// An unturned box around `position`, for a mesh that is in world space.
    pub fn new(position: DVec3, width: Length, height: Length, depth: Length) -> Self {
        let size = DVec3::from([width, height, depth].map(|side| side.value().into()));
        Self { position, orientation: DQuat::IDENTITY, facing: None, size, mesh_to_world: DMat4::IDENTITY }
    }

    /// Turns the box. The quaternion may have any length but zero.
    pub fn orientation(self, orientation: DQuat) -> Self {
        Self { orientation, ..self }
    }

    /// Points the box's +z along a direction of any length, such as a hit's normal. The image's top is toward +y; on a
    /// floor it is toward -z, and on a ceiling toward +z. An [`orientation`](Self::orientation) about z then spins it.
    pub fn facing(self, facing: DVec3) -> Self {
        Self { facing: Some(facing), ..self }
    }

    /// Places the mesh in the world, by an affine matrix.
    pub fn mesh_to_world(self, mesh_to_world: DMat4) -> Self {
        Self { mesh_to_world, ..self }
    }

    /// Checks the box, and gives its axes in the world as columns.
    #[inline]
    pub(super) fn axes(&self) -> Result<DMat3> {
        let Self { position, orientation, size, .. } = *self;
        ensure!(position.is_finite(), Argument, "the projector's position is {position}; it must be finite");
        ensure!(
            size.is_finite() && size.min_element() > 0.0,
            Argument,
            "the projector's size is {size}; each extent must be finite and positive"
        );
        ensure!(
            orientation.length_squared().is_normal(),
            Argument,
            "the projector's orientation is {orientation}, which is no rotation"
        );
        let turn = DMat3::from_quat(orientation.normalize());
        Ok(match self.facing {
            Some(facing) => upright_axes(facing)? * turn,
            None => turn,
        })
    }
}

fn upright_axes(facing: DVec3) -> Result<DMat3> {
    /// A floor's normal is a little off by rounding, which must not spin the image.
    const LEVEL: f64 = 0.999_999;
    let largest = facing.abs().max_element();
    ensure!(facing.is_finite() && largest > 0.0, Argument, "the projector's facing is {facing}, which is no direction");
    let outward = (facing / largest).normalize();
    let up = if outward.y.abs() < LEVEL { DVec3::Y } else { DVec3::Z * -outward.y };
    let across = up.cross(outward).normalize();
    Ok(DMat3::from_cols(across, outward.cross(across), outward))
}
