//! Model files and images: OBJ, STL, PLY, glTF, FBX, three.js JSON, PNG and JPEG.
//!
//! A [`Model`] is what a file holds. Read one, take its [`Scene`](crate::scene::Scene) or its geometries, or write it
//! in another format. Whatever a reader skips or a writer drops is named in a warning.

mod animation;
mod arrays;
mod cook;
mod disk;
mod edit;
mod far;
#[cfg(feature = "fbx")]
mod fbx;
mod flatten;
#[cfg(feature = "io")]
mod font;
mod format;
mod gltf;
#[cfg(feature = "io")]
mod heightmap;
mod images;
mod influences;
mod json;
mod looks;
mod material;
mod model;
mod obj;
mod part;
mod picture;
mod ply;
mod pose;
mod read_write;
mod references;
mod scene;
mod staged;
mod stl;
mod summary;
mod text;
mod warnings;
mod xml3d;

pub use animation::{Animator, Clip, Joint, PartPose, Player, Skeleton};
pub use cook::CookOptions;
#[cfg(feature = "io")]
pub use font::{parse_font, read_font};
pub use format::FileFormat;
#[cfg(feature = "io")]
pub use heightmap::read_heightmap;
pub use images::{decode_image, encode_png, read_image, write_png};
pub use model::Model;
pub use part::Part;
pub use references::referenced_files;
pub use staged::cancel_writes;
pub use summary::Summary;
pub(crate) use warnings::Warnings;
