//! The recipe, and the defaults of the geometry's methods that it runs.

mod cooking;
mod merging;
mod meshes;
mod morphs;
mod shading;
mod simplifying;
mod welding;
