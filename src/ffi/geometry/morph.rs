//! Morph targets and instance counts.

use std::ffi::c_char;

use super::attribute::{copied, copy_name, meshlane_attribute_info};
use super::handle::{meshlane_geometry, numbered};
use crate::error::error;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{borrow_mut, text, write_sized};
use crate::ffi::status::meshlane_status;
use crate::ffi::stream::meshlane_stream;
use crate::geometry::{MorphTarget, NORMAL};

/// Adds a morph target: a copy of `vertex_count` positions, which must cover every vertex.
///
/// `name` and `normals` may be NULL, but either every target carries normals or none does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_add_morph_target(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    name: *const c_char,
    positions: *const meshlane_stream,
    normals: *const meshlane_stream,
    vertex_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_add_morph_target", geometry, |_, geometry| {
            let mut target = MorphTarget::new(copied(positions, "positions", vertex_count)?);
            if !normals.is_null() {
                target = target.with(NORMAL, copied(normals, "normals", vertex_count)?);
            }
            if !name.is_null() {
                target.name = text(name, "name")?.to_owned();
            }
            geometry.add_morph_target(target)
        })
    }
}

/// Removes every morph target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_clear_morph_targets(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_clear_morph_targets", geometry, |_, geometry| {
            geometry.take_morph_targets();
            Ok(())
        })
    }
}

/// Says whether targets hold offsets to add (1), or finished values (0, the default).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_set_morph_relative(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    relative: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_set_morph_relative", geometry, |_, geometry| {
            geometry.set_morph_relative(relative != 0);
            Ok(())
        })
    }
}

/// Lends a morph target's attribute of this name, such as position or normal, without a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_morph_attribute(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    target: usize,
    name: *const c_char,
    info: *mut meshlane_attribute_info,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_morph_attribute", geometry, |_, geometry| {
            let found = numbered(geometry.morph_targets().iter(), target, "morph target")?;
            let name = text(name, "name")?;
            let missing = || error!(Missing, "morph target {target} has no {name:?} attribute");
            write_sized(info, &meshlane_attribute_info::of(found.attributes.get(name).ok_or_else(missing)?)?, "info")
        })
    }
}

/// Copies a morph target's name, which may be empty, as `meshlane_geometry_get_attribute_name` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_morph_target_name(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    target: usize,
    name: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_morph_target_name", geometry, |_, geometry| {
            copy_name(&numbered(geometry.morph_targets().iter(), target, "morph target")?.name, name, capacity, length)
        })
    }
}

/// Makes the geometry instanced, and draws `count` instances. SIZE_MAX draws as many as its per-instance attributes
/// hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_set_instance_count(
    context: *mut meshlane_context,
    geometry: *mut meshlane_geometry,
    count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::changing(context, "meshlane_geometry_set_instance_count", geometry, |_, geometry| {
            *geometry = std::mem::take(geometry).into_instanced();
            geometry.set_instance_count(Some(count).filter(|&count| count != usize::MAX))
        })
    }
}

/// Reports the instance count, capped by what each per-instance attribute holds; 1 if the geometry is not instanced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_get_drawn_instances(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_get_drawn_instances", geometry, |_, geometry| {
            *borrow_mut(count, "count")? = geometry.drawn_instances()?;
            Ok(())
        })
    }
}
