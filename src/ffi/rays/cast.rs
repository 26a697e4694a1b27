//! Ray casts.

use super::meshlane_bvh;
use crate::Result;
use crate::ffi::choice::choice;
use crate::ffi::pointer::{borrow, read_sized, write_sized};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::{RayHits, RayOptions, Rays};
use crate::math::{Ray, Side};

/// The faces that wind counter-clockwise as the ray sees them.
pub const MESHLANE_SIDE_FRONT: u32 = 0;
/// The faces that wind clockwise.
pub const MESHLANE_SIDE_BACK: u32 = 1;
/// All faces.
pub const MESHLANE_SIDE_BOTH: u32 = 2;

pub(in crate::ffi) fn side_from(side: u32, name: &str) -> Result<Side> {
    choice(&[Side::Front, Side::Back, Side::Both], side, name, "SIDE")
}

/// A ray. Distances count in lengths of `direction`, so they are metres if it is a unit vector.
#[repr(C)]
pub struct meshlane_bvh_ray {
    pub struct_size: u32,
    /// Where it starts, in metres.
    pub origin: [f32; 3],
    /// Any length but zero.
    pub direction: [f32; 3],
    /// Further hits are ignored. Default: 0, which is no limit.
    pub max_distance: f32,
    /// A `MESHLANE_SIDE_` value: the faces that count. Default: the front.
    pub side: u32,
    /// Nearer hits are ignored, so that a ray can leave a surface. Default: 0.
    pub min_distance: f32,
    /// Not 0: any triangle in reach will do, as for a shadow or a line of sight.
    pub any_hit: u32,
}

/// Where a ray meets a mesh.
#[repr(C)]
#[derive(Default)]
pub struct meshlane_bvh_hit {
    pub struct_size: u32,
    /// 1 if the ray met a triangle. Otherwise this and the rest are 0.
    pub found: u32,
    /// The triangle's number in the mesh.
    pub triangle: u32,
    /// In lengths of the ray's direction.
    pub distance: f32,
    /// The weights of the triangle's corners at the point.
    pub barycentric: [f32; 3],
}

/// Finds the nearest triangle that a ray meets; of equally near ones, the first. A miss is no error.
/// No ray slips through a closed mesh at an edge or a vertex.
///
/// The triangles are the tree's copy, as last built or refitted.
/// Set `hit->struct_size` before the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_raycast(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    ray: *const meshlane_bvh_ray,
    hit: *mut meshlane_bvh_hit,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_raycast", |context| {
            let (ray, bvh) = (read_sized(ray, "ray")?, &borrow(bvh, "bvh")?.bvh);
            let options = RayOptions::default()
                .side(side_from(ray.side, "ray.side")?)
                .min_distance(ray.min_distance)
                .max_distance(if ray.max_distance == 0.0 { f32::INFINITY } else { ray.max_distance })
                .any_hit(ray.any_hit != 0);
            let nearest =
                bvh.raycast_on(context.tier(), &Ray::new(ray.origin.into(), ray.direction.into()), &options)?;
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

/// A batch of rays. Distances count in lengths of each ray's direction.
#[repr(C)]
pub struct meshlane_rays {
    pub struct_size: u32,
    /// The number of rays.
    pub count: usize,
    /// Three components, in metres.
    pub origin: meshlane_stream,
    /// Three components, of any length.
    pub direction: meshlane_stream,
    /// One component; absent, or an item of 0, is no limit.
    pub max_distance: meshlane_stream,
    /// A `MESHLANE_SIDE_` value: the faces that count. Default: the front.
    pub side: u32,
    /// Not 0: any triangle in reach will do, as for a shadow or a line of sight.
    pub any_hit: u32,
    /// One component; absent is 0. Nearer hits are ignored, so that a ray can leave a surface.
    pub min_distance: meshlane_stream,
}

/// Where each ray's hit goes. An absent stream is not written.
#[repr(C)]
pub struct meshlane_ray_hits {
    pub struct_size: u32,
    /// One component, best `MESHLANE_FORMAT_U32`. A miss is `MESHLANE_UNUSED`, or as near to it as the format comes.
    pub triangle: meshlane_stream_mut,
    /// One component; 0 for a miss.
    pub distance: meshlane_stream_mut,
    /// Three components: the weights of the triangle's corners; 0 for a miss.
    pub barycentric: meshlane_stream_mut,
}

/// Casts each ray as `meshlane_bvh_raycast` does, through the job hook from 1,024 rays.
/// A ray that is not finite, has no direction or has a negative limit is a miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_bvh_raycast_batch(
    context: *mut meshlane_context,
    bvh: *const meshlane_bvh,
    rays: *const meshlane_rays,
    hits: *const meshlane_ray_hits,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_bvh_raycast_batch", |context| {
            let (raw, hits, bvh) = (read_sized(rays, "rays")?, read_sized(hits, "hits")?, &borrow(bvh, "bvh")?.bvh);
            let (count, options) = (raw.count, RayOptions::default().side(side_from(raw.side, "rays.side")?));
            let mut rays = Rays::new(
                raw.origin.required("rays.origin", count, 3)?,
                raw.direction.required("rays.direction", count, 3)?,
            );
            rays.min_distance = raw.min_distance.optional("rays.min_distance", count)?;
            rays.max_distance = raw.max_distance.optional("rays.max_distance", count)?;
            let hits = RayHits {
                triangle: hits.triangle.optional("hits.triangle", count)?,
                distance: hits.distance.optional("hits.distance", count)?,
                barycentric: hits.barycentric.optional("hits.barycentric", count)?,
            };
            bvh.raycast_batch(context, &rays, &options.any_hit(raw.any_hit != 0), hits)
        })
    }
}
