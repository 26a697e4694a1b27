//! Curves, shapes, extrusion and text.

mod errors;
#[cfg(feature = "io")]
mod fonts;
mod hard_cases;
mod measure;
mod oracle;
mod properties;
