//! Rotations from typed angles.

use glam::Quat;

use crate::units::Angle;

/// A counter-clockwise turn about +x.
pub fn rotation_x(angle: Angle) -> Quat {
    Quat::from_rotation_x(angle.value())
}

/// A counter-clockwise turn about +y.
pub fn rotation_y(angle: Angle) -> Quat {
    Quat::from_rotation_y(angle.value())
}

/// A counter-clockwise turn about +z.
pub fn rotation_z(angle: Angle) -> Quat {
    Quat::from_rotation_z(angle.value())
}

/// Euler angles in three.js's default order: about x, then the new y, then the new z.
pub fn euler_xyz(x: Angle, y: Angle, z: Angle) -> Quat {
    rotation_x(x) * rotation_y(y) * rotation_z(z)
}
