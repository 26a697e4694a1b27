//! Making an animator from a model.

use glam::DVec3;

use crate::Result;
use crate::animation::{Animator, Placement, RigNode};
use crate::buffer::arrays::push;
use crate::model::Model;
use crate::model::budget::Budget;

impl Animator {
    /// An animator for the model as it is now. For a crowd, cloning one takes less time and memory.
    pub fn new(model: &Model) -> Result<Self> {
        let mut nodes = Vec::<RigNode<'_>>::new();
        let mut placements = Vec::new();
        let mut rest_weights = Vec::new();
        let mut budget = Budget::new(0, 0);
        let targets = |&part: &usize| model.parts[part].geometry.morph_targets().len();
        for (number, (node, is_shown)) in model.nodes.iter().zip(model.shown_nodes()?).enumerate() {
            let first = rest_weights.len();
            let count = node.parts.iter().map(targets).max().unwrap_or(0);
            let morph_weights = match node.parent.filter(|_| node.is_instance) {
                Some(parent) if !nodes[parent].morph_weights.is_empty() => nodes[parent].morph_weights.clone(),
                owner => {
                    budget.spend(count, 24).map_err(|error| error.within("the morph weights of every node"))?;
                    let given = node.morph_weights.iter().copied().chain(std::iter::repeat(0.0));
                    given.take(count).try_for_each(|weight| push(&mut rest_weights, weight))?;
                    owner.into_iter().for_each(|parent| nodes[parent].morph_weights = first..first + count);
                    first..first + count
                }
            };
            for &part in &node.parts {
                let skeleton = node.skeleton_of(&model.parts[part]);
                let morph_weights = morph_weights.start..morph_weights.start + targets(&part);
                push(&mut placements, Placement { part, node: number, skeleton, morph_weights, is_shown })?;
            }
            let node = RigNode {
                name: &node.name,
                parent: node.parent,
                matrix: node.matrix,
                transform: node.transform.as_deref().copied(),
                offset: if node.parent.is_none() { model.root_offset } else { DVec3::ZERO },
                morph_weights,
            };
            push(&mut nodes, node)?;
        }
        Self::of(&nodes, &model.skeletons, &model.clips, placements, &rest_weights)
    }
}
