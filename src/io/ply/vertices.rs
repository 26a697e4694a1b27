//! The `vertex` element.

use glam::DVec3;

use super::body::Body;
use super::colors::linearize;
use super::header::{Element, Encoding, PROPERTIES, Type};
use crate::Result;
use crate::buffer::arrays::repeated;
use crate::buffer::{Attribute, Format};
use crate::error::ensure;
use crate::geometry::{COLOR, Geometry, NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT, TANGENT, UV};
use crate::model::Model;
use crate::model::far::{Offset, Remainders};
use crate::warning::WarningKind;

pub(super) struct Vertices {
    pub geometry: Geometry,
    /// What was taken off the positions.
    pub offset: Offset,
    /// The places of the properties that were read.
    pub used: Vec<usize>,
}

/// One property's values, as the bits of its attribute's format.
struct Column {
    place: usize,
    format: Format,
    bits: Vec<u32>,
    /// For a type of 64 bits, whether every value is held exactly.
    is_exact: Option<bool>,
}

impl Column {
    #[inline]
    fn set(&mut self, vertex: usize, value: f64) {
        let is_held = |format: Format| format.decode(format.encode(value)) == value || value.is_nan();
        if self.is_exact.is_some() && !is_held(self.format) {
            self.is_exact = Some(false);
            // A float is at least near an integer that is out of range.
            if self.format != Format::F32 {
                let old = std::mem::replace(&mut self.format, Format::F32);
                self.bits.iter_mut().for_each(|bits| *bits = Format::F32.encode(old.decode(*bits)));
            }
        }
        self.bits[vertex] = self.format.encode(value);
    }
}

/// Each attribute's name and the places of its properties. A scalar that is not known is an attribute of its own name.
fn attributes(element: &Element) -> Result<Vec<(&str, Vec<usize>)>> {
    let known = PROPERTIES.iter().filter_map(|&(name, _)| Some((name, element.find_attribute(name)?)));
    let mut wanted: Vec<_> = known.collect();
    ensure!(wanted.first().is_some_and(|first| first.0 == POSITION), Parse, "the vertices lack one of x, y and z");
    for (place, property) in element.properties.iter().enumerate().filter(|(_, property)| property.length.is_none()) {
        let name = property.name.as_str();
        let stem = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
        let is_ours = ["", POSITION, NORMAL, UV, COLOR, TANGENT, SKIN_INDEX, SKIN_WEIGHT].contains(&stem);
        if !is_ours && !wanted.iter().any(|entry| entry.0 == name || entry.1.contains(&place)) {
            wanted.push((name, vec![place]));
        }
    }
    Ok(wanted)
}

pub(super) fn read(element: &Element, body: &mut Body<'_>, encoding: Encoding, model: &mut Model) -> Result<Vertices> {
    body.check_length(element)?;
    let wanted = attributes(element)?;
    let kind_of = |place: usize| element.properties[place].kind;
    let mut columns = Vec::new();
    for (place, is_scalar) in wanted.iter().flat_map(|entry| entry.1.iter().map(|&place| (place, entry.1.len() == 1))) {
        let format = match kind_of(place) {
            Type::Narrow(format) if is_scalar => format,
            Type::I64 if is_scalar => Format::I32,
            Type::U64 if is_scalar => Format::U32,
            _ => Format::F32,
        };
        let is_exact = (kind_of(place) != Type::Narrow(format) && kind_of(place).size() >= 4).then_some(true);
        columns.push(Column { place, format, bits: repeated(0, element.count)?, is_exact });
    }
    let position = [0, 1, 2].map(|axis| wanted[0].1[axis]);
    let has_more_digits = encoding == Encoding::Text || position.map(kind_of) != [Type::Narrow(Format::F32); 3];
    let mut remainders = Remainders::default();
    body.for_each(element, |vertex, row| {
        columns.iter_mut().for_each(|column| column.set(vertex, row.scalar(column.place)));
        if has_more_digits {
            let exact = DVec3::from(position.map(|place| row.scalar(place)));
            remainders.add(vertex, exact.as_vec3().into(), || Some(exact))?;
        }
        Ok(())
    })?;

    let mut vertices = Vertices { geometry: Geometry::new(), offset: Offset::default(), used: Vec::new() };
    for (name, places) in wanted {
        let own: Vec<_> = columns.drain(..places.len()).collect();
        if own.iter().any(|column| column.is_exact == Some(false)) {
            model.origin.lacks(&format!("the last digits of {name:?}"));
            if places.len() == 1 {
                let message = format!("the property {name:?} is a double or a long, and is read as a float");
                model.warnings.add(WarningKind::Approximated, message);
            }
        }
        let mut attribute = Attribute::zeroed(element.count, places.len(), own[0].format)?;
        attribute.write(|mut items| {
            for (component, column) in own.into_iter().enumerate() {
                column.bits.into_iter().enumerate().for_each(|(vertex, bits)| items.set_bits(vertex, component, bits));
            }
        });
        if name == POSITION {
            vertices.offset = remainders.recentre(&mut attribute)?;
        } else if name == COLOR {
            let kinds: Vec<_> = places.iter().copied().map(kind_of).collect();
            if kinds.iter().any(|&kind| kind != Type::Narrow(Format::U8)) {
                model.origin.lacks("the depth of its colours, which would become bytes");
            }
            linearize(&mut attribute, &kinds);
        } else if places.len() == 1 && !name.bytes().all(|byte| byte.is_ascii_graphic()) {
            model.origin.lacks(&format!("the property {name:?}"));
        }
        vertices.geometry.set_attribute(name, attribute);
        vertices.used.extend(places);
    }
    Ok(vertices)
}
