//! Writing a part as primitives.

use std::collections::HashMap;

use super::attributes::Vertices;
use super::draft::Draft;
use super::items::Items;
use super::lods::LEVELS;
use super::stale::{Dropped, Losses};
use super::uvs::StoredUvs;
use crate::Result;
use crate::buffer::Format;
use crate::buffer::arrays::{check_room_at, collected, push, try_collected, with_capacity};
use crate::geometry::MaterialIndex;
use crate::io::gltf::extensions::{DRACO, TRANSFORM};
use crate::io::gltf::json::{Id, Member, Semantics, parsed, to_value};
use crate::io::gltf::references::Role;
use crate::io::gltf::schema::{Accessor, Primitive};
use crate::io::gltf::semantics::{format_of, kind_and_set};
use crate::io::gltf::source::{Topology, stamps};
use crate::io::gltf::surface::{retain_slots, tiling};
use crate::model::part::{Part, as_list, corners_per_element, try_runs};
use crate::warning::WarningKind;

#[derive(Default)]
pub(super) struct PartWriter {
    pub dropped: Dropped,
    uvs: StoredUvs,
    /// Each material's [`tiling`], once it is needed.
    tilings: Vec<f32>,
    /// The material to use for one whose primitive has only this many sets of texture coordinates.
    fitted_materials: HashMap<(Id, usize), Id>,
}

impl PartWriter {
    /// The document's materials are the model's surfaces, with the same numbers.
    pub fn primitives<'a>(
        &mut self,
        draft: &mut Draft<'a>,
        part: &'a Part,
        joint_count: usize,
    ) -> Result<Vec<Primitive>> {
        let geometry = &*part.geometry;
        let origin = draft.source.origin_of(part);
        let old = origin.map_or(&[][..], |origin| draft.source.primitives(origin));
        let picked = origin.and_then(|origin| origin.picked.as_ref());
        let topology = origin.and_then(|origin| origin.topology.as_ref());
        let keeps_topology = geometry.vertex_count() > 0 && topology == Some(&Topology::of(geometry)?);
        let keeps_pool = keeps_topology && picked.is_some_and(|picked| *picked == stamps(geometry));
        let keeps_order = keeps_pool || keeps_topology && picked.is_none();
        let mut primitives = match keeps_order {
            true => {
                try_collected(old.iter().enumerate().map(|(slot, old)| like(old, part, MaterialIndex(slot as u32))))?
            }
            false => with_indices(draft, part, old)?,
        };
        if primitives.is_empty() && geometry.vertex_count() > 0 {
            draft.warnings.dropped("vertices that draw nothing", "glTF");
        }
        if !keeps_pool && !primitives.is_empty() {
            if geometry.is_instanced() {
                draft.warnings.dropped("instancing and its attributes", "a glTF primitive");
            }
            let tiling = self.tiling(draft, &mut primitives)?;
            let vertices =
                Vertices { draft, uvs: &mut self.uvs, geometry, is_pool: picked.is_some(), joint_count, tiling };
            set_vertices(&mut primitives, vertices, old.first().unwrap_or(&Primitive::default()))?;
        }
        if let Some(origin) = origin {
            let lacks = |semantic: &str| primitives.first().is_some_and(|new| new.attributes.get(semantic).is_none());
            let is_named = |semantic: &str| semantic.starts_with('_') || semantic.starts_with("TEXCOORD");
            let attributes = old[0].attributes.0.iter().any(|(semantic, _)| is_named(semantic) && lacks(semantic));
            let losses = Losses { vertex_order: !keeps_order, attributes };
            for owner in primitives.iter_mut().map(|it| &mut it.rest).chain([&mut draft.root.meshes[origin.mesh].rest])
            {
                self.dropped.prune(owner, losses, draft.warnings);
            }
        }
        for primitive in &mut primitives {
            let uv_sets = primitive.attributes.0.iter().filter(|entry| kind_and_set(&entry.0).0 == "TEXCOORD").count();
            let mut outcome = Ok(());
            primitive.visit_materials(|material| match self.fitted_material(draft, *material, uv_sets) {
                Ok(fitted) => *material = fitted,
                Err(error) => outcome = Err(error),
            });
            outcome?;
        }
        Ok(primitives)
    }

    fn tiling(&mut self, draft: &Draft<'_>, primitives: &mut [Primitive]) -> Result<f32> {
        if self.tilings.is_empty() && draft.packing.quantize && draft.root.uses(TRANSFORM) {
            self.tilings = collected(draft.root.materials.iter().map(tiling))?;
        }
        let mut most = 1.0_f32;
        for primitive in primitives {
            primitive
                .visit_materials(|material| most = self.tilings.get(material.at()).map_or(most, |own| own.max(most)));
        }
        Ok(most)
    }

    /// The material, or a copy without the textures that read coordinates which the primitive lacks.
    fn fitted_material(&mut self, draft: &mut Draft<'_>, material: Id, uv_sets: usize) -> Result<Id> {
        if let Some(&known) = self.fitted_materials.get(&(material, uv_sets)) {
            return Ok(known);
        }
        let Some(original) = draft.root.materials.get(material.at()) else { return Ok(material) };
        let mut copy = to_value(original);
        let mut fits = true;
        retain_slots(&mut copy, &mut |_, slot| {
            fits &= slot.uv_set() < uv_sets;
            slot.uv_set() < uv_sets
        });
        let mut fitted = material;
        if !fits {
            let name = original.name.as_deref().unwrap_or_default();
            let message = format!("a mesh lacks texture coordinates, so it uses {name:?} without its textures");
            draft.warnings.add(WarningKind::Approximated, message);
            fitted = draft.root.materials.add(parsed(&copy))?;
            animate_copy(draft, material, fitted, &copy)?;
        }
        self.fitted_materials.try_reserve(1)?;
        self.fitted_materials.insert((material, uv_sets), fitted);
        Ok(fitted)
    }
}

