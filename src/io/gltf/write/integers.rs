//! Positions as 16-bit integers, which a node scales back: `KHR_mesh_quantization` without compression.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::channels::Animated;
use super::draft::Draft;
use super::encode::grid_exponent;
use super::items::Items;
use crate::Result;
use crate::buffer::Format;
use crate::buffer::arrays::{collected, push, repeated};
use crate::io::gltf::extensions::{INSTANCING, QUANTIZATION};
use crate::io::gltf::json::Id;
use crate::io::gltf::numbers::numbers;
use crate::io::gltf::references::Role;
use crate::io::gltf::schema::{Accessor, Root};

/// A position is `origin + step * integers`.
#[derive(Clone, Copy)]
struct Grid {
    origin: DVec3,
    step: f64,
}

/// Loses nothing: a mesh that no grid of 16 bits holds stays as it is.
pub(super) fn store_positions(draft: &mut Draft<'_>) -> Result<()> {
    let mut grids = repeated(None, draft.root.meshes.len())?;
    for (mesh, _) in scalable_meshes(&draft.root)?.into_iter().enumerate().filter(|entry| entry.1) {
        grids[mesh] = store_mesh(draft, mesh.into())?;
    }
    let root = &mut draft.root;
    let mut animated = Animated::of(root)?;
    for node in (0..root.nodes.len()).map(Id::from) {
        let old = &root.nodes[node];
        let Some(Grid { origin, step }) = old.mesh.and_then(|mesh| *grids.get(mesh.at())?) else { continue };
        let is_placed = [&old.matrix, &old.translation, &old.rotation, &old.scale].iter().any(|it| !it.is_empty());
        // A program may look for a node by its name or its extras, and expects it where it was.
        let is_free = !is_placed && old.name.is_none() && old.rest.is_empty() && animated.is_bare(root, node);
        let node = if is_free { node } else { animated.move_mesh_down(root, node)? };
        root.nodes[node].translation = numbers(origin.to_array());
        root.nodes[node].scale = numbers([step; 3]);
        root.require(QUANTIZATION);
    }
    Ok(())
}

/// Skins, morph targets and instances come before a node's scale, and a volume's thickness would shrink with it.
fn scalable_meshes(root: &Root) -> Result<Vec<bool>> {
    let mut placed = repeated(None, root.meshes.len())?;
    for node in root.nodes.iter() {
        let is_plain = node.skin.is_none() && node.rest.extension(INSTANCING).is_none();
        let all_are = node.mesh.and_then(|mesh| placed.get_mut(mesh.at()));
        all_are.into_iter().for_each(|all_are| *all_are = Some(is_plain && *all_are != Some(false)));
    }
    collected(root.meshes.iter().zip(placed).map(|(mesh, placed)| {
        placed == Some(true)
            && mesh.primitives.iter().all(|primitive| {
                let mut has_volume = false;
                primitive.clone().visit_materials(|material| {
                    let material = root.materials.get(material.at());
                    has_volume |= material.is_some_and(|it| it.rest.extension("KHR_materials_volume").is_some());
                });
                primitive.targets.is_empty() && !has_volume
            })
    }))
}

fn store_mesh(draft: &mut Draft<'_>, mesh: Id) -> Result<Option<Grid>> {
    let mut arrays = Vec::new();
    let mut accessors = HashMap::new();
    for primitive in draft.root.meshes[mesh].primitives.iter() {
        let Some(accessor) = primitive.attributes.get("POSITION") else { continue };
        accessors.try_reserve(1)?;
        if accessors.insert(accessor, accessor).is_none() {
            let Some(values) = draft.new_floats(accessor)? else { return Ok(None) };
            push(&mut arrays, (accessor, values))?;
        }
    }
    let positions = || arrays.iter().flat_map(|array| array.1.chunks_exact(3).map(Vec3::from_slice));
    let [min, max] =
        positions().fold([Vec3::MAX, Vec3::MIN], |[min, max], position| [min.min(position), max.max(position)]);
    let size = (max.as_dvec3() - min.as_dvec3()).max_element();
    let exponent = positions().map(grid_exponent).min().unwrap_or_default();
    let grid = Grid { origin: min.as_dvec3(), step: libm::exp2(exponent.into()) };
    if !(1.0..=u16::MAX.into()).contains(&(size / grid.step)) || grid.step < 1e-12 {
        return Ok(None);
    }
    for (old, values) in &arrays {
        let steps =
            |vertex: usize| ((Vec3::from_slice(&values[3 * vertex..]).as_dvec3() - grid.origin) / grid.step).as_uvec3();
        let count = values.len() / 3;
        let items = Items::from_fn(count, Role::Vertices, 3, Format::U16, |vertex| steps(vertex).extend(0).into())?;
        let ends = (0..count)
            .map(steps)
            .fold([glam::UVec3::MAX, glam::UVec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        let [min, max] = ends.map(|end| end.to_array().into_iter().map(Into::into).collect());
        let accessor = Accessor { min, max, ..draft.root.accessors[*old].clone() };
        accessors.insert(*old, draft.add(accessor, items)?);
    }
    for (semantic, accessor) in draft.root.meshes[mesh].primitives.iter_mut().flat_map(|it| &mut it.attributes.0) {
        if &**semantic == "POSITION" {
            *accessor = accessors[accessor];
        }
    }
    Ok(Some(grid))
}
