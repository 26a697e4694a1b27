//! Reading a surface back as the lines of its edges.

use glam::{DVec3, Vec3};

use super::alike::numbered;
use super::sides::{Side, distinct_edges};
use super::{Geometry, POSITION, Primitive};
use crate::buffer::arrays::{collected, repeated};
use crate::buffer::{Attribute, Format, Indices, MAX_ITEMS, Stream};
use crate::error::ensure;
use crate::kernel::{self, WeldOptions, WeldRule};
use crate::units::{Angle, Length, degrees};
use crate::{Context, Result};

/// An `f32` right angle has a cosine of -4e-8, and a cube's edges must still reach it.
const COSINE_SLACK: f64 = 1e-6;

/// Options of [`Geometry::edges`], [`Geometry::wireframe`] and [`Geometry::welded_points`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeOptions {
    threshold: Angle,
    weld_distance: Option<Length>,
}

impl Default for EdgeOptions {
    fn default() -> Self {
        Self { threshold: degrees(1.0), weld_distance: None }
    }
}

impl EdgeOptions {
    /// How far two faces must turn for [`Geometry::edges`] to keep the edge between them. One degree by default.
    #[must_use]
    pub fn threshold(self, threshold: Angle) -> Self {
        Self { threshold, ..self }
    }

    /// Positions within this distance on each axis are one point. Zero joins only equal ones. By default
    /// they join as in [`Geometry::weld`], which suits any scale.
    #[must_use]
    pub fn weld_distance(self, weld_distance: Length) -> Self {
        Self { weld_distance: Some(weld_distance), ..self }
    }
}

impl Geometry {
    /// For each vertex, the number of the point that it stands on, counted in order of first appearance.
    pub fn welded_points(&self, context: &mut Context, options: &EdgeOptions) -> Result<Vec<u32>> {
        self.validate()?;
        self.weld_points(context, &self.points()?, options)
    }

    /// Every edge once, after welding by position, as lines without an index: three.js's `WireframeGeometry`.
    pub fn wireframe(&self, context: &mut Context, options: &EdgeOptions) -> Result<Self> {
        let triangles = self.surface_triangles()?;
        let positions = self.points()?;
        let points = self.weld_points(context, &positions, options)?;
        lines(&positions, &distinct_edges(&triangles, &points, |_| true)?)
    }

