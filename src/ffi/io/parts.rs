//! A model's parts, their places and their materials.

use std::ffi::{c_char, c_void};

use super::model::meshlane_model;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::{copy_name, meshlane_geometry, numbered};
use crate::ffi::pointer::{borrow, create, write_sized};
use crate::ffi::status::meshlane_status;
use crate::geometry::MaterialIndex;
use crate::math::Side;

/// A part, where one node puts it. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_placement {
    pub struct_size: u32,
    /// The number of the part.
    pub part: usize,
    /// From the part's space to the world, column-major. A skinned part follows its joints and not this.
    pub matrix: [f64; 16],
}

/// The bytes of an image file, such as a PNG or a JPEG, which the model owns. NULL and 0 where there is none.
#[repr(C)]
pub struct meshlane_image_file {
    /// The file's contents; NULL if there is no image.
    pub bytes: *const c_void,
    /// In bytes.
    pub size: usize,
}

/// A material as a file gives it. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_model_material {
    pub struct_size: u32,
    /// 1 if back faces are drawn too.
    pub double_sided: u32,
    /// Linear red, green and blue, and the opacity.
    pub color: [f32; 4],
    /// The light that it gives off, as linear red, green and blue.
    pub emissive: [f32; 3],
    /// The colour of Phong highlights, as linear red, green and blue.
    pub specular: [f32; 3],
    /// The Phong exponent.
    pub shininess: f32,
    /// Multiplies the normal map's x and y.
    pub normal_scale: f32,
    /// The base colour's image.
    pub color_map: meshlane_image_file,
    /// The tangent-space normal map.
    pub normal_map: meshlane_image_file,
    /// The image that multiplies `emissive`.
    pub emissive_map: meshlane_image_file,
}

/// Makes a geometry of a part, in its own space. The two share their arrays until either is changed.
///
/// In its texture coordinates v runs up the image, whatever the file's convention: see `meshlane_model_read`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_part(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    part: usize,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_model_get_part", |_| {
            create(geometry, "geometry", || {
                let part = numbered(borrow(model, "model")?.model.parts().iter(), part, "part")?;
                Ok(meshlane_geometry::new(part.geometry().clone()))
            })
        })
    }
}

/// Replaces a part with a geometry as it is now. Its groups take the names and materials of the old one's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_set_part(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
    part: usize,
    geometry: *const meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::changing(context, "meshlane_model_set_part", model, |handle| {
            numbered(handle.model.parts_mut().iter_mut(), part, "part")?
                .set_geometry(borrow(geometry, "geometry")?.snapshot()?);
            Ok(())
        })
    }
}

/// Copies what the file calls a part, with a NUL. It may be empty.
///
/// `length` may be NULL. It gets the name's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_part_name(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    part: usize,
    name: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_part_name", model, |handle| {
            copy_name(numbered(handle.model.parts().iter(), part, "part")?.name(), name, capacity, length)
        })
    }
}

/// As `meshlane_model_get_part_name`, for one of the part's groups: its OBJ group or material, or its STL solid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_group_name(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    part: usize,
    group: usize,
    name: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_group_name", model, |handle| {
            let part = numbered(handle.model.parts().iter(), part, "part")?;
            numbered(part.geometry().groups().iter(), group, "group")?;
            copy_name(part.group_name(group), name, capacity, length)
        })
    }
}

/// Reports where the scene puts a part. A part can have any number of placements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_placement(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    number: usize,
    placement: *mut meshlane_placement,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_placement", model, |handle| {
            let &(part, world) = numbered(handle.placements()?.iter(), number, "placement")?;
            write_sized(
                placement,
                &meshlane_placement { struct_size: 0, part, matrix: world.to_cols_array() },
                "placement",
            )
        })
    }
}

/// Reports the material that a part uses in the groups with this material index, or with 0 where it has no groups. Where the file
/// does not say, it is plain white.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_material(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    part: usize,
    material_index: u32,
    material: *mut meshlane_model_material,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_material", model, |handle| {
            let part = numbered(handle.model.parts().iter(), part, "part")?;
            let (used, files) = handle.model.material_of(part, MaterialIndex(material_index));
            let [color_map, normal_map, emissive_map, ..] = files.map(|file| meshlane_image_file {
                bytes: file.map_or(std::ptr::null(), |file| file.as_ptr().cast()),
                size: file.map_or(0, <[u8]>::len),
            });
            let [red, green, blue] = used.color.to_array();
            let filled = meshlane_model_material {
                struct_size: 0,
                double_sided: (used.side != Side::Front).into(),
                color: [red, green, blue, used.opacity],
                emissive: used.emissive.to_array(),
                specular: used.specular.to_array(),
                shininess: used.shininess,
                normal_scale: used.normal_scale.x,
                color_map,
                normal_map,
                emissive_map,
            };
            write_sized(material, &filled, "material")
        })
    }
}

/// As `meshlane_model_get_part_name`, for the material that `meshlane_model_get_material` reports.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_material_name(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    part: usize,
    material_index: u32,
    name: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_material_name", model, |handle| {
            let part = numbered(handle.model.parts().iter(), part, "part")?;
            copy_name(&handle.model.material_of(part, MaterialIndex(material_index)).0.name, name, capacity, length)
        })
    }
}
