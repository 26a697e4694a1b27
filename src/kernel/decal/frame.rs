//! The maps between one mesh, one box and the output.
//!
//! They are worked out in f64 and applied in f32, to a vertex's offset from the box's centre. That offset is small
//! wherever the two stand, so a distant world loses no digits.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DMat3, DMat4, DVec3};

use super::options::DecalOptions;
use super::projector::Projector;
use crate::Result;
use crate::error::ensure;
use crate::kernel::transform::{check_affine, normal_matrix};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Vector, Xyz};

/// More than an f32 angle or cosine is off by.
const SLACK: f64 = 1e-6;

/// A 3 x 3 matrix, by columns.
#[derive(Clone, Copy)]
pub(super) struct Linear([[f32; 3]; 3]);

impl Linear {
    fn new(matrix: DMat3) -> Self {
        Self(matrix.as_mat3().to_cols_array_2d())
    }

    #[inline(always)]
    pub(super) fn times<V: Vector>(&self, vector: Xyz<V>) -> Xyz<V> {
        Xyz::splat(self.0[0]) * vector.x + Xyz::splat(self.0[1]) * vector.y + Xyz::splat(self.0[2]) * vector.z
    }

    /// One component of the product, plus an offset, for a test that allows for rounding.
    #[inline(always)]
    pub(super) fn roughly_along<V: Vector>(&self, axis: usize, vector: Xyz<V>, offset: f32) -> V {
        let sum = vector.z.rough_mul_add(V::splat(self.0[2][axis]), V::splat(offset));
        vector.x.rough_mul_add(V::splat(self.0[0][axis]), vector.y.rough_mul_add(V::splat(self.0[1][axis]), sum))
    }
}

/// Which triangles face the projector enough.
#[derive(Clone, Copy)]
pub(super) struct Facing {
    /// From a cross product of the mesh's edges to the direction of that face's front, along the box's axes.
    pub to_box: Linear,
    pub least_cosine: f32,
}

/// The way from the mesh's space to the world's, where the output is there and the two differ.
#[derive(Clone, Copy)]
pub(super) struct ToWorld {
    pub exact: DAffine3,
    pub linear: Linear,
    pub normals: Linear,
    /// Where the frame's origin goes: the nearest f32, and what that leaves over.
    pub origin: [[f32; 3]; 2],
}

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// From the mesh's space to the box's, in metres from its centre.
    pub(super) to_box: DAffine3,
    pub(super) size: DVec3,
    /// The box's centre in the mesh's space, or near it.
    pub(super) origin: [f32; 3],
    /// From an offset from `origin` to u, v and depth, which span the box from 0 to 1.
    pub(super) to_unit: Linear,
    pub(super) unit_origin: [f32; 3],
    /// More than such a coordinate is off by, for each box size between the vertex and the box.
    pub(super) rounding: f32,
    pub(super) facing: Option<Facing>,
    pub(super) to_world: Option<ToWorld>,
    /// Whether the output's winding is the reverse of the mesh's.
    pub(super) reverses: bool,
    /// The directions in the output's space in which u and v grow fastest.
    pub(super) gradients: [[f64; 3]; 2],
}

/// A projector and its options, checked.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub position: DVec3,
    pub axes: DMat3,
    pub size: DVec3,
    least_cosine: Option<f32>,
    mesh_space: bool,
}

impl Aim {
    #[inline]
    pub(super) fn new(projector: &Projector, options: &DecalOptions<'_>) -> Result<Self> {
        let least_cosine = options.max_angle.map_or(Ok(Some(0.0)), |angle| least_cosine(angle.value()))?;
        let Projector { position, size, .. } = *projector;
        Ok(Self { position, axes: projector.axes()?, size, least_cosine, mesh_space: options.mesh_space })
    }

    #[inline]
    pub(super) fn frame(&self, mesh_to_world: &DMat4, has_normals: bool) -> Result<Frame> {
        if *mesh_to_world == DMat4::IDENTITY {
            let unturn = self.axes.transpose();
            return Ok(self.frame_from(DAffine3::from_mat3_translation(unturn, unturn * -self.position), self.position));
        }
        check_affine(mesh_to_world, "mesh_to_world")?;
        self.placed_frame(&DAffine3::from_mat4(*mesh_to_world), has_normals)
    }

