//! Making attributes fit what glTF allows. Each step leaves alone an attribute that already does.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use crate::Result;
use crate::buffer::arrays::{collected, repeated};
use crate::buffer::{Attribute, Format};
use crate::geometry::tangents::is_unit;
use crate::geometry::{Geometry, NORMAL, POSITION};
use crate::io::gltf::semantics::{floats, kind_and_set};
use crate::warning::{WarningKind, Warnings};

/// Attributes under glTF's names.
pub(super) type Prepared<'a> = Vec<(String, Cow<'a, Attribute>)>;

pub(super) struct Rules<'a> {
    pub geometry: &'a Geometry,
    /// Whether the document uses `KHR_mesh_quantization`.
    pub quantized: bool,
    pub in_target: bool,
}

impl Rules<'_> {
    pub fn allows_components(&self, kind: &str, components: usize) -> bool {
        match kind {
            "POSITION" | "NORMAL" => components == 3,
            "TANGENT" => components == if self.in_target { 3 } else { 4 },
            "TEXCOORD" => components == 2,
            "COLOR" => matches!(components, 3 | 4),
            "JOINTS" | "WEIGHTS" => components == 4 && !self.in_target,
            _ => matches!(components, 1..=4 | 9 | 16),
        }
    }

    fn allows_format(&self, kind: &str, attribute: &Attribute) -> bool {
        use Format::*;
        let format = attribute.format();
        let is_small = format.size() < 4 && format != F16;
        let is_signed = matches!(format, I8 | I16 | Snorm8 | Snorm16);
        match kind {
            "JOINTS" => matches!(format, U8 | U16),
            _ if format == F32 => true,
            "POSITION" => self.quantized && is_small && (is_signed || !self.in_target),
            "NORMAL" | "TANGENT" => self.quantized && matches!(format, Snorm8 | Snorm16),
            "TEXCOORD" | "COLOR" if self.in_target && format.is_normalized() => true,
            "TEXCOORD" if self.quantized => is_small && (is_signed || !self.in_target),
            "TEXCOORD" | "COLOR" | "WEIGHTS" => matches!(format, Unorm8 | Unorm16),
            _ => is_small && attribute.components() <= 4,
        }
    }

    pub fn repair(&self, semantic: &str, attribute: &mut Cow<'_, Attribute>, warnings: &mut Warnings) -> Result<()> {
        let kind = kind_and_set(semantic).0;
        if !self.allows_format(kind, attribute) {
            let format = if kind == "JOINTS" { Format::U16 } else { Format::F32 };
            let mut converted = Attribute::zeroed(attribute.len(), attribute.components(), format)?;
            converted.copy_from(attribute.view().stream())?;
            warnings.add(
                WarningKind::Approximated,
                format!("glTF does not allow {semantic:?} as {:?}, so it is {format:?}", attribute.format()),
            );
            *attribute = Cow::Owned(converted);
        }
        if attribute.format() == Format::F32 {
            if replace_values(attribute, |value| if value.is_finite() { value } else { 0.0 })? {
                warnings.add(
                    WarningKind::Approximated,
                    format!("glTF allows no NaN or infinity, so those in {semantic:?} are 0"),
                );
            }
            if kind == "COLOR" && !self.in_target && replace_values(attribute, |value| value.clamp(0.0, 1.0))? {
                warnings.add(WarningKind::Repaired, "glTF allows colours from 0 to 1 only, so others were clamped");
            }
        }
        if !self.in_target && matches!(kind, "NORMAL" | "TANGENT") && self.make_unit(attribute)? {
            let name = kind.to_lowercase();
            warnings.add(
                WarningKind::Repaired,
                format!("glTF allows unit {name}s only, so zero and non-unit ones were repaired"),
            );
        }
        Ok(())
    }

    /// Repairs normals, or four-component tangents. Returns whether there was need.
    fn make_unit(&self, attribute: &mut Cow<'_, Attribute>) -> Result<bool> {
        let is_tangent = attribute.components() == 4;
        let view = attribute.view();
        let items = view.stream();
        let is_bad = |&item: &usize| !is_unit(items.vec3(item)) || is_tangent && items.get(item, 3).abs() != 1.0;
        let bad = collected((0..items.len()).filter(is_bad))?;
        if bad.is_empty() {
            return Ok(false);
        }
        let stand_ins = if is_tangent { Vec::new() } else { self.face_normals()? };
        let normals = self.geometry.attribute(NORMAL).filter(|normals| !normals.is_instanced()).map(Attribute::view);
        let mut repaired = attribute.to_planar()?;
        repaired.write(|mut output| {
            for item in bad {
                let stand_in = if is_tangent {
                    let normal = normals.as_ref().and_then(|normals| normals.stream().vec3(item).try_normalize());
                    normal.map_or(Vec3::X, |normal| normal.any_orthonormal_vector())
                } else {
                    stand_ins[item]
                };
                let unit = items.vec3(item).as_dvec3().try_normalize().map_or(stand_in, DVec3::as_vec3);
                output.set_item(item, &unit.to_array());
                if is_tangent {
                    output.set(item, 3, if items.get(item, 3) < 0.0 { -1.0 } else { 1.0 });
                }
            }
        });
        drop(view);
        *attribute = Cow::Owned(repaired);
        Ok(true)
    }

    /// For each vertex, the normal of one of its triangles. A sum could cancel, as the normal being replaced may have.
    fn face_normals(&self) -> Result<Vec<Vec3>> {
        let positions = self.geometry.required(POSITION)?.view();
        let mut normals = repeated(Vec3::Y, self.geometry.vertex_count())?;
        for triangle in self.geometry.triangles() {
            let [a, b, c] = triangle.map(|vertex| positions.stream().vec3(vertex as usize).as_dvec3());
            if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                triangle.iter().for_each(|&vertex| normals[vertex as usize] = normal.as_vec3());
            }
        }
        Ok(normals)
    }
}

