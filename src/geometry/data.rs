//! The geometry type, and reading its primitives.

use std::collections::hash_map::{Entry, HashMap};
#[cfg(feature = "models")]
use std::sync::Arc;

use glam::Vec3;

use super::members::Instancing;
use super::{Attributes, Group, MorphTarget, POSITION};
use crate::Result;
use crate::buffer::arrays::{collected, or_abort};
use crate::buffer::{Attribute, Indices};
use crate::error::{ensure, error};
use crate::kernel::TangentOptions;
use crate::math::BoundingBox;

/// What the stream of indices, or of vertices where there is no index, draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Primitive {
    /// A triangle for each three entries.
    #[default]
    Triangles,
    /// A triangle for each entry after the second, every other one reversed so that all face one way.
    TriangleStrip,
    /// A segment for each two entries.
    Lines,
    /// A segment for each entry after the first.
    LineStrip,
    /// A point for each entry.
    Points,
}

/// Named attributes with an optional index, groups and morph targets.
///
/// Parts can be set in any order; operations [`validate`](Self::validate) them. A clone shares nothing writable with
/// its original, and attributes that shared an interleaved buffer share its copy.
#[derive(Debug, Default)]
pub struct Geometry {
    pub(super) attributes: Attributes,
    pub(super) index: Option<Indices>,
    pub(super) primitive: Primitive,
    pub(super) groups: Vec<Group>,
    pub(super) morph_targets: Vec<MorphTarget>,
    pub(super) morph_relative: bool,
    pub(super) instancing: Instancing,
    pub(super) annotated_bounds: Option<BoundingBox>,
    /// If its tangents were last made by three.js's method, with what. They follow new normals in the same way.
    pub(super) vertex_tangent_options: Option<TangentOptions>,
    /// Tells a renderer when the geometry is gone.
    #[cfg(feature = "render")]
    pub(crate) life: crate::buffer::Life,
}

