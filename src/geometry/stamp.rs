//! What a renderer compares to learn that a geometry is as it was.

use super::members::Instancing;
use super::{Geometry, Primitive};
use crate::buffer::{Attribute, Indices};
use crate::math::BoundingBox;

/// Equal stamps mean equal geometries, but for their groups and their [`Geometry::inner_versions`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stamp {
    attributes: [u64; 2],
    index: u64,
    morph_targets: usize,
    instancing: Instancing,
    annotated_bounds: Option<BoundingBox>,
    primitive: Primitive,
}

impl Geometry {
    #[inline]
    pub(crate) fn stamp(&self) -> Stamp {
        Stamp {
            attributes: self.attributes.revision(),
            index: self.index.as_ref().map_or(0, Indices::id),
            morph_targets: self.morph_targets.len(),
            instancing: self.instancing,
            annotated_bounds: self.annotated_bounds,
            primitive: self.primitive,
        }
    }

    /// Of the morph targets, and of the interleaved buffers, which other handles can write. Most geometries have none.
    pub(crate) fn inner_versions(&self) -> impl Iterator<Item = u64> {
        let targets = self.morph_targets.iter().map(|target| &target.attributes);
        let all = targets.clone().chain([&self.attributes]).flat_map(|set| set.iter().map(|(_, it)| it));
        let shared = all.filter(|it| it.interleaved_buffer().is_some()).map(Attribute::version);
        targets.flat_map(|set| set.revision()).chain(shared)
    }
}
