//! The C ABI: guard, validate, call. Types have their C names, and cbindgen copies their comments to the header.
//!
//! Rust programs use the safe API; this module is public only for the benchmarks and fuzzers.

// One contract covers every function: a pointer is NULL or valid for what its comment says.
#![allow(non_camel_case_types, missing_docs, clippy::missing_safety_doc)]

mod choice;
mod context;
mod message;
mod pointer;
mod status;
mod stream;
mod version;

mod capacity;

mod kernel;

mod rays;

mod world;

mod geometry;

#[cfg(feature = "optimize")]
mod optimize;

#[cfg(feature = "shapes")]
mod shape;

#[cfg(feature = "planet")]
mod planet;

#[cfg(feature = "models")]
mod io;

#[cfg(feature = "render")]
mod render;

#[cfg(feature = "models")]
mod xml3d;

pub use context::*;
pub use geometry::*;
#[cfg(feature = "models")]
pub use io::*;
pub use kernel::*;
pub use rays::*;
#[cfg(feature = "render")]
pub use render::*;
pub use status::*;
pub use stream::*;
pub use world::*;
