//! Ray casts.

use super::meshlane_bvh;
use crate::Result;
use crate::ffi::choice::choice;
use crate::ffi::context::guard_in_line;
use crate::ffi::pointer::{borrow, read_sized, write_sized};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::{HitRecord, RayHits, RayOptions, Rays};
use crate::math::{Ray, Side};

/// Both sides for a ray, and the front for a material.
pub const MESHLANE_SIDE_DEFAULT: u32 = 0;
/// The faces that wind clockwise as the ray or the camera sees them.
pub const MESHLANE_SIDE_BACK: u32 = 1;
/// All faces.
pub const MESHLANE_SIDE_BOTH: u32 = 2;
/// The faces that wind counter-clockwise.
pub const MESHLANE_SIDE_FRONT: u32 = 3;

/// A material's side.
pub(in crate::ffi) fn side_from(side: u32, name: &str) -> Result<Side> {
    choice(&[Side::Front, Side::Back, Side::Both, Side::Front], side, name, "SIDE")
}

#[inline]
pub(in crate::ffi) fn ray_side_from(side: u32, name: &str) -> Result<Side> {
    choice(&[Side::Both, Side::Back, Side::Both, Side::Front], side, name, "SIDE")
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
    /// A `MESHLANE_SIDE_` value: the faces that count. Default: both sides.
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
    /// The point, in metres.
    pub position: [f32; 3],
    /// The face's unit normal, turned toward the ray's origin.
    pub normal: [f32; 3],
}

impl meshlane_bvh_hit {
    /// # Safety
    /// `hit` must be a whole struct that nothing else uses during `'a`.
    unsafe fn record<'a>(hit: *mut Self) -> &'a mut HitRecord {
        const { assert!(size_of::<Self>() == size_of::<u32>() + size_of::<HitRecord>()) };
        // SAFETY: the record has the same fields as the rest of the struct.
        unsafe { &mut *(&raw mut (*hit).found).cast() }
    }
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
        guard_in_line(
            context,
            "meshlane_bvh_raycast",
            #[inline(always)]
            |context| {
                let ray = read_sized(ray, "ray")?;
                let bvh = &borrow(bvh, "bvh")?.bvh;
                let options = RayOptions::default()
                    .side(ray_side_from(ray.side, "ray.side")?)
                    .min_distance(ray.min_distance)
                    .max_distance(if ray.max_distance == 0.0 { f32::INFINITY } else { ray.max_distance })
                    .any_hit(ray.any_hit != 0);
                let ray = Ray::new(ray.origin.into(), ray.direction.into());
                // A copy of the hit would have to wait for its last number.
                if *borrow(hit.cast::<u32>(), "hit")? as usize == size_of::<meshlane_bvh_hit>() {
                    return bvh.raycast_on(context.tier(), &ray, &options, meshlane_bvh_hit::record(hit));
                }
                let mut whole = meshlane_bvh_hit::default();
                bvh.raycast_on(context.tier(), &ray, &options, meshlane_bvh_hit::record(&raw mut whole))?;
                write_sized(hit, &whole, "hit")
            },
        )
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
    /// One component; absent is no limit. Further hits are ignored, so an item of 0 reaches only the origin.
    pub max_distance: meshlane_stream,
    /// A `MESHLANE_SIDE_` value: the faces that count. Default: both sides.
    pub side: u32,
    /// Not 0: any triangle in reach will do, as for a shadow or a line of sight.
    pub any_hit: u32,
    /// One component; absent is 0. Nearer hits are ignored, so that a ray can leave a surface.
    pub min_distance: meshlane_stream,
    /// Only instances that share a bit with it are met. A tree alone is on the first layer. Default: 0, every layer.
    pub layers: u32,
    /// One component, best `MESHLANE_FORMAT_U32`: an instance to pass through, such as the shooter, or
    /// `MESHLANE_UNUSED`. A tree alone is instance 0. It may be absent.
    pub ignore: meshlane_stream,
}

impl meshlane_rays {
    /// # Safety
    /// `rays` must be NULL or valid, and what it describes must stay readable during `'a`.
    pub(in crate::ffi) unsafe fn read<'a>(rays: *const Self) -> Result<(Rays<'a>, RayOptions)> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let raw = read_sized(rays, "rays")?;
            let mut rays = Rays::new(
                raw.origin.required("rays.origin", raw.count, 3)?,
                raw.direction.required("rays.direction", raw.count, 3)?,
            );
            rays.min_distance = raw.min_distance.optional("rays.min_distance", raw.count)?;
            rays.max_distance = raw.max_distance.optional("rays.max_distance", raw.count)?;
            rays.ignore = raw.ignore.optional("rays.ignore", raw.count)?;
            let options = RayOptions::default().side(ray_side_from(raw.side, "rays.side")?);
            Ok((rays, options.any_hit(raw.any_hit != 0).layers(raw.layers)))
        }
    }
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
    /// One component, as `triangle`: the instance of a world. A tree alone is instance 0.
    pub instance: meshlane_stream_mut,
    /// Three components: the point, in the rays' space; 0 for a miss.
    pub position: meshlane_stream_mut,
    /// Three components: the face's unit normal in that space, turned toward the ray's origin; 0 for a miss.
    pub normal: meshlane_stream_mut,
}

impl meshlane_ray_hits {
    /// # Safety
    /// `hits` must be NULL or valid, and `count` items of its streams must stay writable during `'a`.
    pub(in crate::ffi) unsafe fn read<'a>(hits: *const Self, count: usize) -> Result<RayHits<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let raw = read_sized(hits, "hits")?;
            Ok(RayHits {
                triangle: raw.triangle.optional("hits.triangle", count)?,
                distance: raw.distance.optional("hits.distance", count)?,
                barycentric: raw.barycentric.optional("hits.barycentric", count)?,
                instance: raw.instance.optional("hits.instance", count)?,
                position: raw.position.optional("hits.position", count)?,
                normal: raw.normal.optional("hits.normal", count)?,
            })
        }
    }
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
            let (rays, options) = meshlane_rays::read(rays)?;
            let hits = meshlane_ray_hits::read(hits, rays.len())?;
            borrow(bvh, "bvh")?.bvh.raycast_batch(context, &rays, &options, hits)
        })
    }
}
