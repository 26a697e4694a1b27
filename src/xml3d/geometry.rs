//! From entries to a geometry.

use super::entries::{BOUNDING_BOX, INDEX, VERTEX_COUNT};
use super::{Entries, Entry, MeshType};
use crate::Result;
use crate::buffer::{Attribute, Indices};
use crate::error::{ensure, error};
use crate::geometry::{COLOR, Geometry, NORMAL, POSITION, UV};
use crate::math::BoundingBox;

impl Entries {
    /// The vertex attributes and the primitives. Strips become one indexed list, `texcoord` becomes `uv`, and
    /// `boundingBox` the geometry's annotated bounds.
    ///
    /// Without an `index`, or with a `vertexCount`, what is left over after the last whole primitive is not drawn.
    pub fn to_geometry(&self, mesh_type: MeshType) -> Result<Geometry> {
        self.geometry_with_warnings(mesh_type, &mut |_| ())
    }

    /// The `boundingBox` entry, or else the box around the positions that `index` names, or around all of them.
    pub fn bounding_box(&self) -> Result<BoundingBox> {
        if let Some(annotated) = self.read(BOUNDING_BOX, annotated_box)? {
            return Ok(annotated);
        }
        let position = self.position()?;
        let stream = self.index(position.len())?.unwrap_or_else(|| (0..position.len() as u32).collect());
        let position = position.view();
        Ok(BoundingBox::from_points(stream.iter().map(|&vertex| position.stream().vec3(vertex as usize))))
    }

    pub(crate) fn geometry_with_warnings(&self, mesh_type: MeshType, warn: &mut dyn FnMut(String)) -> Result<Geometry> {
        let mesh_type = self.resolve(mesh_type)?;
        let vertices = self.position()?.len();
        let list = self.list(mesh_type, vertices, warn)?;
        // A geometry with an empty index would draw all its vertices.
        let kept = if list.as_ref().is_some_and(Vec::is_empty) { 0 } else { vertices };

        let mut geometry = Geometry::new();
        let others = self.iter().filter(|&(name, entry)| name != POSITION && self.is_attribute(name, entry));
        for name in std::iter::once(POSITION).chain(others.map(|(name, _)| name)) {
            let (ours, components): (_, &[_]) = match name {
                "texcoord" | UV => (UV, &[2]),
                POSITION | NORMAL => (name, &[3]),
                COLOR => (name, &[3, 4]),
                _ => (name, &[]),
            };
            let copy = |entry: &Entry| {
                ensure!(!geometry.has_attribute(ours), Mismatch, "another entry is already the attribute {ours:?}");
                let numbers = entry.as_numbers().filter(|_| components.is_empty());
                let numbers = numbers.map_or_else(|| entry.items_of(components), Ok)?;
                Attribute::from_stream(numbers.view().stream().slice(0..kept))
            };
            if let Some(attribute) = self.read(name, copy)? {
                geometry.set_attribute(ours, attribute);
            }
        }
        geometry.set_primitive(mesh_type.list().0);
        geometry.set_index(Indices::narrowest(list.unwrap_or_default()));
        geometry.set_annotated_bounds(self.read(BOUNDING_BOX, annotated_box)?);
        Ok(geometry)
    }

    pub(crate) fn resolve(&self, mesh_type: MeshType) -> Result<MeshType> {
        if mesh_type != MeshType::Derived {
            return Ok(mesh_type);
        }
        let named = self.read("type", |entry| {
            let named = entry.as_text().ok_or_else(|| error!(Mismatch, "it must be a string"))?.parse()?;
            ensure!(named != MeshType::Derived, Parse, "a derived type cannot be \"derived\" again");
            Ok(named)
        });
        named?.ok_or_else(|| error!(Missing, "the type is derived, but there is no string entry \"type\""))
    }

    fn position(&self) -> Result<&Attribute> {
        let position = self.read(POSITION, |entry| entry.items_of(&[3]))?;
        position.ok_or_else(|| error!(Missing, "the mesh has no \"position\" entry"))
    }

    fn index(&self, vertices: usize) -> Result<Option<Vec<u32>>> {
        self.read(INDEX, |entry| {
            let index = counts(entry)?;
            match index.iter().enumerate().find(|&(_, &vertex)| vertex as usize >= vertices) {
                Some((at, vertex)) => {
                    Err(error!(IndexRange, "value {at} is {vertex}, but there are {vertices} positions"))
                }
                None => Ok(index),
            }
        })
    }

    /// The index of what is drawn, or `None` when that is every vertex in order.
    fn list(&self, mesh_type: MeshType, vertices: usize, warn: &mut dyn FnMut(String)) -> Result<Option<Vec<u32>>> {
        let index = self.index(vertices)?;
        let size = mesh_type.list().1;
        let indexed = index.is_some();
        let len = index.as_ref().map_or(vertices, Vec::len);
        let stream = || index.unwrap_or_else(|| (0..vertices as u32).collect());
        if mesh_type.is_strips() {
            let stream = stream();
            let strips = self.read(VERTEX_COUNT, |entry| mesh_type.unroll(&stream, &counts(entry)?))?;
            return strips.map_or_else(|| mesh_type.unroll(&stream, &[len as u32]), Ok).map(Some);
        }

        let limit = self.read(VERTEX_COUNT, counts)?.map(|counts| counts.into_iter().map(u64::from).sum::<u64>());
        if limit.is_none() {
            self.read(INDEX, |_| {
                ensure!(len % size == 0, Mismatch, "its {len} values are not whole primitives of {size}");
                Ok(())
            })?;
        }
        let asked = limit.unwrap_or(len as u64);
        let drawn = asked.min(len as u64) as usize / size * size;
        if drawn as u64 != asked {
            warn(format!(
                "{drawn} vertices are drawn, not {asked}: the stream has {len}, and a primitive takes {size}"
            ));
        }
        Ok((indexed || drawn < len).then(|| {
            let mut list = stream();
            list.truncate(drawn);
            list
        }))
    }
}

/// Every value of an integer entry, none of which may be negative.
fn counts(entry: &Entry) -> Result<Vec<u32>> {
    let integers =
        entry.as_numbers().filter(|numbers| !numbers.format().is_float() && !numbers.format().is_normalized());
    let view = integers.ok_or_else(|| error!(Mismatch, "it must hold integers"))?.view();
    let stream = view.stream();
    let components = view.stream().components();
    let values = (0..stream.len() * components).map(|at| {
        let value = stream.get_f64(at / components, at % components);
        ensure!(value >= 0.0, IndexRange, "value {at} is {value}; it cannot be negative");
        Ok(value as u32)
    });
    values.collect()
}

fn annotated_box(entry: &Entry) -> Result<BoundingBox> {
    let corners = entry.items_of(&[3])?;
    ensure!(corners.len() == 2, Mismatch, "it has {} points; it needs a least and a greatest", corners.len());
    let min = corners.vec3(0)?;
    let max = corners.vec3(1)?;
    let ordered = min.cmple(max).all() && min.is_finite() && max.is_finite();
    ensure!(ordered, Argument, "it runs from {min} to {max}; both must be finite, with the least first");
    Ok(BoundingBox { min, max })
}
