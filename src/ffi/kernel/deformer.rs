//! A mesh's whole frame in one call.

use super::deform::{influences, skinning_from};
use super::mesh::{create_with_allocator, destroy_with_allocator};
use super::{meshlane_mesh, meshlane_skin_output, meshlane_tangent_options};
use crate::buffer::Stream;
use crate::context::Allocator;
use crate::ffi::choice::choice;
use crate::ffi::pointer::{borrow, read_options, read_sized, slice};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream};
use crate::kernel::{DeformJob, DeformOutput, Deformer, DeformerNormals, DeformerOptions, MorphMode, Pose};
use crate::{Context, Result};

/// All of a mesh that does not change between frames. Many threads can run one at once, each with its own context.
pub struct meshlane_deformer {
    deformer: Deformer,
    allocator: Allocator,
}

/// The rest mesh's normals and tangents turn as the surface around them does, so they survive any deformation and the rest
/// pose gives them back. Those that the rest mesh lacks are recomputed.
pub const MESHLANE_DEFORMER_NORMALS_AUTHORED: u32 = 0;
/// The rest mesh's are morphed and turned by the joints, as a vertex shader does.
pub const MESHLANE_DEFORMER_NORMALS_SKINNED: u32 = 1;
/// They are the posed surface's own, even at rest.
pub const MESHLANE_DEFORMER_NORMALS_RECOMPUTED: u32 = 2;

/// A mesh's skin and morph targets. By default it has neither.
#[repr(C)]
pub struct meshlane_deformer_options {
    pub struct_size: u32,
    /// One to eight joint numbers for each vertex; absent for a mesh with no skin.
    pub joints: meshlane_stream,
    /// A weight for each joint number, which counts as in `meshlane_skin`.
    pub weights: meshlane_stream,
    /// Further influences in streams of their own, as glTF stores them: up to eight in all. May be absent.
    pub more_joints: meshlane_stream,
    /// A weight for each of `more_joints`.
    pub more_weights: meshlane_stream,
    /// A `MESHLANE_SKINNING_` value. Default: linear.
    pub skinning: u32,
    /// A `MESHLANE_DEFORMER_NORMALS_` value. Default: authored. Skinned ones need the rest mesh's normals.
    pub normals: u32,
    /// Tangents at rest; absent for those of `meshlane_vertex_tangents`. Recomputed ones take only their handedness.
    pub tangent: meshlane_stream,
    /// For tangents that are computed; NULL for the defaults. `keep_unused` is refused.
    pub tangent_options: *const meshlane_tangent_options,
    /// Each morph target's positions. Only the vertices that a target moves are kept.
    pub morph_positions: *const meshlane_stream,
    /// Each morph target's normals, for skinned normals; or NULL.
    pub morph_normals: *const meshlane_stream,
    /// The number of morph targets. 0 by default.
    pub morph_count: usize,
    /// Not 0: the targets hold offsets to add, as in glTF, and not finished values.
    pub morph_relative: u32,
}

impl meshlane_deformer_options {
    pub(crate) unsafe fn skin<'a>(&self, len: usize) -> Result<DeformerOptions<'a>> {
        let mut options = DeformerOptions::default();
        // SAFETY: the caller vouches for the memory.
        unsafe {
            if let Some([joints, weights]) = influences([&self.joints, &self.weights], ["joints", "weights"], len)? {
                options = options.skin(joints, weights);
            }
            let more = influences([&self.more_joints, &self.more_weights], ["more_joints", "more_weights"], len)?;
            Ok(more.map_or(options, |[joints, weights]| options.more_influences(joints, weights)))
        }
    }

    /// All that moves the positions of `len` vertices: the options, and apart from them each morph target.
    pub(crate) unsafe fn motion<'a>(
        &self,
        len: usize,
    ) -> Result<(DeformerOptions<'a>, impl ExactSizeIterator<Item = Result<Stream<'a>>> + Clone + use<'a>)> {
        let mode = if self.morph_relative != 0 { MorphMode::Relative } else { MorphMode::Absolute };
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let options = self.skin(len)?.skinning(skinning_from(self.skinning)?).morph_positions(&[], mode);
            Ok((options, targets(self.morph_positions, self.morph_count, "morph_positions", len)?))
        }
    }

    unsafe fn deformer(&self, context: &mut Context, rest: *const meshlane_mesh) -> Result<Deformer> {
        use DeformerNormals::*;
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let rest = meshlane_mesh::view(rest)?;
            let len = rest.vertex_count();
            let (options, mut positions) = self.motion(len)?;
            let mut options = options
                .normals(choice(&[Authored, Skinned, Recomputed], self.normals, "normals", "DEFORMER_NORMALS")?)
                .tangent_options(meshlane_tangent_options::read(self.tangent_options)?);
            options = self.tangent.optional("tangent", len)?.map_or(options, |tangent| options.tangent(tangent));
            let normal_count = if self.morph_normals.is_null() { 0 } else { self.morph_count };
            let mut normals = targets(self.morph_normals, normal_count, "morph_normals", len)?;
            Deformer::with_targets(context, &rest, &options, [&mut positions, &mut normals])
        }
    }
}

