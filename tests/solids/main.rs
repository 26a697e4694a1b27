//! The numeric builders, the hull, and the operations on a geometry.

#[cfg(feature = "cli")]
mod command;
mod edges;
mod errors;
mod hull;
mod merge;
mod model;
#[cfg(feature = "optimize")]
mod optimize;
mod oracle;
mod properties;
mod raycast;
mod support;
