//! Each joint's place in its parent's space, as a struct of arrays.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use crate::Result;
use crate::buffer::arrays::{collected, repeated};
use crate::error::{ensure, error};
use crate::simd::{Vector, each};

/// Joints are worked on this many at a time.
pub(super) const WIDTH: usize = 8;

pub(super) const TRANSLATION: Range<usize> = 0..3;
pub(super) const ROTATION: Range<usize> = 3..7;
pub(super) const SCALE: Range<usize> = 7..10;
const PLANES: usize = SCALE.end;

/// One number of each joint in a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Row(pub [f32; WIDTH]);

impl Row {
    #[inline(always)]
    pub(super) fn get<V: Vector>(&self) -> V {
        V::load(&self.0)
    }

    #[inline(always)]
    pub(super) fn set<V: Vector>(&mut self, lanes: V) {
        lanes.store(&mut self.0);
    }
}

/// One joint's place in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointPose {
    /// Applied last.
    pub translation: Vec3,
    /// Its length does not count.
    pub rotation: Quat,
    /// Applied first.
    pub scale: Vec3,
}

/// A translation, a rotation and a scale for each of an [`Animator`](super::Animator)'s joints, and its morph weights.
///
/// Each component has an array of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalPose {
    joint_count: usize,
    /// Plane after plane, each padded to whole blocks.
    rows: Vec<Row>,
    pub(super) morph_weights: Vec<f32>,
}

/// A pose in anyone's arrays: x, y and z of the translations, then the rotations' four and the scales' three.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoseView<'a> {
    pub planes: [&'a [f32]; PLANES],
    pub morph_weights: &'a [f32],
}

impl PoseView<'_> {
    pub(crate) fn check_finite(&self) -> Result<()> {
        let first_bad = |values: &[f32]| {
            let has_any = values.iter().fold(false, |has_any, value| has_any | !value.is_finite());
            values.iter().take_while(|_| has_any).position(|value| !value.is_finite())
        };
        if let Some(joint) = self.planes.into_iter().find_map(first_bad) {
            return Err(error!(Argument, "joint {joint} of the pose is not finite"));
        }
        first_bad(self.morph_weights)
            .map_or(Ok(()), |at| Err(error!(Argument, "morph weight {at} of the pose is not finite")))
    }
}

impl LocalPose {
    /// Every joint is at its parent's place.
    pub(super) fn new(joint_count: usize, morph_weights: &[f32]) -> Result<Self> {
        let rows = repeated(Row::default(), joint_count.div_ceil(WIDTH) * PLANES)?;
        let mut pose = Self { joint_count, rows, morph_weights: collected(morph_weights.iter().copied())? };
        let first_one = (ROTATION.end - 1) * pose.blocks();
        pose.rows[first_one..].fill(Row([1.0; WIDTH]));
        Ok(pose)
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.joint_count
    }

    /// One joint's place.
    pub fn joint(&self, joint: usize) -> Result<JointPose> {
        self.check_joint(joint)?;
        let values = self.view().planes.map(|plane| plane[joint]);
        Ok(JointPose {
            translation: Vec3::from_slice(&values[TRANSLATION]),
            rotation: Quat::from_slice(&values[ROTATION]),
            scale: Vec3::from_slice(&values[SCALE]),
        })
    }

    /// Changes one joint.
    pub fn set_joint(&mut self, joint: usize, JointPose { translation, rotation, scale }: JointPose) -> Result<()> {
        self.check_joint(joint)?;
        self.set(TRANSLATION.start, joint, &translation.to_array());
        self.set(ROTATION.start, joint, &rotation.to_array());
        self.set(SCALE.start, joint, &scale.to_array());
        Ok(())
    }

    /// Every joint's x, then y and z.
    pub fn translations(&self) -> [&[f32]; 3] {
        each(|axis| self.view().planes[TRANSLATION][axis])
    }

    /// Every joint's quaternion: x, y, z and w.
    pub fn rotations(&self) -> [&[f32]; 4] {
        each(|axis| self.view().planes[ROTATION][axis])
    }

    /// Every joint's x, then y and z.
    pub fn scales(&self) -> [&[f32]; 3] {
        each(|axis| self.view().planes[SCALE][axis])
    }

    /// The weights of each node that has morph targets, node after node.
    pub fn morph_weights(&self) -> &[f32] {
        &self.morph_weights
    }

    /// The same, for writing.
    pub fn morph_weights_mut(&mut self) -> &mut [f32] {
        &mut self.morph_weights
    }

    pub(super) fn check_joint(&self, joint: usize) -> Result<()> {
        let count = self.joint_count;
        ensure!(joint < count, IndexRange, "joint {joint} was asked for, but there are {count}");
        Ok(())
    }

    #[inline(always)]
    pub(super) fn blocks(&self) -> usize {
        self.joint_count.div_ceil(WIDTH)
    }

    /// Some planes of a block, from the one numbered `first`.
    #[inline(always)]
    pub(super) fn lanes<V: Vector, const N: usize>(&self, first: usize, block: usize) -> [V; N] {
        each(
            #[inline(always)]
            |plane| self.rows[(first + plane) * self.blocks() + block].get(),
        )
    }

    #[inline(always)]
    pub(super) fn set_lanes<V: Vector, const N: usize>(&mut self, first: usize, block: usize, values: [V; N]) {
        let blocks = self.blocks();
        for (plane, lanes) in values.into_iter().enumerate() {
            self.rows[(first + plane) * blocks + block].set(lanes);
        }
    }

    pub(super) fn set(&mut self, first: usize, joint: usize, values: &[f32]) {
        let blocks = self.blocks();
        for (plane, &value) in (first..).zip(values) {
            self.rows[plane * blocks + joint / WIDTH].0[joint % WIDTH] = value;
        }
    }

    /// The other must be of the same size.
    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.rows.copy_from_slice(&other.rows);
        self.morph_weights.copy_from_slice(&other.morph_weights);
    }

    /// The view must be of the same size.
    pub(super) fn copy_from_view(&mut self, view: &PoseView<'_>) {
        let planes = self.planes_mut().into_iter().zip(view.planes);
        planes.for_each(|(to, from)| to.copy_from_slice(from));
        self.morph_weights.copy_from_slice(view.morph_weights);
    }

    pub(crate) fn view(&self) -> PoseView<'_> {
        let planes = each(|plane| &bytemuck::cast_slice(&self.rows[plane * self.blocks()..])[..self.joint_count]);
        PoseView { planes, morph_weights: &self.morph_weights }
    }

    fn planes_mut(&mut self) -> [&mut [f32]; PLANES] {
        let blocks = self.blocks().max(1);
        let mut planes =
            self.rows.chunks_mut(blocks).map(|rows| &mut bytemuck::cast_slice_mut(rows)[..self.joint_count]);
        std::array::from_fn(|_| planes.next().unwrap_or_default())
    }

    /// Where the planes and the morph weights start. They stay there as long as the pose lives.
    pub(crate) fn addresses(&mut self) -> ([*mut f32; PLANES], *mut f32) {
        let blocks = self.blocks();
        let first = self.rows.as_mut_ptr();
        (each(|plane| first.wrapping_add(plane * blocks).cast()), self.morph_weights.as_mut_ptr())
    }
}
