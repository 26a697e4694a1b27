//! Applying a weld's remap to streams and indices.

use super::UNUSED;
use crate::buffer::{Format, IndexSlice, Stream, StreamMut};
use crate::error::{ensure, error};
use crate::kernel::mesh::{check_indices, runs};
use crate::{Context, Result};

/// Copies each vertex of `input` to its number in `output`. Of vertices that share a number, the first is kept.
///
/// Bits are copied when the formats agree, and values are converted when they do not.
pub fn remap_stream(context: &mut Context, remap: &[u32], input: Stream<'_>, mut output: StreamMut<'_>) -> Result<()> {
    ensure!(input.len() == remap.len(), Mismatch, "input has {} items, but remap has {}", input.len(), remap.len());
    let (from, to) = (input.components(), output.components());
    ensure!(from == to || remap.is_empty(), Mismatch, "input has {from} components, but output has {to}");
    let sources = context.workspace().scratch.take::<u32>(output.len().min(remap.len()))?;
    sources.fill(UNUSED);
    for (vertex, &number) in remap.iter().enumerate().rev().filter(|&(_, &number)| number != UNUSED) {
        let room = sources.len();
        let too_far =
            || error!(IndexRange, "remap[{vertex}] is {number}, but there are only {room} vertices after the weld");
        *sources.get_mut(number as usize).ok_or_else(too_far)? = vertex as u32;
    }
    // In blocks, the items stay in cache from one component to the next.
    for block in runs(0..sources.len(), 256) {
        output.copy_pairs(input, block.filter(|&to| sources[to] != UNUSED).map(|to| (sources[to] as usize, to)));
    }
    Ok(())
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
    numbers.iter().enumerate().for_each(|(slot, &number)| output.set_bits(slot, 0, number));
    Ok(())
}
