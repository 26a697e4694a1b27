//! Levels of detail, as `MSFT_lod`: nodes outside the scene, whose meshes share the full one's vertices.

use serde_json::json;

use super::channels::Animated;
use super::draft::Draft;
use crate::Result;
use crate::buffer::arrays::{collected, push, try_collected};
use crate::io::gltf::extensions::LOD;
use crate::io::gltf::json::{Id, Text, parsed};
use crate::io::gltf::schema::{Mesh, Node, Primitive};
use crate::warning::WarningKind;

/// Until the document is whole, a primitive's member with the index accessor of each level, or null for one that is
/// empty.
pub(super) const LEVELS: &str = "meshlane_lods";

type Levels = Vec<Option<Id>>;

pub(super) fn add(draft: &mut Draft<'_>) -> Result<()> {
    let root = &mut draft.root;
    let is_levelled = root.uses(LOD);
    let mut coarser: Vec<Levels> = Vec::new();
    for mesh in (0..root.meshes.len()).map(Id::from) {
        let take = |primitive: &mut Primitive| primitive.rest.remove(LEVELS).map(|levels| parsed::<Levels>(&levels));
        let indices = collected(root.meshes[mesh].primitives.iter_mut().map(take))?;
        let mut count = indices.iter().flatten().map(Vec::len).max().unwrap_or(0);
        if count > 0 && is_levelled {
            draft
                .warnings
                .add(WarningKind::StepSkipped, "the file has levels of detail of its own, so none were added");
            count = 0;
        }
        let levels = (0..count)
            .map(|level| mesh_at(&root.meshes[mesh], &indices, level)?.map(|it| root.meshes.add(it)).transpose());
        let levels = try_collected(levels)?;
        push(&mut coarser, levels)?;
    }
    if coarser.iter().all(Vec::is_empty) {
        return Ok(());
    }
    let mut animated = Animated::of(root)?;
    for node in (0..root.nodes.len()).map(Id::from) {
        let meshes = root.nodes[node].mesh.and_then(|mesh| coarser.get(mesh.at()));
        let Some(meshes) = meshes.filter(|meshes| !meshes.is_empty()) else { continue };
        // A level takes the place of its node with all that is below it.
        let node = if animated.is_bare(root, node) { node } else { animated.move_mesh_down(root, node)? };
        let mut ids = Vec::new();
        for (level, &mesh) in meshes.iter().enumerate() {
            let full = &root.nodes[node];
            let copy = if mesh.is_some() { Node { mesh, ..full.clone() } } else { Node::default() };
            let id = root.nodes.add(Node { name: suffixed(&full.name, level), ..copy })?;
            if mesh.is_some() {
                animated.share_weights(root, node, id)?;
            }
            ids.push(id);
        }
        root.nodes[node].rest.set_extension(LOD, json!({"ids": ids}));
        root.declare(LOD);
    }
    Ok(())
}

/// A mesh at one level, unless nothing is left of it. Primitives that have no levels stay as they are.
fn mesh_at(full: &Mesh, indices: &[Option<Levels>], level: usize) -> Result<Option<Mesh>> {
    let primitives = collected(full.primitives.iter().zip(indices).filter_map(|(primitive, levels)| match levels {
        Some(levels) => {
            Some(Primitive { indices: Some((*levels.get(level).or(levels.last())?)?), ..primitive.clone() })
        }
        None => Some(primitive.clone()),
    }))?;
    let mesh = Mesh {
        name: suffixed(&full.name, level),
        primitives: primitives.into(),
        weights: full.weights.clone(),
        rest: full.rest.clone(),
    };
    Ok(Some(mesh).filter(|mesh| !mesh.primitives.is_empty()))
}

fn suffixed(name: &Option<Text>, level: usize) -> Option<Text> {
    name.as_ref().map(|name| format!("{name}_LOD{}", level + 1).into())
}
