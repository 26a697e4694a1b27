//! Decals.

use std::mem::offset_of;

use glam::{DMat4, DQuat};

use super::meshlane_mesh;
use crate::error::ensure;
use crate::ffi::meshlane_bvh;
use crate::ffi::pointer::{borrow, read_options, read_sized, slice_mut};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream_mut};
use crate::kernel::{self, DecalOptions, DecalOutput, Projector};
use crate::units::radians;
use crate::{Context, Result};

/// A box in world space that projects along its own z axis. Doubles, for worlds far from the origin.
#[repr(C)]
pub struct meshlane_projector {
    pub struct_size: u32,
    /// The centre of the box, in metres.
    pub position: [f64; 3],
    /// A quaternion x, y, z, w; all zero is no rotation.
    pub orientation: [f64; 4],
    /// The box's width, height and depth, in metres.
    pub size: [f64; 3],
    /// 16 numbers, column-major; NULL is identity.
    pub mesh_to_world: *const f64,
}

impl meshlane_projector {
    pub(in crate::ffi) unsafe fn read(projector: *const Self) -> Result<Projector> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let Self { position, orientation, size, mesh_to_world: matrix, .. } = read_sized(projector, "projector")?;
            Ok(Projector {
                position: position.into(),
                orientation: if orientation == [0.0; 4] { DQuat::IDENTITY } else { DQuat::from_array(orientation) },
                size: size.into(),
                mesh_to_world: if matrix.is_null() {
                    DMat4::IDENTITY
                } else {
                    DMat4::from_cols_array(borrow(matrix.cast(), "mesh_to_world")?)
                },
            })
        }
    }
}

/// Which triangles a decal takes, how it finds them, and the space of its result.
#[repr(C)]
pub struct meshlane_decal_options {
    pub struct_size: u32,
    /// Not 0: give the result in the mesh's own space, where it can move with the mesh and keeps its precision.
    pub mesh_space: u32,
    /// Above 0: drop triangles that turn further than this from the projector's +z. At a right angle or less, those
    /// that are edge-on go too.
    pub max_angle: f64,
    /// NULL, or a tree that fits the mesh as it is now. The result is the same, in a time proportional to the triangles
    /// that the box covers. Only the indices near the box are then checked.
    pub bvh: *const meshlane_bvh,
}

impl meshlane_decal_options {
    pub(in crate::ffi) unsafe fn read<'a>(options: *const Self) -> Result<DecalOptions<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let Self { mesh_space, max_angle, bvh, .. } = read_options(options)?;
            let mut options = DecalOptions::default().mesh_space(mesh_space != 0);
            if max_angle != 0.0 {
                options = options.max_angle(radians(max_angle as f32));
            }
            Ok(if bvh.is_null() { options } else { options.bvh(&borrow(bvh, "options.bvh")?.bvh) })
        }
    }
}

/// Triangles without an index, in the mesh's triangle order. An absent stream is not written.
#[repr(C)]
pub struct meshlane_decal_output {
    pub struct_size: u32,
    /// The number of items that each stream has room for.
    pub vertex_capacity: usize,
    /// Out: the vertices written, or those needed on `MESHLANE_ERROR_CAPACITY`.
    pub vertex_count: usize,
    /// Three components, in metres.
    pub position: meshlane_stream_mut,
    /// Blended along cut edges and not made unit length again. Not written if the mesh has no normals.
    pub normal: meshlane_stream_mut,
    /// Two components, from 0 to 1 across the box.
    pub uv: meshlane_stream_mut,
    /// Four components, for the decal's own texture coordinates. They need the mesh's normals.
    pub tangent: meshlane_stream_mut,
    /// One component, best `MESHLANE_FORMAT_U32`: the number of the mesh's triangle that the vertex lies in.
    pub triangle: meshlane_stream_mut,
    /// Three components: the weights of that triangle's corners, so that skin weights and other attributes can follow.
    pub barycentric: meshlane_stream_mut,
}

unsafe fn stamp(
    context: &mut Context,
    mesh: *const meshlane_mesh,
    projectors: &mut dyn ExactSizeIterator<Item = Result<Projector>>,
    options: *const meshlane_decal_options,
    output: *mut meshlane_decal_output,
    vertex_counts: &mut [usize],
) -> Result<()> {
    // SAFETY: the caller vouches for the memory, and the output's size is checked before its count is written.
    unsafe {
        let raw = read_sized(output, "output")?;
        let (size, capacity) = (raw.struct_size as usize, raw.vertex_capacity);
        ensure!(
            size >= offset_of!(meshlane_decal_output, position),
            Argument,
            "output.struct_size is {size}, which leaves out vertex_count"
        );
        let decals = kernel::decals_of(
            context,
            &meshlane_mesh::view(mesh)?,
            projectors,
            &meshlane_decal_options::read(options)?,
        )?;
        let count = decals.vertex_count();
        let streams = DecalOutput {
            position: raw.position.optional("output.position", count)?,
            normal: raw.normal.optional("output.normal", count)?,
            uv: raw.uv.optional("output.uv", count)?,
            tangent: raw.tangent.optional("output.tangent", count)?,
            triangle: raw.triangle.optional("output.triangle", count)?,
            barycentric: raw.barycentric.optional("output.barycentric", count)?,
        };
        if count <= capacity {
            decals.write(streams)?;
            vertex_counts.iter_mut().zip(decals.vertex_ranges()).for_each(|(count, vertices)| *count = vertices.len());
        }
        (&raw mut (*output).vertex_count).write_unaligned(count);
        ensure!(
            count <= capacity,
            Capacity,
            "the decal has {count} vertices, but output.vertex_capacity is {capacity}"
        );
        Ok(())
    }
}

/// Writes the part of a mesh inside a projector's box, in world space, with texture coordinates from the box.
/// A triangle with a coordinate that is not finite is dropped. For options, see `meshlane_decal_batch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_decal(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    projector: *const meshlane_projector,
    output: *mut meshlane_decal_output,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_decal", |context| {
            stamp(
                context,
                mesh,
                &mut std::iter::once(meshlane_projector::read(projector)),
                std::ptr::null(),
                output,
                &mut [],
            )
        })
    }
}

/// `meshlane_decal` with options, for one projector or many. The decals follow each other in `output`, and the job
/// hook shares the projectors among threads.
///
/// `vertex_counts` is NULL, or gets each projector's number of vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_decal_batch(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    projectors: *const meshlane_projector,
    projector_count: usize,
    options: *const meshlane_decal_options,
    output: *mut meshlane_decal_output,
    vertex_counts: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_decal_batch", |context| {
            // The caller's struct may be shorter or longer than ours, and its size is the array's stride.
            let stride =
                if projector_count == 0 { 0 } else { read_sized(projectors, "projectors[0]")?.struct_size as usize };
            let mut projectors = (0..projector_count)
                .map(|number| meshlane_projector::read(projectors.wrapping_byte_add(number * stride)));
            let vertex_counts =
                slice_mut(vertex_counts, if vertex_counts.is_null() { 0 } else { projector_count }, "vertex_counts")?;
            stamp(context, mesh, &mut projectors, options, output, vertex_counts)
        })
    }
}
