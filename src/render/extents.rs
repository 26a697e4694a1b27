//! The bounds that culling uses, kept until the data that they came from changes.

use super::aged::{Aged, Ageing};
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, INSTANCE_MATRIX, OFFSET, POSITION};
use crate::math::BoundingBox;
use crate::scene::Extent;
use crate::{Context, Result};

/// For the positions, the matrices and the offsets: the storage, and how it is read.
type Sources = [Option<(u64, usize, u32, Format)>; 3];

/// The versions of those three, the instance count and the annotated box.
type Stamp = ([u64; 3], usize, Option<BoundingBox>);

pub(super) struct Extents {
    known: Aged<Sources, (Stamp, Extent)>,
    context: Context,
}

impl Extents {
    pub fn new() -> Self {
        Self { known: Aged::default(), context: Context::new() }
    }

    pub fn cache(&mut self) -> &mut dyn Ageing {
        &mut self.known
    }

    /// `None` where dynamic instances would have to be measured again in every frame.
    pub fn get(&mut self, geometry: &Geometry) -> Result<Option<Extent>> {
        let per_instance = |name| geometry.attribute(name).filter(|attribute| attribute.is_instanced());
        let attributes = [geometry.attribute(POSITION), per_instance(INSTANCE_MATRIX), per_instance(OFFSET)];
        if attributes[1..].iter().flatten().any(|attribute| attribute.is_dynamic()) {
            return Ok(None);
        }
        let source = |it: &Attribute| (it.id(), it.offset(), it.divisor(), it.format());
        let sources = attributes.map(|attribute| attribute.map(source));
        let mut versions = attributes.map(|attribute| attribute.map_or(0, Attribute::version));
        if geometry.annotated_bounds().is_some() {
            versions[0] = 0;
        }
        let stamp = (versions, geometry.drawn_instances()?, geometry.annotated_bounds());
        if let Some((_, extent)) = self.known.fetch(&sources).filter(|(known, _)| *known == stamp) {
            return Ok(Some(*extent));
        }
        let extent = Extent::of(&self.context, geometry)?;
        self.known.insert(sources, (stamp, extent));
        Ok(Some(extent))
    }
}
