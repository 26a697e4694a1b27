//! A bounding volume hierarchy over a mesh's triangles.
//!
//! Nodes have eight children and leaves up to eight triangles, so each is tested in one vector. Those tests are in f32
//! and only ever rule things out. What is left is decided one triangle at a time, so a result does not depend on the
//! tree or the tier. The layout is that of Wald, Benthin and Boulos, "Getting Rid of Packets" (2008).

mod bands;
mod batch;
mod build;
mod cast;
mod fit;
mod handle;
mod nearest;
mod options;
mod overlap;
mod packet;
mod probe;
mod saved;
mod shared;
mod sight;
mod slices;
mod split;
mod streams;
mod tree;
mod walk;

pub(crate) use cast::HitRecord;
pub use cast::RayHit;
pub use handle::Bvh;
pub use nearest::ClosestPoint;
pub(super) use options::Hit;
pub use options::RayOptions;
pub(super) use overlap::Volume;
pub(super) use probe::Probe;
pub(super) use shared::{Held, Reading, Watcher};
pub(super) use sight::{SLACK, Sight};
pub(super) use split::{Item, split};
pub(super) use streams::{HitWriter, RayReader};
pub use streams::{RayHits, Rays};
pub(super) use tree::{Leaf, MAX_DEPTH, Tree, WIDTH, WideNode, leaf_len, set_lanes};
pub(super) use walk::{END, Room, Waiting};
