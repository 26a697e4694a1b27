//! A geometry's attributes: copied in, and lent out as streams.

use std::ffi::c_char;

use super::handle::{meshlane_geometry, numbered};
use super::shared::Write;
use crate::Result;
use crate::buffer::Attribute;
use crate::error::{ensure, error};
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{borrow, borrow_mut, read_options, slice_mut, text, write_sized};
use crate::ffi::status::meshlane_status;
use crate::ffi::stream::{meshlane_stream, meshlane_stream_mut};

/// How an attribute advances, and how often it changes.
#[repr(C)]
pub struct meshlane_attribute_options {
    pub struct_size: u32,
    /// How many instances in a row read one item; 0 advances per vertex.
    pub divisor: u32,
    /// 1 if it changes most frames, so that a renderer keeps it where writes are cheap.
    pub dynamic: u32,
}

impl meshlane_attribute_options {
    pub(super) fn apply(&self, attribute: Attribute) -> Result<Attribute> {
        let mut attribute = if self.divisor == 0 { attribute } else { attribute.per_instance(self.divisor)? };
        attribute.set_dynamic(self.dynamic != 0);
        Ok(attribute)
    }
}

/// An attribute, lent without a copy. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_attribute_info {
    pub struct_size: u32,
    /// How many instances in a row read one item; 0 when it advances per vertex.
    pub divisor: u32,
    /// The geometry's own memory, valid until a call changes or frees the geometry.
    pub stream: meshlane_stream,
    /// Its number of items.
    pub item_count: usize,
    /// Names the storage, for caches. Attributes have the same id only when they share an interleaved buffer.
    pub id: u64,
    /// A number that every write to the storage raises.
    pub version: u64,
}

impl meshlane_attribute_info {
    pub(super) fn of(attribute: &Attribute) -> Result<Self> {
        let view = attribute.lasting_view()?;
        Ok(Self {
            struct_size: 0,
            divisor: attribute.divisor(),
            stream: meshlane_stream::describing(view.stream().layout()),
            item_count: attribute.len(),
            id: attribute.id(),
            version: view.version(),
        })
    }
}

pub(super) fn missing(name: &str) -> crate::Error {
    error!(Missing, "the geometry has no {name:?} attribute")
}

/// A planar copy of the caller's stream.
pub(super) unsafe fn copied(stream: *const meshlane_stream, name: &str, item_count: usize) -> Result<Attribute> {
    // SAFETY: the caller vouches for the stream and its items.
    unsafe {
        let stream = borrow(stream, name)?;
        let components_if_empty = if stream.component_count == 0 { 3 } else { stream.component_count as usize };
        Attribute::from_stream(stream.required(name, item_count, components_if_empty)?)
    }
}

/// Copies `text` and a NUL to `buffer`, and its length to `length` unless that is NULL.
pub(in crate::ffi) unsafe fn copy_name(
    name: &str,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        if !length.is_null() {
            *borrow_mut(length, "length")? = name.len();
        }
        let needed = name.len() + 1;
        ensure!(capacity >= needed, Capacity, "capacity is {capacity}, but the name and its NUL take {needed} bytes");
        let buffer = slice_mut(buffer.cast::<u8>(), needed, "name")?;
        buffer[..name.len()].copy_from_slice(name.as_bytes());
        buffer[name.len()] = 0;
    }
    Ok(())
}

/// Adds or replaces an attribute with a planar copy of `item_count` items, in the stream's format.
///
/// The names that meshlane reads are position, normal, uv, uv1, color, tangent, skinIndex and skinWeight, and per
/// instance instanceMatrix, offset and color.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_set_attribute(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    name: *const c_char,
    stream: *const meshlane_stream,
    item_count: usize,
    options: *const meshlane_attribute_options,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_set_attribute", geometry, |_, geometry| {
            let name = text(name, "name")?;
            let options = read_options(options)?;
            geometry.set_attribute(name, options.apply(copied(stream, "stream", item_count)?)?);
            Ok(())
        })
    }
}

/// Removes an attribute, if it is there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_remove_attribute(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    name: *const c_char,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_remove_attribute", geometry, |_, geometry| {
            geometry.remove_attribute(text(name, "name")?);
            Ok(())
        })
    }
}

/// 1 if the geometry has an attribute of this name. 0 if not, or if an argument is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_has_attribute(
    geometry: *const meshlane_geometry,
    name: *const c_char,
) -> u32 {
    // SAFETY: the caller vouches for the memory.
    match unsafe { (borrow(geometry, "geometry"), text(name, "name")) } {
        (Ok(geometry), Ok(name)) => geometry.read().has_attribute(name).into(),
        _ => 0,
    }
}

/// Lends an attribute for reading, without a copy. Returns MESHLANE_ERROR_ARGUMENT if there is none of this name.
///
/// In uv, v runs up the image, also in a geometry that was read from glTF: see `meshlane_model_read`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_attribute(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    name: *const c_char,
    info: *mut meshlane_attribute_info,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_attribute", geometry, |_, geometry| {
            let name = text(name, "name")?;
            let attribute = geometry.attribute(name).ok_or_else(|| missing(name))?;
            write_sized(info, &meshlane_attribute_info::of(attribute)?, "info")
        })
    }
}

/// Lends an attribute for writing, without a copy, and raises its version. `item_count` may be NULL.
///
/// The stream is valid until a call changes or frees the geometry; lending another attribute is no change. A renderer
/// uploads when it sees a new version, so ask again for each frame's writes.
///
/// A geometry that shares its arrays with a model gets its own here. Streams that it lent for reading before that stay
/// valid, with the old values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_edit_attribute(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    name: *const c_char,
    stream: *mut meshlane_stream_mut,
    item_count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::writing(context, "meshlane_geometry_edit_attribute", geometry, Write::Loan, |_, geometry| {
            let name = text(name, "name")?;
            let stream = borrow_mut(stream, "stream")?;
            let attribute = geometry.attribute_mut(name).ok_or_else(|| missing(name))?;
            if !item_count.is_null() {
                *borrow_mut(item_count, "item_count")? = attribute.len();
            }
            *stream =
                attribute.write_range(0..attribute.len(), |items| meshlane_stream_mut::describing(items.layout()))?;
            Ok(())
        })
    }
}

/// As `meshlane_geometry_edit_attribute`, for `count` items from `first`, which the stream numbers from 0. Write no
/// others: a renderer uploads only these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_edit_attribute_range(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    name: *const c_char,
    first: usize,
    count: usize,
    stream: *mut meshlane_stream_mut,
) -> meshlane_status {
    let call = "meshlane_geometry_edit_attribute_range";
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::writing(context, call, geometry, Write::Loan, |_, geometry| {
            let name = text(name, "name")?;
            let stream = borrow_mut(stream, "stream")?;
            let attribute = geometry.attribute_mut(name).ok_or_else(|| missing(name))?;
            let items = first..first.saturating_add(count);
            *stream = attribute.write_range(items, |items| meshlane_stream_mut::describing(items.layout()))?;
            Ok(())
        })
    }
}

/// Copies the name of an attribute, counted in the order set, with a NUL.
///
/// `length` may be NULL. It gets the name's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_attribute_name(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    number: usize,
    name: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_attribute_name", geometry, |_, geometry| {
            copy_name(numbered(geometry.attributes().iter(), number, "attribute")?.0, name, capacity, length)
        })
    }
}
