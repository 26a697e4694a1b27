//! What to draw, as plain data: a tree of nodes that carry meshes, lights and cameras.
//!
//! Nothing here knows about a GPU. File readers fill a [`Scene`], and any number of renderers can draw it.

mod bounds;
mod camera;
mod color;
mod decals;
#[cfg(feature = "models")]
mod decoded;
mod extent;
mod id;
mod instances;
mod light;
mod material;
mod mesh;
mod node;
mod posed;
mod raycast;
mod siblings;
mod skin;
mod texture;
mod tree;
mod world;

pub use camera::{Camera, Projection};
pub use color::Color;
#[cfg(feature = "render")]
pub(crate) use decals::Anchor;
pub use decals::DecalRing;
#[cfg(feature = "models")]
pub(crate) use decoded::DecodedImages;
#[cfg(feature = "render")]
pub(crate) use extent::{Extent, PoseBoxes, check_instancing};
pub use id::NodeId;
#[cfg(feature = "render")]
pub(crate) use instances::SceneInstances;
pub use light::{Falloff, Light, LightKind, ToneMapping};
pub use material::{Material, PolygonOffset, Shading, Sprite, SpriteSpace};
pub use mesh::{Materials, Mesh};
pub use node::Node;
#[cfg(feature = "render")]
pub(crate) use skin::{SKIN_SETS, skin_sets};
pub use texture::{Filter, Image, Sampler, Texture, TextureSource, UvSet, UvTransform, Wrap};
pub use tree::{Placed, Scene};
pub use world::SceneWorld;
