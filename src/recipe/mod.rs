//! Preparing a geometry or a model.

mod clean;
mod cook;

pub use cook::CookOptions;
