//! GPU copies of attributes and indices, by their id and version. A copy lasts as long as some binding holds it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Weak};

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::aged::Map;
use super::gpu::{Frames, Purpose, Slice};
use crate::Result;
use crate::buffer::{Attribute, AttributeView};
use crate::geometry::Primitive;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum BufferKey {
    /// An attribute's storage, or an index.
    Storage(u64),
    /// The storages of a geometry's morph targets, end to end, each with whether it is sparse.
    Morphs(Vec<(u64, bool)>),
    /// The edges of a range of triangles.
    Edges { index: Option<u64>, primitive: Primitive, slots: Range<usize> },
}

/// Bytes sent to the GPU since this was last taken.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traffic {
    pub uploaded: u64,
    pub staged: u64,
}

impl Traffic {
    pub fn add(&mut self, bytes: usize, is_staged: bool) {
        self.uploaded += bytes as u64;
        self.staged += if is_staged { bytes as u64 } else { 0 };
    }
}

const COPYING: (Stage, Access) =
    (Stage::TRANSFER, Access::from_raw(Access::TRANSFER_READ.as_raw() | Access::TRANSFER_WRITE.as_raw()));
const READING: (Stage, Access) = (
    Stage::from_raw(Stage::VERTEX_INPUT.as_raw() | Stage::VERTEX_SHADER.as_raw()),
    Access::from_raw(Access::INDEX_READ.as_raw() | Access::SHADER_READ.as_raw()),
);

#[derive(Default)]
pub(super) struct Buffers {
    /// Each with its version.
    copies: Map<BufferKey, (u64, Weak<Slice>)>,
    /// The number of entries at which those of dropped copies are next cleared out.
    clear_at: usize,
    copies_pending: bool,
    pub traffic: Traffic,
}

fn is_staged(frames: &Frames, is_dynamic: bool) -> bool {
    !is_dynamic && !frames.device.writes_directly
}

/// The bytes of some runs of an attribute's items, with none twice.
fn bytes_of(attribute: &Attribute, view: &AttributeView<'_>, mut runs: Vec<Range<usize>>) -> Vec<Range<usize>> {
    runs.retain(|run| !run.is_empty());
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
    // A run of a shared buffer may have been written through another attribute.
    let planes = match attribute.interleaved_buffer() {
        Some(_) => vec![0],
        None => (0..attribute.components()).map(|component| view.byte_offset(component)).collect(),
    };
    let stride = view.byte_stride();
    let in_plane = |plane: usize| runs.iter().map(move |run| plane + run.start * stride..plane + run.end * stride);
    planes.into_iter().flat_map(in_plane).collect()
}

impl Buffers {
    fn find(&self, key: &BufferKey) -> Option<(u64, Arc<Slice>)> {
        let (version, slice) = self.copies.get(key)?;
        Some((*version, slice.upgrade()?))
    }

    fn remember(&mut self, key: BufferKey, version: u64, slice: &Arc<Slice>) {
        if self.copies.len() >= self.clear_at {
            self.copies.retain(|_, (_, slice)| slice.strong_count() > 0);
            self.clear_at = self.copies.len() * 2 + 64;
        }
        self.copies.insert(key, (version, Arc::downgrade(slice)));
    }

