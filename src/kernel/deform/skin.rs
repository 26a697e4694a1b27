//! Linear-blend skinning.

use std::ops::Range;

use glam::Mat4;

use crate::buffer::{Format, Stream, StreamMut};
use crate::context::Disjoint;
use crate::error::{ensure, error};
use crate::kernel::access::{Sink, Source};
use crate::simd::{Lanes, MAX_LANES, Vector, Xyz, each, with_lanes};
use crate::{Context, Result};

const GRAIN: usize = 1 << 15;

/// How vertices follow a skeleton.
#[derive(Clone, Copy, Debug)]
pub struct Skin<'a> {
    joints: Stream<'a>,
    weights: Stream<'a>,
    matrices: &'a [[f32; 16]],
}

impl<'a> Skin<'a> {
    /// Four joint numbers and four weights for each vertex, and each joint's matrix from the rest pose to this one.
    pub fn new(joints: Stream<'a>, weights: Stream<'a>, matrices: &'a [Mat4]) -> Self {
        Self::with_columns(joints, weights, bytemuck::cast_slice(matrices))
    }

    pub(crate) fn with_columns(joints: Stream<'a>, weights: Stream<'a>, matrices: &'a [[f32; 16]]) -> Self {
        Self { joints, weights, matrices }
    }
}

/// The attributes to pose: for each, the rest pose and where the result goes.
#[derive(Debug)]
pub struct SkinStreams<'a> {
    position: (Stream<'a>, StreamMut<'a>),
    normal: Option<(Stream<'a>, StreamMut<'a>)>,
    tangent: Option<(Stream<'a>, StreamMut<'a>)>,
}

impl<'a> SkinStreams<'a> {
    /// Positions alone.
    pub fn new(rest: Stream<'a>, posed: StreamMut<'a>) -> Self {
        Self { position: (rest, posed), normal: None, tangent: None }
    }

    /// Normals too.
    pub fn with_normal(self, rest: Stream<'a>, posed: StreamMut<'a>) -> Self {
        Self { normal: Some((rest, posed)), ..self }
    }

    /// Four-component tangents too.
    pub fn with_tangent(self, rest: Stream<'a>, posed: StreamMut<'a>) -> Self {
        Self { tangent: Some((rest, posed)), ..self }
    }
}

/// Moves each vertex by the weighted sum of its joints' matrices.
///
/// Weights are used as given. Normals and tangents are turned by the same matrix, as a vertex shader does, and made
/// unit length. A joint with a weight of zero may be any number.
pub fn skin(context: &mut Context, skin: &Skin<'_>, streams: SkinStreams<'_>) -> Result<()> {
    let len = streams.position.0.len();
    let position = checked(streams.position, "position", len)?;
    let normal = streams.normal.map(|pair| checked(pair, "normal", len)).transpose()?;
    let tangent = streams.tangent.map(|pair| checked(pair, "tangent", len)).transpose()?;
    Source::<4>::new(skin.joints, "joints", len)?;
    let weights = Source::new(skin.weights, "weights", len)?;
    ensure!(len == 0 || !skin.matrices.is_empty(), Argument, "there are no joint matrices");
    let mut workspace = context.workspace();
    let joints = workspace.scratch.take::<[u32; 4]>(len.next_multiple_of(MAX_LANES))?;
    let tier = workspace.tier;
    with_lanes!(tier, L => read_joints(skin, joints))?;
    let pose = Pose { joints, weights, matrices: skin.matrices, position, normal, tangent };
    // SAFETY: each job writes its own vertices.
    let pose = unsafe { Disjoint::new(pose) };
    workspace.jobs.run_ranges(len, GRAIN, &|range| with_lanes!(tier, L => pose.run::<L>(range)));
    Ok(())
}

type Channel<'a, const N: usize> = (Source<'a, N>, Sink<'a, N>);

fn checked<'a, const N: usize>(
    (rest, posed): (Stream<'a>, StreamMut<'a>),
    name: &str,
    len: usize,
) -> Result<Channel<'a, N>> {
    Ok((Source::new(rest, name, len)?, Sink::new(posed, name, len).map_err(|error| error.within("the output"))?))
}

