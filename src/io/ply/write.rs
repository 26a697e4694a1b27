//! Writing a model's whole scene as binary PLY.

use std::io::Write;

use super::header::{MAX_PROPERTIES, PROPERTIES, TYPES, Type};
use crate::Result;
use crate::buffer::{Attribute, Format, Stream};
use crate::geometry::{COLOR, Geometry, POSITION, Primitive};
use crate::io::output::Output;
use crate::model::far::shifted_back;
use crate::model::flatten::warn_of_all_but;
use crate::model::part::as_list;
use crate::model::{FileFormat, Model};
use crate::scene::Color;
use crate::warning::Warnings;

/// An attribute, with the names and the format of its properties.
struct Field<'a> {
    name: &'a str,
    attribute: &'a Attribute,
    properties: Vec<&'a str>,
    format: Format,
}

fn fields(geometry: &Geometry) -> Vec<Field<'_>> {
    let known = PROPERTIES.iter().filter_map(|&(name, spellings)| {
        let attribute = geometry.required(name).ok()?;
        let properties = spellings.iter().find(|names| names.len() == attribute.components())?.to_vec();
        Some(Field { name, attribute, properties, format: if name == COLOR { Format::U8 } else { Format::F32 } })
    });
    let is_taken = |name: &str| {
        let properties = PROPERTIES.iter().flat_map(|entry| entry.1[0].iter().chain([&entry.0]));
        properties.into_iter().any(|taken| taken.eq_ignore_ascii_case(name))
    };
    let own = geometry.attributes().iter().filter_map(|(name, attribute)| {
        let is_word = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
        let format =
            Some(attribute.format()).filter(|&format| TYPES.iter().any(|entry| entry.2 == Type::Narrow(format)));
        let field = Field { name, attribute, properties: vec![name], format: format.unwrap_or(Format::F32) };
        (is_word && !is_taken(name) && attribute.components() == 1 && !attribute.is_instanced()).then_some(field)
    });
    let fits = |count: &mut usize, field: &Field<'_>| {
        *count += field.properties.len();
        *count <= MAX_PROPERTIES
    };
    known.chain(own).scan(0, |count, field| fits(count, &field).then_some(field)).collect()
}

pub(in crate::io) fn write(model: &Model, output: &mut Output<'_>, warnings: &mut Warnings) -> Result<()> {
    let (merged, shifts) = model.merged(true, warnings)?;
    let geometry = as_list(&merged.geometry)?;
    // Points have no index in PLY.
    let points = geometry.index().filter(|_| geometry.primitive() == Primitive::Points).map(|index| index.as_slice());
    let count = points.map_or(geometry.vertex_count(), |points| points.len());
    let is_double = |name: &str| name == POSITION && !shifts.is_empty();
    let fields = fields(&geometry);
    warn_of_all_but(&geometry, &fields.iter().map(|field| field.name).collect::<Vec<_>>(), "PLY", warnings);
    if !model.surfaces.is_empty() {
        warnings.dropped("materials", "PLY");
    } else if geometry.groups().len() > 1 {
        warnings.dropped("the division into objects and groups", "PLY");
    }
    let is_rewrite = output.is_in_place() && model.format == Some(FileFormat::Ply);
    let output = &mut *output.bytes;
    writeln!(output, "ply\nformat binary_little_endian 1.0")?;
    if is_rewrite {
        output.write_all(&model.origin.comments)?;
    }

    write_elements_header(&geometry, count, &fields, is_double, output)?;
    let mut record = Vec::new();
    let views: Vec<_> = fields.iter().map(|field| field.attribute.view()).collect();
    let streams: Vec<_> = views.iter().map(|view| view.stream()).collect();
    for vertex in (0..count).map(|slot| points.map_or(slot, |points| points.at(slot) as usize)) {
        record.clear();
        for (field, items) in fields.iter().zip(&streams) {
            if is_double(field.name) {
                let exact = [0, 1, 2].map(|axis| shifted_back(shifts.at(vertex)[axis], items.get(vertex, axis)));
                record.extend_from_slice(exact.map(f64::to_le_bytes).as_flattened());
            } else {
                push_item(&mut record, field, items, vertex);
            }
        }
        output.write_all(&record)?;
    }
    geometry.segments().try_for_each(|ends| output.write_all(ends.map(u32::to_le_bytes).as_flattened()))?;
    for triangle in geometry.triangles() {
        let mut face = [3; 13];
        face[1..].copy_from_slice(triangle.map(u32::to_le_bytes).as_flattened());
        output.write_all(&face)?;
    }
    Ok(())
}

fn write_elements_header(
    geometry: &Geometry,
    count: usize,
    fields: &[Field<'_>],
    is_double: impl Fn(&str) -> bool,
    output: &mut dyn Write,
) -> Result<()> {
    writeln!(output, "element vertex {count}")?;
    for field in fields {
        let kind = if is_double(field.name) { Type::F64 } else { Type::Narrow(field.format) };
        let kind = TYPES.iter().find(|entry| entry.2 == kind).map_or("", |entry| entry.0);
        field.properties.iter().try_for_each(|name| writeln!(output, "property {kind} {name}"))?;
    }
    match geometry.primitive() {
        Primitive::Points => {}
        Primitive::Lines => {
            writeln!(output, "element edge {}\nproperty int vertex1\nproperty int vertex2", geometry.segment_count())?
        }
        _ => writeln!(output, "element face {}\nproperty list uchar int vertex_indices", geometry.triangle_count())?,
    }
    writeln!(output, "end_header")?;
    Ok(())
}

fn push_item(record: &mut Vec<u8>, &Field { name, format, .. }: &Field<'_>, items: &Stream<'_>, vertex: usize) {
    let srgb = (name == COLOR).then(|| items.item(vertex)).map(|[r, g, b]| Color::linear(r, g, b).to_srgb());
    for component in 0..items.components() {
        let bits = match srgb {
            Some(srgb) => {
                Format::Unorm8.encode(srgb.get(component).copied().unwrap_or(items.get(vertex, component)).into())
            }
            None if format == items.format() => items.bits(vertex, component),
            None => format.encode(items.get_f64(vertex, component)),
        };
        record.extend_from_slice(&bits.to_le_bytes()[..format.size()]);
    }
}
