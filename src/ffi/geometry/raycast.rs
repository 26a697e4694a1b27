//! Picking what a geometry draws.

use glam::Mat4;

use super::handle::meshlane_geometry;
use super::hull::vector;
use crate::Result;
use crate::error::ensure;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::{borrow, borrow_mut, read_options, slice, write_sized};
use crate::ffi::rays::{ray_side_from, side_from};
use crate::ffi::status::meshlane_status;
use crate::geometry::{RaycastHit, RaycastTarget, Raycaster};
use crate::math::Ray;
use crate::units::meters;

/// How the geometry is drawn, and which hits count.
#[repr(C)]
pub struct meshlane_raycast_options {
    pub struct_size: u32,
    /// A `MESHLANE_SIDE_` value: the faces that count, for a mesh with one material. Default: both sides.
    pub side: u32,
    /// 16 numbers, from the geometry's space to the ray's; NULL is identity.
    pub matrix: *const f32,
    /// The weight of each morph target. Targets past the count have no weight.
    pub morph_weights: *const f32,
    /// The number of morph weights. 0 by default.
    pub morph_weight_count: usize,
    /// For a mesh with a list of materials, the side of each. Only groups that name one of them are then tested.
    pub material_sides: *const u32,
    /// The number of materials' sides. 0 by default.
    pub material_count: usize,
    /// Nearer hits are ignored.
    pub min_distance: f32,
    /// Farther hits are ignored. 0 is no limit.
    pub max_distance: f32,
    /// How near the ray must pass to a segment or a point. 1 by default.
    pub threshold: f64,
}

/// Where a ray meets a triangle, or passes a segment or a point.
#[repr(C)]
pub struct meshlane_raycast_hit {
    pub struct_size: u32,
    /// From the ray's origin.
    pub distance: f32,
    /// The number of the triangle, segment or point.
    pub primitive: usize,
    /// 0 if the geometry is not instanced.
    pub instance: usize,
    /// In the ray's space.
    pub point: [f32; 3],
    /// The unit normal of a triangle's front, in the ray's space; zero for a segment or a point.
    pub face_normal: [f32; 3],
    /// The primitive's vertices. A segment or a point repeats its last one.
    pub vertices: [u32; 3],
    /// The weights of those vertices at the point.
    pub barycentric: [f32; 3],
    /// Zero if the geometry has none.
    pub uv: [f32; 2],
    /// The group's material; 0 without `material_sides`.
    pub material: u32,
    /// 1 if the geometry has texture coordinates.
    pub has_uv: u32,
}

impl From<&RaycastHit> for meshlane_raycast_hit {
    fn from(hit: &RaycastHit) -> Self {
        Self {
            struct_size: 0,
            distance: hit.distance.value(),
            primitive: hit.primitive,
            instance: hit.instance,
            point: hit.point.into(),
            face_normal: hit.face_normal.into(),
            vertices: hit.vertices,
            barycentric: hit.barycentric.into(),
            uv: hit.uv.unwrap_or_default().into(),
            material: hit.material.unwrap_or_default().0,
            has_uv: hit.uv.is_some().into(),
        }
    }
}

/// Casts a ray at what a geometry draws: morphed, by group, and each instance. Each vector is three floats.
///
/// Writes the nearest `capacity` hits in order, and the number of all hits to `hit_count`; more hits than room is no
/// error. Set `hits[0].struct_size`, which is also the array's stride.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_raycast(
    context: *mut meshlane_context,
    geometry: *const meshlane_geometry,
    origin: *const f32,
    direction: *const f32,
    options: *const meshlane_raycast_options,
    hits: *mut meshlane_raycast_hit,
    capacity: usize,
    hit_count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_geometry::reading(context, "meshlane_geometry_raycast", geometry, |context, geometry| {
            let options = read_options(options)?;
            let hit_count = borrow_mut(hit_count, "hit_count")?;
            let mut caster = Raycaster::new(Ray::new(vector(origin, "origin")?, vector(direction, "direction")?));
            caster.near = meters(options.min_distance);
            if options.max_distance != 0.0 {
                caster.far = meters(options.max_distance);
            }
            if options.threshold != 0.0 {
                caster.threshold = meters(options.threshold as f32);
            }
            let sides = slice(options.material_sides, options.material_count, "options.material_sides")?.iter();
            let sides =
                sides.map(|&side| side_from(side, "one of options.material_sides")).collect::<Result<Vec<_>>>()?;
            let mut target = RaycastTarget::new(geometry)
                .side(ray_side_from(options.side, "options.side")?)
                .morph_weights(slice(options.morph_weights, options.morph_weight_count, "options.morph_weights")?);
            target.material_sides = (!sides.is_empty()).then_some(&sides[..]);
            if !options.matrix.is_null() {
                target.matrix = Mat4::from_cols_array(borrow(options.matrix.cast(), "options.matrix")?);
            }
            let found = caster.hits(context, &target)?;
            write_hits(&found, hits, capacity)?;
            *hit_count = found.len();
            Ok(())
        })
    }
}

unsafe fn write_hits(found: &[RaycastHit], hits: *mut meshlane_raycast_hit, capacity: usize) -> Result<()> {
    if capacity == 0 {
        return Ok(());
    }
    // SAFETY: the caller vouches for `capacity` structs of the first one's size, which is checked first.
    unsafe {
        let size = *borrow(hits.cast::<u32>(), "hits")?;
        let plausible = size > 0 && (size as usize).is_multiple_of(align_of::<meshlane_raycast_hit>());
        ensure!(plausible, Argument, "hits[0].struct_size is {size}; set it to sizeof the struct");
        for (number, hit) in found.iter().take(capacity).enumerate() {
            let place = hits.byte_add(number * size as usize);
            place.cast::<u32>().write(size);
            write_sized(place, &hit.into(), "hits[0]")?;
        }
    }
    Ok(())
}
