//! Binding a geometry's attributes as they are, and describing their layout to the vertex stage.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use ash::vk;

use super::gpu::shaders::*;
use super::gpu::{Descriptor, Device, Set};
use super::painter::Painter;
use super::resources::BufferKey;
use crate::Result;
use crate::buffer::{Attribute, AttributeView, Format, IndexSlice, Indices, MAX_ITEMS};
use crate::error::ensure;
use crate::geometry::{COLOR, Geometry, INSTANCE_MATRIX, NORMAL, OFFSET, POSITION, Primitive, TANGENT, UV, UV1};

/// `Stream` of pull.wgsl.
type StreamRow = [u32; 8];
const WEIGHT: usize = 6;

/// Each attribute's slot, name, least number of components, and the variant bit that reads it.
const ATTRIBUTES: [(u32, &str, usize, u32); 8] = [
    (SLOT_POSITION, POSITION, 3, 0),
    (SLOT_NORMAL, NORMAL, 3, HAS_NORMAL),
    (SLOT_UV, UV, 2, HAS_UV),
    (SLOT_UV1, UV1, 2, LIGHT_MAP),
    (SLOT_COLOR, COLOR, 3, HAS_COLOR),
    (SLOT_TANGENT, TANGENT, 3, HAS_TANGENT),
    (SLOT_MATRIX, INSTANCE_MATRIX, 16, HAS_MATRIX),
    (SLOT_OFFSET, OFFSET, 3, HAS_OFFSET),
];

/// The bits of a variant that decide what a geometry binds.
const READS: u32 = HAS_NORMAL | HAS_UV | LIGHT_MAP | HAS_COLOR | HAS_TANGENT | MORPH_POSITION | QUADS_INDEXED;

/// What a geometry offers a material.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    /// The variant bits of the attributes that it has.
    pub attributes: u32,
    pub instances: u32,
}

impl Contents {
    /// Refuses a geometry that cannot be drawn.
    pub fn of(geometry: &Geometry) -> Result<Self> {
        geometry.validate()?;
        let mut attributes = 0;
        for (_, name, least, bit) in ATTRIBUTES {
            let Some(attribute) = geometry.attribute(name) else { continue };
            match (name, attribute.is_instanced()) {
                (INSTANCE_MATRIX | OFFSET, false) => continue,
                (INSTANCE_MATRIX | OFFSET | COLOR, _) => {}
                _ => drop(geometry.required(name)?),
            }
            let found = attribute.components();
            ensure!(found >= least, Mismatch, "attribute {name:?} has {found} components; drawing needs {least}");
            attributes |= bit;
        }
        let instances = geometry.drawn_instances()?;
        ensure!(instances <= MAX_ITEMS, Limit, "there are {instances} instances; the limit is {MAX_ITEMS}");
        Ok(Self { attributes, instances: instances as u32 })
    }
}

/// A geometry's buffers for one pass.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub set: vk::DescriptorSet,
    pub first_stream: u32,
    /// Two rows for each morph target, worn or not.
    morphs: usize,
    pub any_format: bool,
}

/// The table of streams of one pass.
#[derive(Default)]
pub(super) struct Streams {
    rows: Vec<StreamRow>,
    bound: HashMap<(*const Geometry, u32), Binding>,
}

fn row(attribute: &Attribute, view: &AttributeView<'_>, start: usize) -> StreamRow {
    let (offset, spacing) = (start + view.byte_offset(0), view.byte_offset(1) - view.byte_offset(0));
    let [offset, spacing, stride, components] =
        [offset, spacing, view.byte_stride(), attribute.components()].map(|value| value as u32);
    [offset, spacing, stride, attribute.divisor(), attribute.format() as u32, components, 0, 0]
}

fn check_fits(device: &Device, bytes: usize, what: impl std::fmt::Display) -> Result<()> {
    let most = device.limits.max_storage_buffer_range;
    ensure!(bytes <= most as usize, Limit, "{what} takes {bytes} bytes; the device's limit is {most}");
    Ok(())
}

