//! Counting what is wrong with a mesh.

use std::ops::AddAssign;

use glam::DVec3;

use super::alike::numbered;
use super::sides::{for_each_edge, shells};
use super::{Geometry, POSITION};
use crate::buffer::Stream;
use crate::buffer::arrays::{collected, repeated};
use crate::kernel::WeldRule;
use crate::{Context, Result};

/// The defects of a geometry.
///
/// Edges are paired by position, so a texture seam or a missing index does not open them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// Triangles with no area.
    pub degenerate_triangles: usize,
    /// Edges with one triangle.
    pub open_edges: usize,
    /// Edges with three or more triangles.
    pub non_manifold_edges: usize,
    /// Edges whose two triangles are wound against each other.
    pub miswound_edges: usize,
    /// Vertices that equal an earlier one in every attribute and morph target.
    pub duplicate_vertices: usize,
    /// Vertices that the index does not name.
    pub unused_vertices: usize,
    /// Vertices with a NaN or an infinity in any attribute or morph target.
    pub non_finite_vertices: usize,
    /// Closed shells whose faces look inward, and that are no cavity of another.
    pub inside_out_shells: usize,
}

impl AddAssign for Diagnostics {
    fn add_assign(&mut self, other: Self) {
        self.degenerate_triangles += other.degenerate_triangles;
        self.open_edges += other.open_edges;
        self.non_manifold_edges += other.non_manifold_edges;
        self.miswound_edges += other.miswound_edges;
        self.duplicate_vertices += other.duplicate_vertices;
        self.unused_vertices += other.unused_vertices;
        self.non_finite_vertices += other.non_finite_vertices;
        self.inside_out_shells += other.inside_out_shells;
    }
}

impl Geometry {
    /// Counts its defects.
    pub fn diagnose(&self, context: &mut Context) -> Result<Diagnostics> {
        self.validate()?;
        let distinct = self.numbered_alike(context, WeldRule::Grid, &|_, _, _| Some(0.0), None)?.map_or(0, |all| all.1);
        let view = self.required(POSITION)?.try_view()?;
        let positions = view.stream();
        let has_no_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| positions.vec3(vertex as usize).as_dvec3());
            (b - a).cross(c - a) == DVec3::ZERO
        };
        let mut found = Diagnostics {
            degenerate_triangles: self.triangles().filter(has_no_area).count(),
            duplicate_vertices: self.vertex_count() - distinct,
            unused_vertices: self.unused_vertex_count()?,
            non_finite_vertices: self.non_finite_count()?,
            ..Diagnostics::default()
        };
        let (points, point_count) = numbered(context, &[positions])?;
        let points_of = |triangle: &[u32; 3]| triangle.map(|vertex| points[vertex as usize]);
        let mut triangles = collected(self.triangles())?;
        triangles.retain(|triangle| matches!(points_of(triangle), [a, b, c] if a != b && b != c && c != a));
        let shell_of = shells(triangles.iter().map(points_of), point_count)?;
        let shell = |triangle: &[u32; 3]| shell_of[points[triangle[0] as usize] as usize];
        let mut is_open = repeated(false, point_count)?;
        for_each_edge(&triangles, &points, |sides| {
            let falling = sides.iter().filter(|side| side.falls()).count();
            is_open[shell(&triangles[sides[0].triangle()]) as usize] |= 2 * falling != sides.len();
            match sides.len() {
                1 => found.open_edges += 1,
                2 => found.miswound_edges += usize::from(falling != 1),
                _ => found.non_manifold_edges += 1,
            }
            Ok(())
        })?;
        triangles.retain(|triangle| !is_open[shell(triangle) as usize]);
        if !triangles.is_sorted_by_key(shell) {
            triangles.sort_unstable_by_key(|triangle| (shell(triangle), *triangle));
        }
        let closed = triangles.chunk_by(|one, other| shell(one) == shell(other));
        found.inside_out_shells = inside_out_count(collected(closed.map(|shell| Solid::of(shell, positions)))?);
        Ok(found)
    }

    fn unused_vertex_count(&self) -> Result<usize> {
        let Some(index) = &self.index else { return Ok(0) };
        let mut unused = repeated(true, self.vertex_count())?;
        index.as_slice().iter().for_each(|vertex| unused[vertex as usize] = false);
        Ok(unused.into_iter().filter(|&unused| unused).count())
    }

    fn non_finite_count(&self) -> Result<usize> {
        let mut flags = repeated(false, self.vertex_count())?;
        let in_targets = self.morph_targets.iter().flat_map(|target| target.attributes.iter());
        for (_, attribute) in self.attributes.iter().chain(in_targets) {
            if attribute.format().is_float() && !attribute.is_instanced() {
                attribute.for_each_nonzero(|vertex, values, place| {
                    flags[vertex as usize] |= (0..values.components()).any(|at| !values.get(place, at).is_finite());
                    Ok(())
                })?;
            }
        }
        Ok(flags.into_iter().filter(|&flag| flag).count())
    }
}

/// A closed shell.
struct Solid {
    /// Six times the volume, negative if the faces look inward.
    volume: f64,
    min: DVec3,
    max: DVec3,
}

impl Solid {
    fn of(triangles: &[[u32; 3]], positions: Stream<'_>) -> Self {
        let at = |vertex: u32| positions.vec3(vertex as usize).as_dvec3();
        let origin = at(triangles[0][0]);
        let mut solid = Self { volume: 0.0, min: origin, max: origin };
        for [a, b, c] in triangles.iter().map(|triangle| triangle.map(at)) {
            solid.volume += (a - origin).dot((b - origin).cross(c - origin));
            solid.min = solid.min.min(a).min(b).min(c);
            solid.max = solid.max.max(a).max(b).max(c);
        }
        solid
    }

    /// The two sides of a sheet are closed too, and hold only rounding.
    fn looks_inward(&self) -> bool {
        let size = (self.max - self.min).max_element();
        self.volume < -1e-6 * size * size * size
    }
}

fn inside_out_count(mut solids: Vec<Solid>) -> usize {
    // A cavity is looked for in this many of the largest solids, which keeps the time linear.
    const HOSTS: usize = 256;
    solids.sort_unstable_by(|one, other| other.volume.total_cmp(&one.volume));
    let hosts = || solids.iter().take(HOSTS).filter(|host| host.volume > 0.0);
    let is_cavity =
        |solid: &Solid| hosts().any(|host| host.min.cmple(solid.min).all() && host.max.cmpge(solid.max).all());
    solids.iter().filter(|solid| solid.looks_inward() && !is_cavity(solid)).count()
}
