//! Reading PLY into a model of one part.

use std::io::Read;

use super::body::Body;
use super::faces::{Faces, vertex_number};
use super::header::{Element, Encoding, Header, MAX_BYTES};
use super::vertices::{self, Vertices};
use crate::Result;
use crate::buffer::Indices;
use crate::buffer::arrays::push;
use crate::error::error;
use crate::geometry::Primitive;
use crate::io::disk::read_all;
use crate::io::references::{References, warn_of_unread};
use crate::io::text::narrowed;
use crate::model::material::{Map, SurfaceMaterial};
use crate::model::{Model, Part};
use crate::scene::Wrap;
use crate::warning::WarningKind;

/// Looks up the textures that a file names, and reads no more of it.
pub(in crate::io) fn follow_references(input: impl Read, references: &mut References<'_>) -> Result<()> {
    let header = Header::parse(&mut &narrowed(read_all(input, 2 * MAX_BYTES as u64)?)?[..])?;
    header.textures.iter().for_each(|name| drop(references.note(name)));
    Ok(())
}

pub(in crate::io) fn read(input: impl Read, len: u64, references: &mut References<'_>) -> Result<Model> {
    let bytes = narrowed(read_all(input, len)?)?;
    let mut rest = &bytes[..];
    let header = Header::parse(&mut rest)?;
    let mut body = Body::new(&header, rest, false);
    let Contents { mut model, vertices, faces, edges } = match Contents::read(&header, &mut body) {
        // What seemed to be numbers too many may be the next item's, in text that is filled like a paragraph.
        Err(cause) if body.long_lines > 0 => {
            let mut body = Body::new(&header, rest, true);
            Contents::read(&header, &mut body).ok().filter(|_| body.excess() == 0).ok_or(cause)?
        }
        outcome => outcome?,
    };
    drop(bytes);

    let Vertices { mut geometry, offset, .. } =
        vertices.ok_or_else(|| error!(Parse, "the file has no \"vertex\" element"))?;
    let triangles = faces.triangulate(&geometry, &mut model)?;
    if triangles.is_empty() {
        let draws = if edges.is_empty() { Primitive::Points } else { Primitive::Lines };
        geometry.set_primitive(if geometry.vertex_count() == 0 { Primitive::Triangles } else { draws });
        geometry.set_index(Indices::narrowest(edges));
        geometry.validate().map_err(|cause| error!(Parse, "an edge names no vertex: {cause}"))?;
    } else {
        model.warnings.count(WarningKind::Ignored, edges.len() / 2, "ignored edges beside the faces");
        geometry = faces.apply(triangles, geometry, header.textures.len() as u32, &mut model)?;
    }
    let mut surfaces = Vec::new();
    for name in &header.textures {
        push(&mut surfaces, textured(name, references, &mut model)?)?;
    }
    if geometry.groups().is_empty() {
        surfaces.truncate(1);
    } else {
        push(&mut surfaces, None)?;
    }
    model.origin.comments = header.comments;
    model.add_object("", vec![Part { surfaces, ..Part::new("", geometry) }], offset)?;
    Ok(model)
}

/// A surface with this texture, if that can be read.
fn textured(name: &str, references: &mut References<'_>, model: &mut Model) -> Result<Option<usize>> {
    model.origin.lacks("its textures");
    match references.picture(name, model) {
        Ok(picture) => {
            let color_map = Some(Map::wrapped(picture, Wrap::Repeat));
            push(&mut model.surfaces, SurfaceMaterial { color_map, ..SurfaceMaterial::plain("") })?;
            Ok(Some(model.surfaces.len() - 1))
        }
        Err(cause) => warn_of_unread(&mut model.warnings, "a texture is left out", cause).map(|()| None),
    }
}

#[derive(Default)]
struct Contents {
    model: Model,
    vertices: Option<Vertices>,
    faces: Faces,
    edges: Vec<u32>,
}

impl Contents {
    fn read(header: &Header, body: &mut Body<'_>) -> Result<Self> {
        let mut contents = Self::default();
        header.elements.iter().try_for_each(|element| contents.read_element(element, body, header.encoding))?;
        let warnings = &mut contents.model.warnings;
        warnings.count(
            WarningKind::Ignored,
            body.long_lines,
            "ignored numbers that the header does not list, at the ends of lines",
        );
        warnings.count(WarningKind::Ignored, body.excess(), "ignored bytes after the last element");
        Ok(contents)
    }

    fn read_element(&mut self, element: &Element, body: &mut Body<'_>, encoding: Encoding) -> Result<()> {
        let list = element.find(&["vertex_indices", "vertex_index"], true);
        let ends = ["vertex1", "vertex2"].map(|name| element.find(&[name], false));
        let used = match (element.name.as_str(), list, ends) {
            ("vertex", ..) if self.vertices.is_none() => {
                self.vertices.insert(vertices::read(element, body, encoding, &mut self.model)?).used.clone()
            }
            ("face", Some(list), _) => self.faces.read(element, list, body)?,
            ("tristrips", Some(list), _) => {
                body.for_each(element, |_, row| {
                    row.list(list).split(|&end| end == -1.0).try_for_each(|strip| self.faces.add_strip(strip))
                })?;
                vec![list]
            }
            ("edge", _, [Some(from), Some(to)]) => {
                let mut add = |vertex| push(&mut self.edges, vertex_number(vertex)?);
                body.for_each(element, |_, row| add(row.scalar(from)).and_then(|()| add(row.scalar(to))))?;
                vec![from, to]
            }
            (name, ..) => {
                let what = format!("ignored elements of the kind {name:?}");
                self.model.warnings.count(WarningKind::Ignored, element.count, &what);
                return body.for_each(element, |_, _| Ok(()));
            }
        };
        let unused = element.properties.iter().enumerate().filter(|(at, _)| element.count > 0 && !used.contains(at));
        for (_, property) in unused {
            let what = format!("ignored the property {:?} of each {}", property.name, element.name);
            self.model.warnings.add(WarningKind::Ignored, what);
        }
        Ok(())
    }
}
