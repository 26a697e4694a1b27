//! How one component is stored.

use half::f16;

use crate::Result;
use crate::error::ensure;

/// The type of a component. The discriminants are the C ABI's `MESHLANE_FORMAT_` values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A 32-bit float.
    #[default]
    F32,
    /// A 16-bit float.
    F16,
    /// An unsigned 8-bit integer.
    U8,
    /// A signed 8-bit integer.
    I8,
    /// An unsigned 16-bit integer.
    U16,
    /// A signed 16-bit integer.
    I16,
    /// An unsigned 32-bit integer.
    U32,
    /// A signed 32-bit integer.
    I32,
    /// 0 to 255, read as 0 to 1.
    Unorm8,
    /// -127 to 127, read as -1 to 1.
    Snorm8,
    /// 0 to 65535, read as 0 to 1.
    Unorm16,
    /// -32767 to 32767, read as -1 to 1.
    Snorm16,
}

impl Format {
    /// Every format, in the order of its discriminant.
    pub const ALL: &[Self] = {
        use Format::*;
        &[F32, F16, U8, I8, U16, I16, U32, I32, Unorm8, Snorm8, Unorm16, Snorm16]
    };

    /// The bytes of one component.
    pub const fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 | Self::Unorm8 | Self::Snorm8 => 1,
            Self::F16 | Self::U16 | Self::I16 | Self::Unorm16 | Self::Snorm16 => 2,
            Self::F32 | Self::U32 | Self::I32 => 4,
        }
    }

    /// Whether it is a floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F16)
    }

    /// Whether it is an integer that is read as a fraction.
    pub const fn is_normalized(self) -> bool {
        matches!(self, Self::Unorm8 | Self::Snorm8 | Self::Unorm16 | Self::Snorm16)
    }

    /// Refuses to read this format's bytes as a format of another size.
    pub(super) fn check_reinterpretable(self, other: Self) -> Result<()> {
        ensure!(self.size() == other.size(), Argument, "{self:?} data cannot be read as {other:?}: their sizes differ");
        Ok(())
    }

    /// The value that a component's bits stand for.
    #[inline(never)]
    pub(crate) fn decode(self, bits: u32) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits).into(),
            Self::F16 => f16::from_bits(bits as u16).to_f64_const(),
            Self::U8 | Self::U16 | Self::U32 => bits.into(),
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::I32 => (bits as i32).into(),
            Self::Unorm8 => f64::from(bits) / 255.0,
            Self::Unorm16 => f64::from(bits) / 65535.0,
            Self::Snorm8 => (f64::from(bits as i8) / 127.0).max(-1.0),
            Self::Snorm16 => (f64::from(bits as i16) / 32767.0).max(-1.0),
        }
    }

    /// The bits of the nearest value. Integers saturate, and take NaN as zero.
    #[inline(never)]
    pub(crate) fn encode(self, value: f64) -> u32 {
        match self {
            Self::F32 => (value as f32).to_bits(),
            Self::F16 => f16::from_f64_const(value).to_bits().into(),
            Self::U8 => (value.round() as u8).into(),
            Self::U16 => (value.round() as u16).into(),
            Self::U32 => value.round() as u32,
            Self::I8 => (value.round() as i8 as u8).into(),
            Self::I16 => (value.round() as i16 as u16).into(),
            Self::I32 => value.round() as i32 as u32,
            Self::Unorm8 => Self::U8.encode(value * 255.0),
            Self::Unorm16 => Self::U16.encode(value * 65535.0),
            Self::Snorm8 => Self::I8.encode(value.clamp(-1.0, 1.0) * 127.0),
            Self::Snorm16 => Self::I16.encode(value.clamp(-1.0, 1.0) * 32767.0),
        }
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A Rust number that a component can be. Halves and normalized integers are these, read `with_format`.
pub trait Element: bytemuck::Pod + Send + Sync + sealed::Sealed {
    /// Its plain format.
    const FORMAT: Format;
}

macro_rules! elements {
    ($($number:ty => $format:ident),+) => {$(
        impl sealed::Sealed for $number {}
        impl Element for $number {
            const FORMAT: Format = Format::$format;
        }
    )+};
}
elements!(f32 => F32, u8 => U8, i8 => I8, u16 => U16, i16 => I16, u32 => U32, i32 => I32);
