//! Where an element stands in its parent.

use std::f64::consts::{PI, TAU};

use glam::{DMat4, DVec3};

use super::Reader;
use super::data::list;
use super::document::Element;
use crate::Result;
use crate::error::{ensure, error};
use crate::io::text::quoted;

impl Reader<'_, '_> {
    /// The CSS transform in an element's `style`, or else what its `transform` refers to.
    pub(super) fn matrix(&mut self, element: &Element) -> Result<Option<DMat4>> {
        if let Some(style) = element.style("transform") {
            return css(&style.to_ascii_lowercase()).map(Some);
        }
        let Some(target) = self.documents.follow(element, "transform", &["transform", "data"])? else {
            return Ok(None);
        };
        if target.is(&["transform"]) {
            return self.within(&target, |_| composed(&target)).map(Some);
        }
        let entries = self.entries(&target)?;
        let numbers = entries.get("transform").and_then(|entry| entry.as_numbers());
        let Some(numbers) = numbers.filter(|numbers| numbers.components() == 16 && !numbers.is_empty()) else {
            self.warn(element, format_args!("it is not moved, as {target} has no <float4x4 name=\"transform\">"));
            return Ok(None);
        };
        Ok(Some(DMat4::from_cols_array(&numbers.view().stream().item(0).map(f64::from))))
    }
}

fn rotation([x, y, z, angle]: [f64; 4]) -> DMat4 {
    DVec3::new(x, y, z).try_normalize().map_or(DMat4::IDENTITY, |axis| DMat4::from_axis_angle(axis, angle))
}

fn finite(word: &str) -> Option<f64> {
    word.parse().ok().filter(|value: &f64| value.is_finite())
}

/// A `<transform>`: scale along its own axes and then rotation, both about a centre, and then translation.
fn composed(transform: &Element) -> Result<DMat4> {
    fn field<const N: usize>(transform: &Element, name: &str, default: [f64; N]) -> Result<[f64; N]> {
        let Some(text) = transform.get(name) else { return Ok(default) };
        let values = list(text, "a finite number", finite).map_err(|error| error.within(name))?;
        values[..].try_into().map_err(|_| error!(Parse, "its {name} has {} numbers; it needs {N}", values.len()))
    }
    let vector = |name, default| field(transform, name, [default; 3]).map(DVec3::from);
    let turn = |name| field(transform, name, [0.0; 4]).map(rotation);
    let center = vector("center", 0.0)?;
    let scale_axes = turn("scaleorientation")?;
    let scale = scale_axes * DMat4::from_scale(vector("scale", 1.0)?) * scale_axes.transpose();
    let about_origin = turn("rotation")? * scale * DMat4::from_translation(-center);
    Ok(DMat4::from_translation(vector("translation", 0.0)? + center) * about_origin)
}

/// A number with a CSS unit, in metres or radians. XML3D takes a pixel for one unit of the scene.
fn measure(word: &str) -> Option<f64> {
    let units = [("px", 1.0), ("deg", PI / 180.0), ("grad", PI / 200.0), ("rad", 1.0), ("turn", TAU), ("", 1.0)];
    units.iter().find_map(|(unit, size)| Some(finite(word.strip_suffix(unit)?)? * size))
}

fn css(functions: &str) -> Result<DMat4> {
    let mut matrix = DMat4::IDENTITY;
    let mut rest = functions;
    while let Some((call, after)) = rest.split_once(')') {
        let (name, arguments) = call.split_once('(').unwrap_or((call, ""));
        let arguments =
            list(arguments, "a length or an angle", measure).map_err(|error| error.within("its transform"))?;
        let unknown = || error!(Parse, "its transform has {}, which is not supported", quoted(call.trim().as_bytes()));
        matrix *= css_function(name.trim(), &arguments).ok_or_else(unknown)?;
        rest = after;
    }
    ensure!(["", "none"].contains(&rest.trim()), Parse, "its transform ends in {}", quoted(rest.as_bytes()));
    Ok(matrix)
}

fn css_function(name: &str, arguments: &[f64]) -> Option<DMat4> {
    let translation = |x, y, z| DMat4::from_translation(DVec3::new(x, y, z));
    let scale = |x, y, z| DMat4::from_scale(DVec3::new(x, y, z));
    Some(match (name, arguments) {
        ("translate" | "translatex", &[x]) => translation(x, 0.0, 0.0),
        ("translatey", &[y]) => translation(0.0, y, 0.0),
        ("translatez", &[z]) => translation(0.0, 0.0, z),
        ("translate", &[x, y]) => translation(x, y, 0.0),
        ("translate3d", &[x, y, z]) => translation(x, y, z),
        ("scale", &[both]) => scale(both, both, 1.0),
        ("scalex", &[x]) => scale(x, 1.0, 1.0),
        ("scaley", &[y]) => scale(1.0, y, 1.0),
        ("scalez", &[z]) => scale(1.0, 1.0, z),
        ("scale", &[x, y]) => scale(x, y, 1.0),
        ("scale3d", &[x, y, z]) => scale(x, y, z),
        ("rotatex", &[angle]) => DMat4::from_rotation_x(angle),
        ("rotatey", &[angle]) => DMat4::from_rotation_y(angle),
        ("rotate" | "rotatez", &[angle]) => DMat4::from_rotation_z(angle),
        ("rotate3d", &[x, y, z, angle]) => rotation([x, y, z, angle]),
        ("matrix", &[a, b, c, d, x, y]) => {
            DMat4::from_cols_array_2d(&[[a, b, 0.0, 0.0], [c, d, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [x, y, 0.0, 1.0]])
        }
        ("matrix3d", columns) => DMat4::from_cols_array(columns.try_into().ok()?),
        _ => return None,
    })
}
