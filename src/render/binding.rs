//! Binding a geometry's attributes as they are, and describing their layout to the vertex stage.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::aged::Map;
use super::buffers::BufferKey;
use super::gpu::shaders::*;
use super::gpu::{Descriptor, Frames, Purpose, Row, Set, Slice, Variant};
use super::mapped::MappedVertices;
use super::morphs::{Morphs, stream};
use super::resources::Resources;
use crate::Result;
use crate::buffer::{Format, IndexSlice, Indices, MAX_ITEMS};
use crate::error::ensure;
use crate::geometry::{COLOR, Geometry, INSTANCE_MATRIX, NORMAL, OFFSET, POSITION, TANGENT, UV, UV1};
use crate::scene::{SKIN_SETS, check_instancing, skin_sets};

/// Each attribute's name, least number of components, and the variant bit that reads it, in the order of their slots.
const ATTRIBUTES: [(&str, usize, Variant); SLOT_INDEX as usize] = [
    (POSITION, 3, 0),
    (NORMAL, 3, HAS_NORMAL),
    (UV, 2, HAS_UV),
    (UV1, 2, HAS_UV1),
    (COLOR, 3, HAS_COLOR),
    (TANGENT, 3, HAS_TANGENT),
    (INSTANCE_MATRIX, 16, HAS_MATRIX),
    (OFFSET, 3, HAS_OFFSET),
    (SKIN_SETS[0][0], 1, SKINNED),
    (SKIN_SETS[0][1], 1, SKINNED),
    (SKIN_SETS[1][0], 1, SKINNED),
    (SKIN_SETS[1][1], 1, SKINNED),
];

/// The bits of a variant that decide what a geometry uploads.
const READS: Variant =
    HAS_NORMAL | HAS_UV | HAS_UV1 | HAS_COLOR | HAS_TANGENT | HAS_MATRIX | HAS_OFFSET | MORPH_POSITION | SKINNED;

/// What a geometry offers a material.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    /// The variant bits of the attributes that it has.
    attributes: u32,
    pub instances: u32,
}

impl Contents {
    /// Refuses a geometry that cannot be drawn.
    pub fn of(geometry: &Geometry) -> Result<Self> {
        check_instancing(geometry)?;
        geometry.validate()?;
        let mut attributes = if skin_sets(geometry).next().is_some() { SKINNED } else { 0 };
        attributes |= if geometry.morph_targets().is_empty() { 0 } else { MORPH_POSITION };
        for &(name, least, bit) in &ATTRIBUTES[..SLOT_JOINTS as usize] {
            let Some(attribute) = geometry.attribute(name) else { continue };
            match (name, attribute.is_instanced()) {
                (OFFSET, false) => continue,
                (INSTANCE_MATRIX | OFFSET | COLOR, _) => {}
                _ => drop(geometry.required(name)?),
            }
            let found = attribute.components();
            ensure!(found >= least, Mismatch, "attribute {name:?} has {found} components; drawing needs {least}");
            attributes |= bit;
        }
        let instances = geometry.drawn_instances()?;
        ensure!(instances <= MAX_ITEMS, Limit, "there are {instances} instances; the limit is {MAX_ITEMS}");
        Ok(Self { attributes: attributes as u32, instances: instances as u32 })
    }

    pub fn attributes(self) -> Variant {
        self.attributes.into()
    }
}

/// The buffers that a geometry's attributes lie in, and their formats. Geometries of one layout can share a draw call.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Layout {
    /// Each with its size. Null where nothing is read.
    blocks: [(vk::Buffer, u64); SLOT_COUNT as usize],
    /// The variant bits that describe each attribute, and last the morph targets.
    formats: [Variant; ATTRIBUTES.len() + 1],
}

impl Layout {
    fn place(&mut self, slot: u32, slice: &Slice) {
        self.blocks[slot as usize] = (slice.block().buffer, slice.block().range);
    }

    /// Notes where an attribute lies, given its stream within the slice, and returns its stream within the block.
    fn describe(&mut self, slot: u32, slice: &Slice, mut stream: Row, format: Format, components: usize) -> Row {
        self.place(slot, slice);
        stream[0] += slice.offset() as u32;
        let [offset, spacing, stride, _] = stream;
        let is_adjacent = spacing as usize == format.size() && (offset | stride) % 4 == 0;
        let width = match slot {
            SLOT_COLOR if components > 3 => COLOR_ALPHA,
            SLOT_TANGENT if components > 3 => TANGENT_SIGN,
            SLOT_JOINTS => (components as Variant) << INFLUENCES_SHIFT,
            SLOT_MORE_JOINTS => (components as Variant) << (INFLUENCES_SHIFT + 4),
            _ => 0,
        };
        self.formats[slot as usize] = width
            | Variant::from(is_adjacent) << (ADJACENT_SHIFT + slot)
            | (format as Variant) << (FORMAT_SHIFT + 4 * slot);
        stream
    }

