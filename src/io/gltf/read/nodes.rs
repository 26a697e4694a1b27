//! Reading the node tree, with its skins and instances.

use std::ops::Range;

use glam::{DMat4, Mat4, Vec3, Vec4};
use serde_json::Value;

use crate::Result;
use crate::animation::Transform;
use crate::buffer::arrays::{collected, extend, push, repeated, try_collected, with_capacity};
use crate::error::{ensure, error};
use crate::io::gltf::accessor::Decoder;
use crate::io::gltf::extensions::{INSTANCING, VISIBILITY};
use crate::io::gltf::json::Id;
use crate::io::gltf::numbers::{given, local_matrix, real};
use crate::io::gltf::schema::{Root, Skin};
use crate::model::data::{MAX_PARTS, Model, ModelNode};

const MAX_DEPTH: usize = 1024;

/// How the model's nodes and skeletons answer to the document's.
#[derive(Default)]
pub(super) struct Scene {
    /// The document's node for each of the model's.
    pub nodes: Vec<Option<Id>>,
    /// The model's node for each of the document's.
    pub places: Vec<Option<usize>>,
    /// The document's skin for each skeleton.
    pub skins: Vec<Id>,
    /// The document's nodes at the top of the scene.
    pub roots: Vec<Id>,
}

/// Adds the nodes of the scene that is shown. `parts` are those of each mesh.
pub(super) fn read(decoder: &mut Decoder<'_>, parts: &[Range<usize>], model: &mut Model) -> Result<Scene> {
    let root = decoder.root;
    let parents = parents(root)?;
    let depths = depths(root, &parents)?;
    let inverses = root.skins.each("skins", |_, skin| inverse_bind_matrices(decoder, skin))?;
    let scene = Scene { places: repeated(None, parents.len())?, roots: roots(root, &parents)?, ..Scene::default() };
    let mut reader = Reader { decoder, model, parts, parents, scene, placed: 0 };
    if root.nodes.is_empty() {
        // A library of meshes: show them all.
        for parts in parts {
            reader.push(None, ModelNode { parts: collected(parts.clone())?, ..ModelNode::default() })?;
        }
    }
    let mut pending = collected(reader.scene.roots.iter().rev().copied())?;
    while let Some(node) = pending.pop() {
        let added = reader.add(node).and_then(|()| reader.add_mesh(node));
        added.map_err(|error| error.within(format_args!("nodes[{}]", node.0)))?;
        extend(&mut pending, root.nodes[node].children.iter().rev().copied())?;
    }
    let mut skeletons = repeated(None, root.skins.len())?;
    for node in 0..reader.model.nodes.len() {
        // Until now this is the number of the skin.
        let Some(skin) = reader.model.nodes[node].skeleton else { continue };
        if skeletons[skin].is_none() {
            skeletons[skin] = Some(reader.add_skeleton(skin.into(), &inverses[skin], &depths)?);
        }
        reader.model.nodes[node].skeleton = skeletons[skin];
    }
    Ok(reader.scene)
}

struct Reader<'a, 'd> {
    decoder: &'a mut Decoder<'d>,
    model: &'a mut Model,
    parts: &'a [Range<usize>],
    parents: Vec<Option<Id>>,
    scene: Scene,
    /// How many parts the nodes so far place.
    placed: usize,
}

impl Reader<'_, '_> {
    fn push(&mut self, id: Option<Id>, node: ModelNode) -> Result<()> {
        push(&mut self.scene.nodes, id)?;
        push(&mut self.model.nodes, node)
    }

    /// Adds a node without its mesh. Its parent has been added.
    fn add(&mut self, id: Id) -> Result<()> {
        let described = &self.decoder.root.nodes[id];
        let node = ModelNode {
            name: described.name.as_deref().unwrap_or_default().to_owned(),
            parent: self.parents[id.at()].and_then(|parent| self.scene.places[parent.at()]),
            matrix: local_matrix(described)?,
            is_hidden: described.rest.extension(VISIBILITY).is_some_and(|extension| extension["visible"] == false),
            ..ModelNode::default()
        };
        self.scene.places[id.at()] = Some(self.model.nodes.len());
        self.push(Some(id), node)
    }

    /// Gives the last node its mesh, or else a child for each instance of it.
    fn add_mesh(&mut self, id: Id) -> Result<()> {
        let root = self.decoder.root;
        let described = &root.nodes[id];
        let Some(number) = described.mesh else { return Ok(()) };
        let mesh = root.meshes.entry("meshes", number)?;
        let parts = &self.parts[number.at()];
        let instancing =
            described.rest.extension(INSTANCING).map_or(&Value::Null, |extension| &extension["attributes"]);
        let instances = instance_matrices(self.decoder, instancing)?;
        let copies = instances.len().max(1);
        self.placed = self.placed.saturating_add(parts.len().max(1).saturating_mul(copies));
        ensure!(self.placed <= MAX_PARTS, Limit, "the nodes place more than {MAX_PARTS} primitives");
        let weights = if described.weights.is_empty() { &mesh.weights } else { &described.weights };
        self.decoder.budget.spend(weights.len().saturating_mul(copies), 4)?;
        described.skin.map(|skin| root.skins.entry("skins", skin)).transpose()?;

        let give_mesh = |node: &mut ModelNode| {
            let weights = weights.iter().map(|weight| Some(real(weight) as f32).filter(|weight| weight.is_finite()));
            node.morph_weights = collected(weights.map(Option::unwrap_or_default))?;
            node.skeleton = described.skin.map(Id::at);
            node.parts = with_capacity(parts.len())?;
            extend(&mut node.parts, parts.clone())
        };
        let last = self.model.nodes.len() - 1;
        if instances.is_empty() {
            return give_mesh(&mut self.model.nodes[last]);
        }
        instances.into_iter().try_for_each(|matrix| {
            let mut instance = ModelNode { parent: Some(last), matrix, is_instance: true, ..ModelNode::default() };
            give_mesh(&mut instance)?;
            self.push(None, instance)
        })
    }

