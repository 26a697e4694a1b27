//! How glTF is to hold a cooked model.

use glam::Vec3;

/// How a document holds its data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packing {
    pub quantize: bool,
    pub compress: bool,
}

/// What the positions of a mesh of this size are multiples of. A power of two keeps round numbers exact, and lets
/// neighbouring meshes of about one size meet.
pub(crate) fn position_step(size: Vec3, packing: Packing) -> f32 {
    // About 14 bits, where each one costs space, and otherwise all that 16 hold.
    let most_steps = if packing.compress { 23_170.0 } else { 65_533.0 };
    let least = (f64::from(size.max_element().min(f32::MAX)) / most_steps).max(1e-30);
    libm::exp2(libm::ceil(libm::log2(least))) as f32
}
