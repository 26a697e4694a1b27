//! Named attributes with an index, groups and morph targets, and the operations on them.

pub(crate) mod alike;
mod attributes;
mod center;
mod cook;
mod data;
mod decal;
mod deform;
mod diagnostics;
mod edges;
mod group;
mod instancing;
mod meeting;
mod members;
mod merge;
mod mesh;
mod morph;
mod normals;
mod raycast;
mod reindex;
mod rounding;
pub(crate) mod sides;
mod split;
#[cfg(feature = "render")]
mod stamp;
mod store;
pub(crate) mod tangents;
mod targets;
mod tracked;
mod transform;
mod weld;

pub use attributes::{Attributes, COLOR, NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT, TANGENT, UV, UV1};
pub use data::{Geometry, Primitive};
pub use decal::*;
pub use diagnostics::Diagnostics;
pub use edges::EdgeOptions;
pub use instancing::{INSTANCE_MATRIX, OFFSET};
pub use members::{Group, MaterialIndex, MorphTarget};
#[cfg(feature = "models")]
pub(crate) use normals::Shading;
pub(crate) use raycast::Instances;
pub use raycast::{RaycastHit, RaycastTarget, Raycaster};
#[cfg(feature = "render")]
pub(crate) use stamp::Stamp;
pub(crate) use store::Store;
pub use store::{GeometryId, GeometryStore};
pub use weld::GeometryWeldOptions;
