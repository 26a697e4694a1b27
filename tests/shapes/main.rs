//! Curves, shapes, extrusion and text.

mod errors;
mod hard_cases;
mod measure;
mod oracle;
mod properties;