impl Geometry {
    /// A triangle list with no attributes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every attribute.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// The attribute of this name.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.get(name)
    }

    /// The attribute of this name, for writing.
    pub fn attribute_mut(&mut self, name: &str) -> Option<&mut Attribute> {
        self.attributes.get_mut(name)
    }

    /// Whether there is an attribute of this name.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    /// Adds or replaces an attribute.
    #[inline(never)]
    pub fn set_attribute(&mut self, name: &str, attribute: Attribute) {
        self.attributes.set(name, attribute);
    }

    /// Takes an attribute out.
    pub fn remove_attribute(&mut self, name: &str) -> Option<Attribute> {
        self.attributes.remove(name)
    }

    /// Gives an attribute, if there is one, a name that no other has.
    #[cfg(feature = "models")]
    pub(crate) fn rename_attribute(&mut self, from: &str, to: &str) {
        if let (Some(place), Some(attribute)) = (self.attributes.place_of(from), self.attributes.remove(from)) {
            self.attributes.restore(place, to, attribute);
        }
    }

    /// Removes the attributes that `keep` refuses, from the morph targets too. Positions always stay.
    pub fn retain_attributes(&mut self, keep: impl Fn(&str) -> bool) {
        let in_targets = self.morph_targets.iter_mut().map(|target| &mut target.attributes);
        in_targets.chain([&mut self.attributes]).for_each(|set| set.retain(|name| name == POSITION || keep(name)));
    }

    /// A per-vertex attribute that an operation cannot do without.
    #[inline(never)]
    pub(crate) fn required(&self, name: &str) -> Result<&Attribute> {
        let attribute =
            self.attribute(name).ok_or_else(|| error!(Missing, "the geometry has no {name:?} attribute"))?;
        ensure!(!attribute.is_instanced(), Unsupported, "attribute {name:?} is per instance; it must be per vertex");
        Ok(attribute)
    }

    /// The index, if there is one.
    pub fn index(&self) -> Option<&Indices> {
        self.index.as_ref()
    }

    /// Sets the index. An empty one clears it.
    pub fn set_index(&mut self, index: impl Into<Indices>) {
        self.index = Some(index.into()).filter(|index| !index.is_empty());
    }

    /// Takes the index out, leaving the vertices as they are.
    pub fn remove_index(&mut self) -> Option<Indices> {
        self.index.take()
    }

    /// What the stream draws.
    pub fn primitive(&self) -> Primitive {
        self.primitive
    }

    /// Sets what the stream draws.
    pub fn set_primitive(&mut self, primitive: Primitive) {
        self.primitive = primitive;
    }

    /// The box that culling uses in place of the vertices' own.
    pub fn annotated_bounds(&self) -> Option<BoundingBox> {
        self.annotated_bounds
    }

    /// Sets the box that culling uses in place of the vertices' own, for a mesh that changes every frame.
    pub fn set_annotated_bounds(&mut self, bounds: Option<BoundingBox>) {
        self.annotated_bounds = bounds;
    }

    /// The number of positions.
    #[inline(never)]
    pub fn vertex_count(&self) -> usize {
        self.attribute(POSITION).map_or(0, Attribute::len)
    }

    /// The number of indices, or of vertices where there is no index.
    pub fn stream_len(&self) -> usize {
        self.index.as_ref().map_or_else(|| self.vertex_count(), Indices::len)
    }

    /// The number of whole triangles; zero for lines and points.
    pub fn triangle_count(&self) -> usize {
        match self.primitive {
            Primitive::Triangles => self.stream_len() / 3,
            Primitive::TriangleStrip => self.stream_len().saturating_sub(2),
            _ => 0,
        }
    }

    /// The number of whole line segments; zero for triangles and points.
    pub fn segment_count(&self) -> usize {
        match self.primitive {
            Primitive::Lines => self.stream_len() / 2,
            Primitive::LineStrip => self.stream_len().saturating_sub(1),
            _ => 0,
        }
    }

    /// The vertex that a slot of the stream reads.
    pub fn vertex_at(&self, slot: usize) -> Result<u32> {
        let len = self.stream_len();
        let vertex_count = self.vertex_count();
        ensure!(slot < len, IndexRange, "slot {slot} was asked for, but the stream has {len}");
        let vertex = self.read_slot(slot);
        ensure!(
            (vertex as usize) < vertex_count,
            IndexRange,
            "indices[{slot}] is {vertex}, but there are {vertex_count} vertices"
        );
        Ok(vertex)
    }

    /// The vertex at a corner, 0 to 2, of a triangle.
    pub fn corner_index(&self, triangle: usize, corner: usize) -> Result<u32> {
        let count = self.triangle_count();
        ensure!(triangle < count, IndexRange, "triangle {triangle} was asked for, but there are {count}");
        ensure!(corner < 3, IndexRange, "corner {corner} was asked for, but a triangle has 3");
        self.vertex_at(self.triangle_slots(triangle)[corner])
    }

    /// The position of a corner, 0 to 2, of a triangle.
    pub fn corner(&self, triangle: usize, corner: usize) -> Result<Vec3> {
        self.required(POSITION)?.vec3(self.corner_index(triangle, corner)? as usize)
    }

    /// The vertices of each triangle of a list or a strip.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> + Clone {
        (0..self.triangle_count()).map(|triangle| self.triangle_slots(triangle).map(|slot| self.read_slot(slot)))
    }

    /// The vertices of each segment of a list or a strip.
    pub fn segments(&self) -> impl ExactSizeIterator<Item = [u32; 2]> + Clone {
        let step = if self.primitive == Primitive::Lines { 2 } else { 1 };
        (0..self.segment_count()).map(move |segment| [0, 1].map(|end| self.read_slot(segment * step + end)))
    }

    #[inline]
    fn triangle_slots(&self, triangle: usize) -> [usize; 3] {
        match self.primitive {
            Primitive::TriangleStrip => [triangle + triangle % 2, triangle + 1 - triangle % 2, triangle + 2],
            _ => [0, 1, 2].map(|corner| triangle * 3 + corner),
        }
    }

    #[inline]
    fn read_slot(&self, slot: usize) -> u32 {
        self.index.as_ref().map_or(slot as u32, |index| index.as_slice().at(slot))
    }

    /// Checks that there are positions of three components, that every per-vertex attribute and morph target covers
    /// them, and that the index names only them. Its cost does not grow with the vertices.
    pub fn validate(&self) -> Result<()> {
        let position = self.required(POSITION)?;
        let vertex_count = position.len();
        let components = position.components();
        ensure!(components == 3, Mismatch, "attribute \"position\" has {components} components; it needs 3");
        for (name, attribute) in self.attributes.iter().filter(|(_, attribute)| !attribute.is_instanced()) {
            let len = attribute.len();
            ensure!(
                len == vertex_count,
                Mismatch,
                "attribute {name:?} has {len} items, but there are {vertex_count} positions"
            );
        }
        self.morph_targets.iter().try_for_each(|target| target.check_covers(vertex_count))?;
        self.index.as_ref().map_or(Ok(()), |index| index.check_range(vertex_count))
    }

    /// As `clone`, but exhausted memory is an error where that would abort.
    pub fn try_clone(&self) -> Result<Self> {
        let mut buffers = HashMap::new();
        self.map_attributes(&mut |attribute| {
            let Some(buffer) = attribute.interleaved_buffer() else { return attribute.try_clone() };
            Ok(attribute.rebound(match buffers.entry(attribute.id()) {
                Entry::Occupied(copy) => copy.into_mut(),
                Entry::Vacant(place) => place.insert(buffer.try_duplicate()?),
            }))
        })
    }

    /// As `Arc::make_mut`, with [`try_clone`](Self::try_clone).
    #[cfg(feature = "models")]
    pub(crate) fn unshare(geometry: &mut Arc<Self>) -> Result<&mut Self> {
        if Arc::strong_count(geometry) > 1 {
            *geometry = geometry.try_clone()?.into();
        }
        Ok(Arc::make_mut(geometry))
    }

    /// A copy with another attribute in place of each of its own and of its morph targets'.
    pub(super) fn map_attributes(&self, map: &mut dyn FnMut(&Attribute) -> Result<Attribute>) -> Result<Self> {
        let attributes = self.attributes.try_map(&mut *map)?;
        let targets = self.morph_targets.iter().map(|target| {
            Ok(MorphTarget { name: target.name.clone(), attributes: target.attributes.try_map(&mut *map)? })
        });
        let morph_targets = targets.collect::<Result<_>>()?;
        let groups = collected(self.groups.iter().copied())?;
        Ok(Self {
            attributes,
            morph_targets,
            index: self.index.clone(),
            groups,
            #[cfg(feature = "render")]
            life: Default::default(),
            ..*self
        })
    }
}

impl Clone for Geometry {
    fn clone(&self) -> Self {
        or_abort(self.try_clone())
    }
}
