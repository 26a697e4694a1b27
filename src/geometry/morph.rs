//! Morph targets: other values for the same vertices.

use super::{Geometry, MorphTarget, NORMAL};
use crate::Result;
use crate::error::ensure;

impl Geometry {
    /// The morph targets, in the order added.
    pub fn morph_targets(&self) -> &[MorphTarget] {
        &self.morph_targets
    }

    /// Adds a target. It must cover every vertex, and carry normals if and only if the others do.
    pub fn add_morph_target(&mut self, target: MorphTarget) -> Result<()> {
        target.check_covers(self.vertex_count())?;
        let agrees =
            self.morph_targets.is_empty() || self.has_morph_normals() == target.attributes.get(NORMAL).is_some();
        ensure!(agrees, Mismatch, "either every morph target carries normals or none does");
        self.morph_targets.push(target);
        Ok(())
    }

    /// Takes every morph target out.
    pub fn take_morph_targets(&mut self) -> Vec<MorphTarget> {
        std::mem::take(&mut self.morph_targets)
    }

    /// Whether the targets carry normals.
    pub fn has_morph_normals(&self) -> bool {
        self.morph_targets.first().is_some_and(|target| target.attributes.get(NORMAL).is_some())
    }

    /// Whether targets hold offsets to add. By default they hold finished values.
    pub fn morph_relative(&self) -> bool {
        self.morph_relative
    }

    /// Says whether targets hold offsets to add, or finished values.
    pub fn set_morph_relative(&mut self, relative: bool) {
        self.morph_relative = relative;
    }
}
