//! Images, and how materials sample them.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Affine2, Vec2};

use crate::Result;
use crate::error::ensure;
use crate::units::{Angle, radians};

/// 8-bit RGBA pixels, top row first, with alpha that is not premultiplied.
///
/// A material reads them as sRGB, except in normal, metallic-roughness and occlusion maps. A clone has its own pixels
/// and its own id.
pub struct Image {
    /// What its file calls it. It may be empty.
    pub name: String,
    width: u32,
    height: u32,
    pixels: Vec<u8>,
    id: u64,
    version: u64,
    #[cfg(feature = "render")]
    pub(crate) life: crate::buffer::Life,
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Image {
    /// An image of at least one pixel, from four bytes for each.
    pub fn new(width: u32, height: u32, pixels: Vec<u8>) -> Result<Self> {
        ensure!(width > 0 && height > 0, Argument, "the image is {width} x {height}; it needs at least one pixel");
        let found = pixels.len() as u128;
        let needed = u128::from(width) * u128::from(height) * 4;
        ensure!(found == needed, Mismatch, "a {width} x {height} RGBA image takes {needed} bytes, not {found}");
        Ok(Self::of_checked(width, height, pixels))
    }

    fn of_checked(width: u32, height: u32, pixels: Vec<u8>) -> Self {
        Self {
            name: String::new(),
            width,
            height,
            pixels,
            id: fresh_id(),
            version: 0,
            #[cfg(feature = "render")]
            life: Default::default(),
        }
    }

    /// An image whose pixel at column `x` and row `y` is `pixel(x, y)`.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Result<Self> {
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self::new(width, height, places.flat_map(|(x, y)| pixel(x, y)).collect())
    }

    /// The pixels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every byte.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Every byte, for writing. It raises the version.
    pub fn pixels_mut(&mut self) -> &mut [u8] {
        self.version += 1;
        &mut self.pixels
    }

    /// One pixel, counted from the top left; `None` outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let inside = x < self.width && y < self.height;
        inside.then(|| self.pixels.as_chunks().0[y as usize * self.width as usize + x as usize])
    }

    /// Names the pixels, for caches. No other image has the same id.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// A number that every write raises.
    pub fn version(&self) -> u64 {
        self.version
    }
}

impl Clone for Image {
    fn clone(&self) -> Self {
        let copy = Self::of_checked(self.width, self.height, self.pixels.clone());
        Self { name: self.name.clone(), version: self.version, ..copy }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Image({:?}, {} x {})", self.name, self.width, self.height)
    }
}

/// What a texture coordinate outside 0 to 1 reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The nearest edge.
    #[default]
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, mirrored every other time.
    Mirror,
}

/// How a point between texels, or between mipmap levels, is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// A blend of the neighbours.
    #[default]
    Linear,
    /// The nearest one.
    Nearest,
}

/// How a texture is read. By default it is clamped and linear, with mipmaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Along u.
    pub wrap_u: Wrap,
    /// Along v.
    pub wrap_v: Wrap,
    /// Where a texel is larger than a pixel.
    pub magnify: Filter,
    /// Where a texel is smaller than a pixel.
    pub minify: Filter,
    /// Between mipmap levels; `None` reads the full-size image alone.
    pub mipmap: Option<Filter>,
}

impl Default for Sampler {
    fn default() -> Self {
        let wrap = Wrap::Clamp;
        let filter = Filter::Linear;
        Self { wrap_u: wrap, wrap_v: wrap, magnify: filter, minify: filter, mipmap: Some(filter) }
    }
}

/// Where a texture's pixels come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TextureSource {
    /// An image in memory.
    Image(Arc<Image>),
    /// The output of this name, which an earlier pass of the same render queue drew.
    Output(String),
}

/// Which attribute holds a texture's coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UvSet {
    /// `uv`, which is glTF's `TEXCOORD_0`.
    #[default]
    Uv,
    /// `uv1`, which is glTF's `TEXCOORD_1`.
    Uv1,
}

/// Changes texture coordinates before they are read: scales them, rotates them about (0, 0), then adds the offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// From u toward v.
    pub rotation: Angle,
    /// Multiplies u and v first.
    pub scale: Vec2,
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, rotation: radians(0.0), scale: Vec2::ONE }
    }
}

impl UvTransform {
    /// The same change as a matrix.
    pub fn matrix(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, self.rotation.value(), self.offset)
    }
}

/// Pixels and the way to read them. (0, 0) is the bottom left of the image, and (1, 1) the top right.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// The pixels.
    pub source: TextureSource,
    /// How they are read.
    pub sampler: Sampler,
    /// The coordinates that a material reads it at. A light map is always on `uv1`.
    pub uv_set: UvSet,
    /// Changes those coordinates. By default it does nothing.
    pub transform: UvTransform,
}

impl Texture {
    fn on(source: TextureSource) -> Self {
        Self { source, sampler: Sampler::default(), uv_set: UvSet::Uv, transform: UvTransform::default() }
    }

    /// A texture on an image, which other textures can share.
    pub fn new(image: impl Into<Arc<Image>>) -> Self {
        Self::on(TextureSource::Image(image.into()))
    }

    /// A texture on what an earlier pass of the same render queue drew under this name.
    pub fn from_output(name: impl Into<String>) -> Self {
        Self::on(TextureSource::Output(name.into()))
    }

    /// The texture, wrapped this way along both axes.
    pub fn with_wrap(mut self, wrap: Wrap) -> Self {
        (self.sampler.wrap_u, self.sampler.wrap_v) = (wrap, wrap);
        self
    }

    /// The texture, filtered this way at every size.
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.sampler = Sampler { magnify: filter, minify: filter, mipmap: Some(filter), ..self.sampler };
        self
    }

    /// The image, unless a pass draws the pixels.
    pub fn image(&self) -> Option<&Arc<Image>> {
        match &self.source {
            TextureSource::Image(image) => Some(image),
            TextureSource::Output(_) => None,
        }
    }
}
