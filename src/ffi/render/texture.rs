//! Textures.

use std::ffi::c_char;

use super::{check_finite, choice, or_default};
use crate::Result;
use crate::buffer::arrays::with_capacity;
use crate::error::ensure;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{create, destroy, read_options, slice, text};
use crate::ffi::status::meshlane_status;
use crate::scene::{Filter, Image, Texture, UvSet, UvTransform, Wrap};
use crate::units::radians;

/// Outside 0 to 1, the nearest edge.
pub const MESHLANE_WRAP_CLAMP: u32 = 0;
/// The image again.
pub const MESHLANE_WRAP_REPEAT: u32 = 1;
/// The image again, mirrored every other time.
pub const MESHLANE_WRAP_MIRROR: u32 = 2;

/// An image and the way to read it, with uv (0, 0) at its bottom left. It never changes, and belongs to no renderer.
pub struct meshlane_texture(pub(super) Texture);

/// How a texture is read. Zero in a field means its default.
#[repr(C)]
pub struct meshlane_texture_options {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// A `MESHLANE_WRAP_` value. Clamped by default.
    pub wrap_u: u32,
    /// Likewise.
    pub wrap_v: u32,
    /// 1 reads the nearest texel in place of a blend.
    pub nearest: u32,
    /// 1 reads only the full-size image.
    pub no_mipmaps: u32,
    /// 1 reads it at `uv1` in place of `uv`.
    pub uv_set: u32,
    /// Multiplies u and v first. 1 each by default.
    pub uv_scale: [f32; 2],
    /// Then turns them about (0, 0), in radians from u toward v.
    pub uv_rotation: f32,
    /// And is added last.
    pub uv_offset: [f32; 2],
}

impl meshlane_texture_options {
    fn texture(&self, texture: Texture) -> Result<meshlane_texture> {
        let filter = if self.nearest == 0 { Filter::Linear } else { Filter::Nearest };
        let mut texture = texture.with_filter(filter);
        let wraps = [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror];
        texture.sampler.wrap_u = choice(&wraps, self.wrap_u, "options.wrap_u", "WRAP")?;
        texture.sampler.wrap_v = choice(&wraps, self.wrap_v, "options.wrap_v", "WRAP")?;
        texture.sampler.mipmap.take_if(|_| self.no_mipmaps != 0);
        check_finite([self.uv_scale, self.uv_offset, [self.uv_rotation; 2]].as_flattened(), "options")?;
        ensure!(self.uv_set <= 1, Argument, "options.uv_set is {}; it must be 0 or 1", self.uv_set);
        texture.uv_set = if self.uv_set == 0 { UvSet::Uv } else { UvSet::Uv1 };
        let scale = self.uv_scale.map(|it| or_default(it, 1.0)).into();
        texture.transform = UvTransform { offset: self.uv_offset.into(), rotation: radians(self.uv_rotation), scale };
        Ok(meshlane_texture(texture))
    }
}

/// # Safety
/// `pixels` must be NULL, or have four bytes for each pixel.
pub(super) unsafe fn image_from(pixels: *const u8, width: u32, height: u32) -> Result<Image> {
    let size = (width as usize).saturating_mul(height as usize).saturating_mul(4);
    // SAFETY: vouched for by the caller.
    let pixels = unsafe { slice(pixels, size, "pixels") }?;
    let mut copy = with_capacity(size).map_err(|error| error.within("pixels"))?;
    copy.extend_from_slice(pixels);
    Image::new(width, height, copy)
}

/// Makes a texture from a copy of `width * height * 4` bytes: RGBA, top row first, alpha not premultiplied.
/// A material reads them as sRGB, except as a normal, metallic-roughness or occlusion map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_texture_create(
    context: *mut meshlane_context,
    pixels: *const u8,
    width: u32,
    height: u32,
    options: *const meshlane_texture_options,
    texture: *mut *mut meshlane_texture,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_texture_create", |_| {
            create(texture, "texture", || {
                read_options(options)?.texture(Texture::new(image_from(pixels, width, height)?))
            })
        })
    }
}

/// Makes a texture from the `size` bytes of a PNG or JPEG file.
#[cfg(feature = "io")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_texture_read_memory(
    context: *mut meshlane_context,
    bytes: *const std::ffi::c_void,
    size: usize,
    options: *const meshlane_texture_options,
    texture: *mut *mut meshlane_texture,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_texture_read_memory", |_| {
            let decode = || crate::io::decode_image(slice(bytes.cast(), size, "bytes")?);
            create(texture, "texture", || read_options(options)?.texture(Texture::new(decode()?)))
        })
    }
}

/// Makes a texture that reads the output of this name, in `meshlane_renderer_run_passes`. The output need not exist yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_texture_create_from_output(
    context: *mut meshlane_context,
    name: *const c_char,
    options: *const meshlane_texture_options,
    texture: *mut *mut meshlane_texture,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_texture_create_from_output", |_| {
            create(texture, "texture", || read_options(options)?.texture(Texture::from_output(text(name, "name")?)))
        })
    }
}

/// Frees a handle. NULL is ignored. Materials that use the texture keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_texture_destroy(texture: *mut meshlane_texture) {
    // SAFETY: the caller gives it up.
    unsafe { destroy(texture) }
}
