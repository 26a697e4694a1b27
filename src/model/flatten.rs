//! A model in world space, for the formats and the operations that have no nodes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, Mat4};

use super::arrays::{Budget, check_room, check_room_at, collected, try_collected};
use super::data::ModelNode;
use super::material::SurfaceMaterial;
use super::part::{corners_per_element, runs};
use super::pose::skinned;
use super::{Model, Part, far};
use crate::buffer::{Attribute, Format, Indices};
use crate::geometry::{COLOR, Geometry, MaterialIndex, NORMAL, POSITION, Primitive, TANGENT};
use crate::warning::{Warning, WarningKind, Warnings};
use crate::{Context, Result};

/// A part, where one node puts it.
pub(crate) struct Placement<'a> {
    pub part: &'a Part,
    pub node: &'a ModelNode,
    pub world: DMat4,
    /// If it is skinned: from its space to the world, by joint.
    pub joints: Option<Arc<[Mat4]>>,
}

impl Placement<'_> {
    pub fn name(&self) -> &str {
        if self.node.name.is_empty() { &self.part.name } else { &self.node.name }
    }

    /// Whether its node takes it so far out that the steps of an f32 are a thousandth of its size.
    fn loses_detail(&self) -> bool {
        let distance = self.world.w_axis.truncate().abs().max_element();
        let is_far = |bounds: crate::math::BoundingBox| {
            let size = self.world.transform_vector3(bounds.max.as_dvec3() - bounds.min.as_dvec3()).length();
            let center = self.world.transform_point3(bounds.center().as_dvec3()).abs().max_element();
            size > 0.0 && center * f64::from(f32::EPSILON) > 1e-3 * size
        };
        distance > 1024.0 && self.joints.is_none() && self.part.geometry.bounding_box().is_ok_and(is_far)
    }

    /// The geometry as a list in world space. It is copied only if it has to change.
    pub fn in_world(&self) -> Result<Arc<Geometry>> {
        let geometry = as_list(&self.part.geometry)?;
        match &self.joints {
            Some(joints) => skinned(&geometry, joints).map(Arc::new),
            None if self.world == DMat4::IDENTITY => Ok(geometry),
            None => {
                let mut moved = Arc::try_unwrap(geometry).or_else(|shared| shared.try_clone())?;
                if is_flattening(self.world) {
                    moved.retain_attributes(|name| ![NORMAL, TANGENT].contains(&name));
                }
                let placed = moved.transform(&mut Context::new().single_threaded(), &self.world.as_mat4());
                placed.map(|()| moved.into()).map_err(|error| error.within(format_args!("node {:?}", self.node.name)))
            }
        }
    }
}

/// Whether a matrix has a scale of zero, which animations use to hide a node. It leaves no normals.
pub(crate) fn is_flattening(world: DMat4) -> bool {
    crate::kernel::normal_matrix(glam::DMat3::from_mat4(world.as_mat4().as_dmat4()), "").is_err()
}

/// The same triangles or segments, with a strip written out as a list.
pub(crate) fn as_list(geometry: &Arc<Geometry>) -> Result<Arc<Geometry>> {
    let (primitive, index): (_, Vec<u32>) = match geometry.primitive() {
        Primitive::TriangleStrip => (Primitive::Triangles, collected(geometry.triangles())?.into_flattened()),
        Primitive::LineStrip => (Primitive::Lines, collected(geometry.segments())?.into_flattened()),
        _ => return Ok(geometry.clone()),
    };
    let (size, mut list) = (corners_per_element(geometry), geometry.try_clone()?);
    list.set_primitive(primitive);
    list.set_index(Indices::narrowest(index));
    list.clear_groups();
    for group in geometry.groups() {
        let elements = group.count.saturating_sub(size - 1);
        list.add_group(group.start.saturating_mul(size), elements.saturating_mul(size), group.material);
    }
    Ok(list.into())
}

