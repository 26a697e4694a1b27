//! The `face` and `tristrips` elements.

use super::body::Body;
use super::colors::linearize;
use super::header::{Element, Type};
use crate::buffer::arrays::{collected, push, reserve};
use crate::buffer::{Attribute, Indices};
use crate::error::{ensure, error};
use crate::geometry::{COLOR, Geometry, GeometryWeldOptions, MaterialIndex, POSITION, UV};
use crate::io::polygon::Cutter;
use crate::model::Model;
use crate::model::arrays::planar;
use crate::warning::WarningKind;
use crate::{Context, Result};

#[derive(Default)]
pub(super) struct Faces {
    /// The vertices of every face, end to end, and how many each has.
    corners: Vec<u32>,
    sizes: Vec<u32>,
    /// Each of these three stops at the last corner or face that has one.
    corner_uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    textures: Vec<u32>,
    color_kinds: Vec<Type>,
}

/// A triangle's face, and the places of its corners among those of all faces.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    face: u32,
    corners: [u32; 3],
}

pub(super) fn vertex_number(value: f64) -> Result<u32> {
    ensure!(f64::from(value as u32) == value, Parse, "{value} is not the number of a vertex");
    Ok(value as u32)
}

/// Puts items at `start`, after zeros for those that had none.
fn place<T: Copy + Default>(list: &mut Vec<T>, start: usize, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
    reserve(list, start + items.len() - list.len())?;
    list.resize(start, T::default());
    list.extend(items);
    Ok(())
}

impl Faces {
    /// Returns the places of the properties that it used.
    pub fn read(&mut self, element: &Element, list: usize, body: &mut Body<'_>) -> Result<Vec<usize>> {
        let uvs = element.find(&["texcoord"], true);
        let texture = element.find(&["texnumber"], false);
        let color = element.find_attribute(COLOR).filter(|_| self.color_kinds.is_empty()).unwrap_or_default();
        self.color_kinds.extend(color.iter().map(|&place| element.properties[place].kind));
        body.for_each(element, |_, row| {
            let face = self.sizes.len();
            let vertices = row.list(list);
            if let Some(uvs) = uvs.map(|uvs| row.list(uvs)).filter(|uvs| uvs.len() == 2 * vertices.len()) {
                let uvs = uvs.as_chunks::<2>().0.iter().map(|uv| uv.map(|value| value as f32));
                place(&mut self.corner_uvs, self.corners.len(), uvs)?;
            }
            if !color.is_empty() {
                let values = [0, 1, 2, 3].map(|at| color.get(at).map_or(0.0, |&place| row.scalar(place) as f32));
                place(&mut self.colors, face, [values].into_iter())?;
            }
            if let Some(number) = texture.map(|texture| row.scalar(texture)) {
                place(&mut self.textures, face, [if number < 0.0 { u32::MAX } else { number as u32 }].into_iter())?;
            }
            self.add(vertices)
        })?;
        Ok([Some(list), uvs, texture].into_iter().flatten().chain(color).collect())
    }

    fn add(&mut self, vertices: &[f64]) -> Result<()> {
        push(&mut self.sizes, vertices.len() as u32)?;
        vertices.iter().try_for_each(|&vertex| push(&mut self.corners, vertex_number(vertex)?))
    }

    pub fn add_strip(&mut self, strip: &[f64]) -> Result<()> {
        let triangles = strip.windows(3).enumerate().map(|(at, three)| [three[at % 2], three[1 - at % 2], three[2]]);
        triangles.filter(|[a, b, c]| a != b && b != c && c != a).try_for_each(|triangle| self.add(&triangle))
    }

