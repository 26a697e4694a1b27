//! The model handle, and what holds for the whole of it.

use std::ffi::c_char;

use glam::{DMat4, DVec3};

use super::warnings::publish;
use crate::Result;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::{copy_name, meshlane_geometry, numbered};
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, text, write_sized};
use crate::ffi::status::meshlane_status;
use crate::io::{Model, Part};

/// What a file holds: geometries, called parts, with the nodes that place them and the materials that they use. One
/// that was read from glTF keeps the document, so that writing it as glTF loses nothing.
///
/// It belongs to no context. Any number of threads may use one model through const pointers.
pub struct meshlane_model {
    pub(in crate::ffi) model: Model,
    /// Of the last read, write or merge.
    pub(in crate::ffi) warnings: Vec<crate::Warning>,
    pub(super) written: Vec<u8>,
    placements: std::sync::OnceLock<Vec<(usize, DMat4)>>,
}

impl meshlane_model {
    pub(super) fn new(model: Model) -> Self {
        Self { warnings: model.warnings().to_vec(), model, written: Vec::new(), placements: Default::default() }
    }

    pub(super) fn placements(&self) -> Result<&[(usize, DMat4)]> {
        if let Some(known) = self.placements.get() {
            return Ok(known);
        }
        let placed = self.model.try_placed_parts()?;
        Ok(self.placements.get_or_init(|| placed))
    }

    /// For after its nodes have changed.
    pub(super) fn forget_placements(&mut self) {
        self.placements.take();
    }

    /// The frame of a call that reads a model.
    ///
    /// # Safety
    /// Each pointer must be NULL or valid, here and below.
    pub(super) unsafe fn reading(
        context: *mut meshlane_context,
        call: &str,
        model: *const Self,
        read: impl FnOnce(&Self) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe { guard(context, call, |_| read(borrow(model, "model")?)) }
    }

    /// The frame of a call that makes one from a file.
    pub(super) unsafe fn making(
        context: *mut meshlane_context,
        call: &str,
        model: *mut *mut Self,
        read: impl FnOnce() -> Result<Model>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            guard(context, call, |_| {
                publish(context, []);
                create(model, "model", || read().inspect(|model| publish(context, model.warnings())).map(Self::new))
            })
        }
    }

    /// Gives the model and the context the warnings of a call.
    pub(super) unsafe fn warn(&mut self, context: *mut meshlane_context, warnings: Vec<crate::Warning>) {
        // SAFETY: the caller vouches for the context.
        unsafe { publish(context, &warnings) };
        self.warnings = warnings;
    }

    /// The frame of a call that changes a model or its warnings.
    pub(super) unsafe fn changing(
        context: *mut meshlane_context,
        call: &str,
        model: *mut Self,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe { guard(context, call, |_| change(borrow_mut(model, "model")?)) }
    }
}

/// What there is to ask a model for. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_model_info {
    pub struct_size: u32,
    /// The number of parts: the geometries in the file, each with its materials.
    pub part_count: usize,
    /// How many times nodes place a part.
    pub placement_count: usize,
    /// Of the last read, write or merge.
    pub warning_count: usize,
    /// The skeletons that its skinned parts follow.
    pub skeleton_count: usize,
    /// Its animation clips.
    pub clip_count: usize,
    /// The other files that it was read from.
    pub dependency_count: usize,
}

/// The whole scene in world space. A part counts once for each placement. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_model_summary {
    pub struct_size: u32,
    /// 0 if there is no finite position, and then `min` and `max` are zero.
    pub has_bounds: u32,
    /// The least x, y and z in world space, in metres.
    pub min: [f64; 3],
    /// The greatest x, y and z.
    pub max: [f64; 3],
    /// Of the triangles, in square metres.
    pub area: f64,
    /// The number of vertices.
    pub vertex_count: usize,
    /// The number of triangles.
    pub triangle_count: usize,
    /// The number of line segments.
    pub segment_count: usize,
    /// The number of points.
    pub point_count: usize,
}

/// Makes a model with no parts. Free it with `meshlane_model_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_create(
    context: *mut meshlane_context,
    model: *mut *mut meshlane_model,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_model_create", |_| {
            create(model, "model", || Ok(meshlane_model::new(Model::default())))
        })
    }
}

/// Frees a model. NULL is ignored. Geometries that came from it stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_destroy(model: *mut meshlane_model) {
    // SAFETY: the caller gives it up.
    unsafe { destroy(model) }
}

/// Adds a geometry, as it is now, as a part at the origin. `name` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_add(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
    name: *const c_char,
    geometry: *const meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::changing(context, "meshlane_model_add", model, |handle| {
            let name = if name.is_null() { "" } else { text(name, "name")? };
            handle.model.add_object(
                name,
                vec![Part::new(name, borrow(geometry, "geometry")?.snapshot()?)],
                Default::default(),
            )?;
            handle.forget_placements();
            Ok(())
        })
    }
}

/// Reports how many parts, placements, warnings, skeletons and clips there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_info(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    info: *mut meshlane_model_info,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_info", model, |handle| {
            let filled = meshlane_model_info {
                struct_size: 0,
                part_count: handle.model.parts().len(),
                placement_count: handle.placements()?.len(),
                warning_count: handle.warnings.len(),
                skeleton_count: handle.model.skeletons().len(),
                clip_count: handle.model.clips().len(),
                dependency_count: handle.model.dependencies().len(),
            };
            write_sized(info, &filled, "info")
        })
    }
}

/// Counts and measures the scene, which takes a pass over every vertex. Saved morph weights and skins are applied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_summary(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    summary: *mut meshlane_model_summary,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_summary", model, |handle| {
            let found = handle.model.summary()?;
            let [min, max] = found.bounds.unwrap_or_default().map(DVec3::into);
            let filled = meshlane_model_summary {
                struct_size: 0,
                has_bounds: found.bounds.is_some().into(),
                min,
                max,
                area: found.area,
                vertex_count: found.vertices,
                triangle_count: found.triangles,
                segment_count: found.lines,
                point_count: found.points,
            };
            write_sized(summary, &filled, "summary")
        })
    }
}

/// Copies a warning of the last read, write or merge, with a NUL: something that was missing, dropped or repaired.
///
/// `length` may be NULL. It gets the text's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_warning(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    number: usize,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_warning", model, |handle| {
            copy_name(numbered(handle.warnings.iter(), number, "warning")?, text, capacity, length)
        })
    }
}

/// Moves the scene so that its box is centred on the origin. With a node tree, the top nodes move and not the vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_center(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::changing(context, "meshlane_model_center", model, |handle| {
            handle.forget_placements();
            handle.model.center().map(drop)
        })
    }
}

/// Makes one geometry of the whole scene in world space, with a group for each part or group. Triangles are kept before
/// lines, and lines before points. The model's warnings then name what was left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_to_geometry(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_model_to_geometry", |_| {
            create(geometry, "geometry", || {
                let handle = borrow_mut(model, "model")?;
                let (merged, warnings) = handle.model.to_geometry()?;
                handle.warn(context, warnings);
                Ok(meshlane_geometry::new(merged))
            })
        })
    }
}
