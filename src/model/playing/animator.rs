//! Sampling a clip into what a pose needs.

use std::ops::Range;

use glam::{DMat4, DVec3, Mat4};

use crate::Result;
use crate::animation::{Clip, Property, Skeleton, Transform};
use crate::error::{ensure, error};
use crate::model::Model;
use crate::model::arrays::{Budget, collected, push, repeated};
use crate::units::Duration;

/// The pose of one character: it samples a model's clips into joint matrices, morph weights and part transforms.
///
/// It shares the model's keyframes and does not borrow the model, so keep one for each character on screen. It starts
/// in the pose that the file was saved in, and sampling allocates nothing.
#[derive(Clone, Debug)]
pub struct Animator {
    clips: Vec<Clip>,
    skeletons: Vec<Skeleton>,
    nodes: Vec<AnimatedNode>,
    placements: Vec<AnimatedPart>,
    root_offset: DVec3,
    worlds: Vec<DMat4>,
    /// One list for each skeleton.
    joint_matrices: Vec<Vec<Mat4>>,
    rest_weights: Vec<f32>,
    weights: Vec<f32>,
}

#[derive(Clone, Debug)]
struct AnimatedNode {
    parent: Option<usize>,
    /// To its parent's space, now.
    matrix: DMat4,
    /// At rest and now, if a clip moves it.
    transform: Option<Box<[Transform; 2]>>,
    weights: Range<usize>,
}

#[derive(Clone, Debug)]
struct AnimatedPart {
    part: usize,
    node: usize,
    skeleton: Option<usize>,
    weights: Range<usize>,
}

/// How one placed part stands at one moment. Apply the morph weights, then the joint matrices, then `matrix`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PartPose<'a> {
    /// Its number in [`Model::parts`].
    pub part: usize,
    /// Its number in [`Model::skeletons`], if the part is skinned.
    pub skeleton: Option<usize>,
    /// One for each of the part's morph targets.
    pub morph_weights: &'a [f32],
    /// One for each joint, from the part's space to the world. Empty if the part is not skinned.
    pub joint_matrices: &'a [Mat4],
    /// From the part's space to the world. It is the identity for a skinned part, which its joints place.
    pub matrix: DMat4,
}

impl Animator {
    /// An animator for the model as it is now.
    pub fn new(model: &Model) -> Result<Self> {
        let (mut nodes, mut placements, mut rest_weights) = (Vec::<AnimatedNode>::new(), Vec::new(), Vec::new());
        let targets = |&part: &usize| model.parts[part].geometry.morph_targets().len();
        let mut budget = Budget::new(0, 0);
        for (number, node) in model.nodes.iter().enumerate() {
            let (first, count) = (rest_weights.len(), node.parts.iter().map(targets).max().unwrap_or(0));
            let weights = match node.parent.filter(|_| node.is_instance) {
                Some(parent) if !nodes[parent].weights.is_empty() => nodes[parent].weights.clone(),
                owner => {
                    budget.spend(count, 8).map_err(|error| error.within("the morph weights of every node"))?;
                    let given = node.morph_weights.iter().copied().chain(std::iter::repeat(0.0));
                    given.take(count).try_for_each(|weight| push(&mut rest_weights, weight))?;
                    owner.into_iter().for_each(|parent| nodes[parent].weights = first..first + count);
                    first..first + count
                }
            };
            for &part in &node.parts {
                let (skeleton, weights) =
                    (node.skeleton_of(&model.parts[part]), weights.start..weights.start + targets(&part));
                push(&mut placements, AnimatedPart { part, node: number, skeleton, weights })?;
            }
            let transform = node.transform.as_deref().map(|&rest| Box::new([rest; 2]));
            push(&mut nodes, AnimatedNode { parent: node.parent, matrix: node.matrix, transform, weights })?;
        }
        let joint_matrices = model.skeletons.iter().map(|skeleton| repeated(Mat4::IDENTITY, skeleton.joints().len()));
        let mut animator = Self {
            clips: model.clips.clone(),
            skeletons: model.skeletons.clone(),
            root_offset: model.root_offset,
            worlds: repeated(DMat4::IDENTITY, nodes.len())?,
            joint_matrices: joint_matrices.collect::<Result<_>>()?,
            weights: collected(rest_weights.iter().copied())?,
            rest_weights,
            nodes,
            placements,
        };
        animator.place_nodes();
        Ok(animator)
    }

