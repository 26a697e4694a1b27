//! Smooth, flat and creased normals.

use super::meshlane_mesh;
use crate::Result;
use crate::ffi::choice::choice;
use crate::ffi::pointer::read_options;
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream_mut};
use crate::kernel::{self, CreaseOptions, NormalOptions, NormalWeight};
use crate::units::{meters, radians};

/// `MESHLANE_WEIGHT_AREA_ANGLE`, except that smooth normals that join by index count faces by area, which is faster.
pub const MESHLANE_WEIGHT_DEFAULT: u32 = 0;
/// A face counts by its area, so large faces stay flat beside small bevels.
pub const MESHLANE_WEIGHT_AREA: u32 = 1;
/// A face counts by its angle at the corner, so a normal is the same however the surface is cut into triangles.
pub const MESHLANE_WEIGHT_ANGLE: u32 = 2;
/// All faces count alike.
pub const MESHLANE_WEIGHT_EQUAL: u32 = 3;
/// A face counts by its area times its angle at the corner. Large faces stay flat beside small bevels, and a cylinder
/// stays round whichever way its quads are split.
pub const MESHLANE_WEIGHT_AREA_ANGLE: u32 = 4;

pub(in crate::ffi) fn weight_from(weight: u32) -> Result<NormalWeight> {
    use NormalWeight::{Angle, Area, AreaAngle, Equal};
    choice(&[NormalWeight::default(), Area, Angle, Equal, AreaAngle], weight, "options.weight", "WEIGHT")
}

/// How smooth normals are made.
#[repr(C)]
pub struct meshlane_normal_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// Not 0: leave alone the vertices that no triangle uses, so that submeshes can share one buffer. 0 by default.
    pub keep_unused: u32,
    /// Not 0: give one normal to all the vertices at one position, so that texture seams do not show. The two sides of
    /// a sheet that have their own vertices keep their own normals. By default faces join by index.
    pub join_by_position: u32,
    /// A `MESHLANE_WEIGHT_` value. By default area, or with `join_by_position` area times angle.
    pub weight: u32,
}

impl meshlane_normal_options {
    pub(in crate::ffi) unsafe fn read(options: *const Self) -> Result<NormalOptions> {
        // SAFETY: the caller vouches for the memory.
        let Self { keep_unused, join_by_position, weight, .. } = unsafe { read_options(options) }?;
        let options = NormalOptions::default().keep_unused(keep_unused != 0).join_by_position(join_by_position != 0);
        Ok(if weight == MESHLANE_WEIGHT_DEFAULT { options } else { options.weight(weight_from(weight)?) })
    }
}

/// How creased normals are made.
#[repr(C)]
pub struct meshlane_crease_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// In metres. Corners meet when `trunc(position / cell)` is the same, whichever side of a sheet they are on; 0.01
    /// with equal weights is the rule of three.js. With 0, the default, they meet when their positions are equal.
    pub cell: f32,
    /// A `MESHLANE_WEIGHT_` value. Area times angle by default.
    pub weight: u32,
}

impl meshlane_crease_options {
    pub(in crate::ffi) unsafe fn read(options: *const Self, crease_radians: f32) -> Result<CreaseOptions> {
        // SAFETY: the caller vouches for the memory.
        let Self { cell, weight, .. } = unsafe { read_options(options) }?;
        let options = CreaseOptions::default().angle(radians(crease_radians)).cell(meters(cell));
        Ok(options.weight(weight_from(weight)?))
    }
}

/// Writes one unit normal for each vertex, by default weighted by triangle area.
/// A vertex whose triangles add up to no direction gets (0, 0, 0), never NaN.
///
/// `normals` needs three components and room for `mesh->vertex_count` items.
/// Like every kernel, it allocates only to grow the context's scratch, and keeps no pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_vertex_normals(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    options: *const meshlane_normal_options,
    normals: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_vertex_normals", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            let normals = meshlane_stream_mut::required(normals, "normals", mesh.vertex_count(), 3)?;
            kernel::vertex_normals(context, &mesh, &meshlane_normal_options::read(options)?, normals)
        })
    }
}

/// Writes its triangle's unit normal for each corner; (0, 0, 0) for a triangle with no area.
///
/// `corner_normals` needs three components and room for one item an index, or a vertex where there is no index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_flat_normals(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    corner_normals: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_flat_normals", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            kernel::flat_normals(
                context,
                &mesh,
                meshlane_stream_mut::required(corner_normals, "corner_normals", mesh.corner_count(), 3)?,
            )
        })
    }
}

/// Writes one unit normal for each corner, smooth across gentle edges and sharp across creases. An edge that turns by
/// the crease angle itself, within 1e-6 of its cosine, stays sharp. An angle of 0 gives flat normals. At any angle, each
/// side of a two-sided sheet has its own normal, and no normal faces away from its triangle. A triangle with no area
/// takes a neighbour's normal, or (0, 0, 0) if it has no neighbour.
///
/// `corner_normals` is as for `meshlane_flat_normals`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_creased_normals(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    crease_radians: f32,
    options: *const meshlane_crease_options,
    corner_normals: *const meshlane_stream_mut,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_creased_normals", |context| {
            let mesh = meshlane_mesh::view(mesh)?;
            let options = meshlane_crease_options::read(options, crease_radians)?;
            let normals = meshlane_stream_mut::required(corner_normals, "corner_normals", mesh.corner_count(), 3)?;
            kernel::creased_normals(context, &mesh, &options, normals)
        })
    }
}