    /// The GPU's copy of this version of some data. `bytes` is called only to upload.
    ///
    /// A new version gets new memory, so draws that were recorded with the old one stay right.
    pub fn whole<'a>(
        &mut self,
        frames: &Frames,
        key: BufferKey,
        version: u64,
        is_dynamic: bool,
        bytes: impl FnOnce() -> Result<Cow<'a, [u8]>>,
    ) -> Result<Arc<Slice>> {
        if let Some((_, slice)) = self.find(&key).filter(|(known, _)| *known == version) {
            return Ok(slice);
        }
        let bytes = bytes()?;
        let slice = Arc::new(self.upload(frames, &bytes, is_dynamic)?);
        self.traffic.add(bytes.len(), is_staged(frames, is_dynamic));
        self.remember(key, version, &slice);
        Ok(slice)
    }

    /// The GPU's copy of an attribute. Where only some of its items were written, only those are sent.
    pub fn attribute(
        &mut self,
        frames: &Frames,
        attribute: &Attribute,
        view: &AttributeView<'_>,
    ) -> Result<Arc<Slice>> {
        let key = BufferKey::Storage(attribute.id());
        let earlier = match self.find(&key) {
            Some((version, slice)) if version == view.version() => return Ok(slice),
            earlier => earlier,
        };
        let changes = view.changes_since(earlier.as_ref().map(|(version, _)| *version));
        let is_partial = |runs: &[Range<usize>]| runs.iter().map(Range::len).sum::<usize>() < attribute.len();
        match (earlier, changes) {
            (Some((_, old)), Some(runs)) if is_partial(&runs) => {
                let slice = self.patch(frames, old, view.bytes(), &bytes_of(attribute, view, runs))?;
                self.remember(key, view.version(), &slice);
                Ok(slice)
            }
            _ => self.whole(frames, key, view.version(), attribute.is_dynamic(), || Ok(view.bytes().into())),
        }
    }

    /// Brings some ranges of a copy up to date. The queue does it, so earlier frames still see the old bytes.
    fn patch(&mut self, frames: &Frames, old: Arc<Slice>, bytes: &[u8], ranges: &[Range<usize>]) -> Result<Arc<Slice>> {
        if ranges.is_empty() {
            return Ok(old);
        }
        let size = ranges.iter().map(Range::len).sum();
        let mut staging = frames.slice(Purpose::Staging, size)?;
        // A host's draws that read the old bytes may come after these copies in the queue.
        let moved = frames.device.is_borrowed().then(|| frames.slice(Purpose::Resident, bytes.len())).transpose()?;
        let target = moved.as_ref().unwrap_or(&old);
        let mut regions = Vec::with_capacity(ranges.len());
        let mut filled = 0;
        for range in ranges {
            staging.bytes_mut()[filled..][..range.len()].copy_from_slice(&bytes[range.clone()]);
            regions.push((filled, range.clone()));
            filled += range.len();
        }
        staging.flush()?;
        if moved.is_some() {
            self.order_copies(frames);
            copy(frames, &old, target, &[(0, 0..bytes.len())]);
        }
        self.order_copies(frames);
        copy(frames, &staging, target, &regions);
        self.traffic.add(size, true);
        Ok(moved.map_or(old, Arc::new))
    }

    /// A copy of `bytes` that shaders can read, which is neither cached nor counted.
    pub fn upload(&mut self, frames: &Frames, bytes: &[u8], is_dynamic: bool) -> Result<Slice> {
        if !is_staged(frames, is_dynamic) {
            return frames.copy_of(Purpose::Mapped, bytes);
        }
        let slice = frames.slice(Purpose::Resident, bytes.len())?;
        let staging = frames.copy_of(Purpose::Staging, bytes)?;
        // No draw reads these bytes, but earlier ones bind their whole block, and a host's validation layer would object.
        if !self.copies_pending {
            self.order_copies(frames);
        }
        copy(frames, &staging, &slice, &[(0, 0..staging.range().range as usize)]);
        Ok(slice)
    }

    /// Makes the copies that follow wait for earlier draws and copies.
    fn order_copies(&mut self, frames: &Frames) {
        frames.memory_barrier((READING.0 | COPYING.0, COPYING.1), COPYING);
        self.copies_pending = true;
    }

    /// Makes what was copied readable by the draws that follow.
    pub fn finish_uploads(&mut self, frames: &Frames) {
        if std::mem::take(&mut self.copies_pending) {
            frames.memory_barrier(COPYING, READING);
        }
    }
}

/// Each region is where it starts in `from`, and its bytes in `to`.
fn copy(frames: &Frames, from: &Slice, to: &Slice, regions: &[(usize, Range<usize>)]) {
    let [from, to] = [from, to].map(Slice::range);
    let regions = regions.iter().map(|(start, bytes)| {
        assert!((start + bytes.len()) as u64 <= from.range && bytes.end as u64 <= to.range);
        vk::BufferCopy {
            src_offset: from.offset + *start as u64,
            dst_offset: to.offset + bytes.start as u64,
            size: bytes.len() as u64,
        }
    });
    // SAFETY: the frame is recording outside a pass, and both slices hold the regions and outlast it.
    unsafe { frames.device.raw.cmd_copy_buffer(frames.commands(), from.buffer, to.buffer, &Vec::from_iter(regions)) };
}
