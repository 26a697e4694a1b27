//! Skinning.

use std::ops::Range;

use glam::Mat4;

use super::blend::{BlendRoom, Blender, Directions};
use super::influences::Influences;
use super::linear::Vectors;
use super::posed::{AHEAD, NO_EXTENT, NORMAL, POSITION, SharedBounds, TANGENT, Vertices, enclose};
use super::{Skinning, palette};
use crate::buffer::{Layout, Stream, StreamMut};
use crate::context::{Disjoint, Shared, part_range};
use crate::error::ensure;
use crate::kernel::access::{Direct, check_input, check_output};
use crate::kernel::block::{BLOCK, Reader, Writer};
use crate::kernel::mesh::runs;
use crate::math::BoundingBox;
use crate::simd::{Scalar, Vector};
use crate::{Context, Result};

/// The fewest vertices in a job.
const GRAIN: usize = 1 << 13;

/// One job's working memory.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Room {
    pub vertices: Vertices,
    pub blend: BlendRoom,
}

/// How vertices follow a skeleton.
#[derive(Clone, Copy, Debug)]
pub struct Skin<'a> {
    influences: Influences<'a>,
    matrices: &'a [[f32; 16]],
    skinning: Skinning,
}

impl<'a> Skin<'a> {
    /// One to eight joint numbers for each vertex and as many weights, and each joint's matrix from the rest pose to
    /// this one.
    pub fn new(joints: Stream<'a>, weights: Stream<'a>, matrices: &'a [Mat4]) -> Self {
        Self::with_columns(joints, weights, bytemuck::cast_slice(matrices))
    }

    pub(crate) fn with_columns(joints: Stream<'a>, weights: Stream<'a>, matrices: &'a [[f32; 16]]) -> Self {
        Self { influences: Influences { first: [joints, weights], more: None }, matrices, skinning: Skinning::Linear }
    }

    /// Further influences in streams of their own, as glTF stores them. There can be eight in all.
    pub fn more_influences(mut self, joints: Stream<'a>, weights: Stream<'a>) -> Self {
        self.influences.more = Some([joints, weights]);
        self
    }

    /// How the joints are blended. By default, linearly.
    pub fn skinning(self, skinning: Skinning) -> Self {
        Self { skinning, ..self }
    }
}

/// The attributes to pose: for each, the rest pose and where the result goes.
#[derive(Debug)]
pub struct SkinStreams<'a> {
    position: (Stream<'a>, StreamMut<'a>),
    normal: Option<(Stream<'a>, StreamMut<'a>)>,
    tangent: Option<(Stream<'a>, StreamMut<'a>)>,
    bounds: Option<&'a mut BoundingBox>,
}

impl<'a> SkinStreams<'a> {
    /// Positions alone.
    pub fn new(rest: Stream<'a>, posed: StreamMut<'a>) -> Self {
        Self { position: (rest, posed), normal: None, tangent: None, bounds: None }
    }

    /// Normals too.
    pub fn with_normal(self, rest: Stream<'a>, posed: StreamMut<'a>) -> Self {
        Self { normal: Some((rest, posed)), ..self }
    }

    /// Four-component tangents too.
    pub fn with_tangent(self, rest: Stream<'a>, posed: StreamMut<'a>) -> Self {
        Self { tangent: Some((rest, posed)), ..self }
    }

    /// The box around the posed positions too.
    pub fn with_bounds(self, bounds: &'a mut BoundingBox) -> Self {
        Self { bounds: Some(bounds), ..self }
    }
}

