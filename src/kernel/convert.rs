//! Copying a stream to another layout and format, and the compact forms of unit vectors.

use std::ops::Range;

use super::access::check_output;
use super::block::{BLOCK, Plane, Planes, Reader, Writer};
use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::error::ensure;
use crate::simd::Tier;
use crate::{Context, Result};

/// How the components of a normal or a tangent are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// As they are.
    #[default]
    Plain,
    /// Two components: the direction's place on an octahedron, whose lower half is folded outward. They run from -1 to
    /// 1, or in an unsigned format from 0 to 1. A third component, if there is one, gets a tangent's handedness in the
    /// same way.
    Octahedral,
    /// One `U32`: x, y and z in 10 signed bits each from the lowest, and w in the top two. It is Vulkan's
    /// `A2B10G10R10_SNORM_PACK32`, and OpenGL's `INT_2_10_10_10_REV`.
    Snorm1010102,
    /// The same with `value / 2 + 0.5` in unsigned bits. It is Direct3D's `R10G10B10A2_UNORM`.
    Unorm1010102,
}

/// Copies `input` to the first items of `output`, in its layout and format.
///
/// Each value becomes the nearest that the format holds, and within one format the bits stay. Components that `output`
/// lacks are left out, and those that `input` lacks are zero.
///
/// ```
/// use meshlane::buffer::{Stream, StreamMut};
/// use meshlane::kernel::{Encoding, convert_stream};
///
/// let (tangent, mut packed) = ([1.0f32, 0.0, 0.0, -1.0], [0u32]);
/// let (input, output) = (Stream::packed(&tangent, 4)?, StreamMut::packed(&mut packed, 1)?);
/// convert_stream(&meshlane::Context::new(), input, Encoding::Snorm1010102, output)?;
/// assert_eq!(packed, [0xc000_01ff]);
/// # Ok::<(), meshlane::Error>(())
/// ```
pub fn convert_stream(context: &Context, input: Stream<'_>, encoding: Encoding, output: StreamMut<'_>) -> Result<()> {
    let len = input.len();
    let components = input.components();
    if len == 0 {
        return Ok(());
    } else if encoding != Encoding::Plain {
        ensure!(components >= 3, Argument, "input has {components} components; a direction needs 3");
        copy(context.tier(), input, &Encoder::new(output, "output", len, 1, encoding)?);
        return Ok(());
    }
    check_output(&output, "output", len, 1)?;
    let shared = components.min(output.components());
    let mut output = output.slice(0..len);
    // An f32 cannot carry every 32-bit integer, nor every NaN of an f16.
    let is_wide = |format| matches!(format, Format::U32 | Format::I32);
    let needs_bits = input.format() == output.format() && input.format() != Format::F32 || is_wide(input.format());
    for first in (0..shared).step_by(4) {
        let part = first..shared.min(first + 4);
        // SAFETY: these are some components of the two streams.
        let (input, mut output) = unsafe {
            (Stream::from_layout(some(input.layout(), &part)), StreamMut::from_layout(some(output.layout(), &part)))
        };
        if needs_bits {
            output.copy_from(input)?;
        } else {
            copy(context.tier(), input, &Encoder::new(output, "output", len, part.len(), encoding)?);
        }
    }
    for component in shared..output.components() {
        (0..len).for_each(|item| output.set_bits(item, component, 0));
    }
    Ok(())
}

/// Up to four of a layout's components.
fn some(layout: &Layout, components: &Range<usize>) -> Layout {
    let first = std::array::from_fn(|at| layout.address(0, (components.start + at).min(components.end - 1)));
    Layout { first, components: components.len(), ..*layout }
}

