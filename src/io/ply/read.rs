//! Reading PLY into a model of one part.

use std::io::Read;

use glam::DVec3;

use super::PROPERTIES;
use super::body::Body;
use super::header::{Element, Encoding, Header, MAX_BYTES};
use crate::buffer::{Attribute, Format, Indices};
use crate::error::{ensure, error};
use crate::geometry::{
    COLOR, Geometry, NORMAL, POSITION, Primitive, SKIN_INDEX, SKIN_WEIGHT, TANGENT, UV, WeldOptions,
};
use crate::io::disk::read_all;
use crate::io::obj::Cutter;
use crate::io::references::{References, warn_of_unread};
use crate::io::text::narrowed;
use crate::model::arrays::{collected, planar, push, repeated, reserve};
use crate::model::far::FarPositions;
use crate::model::material::{Map, SurfaceMaterial};
use crate::model::{Model, Part};
use crate::scene::{Color, Wrap};
use crate::warning::WarningKind;
use crate::{Context, Result};

/// Looks up the texture that a file names, and reads no more of it.
pub(in crate::io) fn follow_references(input: impl Read, references: &mut References<'_>) -> Result<()> {
    let header = Header::parse(&mut &narrowed(read_all(input, 2 * MAX_BYTES as u64)?)?[..])?;
    header.texture.map_or(Ok(()), |(name, _)| references.note(&name))
}

pub(in crate::io) fn read(input: impl Read, len: u64, references: &mut References<'_>) -> Result<Model> {
    let bytes = narrowed(read_all(input, len)?)?;
    let mut rest = &bytes[..];
    let header = Header::parse(&mut rest)?;
    let (mut body, mut contents) = (Body::new(&header, rest), Contents::default());
    for element in &header.elements {
        contents.read(element, &mut body, header.encoding)?;
    }
    contents.model.warnings.count(
        WarningKind::Ignored,
        body.long_lines,
        "ignored numbers that the header does not list, at the ends of lines",
    );
    contents.model.warnings.count(WarningKind::Ignored, body.excess(), "ignored bytes after the last element");
    drop(bytes);
    let mut model = contents.finish()?;
    if let Some((name, count)) = header.texture {
        model.warnings.count(WarningKind::Ignored, count - 1, "ignored textures after the first");
        match references.picture(&name, &mut model) {
            Ok(picture) => {
                model.surfaces.push(SurfaceMaterial {
                    color_map: Some(Map::wrapped(picture, Wrap::Repeat)),
                    ..SurfaceMaterial::plain("")
                });
                model.parts[0].surfaces = vec![Some(0)];
            }
            Err(cause) => warn_of_unread(&mut model.warnings, "the texture is left out", cause)?,
        }
    }
    Ok(model)
}

#[derive(Default)]
struct Contents {
    model: Model,
    geometry: Geometry,
    far: FarPositions,
    /// The vertices of every face, end to end, and how many each has.
    corners: Vec<u32>,
    sizes: Vec<u32>,
    /// Texture coordinates for each corner, if faces have their own.
    corner_uvs: Vec<[f32; 2]>,
    edges: Vec<u32>,
}

fn vertex_number(value: f64) -> Result<u32> {
    ensure!(f64::from(value as u32) == value, Parse, "{value} is not the number of a vertex");
    Ok(value as u32)
}

impl Contents {
    fn read(&mut self, element: &Element, body: &mut Body<'_>, encoding: Encoding) -> Result<()> {
        let list = element.find(&["vertex_indices", "vertex_index"], true);
        let ends = ["vertex1", "vertex2"].map(|name| element.find(&[name], false));
        let used = match (element.name.as_str(), list, ends) {
            ("vertex", ..) if !self.geometry.has_attribute(POSITION) => self.read_vertices(element, body, encoding)?,
            ("face", Some(list), _) => {
                let uvs = element.find(&["texcoord"], true);
                body.for_each(element, |_, row| self.add_face(row.list(list), uvs.map(|uvs| row.list(uvs))))?;
                [Some(list), uvs].into_iter().flatten().collect()
            }
            ("tristrips", Some(list), _) => {
                body.for_each(element, |_, row| {
                    row.list(list).split(|&end| end == -1.0).try_for_each(|strip| self.add_strip(strip))
                })?;
                vec![list]
            }
            ("edge", _, [Some(from), Some(to)]) => {
                let mut add = |vertex| push(&mut self.edges, vertex_number(vertex)?);
                body.for_each(element, |_, row| add(row.scalar(from)).and_then(|()| add(row.scalar(to))))?;
                vec![from, to]
            }
            (name, ..) => {
                self.model.warnings.count(
                    WarningKind::Ignored,
                    element.count,
                    &format!("ignored elements of the kind {name:?}"),
                );
                return body.for_each(element, |_, _| Ok(()));
            }
        };
        for (_, property) in
            element.properties.iter().enumerate().filter(|(at, _)| element.count > 0 && !used.contains(at))
        {
            self.model.warnings.add(
                WarningKind::Ignored,
                format!("ignored the property {:?} of each {}", property.name, element.name),
            );
        }
        Ok(())
    }