/// Moves each vertex by the weighted sum of its joints' matrices.
///
/// Weights are used as given. Normals and tangents are turned by the same matrix, as a vertex shader does, and made
/// unit length. A joint with a weight of zero may be any number.
pub fn skin(context: &mut Context, skin: &Skin<'_>, streams: SkinStreams<'_>) -> Result<()> {
    let len = streams.position.0.len();
    let directions = Directions { normal: streams.normal.is_some(), tangent: streams.tangent.is_some() };
    let SkinStreams { position, normal, tangent, bounds: bounds_output } = streams;
    let pairs = [(Some(position), "position", POSITION), (normal, "normal", NORMAL), (tangent, "tangent", TANGENT)];
    for (pair, name, planes) in &pairs {
        let Some((rest, posed)) = pair else { continue };
        check_input(rest, name, len, planes.len())?;
        check_output(posed, name, len, planes.len()).map_err(|error| error.within("the output"))?;
    }
    skin.influences.check_shape(len)?;
    ensure!(len == 0 || !skin.matrices.is_empty(), Argument, "there are no joint matrices");
    let mut workspace = context.workspace();
    let (tier, table) = (workspace.tier, skin.influences.table(workspace.tier, skin.matrices.len())?);
    let palette = workspace.scratch.take(table.joint_count)?;
    palette::prepare(tier, skin.matrices, skin.skinning, palette);
    let parts = workspace.jobs.parts(len, GRAIN);
    let rooms = Shared::new(workspace.scratch.take::<Room>(parts)?);
    let in_jobs = |work: &(dyn Fn(Range<usize>, &mut Blender<'_>, &mut Vertices) + Sync)| {
        workspace.jobs.run(parts, &|part| {
            // SAFETY: each job has its own room, and the table was checked against the matrices.
            unsafe {
                let Room { vertices, blend } = &mut rooms.part(part..part + 1)[0];
                let blender = &mut Blender::new(tier, &table, palette, skin.skinning, directions, blend);
                work(part_range(len, parts, part), blender, vertices);
            }
        })
    };

    let layouts = pairs.each_ref().map(|(pair, ..)| pair.as_ref().map(|(rest, posed)| [rest.layout(), posed.layout()]));
    let may_be_direct = skin.skinning == Skinning::Linear && bounds_output.is_none() && len >= tier.lanes();
    if let Some(vectors) = direct_vectors(layouts).filter(|_| may_be_direct) {
        // SAFETY: each job writes its own vertices.
        let vectors = unsafe { Disjoint::new(vectors) };
        in_jobs(&|items, blender, _| {
            for block in runs(items, BLOCK).map(|block| block.start.min(block.end - tier.lanes())..block.end) {
                // SAFETY: the streams have these items, and no output is an input.
                unsafe {
                    blender.skin_linearly(block.clone(), &vectors, block.start, block.len());
                    layouts[2].into_iter().for_each(|tangents| copy_handedness(tangents, block.clone()));
                }
            }
        });
        return Ok(());
    }

    let (mut reader, mut writer) = (Reader::new(len), Writer::new(len));
    for (pair, _, planes) in pairs {
        let Some((rest, posed)) = pair else { continue };
        reader.add(rest, planes.clone());
        writer.add(posed, planes);
    }
    let bounds = bounds_output.is_some().then(SharedBounds::new);
    // SAFETY: each job writes its own vertices.
    let writer = unsafe { Disjoint::new(writer) };
    in_jobs(&|items, blender, vertices| {
        let mut extent = NO_EXTENT;
        for block in runs(items, BLOCK) {
            let later = block.start + AHEAD..block.end + AHEAD;
            reader.prefetch(later.clone());
            reader.read(tier, block.clone(), vertices);
            blender.skin(block.clone(), vertices);
            writer.prefetch(later);
            writer.write(tier, block.clone(), vertices);
            if bounds.is_some() {
                enclose(tier, &mut extent, vertices, block.len());
            }
        }
        bounds.iter().for_each(|bounds| bounds.add(&extent));
    });
    bounds_output.into_iter().zip(bounds).for_each(|(output, bounds)| *output = bounds.into_box());
    Ok(())
}

/// The inputs and the outputs, if all are f32 that need no copy and no output is an input.
#[inline(always)]
fn direct_vectors(layouts: [Option<[&Layout; 2]>; 3]) -> Option<[Vectors; 2]> {
    let mut places = [[None; 3]; 2];
    for (which, [rest, posed]) in layouts.iter().enumerate().filter_map(|(which, pair)| Some((which, (*pair)?))) {
        (places[0][which], places[1][which]) = (Some(Direct::of(rest)), Some(Direct::of(posed)));
        let is_other = places.iter().any(|places| matches!(places[which], Some(Direct::Other)));
        if is_other || layouts.iter().flatten().any(|[input, _]| input.first[..3].contains(&posed.first[0])) {
            return None;
        }
    }
    let [from, to] =
        places.map(|[position, normal, tangent]| Some(Vectors { position: position?, directions: [normal, tangent] }));
    Some([from?, to?])
}

/// # Safety
/// Both must have these items, of four f32.
unsafe fn copy_handedness([rest, posed]: [&Layout; 2], items: Range<usize>) {
    for item in items {
        // SAFETY: the caller vouches for them.
        unsafe {
            let sign = rest.address(item, 3).cast::<f32>().read_unaligned();
            posed.address(item, 3).cast::<f32>().write_unaligned(Scalar(sign).with_one_nan().0);
        }
    }
}
