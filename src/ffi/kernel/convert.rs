//! Vertex formats.

use crate::Result;
use crate::ffi::choice::choice;
use crate::ffi::pointer::borrow;
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::{self, Encoding};

/// The components as they are.
pub const MESHLANE_ENCODING_PLAIN: u32 = 0;
/// A direction in two components, from -1 to 1, or in an unsigned format from 0 to 1. A third component, if there is
/// one, gets a tangent's handedness in the same way. To decode (u, v) from -1 to 1: z = 1 - |u| - |v|; where z < 0, move
/// u and v toward 0 by -z; then normalize (u, v, z).
pub const MESHLANE_ENCODING_OCTAHEDRAL: u32 = 1;
/// One `MESHLANE_FORMAT_U32`: x, y and z in 10 signed bits each from the lowest, and w in the top two. It is Vulkan's
/// A2B10G10R10_SNORM_PACK32, and OpenGL's INT_2_10_10_10_REV.
pub const MESHLANE_ENCODING_SNORM_10_10_10_2: u32 = 2;
/// The same with `value / 2 + 0.5` in unsigned bits. It is Direct3D's R10G10B10A2_UNORM.
pub const MESHLANE_ENCODING_UNORM_10_10_10_2: u32 = 3;

pub(super) fn encoding_from(encoding: u32, name: &str) -> Result<Encoding> {
    use Encoding::*;
    choice(&[Plain, Octahedral, Snorm1010102, Unorm1010102], encoding, name, "ENCODING")
}

/// Copies `count` items to another layout and format, in a `MESHLANE_ENCODING_`. Each value becomes the nearest that the
/// format holds, and within one format the bits stay. Components that `output` lacks are left out, and those that
/// `input` lacks are 0. The two streams may interleave, but not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_convert_stream(
    context: *mut meshlane_context,
    input: *const meshlane_stream,
    count: usize,
    encoding: u32,
    output: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_convert_stream", |context| {
            let input = borrow(input, "input")?.required("input", count, 1)?;
            let output = meshlane_stream_mut::required(output, "output", count, 1)?;
            kernel::convert_stream(context, input, encoding_from(encoding, "encoding")?, output)
        })
    }
}
