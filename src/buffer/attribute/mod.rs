//! Owned attributes.

mod sparse;

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::arrays::or_abort;
use super::interleaved::checked_divisor;
use super::storage::{ALIGNMENT, Storage, fresh_id};
use super::{Element, Field, Format, InterleavedBuffer, Layout, Stream, StreamMut, check_size};
use crate::Result;
use crate::error::{ensure, error};
use sparse::Sparse;

/// The values of one property for every vertex or instance: an aligned array for each component, a part of a
/// shared [`InterleavedBuffer`], or a few [`sparse`](Self::sparse) items.
///
/// A clone of a planar attribute has its own arrays; a clone of an interleaved one shares the buffer.
#[derive(Clone, Debug)]
pub struct Attribute {
    source: Source,
    shape: Shape,
    divisor: u32,
    dynamic: bool,
}

#[derive(Debug)]
enum Source {
    Planar { storage: Storage, id: u64 },
    Interleaved(InterleavedBuffer),
    Sparse(Box<Sparse>),
}

impl Source {
    fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Planar { storage, .. } => Self::Planar { storage: storage.try_clone()?, id: fresh_id() },
            Self::Interleaved(buffer) => Self::Interleaved(buffer.clone()),
            Self::Sparse(sparse) => Self::Sparse(sparse.try_clone()?),
        })
    }
}

impl Clone for Source {
    fn clone(&self) -> Self {
        or_abort(self.try_clone())
    }
}

/// Component `c` of item `i` is at byte `offset + c * spacing + i * stride`.
#[derive(Clone, Copy, Debug)]
struct Shape {
    offset: usize,
    spacing: usize,
    stride: usize,
    len: usize,
    components: usize,
    format: Format,
}

impl Shape {
    fn planar(len: usize, components: usize, format: Format) -> Self {
        let stride = format.size();
        let spacing = len.saturating_mul(stride).div_ceil(ALIGNMENT).saturating_mul(ALIGNMENT);
        Self { offset: 0, spacing, stride, len, components, format }
    }

    fn planar_bytes(self) -> usize {
        self.spacing.saturating_mul(self.components)
    }

    fn over(self, base: *const u8) -> Layout {
        Layout::spaced(base, self.spacing, self.stride, self.len, Field::new(self.offset, self.components, self.format))
    }

    fn stream_mut(self, bytes: &mut [u8]) -> StreamMut<'_> {
        // SAFETY: a shape is only used with the storage that it was made for, which holds all its items.
        unsafe { StreamMut::from_layout(self.over(bytes.as_mut_ptr())) }
    }
}

impl Attribute {
    /// A planar attribute of zeros.
    pub fn zeroed(len: usize, components: usize, format: Format) -> Result<Self> {
        check_size(len, components)?;
        let shape = Shape::planar(len, components, format);
        let source = Source::Planar { storage: Storage::zeroed(shape.planar_bytes())?, id: fresh_id() };
        Ok(Self { source, shape, divisor: 0, dynamic: false })
    }

    /// A planar copy of items of `components` values, given end to end.
    pub fn from_packed<T: Element>(values: &[T], components: usize) -> Result<Self> {
        Self::from_stream(Stream::packed(values, components)?)
    }

    /// A planar copy of a stream, in its format.
    pub fn from_stream(stream: Stream<'_>) -> Result<Self> {
        let mut attribute = Self::zeroed(stream.len(), stream.components(), stream.format())?;
        attribute.copy_from(stream)?;
        Ok(attribute)
    }

    /// An attribute that reads `components` values, `offset` values into each run of a shared buffer.
    pub fn interleaved(buffer: &InterleavedBuffer, components: usize, offset: usize) -> Result<Self> {
        let len = buffer.len();
        let run = buffer.stride();
        let format = buffer.format();
        check_size(len, components)?;
        let inside = offset.saturating_add(components) <= run;
        ensure!(inside, Argument, "{components} components at offset {offset} do not fit in a stride of {run}");
        let size = format.size();
        let shape = Shape { offset: offset * size, spacing: size, stride: run * size, len, components, format };
        Ok(Self { source: Source::Interleaved(buffer.clone()), shape, divisor: buffer.divisor(), dynamic: false })
    }