    /// The edges that show the shape, as lines without an index: three.js's `EdgesGeometry`.
    ///
    /// After welding by position, an edge is left out only if it has exactly two faces, which wind the same way round
    /// and turn by less than the threshold. Triangles that the weld collapses are ignored.
    pub fn edges(&self, context: &mut Context, options: &EdgeOptions) -> Result<Self> {
        let threshold = options.threshold;
        let is_turn = threshold >= Angle::ZERO && threshold <= degrees(180.0);
        ensure!(is_turn, Argument, "threshold is {threshold}; it must be from zero to a half turn");
        let smooth_above = libm::cos(threshold.value().into()) + COSINE_SLACK;

        let mut triangles = self.surface_triangles()?;
        let positions = self.points()?;
        let points = self.weld_points(context, &positions, options)?;
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
            a != b && b != c && c != a
        });
        let normal = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| DVec3::from(positions[vertex as usize]));
            (b - a).cross(c - a).normalize_or_zero().as_vec3()
        };
        let normals: Vec<Vec3> = collected(triangles.iter().map(normal))?;
        let shows_shape = |sides: &[Side]| match *sides {
            [one, other] if one.falls() != other.falls() => {
                let [one, other] = [one, other].map(|side| normals[side.triangle()].as_dvec3());
                one.dot(other) <= smooth_above
            }
            _ => true,
        };
        lines(&positions, &distinct_edges(&triangles, &points, shows_shape)?)
    }

    /// The same vertices as indexed lines, with each edge once as paired by vertex number. Groups are not kept.
    pub fn triangle_edges(&self) -> Result<Self> {
        let triangles = self.surface_triangles()?;
        let vertices = collected(0..self.vertex_count() as u32)?;
        let edges = distinct_edges(&triangles, &vertices, |_| true)?;
        // An empty index is no index, which would join the vertices in pairs.
        let mut lines = if edges.is_empty() { self.gather(&[])? } else { self.try_clone()? };
        lines.set_index(Indices::narrowest(edges.into_flattened()));
        lines.set_primitive(Primitive::Lines);
        lines.clear_groups();
        Ok(lines)
    }

    /// Each edge of the triangles in a range of the stream once, as paired by vertex number.
    #[cfg(feature = "render")]
    pub(crate) fn edges_within(&self, slots: std::ops::Range<usize>) -> Result<Vec<[u32; 2]>> {
        let vertex = |slot: usize| self.index().map_or(slot as u32, |index| index.as_slice().at(slot));
        let firsts = (slots.start..slots.end - 2).step_by(if self.primitive == Primitive::Triangles { 3 } else { 1 });
        let triangles = Vec::from_iter(firsts.map(|first| [first, first + 1, first + 2].map(vertex)));
        distinct_edges(&triangles, &collected(0..self.vertex_count() as u32)?, |_| true)
    }

    fn surface_triangles(&self) -> Result<Vec<[u32; 3]>> {
        self.validate()?;
        let primitive = self.primitive;
        let corners = self.triangle_count().saturating_mul(3);
        let is_surface = matches!(primitive, Primitive::Triangles | Primitive::TriangleStrip);
        ensure!(is_surface, Unsupported, "the geometry draws {primitive:?}; this needs triangles");
        ensure!(corners <= MAX_ITEMS, Limit, "the geometry has {corners} corners; the limit is {MAX_ITEMS}");
        collected(self.triangles())
    }

    fn points(&self) -> Result<Vec<Vec3>> {
        let view = self.required(POSITION)?.view();
        let positions = view.stream();
        collected((0..positions.len()).map(|vertex| positions.vec3(vertex)))
    }

    fn weld_points(&self, context: &mut Context, positions: &[Vec3], options: &EdgeOptions) -> Result<Vec<u32>> {
        if let Some(reach) = options.weld_distance {
            return points_within(context, positions, reach);
        }
        let leaders = self.points_within_rounding(context)?.leaders;
        Ok(numbered(context, &[Stream::packed(&leaders, 1)?])?.0)
    }
}

fn points_within(context: &mut Context, positions: &[Vec3], reach: Length) -> Result<Vec<u32>> {
    let reaches = reach.value().is_finite() && reach >= Length::ZERO;
    ensure!(reaches, Argument, "weld_distance is {reach}; it must be finite and not negative");

    // Most copies of a point are equal, and the exact weld is several times faster than the one by distance.
    let (mut numbers, count) = numbered(context, &[Stream::packed::<f32>(bytemuck::cast_slice(positions), 3)?])?;
    let mut axes = [repeated(0.0, count)?, repeated(0.0, count)?, repeated(0.0, count)?];
    for (position, &number) in positions.iter().zip(&numbers) {
        (0..3).for_each(|axis| axes[axis][number as usize] = position[axis]);
    }

    // As three streams, the axes are each held to the distance on their own.
    let streams = [Stream::packed(&axes[0], 1)?, Stream::packed(&axes[1], 1)?, Stream::packed(&axes[2], 1)?];
    let mut points = repeated(0, count)?;
    kernel::weld(
        context,
        &streams,
        &WeldOptions::default().rule(WeldRule::Distance).tolerance(reach.value().into()),
        &mut points,
    )?;
    numbers.iter_mut().for_each(|number| *number = points[*number as usize]);
    Ok(numbers)
}

fn lines(positions: &[Vec3], edges: &[[u32; 2]]) -> Result<Geometry> {
    let mut ends = Attribute::zeroed(edges.len() * 2, 3, Format::F32)?;
    let [x, y, z] = ends.planes_mut::<f32, 3>()?;
    for (at, &vertex) in edges.as_flattened().iter().enumerate() {
        (x[at], y[at], z[at]) = positions[vertex as usize].into();
    }
    let mut lines = Geometry::new();
    lines.set_attribute(POSITION, ends);
    lines.set_primitive(Primitive::Lines);
    Ok(lines)
}
