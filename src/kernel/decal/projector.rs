//! A decal's box, and the matrices that follow from it.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::DecalOptions;
use crate::Result;
use crate::error::ensure;
use crate::kernel::crease::COSINE_SLACK;
use crate::kernel::transform::{check_affine, normal_matrix};
use crate::units::Length;

/// A box in world space that projects an image along its own z axis: u runs across its width and v up its height.
///
/// It holds f64, for worlds far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projector {
    pub(crate) position: DVec3,
    pub(crate) orientation: DQuat,
    pub(crate) size: DVec3,
    pub(crate) mesh_to_world: DMat4,
}

impl Projector {
    /// An unturned box around `position`, for a mesh that is in world space.
    pub fn new(position: DVec3, width: Length, height: Length, depth: Length) -> Self {
        let size = DVec3::from([width, height, depth].map(|side| side.value().into()));
        Self { position, orientation: DQuat::IDENTITY, size, mesh_to_world: DMat4::IDENTITY }
    }

    /// Turns the box. The quaternion may have any length but zero.
    pub fn orientation(self, orientation: DQuat) -> Self {
        Self { orientation, ..self }
    }

    /// Places the mesh in the world, by an affine matrix.
    pub fn mesh_to_world(self, mesh_to_world: DMat4) -> Self {
        Self { mesh_to_world, ..self }
    }

    pub(super) fn frame(&self, options: &DecalOptions<'_>, has_normals: bool) -> Result<Frame> {
        let Self { position, orientation, size, mesh_to_world } = *self;
        ensure!(position.is_finite(), Argument, "the projector's position is {position}; it must be finite");
        ensure!(
            size.is_finite() && size.min_element() > 0.0,
            Argument,
            "the projector's size is {size}; each extent must be finite and positive"
        );
        ensure!(
            orientation.length().is_normal(),
            Argument,
            "the projector's orientation is {orientation}, which is no rotation"
        );
        check_affine(&mesh_to_world, "mesh_to_world")?;

        let (world, unturn) =
            (DAffine3::from_mat4(mesh_to_world), DMat3::from_quat(orientation.normalize()).transpose());
        // The positions are subtracted first, so that a distant world loses no digits.
        let to_box = DAffine3::from_mat3_translation(unturn * world.matrix3, unturn * (world.translation - position));
        let turn_normals = if has_normals { normal_matrix(world.matrix3, "mesh_to_world")? } else { DMat3::IDENTITY };
        let is_mirrored = world.matrix3.determinant() < 0.0;
        let (to_output, turn_normals, output_to_box) = if options.mesh_space {
            (DAffine3::IDENTITY, DMat3::IDENTITY, to_box.matrix3)
        } else {
            (world, turn_normals, unturn)
        };
        Ok(Frame {
            to_box,
            size,
            to_output,
            turn_normals,
            is_mirrored,
            reverses: is_mirrored && !options.mesh_space,
            least_cosine: options.max_angle.map(|angle| least_cosine(angle.value().into())).transpose()?.flatten(),
            gradients: [0, 1].map(|axis| output_to_box.row(axis).normalize_or_zero().as_vec3().into()),
        })
    }
}

fn least_cosine(max_angle: f64) -> Result<Option<f64>> {
    ensure!(
        max_angle.is_finite() && max_angle >= 0.0,
        Argument,
        "max_angle is {max_angle} rad; it must be finite and not negative"
    );
    let cosine = libm::cos(max_angle) - COSINE_SLACK;
    Ok((max_angle < PI).then_some(if max_angle <= FRAC_PI_2 + COSINE_SLACK {
        cosine.max(COSINE_SLACK)
    } else {
        cosine
    }))
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// From the mesh's space to the box's, in metres.
    pub to_box: DAffine3,
    pub size: DVec3,
    pub to_output: DAffine3,
    pub turn_normals: DMat3,
    /// Whether the mesh's winding is reversed in the world.
    pub is_mirrored: bool,
    /// Whether it is reversed in the output.
    pub reverses: bool,
    pub least_cosine: Option<f64>,
    /// The directions in the output's space in which u and v grow fastest.
    pub gradients: [[f32; 3]; 2],
}