    /// Returns the properties that it used. Those that it does not know become attributes of their own names.
    fn read_vertices(&mut self, element: &Element, body: &mut Body<'_>, encoding: Encoding) -> Result<Vec<usize>> {
        body.check_room(element)?;
        let places =
            |names: &&[&str]| names.iter().map(|name| element.find(&[name], false)).collect::<Option<Vec<_>>>();
        let known = PROPERTIES
            .iter()
            .filter_map(|(name, spellings)| Some((*name, spellings.iter().find_map(places)?, Format::F32)));
        let mut wanted: Vec<_> = known.collect();
        ensure!(wanted.first().is_some_and(|first| first.0 == POSITION), Parse, "the vertices lack one of x, y and z");
        for (place, property) in element.properties.iter().enumerate().filter(|(_, property)| property.length.is_none())
        {
            let name = property.name.as_str();
            let stem = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
            let is_ours = ["", POSITION, NORMAL, UV, COLOR, TANGENT, SKIN_INDEX, SKIN_WEIGHT].contains(&stem);
            if !is_ours && !wanted.iter().any(|entry| entry.0 == name || entry.1.contains(&place)) {
                wanted.push((name, vec![place], property.kind.unwrap_or(Format::F32)));
                if property.kind.is_none() {
                    self.model.warnings.add(
                        WarningKind::Approximated,
                        format!("the property {name:?} is a double, and is read as a float"),
                    );
                }
            }
        }
        let position = [0, 1, 2].map(|axis| wanted[0].1[axis]);
        self.far.are_near = encoding != Encoding::Text && element.properties[position[0]].kind == Some(Format::F32);
        let columns = wanted.iter().flat_map(|(_, places, format)| places.iter().map(move |&place| (place, *format)));
        let columns = columns.map(|(place, format)| Ok((place, format, repeated(0, element.count)?)));
        let mut columns = columns.collect::<Result<Vec<_>>>()?;
        body.for_each(element, |vertex, row| {
            columns.iter_mut().for_each(|(place, format, bits)| bits[vertex] = format.encode(row.scalar(*place)));
            self.far.add(|| Some(DVec3::from(position.map(|place| row.scalar(place)))))
        })?;
        let mut columns = columns.into_iter();
        for (name, places, format) in &wanted {
            let mut attribute = Attribute::zeroed(element.count, places.len(), *format)?;
            attribute.write(|mut items| {
                for (component, (.., column)) in columns.by_ref().take(places.len()).enumerate() {
                    column.into_iter().enumerate().for_each(|(vertex, bits)| items.set_bits(vertex, component, bits));
                }
            });
            if *name == COLOR {
                linearize(&mut attribute, element.properties[places[0]].kind);
            }
            self.geometry.set_attribute(name, attribute);
        }
        Ok(wanted.into_iter().flat_map(|entry| entry.1).collect())
    }

    fn add_face(&mut self, vertices: &[f64], uvs: Option<&[f64]>) -> Result<()> {
        push(&mut self.sizes, vertices.len() as u32)?;
        vertices.iter().try_for_each(|&vertex| push(&mut self.corners, vertex_number(vertex)?))?;
        if let Some(uvs) = uvs.filter(|uvs| uvs.len() == 2 * vertices.len()) {
            let more = self.corners.len() - self.corner_uvs.len();
            reserve(&mut self.corner_uvs, more)?;
            self.corner_uvs.resize(self.corners.len() - vertices.len(), [0.0; 2]);
            self.corner_uvs.extend(uvs.as_chunks::<2>().0.iter().map(|uv| uv.map(|value| value as f32)));
        }
        Ok(())
    }

