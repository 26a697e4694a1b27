//! The planet.

mod handle;
mod host;
mod options;
