//! Borrowed attributes in any layout.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use glam::Vec3;

use super::{Element, Format, check_size, whole_items};
use crate::Result;
use crate::error::ensure;

/// Where each component of each item lies. Pointers, because slices over one interleaved buffer would alias.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// The first item's components. Any past the fourth go on at the spacing of the first two.
    pub first: [*mut u8; 4],
    pub stride: usize,
    pub len: usize,
    pub components: usize,
    pub format: Format,
}

// SAFETY: a layout is only addresses. Reading or writing through them is unsafe, or goes through a borrowing stream.
unsafe impl Send for Layout {}
// SAFETY: as above.
unsafe impl Sync for Layout {}

impl Layout {
    /// Components that lie `spacing` bytes apart.
    pub(super) fn spaced(base: *const u8, spacing: usize, stride: usize, len: usize, field: Field) -> Self {
        let first = [0, 1, 2, 3].map(|component| base.cast_mut().wrapping_add(field.offset + component * spacing));
        Self { first, stride, len, components: field.components, format: field.format }
    }

    fn planar<T: Element, const N: usize>(planes: [(*const T, usize); N]) -> Result<Self> {
        const { assert!(N >= 1 && N <= 4, "a planar stream has one to four planes") };
        let len = planes[0].1;
        check_size(len, N)?;
        ensure!(planes.iter().all(|plane| plane.1 == len), Mismatch, "the planes of a stream differ in length");
        let first = [0, 1, 2, 3].map(|component: usize| planes[component.min(N - 1)].0.cast_mut().cast());
        Ok(Self { first, stride: size_of::<T>(), len, components: N, format: T::FORMAT })
    }

    fn packed<T: Element>(base: *const T, values: usize, components: usize) -> Result<Self> {
        let len = whole_items(values, components)?;
        let size = size_of::<T>();
        Ok(Self::spaced(base.cast(), size, size * components, len, Field::new(0, components, T::FORMAT)))
    }

    fn field<V>(base: *const V, len: usize, field: Field) -> Result<Self> {
        check_size(len, field.components)?;
        let bytes = field.bytes();
        let stride = size_of::<V>();
        ensure!(bytes.end <= stride, Argument, "a field at bytes {bytes:?} is outside a vertex of {stride} bytes");
        Ok(Self::spaced(base.cast(), field.format.size(), stride, len, field))
    }

    /// The bytes from the first component to the second.
    #[inline]
    pub(crate) fn spacing(&self) -> usize {
        self.first[1].addr().wrapping_sub(self.first[0].addr())
    }

    #[inline]
    pub(crate) fn address(&self, item: usize, component: usize) -> *mut u8 {
        let first = match self.first.get(component) {
            Some(&first) => first,
            None => self.first[0].wrapping_add(self.spacing().wrapping_mul(component)),
        };
        first.wrapping_add(item * self.stride)
    }

    /// Whether an item's components lie side by side, in order.
    #[inline]
    pub(crate) fn is_adjacent(&self) -> bool {
        (1..self.components.min(4)).all(|c| self.first[c] == self.first[0].wrapping_add(c * self.format.size()))
    }

    #[inline]
    fn assert_inside(&self, item: usize, component: usize) {
        let Self { len, components, .. } = *self;
        assert!(item < len && component < components, "item {item}.{component} of a stream of {len} x {components}");
    }

    pub(crate) fn slice(mut self, items: Range<usize>) -> Self {
        assert!(items.start <= items.end && items.end <= self.len, "items {items:?} of a stream of {}", self.len);
        self.first = self.first.map(|first| first.wrapping_add(items.start * self.stride));
        self.len = items.len();
        self
    }

    fn with_format(self, format: Format) -> Result<Self> {
        self.format.check_reinterpretable(format)?;
        Ok(Self { format, ..self })
    }

    /// # Safety
    /// The component must exist and be readable.
    #[inline]
    pub(crate) unsafe fn read_bits(&self, item: usize, component: usize) -> u32 {
        let address = self.address(item, component);
        // SAFETY: the caller vouches for the component.
        unsafe {
            match self.format.size() {
                4 => address.cast::<u32>().read_unaligned(),
                2 => address.cast::<u16>().read_unaligned().into(),
                _ => address.read().into(),
            }
        }
    }

    /// # Safety
    /// The component must exist and be writable.
    #[inline]
    pub(crate) unsafe fn write_bits(&self, item: usize, component: usize, bits: u32) {
        let address = self.address(item, component);
        // SAFETY: the caller vouches for the component.
        unsafe {
            match self.format.size() {
                4 => address.cast::<u32>().write_unaligned(bits),
                2 => address.cast::<u16>().write_unaligned(bits as u16),
                _ => address.write(bits as u8),
            }
        }
    }
}

/// Where an attribute lies in a vertex struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    offset: usize,
    components: usize,
    format: Format,
}