    fn add_strip(&mut self, strip: &[f64]) -> Result<()> {
        let triangles = strip.windows(3).enumerate().map(|(at, three)| [three[at % 2], three[1 - at % 2], three[2]]);
        triangles.filter(|[a, b, c]| a != b && b != c && c != a).try_for_each(|triangle| self.add_face(&triangle, None))
    }

    /// The corners of the faces' triangles, as places in `corners`.
    fn triangulate(&mut self) -> Result<Vec<u32>> {
        let (view, count) = (self.geometry.required(POSITION)?.view(), self.geometry.vertex_count());
        let (mut cutter, mut triangles, mut start, mut short) = (Cutter::default(), Vec::new(), 0, 0);
        for (face, &size) in self.sizes.iter().enumerate() {
            let vertices = &self.corners[start as usize..][..size as usize];
            if let Some(vertex) = vertices.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(error!(Parse, "face {face} names vertex {vertex}, but there are {count}, counted from 0"));
            }
            let cut = match size {
                0..3 => &[][..],
                3 => &[0, 1, 2],
                _ => cutter.cut(vertices.iter().map(|&vertex| view.stream().item(vertex as usize)))?,
            };
            reserve(&mut triangles, cut.len())?;
            triangles.extend(cut.iter().map(|corner| start + corner));
            (start, short) = (start + size, short + usize::from(size < 3));
        }
        self.model.warnings.count(WarningKind::Ignored, short, "skipped faces with fewer than three corners");
        Ok(triangles)
    }

    fn finish(mut self) -> Result<Model> {
        ensure!(self.geometry.has_attribute(POSITION), Parse, "the file has no \"vertex\" element");
        let places = self.triangulate()?;
        let Self { mut model, mut geometry, far, corners, corner_uvs, edges, .. } = self;
        // The exact positions follow the vertices as an attribute whose name no property can have.
        far.offsets()
            .map(|offsets| planar(offsets.iter().copied()))
            .transpose()?
            .into_iter()
            .for_each(|exact| geometry.set_attribute("", exact));
        let index = collected(places.iter().map(|&place| corners[place as usize]))?;
        if index.is_empty() {
            let draws = if edges.is_empty() { Primitive::Points } else { Primitive::Lines };
            geometry.set_primitive(if geometry.vertex_count() == 0 { Primitive::Triangles } else { draws });
            geometry.set_index(Indices::narrowest(edges));
            geometry.validate().map_err(|cause| error!(Parse, "an edge names no vertex: {cause}"))?;
        } else {
            model.warnings.count(WarningKind::Ignored, edges.len() / 2, "ignored edges beside the faces");
            if corner_uvs.is_empty() {
                geometry.set_index(Indices::narrowest(index));
            } else {
                geometry = geometry.gather(&index)?;
                let uvs = places.iter().map(|&place| corner_uvs.get(place as usize).copied().unwrap_or_default());
                geometry.set_attribute(UV, planar(uvs)?);
                geometry =
                    geometry.weld(&mut Context::new().single_threaded(), &WeldOptions::default().tolerance(0.0))?;
            }
        }
        let exact = geometry.remove_attribute("");
        model.add_root("", vec![Part::new("", geometry)]);
        far.keep(Vec::from_iter(exact), &mut model);
        Ok(model)
    }
}

/// Colours are sRGB: integers up to 255 or 65535, or floats up to 1 or 255.
fn linearize(colors: &mut Attribute, kind: Option<Format>) {
    colors.write(|mut items| {
        let largest = (0..items.len()).map(|item| items.as_stream().vec3(item).max_element()).fold(0.0, f32::max);
        let full = match kind {
            Some(Format::F32) | None if largest <= 1.0 => 1.0,
            _ if largest > 255.0 || kind == Some(Format::U16) => 65535.0,
            _ => 255.0,
        };
        for item in 0..items.len() {
            let [red, green, blue, alpha] = items.as_stream().item(item).map(|value| value / full);
            let [red, green, blue] = Color::srgb(red, green, blue).to_array();
            items.set_item(item, &[red, green, blue, alpha][..items.components()]);
        }
    });
}
