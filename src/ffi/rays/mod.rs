//! Rays.

mod tree;

pub use tree::*;