    /// Takes the pose that a clip has at a time. Whatever the clip does not animate is as the file was saved.
    ///
    /// A time outside the clip gives its first or last pose. To loop, take the time modulo [`Clip::duration`].
    pub fn sample(&mut self, clip: usize, time: Duration) -> Result<()> {
        let (count, time) = (self.clips.len(), time.value());
        ensure!(clip < count, IndexRange, "clip {clip} was asked for, but the model has {count}");
        ensure!(time.is_finite(), Argument, "the time is {time}; it must be finite");
        self.weights.copy_from_slice(&self.rest_weights);
        self.nodes.iter_mut().filter_map(|node| node.transform.as_deref_mut()).for_each(|[rest, now]| *now = *rest);
        for channel in self.clips[clip].channels.iter() {
            let (node, sample) = (&mut self.nodes[channel.node], channel.at(time));
            match (channel.property, node.transform.as_deref_mut()) {
                (Property::MorphWeights, _) => {
                    let weights = self.weights[node.weights.clone()].iter_mut().take(channel.width());
                    weights.enumerate().for_each(|(target, weight)| *weight = sample.component(target) as f32);
                }
                (Property::Translation, Some([_, now])) => now.translation = sample.vector(),
                (Property::Rotation, Some([_, now])) => now.rotation = sample.rotation(),
                (Property::Scale, Some([_, now])) => now.scale = sample.vector(),
                (_, None) => {}
            }
        }
        for node in &mut self.nodes {
            if let Some([_, now]) = node.transform.as_deref() {
                let offset = if node.parent.is_none() { self.root_offset } else { DVec3::ZERO };
                node.matrix = Transform { translation: now.translation + offset, ..*now }.matrix();
            }
        }
        self.place_nodes();
        Ok(())
    }

    fn place_nodes(&mut self) {
        for (number, node) in self.nodes.iter().enumerate() {
            self.worlds[number] = node.parent.map_or(node.matrix, |parent| self.worlds[parent] * node.matrix);
        }
        for (skeleton, matrices) in self.skeletons.iter().zip(&mut self.joint_matrices) {
            matrices.iter_mut().zip(skeleton.matrices(&self.worlds)).for_each(|(matrix, new)| *matrix = new);
        }
    }

    /// The pose of every placed part, in the order of [`Model::placed_parts`].
    pub fn poses(&self) -> impl ExactSizeIterator<Item = PartPose<'_>> {
        self.placements.iter().map(|placed| self.pose_of(placed))
    }

    /// The pose of one entry of [`Model::placed_parts`].
    pub fn pose(&self, placement: usize) -> Result<PartPose<'_>> {
        let count = self.placements.len();
        let missing = || error!(IndexRange, "placement {placement} was asked for, but there are {count}");
        self.placements.get(placement).map(|placed| self.pose_of(placed)).ok_or_else(missing)
    }

    fn pose_of(&self, placed: &AnimatedPart) -> PartPose<'_> {
        PartPose {
            part: placed.part,
            skeleton: placed.skeleton,
            morph_weights: &self.weights[placed.weights.clone()],
            joint_matrices: placed.skeleton.map_or(&[], |skeleton| &self.joint_matrices[skeleton]),
            matrix: if placed.skeleton.is_some() { DMat4::IDENTITY } else { self.worlds[placed.node] },
        }
    }

    /// Each node that a clip moves, with its matrix to its parent's space.
    pub(crate) fn moved_nodes(&self) -> impl Iterator<Item = (usize, DMat4)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.filter(|(_, node)| node.transform.is_some()).map(|(number, node)| (number, node.matrix))
    }
}