impl Field {
    /// `components` adjacent values, starting `offset` bytes into the vertex.
    pub const fn new(offset: usize, components: usize, format: Format) -> Self {
        Self { offset, components, format }
    }

    fn bytes(&self) -> Range<usize> {
        self.offset..self.offset.saturating_add(self.components.saturating_mul(self.format.size()))
    }
}

macro_rules! shape_queries {
    () => {
        /// The number of items.
        pub fn len(&self) -> usize {
            self.layout.len
        }

        /// Whether there are no items.
        pub fn is_empty(&self) -> bool {
            self.layout.len == 0
        }

        /// The components of each item.
        pub fn components(&self) -> usize {
            self.layout.components
        }

        /// The type of each component.
        pub fn format(&self) -> Format {
            self.layout.format
        }

        /// The same bytes, read as another format of the same size.
        pub fn with_format(self, format: Format) -> Result<Self> {
            Ok(Self { layout: self.layout.with_format(format)?, ..self })
        }

        /// A run of the items. Panics if it is out of range, as a slice does.
        pub fn slice(self, items: Range<usize>) -> Self {
            Self { layout: self.layout.slice(items), ..self }
        }

        pub(crate) fn layout(&self) -> &Layout {
            &self.layout
        }

        /// # Safety
        /// Every component must stay valid for this kind of borrow during `'a`.
        pub(crate) unsafe fn from_layout(layout: Layout) -> Self {
            Self { layout, borrow: PhantomData }
        }
    };
}

/// A borrowed attribute, planar, packed or interleaved. Reading out of range panics, as with a slice.
#[derive(Clone, Copy, Debug)]
pub struct Stream<'a> {
    layout: Layout,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Stream<'a> {
    shape_queries!();

    /// One array for each of up to four components.
    pub fn planar<T: Element, const N: usize>(planes: [&'a [T]; N]) -> Result<Self> {
        Ok(Self { layout: Layout::planar(planes.map(|plane| (plane.as_ptr(), plane.len())))?, borrow: PhantomData })
    }

    /// Items of `components` values, end to end.
    pub fn packed<T: Element>(values: &'a [T], components: usize) -> Result<Self> {
        Ok(Self { layout: Layout::packed(values.as_ptr(), values.len(), components)?, borrow: PhantomData })
    }

    /// One field of each vertex.
    pub fn interleaved<V: Pod>(vertices: &'a [V], field: Field) -> Result<Self> {
        Ok(Self { layout: Layout::field(vertices.as_ptr(), vertices.len(), field)?, borrow: PhantomData })
    }

    /// A table whose layout is known only at run time, such as another language's array. Component `c` of item `i`
    /// is at `first + i * stride + c * spacing`, in bytes, and needs no alignment.
    ///
    /// # Safety
    /// Every component must lie in one allocation, and stay readable and unchanged during `'a`.
    pub unsafe fn from_raw_parts(
        first: *const u8,
        [len, components]: [usize; 2],
        stride: usize,
        spacing: isize,
        format: Format,
    ) -> Result<Self> {
        check_size(len, components)?;
        let first = [0, 1, 2, 3].map(|component| first.cast_mut().wrapping_offset(spacing.wrapping_mul(component)));
        let layout = Layout { first, stride, len, components, format };
        let size = format.size() * if layout.is_adjacent() && len > 1 { components } else { 1 };
        ensure!(stride >= size, Argument, "the stride is {stride}, but an item of {format:?} takes {size} bytes");
        Ok(Self { layout, borrow: PhantomData })
    }

    /// A component's stored bits, zero-extended.
    #[inline]
    pub fn bits(&self, item: usize, component: usize) -> u32 {
        self.layout.assert_inside(item, component);
        // SAFETY: the component exists, and the stream borrows it.
        unsafe { self.layout.read_bits(item, component) }
    }

    /// A component's value. An f64 holds every format exactly.
    #[inline]
    pub fn get_f64(&self, item: usize, component: usize) -> f64 {
        self.format().decode(self.bits(item, component))
    }

    /// A component's value.
    #[inline]
    pub fn get(&self, item: usize, component: usize) -> f32 {
        match self.format() {
            Format::F32 => f32::from_bits(self.bits(item, component)),
            _ => self.get_f64(item, component) as f32,
        }
    }

    /// An item's first `N` components, with zero for any that it lacks.
    #[inline]
    pub fn item<const N: usize>(&self, item: usize) -> [f32; N] {
        std::array::from_fn(|component| if component < self.components() { self.get(item, component) } else { 0.0 })
    }

    /// An item as a vector.
    #[inline]
    pub fn vec3(&self, item: usize) -> Vec3 {
        self.item(item).into()
    }

    /// Every value, item after item.
    pub fn to_packed(&self) -> Vec<f32> {
        let mut values = Vec::with_capacity(self.len() * self.components());
        for item in 0..self.len() {
            values.extend((0..self.components()).map(|component| self.get(item, component)));
        }
        values
    }
}