    /// `variant` with the formats of what it reads.
    pub fn specialize(&self, variant: Variant) -> Variant {
        let bits = ATTRIBUTES.map(|it| it.2).into_iter().chain([MORPH_POSITION]);
        bits.zip(self.formats).filter(|&(bit, _)| variant & bit == bit).fold(variant, |all, (_, format)| all | format)
    }

    pub fn descriptor_set(&self, frames: &mut Frames) -> Result<vk::DescriptorSet> {
        let most = frames.device.limits.max_storage_buffer_range.into();
        let descriptors = self.blocks.map(|block| {
            let (buffer, size) = if block.0 == vk::Buffer::null() { self.blocks[0] } else { block };
            Descriptor::Buffer(vk::DescriptorBufferInfo { buffer, offset: 0, range: size.min(most) })
        });
        frames.descriptor_set(Set::Geometry, &descriptors)
    }
}

/// Numbers layouts, so that draws compare them quickly. Equal numbers mean equal layouts.
#[derive(Default)]
pub(super) struct LayoutNumbers {
    known: Map<Layout, u64>,
    last: u64,
}

impl LayoutNumbers {
    fn of(&mut self, layout: &Layout) -> u64 {
        // Most name buffers that are long gone. Forgetting one that is in use only costs a draw call.
        if self.known.len() > 1024 {
            self.known.clear();
        }
        self.last += 1;
        *self.known.entry(*layout).or_insert(self.last)
    }
}

/// Where an index lies.
#[derive(Clone, Copy)]
pub(super) struct IndexRange {
    pub buffer: vk::Buffer,
    pub kind: vk::IndexType,
    pub first: u32,
}

impl IndexRange {
    fn of(slice: &Slice, size: usize) -> Self {
        let kind = if size == 2 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 };
        Self { buffer: slice.block().buffer, kind, first: (slice.offset() / size) as u32 }
    }
}

/// A geometry on the GPU.
pub(super) struct Binding {
    reads: u32,
    /// False once the geometry has changed. It is then kept for its buffers, most of which the next binding takes over.
    pub is_current: bool,
    pub first_stream: u32,
    pub layout_number: u64,
    pub index: Option<IndexRange>,
    held: Box<Held>,
}

/// What drawing an unchanged geometry seldom reads.
#[derive(Default)]
struct Held {
    layout: Layout,
    streams: [Row; SLOT_MORPH as usize],
    morphs: Morphs,
    slices: Vec<Arc<Slice>>,
    /// By their slots.
    edges: Map<Range<usize>, Arc<Slice>>,
}

impl Binding {
    /// Whether it has all that a variant reads.
    #[inline]
    pub fn serves(&self, variant: Variant) -> bool {
        self.is_current && variant & READS & !Variant::from(self.reads) == 0
    }

    pub fn layout(&self) -> &Layout {
        &self.held.layout
    }

    pub fn morphs(&self) -> &Morphs {
        &self.held.morphs
    }
}

/// What uploading a geometry takes.
pub(super) struct Uploader<'a> {
    pub frames: &'a mut Frames,
    pub resources: &'a mut Resources,
    pub layouts: &'a mut LayoutNumbers,
}

