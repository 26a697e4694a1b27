//! A model's images. They stay encoded, so that a conversion neither decodes nor degrades them.

use std::borrow::Cow;
use std::sync::Arc;

use super::budget::Budget;
use super::images::{decode_image, encode_png, image_extension, pixel_count};
use crate::Result;
use crate::buffer::arrays::{collected, repeated};
use crate::error::ensure;
use crate::scene::Image;

#[derive(Clone, Debug)]
pub(crate) enum Picture {
    Encoded {
        name: String,
        bytes: FileBytes,
    },
    Decoded(Arc<Image>),
    /// Red, green, blue and alpha from other pictures, or else 255: glTF packs what MTL keeps apart.
    Packed(Arc<[Option<(Picture, Channel)>; 4]>),
}

/// Shared bytes. Making an `Arc<[u8]>` would copy them, and abort if memory ran out.
#[derive(Clone, Debug)]
pub(crate) struct FileBytes(Arc<Vec<u8>>);

impl From<Vec<u8>> for FileBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl std::ops::Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// One number of a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Gray,
}

impl Channel {
    pub fn of(self, [red, green, blue, alpha]: [u8; 4]) -> u8 {
        match self {
            Self::Red => red,
            Self::Green => green,
            Self::Blue => blue,
            Self::Alpha => alpha,
            Self::Gray => ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue)) >> 8) as u8,
        }
    }
}

impl Picture {
    /// What is read here gets copied into outputs, so it must be an image.
    pub fn from_file(name: &str, bytes: Vec<u8>) -> Result<Self> {
        ensure!(image_extension(&bytes)?.is_some(), Unsupported, "{name:?} is not an image");
        Ok(Self::Encoded { name: name.to_owned(), bytes: bytes.into() })
    }

    /// As [`from_file`](Self::from_file), for an image inside a model's file.
    pub fn encoded(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::from_file(name, collected(bytes.iter().copied())?)
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Encoded { name, .. } => name,
            Self::Decoded(image) => &image.name,
            Self::Packed(channels) => channels.iter().flatten().next().map_or("", |first| first.0.name()),
        }
    }

    /// The file that it was read from; for a packed one, that of its red.
    pub fn file(&self) -> Option<&[u8]> {
        match self {
            Self::Encoded { bytes, .. } => Some(bytes),
            Self::Decoded(_) => None,
            Self::Packed(channels) => channels[0].as_ref()?.0.file(),
        }
    }

    /// The bytes of a file that holds it.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Encoded { bytes, .. } => Ok(Cow::Borrowed(bytes)),
            _ => self.png(&mut Budget::new(u64::MAX, 1)).map(Cow::Owned),
        }
    }

    pub fn png(&self, budget: &mut Budget) -> Result<Vec<u8>> {
        encode_png(&*self.decode(budget)?)
    }

    pub fn decode(&self, budget: &mut Budget) -> Result<Arc<Image>> {
        let mut image = match self {
            Self::Decoded(image) => return Ok(image.clone()),
            Self::Encoded { bytes, .. } => budget.spend(pixel_count(bytes)?, 4).and_then(|()| decode_image(bytes))?,
            Self::Packed(channels) => pack(channels, budget)?,
        };
        image.name = self.name().to_owned();
        Ok(image.into())
    }

    fn is(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Encoded { bytes: a, .. }, Self::Encoded { bytes: b, .. }) if Arc::ptr_eq(&a.0, &b.0))
    }
}

/// What these pictures may decode to.
pub(crate) fn decoding_budget(pictures: &[Picture]) -> Budget {
    Budget::new(pictures.iter().filter_map(Picture::file).map(|file| file.len() as u64).sum(), 64)
}

/// It has the size of the largest source.
fn pack(channels: &[Option<(Picture, Channel)>; 4], budget: &mut Budget) -> Result<Image> {
    let mut sources: Vec<(usize, &Picture, Channel, Arc<Image>)> = Vec::new();
    for (place, source) in channels.iter().enumerate() {
        let Some((picture, channel)) = source else { continue };
        let known = sources.iter().find(|source| source.1.is(picture)).map(|source| source.3.clone());
        sources.push((place, picture, *channel, known.map_or_else(|| picture.decode(budget), Ok)?));
    }
    let largest = sources.iter().map(|source| &source.3).max_by_key(|image| image.pixels().len());
    let (width, height) = largest.map_or((1, 1), |image| (image.width(), image.height()));
    let mut pixels = repeated(255, width as usize * height as usize * 4)?;
    let scaled = |at: u32, from: u32, to: u32| (u64::from(at) * u64::from(to) / u64::from(from)) as u32;
    for (place, _, channel, image) in &sources {
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        for (pixel, (x, y)) in pixels.as_chunks_mut::<4>().0.iter_mut().zip(places) {
            let source = image.pixel(scaled(x, width, image.width()), scaled(y, height, image.height()));
            pixel[*place] = channel.of(source.unwrap_or_default());
        }
    }
    Image::new(width, height, pixels)
}
