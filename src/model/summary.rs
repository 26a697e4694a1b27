//! Measuring a model.

use glam::{DMat3, DMat4, DVec3};

use super::data::Model;
use super::flatten::STREAMED;
use super::influences::{sets, weight_totals};
use super::picture::Picture;
use crate::buffer::arrays::{push, repeated};
use crate::geometry::{Diagnostics, Geometry, POSITION, Primitive};
use crate::{Context, Result};

/// What a model's scene holds. A part counts once for each node that places it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Vertices as they were loaded, with no weld.
    pub vertices: usize,
    /// Whole triangles.
    pub triangles: usize,
    /// Line segments.
    pub lines: usize,
    /// Points.
    pub points: usize,
    /// Groups. Among several parts, one without groups counts as one.
    pub groups: usize,
    /// Placed parts.
    pub parts: usize,
    /// The most morph targets on any part.
    pub morph_targets: usize,
    /// The names of the morph targets that any part has.
    pub morph_target_names: Vec<String>,
    /// Vertices of skinned parts that have no weight. Each follows its first joint.
    pub unweighted_vertices: usize,
    /// Materials, each counted once.
    pub materials: usize,
    /// Images, each counted once.
    pub textures: usize,
    /// The names of the attributes that any part has.
    pub attributes: Vec<String>,
    /// The area of the finite triangles in world space, in square metres.
    pub area: f64,
    /// The least and the greatest corner of the box around the finite positions in world space, if there are any.
    pub bounds: Option<[DVec3; 2]>,
}

impl Model {
    /// Counts and measures the scene. Saved morph weights and skins are applied; hidden nodes and per-instance
    /// attributes are ignored.
    pub fn summary(&self) -> Result<Summary> {
        let textures = self.pictures.iter().filter(|picture| !matches!(picture, Picture::Packed(_))).count();
        let mut summary = Summary { materials: self.surfaces.len(), textures, ..Summary::default() };
        let mut ungrouped = 0;
        let mut names = std::collections::HashSet::new();
        let mut target_names = std::collections::HashSet::new();
        self.for_each_posed(|geometry, world| {
            summary.parts += 1;
            summary.vertices += geometry.vertex_count();
            summary.triangles += geometry.triangle_count();
            summary.lines += geometry.segment_count();
            summary.points += if geometry.primitive() == Primitive::Points { geometry.stream_len() } else { 0 };
            summary.groups += geometry.groups().len();
            ungrouped += usize::from(geometry.groups().is_empty());
            summary.morph_targets = summary.morph_targets.max(geometry.morph_targets().len());
            let own = geometry.attributes().iter().map(|entry| entry.0.to_owned());
            summary.attributes.extend(own.filter(|name| names.insert(name.clone())));
            for name in geometry.morph_targets().iter().map(|target| &target.name) {
                target_names.try_reserve(1)?;
                if !name.is_empty() && target_names.insert(name.clone()) {
                    push(&mut summary.morph_target_names, name.clone())?;
                }
            }
            if sets(geometry).next().is_some() {
                summary.unweighted_vertices +=
                    weight_totals(geometry)?.iter().filter(|&&total| total <= 0.0 || total.is_nan()).count();
            }
            summary.area += area(geometry, world)?;
            enclose(&mut summary.bounds, geometry, world)
        })?;
        summary.groups += if summary.parts > 1 { ungrouped } else { 0 };
        Ok(summary)
    }

    /// The defects of every part, each counted once and by itself. A part that only hidden nodes place is left out.
    pub fn diagnose(&self, context: &mut Context) -> Result<Diagnostics> {
        let mut all = Diagnostics::default();
        let mut is_hidden = repeated(false, self.parts.len())?;
        self.nodes.iter().flat_map(|node| &node.parts).for_each(|&part| is_hidden[part] = true);
        self.try_placed_parts()?.into_iter().for_each(|(part, _)| is_hidden[part] = false);
        for (part, _) in self.parts.iter().zip(is_hidden).filter(|entry| !entry.1) {
            all += part.geometry.diagnose(context)?;
        }
        Ok(all)
    }

    /// Visits each placed geometry, with the matrix that takes it to the world.
    pub(crate) fn for_each_posed(&self, mut visit: impl FnMut(&Geometry, DMat4) -> Result<()>) -> Result<()> {
        self.parts.iter().try_for_each(|part| part.geometry.validate())?;
        self.check_placed_size(STREAMED)?;
        self.placed()?.iter().try_for_each(|placed| visit(&*placed.posed()?, placed.world))
    }
}

fn area(geometry: &Geometry, world: DMat4) -> Result<f64> {
    let positions = geometry.required(POSITION)?.view();
    let linear = DMat3::from_mat4(world);
    let positions = positions.stream();
    let areas = geometry.triangles().map(|triangle| {
        let [a, b, c] = triangle.map(|vertex| positions.vec3(vertex as usize).as_dvec3());
        (linear * (b - a)).cross(linear * (c - a)).length() / 2.0
    });
    Ok(areas.filter(|area| area.is_finite()).fold(0.0, |sum, area| sum + area))
}

/// Widens `bounds` to hold a geometry's finite positions.
pub(crate) fn enclose(bounds: &mut Option<[DVec3; 2]>, geometry: &Geometry, world: DMat4) -> Result<()> {
    let positions = geometry.required(POSITION)?.view();
    let positions = positions.stream();
    let points = (0..positions.len()).map(|vertex| world.transform_point3(positions.vec3(vertex).as_dvec3()));
    for point in points.filter(|point| point.is_finite()) {
        *bounds = Some(bounds.map_or([point; 2], |[min, max]| [min.min(point), max.max(point)]));
    }
    Ok(())
}
