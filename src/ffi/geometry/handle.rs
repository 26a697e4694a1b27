//! Making a geometry, and its index, groups and counts.

use std::ffi::c_void;
use std::sync::Arc;

use super::shared::{Shared, Write};
use crate::buffer::arrays::collected;
use crate::buffer::{IndexSlice, Indices};
use crate::error::error;
use crate::ffi::choice::choice;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, create, destroy, write_sized};
use crate::ffi::status::meshlane_status;
use crate::ffi::stream::index_slice;
use crate::geometry::{Geometry, MaterialIndex, Primitive};
use crate::{Context, Result};

/// Named attributes with an optional index, groups and morph targets. It belongs to no context, and uses the system
/// allocator. Any number of threads may read one geometry while none changes it.
#[derive(Clone)]
pub struct meshlane_geometry {
    // A clone is a second handle on the same geometry: it outlives the first, and sees later writes.
    shared: Arc<Shared>,
}

impl meshlane_geometry {
    pub(in crate::ffi) fn new(geometry: impl Into<Arc<Geometry>>) -> Self {
        Self { shared: Arc::new(Shared::new(geometry.into())) }
    }

    /// The geometry as it is now, without a copy. Drop it before returning to C, or else use `snapshot`.
    pub(in crate::ffi) fn read(&self) -> Arc<Geometry> {
        // A call that is nested in a change finds no positions, which is an error everywhere.
        self.shared.read().unwrap_or_default()
    }

    /// The geometry as it is now, to keep: nothing that C does later changes it.
    #[cfg(feature = "models")]
    pub(in crate::ffi) fn snapshot(&self) -> Result<Arc<Geometry>> {
        self.shared.snapshot()
    }

    /// The frame of a call that makes a geometry. After a failure `*geometry` is NULL.
    ///
    /// # Safety
    /// Each pointer must be NULL or valid, here and in the frames below.
    pub(in crate::ffi) unsafe fn making(
        context: *mut meshlane_context,
        call: &str,
        geometry: *mut *mut Self,
        make: impl FnOnce(&mut Context) -> Result<Geometry>,
    ) -> meshlane_status {
        let mut make = Some(make);
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Self::making_once(context, call, geometry, &mut |context| make.take().expect("it runs once")(context))
        }
    }

    // Not generic, so the library holds one copy.
    #[inline(never)]
    unsafe fn making_once(
        context: *mut meshlane_context,
        call: &str,
        geometry: *mut *mut Self,
        make: &mut dyn FnMut(&mut Context) -> Result<Geometry>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe { guard(context, call, |context| create(geometry, "geometry", || make(context).map(Self::new))) }
    }

    /// The frame of a call that reads a geometry.
    pub(in crate::ffi) unsafe fn reading(
        context: *mut meshlane_context,
        call: &str,
        geometry: *const Self,
        read: impl FnOnce(&mut Context, &Geometry) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe { guard(context, call, |context| read(context, &*borrow(geometry, "geometry")?.shared.read()?)) }
    }

    /// The frame of a call that changes a geometry.
    pub(in crate::ffi) unsafe fn changing(
        context: *mut meshlane_context,
        call: &str,
        geometry: *mut Self,
        change: impl FnOnce(&mut Context, &mut Geometry) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe { Self::writing(context, call, geometry, Write::Change, change) }
    }

    pub(super) unsafe fn writing(
        context: *mut meshlane_context,
        call: &str,
        geometry: *mut Self,
        kind: Write,
        write: impl FnOnce(&mut Context, &mut Geometry) -> Result<()>,
    ) -> meshlane_status {
        let mut write = Some(write);
        // SAFETY: the caller vouches for the memory.
        unsafe {
            guard(context, call, |context| {
                // A hook may free the handle meanwhile.
                let shared = borrow(geometry, "geometry")?.shared.clone();
                shared.write(kind, &mut |geometry| write.take().map_or(Ok(()), |write| write(context, geometry)))
            })
        }
    }

    /// The frame of a call that makes one geometry from another. After a failure `*result` is NULL.
    pub(in crate::ffi) unsafe fn deriving(
        context: *mut meshlane_context,
        call: &str,
        geometry: *const Self,
        result: *mut *mut Self,
        derive: impl FnOnce(&mut Context, &Geometry) -> Result<Geometry>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            guard(context, call, |context| {
                create(result, "result", || {
                    derive(context, &*borrow(geometry, "geometry")?.shared.read()?).map(Self::new)
                })
            })
        }
    }
}

/// Every three vertices are a triangle.
pub const MESHLANE_PRIMITIVE_TRIANGLES: u32 = 0;
/// Every other triangle is reversed, so that all face one way.
pub const MESHLANE_PRIMITIVE_TRIANGLE_STRIP: u32 = 1;
/// Every two vertices are a segment.
pub const MESHLANE_PRIMITIVE_LINES: u32 = 2;
/// Each vertex is joined to the next.
pub const MESHLANE_PRIMITIVE_LINE_STRIP: u32 = 3;
/// Each vertex is a point.
pub const MESHLANE_PRIMITIVE_POINTS: u32 = 4;

const PRIMITIVES: [Primitive; 5] =
    [Primitive::Triangles, Primitive::TriangleStrip, Primitive::Lines, Primitive::LineStrip, Primitive::Points];

