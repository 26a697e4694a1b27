//! How many times a geometry is drawn.

use super::Geometry;
use super::members::Instancing;
use crate::Result;
use crate::error::{ensure, error};

/// A per-instance attribute of 16 components: a column-major matrix that applies before the mesh's own.
pub const INSTANCE_MATRIX: &str = "instanceMatrix";
/// A per-instance attribute whose first three components move the instance, after its matrix and before the mesh's.
pub const OFFSET: &str = "offset";

impl Geometry {
    /// A geometry that is drawn once for each instance.
    pub fn instanced() -> Self {
        Self::new().into_instanced()
    }

    /// This geometry, drawn once for each instance.
    pub fn into_instanced(mut self) -> Self {
        self.instancing.declared = true;
        self
    }

    /// Whether it was made instanced, or has a per-instance attribute.
    pub fn is_instanced(&self) -> bool {
        self.instancing.declared || self.attributes.iter().any(|(_, attribute)| attribute.is_instanced())
    }

    /// The count that was set; `None` means as many as the per-instance attributes hold.
    pub fn instance_count(&self) -> Option<usize> {
        self.instancing.count
    }

    /// Sets how many instances to draw. Only an instanced geometry has a count.
    pub fn set_instance_count(&mut self, count: Option<usize>) -> Result<()> {
        ensure!(self.is_instanced(), Argument, "the geometry is not instanced, so it has no instance count");
        self.instancing = Instancing { declared: true, count };
        Ok(())
    }

    /// The instance count, capped by what each per-instance attribute holds; 1 if the geometry is not instanced.
    pub fn drawn_instances(&self) -> Result<usize> {
        if !self.is_instanced() {
            return Ok(1);
        }
        let per_instance = self.attributes.iter().filter(|(_, attribute)| attribute.is_instanced());
        let held = per_instance.map(|(_, attribute)| attribute.len().saturating_mul(attribute.divisor() as usize));
        held.chain(self.instancing.count)
            .min()
            .ok_or_else(|| error!(Missing, "an instanced geometry needs an instance count or a per-instance attribute"))
    }
}
