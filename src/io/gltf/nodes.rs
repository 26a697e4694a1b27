//! Reading the node tree, with its skins, instances and animations.

use std::ops::Range;

use glam::{DMat4, DVec3, Mat4, Vec3, Vec4};
use serde_json::Value;

use super::accessor::Decoder;
use super::fields::{Fields, as_size, each, shown};
use super::{animations, skins};
use crate::Result;
use crate::animation::Transform;
use crate::error::{ensure, error};
use crate::model::Model;
use crate::model::data::{MAX_PARTS, ModelNode};

const MAX_DEPTH: usize = 1024;

/// Adds the nodes of the scene that is shown, and returns the document's numbers for those at its top.
pub(super) fn read(decoder: &mut Decoder<'_>, parts: &[Range<usize>], model: &mut Model) -> Result<Vec<usize>> {
    let document = decoder.document;
    let tree = Tree::read(document)?;
    let skins = each(document, "skins", |_, skin| skins::read_joints(decoder, skin))?;
    each(document, "scenes", |_, scene| node_numbers(document, scene, "nodes"))?;
    let mut roots: Vec<_> = match document.optional_size("scene")? {
        None if document.list("scenes").is_empty() => (0..tree.parents.len()).collect(),
        scene => node_numbers(document, document.entry("scenes", scene.unwrap_or(0))?, "nodes")?,
    };
    let mut seen = vec![false; tree.parents.len()];
    roots.retain(|&root| tree.parents[root].is_none() && !std::mem::replace(&mut seen[root], true));
    if tree.parents.is_empty() {
        // A library of meshes: show them all.
        model
            .nodes
            .extend(parts.iter().map(|parts| ModelNode { parts: parts.clone().collect(), ..ModelNode::default() }));
    }

    let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, None)).collect();
    let (mut placed, mut numbers, mut skinned) = (0, vec![None; tree.parents.len()], Vec::new());
    while let Some((number, parent)) = pending.pop() {
        let (described, place) = (&document["nodes"][number], model.nodes.len());
        numbers[number] = Some(place);
        let added = add(decoder, described, tree.node(document, number, parent), parts, &mut placed, model);
        added.map_err(|error| error.within(format_args!("nodes[{number}]")))?;
        skinned.extend((place..model.nodes.len()).filter(|&node| model.nodes[node].skeleton.is_some()));
        pending.extend(tree.children[number].iter().rev().map(|&child| (child, Some(place))));
    }
    let mut skeletons = vec![None; skins.len()];
    for node in skinned {
        let skin = model.nodes[node].skeleton.unwrap_or_default();
        if skeletons[skin].is_none() {
            let joints = tree.place_joints(decoder, &skins[skin], &mut numbers, model)?;
            skeletons[skin] = Some(model.add_skeleton(document["skins"][skin].text("name"), &joints));
        }
        model.nodes[node].skeleton = skeletons[skin];
    }
    // A file is not refused for the size of its animations, so they have a budget of their own.
    animations::read(&mut Decoder { budget: decoder.budget.times(1), ..*decoder }, &numbers, model)?;
    Ok(roots)
}

fn add(
    decoder: &mut Decoder<'_>,
    described: &Value,
    mut node: ModelNode,
    parts: &[Range<usize>],
    placed: &mut usize,
    model: &mut Model,
) -> Result<()> {
    let Some(number) = described.optional_size("mesh")? else {
        model.nodes.push(node);
        return Ok(());
    };
    let mesh = decoder.document.entry("meshes", number)?;
    let weights = if described.get("weights").is_some() { described } else { mesh }.list("weights");
    let instances = instance_matrices(decoder, &described["extensions"]["EXT_mesh_gpu_instancing"]["attributes"])?;
    let copies = instances.len().max(1);
    *placed = placed.saturating_add(parts[number].len().max(1).saturating_mul(copies));
    ensure!(*placed <= MAX_PARTS, Limit, "the nodes place more than {MAX_PARTS} primitives");
    decoder.budget.spend(weights.len().saturating_mul(copies), 4)?;
    let finite = |weight: &Value| weight.as_f64().map(|weight| weight as f32).filter(|weight| weight.is_finite());
    node.morph_weights = weights.iter().map(|weight| finite(weight).unwrap_or(0.0)).collect();
    if let Some(skin) = described.optional_size("skin")? {
        decoder.document.entry("skins", skin)?;
        node.skeleton = Some(skin);
    }
    node.parts = parts[number].clone().collect();
    if instances.is_empty() {
        model.nodes.push(node);
        return Ok(());
    }
    let parent = Some(model.nodes.len());
    model.nodes.push(ModelNode {
        name: std::mem::take(&mut node.name),
        parent: node.parent,
        matrix: node.matrix,
        ..ModelNode::default()
    });
    model.nodes.extend(instances.into_iter().map(|matrix| ModelNode {
        parent,
        matrix,
        is_instance: true,
        ..node.clone()
    }));
    Ok(())
}

