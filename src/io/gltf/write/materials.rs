//! Giving the document a material for each of the model's surfaces, with the same number.

use std::collections::HashMap;

use serde_json::Value;

use super::draft::Draft;
use super::images::Images;
use crate::Result;
use crate::io::gltf::extensions::members;
use crate::io::gltf::json::{Id, Member, parsed, to_value};
use crate::io::gltf::schema::{Material, Texture};
use crate::io::gltf::surface::{self, describe, describe_sampler};
use crate::model::data::Model;
use crate::model::material::SurfaceMaterial;
use crate::scene::Sampler;
use crate::warning::WarningKind;

pub(super) fn write<'a>(draft: &mut Draft<'a>, model: &'a Model, images: &mut Images<'a, '_, '_>) -> Result<()> {
    let source = draft.source;
    let mut textures = HashMap::new();
    for (number, surface) in model.surfaces.iter().enumerate() {
        let as_read = source
            .root
            .materials
            .get(number)
            .map(|old| surface::read(&source.root, &source.pictures, old))
            .transpose()?;
        let unchanged = as_read.as_ref().map_or([None; 5], SurfaceMaterial::maps);
        // A map that has not changed needs no texture, only a number that is the same before and after.
        let mut ids = unchanged.map(|map| map.map(|_| Id(u32::MAX)));
        let before = as_read.map(|as_read| describe(&as_read, ids));
        for ((id, map), old) in ids.iter_mut().zip(surface.maps()).zip(unchanged) {
            if let Some(map) = map.filter(|&map| Some(map) != old) {
                *id = texture(draft, images, &mut textures, map.picture, map.sampler)?;
            }
        }
        let after = describe(surface, ids);
        if before.as_ref() == Some(&after) {
            continue;
        }
        warn_of_losses(draft, surface);
        after.walk(&mut |rest| rest.extensions().for_each(|(name, _)| draft.root.declare(name)))?;
        match before {
            Some(before) => edit(&mut draft.root.materials[number.into()], &before, &after),
            None => drop(draft.root.materials.add(after)?),
        }
    }
    Ok(())
}

fn warn_of_losses(draft: &mut Draft<'_>, surface: &SurfaceMaterial) {
    surface.warn_of_renderer_settings("glTF", draft.warnings);
    for statement in surface.statements.iter().filter(|statement| !statement.is_mapped) {
        let keyword = statement.text.split_whitespace().next().unwrap_or_default();
        draft.warnings.add(WarningKind::Dropped, format!("dropped MTL's {keyword:?}"));
    }
}

fn texture<'a>(
    draft: &mut Draft<'a>,
    images: &mut Images<'a, '_, '_>,
    known: &mut HashMap<(usize, Sampler), Id>,
    picture: usize,
    sampler: Sampler,
) -> Result<Option<Id>> {
    if let Some(&texture) = known.get(&(picture, sampler)) {
        return Ok(Some(texture));
    }
    let Some(image) = images.image_of(draft, picture)? else { return Ok(None) };
    let described = describe_sampler(sampler);
    let samplers = &mut draft.root.samplers;
    let equal = samplers.iter().position(|other| *other == described);
    let number = equal.map_or_else(|| samplers.add(described), |equal| Ok(equal.into()))?;
    let texture =
        draft.root.textures.add(Texture { sampler: Some(number), source: Some(image), ..Texture::default() })?;
    known.try_reserve(1)?;
    known.insert((picture, sampler), texture);
    Ok(Some(texture))
}

/// Makes in a file's material the changes that lead from `before` to `after`. All that they do not say stays.
fn edit(material: &mut Material, before: &Material, after: &Material) {
    fn apply(value: &mut Value, before: &Value, after: &Value) {
        let Some(own) = value.as_object_mut().filter(|_| !after.is_null() || before.is_object()) else { return };
        let keys: Vec<_> = members(before).chain(members(after)).map(|member| member.0).collect();
        for key in keys.into_iter().filter(|&key| before[key] != after[key]) {
            let holds_more = ["extensions", "extras"].contains(&key.as_str());
            match (&after[key], own.get_mut(key).filter(|inner| inner.is_object())) {
                (Value::Object(_), Some(inner)) => apply(inner, &before[key], &after[key]),
                (Value::Null, Some(inner)) if holds_more => apply(inner, &before[key], &Value::Null),
                (Value::Null, _) => drop(own.shift_remove(key)),
                (new, _) => drop(own.insert(key.clone(), new.clone())),
            }
        }
    }
    let mut edited = to_value(material);
    apply(&mut edited, &to_value(before), &to_value(after));
    *material = parsed(&edited);
}
