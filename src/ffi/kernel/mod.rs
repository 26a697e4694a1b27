//! The kernels.

mod bvh;
mod decal;
mod deform;
mod mesh;
mod normals;
mod tangents;
mod topology;
mod transform;
mod weld;

pub use bvh::*;
pub use decal::*;
pub use deform::*;
pub use mesh::*;
pub use normals::*;
pub use tangents::*;
pub use topology::*;
pub use transform::*;
pub use weld::*;
