//! How glTF is to hold a cooked model, and what a recipe must know to prepare one for it.

mod grid;
mod needs;
pub(crate) mod reach;
mod rounding;
mod seams;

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
