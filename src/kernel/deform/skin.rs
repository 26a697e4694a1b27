//! Skinning.

use std::ops::Range;

use glam::Mat4;

use super::blend::{BlendRoom, Blender};
use super::directions::Directions;
use super::influences::{Influences, Skinning};
use super::linear::Vectors;
use super::palette;
use super::posed::{AHEAD, NO_EXTENT, NORMAL, POSITION, SharedBounds, TANGENT, Vertices, enclose};
use crate::buffer::{Layout, Stream, StreamMut};
use crate::context::{Disjoint, Shared, SharedWrites, part_range};
use crate::error::ensure;
use crate::kernel::access::{Direct, check_input, check_output};
use crate::kernel::block::{BLOCK, Reader, Writer};
use crate::kernel::mesh::runs;
use crate::math::BoundingBox;
use crate::simd::{Tier, each};
use crate::{Context, Result};

/// The fewest vertices in a job.
const GRAIN: usize = 1 << 13;

/// One job's working memory.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Room {
    vertices: Vertices,
    blend: BlendRoom,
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
/// Only the proportions of a vertex's weights count, and a joint with a weight of zero may be any number. A vertex with no
/// weight follows its first joint, or joint 0 if there is no such matrix.
///
/// Normals and tangents are turned by the same matrix, as a vertex shader does, and made unit length. Tangents are made
/// square to the normals, and their w changes sign under a joint that mirrors.
pub fn skin(context: &mut Context, skin: &Skin<'_>, streams: SkinStreams<'_>) -> Result<()> {
    let len = streams.position.0.len();
    let directions = Directions { normal: streams.normal.is_some(), tangent: streams.tangent.is_some() };
    let pairs = [Some(&streams.position), streams.normal.as_ref(), streams.tangent.as_ref()];
    for ((pair, planes), name) in pairs.into_iter().zip(PLANES).zip(["position", "normal", "tangent"]) {
        let Some((rest, posed)) = pair else { continue };
        check_input(rest, name, len, planes.len())?;
        check_output(posed, name, len, planes.len()).map_err(|error| error.within("the output"))?;
    }
    skin.influences.check_shape(len)?;
    ensure!(len == 0 || !skin.matrices.is_empty(), Argument, "there are no joint matrices");
    let mut workspace = context.workspace();
    let tier = workspace.tier;
    let table = skin.influences.table(tier, skin.matrices.len())?;
    let matrices = &skin.matrices[..table.joint_count];
    let palette = workspace.scratch.take(matrices.len())?;
    palette::prepare(tier, matrices, skin.skinning, palette);
    let mirrors = directions.tangent && palette::any_mirrors(tier, matrices);
    let parts = workspace.jobs.parts(len, GRAIN);
    let rooms = Shared::new(workspace.scratch.take::<Room>(parts)?);
    let bounds = streams.bounds.is_some().then(SharedBounds::new);
    let call = Call {
        tier,
        // SAFETY: the table was checked against the matrices.
        blender: unsafe { Blender::new(tier, table, palette, skin.skinning, directions, mirrors) },
        layouts: pairs.map(|pair| pair.map(|(rest, posed)| [rest.layout(), posed.layout()])),
        len,
        bounds: bounds.as_ref(),
    };
    // SAFETY: each job writes its own vertices, and has its own room.
    unsafe {
        let call = Disjoint::new(&call);
        workspace.jobs.run(parts, &|part| call.run(part_range(len, parts, part), &mut rooms.part(part..part + 1)[0]));
    }
    streams.bounds.into_iter().zip(bounds).for_each(|(output, bounds)| *output = bounds.into_box());
    Ok(())
}

const PLANES: [Range<usize>; 3] = [POSITION, NORMAL, TANGENT];