impl Streams {
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(if self.rows.is_empty() { &[[0; 8]] } else { &self.rows })
    }

    /// Uploads, where needed, just the attributes that a variant reads.
    pub fn bind(&mut self, painter: &mut Painter, geometry: &Geometry, variant: u32) -> Result<Binding> {
        let key = (std::ptr::from_ref(geometry), variant & READS);
        if let Some(&binding) = self.bound.get(&key) {
            return Ok(binding);
        }
        let Painter { frames, resources, .. } = painter;
        let mut buffers = [resources.blanks(frames)?.0.whole(); SLOT_COUNT as usize];
        let (first_stream, mut any_format) = (self.rows.len(), false);
        self.rows.resize(first_stream + SLOT_MORPH as usize, [0; 8]);
        for (slot, name, _, bit) in ATTRIBUTES {
            let Some(attribute) = geometry.attribute(name).filter(|_| variant & bit == bit) else { continue };
            let (view, key) = (attribute.view(), BufferKey::Storage(attribute.id()));
            check_fits(&frames.device, view.bytes().len(), format_args!("attribute {name:?}"))?;
            buffers[slot as usize] =
                resources.buffer(frames, key, view.version(), attribute.is_dynamic(), || view.bytes().into())?;
            self.rows[first_stream + slot as usize] = row(attribute, &view, 0);
            any_format |= attribute.format() != Format::F32;
        }
        if let Some(index) = geometry.index().filter(|_| variant & QUADS_INDEXED != 0) {
            check_fits(&painter.frames.device, index.as_slice().bytes().len(), "the index")?;
            let (buffer, kind) = index_buffer(painter, index)?;
            buffers[SLOT_INDEX as usize] = buffer;
            let stride = if kind == vk::IndexType::UINT16 { 2 } else { 4 };
            self.rows[first_stream + SLOT_INDEX as usize] = [0, 0, stride, 0, 0, 1, 0, 0];
        }
        let morphs = self.rows.len();
        if variant & MORPH_POSITION != 0 {
            buffers[SLOT_MORPH as usize] = self.bind_morphs(painter, geometry, &mut any_format)?;
        }
        let set = painter.frames.descriptor_set(Set::Geometry, &buffers.map(Descriptor::Buffer))?;
        let binding = Binding { set, first_stream: first_stream as u32, morphs, any_format };
        self.bound.insert(key, binding);
        Ok(binding)
    }

    /// There is no limit to the targets, so their storages share one binding.
    fn bind_morphs(
        &mut self,
        painter: &mut Painter,
        geometry: &Geometry,
        any_format: &mut bool,
    ) -> Result<vk::DescriptorBufferInfo> {
        let (mut starts, mut ids, mut views, mut size) = (HashMap::new(), Vec::new(), Vec::new(), 0);
        let parts =
            geometry.morph_targets().iter().flat_map(|it| [POSITION, NORMAL].map(|name| it.attributes.get(name)));
        for attribute in parts {
            self.rows.push(attribute.map_or([0; 8], |attribute| {
                let start = *starts.entry(attribute.id()).or_insert_with(|| {
                    let start = size;
                    size += attribute.view().bytes().len().next_multiple_of(4);
                    ids.push(attribute.id());
                    views.push(attribute.view());
                    start
                });
                *any_format |= attribute.format() != Format::F32;
                row(attribute, &attribute.view(), start)
            }));
        }
        check_fits(&painter.frames.device, size, "the set of morph targets")?;
        // Versions only rise, so their sum changes whenever one does.
        let version = views.iter().map(AttributeView::version).sum();
        painter.resources.buffer(&mut painter.frames, BufferKey::Morphs(ids), version, false, || {
            let mut joined = Vec::with_capacity(size);
            for view in &views {
                joined.extend_from_slice(view.bytes());
                joined.resize(joined.len().next_multiple_of(4), 0);
            }
            joined.into()
        })
    }

    /// Adds the rows of the targets that a mesh wears, and returns the first row and the number of targets.
    pub fn wear(&mut self, binding: &Binding, weights: &[f32]) -> [u32; 2] {
        let first = self.rows.len();
        for (target, weight) in weights.iter().enumerate().filter(|&(_, &weight)| weight != 0.0) {
            for part in 0..2 {
                let mut row = self.rows[binding.morphs + 2 * target + part];
                row[WEIGHT] = weight.to_bits();
                self.rows.push(row);
            }
        }
        [first as u32, (self.rows.len() - first) as u32 / 2]
    }
}

pub(super) type IndexBuffer = (vk::DescriptorBufferInfo, vk::IndexType);

pub(super) fn index_buffer(painter: &mut Painter, index: &Indices) -> Result<IndexBuffer> {
    let (key, values) = (BufferKey::Storage(index.id()), index.as_slice());
    let buffer = painter.resources.buffer(&mut painter.frames, key, 0, false, || values.bytes().into())?;
    Ok((buffer, if matches!(values, IndexSlice::U16(_)) { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 }))
}

/// An index of each edge of a run of at least one triangle, once.
pub(super) fn edge_buffer(painter: &mut Painter, geometry: &Geometry, slots: Range<usize>) -> Result<IndexBuffer> {
    let (index, primitive) = (geometry.index(), geometry.primitive());
    let key = BufferKey::Edges { index: index.map(Indices::id), primitive, slots: slots.clone() };
    let buffer = painter.resources.buffer(&mut painter.frames, key, 0, false, || {
        let vertex = |slot: usize| index.map_or(slot as u32, |index| index.as_slice().at(slot));
        let firsts = (slots.start..slots.end - 2).step_by(if primitive == Primitive::Triangles { 3 } else { 1 });
        let triangles = firsts.map(|first| [first, first + 1, first + 2].map(vertex));
        let sides = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut edges: Vec<[u32; 2]> = sides.map(|[from, to]| [from.min(to), from.max(to)]).collect();
        edges.sort_unstable();
        edges.dedup();
        Cow::Owned(bytemuck::cast_slice(&edges).to_vec())
    })?;
    Ok((buffer, vk::IndexType::UINT32))
}