    /// The same bytes, read as another format of the same size.
    pub fn with_format(mut self, format: Format) -> Result<Self> {
        self.format().check_reinterpretable(format)?;
        self.shape.format = format;
        if let Source::Sparse(sparse) = &mut self.source {
            sparse.reinterpret(format);
        }
        Ok(self)
    }

    /// Makes it advance once every `divisor` instances, in place of once a vertex.
    pub fn per_instance(self, divisor: u32) -> Result<Self> {
        Ok(Self { divisor: checked_divisor(divisor)?, ..self })
    }

    /// Hints that it changes most frames, so that a renderer keeps it where writes are cheap.
    pub fn set_dynamic(&mut self, dynamic: bool) {
        self.dynamic = dynamic;
    }

    /// Whether it is expected to change most frames.
    pub fn is_dynamic(&self) -> bool {
        self.dynamic
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.shape.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.shape.len == 0
    }

    /// The components of each item.
    pub fn components(&self) -> usize {
        self.shape.components
    }

    /// The type of each component.
    pub fn format(&self) -> Format {
        self.shape.format
    }

    /// How many instances in a row read one item; 0 when it advances per vertex.
    pub fn divisor(&self) -> u32 {
        self.divisor
    }

    /// Whether it advances per instance.
    pub fn is_instanced(&self) -> bool {
        self.divisor > 0
    }

    /// The shared buffer that it reads, if it is interleaved.
    pub fn interleaved_buffer(&self) -> Option<&InterleavedBuffer> {
        match &self.source {
            Source::Interleaved(buffer) => Some(buffer),
            _ => None,
        }
    }

    /// How many values into its buffer's run an item starts; 0 when planar.
    pub fn offset(&self) -> usize {
        self.shape.offset / self.format().size()
    }

    /// Names the storage, for caches. Attributes have the same id only when they share a buffer.
    pub fn id(&self) -> u64 {
        match &self.source {
            Source::Planar { id, .. } => *id,
            Source::Interleaved(buffer) => buffer.id(),
            Source::Sparse(sparse) => sparse.id,
        }
    }

    /// A number that every write to the storage raises.
    pub fn version(&self) -> u64 {
        if self.as_sparse().is_some() { sparse::VERSION } else { self.view().version() }
    }