impl Uploader<'_> {
    /// Uploads, where needed, just the attributes that a variant or the earlier binding reads.
    pub fn bind(
        &mut self,
        geometry: &Geometry,
        contents: Contents,
        variant: Variant,
        earlier: Option<&Binding>,
    ) -> Result<Binding> {
        let reads = (variant & READS | earlier.map_or(0, |earlier| earlier.reads.into())) & contents.attributes();
        let mut held = Box::<Held>::default();
        let mut is_dynamic = false;
        let slots = SLOT_JOINTS + 2 * skin_sets(geometry).count() as u32;
        for (slot, (name, _, bit)) in (0..slots).zip(ATTRIBUTES) {
            let Some(attribute) = geometry.attribute(name).filter(|_| reads & bit == bit) else { continue };
            let view = attribute.view();
            self.frames.device.check_fits(view.bytes().len(), format_args!("attribute {name:?}"))?;
            let slice = self.resources.buffers.attribute(self.frames, attribute, &view)?;
            let stream = stream(&view, 0, attribute.divisor());
            held.streams[slot as usize] =
                held.layout.describe(slot, &slice, stream, attribute.format(), attribute.components());
            held.slices.push(slice);
            is_dynamic |= attribute.is_dynamic();
        }
        let index = geometry.index().map(|index| self.bind_index(geometry, index, &mut held)).transpose()?;
        if reads & MORPH_POSITION != 0 {
            let (morphs, slice) = Morphs::upload(self.frames, &mut self.resources.buffers, geometry)?;
            held.layout.formats[ATTRIBUTES.len()] = morphs.formats;
            held.layout.place(SLOT_MORPH, &slice);
            held.morphs = morphs;
            held.slices.push(slice);
        }
        held.edges = earlier.map(|earlier| earlier.held.edges.clone()).unwrap_or_default();
        let streams = self.resources.buffers.upload(self.frames, bytemuck::bytes_of(&held.streams), is_dynamic)?;
        Ok(self.finish(reads as u32, index, held, streams))
    }

    fn finish(&mut self, reads: u32, index: Option<IndexRange>, mut held: Box<Held>, streams: Slice) -> Binding {
        let first_stream = (streams.offset() / size_of::<Row>()) as u32;
        held.layout.place(SLOT_STREAMS, &streams);
        held.slices.push(Arc::new(streams));
        Binding { reads, is_current: true, first_stream, layout_number: self.layouts.of(&held.layout), index, held }
    }

    fn bind_index(&mut self, geometry: &Geometry, index: &Indices, held: &mut Held) -> Result<IndexRange> {
        self.frames.device.check_indexable(geometry.vertex_count())?;
        let key = BufferKey::Storage(index.id());
        let values = index.as_slice();
        let slice = self.resources.buffers.whole(self.frames, key, 0, false, || Ok(values.bytes().into()))?;
        let size = if matches!(values, IndexSlice::U16(_)) { 2 } else { 4 };
        held.layout.place(SLOT_INDEX, &slice);
        held.streams[SLOT_INDEX as usize] = [slice.offset() as u32, 0, size as u32, 0];
        let range = IndexRange::of(&slice, size);
        held.slices.push(slice);
        Ok(range)
    }

    /// A binding for the open frame, with mapped vertices in place of the geometry's own.
    pub fn substitute(&mut self, own: &Binding, vertices: &MappedVertices) -> Result<Binding> {
        let mut held = Box::new(Held { layout: own.held.layout, streams: own.held.streams, ..Held::default() });
        for (slot, part) in [SLOT_POSITION, SLOT_NORMAL, SLOT_TANGENT].into_iter().zip(vertices.parts()) {
            let Some((bytes, components)) = part else { continue };
            let stream = [bytes.start as u32, 4, 4 * components as u32, 0];
            held.streams[slot as usize] = held.layout.describe(slot, &vertices.slice, stream, Format::F32, components);
        }
        let streams = self.frames.copy_of(Purpose::Scratch, bytemuck::bytes_of(&held.streams))?;
        Ok(self.finish(own.reads, own.index, held, streams))
    }

    /// An index of each edge of at least one triangle, once, and its length.
    pub fn edges(
        &mut self,
        binding: &mut Binding,
        geometry: &Geometry,
        slots: Range<usize>,
    ) -> Result<(IndexRange, usize)> {
        self.frames.device.check_indexable(geometry.vertex_count())?;
        let index = geometry.index().map(Indices::id);
        let key = BufferKey::Edges { index, primitive: geometry.primitive(), slots: slots.clone() };
        let edges = || Ok(Cow::Owned(bytemuck::cast_slice(&geometry.edges_within(slots.clone())?).to_vec()));
        let slice = self.resources.buffers.whole(self.frames, key, 0, false, edges)?;
        let found = (IndexRange::of(&slice, 4), slice.range().range as usize / size_of::<[u32; 2]>() * 2);
        // There is one for the whole and one for each group, so any more are of groups that have moved.
        if binding.held.edges.len() > geometry.groups().len() + 1 {
            binding.held.edges.clear();
        }
        binding.held.edges.insert(slots, slice);
        Ok(found)
    }
}
