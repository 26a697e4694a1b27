//! `ufbx`'s values as ours.

use glam::{DMat4, DVec3, DVec4};

use crate::animation::Transform;

/// Its place among the elements of its kind.
pub(super) fn number(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}

pub(super) fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(super) fn transform(ufbx::Transform { translation, rotation, scale }: ufbx::Transform) -> Transform {
    Transform::new(vector(translation), DVec4::new(rotation.x, rotation.y, rotation.z, rotation.w), vector(scale))
}

pub(super) fn matrix(m: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20, 0.0],
        [m.m01, m.m11, m.m21, 0.0],
        [m.m02, m.m12, m.m22, 0.0],
        [m.m03, m.m13, m.m23, 1.0],
    ])
}

pub(super) fn finite_or_zero(value: f64) -> f32 {
    Some(value as f32).filter(|value| value.is_finite()).unwrap_or(0.0)
}
