//! Keeping animations right while meshes move from node to node.

use std::collections::HashMap;

use crate::Result;
use crate::buffer::arrays::{push, repeated};
use crate::io::gltf::extensions::INSTANCING;
use crate::io::gltf::json::Id;
use crate::io::gltf::schema::{Animation, Channel, Node, Root};

/// Removes the channels that `keep` refuses, with the samplers and the animations that only they needed, and returns
/// how many there were.
pub(super) fn retain_channels(root: &mut Root, keep: impl Fn(&Channel) -> bool) -> Result<usize> {
    let mut dropped = 0;
    let mut outcome = Ok(());
    root.animations.items().retain_mut(|animation| {
        let before = animation.channels.len();
        animation.channels.items().retain(&keep);
        if animation.channels.len() == before {
            return true;
        }
        dropped += before - animation.channels.len();
        outcome = outcome.clone().and_then(|()| remove_unused_samplers(animation));
        !animation.channels.is_empty()
    });
    outcome.map(|()| dropped)
}

pub(super) fn remove_unused_samplers(animation: &mut Animation) -> Result<()> {
    let mut old = animation.samplers.take();
    let mut numbers = repeated(None, old.len())?;
    for sampler in animation.channels.iter_mut().flat_map(|channel| &mut channel.sampler) {
        let Some(number) = numbers.get_mut(sampler.at()) else { continue };
        *sampler = match *number {
            Some(known) => known,
            None => *number.insert(animation.samplers.add(std::mem::take(&mut old[sampler.at()]))?),
        };
    }
    Ok(())
}

/// What animations do to one node.
#[derive(Default)]
struct Motion {
    moves: bool,
    /// The animation and the channel of each that sets its morph weights.
    weights: Vec<[Id; 2]>,
}

/// The nodes that are animated. Joints count as moving, since others depend on where they are.
pub(super) struct Animated(HashMap<Id, Motion>);

impl Animated {
    pub fn of(root: &Root) -> Result<Self> {
        let mut nodes = HashMap::<_, Motion>::new();
        for (animation, described) in root.animations.iter().enumerate() {
            for (number, channel) in described.channels.iter().enumerate() {
                nodes.try_reserve(1)?;
                match (channel.weights_of("nodes"), channel.subject("nodes")) {
                    (Some((node, _)), _) => {
                        push(&mut nodes.entry(node).or_default().weights, [animation, number].map(Id::from))?
                    }
                    (None, Some((node, _))) => nodes.entry(node).or_default().moves = true,
                    (None, None) => {}
                }
            }
        }
        for &joint in root.skins.iter().flat_map(|skin| skin.joints.iter()) {
            nodes.try_reserve(1)?;
            nodes.entry(joint).or_default().moves = true;
        }
        Ok(Self(nodes))
    }

    /// Whether nothing but its mesh depends on a node.
    pub fn is_bare(&self, root: &Root, node: Id) -> bool {
        let Node { children, camera, rest, .. } = &root.nodes[node];
        children.is_empty()
            && camera.is_none()
            && !rest.has_extensions()
            && !self.0.get(&node).is_some_and(|it| it.moves)
    }

    /// Moves a node's mesh to a new child, and returns that.
    pub fn move_mesh_down(&mut self, root: &mut Root, node: Id) -> Result<Id> {
        let old = &mut root.nodes[node];
        let mut child = Node {
            mesh: old.mesh.take(),
            skin: old.skin.take(),
            weights: old.weights.take().into(),
            ..Node::default()
        };
        old.rest
            .remove_extension(INSTANCING)
            .into_iter()
            .for_each(|instancing| child.rest.set_extension(INSTANCING, instancing));
        let child = root.nodes.add(child)?;
        root.nodes[node].children.add(child)?;
        let weights = self.0.get_mut(&node).map(|motion| std::mem::take(&mut motion.weights)).unwrap_or_default();
        weights
            .iter()
            .for_each(|&[animation, channel]| root.animations[animation].channels[channel].retarget("nodes", child));
        if !weights.is_empty() {
            self.0.try_reserve(1)?;
            self.0.insert(child, Motion { moves: false, weights });
        }
        Ok(child)
    }

    /// Makes what animates the morph weights of one node animate another's too.
    pub fn share_weights(&self, root: &mut Root, node: Id, other: Id) -> Result<()> {
        for &[animation, channel] in self.0.get(&node).iter().flat_map(|motion| &motion.weights) {
            let mut copy = root.animations[animation].channels[channel].clone();
            copy.retarget("nodes", other);
            root.animations[animation].channels.add(copy)?;
        }
        Ok(())
    }
}
