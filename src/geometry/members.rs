//! What a geometry holds beside its attributes and its index.

use super::{Attributes, NORMAL, POSITION};
use crate::Result;
use crate::buffer::Attribute;
use crate::error::ensure;

/// A place in a list of materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialIndex(pub u32);

/// A run of indices, or of vertices where there is no index, that uses one material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// The first slot.
    pub start: usize,
    /// The number of slots. A run stops at the end of the stream, so `usize::MAX` means the rest.
    pub count: usize,
    /// The material that it uses.
    pub material: MaterialIndex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Instancing {
    pub declared: bool,
    pub count: Option<usize>,
}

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
            let len = attribute.len();
            let components = attribute.components();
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
