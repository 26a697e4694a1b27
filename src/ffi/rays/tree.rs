//! The bounding volume hierarchy, and ray casts through it.

use crate::Result;
use crate::context::Allocator;
use crate::ffi::choice::choice;
use crate::ffi::kernel::{create_with_allocator, destroy_with_allocator, meshlane_mesh};
use crate::ffi::pointer::{borrow, borrow_mut, read_sized, write_sized};
use crate::ffi::{guard, meshlane_context, meshlane_status};
use crate::kernel::Bvh;
use crate::math::{Ray, Side};

/// The faces that wind counter-clockwise.
pub const MESHLANE_SIDE_FRONT: u32 = 0;
pub const MESHLANE_SIDE_BACK: u32 = 1;
pub const MESHLANE_SIDE_BOTH: u32 = 2;

pub(in crate::ffi) fn side_from(side: u32, name: &str) -> Result<Side> {
    choice(&[Side::Front, Side::Back, Side::Both], side, name, "SIDE")
}

/// A tree of boxes over a mesh's triangles, which makes decals and ray casts cost what they touch.
/// Any number of threads can query one at once, each with its own context.
pub struct meshlane_bvh {
    pub(crate) bvh: Bvh,
    allocator: Allocator,
}

/// A ray in the mesh's own space. Distances count in lengths of `direction`.
#[repr(C)]
pub struct meshlane_bvh_ray {
    pub struct_size: u32,
    pub origin: [f32; 3],
    pub direction: [f32; 3],
    /// 0 is no limit.
    pub max_distance: f32,
    /// A `MESHLANE_SIDE_` value: the faces that count.
    pub side: u32,
}

#[repr(C)]
#[derive(Default)]
pub struct meshlane_bvh_hit {
    pub struct_size: u32,
    /// 1 if the ray met a triangle. Otherwise this and the rest are 0.
    pub found: u32,
    pub triangle: u32,
    pub distance: f32,
    /// The weights of the triangle's corners at the point.
    pub barycentric: [f32; 3],
}

/// Builds a tree, in memory from the context's allocator. It keeps no pointer to the mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_create(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    bvh: *mut *mut meshlane_bvh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_create", |context| {
            create_with_allocator(context, bvh, "bvh", |context, allocator| {
                Ok(meshlane_bvh { bvh: Bvh::new(context, &meshlane_mesh::view(mesh)?)?, allocator })
            })
        })
    }
}

/// Frees a tree. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_destroy(bvh: *mut meshlane_bvh) {
    // SAFETY: the caller gives it up.
    unsafe { destroy_with_allocator(bvh, |bvh| bvh.allocator) }
}

/// Fits the tree to the same triangles in new positions. After a failure it is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_refit(
    context: *mut meshlane_context,
    bvh: *mut meshlane_bvh,
    mesh: *const meshlane_mesh,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_refit", |context| {
            borrow_mut(bvh, "bvh")?.bvh.refit(context, &meshlane_mesh::view(mesh)?)
        })
    }
}

/// Finds the nearest triangle that a ray meets; of equally near ones, the first. A miss is no error.
///
/// Set `hit->struct_size` before the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_raycast(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    mesh: *const meshlane_mesh,
    ray: *const meshlane_bvh_ray,
    hit: *mut meshlane_bvh_hit,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_raycast", |_| {
            let meshlane_bvh_ray { origin, direction, max_distance, side, .. } = read_sized(ray, "ray")?;
            let (ray, reach) = (
                Ray::new(origin.into(), direction.into()),
                if max_distance == 0.0 { f32::INFINITY } else { max_distance },
            );
            let nearest = borrow(bvh, "bvh")?.bvh.raycast(
                &meshlane_mesh::view(mesh)?,
                &ray,
                side_from(side, "ray.side")?,
                reach,
            )?;
            let result = nearest.map(|hit| meshlane_bvh_hit {
                struct_size: 0,
                found: 1,
                triangle: hit.triangle as u32,
                distance: hit.distance,
                barycentric: hit.barycentric.into(),
            });
            write_sized(hit, &result.unwrap_or_default(), "hit")
        })
    }
}
