//! A model's whole scene as one geometry.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use super::budget::Budget;
use super::data::Model;
use super::flatten::{Placement, array_bytes, warn_of_rounding};
use super::material::SurfaceMaterial;
use super::part::{Part, corners_per_element, try_runs};
use crate::buffer::arrays::{check_room_at, collected, push, try_collected};
use crate::buffer::{Attribute, Format, Indices};
use crate::geometry::{COLOR, Geometry, MaterialIndex, NORMAL, POSITION, TANGENT};
use crate::kernel::NormalOptions;
use crate::warning::{Warning, WarningKind, Warnings};
use crate::{Context, Result};

const ONE: &str = "a single geometry";

/// What a merged part's positions lack of their place in the world, for each run of vertices, with its end.
#[derive(Default)]
pub(crate) struct Shifts(Vec<(usize, DVec3)>);

impl Shifts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, vertex: usize) -> DVec3 {
        self.0.get(self.0.partition_point(|run| run.0 <= vertex)).map_or(DVec3::ZERO, |run| run.1)
    }
}

impl Model {
    /// The whole scene as one geometry in world space, and warnings that name what it leaves out. Saved morph weights
    /// and skins are applied, and hidden nodes left out.
    ///
    /// One part stays as it is. Several are merged, with a group for each of their groups or for the whole part, and
    /// defaults for the attributes that some lack. Triangles are kept before lines, and lines before points.
    pub fn to_geometry(&self) -> Result<(Arc<Geometry>, Vec<Warning>)> {
        let mut warnings = Warnings::default();
        self.parts.iter().try_for_each(|part| part.geometry.validate())?;
        if !self.surfaces.is_empty() {
            warnings.dropped("materials", ONE);
        }
        Ok((self.merged(false, &mut warnings)?.0.geometry, warnings.into_vec()))
    }

    /// If the caller `takes_shifts`, a model that is far from the origin is not rounded to its place.
    pub(crate) fn merged(&self, takes_shifts: bool, warnings: &mut Warnings) -> Result<(Part, Shifts)> {
        let mut placed = self.start_flattening(ONE, warnings)?;
        self.check_placed_size(1)?;
        let is_far = self.is_far(&placed);
        if is_far && !takes_shifts {
            warn_of_rounding(ONE, warnings);
        }
        let is_shifted = is_far && takes_shifts;
        if self.surfaces.iter().flat_map(SurfaceMaterial::maps).flatten().any(|map| map.is_moved()) {
            warnings.dropped("the transforms of textures and their choice of coordinates", ONE);
        }
        let is_named = |part: &Part| self.own_group_names(part).next().is_some();
        if placed.iter().any(|placed| is_named(placed.part) || self.parts.len() > 1 && !placed.name().is_empty()) {
            warnings.dropped("the names of objects and groups", ONE);
        }
        if placed.iter().any(|placed| placed.node.morph_weights.iter().any(|weight| weight.abs() > 0.0)) {
            let message =
                format!("{ONE} holds no morph weights, so the saved ones were applied, and its targets add to that");
            warnings.add(WarningKind::Approximated, message);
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
                Ok((Part::new("", empty), Shifts::default()))
            }
            [only] => {
                let shift = only.shift(is_shifted);
                let surfaces = collected(only.part.surfaces.iter().copied())?;
                let part = Part { surfaces, ..Part::new("", only.moved(only.posed()?, shift)?) };
                Ok((part, Shifts(Vec::from_iter(is_shifted.then_some((usize::MAX, shift))))))
            }
            _ => merge(&placed, is_shifted, warnings),
        }
    }
}

fn merge(placed: &[Placement<'_>], is_shifted: bool, warnings: &mut Warnings) -> Result<(Part, Shifts)> {
    let has_normals = placed.iter().any(|placed| placed.part.geometry.has_attribute(NORMAL));
    let mut parts = try_collected(placed.iter().map(|placed| {
        let geometry = placed.in_world(placed.shift(is_shifted))?;
        let gets_flat_normals = has_normals && placed.part.is_flat_without_normals && !geometry.has_attribute(NORMAL);
        if gets_flat_normals { geometry.to_non_indexed().map(Arc::new) } else { Ok(geometry) }
    }))?;
    let mut groups = Vec::new();
    let mut indices = HashMap::new();
    let mut surfaces = Vec::new();
    let mut start = 0;
    for (placement, geometry) in placed.iter().zip(&parts) {
        for run in try_runs(geometry)? {
            // Runs share an index if they use one material, or none and are one group of one part.
            let own = (std::ptr::from_ref(placement.part), run.group.map(|group| group.1));
            let surface = placement.part.surface_of(&run);
            indices.try_reserve(1)?;
            let index = *indices.entry(surface.ok_or(own)).or_insert(surfaces.len());
            if index == surfaces.len() {
                push(&mut surfaces, surface)?;
            }
            push(&mut groups, (start + run.slots.start, run.slots.len(), MaterialIndex(index as u32)))?;
        }
        start += geometry.stream_len();
    }
    conform(&mut parts, warnings)?;
    let mut merged = Geometry::merge(parts.iter().map(Arc::as_ref), false)?;
    merged.reserve_groups(groups.len())?;
    groups.into_iter().for_each(|(start, count, material)| merged.add_group(start, count, material));
    let shifts = placed.iter().zip(&parts).filter(|_| is_shifted).scan(0, |end, (placement, geometry)| {
        *end += geometry.vertex_count();
        Some((*end, placement.shift(true)))
    });
    Ok((Part { surfaces, ..Part::new("", merged) }, Shifts(collected(shifts)?)))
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
    for (number, part) in parts.iter_mut().enumerate() {
        check_room_at(number)?;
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
        return geometry.compute_vertex_normals_with(context, &NormalOptions::default());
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
