//! Trees that answer for any pose.

use crate::ffi::kernel::{create_with_allocator, meshlane_deformer_options, meshlane_mesh};
use crate::ffi::pointer::read_options;
use crate::ffi::{guard, meshlane_bvh, meshlane_context, meshlane_status};
use crate::kernel::Bvh;

/// Builds a tree that a world can ask in any pose, with nothing skinned or refitted beforehand. The answers are those
/// of the deformer followed by a new tree. Alone, or with no pose, it answers for the mesh at rest. It cannot be refitted.
///
/// Of `skin` it reads the joints, the weights, `skinning` and the morph targets' positions: at most 65,535 joints and
/// as many targets. Its memory is from the context's allocator, and it keeps no pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_create_skinned(
    context: *mut meshlane_context,
    rest: *const meshlane_mesh,
    skin: *const meshlane_deformer_options,
    bvh: *mut *mut meshlane_bvh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_create_skinned", |context| {
            create_with_allocator(context, bvh, "bvh", |context, allocator| {
                let rest = meshlane_mesh::view(rest)?;
                let (options, mut targets) = read_options(skin)?.motion(rest.vertex_count())?;
                Ok(meshlane_bvh { bvh: Bvh::with_targets(context, &rest, &options, &mut targets)?, allocator })
            })
        })
    }
}
