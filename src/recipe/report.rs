//! What a recipe has to tell.

use std::fmt;

use crate::Warning;
use crate::units::Length;

/// What a [`Recipe`](super::Recipe) dropped or repaired, and how far it moved the surface, in world space.
///
/// It prints as its errors, in a few words.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Each counts over the whole model.
    pub warnings: Vec<Warning>,
    /// The largest distance that was measured between the simplified surface and the original, at rest.
    pub simplify_error: Option<Length>,
    /// The same for each level of detail against the full mesh, finest first.
    pub lod_errors: Vec<Length>,
    /// The farthest that quantizing moved a vertex.
    pub quantization_error: Option<Length>,
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = [
            ("simplify error", self.simplify_error.as_slice()),
            ("LOD errors", &self.lod_errors),
            ("quantization error", self.quantization_error.as_slice()),
        ];
        for (place, (step, errors)) in steps.into_iter().filter(|step| !step.1.is_empty()).enumerate() {
            write!(formatter, "{}{step}", if place == 0 { "" } else { ", " })?;
            errors.iter().try_for_each(|error| write!(formatter, " {:.2e}", error.value()))?;
            formatter.write_str(" m")?;
        }
        Ok(())
    }
}
