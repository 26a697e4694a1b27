//! What the renderer knows of each geometry, kept until the geometry changes or is destroyed.

use super::aged::Map;
use super::binding::{Binding, Contents};
use super::gpu::shaders::{HAS_MATRIX, HAS_OFFSET};
use crate::buffer::{Attribute, Format, Watch};
use crate::geometry::{Geometry, INSTANCE_MATRIX, OFFSET, POSITION, Stamp};
use crate::math::BoundingBox;
use crate::scene::{Extent, Mesh, NodeId, PoseBoxes};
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
    pose_boxes: Option<Box<PoseBoxes>>,
    life: Watch,
}

impl Known {
    fn new(geometry: &Geometry, earlier: Option<&mut Self>) -> Result<Self> {
        // First, so that a write from another thread meanwhile is noticed in the next frame.
        let inner_versions = geometry.inner_versions().collect();
        let contents = Contents::of(geometry)?;
        let annotated = geometry.annotated_bounds();
        let per_instance = |name| geometry.attribute(name).filter(|attribute| attribute.is_instanced());
        let position = geometry.attribute(POSITION).filter(|_| annotated.is_none());
        let attributes = [position, per_instance(INSTANCE_MATRIX), per_instance(OFFSET)];
        let source = |it: &Attribute| (it.id(), it.version(), it.offset(), it.divisor(), it.format());
        let extent_sources = Box::new((attributes.map(|it| it.map(source)), contents.instances, annotated));
        let extent = match earlier.as_ref().filter(|it| it.extent_sources == extent_sources).and_then(|it| it.extent) {
            _ if attributes[1..].iter().flatten().any(|attribute| attribute.is_dynamic()) => None,
            Some(extent) => Some(extent),
            None => Some(Extent::of(&Context::new(), geometry)?),
        };
        let mut binding = earlier.and_then(|earlier| earlier.binding.take());
        binding.iter_mut().for_each(|binding| binding.is_current = false);
        Ok(Self {
            stamp: geometry.stamp(),
            inner_versions,
            contents,
            extent,
            binding,
            unseen: 0,
            undrawn: 0,
            extent_sources,
            pose_boxes: None,
            life: geometry.life.watch(),
        })
    }

    /// A box around a posed mesh of this geometry, unless its instances move in every frame. It refuses a pose that
    /// does not fit the skin.
    pub fn posed_bounds(&mut self, context: &Context, mesh: &Mesh) -> Result<Option<BoundingBox>> {
        let one = self.pose_boxes.get_or_insert_default().around(context, mesh)?;
        Ok(match self.extent {
            None => None,
            Some(extent) if mesh.geometry.annotated_bounds().is_some() => Some(extent.bounds),
            Some(_) if self.contents.attributes() & (HAS_MATRIX | HAS_OFFSET) == 0 => Some(one),
            Some(_) => Some(Extent::of_instances(&mesh.geometry, &one)?.bounds),
        })
    }

    /// A box around any mesh of this geometry, whatever it takes to measure.
    pub fn measure(&mut self, context: &Context, mesh: &Mesh) -> Result<BoundingBox> {
        let geometry = &mesh.geometry;
        let own = || self.pose_boxes.get_or_insert_default().around(context, mesh);
        Ok(Extent::of_instances(geometry, &geometry.annotated_bounds().map_or_else(own, Ok)?)?.bounds)
    }
}

#[derive(Default)]
pub(super) struct Geometries {
    /// In the order first seen, which is the order in which an unchanged scene reads them.
    known: Vec<Known>,
    /// By the id of their life.
    places: Map<usize, u32>,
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
        let id = geometry.life.watch().id();
        let place = match self.places.get(&id) {
            Some(&place) => {
                let known = &mut self.known[place as usize];
                if !is_current(known) {
                    *known = Known::new(geometry, Some(&mut *known))?;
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
        for known in &mut self.known {
            known.binding.take_if(|_| known.undrawn >= cycles);
        }
        self.retain(|known| known.unseen < cycles);
    }

    pub fn forget_destroyed(&mut self) {
        self.retain(|known| known.life.is_alive());
    }

    /// The last takes the place of each that goes, so that the others' hints stay right.
    fn retain(&mut self, keep: impl Fn(&Known) -> bool) {
        for place in (0..self.known.len()).rev() {
            if !keep(&self.known[place]) {
                self.places.remove(&self.known.swap_remove(place).life.id());
                self.places.extend(self.known.get(place).map(|moved| (moved.life.id(), place as u32)));
            }
        }
    }
}
