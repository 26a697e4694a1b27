// Expected: mismatched types
pub fn turn() -> meshlane::glam::Quat {
    meshlane::math::rotation_z(90.0) // Mended: meshlane::math::rotation_z(meshlane::units::degrees(90.0))
}
