//! Welding, and applying its remap.

use std::ffi::c_void;

use crate::Result;
use crate::buffer::check_size;
use crate::error::error;
use crate::ffi::pointer::{borrow, borrow_mut, read_options, slice, slice_mut};
use crate::ffi::stream::index_slice;
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::{self, WeldOptions, WeldRule};

/// Floats agree when `trunc(value / tolerance + 0.5)` is the same, as in three.js; with a tolerance of 0, when equal.
pub const MESHLANE_WELD_GRID: u32 = 0;
/// Vertices agree when each stream's items are no further apart than its tolerance. A vertex joins the earliest kept
/// vertex within reach, so chains do not creep. The first stream should be the position.
pub const MESHLANE_WELD_DISTANCE: u32 = 1;

/// In a remap, a vertex that the index does not use.
pub const MESHLANE_UNUSED: u32 = 0xffff_ffff;

/// Which vertices a weld joins. By default, those that are equal.
#[repr(C)]
pub struct meshlane_weld_options {
    pub struct_size: u32,
    /// A `MESHLANE_WELD_` value. The grid by default.
    pub rule: u32,
    /// For every stream, in that stream's own unit. 0 by default.
    pub tolerance: f64,
    /// NULL, or a tolerance for each stream in place of the common one.
    pub stream_tolerances: *const f64,
    /// With an index, vertices are numbered by first use, and unused ones get `MESHLANE_UNUSED`.
    pub indices: *const c_void,
    /// The number of indices. 0 by default.
    pub index_count: usize,
    /// 2 or 4 bytes; 0 has no index.
    pub index_size: u32,
}

/// Writes each vertex's number after the weld to `remap`, in order of first appearance, and how many vertices are left
/// to `unique_count`. By default values must be equal: -0 joins 0, and a NaN joins only a NaN. Integers are always
/// compared exactly.
///
/// `remap` needs room for `vertex_count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_weld(
    context: *mut meshlane_context,
    streams: *const meshlane_stream,
    stream_count: usize,
    vertex_count: usize,
    options: *const meshlane_weld_options,
    remap: *mut u32,
    unique_count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_weld", |context| {
            check_size(vertex_count, 1).map_err(|error| error.within("vertex_count"))?;
            let raw = read_options(options)?;
            let unique_count = borrow_mut(unique_count, "unique_count")?;
            let mut options = match raw.rule {
                MESHLANE_WELD_GRID => WeldOptions::default().rule(WeldRule::Grid).tolerance(raw.tolerance),
                MESHLANE_WELD_DISTANCE => WeldOptions::default().rule(WeldRule::Distance).tolerance(raw.tolerance),
                other => return Err(error!(Argument, "options.rule is {other}, which is no MESHLANE_WELD_ value")),
            };
            if !raw.stream_tolerances.is_null() {
                options =
                    options.stream_tolerances(slice(raw.stream_tolerances, stream_count, "options.stream_tolerances")?);
            }
            if let Some(indices) = index_slice(raw.indices, raw.index_size, raw.index_count)? {
                options = options.indices(indices);
            }
            let streams = slice(streams, stream_count, "streams")?.iter().enumerate();
            let mut streams =
                streams.map(|(number, stream)| stream.required(format_args!("streams[{number}]"), vertex_count, 1));
            *unique_count = kernel::weld_of(context, &mut streams, &options, slice_mut(remap, vertex_count, "remap")?)?;
            Ok(())
        })
    }
}

/// Copies each of `input`'s `vertex_count` items to its number in `output`, which needs room for `unique_count`.
/// Of vertices that share a number, the first is kept. `output` may be `input`, or overlap it in any way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_remap_stream(
    context: *mut meshlane_context,
    remap: *const u32,
    vertex_count: usize,
    unique_count: usize,
    input: *const meshlane_stream,
    output: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_remap_stream", |context| {
            let input = borrow(input, "input")?.required("input", vertex_count, 1)?;
            let output = meshlane_stream_mut::required(output, "output", unique_count, input.components())?;
            kernel::remap_stream(context, slice(remap, vertex_count, "remap")?, input, output)
        })
    }
}

/// Writes `remap[index]` for each of `index_count` indices. With an `index_size` of 0 it writes the `vertex_count`
/// numbers of `remap` itself, which index a mesh that had no index.
///
/// `output` holds indices of `output_index_size` bytes, 2 or 4. It may be `indices` or `remap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_remap_indices(
    context: *mut meshlane_context,
    remap: *const u32,
    vertex_count: usize,
    indices: *const c_void,
    index_size: u32,
    index_count: usize,
    output: *mut c_void,
    output_index_size: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_remap_indices", |context| {
            let indices = index_slice(indices, index_size, index_count)?;
            let largest = largest_index(output_index_size, "output_index_size")?;
            let numbers = kernel::remapped_indices(context, slice(remap, vertex_count, "remap")?, indices, largest)?;
            write_indices(numbers, output, output_index_size, "output")
        })
    }
}

/// The largest index that `size` bytes hold.
pub(in crate::ffi) fn largest_index(size: u32, name: &str) -> Result<u32> {
    match size {
        2 => Ok(u16::MAX.into()),
        4 => Ok(MESHLANE_UNUSED - 1),
        _ => Err(error!(Argument, "{name} is {size}; it must be 2 or 4 bytes")),
    }
}

/// Writes indices that fit in `size` bytes, 2 or 4, at any alignment.
///
/// # Safety
/// `output` must be NULL or have room for them. If it is the input too, nothing may still borrow that.
pub(in crate::ffi) unsafe fn write_indices(indices: &[u32], output: *mut c_void, size: u32, name: &str) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        if size == 2 {
            let output = slice_mut::<[u8; 2]>(output.cast(), indices.len(), name)?;
            output.iter_mut().zip(indices).for_each(|(slot, &index)| *slot = (index as u16).to_ne_bytes());
        } else {
            slice_mut::<[u8; 4]>(output.cast(), indices.len(), name)?.copy_from_slice(bytemuck::cast_slice(indices));
        }
    }
    Ok(())
}
