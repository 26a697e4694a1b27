//! What never changes in an animator: its joints, their hierarchy and its clips.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::channel::{Property, Transform};
use super::clip::Clip;
use super::matrices::{Hierarchy, Place};
use super::pose::{LocalPose, ROTATION, SCALE, TRANSLATION};
use super::skeleton::Skeleton;
use super::tracks::{MAX_ROWS, Target, Tracks};
use crate::Result;
use crate::buffer::arrays::{collected, push, repeated, try_collected};
use crate::error::error;

/// A node of a model. A parent comes before its children.
pub(crate) struct RigNode<'a> {
    pub name: &'a str,
    pub parent: Option<usize>,
    pub matrix: DMat4,
    /// What a clip starts from. Every node that one moves has it.
    pub transform: Option<Transform>,
    /// How far it has moved since its transform and its keyframes were read.
    pub offset: DVec3,
    pub morph_weights: Range<usize>,
}

#[derive(Debug)]
pub(super) struct RigJoint {
    pub name: String,
    pub node: usize,
}

#[derive(Debug)]
pub(super) struct Rig {
    pub joints: Vec<RigJoint>,
    /// For each node.
    pub parents: Vec<Option<usize>>,
    /// Each node that a joint moves, in order, with that joint.
    pub moved: Vec<(usize, usize)>,
    pub rest: LocalPose,
    /// Each with its duration.
    pub clips: Vec<(Arc<Tracks>, f32)>,
    pub hierarchy: Hierarchy,
}

impl Rig {
    pub(super) fn new(
        nodes: &[RigNode<'_>],
        skeletons: &[Skeleton],
        clips: &[Clip],
        morph_weights: &[f32],
    ) -> Result<Self> {
        let (joints, joint_of) = number_joints(nodes, skeletons)?;
        let mut is_translated = repeated(false, nodes.len())?;
        let channels = clips.iter().flat_map(|clip| clip.channels.iter());
        channels.filter(|it| it.property == Property::Translation).for_each(|it| is_translated[it.node] = true);
        let mut rest = LocalPose::new(joints.len(), morph_weights)?;
        let mut places = collected(nodes.iter().map(|node| Place::Fixed(node.matrix)))?;
        let mut moved = Vec::new();
        for (number, (node, joint)) in nodes.iter().zip(&joint_of).enumerate() {
            let Some((joint, (transform, mut offset))) = joint.and_then(|joint| Some((joint, node.at_rest()?))) else {
                continue;
            };
            let translation = transform.translation.as_vec3();
            rest.set(TRANSLATION.start, joint, &translation.to_array());
            rest.set(ROTATION.start, joint, &transform.rotation.as_quat().to_array());
            rest.set(SCALE.start, joint, &transform.scale.as_vec3().to_array());
            if !is_translated[number] {
                // A door that turns far from the origin keeps the digits that a pose has no room for.
                offset += transform.translation - translation.as_dvec3();
            }
            places[number] = Place::Joint(joint, offset);
            push(&mut moved, (number, joint))?;
        }
        let parents = collected(nodes.iter().map(|node| node.parent))?;
        let mut rows_left = MAX_ROWS;
        let clips =
            clips.iter().map(|clip| Ok((tracks_of(clip, nodes, &joint_of, &mut rows_left)?, clip.duration.value())));
        Ok(Self {
            hierarchy: Hierarchy::new(&parents, &places, rest.blocks(), skeletons)?,
            clips: try_collected(clips)?,
            joints,
            parents,
            moved,
            rest,
        })
    }

    pub(super) fn find_joint(&self, name: &str) -> Result<usize> {
        const LISTED: usize = 200;
        self.joints.iter().position(|joint| joint.name == name).ok_or_else(|| {
            let names: Vec<_> = self.joints.iter().take(LISTED).map(|joint| &joint.name).collect();
            error!(Missing, "there is no joint named {name:?}; of {}, the first are {names:?}", self.joints.len())
        })
    }
}

impl RigNode<'_> {
    /// Its transform and its offset, unless a pose cannot hold its matrix.
    fn at_rest(&self) -> Option<(Transform, DVec3)> {
        self.transform.map(|transform| (transform, self.offset)).or_else(|| {
            let transform = Transform::of(self.matrix);
            let tolerance = 1e-5 * transform.scale.abs().max_element();
            transform.matrix().abs_diff_eq(self.matrix, tolerance).then_some((transform, DVec3::ZERO))
        })
    }
}

/// The first skeleton's joints in its own order, then other skeletons', then the other nodes that clips move. Also gives
/// each node's joint.
fn number_joints(nodes: &[RigNode<'_>], skeletons: &[Skeleton]) -> Result<(Vec<RigJoint>, Vec<Option<usize>>)> {
    let mut joints = Vec::new();
    let mut joint_of = repeated(None, nodes.len())?;
    let first_count = skeletons.first().map_or(0, |skeleton| skeleton.joints.len());
    let skinning = skeletons.iter().flat_map(|skeleton| skeleton.joints.iter().map(|joint| joint.node));
    for node in skinning.chain((0..nodes.len()).filter(|&node| nodes[node].transform.is_some())) {
        if joint_of[node].is_none() || joints.len() < first_count {
            joint_of[node].get_or_insert(joints.len());
            push(&mut joints, RigJoint { name: nodes[node].name.to_owned(), node })?;
        }
    }
    Ok((joints, joint_of))
}

/// The clip keeps them, so that all the animators of a model share one copy.
fn tracks_of(
    clip: &Clip,
    nodes: &[RigNode<'_>],
    joint_of: &[Option<usize>],
    rows_left: &mut usize,
) -> Result<Arc<Tracks>> {
    let targets = collected(clip.channels.iter().map(|channel| match (channel.property, joint_of[channel.node]) {
        (Property::MorphWeights, _) => Target::MorphWeights(nodes[channel.node].morph_weights.clone()),
        (_, joint) => joint.map_or(Target::MorphWeights(0..0), Target::Joint),
    }))?;
    if let Some(kept) = clip.tracks.get().filter(|kept| kept.is_of(&clip.channels, &targets)) {
        return Ok(kept.clone());
    }
    let tracks = Arc::new(Tracks::new(&clip.channels, targets, rows_left)?);
    clip.tracks.get_or_init(|| tracks.clone());
    Ok(tracks)
}
