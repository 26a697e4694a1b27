//! Applying a weld's remap to streams and indices.

use super::UNUSED;
use crate::buffer::{Element, Format, IndexSlice, Layout, Stream, StreamMut};
use crate::context::Scratch;
use crate::error::{ensure, error};
use crate::kernel::mesh::{check_indices, runs};
use crate::{Context, Result};

/// Copies each vertex of `input` to its number in `output`. Of vertices that share a number, the first is kept.
///
/// Bits are copied when the formats agree, and values are converted when they do not.
pub fn remap_stream(context: &mut Context, remap: &[u32], input: Stream<'_>, mut output: StreamMut<'_>) -> Result<()> {
    ensure!(input.len() == remap.len(), Mismatch, "input has {} items, but remap has {}", input.len(), remap.len());
    let from = input.components();
    let to = output.components();
    ensure!(from == to || remap.is_empty(), Mismatch, "input has {from} components, but output has {to}");
    let mut scratch = context.workspace().scratch;
    let sources = scratch.take::<u32>(output.len().min(remap.len()))?;
    sources.fill(UNUSED);
    for (vertex, &number) in remap.iter().enumerate().rev().filter(|&(_, &number)| number != UNUSED) {
        let room = sources.len();
        let too_far =
            || error!(IndexRange, "remap[{vertex}] is {number}, but there are only {room} vertices after the weld");
        *sources.get_mut(number as usize).ok_or_else(too_far)? = vertex as u32;
    }
    // Only C can pass the same memory twice.
    let is_in_place = may_overlap(input.layout(), output.layout());
    let input = if is_in_place { copy_of(&mut scratch, input)? } else { input };
    // In blocks, the items stay in cache from one component to the next.
    for block in runs(0..sources.len(), 256) {
        output.copy_pairs(input, block.filter(|&to| sources[to] != UNUSED).map(|to| (sources[to] as usize, to)));
    }
    Ok(())
}

/// Whether the bytes from the first item of one stream to its last meet those of the other.
fn may_overlap(one: &Layout, other: &Layout) -> bool {
    let extent = |layout: &Layout| {
        let firsts = (0..layout.components).map(|component| layout.address(0, component).addr());
        let (low, high) = firsts.fold((usize::MAX, 0), |(low, high), first| (low.min(first), high.max(first)));
        (low, high.saturating_add((layout.len - 1) * layout.stride + layout.format.size()))
    };
    one.len > 0 && other.len > 0 && extent(one).0 < extent(other).1 && extent(other).0 < extent(one).1
}

fn copy_of<'a>(scratch: &mut Scratch<'a>, input: Stream<'_>) -> Result<Stream<'a>> {
    fn copy<'a, T: Element>(scratch: &mut Scratch<'a>, input: Stream<'_>) -> Result<Stream<'a>> {
        let components = input.components();
        let format = input.format();
        let values = scratch.take::<T>(input.len().saturating_mul(components))?;
        StreamMut::packed(values, components)?.with_format(format)?.copy_from(input)?;
        Stream::packed(values, components)?.with_format(format)
    }
    match input.format().size() {
        1 => copy::<u8>(scratch, input),
        2 => copy::<u16>(scratch, input),
        _ => copy::<u32>(scratch, input),
    }
}

/// Writes `remap[index]` for each index, or `remap` itself for a mesh that had none.
///
/// `output` is a stream of one component of [`Format::U16`] or [`Format::U32`].
pub fn remap_indices(
    context: &mut Context,
    remap: &[u32],
    indices: Option<IndexSlice<'_>>,
    mut output: StreamMut<'_>,
) -> Result<()> {
    let count = indices.map_or(remap.len(), IndexSlice::len);
    let largest = match (output.format(), output.components()) {
        (Format::U16, 1) => u16::MAX.into(),
        (Format::U32, 1) => UNUSED - 1,
        _ if count == 0 => return Ok(()),
        (format, components) => {
            return Err(error!(
                Argument,
                "output has {components} components of {format:?}; indices are one U16 or U32"
            ));
        }
    };
    ensure!(output.len() >= count, Capacity, "output has room for {} indices; it needs {count}", output.len());
    let numbers = remapped_indices(context, remap, indices, largest)?;
    numbers.iter().enumerate().for_each(|(slot, &number)| output.set_bits(slot, 0, number));
    Ok(())
}

/// The new indices, in scratch, so that they can replace the old ones once those are no longer borrowed.
pub(crate) fn remapped_indices<'a>(
    context: &'a mut Context,
    remap: &[u32],
    indices: Option<IndexSlice<'_>>,
    largest: u32,
) -> Result<&'a [u32]> {
    let count = indices.map_or(remap.len(), IndexSlice::len);
    if let Some(indices) = indices {
        check_indices(context.tier(), indices, remap.len())?;
    }
    let numbers = context.workspace().scratch.take::<u32>(count)?;
    for (slot, number) in numbers.iter_mut().enumerate() {
        let vertex = indices.map_or(slot, |indices| indices.at(slot) as usize);
        *number = remap[vertex];
        ensure!(*number != UNUSED, IndexRange, "indices[{slot}] is {vertex}, which the weld left unused");
        ensure!(*number <= largest, IndexRange, "remap[{vertex}] is {number}, which does not fit in a 16-bit index");
    }
    Ok(numbers)
}