/// Names what a geometry has beyond these per-vertex attributes.
pub(crate) fn warn_of_all_but(geometry: &Geometry, kept: &[&str], format: &str, warnings: &mut Warnings) {
    for (name, attribute) in geometry.attributes().iter() {
        if attribute.is_instanced() || !kept.contains(&name) {
            warnings.dropped(format_args!("the attribute {name:?}"), format);
        }
    }
    if !geometry.morph_targets().is_empty() {
        warnings.dropped("morph targets", format);
    }
    if geometry.is_instanced() {
        warnings.dropped("instancing", format);
    }
}

pub(crate) fn array_bytes(geometry: &Geometry) -> usize {
    let in_targets = geometry.morph_targets().iter().flat_map(|target| target.attributes.iter());
    let values = geometry.attributes().iter().chain(in_targets).map(|(_, values)| values.len() * values.components());
    (values.sum::<usize>() + geometry.stream_len() + 16 * geometry.groups().len()) * 4
}

impl Model {
    pub(crate) fn placements(&self) -> impl Iterator<Item = Placement<'_>> {
        let worlds = self.world_matrices();
        let skins: Vec<Arc<[Mat4]>> =
            self.skeletons.iter().map(|skeleton| skeleton.matrices(&worlds).collect()).collect();
        let placed = self
            .nodes
            .iter()
            .zip(worlds)
            .flat_map(move |(node, world)| node.parts.iter().map(move |&part| (&self.parts[part], node, world)));
        placed.map(move |(part, node, world)| Placement {
            part,
            node,
            world,
            joints: node.skeleton_of(part).map(|skeleton| skins[skeleton].clone()),
        })
    }

    /// The names of a part's groups, less those that only repeat the name of their material.
    pub(crate) fn own_group_names<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a str> {
        let groups = part.geometry.groups().iter().zip(&part.group_names);
        groups.filter_map(|(group, name)| {
            let used = part.surface(group.material).map_or("", |surface| &self.surfaces[surface].material.name);
            (!name.is_empty() && **name != *used).then_some(&**name)
        })
    }

    /// Refuses a model whose placements, written out, come to more than `scale` times the budget for its size.
    pub(crate) fn check_placed_size(&self, scale: usize) -> Result<()> {
        // For the lists of matrices, placements and groups that follow.
        check_room(self.nodes.len() + self.parts.len(), 512)?;
        let sizes: Vec<_> = self.parts.iter().map(|part| array_bytes(&part.geometry)).collect();
        let mut budget = Budget::new(sizes.iter().sum::<usize>() as u64, 8).times(scale);
        let skeleton =
            |node: &ModelNode| node.skeleton.map_or(0, |at| self.skeletons[at].joints().len() * size_of::<Mat4>());
        let mut placed = self.nodes.iter().flat_map(|node| node.parts.iter().map(|&part| sizes[part] + skeleton(node)));
        placed.try_for_each(|bytes| budget.spend(bytes, 1)).map_err(|error| error.within("placing every node"))
    }

    /// Checks that the model can be written out node by node, and names what that loses.
    pub(crate) fn start_flattening(&self, format: &str, warnings: &mut Warnings) -> Result<()> {
        self.check_placed_size(STREAMED)?;
        if self.nodes.iter().any(|node| node.parent.is_some() || node.matrix != DMat4::IDENTITY) {
            warnings.add(
                WarningKind::Approximated,
                format!("{format} does not hold the node tree, so its transforms were applied"),
            );
        }
        for (count, what) in [(self.skeletons.len(), "skeletons"), (self.clips.len(), "animation clips")] {
            // The glTF reader has named its own.
            if count > 0 && self.gltf.is_none() {
                warnings.dropped(what, format);
            }
        }
        if self.placements().any(|placed| placed.loses_detail()) {
            warnings.add(
                WarningKind::Approximated,
                format!("{} once the transforms are applied; centre the model to keep it (--center)", far::WARNING),
            );
        }
        let mut placed = vec![false; self.parts.len()];
        self.nodes.iter().flat_map(|node| &node.parts).for_each(|&part| placed[part] = true);
        if placed.contains(&false) {
            warnings.add(WarningKind::Dropped, "dropped the meshes that are not in the scene");
        }
        Ok(())
    }

    /// The whole scene as one geometry in world space, and warnings that name what it leaves out.
    ///
    /// One part stays as it is. Several are merged, with a group for each of their groups or for the whole part, and
    /// defaults for the attributes that some lack. Triangles are kept before lines, and lines before points.
    pub fn to_geometry(&self) -> Result<(Arc<Geometry>, Vec<Warning>)> {
        let mut warnings = Warnings::default();
        self.parts.iter().try_for_each(|part| part.geometry.validate())?;
        if !self.surfaces.is_empty() {
            warnings.dropped("materials", ONE);
        }
        Ok((self.merged(&mut warnings)?.geometry, warnings.into_vec()))
    }

    pub(crate) fn merged(&self, warnings: &mut Warnings) -> Result<Part> {
        self.start_flattening(ONE, warnings)?;
        self.check_placed_size(1)?;
        if self.surfaces.iter().flat_map(SurfaceMaterial::maps).flatten().any(|map| map.is_moved()) {
            warnings.dropped("the transforms of textures and their choice of coordinates", ONE);
        }
        let mut placed: Vec<_> = self.placements().collect();
        let is_named = |part: &Part| self.own_group_names(part).next().is_some();
        if placed.iter().any(|placed| is_named(placed.part) || self.parts.len() > 1 && !placed.name().is_empty()) {
            warnings.dropped("the names of objects and groups", ONE);
        }
        if placed.iter().any(|placed| placed.node.morph_weights.iter().any(|&weight| weight != 0.0)) {
            warnings.dropped("morph weights", ONE);
        }
        let size = |placement: &Placement<'_>| corners_per_element(&placement.part.geometry);
        let largest = placed.iter().map(size).max();
        for dropped in placed.extract_if(.., |placement| Some(size(placement)) != largest) {
            let kind = ["points", "lines"][size(&dropped) - 1];
            warnings
                .add(WarningKind::Dropped, format!("dropped {kind}: a single geometry draws one kind of primitive"));
        }
        match &placed[..] {
            [] => {
                let mut empty = Geometry::new();
                empty.set_attribute(POSITION, Attribute::zeroed(0, 3, Format::F32)?);
                Ok(Part::new("", empty))
            }
            [only] if only.world == DMat4::IDENTITY && only.joints.is_none() => Ok(only.part.clone()),
            [only] => Ok(Part { geometry: only.in_world()?, ..only.part.clone() }),
            _ => merge(&placed, warnings),
        }
    }
}