/// A checked call.
struct Call<'a> {
    tier: Tier,
    blender: Blender<'a>,
    /// The input and the output of the positions, the normals and the tangents, which the call borrows.
    layouts: [Option<[&'a Layout; 2]>; 3],
    len: usize,
    bounds: Option<&'a SharedBounds>,
}

// SAFETY: all that it writes are the items of its outputs, and atomics.
unsafe impl SharedWrites for &Call<'_> {}

impl Call<'_> {
    fn run(&self, items: Range<usize>, room: &mut Room) {
        let direct = self.direct_vectors().filter(|_| self.bounds.is_none() && self.blender.has_fast_way(items.len()));
        let mut copiers = None;
        let mut extent = NO_EXTENT;
        for mut block in runs(items, BLOCK) {
            if let Some(vectors) = &direct {
                block.start = block.start.min(block.end - self.tier.lanes());
                // SAFETY: the streams have these items, and no output is an input, so a vertex can be moved twice.
                if unsafe { self.blender.skin_ordinary(block.clone(), vectors, block.start, &mut room.blend) } {
                    continue;
                }
            }
            let (reader, writer) = copiers.get_or_insert_with(|| self.copiers());
            let later = block.start + AHEAD..block.end + AHEAD;
            reader.prefetch(later.clone());
            if direct.is_some() || !self.skin_ordinary_copy(reader, block.clone(), room) {
                reader.read(self.tier, block.clone(), &mut room.vertices);
                self.blender.skin_any(block.clone(), &mut room.vertices, &mut room.blend);
            }
            writer.prefetch(later);
            writer.write(self.tier, block.clone(), &mut room.vertices);
            if self.bounds.is_some() {
                enclose(self.tier, &mut extent, &mut room.vertices, block.len());
            }
        }
        self.bounds.inspect(|bounds| bounds.add(&extent));
    }

    /// Reads a block into the room and moves it there by the fast way, if that can be done.
    fn skin_ordinary_copy(&self, reader: &Reader<'_>, block: Range<usize>, room: &mut Room) -> bool {
        if !self.blender.has_fast_way(block.len()) {
            return false;
        }
        reader.read(self.tier, block.clone(), &mut room.vertices);
        let planes = room.vertices.values.0.as_mut_ptr();
        let plane = |number: usize| planes.wrapping_add(number).cast();
        let vectors = Vectors {
            position: Direct::Planar(each(|axis| plane(POSITION.start + axis))),
            normal: self.layouts[1].map(|_| Direct::Planar(each(|axis| plane(NORMAL.start + axis)))),
            tangent: self.layouts[2].map(|_| Direct::Planar(each(|axis| plane(TANGENT.start + axis)))),
        };
        // SAFETY: the planes hold the block.
        unsafe { self.blender.skin_ordinary(block, &[vectors; 2], 0, &mut room.blend) }
    }

    fn copiers(&self) -> (Reader<'_>, Writer<'_>) {
        let mut reader = Reader::new(self.len);
        let mut writer = Writer::new(self.len);
        for (pair, planes) in self.layouts.into_iter().zip(PLANES) {
            let Some([rest, posed]) = pair else { continue };
            // SAFETY: the call borrows these streams, and each job writes its own vertices.
            unsafe {
                reader.add(Stream::from_layout(*rest), planes.clone());
                writer.add(StreamMut::from_layout(*posed), planes);
            }
        }
        (reader, writer)
    }

    /// The inputs and the outputs, if all are f32 that need no copy and no output is an input.
    #[inline(always)]
    fn direct_vectors(&self) -> Option<[Vectors; 2]> {
        fn direct<const N: usize>(pair: Option<[&Layout; 2]>, side: usize) -> Option<Option<Direct<N>>> {
            Some(pair.map(|pair| Direct::of(pair[side]))).filter(|place| !matches!(place, Some(Direct::Other)))
        }
        let pairs = || self.layouts.iter().flatten();
        if pairs().any(|[_, posed]| pairs().any(|[rest, _]| rest.first[..3].contains(&posed.first[0]))) {
            return None;
        }
        let [position, normal, tangent] = self.layouts;
        let vectors = |side| {
            let position = direct(position, side)??;
            Some(Vectors { position, normal: direct(normal, side)?, tangent: direct(tangent, side)? })
        };
        Some([vectors(0)?, vectors(1)?])
    }
}
