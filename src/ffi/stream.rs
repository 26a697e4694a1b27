//! The caller's attributes and indices.

use std::ffi::c_void;

use super::pointer::{borrow, slice};
use crate::Result;
use crate::buffer::{Format, IndexSlice, Layout, MAX_ITEMS, Stream, StreamMut, check_size};
use crate::error::{ensure, error};
use crate::ffi::choice::choice;

/// A 32-bit float. Kernels compute in this, and convert the other formats as they read and write.
pub const MESHLANE_FORMAT_F32: u32 = 0;
/// A 16-bit float.
pub const MESHLANE_FORMAT_F16: u32 = 1;
/// An integer from 0 to 255.
pub const MESHLANE_FORMAT_U8: u32 = 2;
/// An integer from -128 to 127.
pub const MESHLANE_FORMAT_I8: u32 = 3;
/// An unsigned 16-bit integer.
pub const MESHLANE_FORMAT_U16: u32 = 4;
/// A signed 16-bit integer.
pub const MESHLANE_FORMAT_I16: u32 = 5;
/// An unsigned 32-bit integer.
pub const MESHLANE_FORMAT_U32: u32 = 6;
/// A signed 32-bit integer.
pub const MESHLANE_FORMAT_I32: u32 = 7;
/// 0 to 255 stands for 0 to 1.
pub const MESHLANE_FORMAT_UNORM8: u32 = 8;
/// -127 to 127 stands for -1 to 1.
pub const MESHLANE_FORMAT_SNORM8: u32 = 9;
/// 0 to 65535 stands for 0 to 1.
pub const MESHLANE_FORMAT_UNORM16: u32 = 10;
/// -32767 to 32767 stands for -1 to 1.
pub const MESHLANE_FORMAT_SNORM16: u32 = 11;

/// One attribute in the caller's memory, in any layout. Component c of item i is at
/// `(char *)component[c] + i * stride`. Components past the last are NULL; all NULL means absent.
///
/// - planar: `{{xs, ys, zs}, 4}`
/// - packed: `{{p, p + 1, p + 2}, 12}`
/// - interleaved: `{{&v[0].x, &v[0].y, &v[0].z}, sizeof *v}`
///
/// No byte outside the items is read or written, so a buffer needs no padding. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct meshlane_stream {
    /// The address of each component of the first item.
    pub component: [*const c_void; 4],
    /// In bytes; 0 is an error.
    pub stride: usize,
    /// A `MESHLANE_FORMAT_` value.
    pub format: u32,
    /// 0 counts the pointers. Above 4 (a matrix), components go on at the spacing of the first two.
    pub component_count: u32,
}

/// A stream to write, with the fields of `meshlane_stream`. It may interleave with an input, but shares no byte with one
/// that the call reads, unless the call's comment allows that.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct meshlane_stream_mut {
    /// The address of each component of the first item.
    pub component: [*mut c_void; 4],
    /// In bytes; 0 is an error.
    pub stride: usize,
    /// A `MESHLANE_FORMAT_` value. Default: f32.
    pub format: u32,
    /// 0, the default, counts the pointers.
    pub component_count: u32,
}

pub(super) fn format_from(format: u32, name: &str) -> Result<Format> {
    choice(Format::ALL, format, name, "FORMAT")
}

impl meshlane_stream {
    #[inline(always)]
    pub(super) fn is_absent(&self) -> bool {
        self.component.iter().all(|pointer| pointer.is_null())
    }

    /// The components of an ordinary stream of f32, after fewer checks than it takes to name a fault.
    #[inline(always)]
    fn ordinary_components(&self, len: usize) -> Option<usize> {
        let [x, y, z, w] = self.component.map(<*const _>::addr);
        let stride = self.stride;
        let components = 3 + usize::from(w != 0);
        let item_size = if y.wrapping_sub(x) == 4 { 4 * components } else { 4 };
        let counted = self.component_count == 0 || self.component_count as usize == components;
        let small = len < 1 << 20 && stride < 1 << 10 && (x | y | z | w) <= isize::MAX as usize;
        (x != 0 && y != 0 && z != 0 && self.format == MESHLANE_FORMAT_F32 && counted && small && stride >= item_size)
            .then_some(components)
    }

    /// The layout of `len` items, or `None` if the stream is absent.
    #[inline(never)]
    fn layout(&self, name: &dyn std::fmt::Display, len: usize) -> Result<Option<Layout>> {
        let pointers = self.component.iter().take_while(|pointer| !pointer.is_null()).count();
        let no_gap = self.component[pointers..].iter().all(|pointer| pointer.is_null());
        ensure!(no_gap, Argument, "{name}.component[{pointers}] is NULL, but a later one is not");
        if pointers == 0 {
            return Ok(None);
        }
        let components = if self.component_count == 0 { pointers } else { self.component_count as usize };
        let named = components.min(4) <= pointers;
        ensure!(named, Argument, "{name}.component_count is {components}, but component[{pointers}] is NULL");
        check_size(len, components).map_err(|error| error.within(name))?;
        let format = format_from(self.format, "format").map_err(|error| error.within(name))?;
        let stride = self.stride;
        let size = format.size();
        let layout =
            Layout { first: self.component.map(|first| first.cast_mut().cast()), stride, len, components, format };
        let item_size = if layout.is_adjacent() && len > 1 { size * components } else { size };
        ensure!(
            stride >= item_size,
            Argument,
            "{name}.stride is {stride}, but an item of {format:?} takes {item_size} bytes; strides count bytes"
        );
        let span = stride.checked_mul(len).filter(|&span| span <= isize::MAX as usize);
        let fits = span.is_some_and(|span| layout.first.iter().all(|first| first.addr().checked_add(span).is_some()));
        ensure!(fits, Argument, "{name}.stride is {stride}, so {len} items are more than memory can hold");
        Ok(Some(layout))
    }