    /// The values as they are now. Take one view to read many items.
    #[inline(never)]
    pub fn view(&self) -> AttributeView<'_> {
        or_abort(self.try_view())
    }

    /// As [`view`](Self::view), which aborts when there is no memory to expand a sparse attribute in.
    pub(crate) fn try_view(&self) -> Result<AttributeView<'_>> {
        let storage = match &self.source {
            Source::Planar { storage, .. } => Held::Borrowed(storage),
            Source::Interleaved(buffer) => Held::Snapshot(buffer.snapshot()),
            Source::Sparse(sparse) => Held::Snapshot(sparse.expanded(self.shape)?.into()),
        };
        Ok(AttributeView { storage, shape: self.shape })
    }

    /// A view whose items stay where they are until the attribute changes, even after the view has gone.
    pub(crate) fn lasting_view(&self) -> Result<AttributeView<'_>> {
        let Source::Sparse(sparse) = &self.source else { return self.try_view() };
        Ok(AttributeView { storage: Held::Borrowed(sparse.lend(self.shape)?), shape: self.shape })
    }

    /// Lends the items for writing. An interleaved attribute lends a copy, and takes it back afterwards.
    pub fn edit<R>(&mut self, edit: impl FnOnce(StreamMut<'_>) -> Result<R>) -> Result<R> {
        self.edit_range(0..self.len(), edit)
    }

    /// As [`edit`](Self::edit), for a run of the items, which the stream numbers from 0. A renderer uploads only those.
    pub fn edit_range<R>(&mut self, items: Range<usize>, edit: impl FnOnce(StreamMut<'_>) -> Result<R>) -> Result<R> {
        if self.interleaved_buffer().is_none() {
            return self.write_range(items, edit)?;
        }
        self.check_range(&items)?;
        let mut copy = Self::from_stream(self.view().stream().slice(items.clone()))?;
        let result = copy.write(edit)?;
        self.write_range(items, |mut run| run.copy_from(copy.view().stream()))?.map(|()| result)
    }

    /// Lends the items in place. `write` must not touch another handle on a shared buffer, which is locked.
    pub(crate) fn write<R>(&mut self, write: impl FnOnce(StreamMut<'_>) -> R) -> R {
        or_abort(self.write_range(0..self.len(), write))
    }

    /// As [`write`](Self::write), for a run of the items.
    pub(crate) fn write_range<R>(&mut self, items: Range<usize>, write: impl FnOnce(StreamMut<'_>) -> R) -> Result<R> {
        self.check_range(&items)?;
        self.expand()?;
        let some = (items.len() < self.len()).then(|| items.clone());
        let write = |bytes: &mut [u8]| write(self.shape.stream_mut(bytes).slice(items));
        Ok(match &mut self.source {
            Source::Planar { storage, .. } => write(storage.bytes_for_writing(some)),
            Source::Interleaved(buffer) => buffer.write(some, write),
            Source::Sparse(_) => unreachable!("it was expanded"),
        })
    }

    fn check_range(&self, items: &Range<usize>) -> Result<()> {
        let len = self.len();
        let is_inside = items.start <= items.end && items.end <= len;
        ensure!(is_inside, IndexRange, "items {items:?} were asked for, but the attribute has {len}");
        Ok(())
    }

    /// Replaces every item with those of a stream of the same length and components.
    pub fn copy_from(&mut self, source: Stream<'_>) -> Result<()> {
        self.write_range(0..self.len(), |mut items| items.copy_from(source))?
    }

    /// The arrays of a planar attribute of `N` components of `T`.
    pub fn planes<T: Element, const N: usize>(&self) -> Result<[&[T]; N]> {
        let Shape { spacing, len, .. } = self.shape;
        let storage = match &self.source {
            Source::Planar { storage, .. } if self.holds::<T, N>() => storage,
            Source::Sparse(sparse) if self.holds::<T, N>() => sparse.lend(self.shape)?,
            _ => return Err(not_planes::<T, N>()),
        };
        Ok(std::array::from_fn(|component| {
            bytemuck::cast_slice(&storage.bytes()[component * spacing..][..len * size_of::<T>()])
        }))
    }

    /// The arrays of a planar attribute of `N` components of `T`, for writing.
    pub fn planes_mut<T: Element, const N: usize>(&mut self) -> Result<[&mut [T]; N]> {
        self.expand()?;
        let Shape { spacing, len, .. } = self.shape;
        let holds = self.holds::<T, N>();
        match &mut self.source {
            Source::Planar { storage, .. } if holds => {
                let mut rest = storage.bytes_mut();
                Ok(std::array::from_fn(|_| {
                    let (plane, after) = std::mem::take(&mut rest).split_at_mut(spacing);
                    rest = after;
                    bytemuck::cast_slice_mut(&mut plane[..len * size_of::<T>()])
                }))
            }
            _ => Err(not_planes::<T, N>()),
        }
    }

    fn holds<T: Element, const N: usize>(&self) -> bool {
        let format = self.format();
        let stored_as_integer = format.is_normalized() || format == Format::F16;
        self.components() == N && (format == T::FORMAT || stored_as_integer && format.size() == size_of::<T>())
    }

    /// One component of one item.
    pub fn component(&self, item: usize, component: usize) -> Result<f32> {
        self.check_inside(item, component)?;
        match self.as_sparse() {
            Some((items, values)) => {
                items.binary_search(&(item as u32)).map_or(Ok(0.0), |at| values.component(at, component))
            }
            None => Ok(self.view().stream().get(item, component)),
        }
    }

    /// One item of three components.
    pub fn vec3(&self, item: usize) -> Result<Vec3> {
        ensure!(
            self.components() == 3,
            Mismatch,
            "the attribute has {} components; a vector needs 3",
            self.components()
        );
        self.check_inside(item, 0)?;
        match self.as_sparse() {
            Some((items, values)) => items.binary_search(&(item as u32)).map_or(Ok(Vec3::ZERO), |at| values.vec3(at)),
            None => Ok(self.view().stream().vec3(item)),
        }
    }

    /// Replaces one component of one item.
    pub fn set_component(&mut self, item: usize, component: usize, value: f32) -> Result<()> {
        self.check_inside(item, component)?;
        self.write_range(item..item + 1, |mut one| one.set(0, component, value))
    }

    fn check_inside(&self, item: usize, component: usize) -> Result<()> {
        let Shape { len, components, .. } = self.shape;
        ensure!(item < len, IndexRange, "item {item} was asked for, but the attribute has {len}");
        ensure!(
            component < components,
            IndexRange,
            "component {component} was asked for, but an item has {components}"
        );
        Ok(())
    }

    /// Every value, item after item.
    pub fn to_packed(&self) -> Vec<f32> {
        self.view().stream().to_packed()
    }

    /// A copy with arrays of its own. It keeps the format and the instancing.
    pub fn to_planar(&self) -> Result<Self> {
        Ok(Self { divisor: self.divisor, dynamic: self.dynamic, ..Self::from_stream(self.try_view()?.stream())? })
    }

    /// A planar attribute with one copy of an item for each entry of `items`.
    pub fn gather(&self, items: &[u32]) -> Result<Self> {
        if let Some(&last) = items.iter().max() {
            self.check_inside(last as usize, 0)?;
        }
        let mut gathered = Self::zeroed(items.len(), self.components(), self.format())?;
        let view = self.try_view()?;
        let pairs = items.iter().enumerate().map(|(to, &from)| (from as usize, to));
        gathered.write(|mut output| output.copy_pairs(view.stream(), pairs));
        Ok(Self { divisor: self.divisor, dynamic: self.dynamic, ..gathered })
    }

    /// As `clone`, which aborts when memory runs out.
    pub(crate) fn try_clone(&self) -> Result<Self> {
        Ok(Self { source: self.source.try_clone()?, ..*self })
    }

    /// The same attribute on a copy of its buffer.
    pub(crate) fn rebound(&self, copy: &InterleavedBuffer) -> Self {
        assert_eq!(copy.snapshot().bytes().len(), self.view().bytes().len());
        Self { source: Source::Interleaved(copy.clone()), ..*self }
    }
}

fn not_planes<T: Element, const N: usize>() -> crate::Error {
    error!(Mismatch, "the attribute is not planar with {N} components of {:?}", T::FORMAT)
}

/// An attribute's values at one moment. A later write to a shared buffer does not change them.
#[derive(Debug)]
pub struct AttributeView<'a> {
    storage: Held<'a>,
    shape: Shape,
}

#[derive(Debug)]
enum Held<'a> {
    Borrowed(&'a Storage),
    Snapshot(Arc<Storage>),
}

impl AttributeView<'_> {
    fn storage(&self) -> &Storage {
        match &self.storage {
            Held::Borrowed(storage) => storage,
            Held::Snapshot(storage) => storage,
        }
    }

    /// The items, for kernels and for reading.
    pub fn stream(&self) -> Stream<'_> {
        // SAFETY: the shape was made for this storage, which nothing writes while the view holds it.
        unsafe { Stream::from_layout(self.shape.over(self.bytes().as_ptr())) }
    }

    /// The version of these values.
    pub fn version(&self) -> u64 {
        self.storage().version()
    }

    /// The runs of items that were written after a version, if that is known. Asking starts the record.
    #[cfg(feature = "render")]
    pub(crate) fn changes_since(&self, version: Option<u64>) -> Option<Vec<Range<usize>>> {
        self.storage().changes_since(version)
    }

    /// All the storage's bytes, as a renderer uploads them.
    pub fn bytes(&self) -> &[u8] {
        self.storage().bytes()
    }

    /// Where in [`bytes`](Self::bytes) the first item has a component.
    pub fn byte_offset(&self, component: usize) -> usize {
        self.shape.offset + component * self.shape.spacing
    }

    /// The bytes from one item to the next.
    pub fn byte_stride(&self) -> usize {
        self.shape.stride
    }
}

impl InterleavedBuffer {
    /// One value of the array.
    pub fn value(&self, at: usize) -> Result<f32> {
        self.whole_runs()?.component(at / self.stride(), at % self.stride())
    }

    /// Replaces one value of the array.
    pub fn set_value(&self, at: usize, value: f32) -> Result<()> {
        self.whole_runs()?.set_component(at / self.stride(), at % self.stride(), value)
    }

    fn whole_runs(&self) -> Result<Attribute> {
        Attribute::interleaved(self, self.stride(), 0)
    }
}