/// A writable [`Stream`]. Values are converted to its format as they are written.
#[derive(Debug)]
pub struct StreamMut<'a> {
    layout: Layout,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> StreamMut<'a> {
    shape_queries!();

    /// One array for each of up to four components.
    pub fn planar<T: Element, const N: usize>(planes: [&'a mut [T]; N]) -> Result<Self> {
        let layout = Layout::planar(planes.map(|plane| (plane.as_mut_ptr().cast_const(), plane.len())))?;
        Ok(Self { layout, borrow: PhantomData })
    }

    /// Items of `components` values, end to end.
    pub fn packed<T: Element>(values: &'a mut [T], components: usize) -> Result<Self> {
        let len = values.len();
        Ok(Self { layout: Layout::packed(values.as_mut_ptr(), len, components)?, borrow: PhantomData })
    }

    /// Splits vertices into fields that do not overlap, so that a kernel can read some and write another.
    pub fn interleaved<V: Pod, const N: usize>(vertices: &'a mut [V], fields: [Field; N]) -> Result<[Self; N]> {
        let len = vertices.len();
        let base = vertices.as_mut_ptr();
        for (number, field) in fields.iter().enumerate() {
            Layout::field(base, len, *field)?;
            let bytes = field.bytes();
            for earlier in fields[..number].iter().map(Field::bytes) {
                let apart = earlier.end <= bytes.start || bytes.end <= earlier.start;
                ensure!(apart, Argument, "the fields at bytes {earlier:?} and {bytes:?} overlap");
            }
        }
        Ok(fields.map(|field| Self {
            layout: Layout::spaced(base.cast(), field.format.size(), size_of::<V>(), len, field),
            borrow: PhantomData,
        }))
    }

    /// The same items, to read.
    pub fn as_stream(&self) -> Stream<'_> {
        Stream { layout: self.layout, borrow: PhantomData }
    }

    /// The same items for a shorter time, to lend to a call.
    pub fn reborrow(&mut self) -> StreamMut<'_> {
        StreamMut { layout: self.layout, borrow: PhantomData }
    }

    /// Replaces a component's stored bits.
    #[inline]
    pub fn set_bits(&mut self, item: usize, component: usize, bits: u32) {
        self.layout.assert_inside(item, component);
        // SAFETY: the component exists, and the stream borrows it mutably.
        unsafe { self.layout.write_bits(item, component, bits) }
    }

    /// Replaces a component with the nearest value that its format holds.
    #[inline]
    pub fn set_f64(&mut self, item: usize, component: usize, value: f64) {
        self.set_bits(item, component, self.format().encode(value));
    }

    /// Replaces a component with the nearest value that its format holds.
    #[inline]
    pub fn set(&mut self, item: usize, component: usize, value: f32) {
        match self.format() {
            Format::F32 => self.set_bits(item, component, value.to_bits()),
            _ => self.set_f64(item, component, value.into()),
        }
    }

    /// Replaces an item's first components.
    #[inline]
    pub fn set_item(&mut self, item: usize, values: &[f32]) {
        for (component, &value) in values.iter().enumerate() {
            self.set(item, component, value);
        }
    }

    /// Copies a stream of the same length and components: bit for bit if the formats agree, or else by value.
    pub fn copy_from(&mut self, source: Stream<'_>) -> Result<()> {
        let from = (source.len(), source.components());
        let to = (self.len(), self.components());
        ensure!(from == to, Mismatch, "{} items of {} cannot replace {} items of {}", from.0, from.1, to.0, to.1);
        self.copy_pairs(source, (0..source.len()).map(|item| (item, item)));
        Ok(())
    }

    /// Copies `source`'s item `from` to this stream's item `to`, for each `(from, to)`.
    pub(crate) fn copy_pairs(&mut self, source: Stream<'_>, pairs: impl Iterator<Item = (usize, usize)> + Clone) {
        for component in 0..self.components() {
            let pairs = pairs.clone();
            match (source.format() == self.format()).then(|| self.format().size()) {
                Some(4) => self.copy_component::<u32>(source, component, pairs),
                Some(2) => self.copy_component::<u16>(source, component, pairs),
                Some(_) => self.copy_component::<u8>(source, component, pairs),
                None => pairs.for_each(|(from, to)| self.set_f64(to, component, source.get_f64(from, component))),
            }
        }
    }

    /// `T` is as large as a component of both streams.
    fn copy_component<T: Copy>(
        &mut self,
        source: Stream<'_>,
        component: usize,
        pairs: impl Iterator<Item = (usize, usize)>,
    ) {
        let input = source.layout;
        let output = self.layout;
        let first_input = input.address(0, component);
        let first_output = output.address(0, component);
        for (from, to) in pairs {
            assert!(from < input.len && to < output.len && component < input.components);
            // SAFETY: both components exist, and the streams borrow them.
            unsafe {
                let value = first_input.add(from * input.stride).cast::<T>().read_unaligned();
                first_output.add(to * output.stride).cast::<T>().write_unaligned(value);
            }
        }
    }
}
