//! Textures.

use super::choice;
use crate::Result;
use crate::error::error;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{create, destroy, read_options, slice};
use crate::ffi::status::meshlane_status;
use crate::scene::{Filter, Image, Texture, Wrap};

/// Outside 0 to 1, the nearest edge.
pub const MESHLANE_WRAP_CLAMP: u32 = 0;
pub const MESHLANE_WRAP_REPEAT: u32 = 1;
pub const MESHLANE_WRAP_MIRROR: u32 = 2;

/// An image and the way to read it, with uv (0, 0) at its bottom left. It never changes, and belongs to no renderer.
pub struct meshlane_texture(pub(super) Texture);

#[repr(C)]
pub struct meshlane_texture_options {
    pub struct_size: u32,
    /// `MESHLANE_WRAP_` values.
    pub wrap_u: u32,
    pub wrap_v: u32,
    /// 1 reads the nearest texel in place of a blend.
    pub nearest: u32,
    /// 1 reads only the full-size image.
    pub no_mipmaps: u32,
}

impl meshlane_texture_options {
    fn texture(&self, image: Image) -> Result<meshlane_texture> {
        let filter = if self.nearest == 0 { Filter::Linear } else { Filter::Nearest };
        let (mut texture, wraps) = (Texture::new(image).with_filter(filter), [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror]);
        texture.sampler.wrap_u = choice(&wraps, self.wrap_u, "options.wrap_u", "WRAP")?;
        texture.sampler.wrap_v = choice(&wraps, self.wrap_v, "options.wrap_v", "WRAP")?;
        texture.sampler.mipmap.take_if(|_| self.no_mipmaps != 0);
        Ok(meshlane_texture(texture))
    }
}

/// Makes a texture from a copy of `width * height * 4` bytes: RGBA, top row first, alpha not premultiplied.
/// A material reads them as sRGB, except as a normal map.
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
                let (size, mut copy) = ((width as usize).saturating_mul(height as usize).saturating_mul(4), Vec::new());
                let pixels = slice(pixels, size, "pixels")?;
                copy.try_reserve_exact(size).map_err(|_| error!(OutOfMemory, "there is no memory for {size} bytes"))?;
                copy.extend_from_slice(pixels);
                read_options(options)?.texture(Image::new(width, height, copy)?)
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
            create(texture, "texture", || read_options(options)?.texture(decode()?))
        })
    }
}

/// Frees a handle. NULL is ignored. Materials that wear the texture keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_texture_destroy(texture: *mut meshlane_texture) {
    // SAFETY: the caller gives it up.
    unsafe { destroy(texture) }
}
