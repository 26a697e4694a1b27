//! The geometry handle, and the builders and operations that work on it.

mod attribute;
mod handle;
mod primitives;

pub use attribute::*;
pub use handle::*;
pub use primitives::*;
