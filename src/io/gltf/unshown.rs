//! The meshes that a document places outside the scene that is shown: in other scenes, and as levels of detail.

use std::sync::Arc;

use glam::DMat4;

use super::extensions::LOD;
use super::json::Id;
use super::numbers::local_matrix;
use super::schema::{Node, Root};
use crate::Result;
use crate::buffer::arrays::{collected, extend, push, repeated};
use crate::model::document::Unshown;

/// The nodes that take a node's place from afar.
pub(super) fn levels_of(node: &Node) -> impl Iterator<Item = Id> {
    node.rest.extension(LOD).and_then(|levels| levels["ids"].as_array()).into_iter().flatten().filter_map(Id::of)
}

#[derive(Clone)]
enum Place {
    Shown,
    OtherScene,
    /// With the parts of the node that it stands in for.
    Level(Arc<[usize]>),
}

/// `parts_of` has the parts of each mesh.
pub(super) fn find(root: &Root, shown: &[Id], parts_of: &[Vec<usize>]) -> Result<Vec<Unshown>> {
    let parts_at = |node: &Node| node.mesh.and_then(|mesh| parts_of.get(mesh.at())).map_or(&[][..], Vec::as_slice);
    let others = root.scenes.iter().flat_map(|scene| scene.nodes.iter()).map(|&top| (top, Place::OtherScene));
    let tops = others.chain(shown.iter().map(|&top| (top, Place::Shown)));
    let mut pending = collected(tops.map(|(top, place)| (top, DMat4::IDENTITY, place)))?;
    let mut is_visited = repeated(false, root.nodes.len())?;
    let mut is_full = repeated(false, parts_of.iter().flatten().max().map_or(0, |last| last + 1))?;
    let mut found = Vec::new();
    while let Some((id, parent, place)) = pending.pop() {
        if is_visited.get_mut(id.at()).is_none_or(|is_visited| std::mem::replace(is_visited, true)) {
            continue;
        }
        let node = &root.nodes[id];
        let world = parent * local_matrix(node).unwrap_or_default();
        for &part in parts_at(node) {
            let level_of = if let Place::Level(full) = &place { Some(full.clone()) } else { None };
            is_full[part] |= level_of.is_none();
            if !matches!(place, Place::Shown) {
                push(&mut found, Unshown { part, world, level_of })?;
            }
        }
        if levels_of(node).next().is_some() {
            let full = Place::Level(parts_at(node).into());
            extend(&mut pending, levels_of(node).map(|level| (level, parent, full.clone())))?;
        }
        extend(&mut pending, node.children.iter().map(|&child| (child, world, place.clone())))?;
    }
    found.iter_mut().filter(|it| is_full[it.part]).for_each(|it| it.level_of = None);
    Ok(found)
}
