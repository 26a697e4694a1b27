//! Rays and decals across many instances of trees, posed ones included.
//!
//! A tree of boxes over the instances is kept up to date change by change. A query that reaches an instance goes on in
//! that instance's own space, where the tests are those of a tree alone, so each instance is watertight.

mod batch;
mod cast;
mod decal;
mod extent;
mod holdings;
mod instance;
mod kept;
mod pages;
mod posed;
mod rebuild;
mod skinned_tree;
mod slots;
mod state;
mod top;
mod walker;

pub use cast::WorldHit;
pub use instance::Instance;
pub use state::World;
