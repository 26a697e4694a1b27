//! The steps that drop attributes.

use crate::Result;
use crate::geometry::{COLOR, Geometry, NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT, TANGENT, UV};
use crate::model::Model;
use crate::warning::{WarningKind, Warnings};

pub(super) fn keep(model: &mut Model, names: &[String], warnings: &mut Warnings) -> Result<()> {
    for given in names {
        let mut held = model.parts.iter().flat_map(|part| part.geometry.attributes().iter());
        if !held.any(|(name, _)| given.eq_ignore_ascii_case(name)) {
            warnings.add(WarningKind::StepSkipped, format!("there is no attribute {given:?} to keep"));
        }
    }
    for part in &mut model.parts {
        let is_named = |name: &str| names.iter().any(|given| given.eq_ignore_ascii_case(name));
        Geometry::unshare(&mut part.geometry)?.retain_attributes(is_named);
    }
    Ok(())
}

pub(super) fn drop_unused(model: &mut Model) -> Result<()> {
    for number in 0..model.parts.len() {
        let needs = model.material_needs(&model.parts[number]);
        let geometry = Geometry::unshare(&mut model.parts[number].geometry)?;
        let is_read = |name: &str| match name {
            POSITION | NORMAL | COLOR => true,
            TANGENT => needs.tangents,
            UV => needs.uv_sets & 1 == 1,
            _ => match name.strip_prefix(UV).and_then(|set| set.parse().ok()) {
                Some(set) => needs.uv_sets.checked_shr(set).is_some_and(|sets| sets & 1 == 1),
                None => name.starts_with(SKIN_INDEX) || name.starts_with(SKIN_WEIGHT),
            },
        };
        let unread = geometry.attributes().iter().filter(|(name, values)| !is_read(name) && !values.is_instanced());
        let unread: Vec<_> = unread.map(|entry| entry.0.to_owned()).collect();
        geometry.retain_attributes(|name| unread.iter().all(|other| other != name));
    }
    Ok(())
}
