//! Morphs, skins, and a whole frame of both.
//!
//! `skin` blends each vertex's matrices as it comes. A deformer knows the weights in advance, so it sorts the vertices by
//! their joints and skins eight side by side. Both blend linearly, as in Lewis, Cordner and Fong, "Pose Space
//! Deformation" (2000), or blend dual quaternions.

mod blend;
mod carry;
mod deformer;
mod directions;
pub(crate) mod influences;
mod linear;
mod morph;
pub(crate) mod palette;
mod posed;
mod skin;
pub(super) mod triangle_skin;
pub(crate) mod vertex;

pub use carry::SurfacePoints;
pub use deformer::{DeformJob, DeformOutput, Deformer, DeformerNormals, DeformerOptions, Pose};
pub use influences::Skinning;
pub(crate) use morph::blend_morphs_of;
pub use morph::{MorphMode, blend_morphs};
pub use skin::{Skin, SkinStreams, skin};
