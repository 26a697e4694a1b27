//! Worlds and skinned trees, against brute force over instances and against the deformer followed by a new tree.

mod changes;
mod decals;
mod errors;
mod models;
mod rays;
mod skins;
mod support;