const ONE: &str = "a single geometry";

/// How much more may pass through a writer or a measurement than may be held in memory.
pub(crate) const STREAMED: usize = 16;

fn merge(placed: &[Placement<'_>], warnings: &mut Warnings) -> Result<Part> {
    let mut parts = try_collected(
        placed.iter().enumerate().map(|(at, placed)| check_room_at(at).and_then(|()| placed.in_world())),
    )?;
    let (mut groups, mut indices, mut surfaces, mut start) = (Vec::new(), HashMap::new(), Vec::new(), 0);
    for (placement, geometry) in placed.iter().zip(&parts) {
        for run in runs(geometry) {
            // Runs share an index if they use one material, or none and are one group of one part.
            let own = (std::ptr::from_ref(placement.part), run.group.map(|group| group.1));
            let surface = placement.part.surface_of(&run);
            let index = *indices.entry(surface.ok_or(own)).or_insert_with(|| {
                surfaces.push(surface);
                surfaces.len() as u32 - 1
            });
            groups.push((start + run.slots.start, run.slots.len(), MaterialIndex(index)));
        }
        start += geometry.stream_len();
    }
    conform(&mut parts, warnings)?;
    let mut merged = Geometry::merge(parts.iter().map(Arc::as_ref), false)?;
    groups.into_iter().for_each(|(start, count, material)| merged.add_group(start, count, material));
    Ok(Part { surfaces, ..Part::new("", merged) })
}

/// Makes parts agree on their attributes, morph targets and index.
fn conform(parts: &mut [Arc<Geometry>], warnings: &mut Warnings) -> Result<()> {
    let mut widths: Vec<(String, usize)> = Vec::new();
    for (name, attribute) in parts.iter().flat_map(|part| part.attributes().iter()) {
        match widths.iter_mut().find(|entry| entry.0 == name) {
            _ if attribute.is_instanced() => {}
            Some(entry) => entry.1 = entry.1.max(attribute.components()),
            None => widths.push((name.to_owned(), attribute.components())),
        }
    }
    let shape = |part: &Geometry| -> Vec<Vec<String>> {
        let targets = part.morph_targets().iter();
        targets.map(|target| target.attributes.iter().map(|entry| entry.0.to_owned()).collect()).collect()
    };
    let first = (shape(&parts[0]), parts[0].morph_relative());
    let targets_agree = parts.iter().all(|part| (shape(part), part.morph_relative()) == first);
    let indexed = parts.iter().any(|part| part.index().is_some());
    let mut budget = Budget::new(parts.iter().map(|part| array_bytes(part) as u64).sum(), 8);
    let mut context = Context::new().single_threaded();
    for part in parts {
        if part.is_instanced() {
            warnings.dropped("instancing", "a merged geometry");
            *part = without_instancing(part)?.into();
        }
        if !targets_agree && !Geometry::unshare(part)?.take_morph_targets().is_empty() {
            warnings.add(
                WarningKind::Dropped,
                "dropped morph targets, since the merged parts do not all have the same ones",
            );
        }
        if !targets_agree {
            Geometry::unshare(part)?.set_morph_relative(false);
        }
        for (name, width) in &widths {
            if part.attribute(name).is_none_or(|attribute| attribute.components() < *width) {
                budget.spend(part.vertex_count(), width * 4)?;
                fill(&mut context, Geometry::unshare(part)?, name, *width)?;
                warnings.add(
                    WarningKind::Approximated,
                    format!("only some parts have {name:?} in full, so the rest were given defaults"),
                );
            }
        }
        if indexed && part.index().is_none() {
            let index = Indices::narrowest(part.stream_vertices()?);
            Geometry::unshare(part)?.set_index(index);
        }
    }
    Ok(())
}

fn without_instancing(geometry: &Geometry) -> Result<Geometry> {
    let mut single = Geometry::new();
    for (name, attribute) in geometry.attributes().iter().filter(|(_, attribute)| !attribute.is_instanced()) {
        single.set_attribute(name, attribute.to_planar()?);
    }
    geometry.try_clone()?.take_morph_targets().into_iter().try_for_each(|target| single.add_morph_target(target))?;
    geometry.index().into_iter().for_each(|index| single.set_index(index.clone()));
    single.set_morph_relative(geometry.morph_relative());
    single.set_primitive(geometry.primitive());
    Ok(single)
}

/// Gives an attribute `width` components. Normals are computed; a colour is white, and anything else zero.
fn fill(context: &mut Context, geometry: &mut Geometry, name: &str, width: usize) -> Result<()> {
    if (name, width) == (NORMAL, 3) && geometry.triangle_count() > 0 {
        geometry.remove_attribute(NORMAL);
        return geometry.compute_vertex_normals(context);
    }
    let mut filled = Attribute::zeroed(geometry.vertex_count(), width, Format::F32)?;
    let had = geometry.attribute(name).map(Attribute::view);
    filled.write(|mut items| {
        for component in 0..width {
            let had = had.as_ref().map(|view| view.stream()).filter(|had| component < had.components());
            let default = f32::from(name == COLOR || name == TANGENT && component % 3 == 0);
            (0..items.len())
                .for_each(|item| items.set(item, component, had.map_or(default, |had| had.get(item, component))));
        }
    });
    drop(had);
    geometry.set_attribute(name, filled);
    Ok(())
}
