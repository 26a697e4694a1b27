//! What to draw, as plain data: a tree of nodes that carry meshes, lights and cameras.
//!
//! Nothing here knows about a GPU. File readers fill a [`Scene`], and any number of renderers can draw it.

mod bounds;
mod camera;
mod color;
mod light;
mod material;
mod mesh;
mod node;
mod raycast;
mod siblings;
mod texture;
mod tree;

#[cfg(feature = "render")]
pub(crate) use bounds::{Extent, MorphBoxes};
pub use camera::{Camera, Projection};
pub use color::Color;
pub use light::{Falloff, Light, LightKind, ToneMapping};
pub use material::{Material, PolygonOffset, Shading, Sprite, SpriteSpace};
pub use mesh::{Materials, Mesh};
pub use node::Node;
pub use texture::{Filter, Image, Sampler, Texture, TextureSource, UvSet, UvTransform, Wrap};
pub use tree::{NodeId, Placed, Scene};