    /// The layout of a stream that must be there. An empty one may be all NULL, as an empty vector's data is.
    #[inline(always)]
    fn required_layout(&self, name: impl std::fmt::Display, len: usize, components_if_empty: usize) -> Result<Layout> {
        // Put together here, the layout stays in registers. A copy of it through memory waits for the stores.
        let (stride, components, format) = match self.ordinary_components(len) {
            Some(components) => (self.stride, components, Format::F32),
            None => self
                .any_required_layout(&name, len, components_if_empty)
                .map(|it| (it.stride, it.components, it.format))?,
        };
        let [x, y, z, w] = self.component;
        Ok(Layout { first: [x as _, y as _, z as _, w as _], stride, len, components, format })
    }

    #[inline(never)]
    fn any_required_layout(
        &self,
        name: &dyn std::fmt::Display,
        len: usize,
        components_if_empty: usize,
    ) -> Result<Layout> {
        match self.layout(name, len)? {
            Some(layout) => Ok(layout),
            None if len == 0 => {
                let components = components_if_empty;
                Ok(Layout { first: [std::ptr::null_mut(); 4], stride: 4, len, components, format: Format::F32 })
            }
            None => Err(error!(Argument, "{name} is absent: its component[0] is NULL")),
        }
    }

    /// # Safety
    /// The stream must describe `len` items that stay readable during `'a`.
    #[inline]
    pub(super) unsafe fn optional<'a>(&self, name: impl std::fmt::Display, len: usize) -> Result<Option<Stream<'a>>> {
        // SAFETY: the caller vouches for the items.
        if self.is_absent() { Ok(None) } else { unsafe { self.required(name, len, 0) }.map(Some) }
    }

    /// # Safety
    /// As for [`optional`](Self::optional).
    #[inline(always)]
    pub(super) unsafe fn required<'a>(
        &self,
        name: impl std::fmt::Display,
        len: usize,
        components_if_empty: usize,
    ) -> Result<Stream<'a>> {
        // SAFETY: the caller vouches for the items.
        Ok(unsafe { Stream::from_layout(self.required_layout(name, len, components_if_empty)?) })
    }

    /// Describes our own memory to C.
    pub(super) fn describing(layout: &Layout) -> Self {
        let component = std::array::from_fn(|c| {
            if c < layout.components { layout.first[c].cast_const().cast() } else { std::ptr::null() }
        });
        Self {
            component,
            stride: layout.stride,
            format: layout.format as u32,
            component_count: layout.components as u32,
        }
    }
}

impl meshlane_stream_mut {
    #[inline(always)]
    fn as_const(&self) -> &meshlane_stream {
        // SAFETY: the two structs differ only in the constness of their pointers.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }

    /// # Safety
    /// The stream must describe `len` items that stay writable during `'a`.
    #[inline(never)]
    pub(super) unsafe fn optional<'a>(
        &self,
        name: impl std::fmt::Display,
        len: usize,
    ) -> Result<Option<StreamMut<'a>>> {
        // SAFETY: the caller vouches for the items.
        unsafe { Ok(self.as_const().optional(name, len)?.map(|stream| StreamMut::from_layout(*stream.layout()))) }
    }

    /// # Safety
    /// `stream` must be NULL or valid, and as for [`optional`](Self::optional).
    #[inline(always)]
    pub(super) unsafe fn required<'a>(
        stream: *const Self,
        name: &str,
        len: usize,
        components_if_empty: usize,
    ) -> Result<StreamMut<'a>> {
        // SAFETY: the caller vouches for the stream and its items.
        unsafe {
            Ok(StreamMut::from_layout(borrow(stream, name)?.as_const().required_layout(
                name,
                len,
                components_if_empty,
            )?))
        }
    }

    /// Describes our own memory to C.
    pub(super) fn describing(layout: &Layout) -> Self {
        let meshlane_stream { component, stride, format, component_count } = meshlane_stream::describing(layout);
        Self { component: component.map(|first| first.cast_mut()), stride, format, component_count }
    }
}

/// `count` indices of `index_size` bytes, or `None` for a size of 0.
///
/// # Safety
/// The indices must stay readable during `'a`.
#[inline(never)]
pub(super) unsafe fn index_slice<'a>(
    indices: *const c_void,
    index_size: u32,
    count: usize,
) -> Result<Option<IndexSlice<'a>>> {
    ensure!(count <= MAX_ITEMS, Limit, "index_count is {count}; the limit is {MAX_ITEMS}");
    // SAFETY: the caller vouches for the indices.
    unsafe {
        match index_size {
            0 if count == 0 || indices.is_null() => Ok(None),
            0 => Err(error!(Argument, "index_size is 0, but there are {count} indices; set it to 2 or 4")),
            2 => Ok(Some(IndexSlice::U16(slice(indices.cast(), count, "indices")?))),
            4 => Ok(Some(IndexSlice::U32(slice(indices.cast(), count, "indices")?))),
            _ => Err(error!(Argument, "index_size is {index_size}; it must be 2 or 4 bytes, or 0 for no index")),
        }
    }
}
