//! Writing the node tree and the skins.

use std::collections::{HashMap, HashSet};

use glam::{DMat4, DVec3, Vec4};
use serde_json::{Value, json};

use super::channels::Animated;
use super::draft::Draft;
use super::items::Items;
use super::meshes::{Meshes, target_count};
use crate::Result;
use crate::animation::{Property, Skeleton, Transform};
use crate::buffer::arrays::{collected, push};
use crate::io::gltf::extensions::{LIGHTS, VISIBILITY};
use crate::io::gltf::json::Id;
use crate::io::gltf::numbers::{number, numbers, real};
use crate::io::gltf::schema::{Accessor, Node, Root, Scene, Skin};
use crate::io::gltf::unshown::levels_of;
use crate::model::data::{Model, ModelNode, NodeExtras};
use crate::warning::{WarningKind, Warnings};

/// The document's nodes for one of the model's.
#[derive(Clone, Default)]
pub(super) struct NodeIds {
    pub own: Option<Id>,
    /// Those that have its parts, if they are new.
    pub holders: [Option<Id>; 2],
}

pub(super) fn write<'a>(draft: &mut Draft<'a>, model: &'a Model, meshes: &mut Meshes<'a>) -> Result<Vec<NodeIds>> {
    let source = draft.source;
    // A library of meshes needs nodes for them only if it gains others.
    let is_library = source.root.nodes.is_empty() && model.nodes.len() > source.nodes.len();
    let known = if is_library { &[][..] } else { &source.nodes };
    let mut ids = collected(known.iter().map(|&own| NodeIds { own, ..NodeIds::default() }))?;
    for node in &model.nodes[known.len()..] {
        let own = add_node(draft, node, node.parent.and_then(|parent| ids[parent].own))?;
        push(&mut ids, NodeIds { own: Some(own), ..NodeIds::default() })?;
    }
    let mut skins = collected(source.skins.iter().copied())?;
    for skeleton in &model.skeletons[skins.len()..] {
        push(&mut skins, add_skin(draft, skeleton, &ids)?)?;
    }

    let mut hidden = Vec::new();
    let worlds =
        if model.nodes[known.len()..].iter().any(|node| node.is_hidden) { model.worlds()? } else { Vec::new() };
    let animated = Animated::of(&draft.root)?;
    for (number, node) in model.nodes.iter().enumerate() {
        let is_new = number >= known.len();
        let is_hidden = is_new && (node.is_hidden || node.parent.is_some_and(|parent| hidden[parent]));
        push(&mut hidden, is_hidden)?;
        let Some(mut id) = ids[number].own else { continue };
        let has_instances = model.nodes.get(number + 1).is_some_and(|next| next.is_instance && !is_new);
        if has_instances {
            continue;
        }
        // Loaders that do not know the extension would draw it, but none draws what is outside the scene.
        if is_hidden && (!node.parts.is_empty() || node.extras.as_ref().is_some_and(|extras| extras.light.is_some())) {
            let world = worlds[number];
            let mut outside = Node { name: draft.root.nodes[id].name.clone(), ..placed_at(world, draft.warnings) };
            hide(&mut outside, &mut draft.root);
            id = draft.root.nodes.add(outside)?;
        }
        if let Some(extras) = node.extras.as_deref().filter(|_| is_new) {
            add_extras(&mut draft.root, extras, ids[number].own.unwrap_or(id), id)?;
        }
        let holders = give_parts(draft, model, meshes, node, id, &skins)?;
        if let Some(child) = holders[1].filter(|&child| morphs(&draft.root, child)) {
            animated.share_weights(&mut draft.root, id, child)?;
        }
        ids[number].holders = holders;
    }
    Ok(ids)
}

fn morphs(root: &Root, node: Id) -> bool {
    root.nodes[node].mesh.is_some_and(|mesh| target_count(&root.meshes[mesh]) > 0)
}

