//! Reading and writing, by path and in memory.

use std::ffi::{c_char, c_void};
use std::path::Path;

use super::model::meshlane_model;
use super::warnings::publish;
use crate::Result;
use crate::error::error;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::meshlane_geometry;
use crate::ffi::pointer::{borrow, borrow_mut, create, slice, text};
use crate::ffi::status::meshlane_status;
use crate::io::{FileFormat, Model};

/// The format that the path's extension names, in any letter case.
pub const MESHLANE_FILE_BY_EXTENSION: u32 = 0;
/// Wavefront OBJ, with its materials in an MTL file.
pub const MESHLANE_FILE_OBJ: u32 = 1;
/// Read as text or binary, and written as binary.
pub const MESHLANE_FILE_STL: u32 = 2;
/// Written as text, with a solid for each group.
pub const MESHLANE_FILE_TEXT_STL: u32 = 3;
/// Written as one file, with its data inside.
pub const MESHLANE_FILE_GLTF: u32 = 4;
/// Binary glTF.
pub const MESHLANE_FILE_GLB: u32 = 5;
/// One three.js `BufferGeometry`.
pub const MESHLANE_FILE_JSON: u32 = 6;
/// Read only.
pub const MESHLANE_FILE_XML3D: u32 = 7;
/// Read as text or binary, and written as binary.
pub const MESHLANE_FILE_PLY: u32 = 8;
/// Read only, where `MESHLANE_HAS_FBX` is defined.
pub const MESHLANE_FILE_FBX: u32 = 9;

fn file_format(format: u32) -> Result<FileFormat> {
    Ok(match format {
        MESHLANE_FILE_OBJ => FileFormat::Obj,
        MESHLANE_FILE_STL => FileFormat::Stl,
        MESHLANE_FILE_TEXT_STL => FileFormat::TextStl,
        MESHLANE_FILE_GLTF => FileFormat::Gltf,
        MESHLANE_FILE_GLB => FileFormat::Glb,
        MESHLANE_FILE_JSON => FileFormat::Json,
        MESHLANE_FILE_XML3D => FileFormat::Xml3d,
        MESHLANE_FILE_PLY => FileFormat::Ply,
        MESHLANE_FILE_FBX => FileFormat::Fbx,
        _ => return Err(error!(Argument, "format is {format}; it must be the MESHLANE_FILE_ value of a format")),
    })
}

/// Reads a file in the format that its extension names, with the local files that it refers to. `path` is UTF-8.
///
/// `meshlane_read_options` says where those may be. A missing material or texture is only a warning.
/// After a failure `*model` is NULL.
///
/// In a geometry v runs up the image, so glTF's texture coordinates become (u, 1 - v) here, and are turned back when
/// they are written. Tangents that are computed from them have glTF's handedness with `gltf_sign` left at 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_read(
    context: *mut meshlane_context,
    path: *const c_char,
    model: *mut *mut meshlane_model,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { meshlane_model::making(context, "meshlane_model_read", model, || Model::read(text(path, "path")?)) }
}

/// As `meshlane_model_read`, from `size` bytes in a `MESHLANE_FILE_` format. It keeps no pointer to them.
///
/// The files that they refer to are looked for in `folder`. If that is NULL, no file is opened.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_read_memory(
    context: *mut meshlane_context,
    bytes: *const c_void,
    size: usize,
    format: u32,
    folder: *const c_char,
    model: *mut *mut meshlane_model,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::making(context, "meshlane_model_read_memory", model, || {
            let folder = (!folder.is_null()).then(|| text(folder, "folder").map(Path::new)).transpose()?;
            Model::from_bytes(slice(bytes.cast(), size, "bytes")?, file_format(format)?, folder)
        })
    }
}

/// Writes a file in a `MESHLANE_FILE_` format. It appears whole or not at all, and an OBJ file gets its MTL file and
/// textures beside it. The model's warnings then name whatever was dropped or repaired.
///
/// No file that another model uses is replaced. Writing over the model's own file is MESHLANE_ERROR_UNSUPPORTED if that
/// would lose any of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_write(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
    path: *const c_char,
    format: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::changing(context, "meshlane_model_write", model, |handle| {
            let path = text(path, "path")?;
            let warnings = match format {
                MESHLANE_FILE_BY_EXTENSION => handle.model.write(path)?,
                _ => handle.model.write_as(path, file_format(format)?)?,
            };
            handle.warn(context, warnings);
            Ok(())
        })
    }
}

/// As `meshlane_model_write`, to memory. OBJ keeps only the names of its materials.
///
/// The model owns `*bytes`, which stay valid until it is next written to memory or is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_write_memory(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
    format: u32,
    bytes: *mut *const c_void,
    size: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::changing(context, "meshlane_model_write_memory", model, |handle| {
            let bytes = borrow_mut(bytes, "bytes")?;
            let size = borrow_mut(size, "size")?;
            let (written, warnings) = handle.model.to_bytes(file_format(format)?)?;
            handle.written = written;
            handle.warn(context, warnings);
            (*bytes, *size) = (handle.written.as_ptr().cast(), handle.written.len());
            Ok(())
        })
    }
}

/// Reads a file's whole scene as one geometry: `meshlane_model_read` and `meshlane_model_to_geometry`.
/// `meshlane_context_get_warning` has the warnings of both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_read(
    context: *mut meshlane_context,
    path: *const c_char,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_geometry_read", |_| {
            create(geometry, "geometry", || {
                publish(context, []);
                let model = Model::read(text(path, "path")?)?;
                let (merged, warnings) = model.to_geometry()?;
                publish(context, model.warnings().iter().chain(&warnings));
                Ok(meshlane_geometry::new(merged))
            })
        })
    }
}

/// Writes one geometry in the format that the path's extension names: `meshlane_model_write`.
/// `meshlane_context_get_warning` has its warnings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_write(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    path: *const c_char,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_geometry_write", |_| {
            Model::from(borrow(geometry, "geometry")?.read())
                .write(text(path, "path")?)
                .map(|warnings| publish(context, &warnings))
        })
    }
}
