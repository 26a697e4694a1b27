//! Packed formats, in loops that the compiler vectorizes. They give the values of `Format::decode` and `encode`.

use crate::buffer::Format;

/// Converts one of the components that each word holds, counted in the order of memory.
#[inline(always)]
pub(in crate::kernel) fn decode<const N: usize>(
    format: Format,
    component: usize,
    words: &[u32; N],
    values: &mut [f32; N],
) {
    const { assert!(cfg!(target_endian = "little")) };
    let shift = (component * format.size() * 8) as u32;
    macro_rules! each {
        ($bits:ident => $value:expr) => {
            for (value, word) in values.iter_mut().zip(words) {
                let $bits = word >> shift;
                *value = $value;
            }
        };
    }
    match format {
        Format::F32 => each!(bits => f32::from_bits(bits)),
        Format::F16 => each!(bits => from_half(bits)),
        Format::U8 => each!(bits => f32::from(bits as u8)),
        Format::I8 => each!(bits => f32::from(bits as i8)),
        Format::U16 => each!(bits => f32::from(bits as u16)),
        Format::I16 => each!(bits => f32::from(bits as i16)),
        Format::U32 => each!(bits => bits as f32),
        Format::I32 => each!(bits => bits as i32 as f32),
        // For all 256 values, these two products round as the division does.
        Format::Unorm8 => each!(bits => f32::from(bits as u8) * 3.0 * (1.0 / 765.0)),
        Format::Unorm16 => each!(bits => f32::from(bits as u16) / 65535.0),
        Format::Snorm8 => each!(bits => i32::from(bits as i8).max(-127) as f32 / 127.0),
        Format::Snorm16 => each!(bits => i32::from(bits as i16).max(-32767) as f32 / 32767.0),
    }
}

/// Sets one of the components of each word, whose bits must be zero.
#[inline(always)]
pub(in crate::kernel) fn encode<const N: usize>(
    format: Format,
    component: usize,
    values: &[f32; N],
    words: &mut [u32; N],
) {
    let shift = (component * format.size() * 8) as u32;
    let mask = u32::MAX >> (32 - format.size() * 8);
    let pairs = words.iter_mut().zip(values);
    let (scale, least, greatest): (f64, f32, f32) = match format {
        Format::F32 => return pairs.for_each(|(word, value)| *word = value.to_bits()),
        Format::U32 | Format::I32 => return pairs.for_each(|(word, &value)| *word = format.encode(value.into())),
        Format::F16 => {
            for (word, &value) in pairs {
                *word |= to_half(value) << shift;
            }
            return;
        }
        Format::U8 => (1.0, 0.0, 255.0),
        Format::I8 => (1.0, -128.0, 127.0),
        Format::U16 => (1.0, 0.0, 65535.0),
        Format::I16 => (1.0, -32768.0, 32767.0),
        Format::Unorm8 => (255.0, 0.0, 1.0),
        Format::Unorm16 => (65535.0, 0.0, 1.0),
        Format::Snorm8 => (127.0, -1.0, 1.0),
        Format::Snorm16 => (32767.0, -1.0, 1.0),
    };
    for (word, &value) in pairs {
        let value = if value.is_nan() { 0.0 } else { value };
        let value = if value > least { value } else { least };
        let scaled = f64::from(if value < greatest { value } else { greatest }) * scale;
        // SAFETY: the value was clamped to 16 bits.
        let rounded: i32 = unsafe { (scaled + 0.5f64.copysign(scaled)).to_int_unchecked() };
        *word |= (rounded as u32 & mask) << shift;
    }
}

/// From a half's exponent to a float's.
const REBIAS: u32 = (127 - 15) << 23;

/// 2^-14. Below it, halves are evenly spaced.
const LEAST_NORMAL_HALF: u32 = REBIAS + (1 << 23);

#[inline(always)]
fn from_half(bits: u32) -> f32 {
    let moved = (bits & 0x7fff) << 13;
    let subnormal = f32::from_bits(moved + LEAST_NORMAL_HALF) - f32::from_bits(LEAST_NORMAL_HALF);
    let finite = if moved < 1 << 23 { subnormal.to_bits() } else { moved + REBIAS };
    let quiet = if moved > 31 << 23 { 1 << 22 } else { 0 };
    let magnitude = if moved < 31 << 23 { finite } else { moved | 255 << 23 | quiet };
    f32::from_bits(magnitude | (bits & 0x8000) << 16)
}

#[inline(always)]
fn to_half(value: f32) -> u32 {
    let whole = value.abs().to_bits();
    // `Format::encode` rounds from the upper half of an f64, which lacks these bits.
    let bits = whole & !7;
    // Floats near a half are spaced as subnormal halves are, so the sum does the rounding.
    let subnormal = (f32::from_bits(bits) + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let normal = (bits.wrapping_sub(REBIAS).wrapping_add(0xfff + (bits >> 13 & 1)) >> 13).min(0x7c00);
    let number = if bits < LEAST_NORMAL_HALF { subnormal } else { normal };
    let magnitude = if whole > 255 << 23 { 0x7e00 | bits >> 13 & 0x3ff } else { number };
    magnitude | value.to_bits() >> 16 & 0x8000
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_convert_as_single_values_do() {
        for &format in Format::ALL.iter().filter(|format| format.size() < 4) {
            for bits in 0..1u32 << (format.size() * 8) {
                let mut value = [0.0];
                decode(format, 1, &[bits << (format.size() * 8) | 1], &mut value);
                assert_eq!(value[0].to_bits(), (format.decode(bits) as f32).to_bits(), "{format:?} {bits}");
                // Ties lie halfway to the next value.
                let halfway = (value[0] + format.decode(bits ^ 1) as f32) / 2.0;
                let near = [0, 1, 8, !0].map(|step| f32::from_bits(halfway.to_bits().wrapping_add(step)));
                for value in near.into_iter().chain([value[0], f32::from_bits(bits.wrapping_mul(0x9e37_79b9))]) {
                    let mut word = [0];
                    encode(format, 0, &[value], &mut word);
                    assert_eq!(word[0], format.encode(value.into()), "{format:?} {value:e}");
                }
            }
        }
    }
}
