//! Carrying attributes to a decal.

use super::{meshlane_deformer_options, meshlane_mesh};
use crate::Result;
use crate::ffi::pointer::{borrow, read_sized};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::SurfacePoints;

/// Points on a mesh, as a decal or a batch of rays gives them.
#[repr(C)]
pub struct meshlane_surface_points {
    pub struct_size: u32,
    /// The number of points.
    pub count: usize,
    /// One component: the number of each point's triangle, or `MESHLANE_UNUSED` for a ray that missed.
    pub triangle: meshlane_stream,
    /// Three components: the weights of that triangle's corners.
    pub barycentric: meshlane_stream,
}

impl meshlane_surface_points {
    unsafe fn view<'a>(points: *const Self) -> Result<(SurfacePoints<'a>, usize)> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let Self { count, triangle, barycentric, .. } = read_sized(points, "points")?;
            let triangle = triangle.required("points.triangle", count, 1)?;
            Ok((SurfacePoints::new(triangle, barycentric.required("points.barycentric", count, 3)?), count))
        }
    }
}

/// Writes any attribute of a mesh's vertices at each point, blended from the corners of its triangle; zero for a miss.
/// Plain integers are labels, so a point takes those of its nearest corner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_carry_attribute(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    points: *const meshlane_surface_points,
    input: *const meshlane_stream,
    output: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_carry_attribute", |_| {
            let mesh = meshlane_mesh::view(mesh)?;
            let (points, count) = meshlane_surface_points::view(points)?;
            let input = borrow(input, "input")?.required("input", mesh.vertex_count(), 1)?;
            points.carry(&mesh, input, meshlane_stream_mut::required(output, "output", count, input.components())?)
        })
    }
}

/// Writes each point's joints and weights, heaviest first, so that a decal can have a deformer of its own.
///
/// The influences of a triangle's corners, from `skin`, are taken in proportion and merged by joint. Where there are
/// more than the outputs have components, the heaviest are kept. The weights add up to 1, or are zeros for a miss.
///
/// A vertex of the mesh then moves exactly as the mesh does. A point within a triangle strays from it as far as the
/// triangle's corners turn apart, so cut a character's decal with `whole_triangles`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_carry_skin(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    points: *const meshlane_surface_points,
    skin: *const meshlane_deformer_options,
    joints: *const meshlane_stream_mut,
    weights: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_carry_skin", |_| {
            let mesh = meshlane_mesh::view(mesh)?;
            let (points, count) = meshlane_surface_points::view(points)?;
            let skin = read_sized(skin, "skin")?.skin(mesh.vertex_count())?;
            let joints = meshlane_stream_mut::required(joints, "joints", count, 1)?;
            let weights = meshlane_stream_mut::required(weights, "weights", count, joints.components())?;
            points.carry_skin(&mesh, &skin, joints, weights)
        })
    }
}