/// A copy of a primitive, with the part's material.
fn like(old: &Primitive, part: &Part, index: MaterialIndex) -> Result<Primitive> {
    let mut primitive = old.try_clone()?;
    primitive.material = part.surface(index).map(Id::from);
    primitive.rest.remove_extension(DRACO);
    Ok(primitive)
}

/// A primitive for each run, with its mode and indices.
fn with_indices(draft: &mut Draft<'_>, part: &Part, old: &[Primitive]) -> Result<Vec<Primitive>> {
    if part.lods().count() < part.lods.len() {
        draft.warnings.add(WarningKind::Dropped, "dropped the levels of detail of a part whose triangles have changed");
    }
    let list = as_list(&part.geometry)?;
    let corners = corners_per_element(&list);
    let role = if corners == 3 { Role::Triangles } else { Role::Indices };
    let runs = try_runs(&list)?;
    let mut primitives = with_capacity(runs.len())?;
    for run in runs {
        check_room_at(primitives.len())?;
        let index = run.group.map_or_else(MaterialIndex::default, |group| group.1);
        let mut primitive =
            like(old.get(index.0 as usize).or(old.first()).unwrap_or(&Primitive::default()), part, index)?;
        primitive.mode =
            Some(Id([0, 1, 4][corners - 1])).filter(|&mode| mode != Primitive::TRIANGLES || !draft.is_packed());
        let old = primitive.indices.take();
        if list.index().is_some() || run.slots.len() < list.vertex_count() {
            let had =
                old.filter(|_| !part.is_cooked).map(|old| format_of(draft.root.accessors[old].component_type, false));
            let least = had.transpose()?.unwrap_or(Format::U16);
            let mut levels = Vec::new();
            for lod in part.lods() {
                let slots = Some(lod.slots(&run.slots)).filter(|slots| !slots.is_empty());
                let items = slots.map(|slots| Items::indices(Some(&lod.index), slots, role, least));
                levels.push(items.map(|items| draft.add(Accessor::default(), items)).transpose()?);
            }
            if !levels.is_empty() {
                primitive.rest.set(LEVELS, to_value(&levels));
            }
            primitive.indices =
                Some(draft.add(draft.heir_of(old), Items::indices(list.index(), run.slots, role, least))?);
        }
        push(&mut primitives, primitive)?;
    }
    Ok(primitives)
}

fn set_vertices(primitives: &mut [Primitive], mut vertices: Vertices<'_, '_>, old: &Primitive) -> Result<()> {
    let attributes = vertices.attributes(&old.attributes)?;
    let none = Semantics::default();
    let targets = vertices.geometry.morph_targets().iter().enumerate();
    let targets = try_collected(
        targets.map(|(at, target)| vertices.target(target, &attributes, old.targets.get(at).unwrap_or(&none))),
    )?;
    for (place, primitive) in primitives.iter_mut().enumerate() {
        check_room_at(place)?;
        primitive.attributes = attributes.clone();
        primitive.targets = collected(targets.iter().cloned())?.into();
    }
    Ok(())
}

/// Makes the animations of one material move its copy too, in whatever the copy still has.
fn animate_copy(draft: &mut Draft<'_>, original: Id, copy: Id, described: &serde_json::Value) -> Result<()> {
    for animation in draft.root.animations.iter_mut() {
        let shared = animation.channels.iter().filter(|channel| {
            let property =
                channel.subject("materials").filter(|subject| subject.0 == original).map(|subject| subject.1);
            let owner =
                property.map(|path| path.rsplit_once('/').map_or(String::new(), |(owner, _)| format!("/{owner}")));
            owner.is_some_and(|owner| described.pointer(&owner).is_some())
        });
        for mut channel in collected(shared.cloned())? {
            channel.retarget("materials", copy);
            animation.channels.add(channel)?;
        }
    }
    Ok(())
}
