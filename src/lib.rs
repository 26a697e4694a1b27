//! A data-oriented SIMD geometry kernel with a C ABI and a Vulkan renderer.
//!
//! Space is right-handed with y up, front faces wind counter-clockwise, and matrices are column-major. The API takes
//! [`units::Length`] and [`units::Angle`]; buffers and vectors hold metres and radians.

#![deny(unsafe_code)]

// Layers, lowest first: a module imports only from those above it. Blank lines keep rustfmt from sorting them.
mod error;

#[cfg(feature = "models")]
mod warning;

pub mod units;

#[allow(unsafe_code)]
mod simd;

pub mod math;

#[allow(unsafe_code)]
pub mod buffer;

#[allow(unsafe_code)]
mod context;

#[allow(unsafe_code)]
pub mod kernel;

pub mod geometry;

#[cfg(feature = "optimize")]
pub mod optimize;

#[cfg(feature = "shapes")]
pub mod curve;

pub mod builder;

#[cfg(feature = "planet")]
pub mod planet;

pub mod scene;

#[cfg(feature = "models")]
pub mod xml3d;

#[cfg(feature = "models")]
pub mod animation;

#[cfg(feature = "models")]
mod model;

#[cfg(feature = "models")]
pub mod recipe;

#[cfg(feature = "models")]
pub mod io;

#[cfg(feature = "render")]
#[allow(unsafe_code)]
pub mod render;

#[cfg(feature = "window")]
#[allow(unsafe_code)]
pub mod window;

#[doc(hidden)]
#[allow(unsafe_code)]
pub mod ffi;

#[cfg(doctest)]
mod manual;

pub use context::{Context, Tier};
pub use error::{Error, ErrorKind, Result};
pub use glam;
#[cfg(feature = "models")]
pub use warning::{Warning, WarningKind};
