//! One character's pose, from its layers to its matrices.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, Mat4};

use super::clip::Clip;
use super::layer::{Layer, Mode, Source};
use super::matrices::Matrices;
use super::mix::Totals;
use super::pose::{LocalPose, Row};
use super::rig::{Rig, RigNode};
use super::skeleton::Skeleton;
use crate::Result;
use crate::buffer::arrays::{push, repeated};
use crate::error::{ensure, error};
use crate::simd::{Lanes, Tier, Vector, with_eight_lanes};
use crate::units::Duration;

/// The pose of one character: it blends a model's clips into joint matrices, morph weights and part transforms.
///
/// It shares the model's keyframes and does not borrow the model, so keep one for each character on screen. It starts
/// in the pose that the file was saved in, and posing it allocates nothing.
///
/// Its joints are those of the model's first skeleton, with the same numbers; then those of other skeletons; then every
/// other node that a clip moves.
#[derive(Clone, Debug)]
pub struct Animator {
    rig: Arc<Rig>,
    placements: Arc<Vec<Placement>>,
    /// Those that are not hidden.
    shown: Arc<Vec<usize>>,
    /// Where each skeleton's matrices start, and the last one's end.
    skeleton_starts: Arc<Vec<usize>>,
    tier: Tier,
    pose: LocalPose,
    /// Room for the next pose, or for the last.
    spare: LocalPose,
    matrices: Matrices,
    mixer: Mixer,
}

/// A part on a node.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub part: usize,
    pub node: usize,
    pub skeleton: Option<usize>,
    pub morph_weights: Range<usize>,
    pub is_shown: bool,
}

/// How one placed part stands at one moment. Apply the morph weights, then the joint matrices, then `matrix`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PartPose<'a> {
    /// Its number in [`Model::parts`](crate::io::Model::parts).
    pub part: usize,
    /// Its number in [`Model::skeletons`](crate::io::Model::skeletons), if the part is skinned.
    pub skeleton: Option<usize>,
    /// One for each of the part's morph targets.
    pub morph_weights: &'a [f32],
    /// One for each joint, from the part's space to the world. Empty if the part is not skinned.
    pub joint_matrices: &'a [Mat4],
    /// From the part's space to the world. It is the identity for a skinned part, which its joints place.
    pub matrix: DMat4,
}

