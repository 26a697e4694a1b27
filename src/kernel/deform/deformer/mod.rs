//! A mesh's whole frame in one pass: morphs, skin, normals and tangents.
//!
//! Vertices are posed into 16-byte records. Each then gathers the ring of its neighbours' records, so nothing is
//! scattered and every output is written once.

mod authored;
mod batch;
mod frame;
mod options;
mod points;
mod rings;
mod skin;
mod sums;
mod targets;

pub use batch::DeformJob;
pub use options::{DeformOutput, DeformerNormals, DeformerOptions, Pose};

use crate::buffer::{Field, Format, Stream, StreamMut};
use crate::context::{Array, Workspace};
use crate::error::ensure;
use crate::kernel::access::{Source, check_input};
use crate::kernel::block::BLOCK;
use crate::kernel::weld::{Expect, Rounding, number_equal_keys};
use crate::kernel::{Mesh, UNUSED, vertex_normals, vertex_tangents};
use crate::simd::{Baseline, Quad};
use crate::{Context, Result};
use frame::Frame;
use rings::Rings;
use skin::StoredSkin;
use targets::Targets;

/// A vector, and a fourth number that makes it one load.
type Record = [f32; 4];

/// All of a mesh that does not change between frames, in the form that makes a frame fastest.
///
/// Many threads can run one at once, each with its own context.
///
/// ```
/// use meshlane::buffer::{Stream, StreamMut};
/// use meshlane::glam::{Mat4, Vec3};
/// use meshlane::kernel::{DeformOutput, Deformer, DeformerOptions, Mesh, Pose};
///
/// let rest = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
/// let options = DeformerOptions::default().skin(Stream::packed(&[0u8; 3], 1)?, Stream::packed(&[1.0f32; 3], 1)?);
/// let mut context = meshlane::Context::new();
/// let deformer = Deformer::new(&mut context, &Mesh::new(Stream::packed(&rest, 3)?), &options)?;
///
/// let (joints, mut normals) = ([Mat4::from_rotation_x(-std::f32::consts::FRAC_PI_2)], [0.0f32; 9]);
/// let output = DeformOutput::default().with_normal(StreamMut::packed(&mut normals, 3)?);
/// deformer.run(&mut context, &Pose::default().matrices(&joints), output)?;
/// assert!(Vec3::from_slice(&normals).abs_diff_eq(Vec3::Y, 1e-6));
/// # Ok::<(), meshlane::Error>(())
/// ```
#[derive(Debug)]
pub struct Deformer {
    vertex_count: usize,
    mode: DeformerNormals,
    has_tangents: bool,
    never_zero: bool,
    // Arrays of vertices are padded to whole blocks.
    positions: Array<Record>,
    /// At rest, if they are skinned; along each vertex's own axes, if they are authored; otherwise empty.
    normals: Array<Record>,
    tangents: Array<Record>,
    /// Each tangent's w.
    signs: Array<i8>,
    /// For authored normals, the edge that each vertex's axes follow.
    edges: Array<[u32; 2]>,
    rings: Option<Rings>,
    skin: Option<StoredSkin>,
    morph_positions: Targets,
    morph_normals: Targets,
}

impl Deformer {
    /// Prepares a mesh in its rest pose. Tangents need its texture coordinates.
    ///
    /// If it has normals, vertices with the same position and normal share one normal in every frame, so texture seams
    /// stay smooth and hard edges stay hard. Otherwise faces join by index.
    pub fn new(context: &mut Context, rest: &Mesh<'_>, options: &DeformerOptions<'_>) -> Result<Self> {
        let [positions, normals] = [options.morph_positions, options.morph_normals];
        Self::with_targets(
            context,
            rest,
            options,
            [&mut positions.iter().copied().map(Ok), &mut normals.iter().copied().map(Ok)],
        )
    }

