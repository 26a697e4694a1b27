//! Reading the node tree, with its skins and instances.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, Mat4, Vec3, Vec4};
use serde_json::Value;

use super::accessor::Decoder;
use super::fields::{Fields, as_size, each, shown};
use crate::Result;
use crate::error::{ensure, error};
use crate::io::Model;
use crate::io::model::{MAX_PARTS, Node};

const MAX_DEPTH: usize = 1024;

/// Adds the nodes of the scene that is shown, and returns the document's numbers for those at its top.
pub(super) fn read(decoder: &mut Decoder<'_>, parts: &[Range<usize>], model: &mut Model) -> Result<Vec<usize>> {
    let document = decoder.document;
    let tree = Tree::read(document)?;
    let skins = each(document, "skins", |_, skin| joint_matrices(decoder, skin, &tree.worlds))?;
    each(document, "scenes", |_, scene| node_numbers(document, scene, "nodes"))?;
    let mut roots: Vec<_> = match document.optional_size("scene")? {
        None if document.list("scenes").is_empty() => (0..tree.parents.len()).collect(),
        scene => node_numbers(document, document.entry("scenes", scene.unwrap_or(0))?, "nodes")?,
    };
    let mut seen = vec![false; tree.parents.len()];
    roots.retain(|&root| tree.parents[root].is_none() && !std::mem::replace(&mut seen[root], true));
    if tree.parents.is_empty() {
        // A library of meshes: show them all.
        model.nodes.extend(parts.iter().map(|parts| Node { parts: parts.clone().collect(), ..Node::default() }));
    }

    let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, None)).collect();
    let mut placed = 0;
    while let Some((number, parent)) = pending.pop() {
        let (described, place) = (&document["nodes"][number], model.nodes.len());
        let node =
            Node { name: described.text("name").to_owned(), parent, matrix: tree.locals[number], ..Node::default() };
        let added = add(decoder, described, node, parts, &skins, &mut placed, model);
        added.map_err(|error| error.within(format_args!("nodes[{number}]")))?;
        pending.extend(tree.children[number].iter().rev().map(|&child| (child, Some(place))));
    }
    Ok(roots)
}

fn add(
    decoder: &mut Decoder<'_>,
    described: &Value,
    mut node: Node,
    parts: &[Range<usize>],
    skins: &[Arc<[Mat4]>],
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
        node.joints = Some(skins[skin].clone());
    }
    node.parts = parts[number].clone().collect();
    if instances.is_empty() {
        model.nodes.push(node);
        return Ok(());
    }
    let parent = Some(model.nodes.len());
    model.nodes.push(Node {
        name: std::mem::take(&mut node.name),
        parent: node.parent,
        matrix: node.matrix,
        ..Node::default()
    });
    model.nodes.extend(instances.into_iter().map(|matrix| Node { parent, matrix, ..node.clone() }));
    Ok(())
}

fn node_numbers(document: &Value, owner: &Value, key: &str) -> Result<Vec<usize>> {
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
    worlds: Vec<DMat4>,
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
        let (mut worlds, mut reached) = (locals.clone(), vec![false; children.len()]);
        let mut pending: Vec<_> =
            (0..children.len()).filter(|&node| parents[node].is_none()).map(|root| (root, 1)).collect();
        while let Some((node, depth)) = pending.pop() {
            ensure!(depth <= MAX_DEPTH, Limit, "nodes are nested deeper than the limit of {MAX_DEPTH}");
            reached[node] = true;
            for &child in &children[node] {
                worlds[child] = worlds[node] * locals[child];
                pending.push((child, depth + 1));
            }
        }
        match reached.iter().position(|&reached| !reached) {
            Some(node) => Err(error!(Parse, "node {node} is in a cycle of nodes, or below one")),
            None => Ok(Self { children, parents, locals, worlds }),
        }
    }
}

fn local_matrix(node: &Value) -> Result<DMat4> {
    if let Some(mut columns) = node.optional_numbers::<16>("matrix")? {
        [columns[3], columns[7], columns[11], columns[15]] = [0.0, 0.0, 0.0, 1.0];
        return Ok(DMat4::from_cols_array(&columns));
    }
    let translation = node.optional_numbers("translation")?.map_or(DVec3::ZERO, DVec3::from);
    let scale = node.optional_numbers("scale")?.map_or(DVec3::ONE, DVec3::from);
    Ok(compose(translation, node.optional_numbers("rotation")?.unwrap_or_default().into(), scale))
}

fn compose(translation: DVec3, rotation: glam::DVec4, scale: DVec3) -> DMat4 {
    let rotation = rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DMat4::from_scale_rotation_translation(scale, rotation, translation)
}

fn joint_matrices(decoder: &mut Decoder<'_>, skin: &Value, worlds: &[DMat4]) -> Result<Arc<[Mat4]>> {
    let joints = node_numbers(decoder.document, skin, "joints")?;
    let inverses =
        skin.optional_size("inverseBindMatrices")?.map(|accessor| decoder.attribute(accessor)).transpose()?;
    let covers = inverses.as_ref().is_none_or(|matrices| matrices.components() == 16 && matrices.len() >= joints.len());
    ensure!(covers, Parse, "it has {} joints, and not an inverse bind matrix for each", joints.len());
    let view = inverses.as_ref().map(|matrices| matrices.view());
    let inverse = |at| view.as_ref().map_or(Mat4::IDENTITY, |view| Mat4::from_cols_array(&view.stream().item(at)));
    Ok(joints.iter().enumerate().map(|(at, &joint)| (worlds[joint] * inverse(at).as_dmat4()).as_mat4()).collect())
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
        let matrix =
            compose(translation.unwrap_or_default().truncate().into(), rotation.unwrap_or_default().into(), scale);
        ensure!(matrix.is_finite(), Parse, "the transform of instance {at} is not finite");
        Ok(matrix)
    });
    matrices.collect()
}
