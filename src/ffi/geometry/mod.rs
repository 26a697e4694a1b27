//! The geometry handle, and the builders and operations that work on it.

mod attribute;
mod compute;
mod diagnostics;
mod edges;
mod faceted;
mod handle;
mod hull;
mod interleaved;
mod morph;
mod operations;
mod parametric;
mod primitives;
mod raycast;
mod round;
mod shared;
mod store;

pub use attribute::*;
pub use compute::*;
pub use diagnostics::*;
pub use edges::*;
pub use faceted::*;
pub use handle::*;
pub use hull::*;
pub use interleaved::*;
pub use morph::*;
pub use operations::*;
pub use parametric::*;
pub use primitives::*;
pub use raycast::*;
pub use round::*;
pub use store::*;