/// Every primitive of a node with a skin must have joints, so the parts that have none go to a child.
fn give_parts<'a>(
    draft: &mut Draft<'a>,
    model: &Model,
    meshes: &mut Meshes<'a>,
    node: &ModelNode,
    id: Id,
    skins: &[Id],
) -> Result<[Option<Id>; 2]> {
    let those = |skinned| {
        collected(node.parts.iter().copied().filter(|&part| node.skeleton_of(&model.parts[part]).is_some() == skinned))
    };
    let skinned = those(true)?;
    let rigid = those(false)?;
    let mut holders = [Some(id), None];
    let own = if skinned.is_empty() { &rigid } else { &skinned };
    let old = draft.root.nodes[id].mesh;
    let mesh = match old.filter(|&old| meshes.is_own(old, own) && !draft.root.meshes[old].primitives.is_empty()) {
        Some(old) => Some(old),
        None => meshes.of(draft, own)?,
    };
    let weights = |root: &Root, mesh: Option<Id>| {
        let targets =
            mesh.filter(|_| !node.morph_weights.is_empty()).map_or(0, |mesh| target_count(&root.meshes[mesh]));
        numbers((0..targets).map(|at| node.morph_weights.get(at).copied().unwrap_or_default().into()))
    };
    if mesh != old {
        draft.root.nodes[id].weights = weights(&draft.root, mesh);
        draft.root.nodes[id].mesh = mesh;
    }
    if let Some(mesh) = mesh.or(old) {
        let has_joints = draft.root.meshes[mesh].primitives.iter().all(|it| it.attributes.get("JOINTS_0").is_some());
        let skin = node.skeleton.filter(|_| has_joints && draft.root.nodes[id].mesh.is_some());
        if node.skeleton.is_some() && !has_joints {
            draft.warnings.add(WarningKind::Approximated, "a mesh has no joints and weights, so its node has no skin");
        }
        draft.root.nodes[id].skin = skin.map(|skeleton| skins[skeleton]);
    }
    if let Some(mesh) = meshes.of(draft, if skinned.is_empty() { &[] } else { &rigid })? {
        let child = Node { mesh: Some(mesh), weights: weights(&draft.root, Some(mesh)), ..Node::default() };
        let child = draft.root.nodes.add(child)?;
        draft.root.nodes[id].children.add(child)?;
        holders[1] = Some(child);
    }
    Ok(holders)
}

fn add_node(draft: &mut Draft<'_>, node: &ModelNode, parent: Option<Id>) -> Result<Id> {
    let mut described = match &node.transform {
        Some(transform) => transformed(transform),
        None => placed_at(node.matrix, draft.warnings),
    };
    described.name = (!node.name.is_empty()).then(|| node.name.as_str().into());
    if node.is_hidden {
        hide(&mut described, &mut draft.root);
    }
    let id = draft.root.nodes.add(described)?;
    match parent {
        Some(parent) => draft.root.nodes[parent].children.add(id)?,
        None => shown_scene(draft)?.nodes.add(id)?,
    };
    Ok(id)
}

fn hide(node: &mut Node, root: &mut Root) {
    node.rest.set_extension(VISIBILITY, json!({"visible": false}));
    root.declare(VISIBILITY);
}

/// The light goes to `holder`, which is outside the scene if the node is hidden.
fn add_extras(root: &mut Root, extras: &NodeExtras, node: Id, holder: Id) -> Result<()> {
    if let Some(camera) = &extras.camera {
        root.nodes[node].camera = Some(root.cameras.add(camera.clone())?);
    }
    if let Some(light) = &extras.light {
        if !root.rest.extension(LIGHTS).is_some_and(|extension| extension["lights"].is_array()) {
            root.rest.set_extension(LIGHTS, json!({"lights": []}));
        }
        if let Some(lights) = root.rest.extension_mut(LIGHTS).and_then(|extension| extension["lights"].as_array_mut()) {
            root.nodes[holder].rest.set_extension(LIGHTS, json!({"light": lights.len()}));
            push(lights, light.clone())?;
            root.declare(LIGHTS);
        }
    }
    if !extras.user_properties.is_empty() {
        root.nodes[node].rest.set("extras", Value::Object(extras.user_properties.clone()));
    }
    Ok(())
}

/// A node must be a translation, a rotation and a scale.
fn placed_at(matrix: DMat4, warnings: &mut Warnings) -> Node {
    if matrix == DMat4::IDENTITY {
        return Node::default();
    } else if !matrix.is_finite() {
        warnings.dropped("a transform that is not finite", "glTF");
        return Node::default();
    }
    let transform = Transform::of(matrix);
    if !transform.matrix().abs_diff_eq(matrix, 1e-5 * transform.scale.abs().max_element()) {
        warnings.dropped("the shear of a node", "glTF");
    }
    transformed(&transform)
}

fn transformed(Transform { translation, rotation, scale }: &Transform) -> Node {
    Node {
        translation: numbers(translation.to_array()),
        rotation: numbers(rotation.to_array().map(|value| value.clamp(-1.0, 1.0))),
        scale: numbers(scale.to_array()),
        ..Node::default()
    }
}

