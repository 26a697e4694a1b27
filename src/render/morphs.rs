//! A geometry's morph targets on the GPU. There is no limit to them, so they share one slice, and sparse ones stay sparse.

use std::sync::Arc;

use super::aged::Map;
use super::buffers::{BufferKey, Buffers};
use super::gpu::shaders::{DENSE, MORPH_ANY_FORMAT, MORPH_SPARSE};
use super::gpu::{Frames, Row, Slice, Variant};
use crate::Result;
use crate::buffer::arrays::with_capacity;
use crate::buffer::{AttributeView, Format};
use crate::geometry::{Geometry, NORMAL, POSITION};

#[derive(Default)]
pub(super) struct Morphs {
    /// Each target's three rows, as `morphed` of pose.wgsl reads them, but for its weight.
    targets: Vec<[Row; 3]>,
    /// The variant bits that describe them.
    pub formats: Variant,
}

/// The storages to upload, end to end.
#[derive(Default)]
struct Joined<'a> {
    /// Each with the numbers of its vertices, if it is sparse.
    parts: Vec<(&'a [u32], AttributeView<'a>)>,
    ids: Vec<(u64, bool)>,
    /// By id, where the values start.
    starts: Map<u64, usize>,
    size: usize,
}

impl Joined<'_> {
    fn bytes(&self) -> Result<Vec<u8>> {
        let mut joined = with_capacity(self.size)?;
        for (vertices, values) in &self.parts {
            joined.extend_from_slice(bytemuck::cast_slice(vertices));
            joined.extend_from_slice(values.bytes());
            joined.resize(joined.len().next_multiple_of(4), 0);
        }
        Ok(joined)
    }
}

impl Morphs {
    pub fn upload(frames: &Frames, buffers: &mut Buffers, geometry: &Geometry) -> Result<(Self, Arc<Slice>)> {
        let mut morphs = Self::default();
        let mut joined = Joined::default();
        for target in geometry.morph_targets() {
            let mut rows = [[0; 4]; 3];
            for (part, name) in [POSITION, NORMAL].into_iter().enumerate() {
                let Some(attribute) = target.attributes.get(name) else { continue };
                let sparse = attribute.as_sparse();
                let (vertices, values) = sparse.unwrap_or((&[], attribute));
                let view = values.view();
                let start = *joined.starts.entry(attribute.id()).or_insert_with(|| {
                    let start = joined.size + size_of_val(vertices);
                    joined.size = start + view.bytes().len().next_multiple_of(4);
                    joined.ids.push((attribute.id(), sparse.is_some()));
                    joined.parts.push((vertices, values.view()));
                    start
                });
                rows[part] = stream(&view, start, attribute.format() as u32);
                rows[2][1 + part] = if sparse.is_some() { vertices.len() as u32 } else { DENSE };
                morphs.formats |= if sparse.is_some() { MORPH_SPARSE } else { 0 };
                morphs.formats |= if attribute.format() == Format::F32 { 0 } else { MORPH_ANY_FORMAT };
            }
            morphs.targets.push(rows);
        }
        // The shader looks at the word where an empty list of vertices would start.
        joined.size += 4;
        frames.device.check_fits(joined.size, "the set of morph targets")?;
        // Versions only rise, so their sum changes whenever one does.
        let version = joined.parts.iter().map(|(_, values)| values.version()).sum();
        let key = BufferKey::Morphs(std::mem::take(&mut joined.ids));
        let slice = buffers.whole(frames, key, version, false, || {
            joined.bytes().map(|mut bytes| {
                bytes.resize(joined.size, 0);
                bytes.into()
            })
        })?;
        for [offset, ..] in morphs.targets.iter_mut().flat_map(|rows| &mut rows[..2]) {
            *offset += slice.offset() as u32;
        }
        Ok((morphs, slice))
    }

    /// Adds the rows of the targets that have a weight, and returns the first row and the number of targets.
    pub fn push_weighted(&self, weights: &[f32], table: &mut Vec<Row>) -> [u32; 2] {
        let first = table.len();
        for (&[position, normal, [_, counts @ ..]], weight) in
            self.targets.iter().zip(weights).filter(|it| *it.1 != 0.0)
        {
            table.extend([position, normal, [weight.to_bits(), counts[0], counts[1], 0]]);
        }
        [first as u32, (table.len() - first) as u32 / 3]
    }
}

/// `Stream` of pull.wgsl, for a storage that lies at `start`.
pub(super) fn stream(view: &AttributeView<'_>, start: usize, last: u32) -> Row {
    let spacing = view.byte_offset(1) - view.byte_offset(0);
    [(start + view.byte_offset(0)) as u32, spacing as u32, view.byte_stride() as u32, last]
}
