//! Morphs and skins.

mod morph;
mod skin;

pub(crate) use morph::blend_morphs_of;
pub use morph::{MorphMode, blend_morphs};
pub use skin::{Skin, SkinStreams, skin};
