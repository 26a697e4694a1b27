//! What a file holds, whatever its format, and the operations on its whole scene.

pub(crate) mod arrays;
pub(crate) mod budget;
pub(crate) mod data;
mod decal;
pub(crate) mod document;
mod dressing;
mod edit;
pub(crate) mod far;
pub(crate) mod flatten;
mod format;
pub(crate) mod images;
pub(crate) mod influences;
pub(crate) mod lod;
pub(crate) mod material;
pub(crate) mod merge;
pub(crate) mod open_edges;
pub(crate) mod origin;
pub(crate) mod packing;
pub(crate) mod part;
pub(crate) mod picture;
mod player;
mod playing;
pub(crate) mod pose;
pub(crate) mod scene;
pub(crate) mod summary;
mod world;

pub use data::Model;
pub use format::FileFormat;
pub use part::Part;
pub use player::Player;
pub use playing::{Animator, PartPose};
pub use summary::Summary;