/// What a geometry holds. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_geometry_info {
    pub struct_size: u32,
    /// A `MESHLANE_PRIMITIVE_` value.
    pub primitive: u32,
    /// The number of items in `position`.
    pub vertex_count: usize,
    /// Zero for lines and points.
    pub triangle_count: usize,
    /// Zero for triangles and points.
    pub segment_count: usize,
    /// The geometry's own array, valid until its index is replaced. NULL without an index.
    pub indices: *const c_void,
    /// The number of indices; 0 without an index.
    pub index_count: usize,
    /// 2 or 4 bytes; 0 without an index.
    pub index_size: u32,
    /// 1 if morph targets hold offsets, 0 if they hold finished values.
    pub morph_relative: u32,
    /// The number of attributes.
    pub attribute_count: usize,
    /// The number of groups.
    pub group_count: usize,
    /// The number of morph targets.
    pub morph_target_count: usize,
    /// 1 if it is drawn once for each instance.
    pub instanced: u32,
    /// 1 if its morph targets carry normals.
    pub morph_normals: u32,
}

/// A run of indices, or of vertices where there is no index, that uses one material.
#[repr(C)]
pub struct meshlane_group {
    pub struct_size: u32,
    /// The number of the material that it uses.
    pub material: u32,
    /// Its first index, or its first vertex where there is no index.
    pub start: usize,
    /// A run stops at the end of the stream, so SIZE_MAX means the rest.
    pub count: usize,
}

/// Makes a triangle list with no attributes. Free it with `meshlane_geometry_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_create(
    context: *mut meshlane_context,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { meshlane_geometry::making(context, "meshlane_geometry_create", geometry, |_| Ok(Geometry::new())) }
}

/// Frees a handle. A scene that uses the geometry keeps it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_destroy(geometry: *mut meshlane_geometry) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(geometry) }
}

/// Makes a copy that shares nothing writable. Attributes that shared an interleaved buffer share its copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_clone(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    result: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::deriving(context, "meshlane_geometry_clone", geometry, result, |_, from| from.try_clone())
    }
}

/// Reports the counts, and lends the index without a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_info(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    info: *mut meshlane_geometry_info,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_info", geometry, |_, geometry| {
            let (indices, index_size, index_count) = lent_index(geometry);
            let filled = meshlane_geometry_info {
                struct_size: 0,
                primitive: geometry.primitive() as u32,
                vertex_count: geometry.vertex_count(),
                triangle_count: geometry.triangle_count(),
                segment_count: geometry.segment_count(),
                indices,
                index_count,
                index_size,
                morph_relative: geometry.morph_relative().into(),
                attribute_count: geometry.attributes().iter().len(),
                group_count: geometry.groups().len(),
                morph_target_count: geometry.morph_targets().len(),
                instanced: geometry.is_instanced().into(),
                morph_normals: geometry.has_morph_normals().into(),
            };
            write_sized(info, &filled, "info")
        })
    }
}

/// The index's address, width and length.
pub(super) fn lent_index(geometry: &Geometry) -> (*const c_void, u32, usize) {
    match geometry.index().map(Indices::as_slice) {
        None => (std::ptr::null(), 0, 0),
        Some(IndexSlice::U16(indices)) => (indices.as_ptr().cast(), 2, indices.len()),
        Some(IndexSlice::U32(indices)) => (indices.as_ptr().cast(), 4, indices.len()),
    }
}

/// Copies `index_count` indices of `index_size` bytes, 2 or 4. A count of 0 removes the index.
///
/// Parts can be set in any order, so the range of the indices is checked by the calls that read them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_set_index(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    indices: *const c_void,
    index_size: u32,
    index_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_set_index", geometry, |_, geometry| {
            match index_slice(indices, index_size, index_count)? {
                None => drop(geometry.remove_index()),
                Some(IndexSlice::U16(indices)) => geometry.set_index(collected(indices.iter().copied())?),
                Some(IndexSlice::U32(indices)) => geometry.set_index(collected(indices.iter().copied())?),
            }
            Ok(())
        })
    }
}

/// Sets what the stream of indices or vertices draws: a `MESHLANE_PRIMITIVE_` value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_set_primitive(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    primitive: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_set_primitive", geometry, |_, geometry| {
            geometry.set_primitive(choice(&PRIMITIVES, primitive, "primitive", "PRIMITIVE")?);
            Ok(())
        })
    }
}

/// Adds a run of `count` indices, or vertices where there is no index, that uses one material of a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_add_group(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    start: usize,
    count: usize,
    material: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_add_group", geometry, |_, geometry| {
            geometry.add_group(start, count, MaterialIndex(material));
            Ok(())
        })
    }
}

/// Removes every group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_clear_groups(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_clear_groups", geometry, |_, geometry| {
            geometry.clear_groups();
            Ok(())
        })
    }
}

/// Reports a group, counted in the order added. Returns MESHLANE_ERROR_INDEX_RANGE past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_group(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    number: usize,
    group: *mut meshlane_group,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_group", geometry, |_, geometry| {
            let found = numbered(geometry.groups().iter(), number, "group")?;
            let material = found.material.0;
            let start = found.start;
            let count = found.count;
            write_sized(group, &meshlane_group { struct_size: 0, material, start, count }, "group")
        })
    }
}

pub(in crate::ffi) fn numbered<T>(mut items: impl ExactSizeIterator<Item = T>, number: usize, noun: &str) -> Result<T> {
    let count = items.len();
    items.nth(number).ok_or_else(|| error!(IndexRange, "{noun} {number} was asked for, but there are {count}"))
}

/// Checks that there are positions, that every per-vertex attribute and morph target covers them, and that the index
/// names only them. Every operation does this first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_validate(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { meshlane_geometry::reading(context, "meshlane_geometry_validate", geometry, |_, from| from.validate()) }
}
