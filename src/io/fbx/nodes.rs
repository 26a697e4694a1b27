//! The tree of nodes, and which of them are drawn.

use super::extras;
use super::frames::Frames;
use super::values::number;
use crate::Result;
use crate::buffer::arrays::{collected, push, repeated};
use crate::error::ensure;
use crate::model::Model;
use crate::model::data::{ModelNode, NodeExtras};

/// Adds the nodes, with the file's numbers. Returns, for each, the node that is to hold its mesh.
pub(super) fn add(scene: &ufbx::Scene, frames: &Frames, model: &mut Model) -> Result<Vec<usize>> {
    for node in &scene.nodes {
        let transform = frames.local(node, node.local_transform);
        let name = node.element.name.to_string();
        let parent = parent_of(node);
        ensure!(transform.matrix().as_mat4().is_finite(), Parse, "the transform of node {name:?} is not finite");
        ensure!(parent.is_none_or(|parent| parent < model.nodes.len()), Parse, "node {name:?} is its own ancestor");
        let added = ModelNode {
            name,
            parent,
            matrix: transform.matrix(),
            transform: Some(transform.into()),
            extras: extras::of(node, &mut model.warnings),
            ..ModelNode::default()
        };
        push(&mut model.nodes, added)?;
    }
    hide(scene, model)
}

fn parent_of(node: &ufbx::Node) -> Option<usize> {
    node.parent.as_ref().map(|parent| number(&parent.element))
}

/// A hidden node of a model hides all below it. One of FBX need not, and then its mesh goes to a hidden child.
fn hide(scene: &ufbx::Scene, model: &mut Model) -> Result<Vec<usize>> {
    let hidden = hidden_nodes(scene)?;
    let mut holders = collected(0..hidden.len())?;
    let mut shows_something = repeated(false, hidden.len())?;
    for own in (0..hidden.len()).rev() {
        let node = &scene.nodes[own];
        let has_content = node.mesh.is_some() || node.light.is_some();
        if has_content && hidden[own] {
            if shows_something[own] {
                holders[own] = model.nodes.len();
                let light = model.nodes[own].extras.as_mut().and_then(|extras| extras.light.take());
                let extras = light.map(|light| NodeExtras { light: Some(light), ..Default::default() }.into());
                push(&mut model.nodes, ModelNode { parent: Some(own), extras, ..ModelNode::default() })?;
            }
            model.nodes[holders[own]].is_hidden = true;
        }
        if let Some(parent) = parent_of(node) {
            shows_something[parent] |= shows_something[own] || has_content && !hidden[own];
        }
    }
    Ok(holders)
}

fn hidden_nodes(scene: &ufbx::Scene) -> Result<Vec<bool>> {
    let mut hidden = collected(scene.nodes.iter().map(|node| !node.visible))?;
    let mut is_coarse = repeated(false, hidden.len())?;
    for (own, node) in scene.nodes.iter().enumerate() {
        if let Some(parent) = parent_of(node) {
            let inherits =
                ufbx::find_prop(&node.element.props, "Visibility Inheritance").is_none_or(|it| it.value_int != 0);
            is_coarse[own] |= is_coarse[parent];
            hidden[own] |= is_coarse[own] || inherits && hidden[parent];
        }
        if node.attrib_type == ufbx::ElementType::LodGroup {
            // Which level is visible in the file depends on where the artist's camera was.
            let levels = node.element.connections_dst.iter().filter_map(|connection| ufbx::as_node(&connection.src));
            for (level, child) in
                levels.filter(|child| parent_of(child) == Some(own) && !child.is_scale_helper).enumerate()
            {
                hidden[number(&child.element)] = false;
                is_coarse[number(&child.element)] = level > 0;
            }
        }
    }
    Ok(hidden)
}