    /// A joint outside the scene is added, with no mesh.
    fn add_skeleton(&mut self, id: Id, inverses: &[Mat4], depths: &[usize]) -> Result<usize> {
        let root = self.decoder.root;
        let skin = &root.skins[id];
        let joints = try_collected(skin.joints.iter().zip(inverses).map(|(&joint, &inverse)| {
            // A skeleton copies each joint's name, and looks for its parent through the nodes above it.
            let name = root.nodes[joint].name.as_deref().unwrap_or_default();
            self.decoder.budget.spend(name.len() + depths[joint.at()] + 128, 1)?;
            let above = std::iter::successors(Some(joint), |node| self.parents[node.at()]);
            let missing: Vec<_> = above.take_while(|node| self.scene.places[node.at()].is_none()).collect();
            missing.into_iter().rev().try_for_each(|node| self.add(node))?;
            Ok((self.scene.places[joint.at()].unwrap_or_default(), inverse))
        }))?;
        push(&mut self.scene.skins, id)?;
        Ok(self.model.add_skeleton(skin.name.as_deref().unwrap_or_default(), &joints))
    }
}

fn check_nodes(root: &Root, key: &str, nodes: &[Id]) -> Result<()> {
    let count = root.nodes.len();
    let stray = nodes.iter().find(|node| node.at() >= count);
    stray.map_or(Ok(()), |node| Err(error!(Parse, "{key:?} names node {}, but the file has {count}", node.0)))
}

/// Checks every node of the document, in a scene or not.
fn parents(root: &Root) -> Result<Vec<Option<Id>>> {
    let mut parents = repeated(None, root.nodes.len())?;
    root.nodes.each("nodes", |number, node| {
        local_matrix(node)?;
        check_nodes(root, "children", &node.children)?;
        for child in node.children.iter().map(|child| child.at()) {
            if let Some(Id(other)) = parents[child].replace(number.into()) {
                let rule = "a cycle or a shared node is not a tree";
                return Err(error!(Parse, "node {child} is a child of both node {other} and node {number}; {rule}"));
            }
        }
        Ok(())
    })?;
    Ok(parents)
}

fn depths(root: &Root, parents: &[Option<Id>]) -> Result<Vec<usize>> {
    let mut depths = repeated(0, parents.len())?;
    let mut pending =
        collected((0..parents.len()).filter(|&node| parents[node].is_none()).map(|top| (Id::from(top), 1)))?;
    while let Some((node, depth)) = pending.pop() {
        ensure!(depth <= MAX_DEPTH, Limit, "nodes are nested deeper than the limit of {MAX_DEPTH}");
        depths[node.at()] = depth;
        extend(&mut pending, root.nodes[node].children.iter().map(|&child| (child, depth + 1)))?;
    }
    match depths.iter().position(|&depth| depth == 0) {
        Some(node) => Err(error!(Parse, "node {node} is in a cycle of nodes, or below one")),
        None => Ok(depths),
    }
}

fn roots(root: &Root, parents: &[Option<Id>]) -> Result<Vec<Id>> {
    root.scenes.each("scenes", |_, scene| check_nodes(root, "nodes", &scene.nodes))?;
    let mut roots = match root.scene {
        None if root.scenes.is_empty() => collected((0..parents.len()).map(Id::from))?,
        scene => collected(root.scenes.entry("scenes", scene.unwrap_or_default())?.nodes.iter().copied())?,
    };
    let mut seen = repeated(false, parents.len())?;
    roots.retain(|top| parents[top.at()].is_none() && !std::mem::replace(&mut seen[top.at()], true));
    Ok(roots)
}

fn inverse_bind_matrices(decoder: &mut Decoder<'_>, skin: &Skin) -> Result<Vec<Mat4>> {
    check_nodes(decoder.root, "joints", &skin.joints)?;
    let count = skin.joints.len();
    let Some(accessor) = skin.inverse_bind_matrices else { return repeated(Mat4::IDENTITY, count) };
    let matrices = decoder.attribute(accessor)?;
    let covers = matrices.components() == 16 && matrices.len() >= count;
    ensure!(covers, Parse, "it has {count} joints, and not an inverse bind matrix for each");
    let view = matrices.view();
    collected((0..count).map(|joint| Mat4::from_cols_array(&view.stream().item(joint))))
}

fn instance_matrices(decoder: &mut Decoder<'_>, attributes: &Value) -> Result<Vec<DMat4>> {
    let mut read =
        |key| attributes.get(key).map(|accessor| decoder.attribute(given(Id::of(accessor), key)?)).transpose();
    let parts = [read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?];
    let count = parts.iter().flatten().map(|part| part.len()).min().unwrap_or(0);
    ensure!(count <= MAX_PARTS, Limit, "it has {count} instances; the limit is {MAX_PARTS}");
    let views = parts.each_ref().map(|part| part.as_ref().map(|part| part.view()));
    try_collected((0..count).map(|at| {
        let [translation, rotation, scale] =
            views.each_ref().map(|view| view.as_ref().map(|view| Vec4::from(view.stream().item(at))));
        let translation = translation.unwrap_or_default().truncate().as_dvec3();
        let scale = scale.map_or(Vec3::ONE, Vec4::truncate).as_dvec3();
        let matrix = Transform::new(translation, rotation.unwrap_or_default().into(), scale).matrix();
        ensure!(matrix.is_finite(), Parse, "the transform of instance {at} is not finite");
        Ok(matrix)
    }))
}
