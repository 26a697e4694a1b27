//! Model files and images: OBJ, STL, PLY, glTF, FBX, three.js JSON, PNG and JPEG.
//!
//! A [`Model`] is what a file holds. Read one, take its [`Scene`](crate::scene::Scene) or its geometries, or write it
//! in another format. Whatever a reader skips or a writer drops is named in a warning.

mod disk;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "io")]
mod font;
mod gltf;
#[cfg(feature = "io")]
mod heightmap;
mod image_files;
mod json;
mod looks;
mod neighbours;
mod obj;
mod output;
mod ply;
mod polygon;
mod read;
mod references;
mod staged;
mod stl;
mod strays;
mod text;
mod write;
mod xml3d;

#[cfg(feature = "io")]
pub use font::{parse_font, read_font};
#[cfg(feature = "io")]
pub use heightmap::read_heightmap;
pub use image_files::{read_image, write_png};
pub use read::{ReadOptions, referenced_files};
pub use staged::cancel_writes;
pub use strays::is_model_file;
pub use write::{PendingWrite, Writer};

pub use crate::animation::{Clip, Joint, Skeleton};
pub use crate::model::images::{decode_image, encode_png};
pub use crate::model::{Animator, FileFormat, Model, Part, PartPose, Player, Summary};
