//! A model's skeletons and clips.

use std::collections::HashMap;

use glam::Mat4;

use crate::Result;
use crate::animation::{Channel, Clip, Joint, Property, Skeleton, Transform};
use crate::error::error;
use crate::model::Model;

impl Model {
    /// The animation clips, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The number of the first clip with this name. If there is none, the error lists the names that there are.
    pub fn find_clip(&self, name: &str) -> Result<usize> {
        const LISTED: usize = 200;
        self.clips.iter().position(|clip| clip.name == name).ok_or_else(|| {
            let names: Vec<_> = self.clips.iter().take(LISTED).map(|clip| format!("{:?}", clip.name)).collect();
            let known = match self.clips.len() {
                0 => "the model has no clips".into(),
                1..=LISTED => format!("the model has {}", names.join(", ")),
                count => format!("the model has {} and {} more", names.join(", "), count - LISTED),
            };
            error!(Missing, "there is no clip named {name:?}; {known}")
        })
    }

    /// Adds a clip of channels that have been validated. A node that it moves and that has no `transform` gets one
    /// from its matrix.
    pub(crate) fn add_clip(&mut self, name: &str, channels: Vec<Channel>) {
        for channel in channels.iter().filter(|channel| channel.property != Property::MorphWeights) {
            let node = &mut self.nodes[channel.node];
            node.transform.get_or_insert_with(|| Transform::of(node.matrix).into());
        }
        let name = if name.is_empty() { format!("animation_{}", self.clips.len()) } else { name.to_owned() };
        self.clips.push(Clip::new(name, channels));
    }

    /// The skeletons that the scene's skinned parts follow. [`PartPose`](super::PartPose) says which a part has.
    pub fn skeletons(&self) -> &[Skeleton] {
        &self.skeletons
    }

    /// Adds a skeleton of nodes that the model has, each with its inverse bind matrix, and returns its number.
    pub(crate) fn add_skeleton(&mut self, name: &str, joints: &[(usize, Mat4)]) -> usize {
        let numbers: HashMap<_, _> = joints.iter().enumerate().map(|(number, joint)| (joint.0, number)).collect();
        let joints = joints.iter().map(|&(node, inverse_bind_matrix)| {
            let mut above = std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent);
            let parent = above.find_map(|node| numbers.get(&node).copied());
            Joint { name: self.nodes[node].name.clone(), parent, inverse_bind_matrix, node }
        });
        self.skeletons.push(Skeleton { name: name.to_owned(), joints: joints.collect() });
        self.skeletons.len() - 1
    }
}
