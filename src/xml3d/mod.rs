//! Meshes made from named, typed entries, as XML3D defines them.
//!
//! `position` is required. `index`, `vertexCount` and `boundingBox` shape the mesh. Any other entry is a vertex
//! attribute if it has an item for each position, and otherwise a uniform, which overrides a material's parameter.
//! `io::Model` reads such meshes from XML.

mod entries;
mod geometry;
mod material;
mod topology;

pub use entries::{Entries, Entry, MAX_ENTRIES};
pub use topology::MeshType;
