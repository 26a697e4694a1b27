//! Decals.

use std::ffi::c_void;
use std::mem::offset_of;

use glam::{DMat4, DQuat};

use super::{largest_index, meshlane_mesh, write_indices};
use crate::error::ensure;
use crate::ffi::meshlane_bvh;
use crate::ffi::pointer::{borrow, check_array, read_options, read_sized, slice_mut};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream_mut};
use crate::kernel::{self, Counts, DecalOptions, DecalOutput, Decals, Projector};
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
    /// Not all zero: the direction of the box's +z, such as a hit's normal. The image's top is toward +y; on a floor
    /// it is toward -z, and on a ceiling toward +z. An `orientation` about z then spins it.
    pub facing: [f64; 3],
}

impl meshlane_projector {
    pub(in crate::ffi) unsafe fn read(projector: *const Self) -> Result<Projector> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let Self { position, orientation, size, mesh_to_world: matrix, facing, .. } =
                read_sized(projector, "projector")?;
            Ok(Projector {
                position: position.into(),
                orientation: if orientation == [0.0; 4] { DQuat::IDENTITY } else { DQuat::from_array(orientation) },
                facing: (facing != [0.0; 3]).then_some(facing.into()),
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
    /// Triangles that turn further than this from the projector's +z are left out, in radians. 0 is a right angle; up
    /// to that, those that are edge-on go too. Pi keeps all, and more is an error.
    pub max_angle: f64,
    /// NULL, or a tree of the mesh. The result is the same, in a time proportional to the triangles that the box covers.
    /// Those triangles and a sample of the rest are compared with the mesh, and `MESHLANE_ERROR_ARGUMENT` says that the
    /// tree needs a refit. Only their indices are checked.
    pub bvh: *const meshlane_bvh,
    /// In a world, only instances that share a bit with it are cut. 0 is every layer.
    pub layers: u32,
    /// Not 0: triangles that the box touches are not cut, so their uv runs past 0 to 1. Their vertices are the mesh's
    /// own, and are skinned and morphed exactly as the surface is.
    pub whole_triangles: u32,
}

impl meshlane_decal_options {
    pub(in crate::ffi) unsafe fn read<'a>(options: *const Self) -> Result<DecalOptions<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let Self { mesh_space, max_angle, bvh, layers, whole_triangles, .. } = read_options(options)?;
            let mut options = DecalOptions::default()
                .mesh_space(mesh_space != 0)
                .layers(layers)
                .whole_triangles(whole_triangles != 0);
            if max_angle != 0.0 {
                options = options.max_angle(radians(max_angle as f32));
            }
            Ok(if bvh.is_null() { options } else { options.bvh(&borrow(bvh, "options.bvh")?.bvh) })
        }
    }
}

/// Triangles in the mesh's order. An absent stream is not written.
///
/// With too little room, nothing is written or stored but the counts, so a capacity of 0 asks for the size.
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
    /// One component, best `MESHLANE_FORMAT_U32`: the number of a triangle of the mesh that the vertex lies in.
    pub triangle: meshlane_stream_mut,
    /// Three components: the weights of that triangle's corners, so that skin weights and other attributes can follow.
    pub barycentric: meshlane_stream_mut,
    /// NULL: every three vertices are a triangle. Otherwise triangles share vertices wherever the mesh's do, and this
    /// gets three indices for each, counted from the output's first vertex.
    pub indices: *mut c_void,
    /// 2 or 4 bytes.
    pub index_size: u32,
    /// The number of indices that there is room for.
    pub index_capacity: usize,
    /// Out: the indices written, or those needed on `MESHLANE_ERROR_CAPACITY`, even if `indices` is NULL.
    pub index_count: usize,
    /// One component, best `MESHLANE_FORMAT_U32`: the instance of a world that the vertex lies on; 0 on a mesh. One
    /// instance's triangles are together.
    pub instance: meshlane_stream_mut,
    /// In a world only, and with `weights`: the joints that move the vertex, as `meshlane_carry_skin` gives them.
    pub joints: meshlane_stream_mut,
    /// As many components as `joints`. They add up to 1, or are zeros on an instance that has no skin.
    pub weights: meshlane_stream_mut,
}