impl Animator {
    pub(crate) fn of(
        nodes: &[RigNode<'_>],
        skeletons: &[Skeleton],
        clips: &[Clip],
        placements: Vec<Placement>,
        morph_weights: &[f32],
    ) -> Result<Self> {
        let rig = Rig::new(nodes, skeletons, clips, morph_weights)?;
        let mut skeleton_starts = vec![0];
        for (number, skeleton) in skeletons.iter().enumerate() {
            let end = skeleton_starts[number] + skeleton.joints.len();
            push(&mut skeleton_starts, end)?;
        }
        let mut shown = Vec::new();
        (0..placements.len()).filter(|&at| placements[at].is_shown).try_for_each(|at| push(&mut shown, at))?;
        let blank = || LocalPose::new(rig.joints.len(), morph_weights);
        let mut animator = Self {
            shown: shown.into(),
            placements: placements.into(),
            skeleton_starts: skeleton_starts.into(),
            tier: Tier::from_environment().ok().flatten().map_or(Tier::detect(), |cap| cap.min(Tier::detect())),
            pose: blank()?,
            spare: blank()?,
            matrices: rig.hierarchy.matrices()?,
            mixer: Mixer { layer: blank()?, origin: blank()?, totals: repeated(Row::default(), rig.rest.blocks())? },
            rig: rig.into(),
        };
        animator.blend(&[])?;
        Ok(animator)
    }

    /// Takes the pose that a clip has at a time. Whatever the clip does not animate is as the file was saved.
    ///
    /// A time outside the clip gives its first or last pose.
    pub fn sample(&mut self, clip: usize, time: Duration) -> Result<()> {
        let layer = Layer::clip(clip, time);
        layer.check(self.rig.clips.len(), &self.pose)?;
        self.blend(&[layer])
    }

    /// Takes the pose that some layers make together. A joint that none gives a weight is as the file was saved.
    ///
    /// If a layer is wrong, the pose stays as it was.
    pub fn blend(&mut self, layers: &[Layer<'_>]) -> Result<()> {
        self.blend_of(layers.len(), &|number| Ok(layers[number]))
    }

    /// The layers may look at the animator's own pose, which is written after the last has been read.
    pub(crate) fn blend_of<'a>(&mut self, count: usize, layer: &dyn Fn(usize) -> Result<Layer<'a>>) -> Result<()> {
        let mut reads_a_pose = false;
        for number in 0..count {
            let checked = layer(number).and_then(|layer| {
                reads_a_pose |= matches!(layer.source, Source::Pose(_));
                layer.check(self.rig.clips.len(), &self.pose)
            });
            checked.map_err(|error| error.within(format_args!("layers[{number}]")))?;
        }
        let sum = if reads_a_pose { &mut self.spare } else { &mut self.pose };
        with_eight_lanes!(self.tier, L => self.mixer.mix::<<L as Lanes>::Pair>(&self.rig, count, layer, sum));
        if reads_a_pose {
            self.pose.copy_from(&self.spare);
        }
        self.update();
        Ok(())
    }

    /// Each joint's place in its parent's space, and the morph weights.
    pub fn local_pose(&self) -> &LocalPose {
        &self.pose
    }

    /// Lets you change the local pose, and then makes the matrices again. After an error the pose stays as it was.
    pub fn edit(&mut self, change: impl FnOnce(&mut LocalPose) -> Result<()>) -> Result<()> {
        self.spare.copy_from(&self.pose);
        let mut changed = change(&mut self.pose);
        if changed.is_ok() {
            changed = Layer::pose(&self.pose).check(0, &self.rig.rest);
        }
        match changed {
            Ok(()) => self.update(),
            Err(_) => self.pose.clone_from(&self.spare),
        }
        changed
    }

    /// Whoever writes to it must then [`update`](Self::update).
    pub(crate) fn local_pose_mut(&mut self) -> &mut LocalPose {
        &mut self.pose
    }

    pub(crate) fn update(&mut self) {
        with_eight_lanes!(self.tier, L => self.rig.hierarchy.place::<L>(&self.pose, &mut self.matrices));
    }

    /// The number of the first joint with this name. If there is none, the error lists the names that there are.
    pub fn find_joint(&self, name: &str) -> Result<usize> {
        self.rig.find_joint(name)
    }

    /// From a joint's space to the world: where to put what it holds.
    pub fn joint_to_world(&self, joint: usize) -> Result<DMat4> {
        self.pose.check_joint(joint)?;
        Ok(self.matrices.world(self.rig.joints[joint].node))
    }

    /// In a mask that has a number for each joint, sets those of one joint and of all under it.
    pub fn mask_branch(&self, mask: &mut [f32], joint: usize, factor: f32) -> Result<()> {
        let Rig { joints, parents, .. } = &*self.rig;
        self.pose.check_joint(joint)?;
        let count = joints.len();
        ensure!(mask.len() == count, Mismatch, "the mask has {} numbers, but there are {count} joints", mask.len());
        let top = joints[joint].node;
        for (number, joint) in mask.iter_mut().zip(joints) {
            // A parent's number is less than its child's.
            let mut above =
                std::iter::successors(Some(joint.node), |&node| parents[node]).take_while(|&node| node >= top);
            if above.any(|node| node == top) {
                *number = factor;
            }
        }
        Ok(())
    }

    /// The pose of every placed part, in the order of [`Model::placed_parts`](crate::io::Model::placed_parts).
    pub fn poses(&self) -> impl ExactSizeIterator<Item = PartPose<'_>> {
        self.shown.iter().map(|&at| self.pose_of(&self.placements[at]))
    }