pub(super) fn node_numbers(document: &Value, owner: &Value, key: &str) -> Result<Vec<usize>> {
    let count = document.list("nodes").len();
    let numbers = owner.list(key).iter().map(|value| {
        let number = as_size(value).filter(|&number| number < count);
        number.ok_or_else(|| error!(Parse, "{key:?} names node {}, but the file has {count}", shown(value)))
    });
    numbers.collect()
}

/// Every node of the document, in a scene or not.
struct Tree {
    children: Vec<Vec<usize>>,
    parents: Vec<Option<usize>>,
    locals: Vec<DMat4>,
    depths: Vec<usize>,
}

impl Tree {
    fn read(document: &Value) -> Result<Self> {
        let children = each(document, "nodes", |_, node| node_numbers(document, node, "children"))?;
        let locals = each(document, "nodes", |_, node| local_matrix(node))?;
        let mut parents = vec![None; children.len()];
        for (parent, &child) in children.iter().enumerate().flat_map(|(at, list)| list.iter().map(move |c| (at, c))) {
            if let Some(other) = parents[child].replace(parent) {
                return Err(error!(
                    Parse,
                    "node {child} is a child of both node {other} and node {parent}; a cycle or a shared node is not a tree"
                ));
            }
        }
        let mut depths = vec![0; children.len()];
        let mut pending: Vec<_> =
            (0..children.len()).filter(|&node| parents[node].is_none()).map(|root| (root, 1)).collect();
        while let Some((node, depth)) = pending.pop() {
            ensure!(depth <= MAX_DEPTH, Limit, "nodes are nested deeper than the limit of {MAX_DEPTH}");
            depths[node] = depth;
            pending.extend(children[node].iter().map(|&child| (child, depth + 1)));
        }
        match depths.iter().position(|&depth| depth == 0) {
            Some(node) => Err(error!(Parse, "node {node} is in a cycle of nodes, or below one")),
            None => Ok(Self { children, parents, locals, depths }),
        }
    }

    fn node(&self, document: &Value, number: usize, parent: Option<usize>) -> ModelNode {
        let name = document["nodes"][number].text("name").to_owned();
        ModelNode { name, parent, matrix: self.locals[number], ..ModelNode::default() }
    }

    /// The joints with the model's numbers for their nodes. One outside the scene is added, with no mesh.
    fn place_joints(
        &self,
        decoder: &mut Decoder<'_>,
        joints: &[(usize, Mat4)],
        numbers: &mut [Option<usize>],
        model: &mut Model,
    ) -> Result<Vec<(usize, Mat4)>> {
        let placed = joints.iter().map(|&(joint, inverse)| {
            // A skeleton copies each joint's name, and looks for its parent through the nodes above it.
            decoder.budget.spend(decoder.document["nodes"][joint].text("name").len() + self.depths[joint] + 128, 1)?;
            let above = std::iter::successors(Some(joint), |&node| self.parents[node]);
            let missing: Vec<_> = above.take_while(|&node| numbers[node].is_none()).collect();
            for &node in missing.iter().rev() {
                numbers[node] = Some(model.nodes.len());
                model.nodes.push(self.node(decoder.document, node, self.parents[node].and_then(|at| numbers[at])));
            }
            Ok((numbers[joint].unwrap_or_default(), inverse))
        });
        placed.collect()
    }
}

fn local_matrix(node: &Value) -> Result<DMat4> {
    if let Some(mut columns) = node.optional_numbers::<16>("matrix")? {
        [columns[3], columns[7], columns[11], columns[15]] = [0.0, 0.0, 0.0, 1.0];
        return Ok(DMat4::from_cols_array(&columns));
    }
    Ok(local_transform(node)?.matrix())
}

pub(super) fn local_transform(node: &Value) -> Result<Transform> {
    if node.get("matrix").is_some() {
        return local_matrix(node).map(Transform::of);
    }
    let translation = node.optional_numbers("translation")?.map_or(DVec3::ZERO, DVec3::from);
    let scale = node.optional_numbers("scale")?.map_or(DVec3::ONE, DVec3::from);
    Ok(Transform::new(translation, node.optional_numbers("rotation")?.unwrap_or_default().into(), scale))
}

fn instance_matrices(decoder: &mut Decoder<'_>, attributes: &Value) -> Result<Vec<DMat4>> {
    let mut read = |key| attributes.optional_size(key)?.map(|accessor| decoder.attribute(accessor)).transpose();
    let parts = [read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?];
    let count = parts.iter().flatten().map(|part| part.len()).min().unwrap_or(0);
    ensure!(count <= MAX_PARTS, Limit, "it has {count} instances; the limit is {MAX_PARTS}");
    let views = parts.each_ref().map(|part| part.as_ref().map(|part| part.view()));
    let matrices = (0..count).map(|at| {
        let [translation, rotation, scale] =
            views.each_ref().map(|view| view.as_ref().map(|view| Vec4::from(view.stream().item(at))));
        let scale = scale.map_or(Vec3::ONE, Vec4::truncate).as_dvec3();
        let matrix = Transform::new(
            translation.unwrap_or_default().truncate().into(),
            rotation.unwrap_or_default().into(),
            scale,
        )
        .matrix();
        ensure!(matrix.is_finite(), Parse, "the transform of instance {at} is not finite");
        Ok(matrix)
    });
    matrices.collect()
}
