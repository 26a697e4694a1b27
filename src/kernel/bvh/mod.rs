//! A bounding volume hierarchy over a mesh's triangles.
//!
//! Nodes have eight children and leaves up to eight triangles, so each is tested in one vector. Those tests are in f32
//! and only ever rule things out. What is left is decided one triangle at a time, so a result does not depend on the
//! tree or the tier.

mod batch;
mod build;
mod cast;
mod fit;
mod handle;
mod nearest;
mod overlap;
mod probe;
mod shared;
mod streams;
mod tree;
mod walk;

pub use cast::RayHit;
pub use handle::Bvh;
pub use nearest::ClosestPoint;
pub use probe::RayOptions;
pub(super) use probe::{Hit, Probe};
pub(super) use shared::{Held, Reading, Watcher};
pub(super) use streams::{HitWriter, RayReader};
pub use streams::{RayHits, Rays};
pub(super) use tree::{Leaf, MAX_DEPTH, Tree, WIDTH, WideNode, leaf_len, set_lanes};
pub(super) use walk::{END, Waiting};
