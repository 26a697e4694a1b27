//! The tree's defaults, packets, slices and saved form.

mod defaults;
mod edges;
mod packets;
mod saved;
mod skinned;
mod slivers;
mod support;
