//! Where a model's files may come from, and which ones it read.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;

use super::model::meshlane_model;
use crate::ffi::context::meshlane_context;
use crate::ffi::geometry::{copy_name, numbered};
use crate::ffi::pointer::{read_options, slice, text};
use crate::ffi::status::meshlane_status;
use crate::io::ReadOptions;

/// By default, buffers, material libraries and other documents are read only from the model's folder and those below
/// it, once links are resolved. An image can be anywhere, but must be one.
#[repr(C)]
pub struct meshlane_read_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// Further folders that the model may read from, in UTF-8. NULL by default.
    pub allowed_paths: *const *const c_char,
    /// The number of `allowed_paths`. 0 by default.
    pub allowed_path_count: usize,
    /// The host's own file system, from which every file then comes, the model's too. It returns 0 if there is no such
    /// file. Otherwise it sets `*bytes` and `*size`, which must stay valid until it is next called or the read returns.
    /// A reference reaches it joined to the folder of the file that holds it, with `.` and `..` worked out. It is
    /// called on the reading thread, and must not throw or longjmp. Default: the disk.
    pub read_file: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            path: *const c_char,
            bytes: *mut *const c_void,
            size: *mut usize,
        ) -> u32,
    >,
    /// Passed to `read_file`.
    pub user: *mut c_void,
}

/// As `meshlane_model_read`, with further folders or the host's own file system. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_open(
    context: *mut meshlane_context,
    path: *const c_char,
    options: *const meshlane_read_options,
    model: *mut *mut meshlane_model,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory and the hook, which is dropped before this call returns.
    unsafe {
        meshlane_model::making(context, "meshlane_model_open", model, || {
            let raw = read_options(options)?;
            let mut options = ReadOptions::default();
            for &folder in slice(raw.allowed_paths, raw.allowed_path_count, "options.allowed_paths")? {
                options = options.allow_path(text(folder, "an item of options.allowed_paths")?);
            }
            if let Some(read_file) = raw.read_file {
                let user = raw.user.expose_provenance();
                options = options.file_system(move |path: &Path| {
                    let path = CString::new(path.as_os_str().as_encoded_bytes())?;
                    let mut bytes = std::ptr::null();
                    let mut size = 0;
                    if read_file(std::ptr::with_exposed_provenance_mut(user), path.as_ptr(), &mut bytes, &mut size) == 0
                    {
                        return Err(std::io::ErrorKind::NotFound.into());
                    }
                    let bytes: &[u8] = slice(bytes.cast(), size, "read_file's bytes").map_err(std::io::Error::other)?;
                    let mut copy = Vec::new();
                    copy.try_reserve_exact(size)?;
                    copy.extend_from_slice(bytes);
                    Ok(copy)
                });
            }
            options.read(text(path, "path")?)
        })
    }
}

/// Copies the path of one of the other files that a model was read from, with a NUL: a material, an image or a buffer.
///
/// `length` may be NULL. It gets the path's bytes without the NUL, also on MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_get_dependency(
    context: *mut meshlane_context,
    model: *const meshlane_model,
    number: usize,
    path: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_model::reading(context, "meshlane_model_get_dependency", model, |handle| {
            let file = numbered(handle.model.dependencies().iter(), number, "dependency")?;
            copy_name(&file.to_string_lossy(), path, capacity, length)
        })
    }
}