    /// The frame, if the mesh is only turned and shifted, and the output is in its space.
    #[inline]
    fn frame_from(&self, to_box: DAffine3, centre: DVec3) -> Frame {
        let origin = Some(centre.as_vec3()).filter(|origin| origin.is_finite()).unwrap_or_default();
        let scale = self.size.recip();
        let DMat3 { x_axis, y_axis, z_axis } = to_box.matrix3;
        Frame {
            to_box,
            size: self.size,
            origin: origin.into(),
            to_unit: Linear::new(DMat3::from_cols(x_axis * scale, y_axis * scale, z_axis * scale)),
            unit_origin: (to_box.transform_point3(origin.into()) * scale + 0.5).as_vec3().into(),
            facing: self.least_cosine.map(|least_cosine| Facing { to_box: Linear::new(to_box.matrix3), least_cosine }),
            rounding: (4.0 * SLACK * self.size.max_element() * scale.max_element()) as f32,
            to_world: None,
            reverses: false,
            gradients: [0, 1].map(|axis| to_box.matrix3.row(axis).into()),
        }
    }

    fn placed_frame(&self, world: &DAffine3, has_normals: bool) -> Result<Frame> {
        let unturn = self.axes.transpose();
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = world.matrix3;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let determinant = x.dot(cofactors.x_axis);
        // The positions are subtracted first, so that a distant world loses no digits.
        let shift = self.position - world.translation;
        // Under a matrix that nearly flattens, the centre may lie far from all of the mesh.
        let condition = largest(&world.matrix3) * largest(&cofactors) / determinant.abs();
        let is_stout = condition < 1e5;
        let centre = if is_stout { cofactors.transpose() * shift / determinant } else { DVec3::ZERO };
        let mut frame =
            self.frame_from(DAffine3::from_mat3_translation(unturn * world.matrix3, unturn * -shift), centre);
        frame.rounding *= if is_stout { 3.0 * condition as f32 } else { f32::INFINITY };
        if let Some(facing) = &mut frame.facing {
            let scale = largest(&cofactors).max(f64::MIN_POSITIVE) * if determinant < 0.0 { -1.0 } else { 1.0 };
            facing.to_box = Linear::new(unturn * (cofactors / scale));
        }
        let normals = if has_normals { normal_matrix(world.matrix3, "mesh_to_world")? } else { DMat3::IDENTITY };
        if !self.mesh_space {
            let origin = world.transform_point3(glam::Vec3::from(frame.origin).into());
            let rough = origin.as_vec3();
            frame.to_world = Some(ToWorld {
                exact: *world,
                linear: Linear::new(world.matrix3),
                normals: Linear::new(normals),
                origin: [rough.into(), (origin - rough.as_dvec3()).as_vec3().into()],
            });
            frame.reverses = determinant < 0.0;
            frame.gradients = [self.axes.x_axis.into(), self.axes.y_axis.into()];
        }
        Ok(frame)
    }
}

impl Frame {
    /// For triangles that a joint has mirrored, whose front is the side that winds clockwise.
    pub(in crate::kernel) fn inside_out(mut self, is_output_posed: bool) -> Self {
        if let Some(facing) = &mut self.facing {
            facing.to_box = Linear(facing.to_box.0.map(|column| column.map(|entry| -entry)));
        }
        self.reverses ^= is_output_posed;
        self
    }

    /// The quick tests, for a box that is larger by all that placing a vertex in f32 can be off.
    #[inline]
    pub(in crate::kernel) fn unit_box(&self) -> UnitBox {
        let reach = f64::from(self.origin.iter().map(|coordinate| coordinate.abs()).sum::<f32>());
        UnitBox::new(&self.to_box, self.size * (1.0 + 4.0 * SLACK) + SLACK * reach * largest(&self.to_box.matrix3))
    }
}

#[inline]
fn largest(matrix: &DMat3) -> f64 {
    matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element()
}

/// `None` keeps every triangle.
#[inline]
fn least_cosine(max_angle: f32) -> Result<Option<f32>> {
    let angle = f64::from(max_angle);
    ensure!(
        (0.0..=PI + SLACK).contains(&angle),
        Argument,
        "max_angle is {max_angle} radians, or {} degrees; it must be from 0 to pi radians, which is 180 degrees",
        max_angle.to_degrees()
    );
    if angle > PI - SLACK {
        return Ok(None);
    }
    let cosine = libm::cos(angle) - SLACK;
    Ok(Some(if angle <= FRAC_PI_2 + SLACK { cosine.max(0.0) } else { cosine } as f32))
}
