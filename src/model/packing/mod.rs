//! How glTF is to hold a cooked model, and what a recipe must know to prepare one for it.

mod grid;
mod needs;
pub(crate) mod reach;
mod rounding;
mod seams;

use glam::Vec3;

/// How a document holds its data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packing {
    pub quantize: bool,
    pub compress: bool,
    pub textures: Textures,
}

/// Where a glTF file has its images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Textures {
    /// Inside it, so that it stands alone.
    #[default]
    Embed,
    /// In files beside it, which the models of one folder share.
    Beside,
    /// Where the input had them: it refers to the same files, and holds those that were inside.
    Keep,
}

/// What the positions of a mesh of this size are multiples of.
pub(crate) fn position_step(size: Vec3, packing: Packing) -> f32 {
    let most_steps = if packing.compress { 23_170.0 } else { 65_533.0 };
    let least = (f64::from(size.max_element().min(f32::MAX)) / most_steps).max(1e-30);
    libm::exp2(libm::ceil(libm::log2(least))) as f32
}
