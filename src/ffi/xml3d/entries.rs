//! Named, typed entries, and the geometry that they define.

use std::ffi::c_char;

use crate::buffer::Attribute;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::meshlane_geometry;
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, text, write_box};
use crate::ffi::status::meshlane_status;
use crate::ffi::stream::meshlane_stream;
use crate::xml3d::{Entries, MeshType};

/// The named, typed entries of an XML3D mesh.
///
/// "position" is required. "index", "vertexCount" and "boundingBox" shape the mesh. Any other entry is a vertex
/// attribute if it has an item for each position, and otherwise a uniform, which overrides a material's parameter.
pub struct meshlane_entries(pub(super) Entries);

/// Makes a set with no entries. Free it with `meshlane_entries_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_entries_create(
    context: *mut meshlane_context,
    entries: *mut *mut meshlane_entries,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_entries_create", |_| {
            create(entries, "entries", || Ok(meshlane_entries(Entries::new())))
        })
    }
}

/// Frees a set of entries. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_entries_destroy(entries: *mut meshlane_entries) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(entries) }
}

/// Adds or replaces an entry with a copy of `item_count` items. XML3D's float3 is three f32 components; "index" and
/// "vertexCount" take any integer format, and a bool is 0 or 1. There can be 256 entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_entries_set_numbers(
    context: *mut meshlane_context,
    entries: *mut meshlane_entries,
    name: *const c_char,
    stream: *const meshlane_stream,
    item_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_entries_set_numbers", |_| {
            let numbers = Attribute::from_stream(borrow(stream, "stream")?.required("stream", item_count, 3)?)?;
            borrow_mut(entries, "entries")?.0.set(text(name, "name")?, numbers).map(drop)
        })
    }
}

/// Adds or replaces an entry with a copy of a UTF-8 string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_entries_set_string(
    context: *mut meshlane_context,
    entries: *mut meshlane_entries,
    name: *const c_char,
    value: *const c_char,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_entries_set_string", |_| {
            borrow_mut(entries, "entries")?.0.set(text(name, "name")?, text(value, "value")?).map(drop)
        })
    }
}

/// Writes three floats each to `min` and `max`: the box of "boundingBox", or else of the positions that "index"
/// names, or of all positions. With none, `min` is infinity and `max` minus infinity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_entries_bounding_box(
    context: *mut meshlane_context,
    entries: *const meshlane_entries,
    min: *mut f32,
    max: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_entries_bounding_box", |_| {
            write_box(borrow(entries, "entries")?.0.bounding_box()?, min, max)
        })
    }
}

/// Makes the geometry of an XML3D mesh. `mesh_type` is "triangles", "tristrips", "lines", "linestrips", "points", or
/// "derived" for the one in the string entry "type"; NULL is "triangles".
///
/// Strips become one indexed list, "texcoord" becomes uv, and "boundingBox" the bounds that culling uses. An index or
/// a strip past the last vertex gives MESHLANE_ERROR_INDEX_RANGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create_from_entries(
    context: *mut meshlane_context,
    entries: *const meshlane_entries,
    mesh_type: *const c_char,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::making(context, "meshlane_geometry_create_from_entries", geometry, |_| {
            let mesh_type =
                if mesh_type.is_null() { MeshType::default() } else { text(mesh_type, "mesh_type")?.parse()? };
            borrow(entries, "entries")?.0.to_geometry(mesh_type)
        })
    }
}
