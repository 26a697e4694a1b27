//! A `BufferGeometry` has no materials, so their names and colours go in its `userData`, one for each material index.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::buffer::arrays::{push, try_collected};
use crate::error::ensure;
use crate::model::data::MAX_PARTS;
use crate::model::material::SurfaceMaterial;
use crate::model::{Model, Part};
use crate::scene::PolygonOffset;
use crate::warning::Warnings;

pub(super) const KEY: &str = "meshlaneMaterials";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Described {
    name: String,
    /// Linear, with the opacity last.
    color: [f32; 4],
    #[serde(skip_serializing_if = "Option::is_none")]
    polygon_offset: Option<[f32; 2]>,
}

pub(super) fn describe<'a>(
    model: &'a Model,
    part: &'a Part,
    warnings: &mut Warnings,
) -> Option<impl Iterator<Item = Option<Described>> + use<'a>> {
    part.surfaces.iter().flatten().next()?;
    warnings.dropped("the materials' textures and lighting", "three.js JSON");
    let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
    let described = part.surfaces.iter().map(move |&surface| {
        let material = &model.surfaces[surface?].material;
        let [red, green, blue] = material.color.to_array();
        Some(Described {
            name: material.name.clone(),
            color: [red, green, blue, material.opacity].map(finite),
            polygon_offset: material.polygon_offset.map(|offset| [offset.factor, offset.units].map(finite)),
        })
    });
    Some(described)
}

/// Adds the surfaces, and returns the one for each material index.
pub(super) fn read(list: Vec<Option<Described>>, model: &mut Model) -> Result<Vec<Option<usize>>> {
    ensure!(list.len() <= MAX_PARTS, Limit, "there are more than {MAX_PARTS} materials");
    let surfaces = list.into_iter().map(|described| {
        let Some(Described { name, color: [red, green, blue, opacity], polygon_offset }) = described else {
            return Ok(None);
        };
        let mut surface = SurfaceMaterial::plain(&name);
        (surface.material.color, surface.material.opacity) = ([red, green, blue].into(), opacity.clamp(0.0, 1.0));
        surface.material.polygon_offset = polygon_offset.map(|[factor, units]| PolygonOffset { factor, units });
        push(&mut model.surfaces, surface)?;
        Ok(Some(model.surfaces.len() - 1))
    });
    try_collected(surfaces)
}
