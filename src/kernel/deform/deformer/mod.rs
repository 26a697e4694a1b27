//! A mesh's whole frame in one pass: morphs, skin, normals and tangents.
//!
//! Vertices that follow the same joints are skinned together, into 16-byte records. Each then gathers the ring of its
//! neighbours' records, so nothing is scattered and every output is written once.

mod authored;
mod batch;
mod fans;
mod frame;
mod groups;
mod options;
mod outputs;
mod ring_builder;
mod rings;
mod skin;
mod sums;
mod targets;
mod worker;

pub use batch::DeformJob;
pub use options::{DeformOutput, DeformerNormals, DeformerOptions, Pose};

use crate::buffer::{Field, Format, Stream, StreamMut};
use crate::context::{Array, Workspace};
use crate::error::ensure;
use crate::kernel::access::Source;
use crate::kernel::block::BLOCK;
use crate::kernel::deform::directions::unit_tangent;
use crate::kernel::weld::{Expect, Rounding, number_equal_keys};
use crate::kernel::{Mesh, UNUSED, vertex_normals, vertex_tangents};
use crate::simd::{Baseline, Quad, Scalar, Xyz};
use crate::{Context, Result};
use authored::Authored;
use fans::Fans;
use frame::Frame;
use groups::Groups;
use rings::Rings;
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
    has_tangents: bool,
    // Arrays of vertices are padded to whole blocks.
    positions: Array<Record>,
    /// At rest, if they are skinned; otherwise empty.
    normals: Array<Record>,
    tangents: Array<Record>,
    /// Each recomputed or authored tangent's w.
    signs: Array<i8>,
    authored: Authored,
    rings: Option<Rings>,
    skin: Option<Groups>,
    morph_positions: Targets,
    morph_normals: Targets,
}

impl Deformer {
    /// Prepares a mesh in its rest pose. Tangents need its texture coordinates.
    ///
    /// If it has normals, vertices with the same position and normal share one normal in every frame, so texture seams
    /// stay smooth and hard edges stay hard. Otherwise faces join by index.
    pub fn new(context: &mut Context, rest: &Mesh<'_>, options: &DeformerOptions<'_>) -> Result<Self> {
        let positions = options.morph_positions;
        let normals = options.morph_normals;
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
        let len = rest.vertex_count();
        let allocator = context.allocator();
        let positions = records_of(context, rest.positions()?)?;
        rest.check_indices(context.tier())?;
        check_options(options, morph_positions.len(), morph_normals.len())?;
        let is_skinned = options.normals == DeformerNormals::Skinned;
        let is_authored = options.normals == DeformerNormals::Authored;
        let normals = match rest.normal.is_some() || is_skinned {
            true => records_of(context, rest.normals()?)?,
            false => Array::empty(),
        };
        let uvs = rest.uv.map(|_| rest.uvs()).transpose()?;
        let tangents = rest_tangents(context, rest, options, &normals)?;
        let mut signs = Array::zeroed(allocator, tangents.len())?;
        signs.iter_mut().zip(&*tangents).for_each(|(sign, tangent)| *sign = tangent[3] as i8);
        let keeps_tangents = is_skinned || is_authored && options.tangent.is_some();
        let mode = options.morph_mode;
        let mut deformer = Self {
            vertex_count: len,
            has_tangents: uvs.is_some() || keeps_tangents && !tangents.is_empty(),
            morph_positions: Targets::new(context, "morph_positions", morph_positions, mode, &positions, len)?,
            morph_normals: Targets::new(context, "morph_normals", morph_normals, mode, &normals, len)?,
            positions,
            normals,
            tangents: if keeps_tangents { tangents } else { Array::empty() },
            signs,
            authored: Authored::none(),
            rings: None,
            skin: None,
        };
        let turned = [&deformer.normals, &deformer.tangents].map(|records| if is_skinned { &records[..] } else { &[] });
        let at_rest = [&deformer.positions[..], turned[0], turned[1]];
        deformer.skin = Groups::new(context.workspace(), allocator, options, len, at_rest)?;
        if !is_skinned {
            deformer.learn_surface(context, rest, uvs.filter(|_| !keeps_tangents), is_authored)?;
        }
        Ok(deformer)
    }