impl meshlane_decal_output {
    /// Writes what `cut` gives. That gets the options, and whether the output needs normals.
    #[inline(always)]
    pub(in crate::ffi) unsafe fn fill<'c>(
        output: *mut Self,
        options: DecalOptions<'_>,
        cut: impl FnOnce(&DecalOptions<'_>, bool) -> Result<Decals<'c>>,
    ) -> Result<Decals<'c>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let raw = read_sized(output, "output")?;
            let size = raw.struct_size as usize;
            ensure!(
                size >= offset_of!(Self, position),
                Argument,
                "output.struct_size is {size}, which leaves out vertex_count"
            );
            let mut options = options.indexed(!raw.indices.is_null());
            options.room = Some(raw.room());
            let needs_normals = !(raw.normal.component[0].is_null() && raw.tangent.component[0].is_null());
            let decals = cut(&options, needs_normals)?;
            raw.write(&decals, output)?;
            Ok(decals)
        }
    }

    fn room(&self) -> Counts {
        Counts { vertices: self.vertex_capacity, indices: self.index_capacity }
    }

    /// Writes to this copy's streams, and the counts to the caller's struct.
    unsafe fn write(&self, decals: &Decals<'_>, output: *mut Self) -> Result<()> {
        let Counts { vertices, indices } = decals.counts;
        let is_indexed = decals.indices().is_some();
        let largest = if is_indexed { largest_index(self.index_size, "output.index_size")? } else { u32::MAX };
        let has_room = !decals.counts.exceeds(Some(self.room()));
        let fits = has_room && vertices.saturating_sub(1) <= largest as usize;
        // SAFETY: the caller vouches for the memory, and each count lies within the size of its struct.
        unsafe {
            let view = |stream: &meshlane_stream_mut, name: &str| match stream.component.iter().all(|at| at.is_null()) {
                true => Ok(None),
                false => stream.optional(name, if fits { vertices } else { 0 }),
            };
            let streams = DecalOutput {
                position: view(&self.position, "output.position")?,
                normal: view(&self.normal, "output.normal")?,
                uv: view(&self.uv, "output.uv")?,
                tangent: view(&self.tangent, "output.tangent")?,
                triangle: view(&self.triangle, "output.triangle")?,
                barycentric: view(&self.barycentric, "output.barycentric")?,
                instance: view(&self.instance, "output.instance")?,
                joints: view(&self.joints, "output.joints")?,
                weights: view(&self.weights, "output.weights")?,
            };
            match decals.indices() {
                _ if !fits => {}
                None => decals.write(streams)?,
                Some(list) => {
                    match self.index_size {
                        2 => check_array(self.indices.cast::<u16>(), indices, "output.indices"),
                        _ => check_array(self.indices.cast::<u32>(), indices, "output.indices"),
                    }?;
                    decals.write(streams)?;
                    write_indices(list, self.indices, self.index_size, "output.indices")?;
                }
            }
            (&raw mut (*output).vertex_count).write_unaligned(vertices);
            if self.struct_size as usize >= offset_of!(Self, instance) {
                (&raw mut (*output).index_count).write_unaligned(if is_indexed || fits { indices } else { vertices });
            }
        }
        let Counts { vertices: vertex_room, indices: index_room } = self.room();
        ensure!(
            vertices <= vertex_room,
            Capacity,
            "the decal has {vertices} vertices, but output.vertex_capacity is {vertex_room}"
        );
        ensure!(has_room, Capacity, "the decal has {indices} indices, but output.index_capacity is {index_room}");
        ensure!(fits, Capacity, "the decal has {vertices} vertices, but output.index_size is 2; use 4 bytes");
        Ok(())
    }
}

unsafe fn stamp(
    context: &mut Context,
    mesh: *const meshlane_mesh,
    projectors: &mut dyn ExactSizeIterator<Item = Result<Projector>>,
    options: *const meshlane_decal_options,
    output: *mut meshlane_decal_output,
    vertex_counts: &mut [usize],
) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    let decals = unsafe {
        meshlane_decal_output::fill(output, meshlane_decal_options::read(options)?, |options, _| {
            kernel::decals_of(context, &meshlane_mesh::view(mesh)?, projectors, options)
        })?
    };
    vertex_counts.iter_mut().zip(decals.vertex_ranges()).for_each(|(count, vertices)| *count = vertices.len());
    Ok(())
}

/// Writes the part of a mesh inside a projector's box, in world space, with texture coordinates from the box.
/// Triangles that face away from the projector are left out, and so is one with a coordinate that is not finite. For
/// options, see `meshlane_decal_batch`.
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
