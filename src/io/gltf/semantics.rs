//! glTF's names for attributes and formats, and its upside-down texture coordinates.

use super::json::Id;
use super::numbers::given;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format};
use crate::error::error;
use crate::geometry::{COLOR, NORMAL, POSITION, Primitive, SKIN_INDEX, SKIN_WEIGHT, TANGENT, UV};

/// Each component type, with its format when plain and when normalized.
const COMPONENT_TYPES: [(u32, Format, Format); 6] = [
    (5126, Format::F32, Format::F32),
    (5120, Format::I8, Format::Snorm8),
    (5121, Format::U8, Format::Unorm8),
    (5122, Format::I16, Format::Snorm16),
    (5123, Format::U16, Format::Unorm16),
    (5125, Format::U32, Format::U32),
];

const SINGLE: [(&str, &str); 3] = [("POSITION", POSITION), ("NORMAL", NORMAL), ("TANGENT", TANGENT)];
const NUMBERED: [(&str, &str); 4] =
    [("TEXCOORD", UV), ("COLOR", COLOR), ("JOINTS", SKIN_INDEX), ("WEIGHTS", SKIN_WEIGHT)];

pub(super) fn format_of(component_type: Option<Id>, is_normalized: bool) -> Result<Format> {
    let code = given(component_type, "componentType")?.0;
    let entry = COMPONENT_TYPES.iter().find(|entry| entry.0 == code);
    let (_, plain, normalized) = entry.ok_or_else(|| error!(Parse, "{code} is no component type"))?;
    Ok(*if is_normalized { normalized } else { plain })
}

pub(super) fn component_type(format: Format) -> Option<Id> {
    COMPONENT_TYPES.iter().find(|entry| entry.1 == format || entry.2 == format).map(|entry| Id(entry.0))
}

/// `("TEXCOORD", 1)` for `TEXCOORD_1`; any other name is its own kind.
pub(super) fn kind_and_set(semantic: &str) -> (&str, u8) {
    let numbered = semantic.rsplit_once('_').filter(|(kind, _)| NUMBERED.iter().any(|entry| entry.0 == *kind));
    numbered.and_then(|(kind, set)| Some((kind, set.parse().ok()?))).unwrap_or((semantic, 0))
}

/// meshlane's name for an attribute: `uv` for `TEXCOORD_0`, and `uv1` for `TEXCOORD_1`.
pub(super) fn name_of(semantic: &str) -> String {
    let (kind, set) = kind_and_set(semantic);
    match SINGLE.iter().chain(&NUMBERED).find(|entry| entry.0 == kind) {
        Some((_, name)) if set == 0 => (*name).into(),
        Some((_, name)) => format!("{name}{set}"),
        None => semantic.into(),
    }
}

/// glTF's name for an attribute. One of its own must start with an underscore, or an extension's name and a colon.
pub(super) fn semantic_of(name: &str) -> String {
    let single = SINGLE.iter().find(|entry| entry.1 == name).map(|entry| entry.0.to_owned());
    let numbered = NUMBERED.iter().find_map(|(kind, start)| match name.strip_prefix(start)? {
        "" => Some(format!("{kind}_0")),
        set => Some(format!("{kind}_{}", set.parse::<u8>().ok()?)),
    });
    let is_legal = name.starts_with('_') || name.starts_with("KHR_") && name.contains(':');
    single.or(numbered).unwrap_or_else(|| if is_legal { name.into() } else { format!("_{}", name.to_uppercase()) })
}

/// A planar `f32` attribute with `value(item, component)` everywhere.
pub(super) fn floats(len: usize, components: usize, mut value: impl FnMut(usize, usize) -> f32) -> Result<Attribute> {
    let mut attribute = Attribute::zeroed(len, components, Format::F32)?;
    attribute.write(|mut items| {
        for component in 0..components {
            (0..len).for_each(|item| items.set(item, component, value(item, component)));
        }
    });
    Ok(attribute)
}

/// Turns v over, from either convention to the other. Offsets only change sign.
pub(super) fn flipped(uvs: &Attribute, are_offsets: bool) -> Result<Attribute> {
    if let Some((items, values)) = uvs.as_sparse().filter(|_| are_offsets) {
        return Attribute::sparse(uvs.len(), collected(items.iter().copied())?, flipped(values, true)?);
    }
    let top = if are_offsets { 0.0 } else { 1.0 };
    let view = uvs.try_view()?;
    let items = view.stream();
    floats(uvs.len(), uvs.components(), |item, component| match component {
        1 => top - items.get(item, 1),
        _ => items.get(item, component),
    })
}

pub(super) fn kind_of(mode: Id) -> Option<Primitive> {
    match mode.0 {
        0 => Some(Primitive::Points),
        1..=3 => Some(Primitive::Lines),
        4..=6 => Some(Primitive::Triangles),
        _ => None,
    }
}