    pub fn triangulate(&self, geometry: &Geometry, model: &mut Model) -> Result<Vec<Triangle>> {
        let view = geometry.required(POSITION)?.view();
        let count = geometry.vertex_count();
        let mut cutter = Cutter::default();
        let mut triangles = Vec::new();
        reserve(&mut triangles, self.sizes.len())?;
        let mut start = 0;
        for (face, &size) in (0..).zip(&self.sizes) {
            let vertices = &self.corners[start as usize..][..size as usize];
            if let Some(vertex) = vertices.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(error!(Parse, "face {face} names vertex {vertex}, but there are {count}, counted from 0"));
            }
            let cut = match size {
                0..3 => &[][..],
                3 => &[0, 1, 2],
                _ => cutter.cut(vertices.iter().map(|&vertex| view.stream().vec3(vertex as usize).as_dvec3()))?,
            };
            for corners in cut.as_chunks::<3>().0 {
                push(&mut triangles, Triangle { face, corners: corners.map(|corner| start + corner) })?;
            }
            start += size;
        }
        let short = self.sizes.iter().filter(|&&size| size < 3).count();
        model.warnings.count(WarningKind::Ignored, short, "skipped faces with fewer than three corners");
        if self.sizes.iter().any(|&size| size > 3) {
            model.origin.lacks("its faces of more than three corners, which would become triangles");
        }
        if !self.textures.is_empty() {
            model.origin.lacks("its faces' texture numbers");
        }
        Ok(triangles)
    }

    /// Gives the vertices their triangles, what the faces say of their corners, and a group for each of `texture_count`
    /// textures that is used. The material index `texture_count` stands for none.
    pub fn apply(
        &self,
        mut triangles: Vec<Triangle>,
        mut geometry: Geometry,
        texture_count: u32,
        model: &mut Model,
    ) -> Result<Geometry> {
        let texture_of = |triangle: &Triangle| {
            self.textures.get(triangle.face as usize).map_or(0, |&number| number.min(texture_count))
        };
        let has_groups = triangles.iter().any(|triangle| texture_of(triangle) > 0);
        if has_groups {
            triangles.sort_unstable_by_key(|triangle| (texture_of(triangle), triangle.corners));
        }
        let slots = 0..3 * triangles.len();
        let corner_at = |slot: usize| triangles[slot / 3].corners[slot % 3] as usize;
        let index = collected(slots.clone().map(|slot| self.corners[corner_at(slot)]))?;
        let colors = self.face_colors(&geometry, model)?;
        if self.corner_uvs.is_empty() && colors.is_none() {
            geometry.set_index(Indices::narrowest(index));
        } else {
            geometry = geometry.gather(&index)?;
            if !self.corner_uvs.is_empty() {
                let uvs = slots.clone().map(|slot| self.corner_uvs.get(corner_at(slot)).copied().unwrap_or_default());
                geometry.set_attribute(UV, planar(uvs)?);
            }
            if let Some(colors) = colors {
                let view = colors.view();
                let color_at = |slot: usize| view.stream().item::<4>(triangles[slot / 3].face as usize);
                let at_corners = match colors.components() {
                    4 => planar(slots.map(color_at))?,
                    _ => planar(slots.map(color_at).map(|[red, green, blue, _]| [red, green, blue]))?,
                };
                geometry.set_attribute(COLOR, at_corners);
            }
            geometry =
                geometry.weld(&mut Context::new().single_threaded(), &GeometryWeldOptions::default().tolerance(0.0))?;
        }
        let mut start = 0;
        for run in triangles.chunk_by(|a, b| texture_of(a) == texture_of(b)).filter(|_| has_groups) {
            geometry.reserve_groups(1)?;
            geometry.add_group(start, 3 * run.len(), MaterialIndex(texture_of(&run[0])));
            start += 3 * run.len();
        }
        Ok(geometry)
    }

    /// Each face's linear colour, unless the vertices have colours that say more.
    fn face_colors(&self, geometry: &Geometry, model: &mut Model) -> Result<Option<Attribute>> {
        if self.colors.is_empty() {
            return Ok(None);
        }
        model.origin.lacks("its faces' colours");
        if let Some(view) = geometry.attribute(COLOR).map(Attribute::view) {
            let own = view.stream();
            if (1..own.len()).any(|vertex| own.item::<4>(vertex) != own.item(0)) {
                model
                    .warnings
                    .add(WarningKind::Ignored, "ignored the faces' colours, since the vertices have their own");
                return Ok(None);
            }
        }
        let values = (0..self.sizes.len()).map(|face| self.colors.get(face).copied().unwrap_or_default());
        let mut colors = match self.color_kinds.len() {
            4 => planar(values)?,
            _ => planar(values.map(|[red, green, blue, _]| [red, green, blue]))?,
        };
        linearize(&mut colors, &self.color_kinds);
        Ok(Some(colors))
    }
}
