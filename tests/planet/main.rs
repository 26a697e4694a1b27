//! The planet.

#[cfg(feature = "cli")]
mod command;
mod flights;
mod memory;
mod oracle;
mod support;
mod surface;