fn copy(tier: Tier, input: Stream<'_>, encoder: &Encoder<'_>) {
    let mut reader = Reader::new(input.len());
    let mut planes = Planes::<4>::new();
    let read = input.components().min(4);
    reader.add(input, 0..read);
    for items in super::mesh::runs(0..input.len(), BLOCK) {
        reader.prefetch(items.start + 4 * BLOCK..items.end + 4 * BLOCK);
        planes.values.0[read..].fill([0.0; BLOCK]);
        reader.read(tier, items.clone(), &mut planes);
        encoder.write(tier, items, &mut planes);
    }
}

/// A stream to write blocks of vectors to, in any encoding.
pub(super) struct Encoder<'a> {
    writer: Writer<'a>,
    encoding: Encoding,
    is_unsigned: bool,
}

impl<'a> Encoder<'a> {
    /// `components` is how many a plain stream gets.
    pub(super) fn new(
        stream: StreamMut<'a>,
        name: &str,
        len: usize,
        components: usize,
        encoding: Encoding,
    ) -> Result<Self> {
        let format = stream.format();
        let held = stream.components();
        let (stream, written) = match encoding {
            Encoding::Plain => (stream, components),
            Encoding::Octahedral => {
                let holds_fractions = format.is_float() || format.is_normalized();
                ensure!(
                    holds_fractions,
                    Argument,
                    "{name} is {format:?}; an octahedral one needs floats or normalized integers"
                );
                (stream, held.clamp(2, 3))
            }
            Encoding::Snorm1010102 | Encoding::Unorm1010102 => {
                let is_word = matches!(format, Format::U32 | Format::I32) && held == 1;
                ensure!(is_word, Argument, "{name} has {held} components of {format:?}; a 10-10-10-2 one is one U32");
                // Floats are moved as they are, whatever their bits.
                (stream.with_format(Format::F32)?, 1)
            }
        };
        check_output(&stream, name, len, written)?;
        let mut writer = Writer::new(len);
        writer.add(stream, 0..written);
        Ok(Self { writer, encoding, is_unsigned: matches!(format, Format::Unorm8 | Format::Unorm16) })
    }

    /// Writes up to a block of items, and spoils `planes`.
    pub(super) fn write(&self, tier: Tier, items: Range<usize>, planes: &mut Planes<4>) {
        match self.encoding {
            Encoding::Plain => {}
            Encoding::Octahedral => fold(&mut planes.values.0, self.is_unsigned),
            packed => pack(&mut planes.values.0, packed == Encoding::Unorm1010102),
        }
        self.writer.write(tier, items, planes);
    }
}

/// A vector with no direction comes out as +z.
fn fold([xs, ys, zs, ws]: &mut [Plane; 4], is_unsigned: bool) {
    let (scale, offset) = if is_unsigned { (0.5, 0.5) } else { (1.0, 0.0) };
    for at in 0..BLOCK {
        let length = xs[at].abs() + ys[at].abs() + zs[at].abs();
        let has_direction = length > 0.0 && length < f32::INFINITY;
        let [x, y, z] = if has_direction { [xs[at] / length, ys[at] / length, zs[at]] } else { [0.0; 3] };
        let outward = |own: f32, other: f32| if own < 0.0 { other.abs() - 1.0 } else { 1.0 - other.abs() };
        let [u, v] = if z < 0.0 { [outward(x, y), outward(y, x)] } else { [x, y] };
        [xs[at], ys[at], zs[at]] = [u * scale + offset, v * scale + offset, ws[at] * scale + offset];
    }
}

fn pack([xs, ys, zs, ws]: &mut [Plane; 4], is_unsigned: bool) {
    let field = |value: f32, bits: u32| {
        let value = if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) };
        let mask = (1u32 << bits) - 1;
        let steps = if is_unsigned { (value * 0.5 + 0.5) * mask as f32 } else { value * (mask / 2) as f32 };
        (steps + 0.5f32.copysign(steps)) as i32 as u32 & mask
    };
    for at in 0..BLOCK {
        xs[at] = f32::from_bits(
            field(xs[at], 10) | field(ys[at], 10) << 10 | field(zs[at], 10) << 20 | field(ws[at], 2) << 30,
        );
    }
}