    /// The same, with the parts of hidden nodes among them.
    pub(crate) fn all_poses(&self) -> impl ExactSizeIterator<Item = PartPose<'_>> {
        self.placements.iter().map(|placed| self.pose_of(placed))
    }

    /// The pose of one entry of [`Model::placed_parts`](crate::io::Model::placed_parts).
    pub fn pose(&self, placement: usize) -> Result<PartPose<'_>> {
        let count = self.shown.len();
        let missing = || error!(IndexRange, "placement {placement} was asked for, but there are {count}");
        self.shown.get(placement).map(|&at| self.pose_of(&self.placements[at])).ok_or_else(missing)
    }

    fn pose_of(&self, placed: &Placement) -> PartPose<'_> {
        let joints = placed.skeleton.map_or(0..0, |it| self.skeleton_starts[it]..self.skeleton_starts[it + 1]);
        PartPose {
            part: placed.part,
            skeleton: placed.skeleton,
            morph_weights: &self.pose.morph_weights[placed.morph_weights.clone()],
            joint_matrices: &self.matrices.joints[joints],
            matrix: if placed.skeleton.is_some() { DMat4::IDENTITY } else { self.matrices.world(placed.node) },
        }
    }

    /// Each node that a joint moves, in order, with its matrix to its parent's space.
    pub(crate) fn moved_nodes(&self) -> impl DoubleEndedIterator<Item = (usize, DMat4)> {
        self.rig.moved.iter().map(|&(node, joint)| (node, self.matrices.local(joint)))
    }
}

/// Room for a blend.
#[derive(Clone, Debug)]
struct Mixer {
    layer: LocalPose,
    /// What an additive layer is measured from.
    origin: LocalPose,
    totals: Vec<Row>,
}

impl Mixer {
    #[inline(always)]
    fn mix<'a, V: Vector>(
        &mut self,
        rig: &Rig,
        count: usize,
        layer: &dyn Fn(usize) -> Result<Layer<'a>>,
        sum: &mut LocalPose,
    ) {
        let mut totals = Totals { joints: &mut self.totals, morphs: 0.0 };
        let mut is_averaged = false;
        let mut first_on_top = count;
        for number in 0..count {
            let Ok(layer @ Layer { weight: f32::MIN_POSITIVE.., .. }) = &layer(number) else { continue };
            let is_first = totals.morphs == 0.0;
            if layer.mode != Mode::Averaged {
                first_on_top = first_on_top.min(number);
            } else if is_first && layer.mask.is_none() {
                read_over::<V>(rig, layer, &rig.rest, sum);
                totals.joints.fill(Row([layer.weight; _]));
                totals.morphs = layer.weight;
            } else {
                if is_first {
                    sum.copy_from(&rig.rest);
                    totals.joints.fill(Row::default());
                }
                read_over::<V>(rig, layer, &rig.rest, &mut self.layer);
                sum.average::<V>(&self.layer, layer, &mut totals);
                is_averaged = true;
            }
        }
        if is_averaged {
            sum.normalize::<V>();
        } else if totals.morphs == 0.0 {
            sum.copy_from(&rig.rest);
        }
        for number in first_on_top..count {
            let Ok(layer @ Layer { weight: f32::MIN_POSITIVE.., .. }) = &layer(number) else { continue };
            self.put_on_top::<V>(rig, layer, sum);
        }
    }

    #[inline(always)]
    fn put_on_top<V: Vector>(&mut self, rig: &Rig, layer: &Layer<'_>, sum: &mut LocalPose) {
        match layer.mode {
            Mode::Averaged => {}
            Mode::Overriding => {
                read_over::<V>(rig, layer, sum, &mut self.layer);
                sum.override_with::<V>(&self.layer, layer);
            }
            Mode::Additive => {
                read_over::<V>(rig, layer, &rig.rest, &mut self.layer);
                self.origin.copy_from(&rig.rest);
                if let Source::Clip(clip, _) = layer.source {
                    rig.clips[clip].0.sample::<V>(0.0, &mut self.origin);
                }
                sum.add::<V>(&self.layer, &self.origin, layer);
            }
        }
    }
}

/// Writes a layer's source, with what it lacks from `under`. Its rotations are of unit length.
#[inline(always)]
fn read_over<V: Vector>(rig: &Rig, layer: &Layer<'_>, under: &LocalPose, pose: &mut LocalPose) {
    match &layer.source {
        &Source::Clip(clip, time) => {
            let (tracks, duration) = &rig.clips[clip];
            match tracks.joints_animated == pose.joint_count() {
                true => pose.morph_weights.copy_from_slice(&under.morph_weights),
                false => pose.copy_from(under),
            }
            let time = f64::from(time.value());
            let laps = if layer.is_looped && *duration > 0.0 { (time / f64::from(*duration)).floor() } else { 0.0 };
            tracks.sample::<V>((time - laps * f64::from(*duration)) as f32, pose);
        }
        Source::Pose(view) => {
            pose.copy_from_view(view);
            pose.normalize::<V>();
        }
    }
}
