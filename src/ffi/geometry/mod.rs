//! The geometry handle, and the builders and operations that work on it.

mod attribute;
mod faceted;
mod handle;
mod hull;
mod interleaved;
mod morph;
mod parametric;
mod primitives;
mod round;

pub use attribute::*;
pub use faceted::*;
pub use handle::*;
pub use hull::*;
pub use interleaved::*;
pub use morph::*;
pub use parametric::*;
pub use primitives::*;
pub use round::*;
