//! Preparing a geometry or a model: one list of steps, with one set of defaults for Rust, C, Python and the command.
//!
//! ```
//! use meshlane::recipe::Recipe;
//!
//! let mut model = meshlane::io::Model::from(meshlane::builder::Torus::new().build()?);
//! let report = Recipe::default().simplify(0.25).run(&mut meshlane::Context::new(), &mut model)?;
//! assert!(model.summary()?.triangles <= 288 && report.warnings.is_empty());
//! assert!(report.simplify_error.is_some_and(|error| error.value() < 0.2));
//! # Ok::<(), meshlane::Error>(())
//! ```

mod attributes;
mod budget;
mod clean;
mod contacts;
mod deviation;
mod merge;
mod part;
mod report;
mod run;
mod steps;

pub use report::Report;
pub use steps::{Normals, Recipe, Tangents};

pub use crate::model::packing::Textures;
