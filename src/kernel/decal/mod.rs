//! The part of a mesh inside a projector's box, with texture coordinates from the box.
//!
//! `cull` or `search` finds the triangles that may reach into the box, with a margin for rounding. `place` takes them to
//! the box's space in lanes, and `clip` cuts each as one polygon. Those two alone decide the result, so it is the same
//! however the triangles were found.

mod batch;
mod clip;
mod cull;
mod cutter;
mod far;
mod frame;
mod loose;
mod options;
mod output;
mod place;
mod point;
mod projector;
mod search;
mod share;

pub(crate) use batch::decals_of;
pub use batch::{decal, decal_batch};
pub(crate) use loose::{Corners, LooseDecal, LooseTriangles};
pub(crate) use options::Counts;
pub use options::DecalOptions;
pub(crate) use output::Skins;
pub use output::{DecalOutput, Decals};
pub use projector::Projector;