    /// Prepares to make normals and tangents from the posed surface.
    fn learn_surface(
        &mut self,
        context: &mut Context,
        rest: &Mesh<'_>,
        uvs: Option<Source<'_, 2>>,
        is_authored: bool,
    ) -> Result<()> {
        let allocator = context.allocator();
        let mut workspace = context.workspace();
        let classes = number_classes(&mut workspace, rest)?;
        let mut fans = Fans::new(&mut workspace, rest, uvs)?;
        fans.part_sheets(workspace.step(), &self.positions, &self.normals, classes)?;
        let [normals, tangents] =
            [&mut self.normals, &mut self.tangents].map(|it| std::mem::replace(it, Array::empty()));
        let follows = is_authored && !(normals.is_empty() && tangents.is_empty());
        if follows {
            self.authored = Authored::with_edges(workspace.step(), allocator, &fans, &self.positions, classes)?;
        }
        let rings = Rings::new(workspace.step(), allocator, &mut fans, classes, self.authored.neighbours())?;
        if follows {
            self.authored.learn(workspace, allocator, &rings, [&self.positions, &normals, &tangents])?;
        }
        self.rings = Some(rings);
        Ok(())
    }

    /// The number of vertices that it poses.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The bytes of memory that it holds.
    pub fn bytes(&self) -> usize {
        let directions = self.normals.bytes() + self.tangents.bytes() + self.signs.bytes() + self.authored.bytes();
        let targets = self.morph_positions.bytes() + self.morph_normals.bytes();
        let moves = self.skin.as_ref().map_or(0, Groups::bytes) + targets;
        self.positions.bytes() + directions + moves + self.rings.as_ref().map_or(0, Rings::bytes)
    }

    /// Morphs and skins the mesh, and writes what `output` asks for, in the rest mesh's vertex order.
    ///
    /// Recomputed normals and tangents agree with [`vertex_normals`] and [`vertex_tangents`] to rounding. A tangent is
    /// of unit length and square to its normal, and its w changes only under a joint that mirrors.
    /// Outputs are never read, so they can be mapped GPU memory.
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

fn check_options(options: &DeformerOptions<'_>, morph_positions: usize, morph_normals: usize) -> Result<()> {
    let matched = morph_normals == 0 || morph_positions == morph_normals;
    ensure!(matched, Mismatch, "there are {morph_positions} morph_positions but {morph_normals} morph_normals");
    let are_used = morph_normals == 0 || options.normals == DeformerNormals::Skinned;
    ensure!(are_used, Argument, "morph_normals are given, but only skinned normals use them");
    ensure!(!options.tangent_options.keep_unused, Argument, "keep_unused is set, but a deformer writes every vertex");
    Ok(())
}

/// The given tangents, or else those of the texture coordinates, or none. Each is unit, and square to any normal.
fn rest_tangents(
    context: &mut Context,
    rest: &Mesh<'_>,
    options: &DeformerOptions<'_>,
    normals: &[Record],
) -> Result<Array<Record>> {
    let mut tangents = match options.tangent {
        Some(tangent) => records_of(context, Source::<4>::new(tangent, "tangent", rest.vertex_count())?)?,
        None if rest.uv.is_some() => computed_tangents(context, rest, options)?,
        None => Array::empty(),
    };
    for (vertex, tangent) in tangents.iter_mut().enumerate() {
        let [x, y, z, _] = normals.get(vertex).copied().unwrap_or_default();
        let normal = Xyz::<Scalar>::splat([x, y, z]).direction();
        let unit = unit_tangent(Xyz::of(tangent.map(Scalar)), normal);
        *tangent = unit.with_w(Scalar(1f32.copysign(tangent[3]))).map(|component| component.0);
    }
    Ok(tangents)
}

fn computed_tangents(context: &mut Context, rest: &Mesh<'_>, options: &DeformerOptions<'_>) -> Result<Array<Record>> {
    let len = rest.vertex_count();
    let mut mesh = *rest;
    let mut normals = Array::<Record>::zeroed(context.allocator(), if rest.normal.is_some() { 0 } else { len })?;
    if rest.normal.is_none() {
        vertex_normals(context, rest, &Default::default(), StreamMut::packed(normals.as_flattened_mut(), 4)?)?;
        mesh = rest.with_normal(Stream::interleaved(&normals, Field::new(0, 3, Format::F32))?);
    }
    let mut tangents = Array::<Record>::zeroed(context.allocator(), len.next_multiple_of(BLOCK))?;
    vertex_tangents(context, &mesh, &options.tangent_options, StreamMut::packed(tangents.as_flattened_mut(), 4)?)?;
    Ok(tangents)
}

/// For each vertex, the first one that has the same position and normal.
fn number_classes<'a>(workspace: &mut Workspace<'a>, rest: &Mesh<'_>) -> Result<&'a mut [u32]> {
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