/// Passes every value through `fit`, and returns whether that changed any.
fn replace_values(attribute: &mut Cow<'_, Attribute>, fit: impl Fn(f32) -> f32) -> Result<bool> {
    let view = attribute.view();
    let items = view.stream();
    let fits = |component| (0..items.len()).map(|item| items.get(item, component)).all(|value| fit(value) == value);
    if (0..items.components()).all(fits) {
        return Ok(false);
    }
    let replaced = floats(items.len(), items.components(), |item, component| fit(items.get(item, component)))?;
    drop(view);
    *attribute = Cow::Owned(replaced);
    Ok(true)
}

/// Sets must be numbered from zero with no gap, and joints must come with weights.
pub(super) fn complete_sets(attributes: &mut Prepared<'_>, vertex_count: usize, warnings: &mut Warnings) -> Result<()> {
    let has = |attributes: &Prepared<'_>, kind: &str, set: u8| {
        attributes.iter().any(|entry| kind_and_set(&entry.0) == (kind, set))
    };
    let sets = attributes.iter().map(|entry| kind_and_set(&entry.0));
    for set in 0..sets.filter(|entry| entry.0 == "TEXCOORD").map(|entry| entry.1).max().unwrap_or(0).min(8) {
        if !has(attributes, "TEXCOORD", set) {
            warnings.add(
                WarningKind::Repaired,
                format!("glTF numbers texture coordinates from 0, so set {set} was filled with zeros"),
            );
            attributes.push((format!("TEXCOORD_{set}"), Cow::Owned(Attribute::zeroed(vertex_count, 2, Format::F32)?)));
        }
    }
    let is_complete = |semantic: &str| match kind_and_set(semantic) {
        ("JOINTS" | "WEIGHTS", last) => {
            (0..=last).all(|set| has(attributes, "JOINTS", set) && has(attributes, "WEIGHTS", set))
        }
        (kind, last) => (0..last).all(|set| has(attributes, kind, set)),
    };
    let stray: Vec<_> = attributes.iter().map(|entry| entry.0.clone()).filter(|name| !is_complete(name)).collect();
    stray.iter().for_each(|name| {
        warnings.add(WarningKind::Dropped, format!("dropped {name:?}, which glTF does not allow without its partners"))
    });
    attributes.retain(|entry| !stray.contains(&entry.0));
    Ok(())
}