    pub(crate) fn with_targets<'a>(
        context: &mut Context,
        rest: &Mesh<'_>,
        options: &DeformerOptions<'_>,
        [morph_positions, morph_normals]: [&mut dyn ExactSizeIterator<Item = Result<Stream<'a>>>; 2],
    ) -> Result<Self> {
        let (len, mode, allocator) = (rest.vertex_count(), options.normals, context.allocator());
        let positions = records_of(context, rest.positions()?)?;
        rest.check_indices(context.tier())?;
        let keeps_normals = mode != DeformerNormals::Recomputed;
        let normals = (rest.normal.is_some() || keeps_normals).then(|| rest.normals()).transpose()?;
        let uvs = rest.uv.map(|_| rest.uvs()).transpose()?;
        let (counts, skinned) = ([morph_positions.len(), morph_normals.len()], mode == DeformerNormals::Skinned);
        let matched = counts[1] == 0 || counts[0] == counts[1];
        ensure!(matched, Mismatch, "there are {} morph_positions but {} morph_normals", counts[0], counts[1]);
        ensure!(counts[1] == 0 || skinned, Argument, "morph_normals are given, but only skinned normals use them");
        ensure!(
            !options.tangent_options.keep_unused,
            Argument,
            "keep_unused is set, but a deformer writes every vertex"
        );

        let tangents = rest_tangents(context, rest, options)?;
        let mut signs = Array::zeroed(allocator, tangents.as_deref().map_or(0, <[_]>::len))?;
        for (sign, tangent) in signs.iter_mut().zip(tangents.as_deref().unwrap_or(&[])) {
            *sign = i8::from(tangent[3] > 0.0) - i8::from(tangent[3] < 0.0);
        }
        let kept_normals = normals.filter(|_| keeps_normals).map(|normals| records_of(context, normals)).transpose()?;
        let kept_normals = kept_normals.unwrap_or(Array::empty());
        let mut deformer = Self {
            vertex_count: len,
            mode,
            has_tangents: tangents.is_some() && (keeps_normals || uvs.is_some()),
            never_zero: options.tangent_options.never_zero,
            skin: StoredSkin::new(allocator, options, len)?,
            morph_positions: Targets::new(
                context,
                "morph_positions",
                morph_positions,
                options.morph_mode,
                &positions,
                len,
            )?,
            morph_normals: Targets::new(
                context,
                "morph_normals",
                morph_normals,
                options.morph_mode,
                &kept_normals,
                len,
            )?,
            positions,
            normals: kept_normals,
            tangents: tangents.filter(|_| keeps_normals).unwrap_or(Array::empty()),
            signs,
            edges: Array::empty(),
            rings: None,
        };
        if !skinned {
            let mut workspace = context.workspace();
            let classes = number_classes(&mut workspace, rest)?;
            if keeps_normals {
                deformer.edges =
                    authored::choose_edges(workspace.step(), allocator, rest, &deformer.positions, classes)?;
            }
            let uvs = uvs.filter(|_| !keeps_normals);
            deformer.rings = Some(Rings::new(workspace.step(), allocator, rest, uvs, classes, &deformer.edges)?);
            if keeps_normals {
                authored::make_local(workspace, &mut deformer)?;
            }
        }
        Ok(deformer)
    }

    /// The number of vertices that it poses.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The bytes of memory that it holds.
    pub fn bytes(&self) -> usize {
        let directions = self.normals.bytes() + self.tangents.bytes() + self.signs.bytes() + self.edges.bytes();
        let moves =
            self.skin.as_ref().map_or(0, StoredSkin::bytes) + self.morph_positions.bytes() + self.morph_normals.bytes();
        self.positions.bytes() + directions + moves + self.rings.as_ref().map_or(0, Rings::bytes)
    }

    /// Morphs and skins the mesh, and writes what `output` asks for, in the rest mesh's vertex order.
    ///
    /// Recomputed normals and tangents agree with [`vertex_normals`] and [`vertex_tangents`] to rounding. A tangent's w
    /// stays what it is at rest. Outputs are never read, so they can be mapped GPU memory.
    pub fn run(&self, context: &mut Context, pose: &Pose<'_>, output: DeformOutput<'_>) -> Result<()> {
        Frame::new(self, pose, output)?.run(context.workspace())
    }
}

fn records_of<const N: usize>(context: &Context, source: Source<'_, N>) -> Result<Array<Record>> {
    let mut records = Array::<Record>::zeroed(context.allocator(), source.len().next_multiple_of(BLOCK))?;
    for (vertex, record) in records[..source.len()].iter_mut().enumerate() {
        *record = source.quad::<Baseline>(vertex).to_array();
    }
    Ok(records)
}

/// The given tangents, or else those of the texture coordinates.
fn rest_tangents(
    context: &mut Context,
    rest: &Mesh<'_>,
    options: &DeformerOptions<'_>,
) -> Result<Option<Array<Record>>> {
    let len = rest.vertex_count();
    if let Some(tangent) = options.tangent {
        check_input(&tangent, "tangent", len, 4)?;
        return records_of(context, Source::<4>::first_of(tangent)).map(Some);
    }
    if rest.uv.is_none() && len > 0 {
        return Ok(None);
    }
    let (mut mesh, mut normals) =
        (*rest, Array::<Record>::zeroed(context.allocator(), if rest.normal.is_some() { 0 } else { len })?);
    if rest.normal.is_none() {
        vertex_normals(context, rest, &Default::default(), StreamMut::packed(normals.as_flattened_mut(), 4)?)?;
        mesh = rest.with_normal(Stream::interleaved(&normals, Field::new(0, 3, Format::F32))?);
    }
    let mut tangents = Array::<Record>::zeroed(context.allocator(), len.next_multiple_of(BLOCK))?;
    vertex_tangents(context, &mesh, &options.tangent_options, StreamMut::packed(tangents.as_flattened_mut(), 4)?)?;
    Ok(Some(tangents))
}

/// For each vertex, the first one that has the same position and normal.
fn number_classes<'a>(workspace: &mut Workspace<'a>, rest: &Mesh<'_>) -> Result<&'a [u32]> {
    let classes = workspace.scratch.take::<u32>(rest.vertex_count())?;
    let mut step = workspace.step();
    if rest.normal.is_none() {
        (0..).zip(classes.iter_mut()).for_each(|(vertex, class)| *class = vertex);
        return Ok(classes);
    }
    let keys = [rest.positions()?.stream(), rest.normals()?.stream()].map(|stream| (stream, Rounding::Exact));
    let count = number_equal_keys(step.step(), keys, Expect::Repeats, classes)?;
    let firsts = step.scratch.take::<u32>(count)?;
    firsts.fill(UNUSED);
    for (vertex, class) in (0..).zip(classes.iter_mut()) {
        let first = &mut firsts[*class as usize];
        *first = vertex.min(*first);
        *class = *first;
    }
    Ok(classes)
}
