//! Streams in, streams out: the same code runs on meshlane's attributes and on an engine's own buffers.
//!
//! Output has the same bits on every tier, layout and thread count. A call that fails writes no output item.
//!
//! ```
//! use meshlane::buffer::{Stream, StreamMut};
//! use meshlane::kernel::{Mesh, NormalOptions, vertex_normals};
//!
//! let positions = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
//! let mesh = Mesh::new(Stream::packed(&positions, 3)?).with_indices(&[0u16, 1, 2][..]);
//! let mut normals = [0.0f32; 9];
//! let mut context = meshlane::Context::new();
//! vertex_normals(&mut context, &mesh, &NormalOptions::default(), StreamMut::packed(&mut normals, 3)?)?;
//! assert_eq!(normals[..3], [0.0, 0.0, 1.0]);
//! # Ok::<(), meshlane::Error>(())
//! ```

mod access;
mod block;
mod bounds;
mod bvh;
mod convert;
mod cook;
mod crease;
mod decal;
mod deform;
mod fans;
mod flat;
mod mesh;
mod mikktspace;
mod polygons;
mod skinned;
mod smooth;
mod tangent_options;
mod transform;
mod unit_box;
mod weights;
mod weld;
mod world;

pub use bounds::{bounding_box, bounding_sphere};
pub use bvh::*;
pub use convert::{Encoding, convert_stream};
pub(crate) use cook::cook_into;
pub use cook::{CookNormals, CookOptions, CookOutput, Cooked, cook};
pub use crease::{CreaseOptions, creased_normals};
pub use decal::*;
pub use deform::*;
pub use flat::flat_normals;
pub use mesh::Mesh;
pub use mikktspace::mikktspace_tangents;
pub(crate) use mikktspace::with_corner_tangents;
pub use smooth::{NormalOptions, vertex_normals, vertex_tangents};
pub use tangent_options::TangentOptions;
pub(crate) use transform::{move_points, normal_matrix};
pub use transform::{transform_normals, transform_points, transform_tangents};
pub use weights::NormalWeight;
pub use weld::{UNUSED, WeldOptions, WeldRule, remap_indices, remap_stream, weld};
pub(crate) use weld::{remapped_indices, weld_of};
pub use world::*;