/// If there is no scene, one is made of the nodes that were shown without one.
fn shown_scene<'d>(draft: &'d mut Draft<'_>) -> Result<&'d mut Scene> {
    let root = &mut draft.root;
    if root.scenes.is_empty() {
        let nodes = collected(draft.source.roots.iter().copied())?.into();
        root.scene = Some(root.scenes.add(Scene { nodes, ..Scene::default() })?);
    }
    Ok(&mut root.scenes[root.scene.unwrap_or_default()])
}

fn add_skin(draft: &mut Draft<'_>, skeleton: &Skeleton, ids: &[NodeIds]) -> Result<Id> {
    let inverses = collected(skeleton.joints().iter().map(|joint| {
        let mut rows = joint.inverse_bind_matrix.transpose();
        rows.w_axis = Vec4::W;
        rows.transpose().to_cols_array()
    }))?;
    let skin = Skin {
        name: (!skeleton.name().is_empty()).then(|| skeleton.name().into()),
        joints: collected(skeleton.joints().iter().map(|joint| ids[joint.node].own.unwrap_or_default()))?.into(),
        inverse_bind_matrices: Some(draft.add(Accessor::default(), Items::floats(inverses.as_flattened(), 16)?)?),
        ..Skin::default()
    };
    draft.root.skins.add(skin)
}

/// Adds the model's offset to the top nodes, and puts them all under one if a new skeleton has joints in several.
pub(super) fn move_roots(draft: &mut Draft<'_>, model: &Model, ids: &[NodeIds]) -> Result<()> {
    if model.root_offset != DVec3::ZERO {
        // A new node's matrix has the offset in it already, but its transform does not.
        let new = model.nodes.iter().zip(ids).skip(draft.source.nodes.len());
        let unmoved =
            new.filter(|(node, _)| node.parent.is_none() && node.transform.is_some()).filter_map(|it| it.1.own);
        // Scenes that share a top node move together.
        let shown: HashSet<_> = draft.source.roots.iter().collect();
        let sharing = draft.source.root.scenes.iter().filter(|scene| scene.nodes.iter().any(|top| shown.contains(top)));
        let tops = sharing.flat_map(|scene| scene.nodes.iter()).filter(|top| top.at() < draft.source.root.nodes.len());
        let mut seen = HashSet::new();
        let tops = draft.source.roots.iter().chain(tops).copied().chain(unmoved).filter(|&top| seen.insert(top));
        translate(&mut draft.root, tops, model.root_offset)?;
    }
    let mut tops = Vec::new();
    for (number, node) in model.nodes.iter().enumerate() {
        let top = node.parent.map_or(number, |parent| tops[parent]);
        push(&mut tops, top)?;
    }
    let is_split =
        |skeleton: &Skeleton| skeleton.joints().windows(2).any(|pair| tops[pair[0].node] != tops[pair[1].node]);
    if model.skeletons[draft.source.skins.len()..].iter().any(is_split) {
        let children = std::mem::take(&mut shown_scene(draft)?.nodes);
        let top = draft.root.nodes.add(Node { children, ..Node::default() })?;
        shown_scene(draft)?.nodes.add(top)?;
    }
    Ok(())
}

fn translate(root: &mut Root, tops: impl Iterator<Item = Id>, offset: DVec3) -> Result<()> {
    let channels = root.animations.iter().flat_map(|animation| animation.channels.iter());
    let moving = channels.filter_map(|channel| channel.property()).filter(|target| target.1 == Property::Translation);
    let animated: HashSet<_> = moving.map(|target| target.0).collect();
    let mut parents = HashMap::new();
    let mut moved = HashSet::new();
    for top in tops {
        if animated.contains(&top) {
            // The animation would overwrite the offset, so a new parent carries it.
            let parent =
                Node { translation: numbers(offset.to_array()), children: vec![top].into(), ..Node::default() };
            parents.insert(top, root.nodes.add(parent)?);
            continue;
        }
        // A level of detail takes its node's place, and has a transform of its own.
        let levels = collected(levels_of(&root.nodes[top]).filter(|level| level.at() < root.nodes.len()))?;
        for id in levels.into_iter().chain([top]).filter(|&id| moved.insert(id)) {
            let node = &mut root.nodes[id];
            if node.matrix.is_empty() && node.translation.is_empty() {
                node.translation = numbers([0.0; 3]);
            }
            let place = if node.matrix.is_empty() {
                &mut *node.translation
            } else {
                (*node.matrix).get_mut(12..).unwrap_or_default()
            };
            place.iter_mut().zip(offset.to_array()).for_each(|(value, step)| *value = number(real(value) + step));
        }
    }
    for top in root.scenes.iter_mut().flat_map(|scene| scene.nodes.iter_mut()) {
        *top = parents.get(top).copied().unwrap_or(*top);
    }
    Ok(())
}
