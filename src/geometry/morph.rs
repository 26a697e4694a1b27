//! Morph targets: other values for the same vertices.

use super::{Attributes, Geometry, NORMAL, POSITION};
use crate::Result;
use crate::buffer::Attribute;
use crate::error::ensure;

/// A second set of positions for the same vertices, and perhaps of normals and other attributes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MorphTarget {
    /// What an artist calls it. It may be empty.
    pub name: String,
    /// What it changes, named as on the geometry.
    pub attributes: Attributes,
}

impl MorphTarget {
    /// A target that moves vertices only.
    pub fn new(positions: Attribute) -> Self {
        Self { name: String::new(), attributes: Attributes::default() }.with(POSITION, positions)
    }

    /// The target, changing one more attribute.
    pub fn with(mut self, name: &str, attribute: Attribute) -> Self {
        self.attributes.set(name, attribute);
        self
    }

    pub(super) fn check_covers(&self, vertex_count: usize) -> Result<()> {
        ensure!(self.attributes.get(POSITION).is_some(), Missing, "a morph target has no positions");
        for (name, attribute) in self.attributes.iter() {
            let (len, components) = (attribute.len(), attribute.components());
            ensure!(
                len == vertex_count,
                Mismatch,
                "a morph target has {len} items of {name:?}, but there are {vertex_count} vertices"
            );
            let fits = components == 3 || ![POSITION, NORMAL].contains(&name);
            ensure!(fits, Mismatch, "a morph target's {name:?} has {components} components; it needs 3");
        }
        Ok(())
    }
}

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
