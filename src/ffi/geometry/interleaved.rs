//! Buffers that several attributes share.

use std::ffi::{c_char, c_void};

use super::attribute::meshlane_attribute_options;
use super::handle::meshlane_geometry;
use crate::Result;
use crate::buffer::{Attribute, Element, Format, InterleavedBuffer};
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, create, destroy, read_options, slice, text};
use crate::ffi::status::meshlane_status;
use crate::ffi::stream::format_from;

/// The attributes of each vertex side by side in one array, which attributes of any geometries can share. A write
/// through one of them shows through all.
pub struct meshlane_interleaved_buffer {
    buffer: InterleavedBuffer,
    /// The buffer itself knows only the plain type of a half or a normalized integer.
    format: Format,
}

unsafe fn copied<T: Element>(values: *const c_void, count: usize, stride: usize) -> Result<InterleavedBuffer> {
    // SAFETY: the caller vouches for the values.
    InterleavedBuffer::new(unsafe { slice(values.cast::<T>(), count, "values") }?, stride)
}

/// Copies `value_count` values of a `MESHLANE_FORMAT_`, in runs of `values_per_item` for each vertex.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_interleaved_buffer_create(
    context: *mut meshlane_context,
    values: *const c_void,
    format: u32,
    value_count: usize,
    values_per_item: usize,
    buffer: *mut *mut meshlane_interleaved_buffer,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_interleaved_buffer_create", |_| {
            create(buffer, "buffer", || {
                let format = format_from(format, "format")?;
                let copy = match format {
                    Format::F32 => copied::<f32>,
                    Format::U8 | Format::Unorm8 => copied::<u8>,
                    Format::I8 | Format::Snorm8 => copied::<i8>,
                    Format::U16 | Format::Unorm16 | Format::F16 => copied::<u16>,
                    Format::I16 | Format::Snorm16 => copied::<i16>,
                    Format::U32 => copied::<u32>,
                    Format::I32 => copied::<i32>,
                };
                Ok(meshlane_interleaved_buffer { buffer: copy(values, value_count, values_per_item)?, format })
            })
        })
    }
}

/// Frees a handle. Attributes that read the buffer keep it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_interleaved_buffer_destroy(buffer: *mut meshlane_interleaved_buffer) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(buffer) }
}

/// Adds or replaces an attribute that reads `components` values, `offset` values into each run of a buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_set_interleaved_attribute(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    name: *const c_char,
    buffer: *const meshlane_interleaved_buffer,
    components: usize,
    offset: usize,
    options: *const meshlane_attribute_options,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_set_interleaved_attribute", geometry, |_, geometry| {
            let shared = borrow(buffer, "buffer")?;
            let options = read_options(options)?;
            let buffer = match options.divisor {
                0 => shared.buffer.clone(),
                divisor => shared.buffer.clone().per_instance(divisor)?,
            };
            let attribute = Attribute::interleaved(&buffer, components, offset)?.with_format(shared.format)?;
            geometry.set_attribute(text(name, "name")?, options.apply(attribute)?);
            Ok(())
        })
    }
}