unsafe fn targets<'a>(
    streams: *const meshlane_stream,
    count: usize,
    name: &'static str,
    len: usize,
) -> Result<impl ExactSizeIterator<Item = Result<Stream<'a>>> + Clone + use<'a>> {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        let streams: &'a [meshlane_stream] = slice(streams, count, name)?;
        Ok(streams.iter().enumerate().map(move |(number, it)| it.required(format_args!("{name}[{number}]"), len, 3)))
    }
}

/// Prepares a mesh in its rest pose, in memory from the context's allocator. It keeps no pointer.
///
/// `rest->uv` is needed for tangents. With `rest->normal`, vertices that have the same position and the same normal at
/// rest share one normal in every frame, so texture seams stay smooth and hard edges stay hard. Without it, faces join
/// by index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_deformer_create(
    context: *mut meshlane_context,
    rest: *const meshlane_mesh,
    options: *const meshlane_deformer_options,
    deformer: *mut *mut meshlane_deformer,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_deformer_create", |context| {
            create_with_allocator(context, deformer, "deformer", |context, allocator| {
                Ok(meshlane_deformer { deformer: read_options(options)?.deformer(context, rest)?, allocator })
            })
        })
    }
}

/// Frees a deformer. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_deformer_destroy(deformer: *mut meshlane_deformer) {
    // SAFETY: the caller gives it up.
    unsafe { destroy_with_allocator(deformer, |deformer| deformer.allocator) }
}

/// One frame's pose. By default it is the rest pose.
#[repr(C)]
pub struct meshlane_pose {
    pub struct_size: u32,
    /// Positions to morph and skin, as from cloth or a simulation; absent for the rest mesh's.
    pub position: meshlane_stream,
    /// 16 numbers for each joint, column-major: from the rest pose to this one. NULL leaves the skin out.
    pub matrices: *const f32,
    /// The number of joints.
    pub matrix_count: usize,
    /// One weight for each morph target, or none.
    pub morph_weights: *const f32,
    /// The deformer's number of morph targets, or 0, the default.
    pub morph_weight_count: usize,
}

impl meshlane_pose {
    /// The pose of a mesh of `len` vertices. NULL is the rest pose.
    pub(crate) unsafe fn view<'a>(pose: *const Self, len: usize) -> Result<Pose<'a>> {
        if pose.is_null() {
            return Ok(Pose::default());
        }
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let pose = read_sized(pose, "pose")?;
            let matrices =
                (!pose.matrices.is_null()).then(|| slice(pose.matrices.cast(), pose.matrix_count, "pose.matrices"));
            Ok(Pose {
                position: pose.position.optional("pose.position", len)?,
                matrices: matrices.transpose()?,
                morph_weights: slice(pose.morph_weights, pose.morph_weight_count, "pose.morph_weights")?,
            })
        }
    }
}

/// One mesh's frame: the arguments of `meshlane_deformer_run`. This struct never grows.
#[repr(C)]
pub struct meshlane_deform_job {
    /// The mesh.
    pub deformer: *const meshlane_deformer,
    /// NULL is the rest pose.
    pub pose: *const meshlane_pose,
    /// Where its frame goes.
    pub output: *const meshlane_skin_output,
}

impl meshlane_deform_job {
    unsafe fn view<'a>(&self) -> Result<(&'a Deformer, Pose<'a>, DeformOutput<'a>)> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let deformer = &borrow(self.deformer, "deformer")?.deformer;
            let len = deformer.vertex_count();
            let pose = meshlane_pose::view(self.pose, len)?;
            let output = read_sized(self.output, "output")?;
            let output = DeformOutput {
                position: output.position.optional("output.position", len)?,
                normal: output.normal.optional("output.normal", len)?,
                tangent: output.tangent.optional("output.tangent", len)?,
                bounds: output.bounds()?,
                is_mapped: output.mapped != 0,
            };
            Ok((deformer, pose, output))
        }
    }
}

/// Morphs and skins the mesh, and writes the streams of `output` that are present, in the rest mesh's vertex order.
/// A NULL `pose` is the rest pose.
///
/// Recomputed normals and tangents agree with `meshlane_vertex_normals` and `meshlane_vertex_tangents` to rounding. A
/// tangent is of unit length and square to its normal, and its w changes only under a joint that mirrors.
/// Outputs are never read, so they can be mapped GPU memory, and
/// `output->position` may be `pose->position`. From 16,384 vertices it uses the job hook.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_deformer_run(
    context: *mut meshlane_context,
    deformer: *const meshlane_deformer,
    pose: *const meshlane_pose,
    output: *const meshlane_skin_output,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_deformer_run", |context| {
            let (deformer, pose, output) = meshlane_deform_job { deformer, pose, output }.view()?;
            deformer.run(context, &pose, output)
        })
    }
}

/// Runs many frames, with whole meshes shared out through the job hook from 16,384 vertices in all. Jobs may share a
/// deformer, but not an output. All are checked first, so nothing is written if one is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_deformer_run_batch(
    context: *mut meshlane_context,
    jobs: *const meshlane_deform_job,
    job_count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_deformer_run_batch", |context| {
            let views = slice(jobs, job_count, "jobs")?.iter().map(|job| job.view());
            let mut jobs =
                views.map(|view| view.map(|(deformer, pose, output)| DeformJob::new(deformer, pose, output)));
            Deformer::run_batch_of(context, &mut jobs)
        })
    }
}
