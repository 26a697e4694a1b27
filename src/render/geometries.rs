//! What the renderer knows of each geometry, kept until the geometry changes.

use super::aged::Map;
use super::binding::{Binding, Contents};
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, INSTANCE_MATRIX, OFFSET, POSITION, Stamp};
use crate::math::BoundingBox;
use crate::scene::{Extent, Mesh, MorphBoxes, NodeId};
use crate::{Context, Result};

/// All that an extent depends on: the positions, matrices and offsets, the instance count and the annotated box.
type ExtentSources = ([Option<(u64, u64, usize, u32, Format)>; 3], u32, Option<BoundingBox>);

pub(super) struct Known {
    stamp: Stamp,
    inner_versions: Box<[u64]>,
    pub contents: Contents,
    /// `None` where dynamic instances would have to be measured again in every frame.
    pub extent: Option<Extent>,
    pub binding: Option<Binding>,
    /// The cycles since it was last in a scene, and since it was last drawn.
    unseen: u32,
    pub undrawn: u32,
    extent_sources: Box<ExtentSources>,
    morph_boxes: Option<Box<MorphBoxes>>,
}

impl Known {
    fn new(geometry: &Geometry, earlier: Option<&Self>) -> Result<Self> {
        // First, so that a write from another thread meanwhile is noticed in the next frame.
        let inner_versions = geometry.inner_versions().collect();
        let (contents, annotated) = (Contents::of(geometry)?, geometry.annotated_bounds());
        let per_instance = |name| geometry.attribute(name).filter(|attribute| attribute.is_instanced());
        let position = geometry.attribute(POSITION).filter(|_| annotated.is_none());
        let attributes = [position, per_instance(INSTANCE_MATRIX), per_instance(OFFSET)];
        let source = |it: &Attribute| (it.id(), it.version(), it.offset(), it.divisor(), it.format());
        let extent_sources = Box::new((attributes.map(|it| it.map(source)), contents.instances, annotated));
        let extent = match earlier.filter(|it| it.extent_sources == extent_sources).and_then(|it| it.extent) {
            _ if attributes[1..].iter().flatten().any(|attribute| attribute.is_dynamic()) => None,
            Some(extent) => Some(extent),
            None => Some(Extent::of(&Context::new(), geometry)?),
        };
        let (stamp, (binding, morph_boxes, unseen, undrawn)) = (geometry.stamp(), Default::default());
        Ok(Self { stamp, inner_versions, contents, extent, binding, unseen, undrawn, extent_sources, morph_boxes })
    }

    /// A box around a mesh of this geometry, with its instances and morph targets.
    pub fn bounds(&mut self, mesh: &Mesh) -> Result<BoundingBox> {
        let geometry = &mesh.geometry;
        if !mesh.is_morphed() {
            return self.extent.map_or_else(|| Extent::of(&Context::new(), geometry), Ok).map(|it| it.bounds);
        }
        let measure = || MorphBoxes::of(&Context::new(), geometry, geometry.morph_targets().len()).map(Box::new);
        let boxes = self.morph_boxes.take().map_or_else(measure, Ok)?;
        self.morph_boxes.insert(boxes).around(mesh)
    }
}

#[derive(Default)]
pub(super) struct Geometries {
    /// In the order first seen, which is the order in which an unchanged scene reads them.
    known: Vec<Known>,
    /// By id.
    places: Map<u64, u32>,
    /// The place that each node's geometry had last time, which saves the lookup.
    hints: Vec<u32>,
}

impl Geometries {
    /// Refuses a geometry that cannot be drawn.
    #[inline]
    pub fn get(&mut self, node: NodeId, geometry: &Geometry) -> Result<&mut Known> {
        let is_current = |known: &Known| {
            let inner = &known.inner_versions;
            known.stamp == geometry.stamp() && (inner.is_empty() || geometry.inner_versions().eq(inner.iter().copied()))
        };
        let place = match self.hints.get(node.slot()) {
            Some(&hint) if self.known.get(hint as usize).is_some_and(is_current) => hint,
            _ => self.look_up(node, geometry, &is_current)?,
        };
        let known = &mut self.known[place as usize];
        known.unseen = 0;
        Ok(known)
    }

    fn look_up(&mut self, node: NodeId, geometry: &Geometry, is_current: &dyn Fn(&Known) -> bool) -> Result<u32> {
        let id = geometry.stamp().id();
        let place = match self.places.get(&id) {
            Some(&place) => {
                let known = &mut self.known[place as usize];
                if !is_current(known) {
                    *known = Known::new(geometry, Some(known))?;
                }
                place
            }
            None => {
                self.known.push(Known::new(geometry, None)?);
                *self.places.entry(id).or_insert(self.known.len() as u32 - 1)
            }
        };
        self.hints.resize(self.hints.len().max(node.slot() + 1), 0);
        self.hints[node.slot()] = place;
        Ok(place)
    }

    pub fn age(&mut self) {
        for known in &mut self.known {
            (known.unseen, known.undrawn) = (known.unseen.saturating_add(1), known.undrawn.saturating_add(1));
        }
    }

    pub fn collect(&mut self, cycles: u32) {
        let count = self.known.len();
        self.known.retain_mut(|known| {
            known.binding.take_if(|_| known.undrawn >= cycles);
            known.unseen < cycles
        });
        if self.known.len() < count {
            self.places = self.known.iter().map(|known| known.stamp.id()).zip(0..).collect();
        }
    }
}
