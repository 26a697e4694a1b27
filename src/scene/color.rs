//! Colours in linear light.

use std::str::FromStr;

use glam::Vec3;

use crate::error::error;
use crate::{Error, Result};

/// A colour in linear light, which is what lighting adds and multiplies. Components may exceed 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
}

impl Color {
    /// No light.
    pub const BLACK: Self = Self::linear(0.0, 0.0, 0.0);
    /// Full light.
    pub const WHITE: Self = Self::linear(1.0, 1.0, 1.0);

    /// From linear components, as glTF and vertex colours hold them.
    pub const fn linear(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b }
    }

    /// From sRGB components of 0 to 1, as colour pickers show them.
    pub fn srgb(r: f32, g: f32, b: f32) -> Self {
        let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { libm::powf((c + 0.055) / 1.055, 2.4) };
        Self::linear(decode(r), decode(g), decode(b))
    }

    /// From sRGB written as `0xRRGGBB`.
    pub fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Self::srgb(r, g, b)
    }

    /// The sRGB components, 0 to 1 for a colour that a screen can show.
    pub fn to_srgb(self) -> [f32; 3] {
        self.to_array().map(|c| if c <= 0.0031308 { c * 12.92 } else { 1.055 * libm::powf(c, 1.0 / 2.4) - 0.055 })
    }

    /// The linear components.
    pub const fn to_array(self) -> [f32; 3] {
        [self.r, self.g, self.b]
    }
}

impl From<[f32; 3]> for Color {
    fn from([r, g, b]: [f32; 3]) -> Self {
        Self { r, g, b }
    }
}

impl From<Color> for Vec3 {
    fn from(color: Color) -> Self {
        color.to_array().into()
    }
}

/// Reads sRGB written as `#RRGGBB` or `#RGB`, in either letter case. The `#` may be left out.
impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let trimmed = text.trim();
        let digits = trimmed.strip_prefix('#').unwrap_or(trimmed).chars().map(|digit| digit.to_digit(16));
        match digits.collect::<Option<Vec<u32>>>().as_deref() {
            Some(short @ [_, _, _]) => Ok(Self::hex(short.iter().fold(0, |rgb, digit| (rgb << 8) | (digit * 0x11)))),
            Some(long @ [_, _, _, _, _, _]) => Ok(Self::hex(long.iter().fold(0, |rgb, digit| (rgb << 4) | digit))),
            _ => Err(error!(Parse, "{text:?} is not a colour, such as #ff8800 or #f80")),
        }
    }
}