/// Widens the joint numbers, and checks that each names a matrix or has no weight. Those become 0.
#[inline(always)]
fn read_joints(skin: &Skin<'_>, joints: &mut [[u32; 4]]) -> Result<()> {
    let (stream, layout) = (skin.joints, skin.joints.layout());
    let (joints, padding) = joints.split_at_mut(stream.len());
    padding.fill([0; 4]);
    for (vertex, joints) in joints.iter_mut().enumerate() {
        let address = layout.address(vertex, 0);
        *joints = match (layout.format, layout.is_adjacent()) {
            // SAFETY: the vertex exists, and its four components lie side by side.
            (Format::U8, true) => unsafe { address.cast::<[u8; 4]>().read() }.map(u32::from),
            // SAFETY: as above.
            (Format::U16, true) => unsafe { address.cast::<[u16; 4]>().read_unaligned() }.map(u32::from),
            _ => each(|at| {
                Some(stream.get_f64(vertex, at)).filter(|&joint| joint >= 0.0).map_or(u32::MAX, |joint| joint as u32)
            }),
        };
    }
    let count = skin.matrices.len();
    if crate::kernel::mesh::vertex_span(joints.as_flattened()).1 as usize >= count {
        for (slot, joint) in
            joints.as_flattened_mut().iter_mut().enumerate().filter(|(_, joint)| **joint as usize >= count)
        {
            let (vertex, at) = (slot / 4, slot % 4);
            if skin.weights.get(vertex, at) != 0.0 {
                let joint = stream.get_f64(vertex, at);
                return Err(error!(
                    IndexRange,
                    "joint {at} of vertex {vertex} is {joint}, but there are {count} matrices"
                ));
            }
            *joint = 0;
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Pose<'a> {
    joints: &'a [[u32; 4]],
    weights: Source<'a, 4>,
    matrices: &'a [[f32; 16]],
    position: Channel<'a, 3>,
    normal: Option<Channel<'a, 3>>,
    tangent: Option<Channel<'a, 4>>,
}

impl Pose<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self, range: Range<usize>) {
        for first in range.step_by(L::LANES) {
            let [x, y, z, translation] = self.blended_columns::<L>(first);
            let (rest, posed) = self.position;
            let moved = combine([x, y, z], rest.lanes(first)) + translation;
            posed.set_lanes(first, [moved.x.with_one_nan(), moved.y.with_one_nan(), moved.z.with_one_nan()]);
            if let Some((rest, posed)) = self.normal {
                posed.set_lanes(first, combine([x, y, z], rest.lanes(first)).normalized().to_array());
            }
            if let Some((rest, posed)) = self.tangent {
                let tangent = rest.lanes::<L>(first);
                posed.set_lanes(first, combine([x, y, z], tangent).normalized().with_w(tangent[3].with_one_nan()));
            }
        }
    }

    /// Blends each vertex's matrices two columns at a time, then turns the columns into lanes.
    #[inline(always)]
    fn blended_columns<L: Lanes>(&self, first: usize) -> [Xyz<L>; 4] {
        let (mut weights, mut blended) = ([[0.0f32; MAX_LANES]; 4], [[0.0f32; 16]; MAX_LANES]);
        for (lanes, plane) in self.weights.lanes::<L>(first).into_iter().zip(&mut weights) {
            lanes.store(plane);
        }
        for (lane, joints) in self.joints[first..][..L::LANES].iter().enumerate() {
            let (mut low, mut high) = (L::Pair::zero(), L::Pair::zero());
            for (&joint, weights) in joints.iter().zip(&weights) {
                let (matrix, weight) = (&self.matrices[joint as usize], L::Pair::splat(weights[lane]));
                low = low + L::Pair::load(matrix) * weight;
                high = high + L::Pair::load(&matrix[8..]) * weight;
            }
            low.store(&mut blended[lane]);
            high.store(&mut blended[lane][8..]);
        }
        each(
            #[inline(always)]
            |column| {
                Xyz::of(L::from_items(
                    #[inline(always)]
                    |lane| L::Quad::load(&blended[lane][column * 4..]),
                ))
            },
        )
    }
}

#[inline(always)]
fn combine<L: Lanes, const N: usize>(columns: [Xyz<L>; 3], amounts: [L; N]) -> Xyz<L> {
    columns[0] * amounts[0] + columns[1] * amounts[1] + columns[2] * amounts[2]
}
