//! Counting what is wrong with a mesh.

use std::ops::AddAssign;

use super::{Geometry, POSITION};
use crate::buffer::arrays::repeated;
use crate::buffer::{AttributeView, Stream};
use crate::kernel::{self, WeldOptions};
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
    }
}

impl Geometry {
    /// Counts its defects.
    pub fn diagnose(&self, context: &mut Context) -> Result<Diagnostics> {
        self.validate()?;
        let in_targets = self.morph_targets.iter().flat_map(|target| target.attributes.iter());
        let per_vertex = self.attributes.iter().chain(in_targets).filter(|(_, attribute)| !attribute.is_instanced());
        let views: Vec<_> = per_vertex.map(|(_, attribute)| attribute.view()).collect();
        let streams: Vec<_> = views.iter().map(AttributeView::stream).collect();
        let (positions, mut points) = (self.required(POSITION)?.view(), repeated(0, self.vertex_count())?);
        let distinct = kernel::weld(context, &streams, &WeldOptions::default(), &mut points)?;
        let point_count = kernel::weld(context, &[positions.stream()], &WeldOptions::default(), &mut points)?;

        let has_no_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| positions.stream().vec3(vertex as usize).as_dvec3());
            (b - a).cross(c - a) == glam::DVec3::ZERO
        };
        let mut found = Diagnostics {
            degenerate_triangles: self.triangles().filter(has_no_area).count(),
            duplicate_vertices: points.len() - distinct,
            unused_vertices: self.unused_vertex_count()?,
            non_finite_vertices: non_finite_count(&streams, points.len())?,
            ..Diagnostics::default()
        };
        let triangles = self.triangles().map(|triangle| triangle.map(|vertex| points[vertex as usize]));
        count_edges(triangles.filter(|[a, b, c]| a != b && b != c && c != a), point_count, &mut found)?;
        Ok(found)
    }

    fn unused_vertex_count(&self) -> Result<usize> {
        let Some(index) = &self.index else { return Ok(0) };
        let mut unused = repeated(true, self.vertex_count())?;
        index.as_slice().iter().for_each(|vertex| unused[vertex as usize] = false);
        Ok(unused.into_iter().filter(|&unused| unused).count())
    }
}

fn non_finite_count(streams: &[Stream<'_>], vertex_count: usize) -> Result<usize> {
    let mut flags = repeated(false, vertex_count)?;
    for stream in streams.iter().filter(|stream| stream.format().is_float()) {
        for component in 0..stream.components() {
            flags.iter_mut().enumerate().for_each(|(vertex, flag)| *flag |= !stream.get(vertex, component).is_finite());
        }
    }
    Ok(flags.into_iter().filter(|&flag| flag).count())
}

/// Files each edge under its lower point, so that its uses lie together after one small sort for each point.
fn count_edges(
    triangles: impl Iterator<Item = [u32; 3]> + Clone,
    point_count: usize,
    found: &mut Diagnostics,
) -> Result<()> {
    let edges = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut ends = repeated(0, point_count)?;
    edges.clone().for_each(|[from, to]| ends[from.min(to) as usize] += 1);
    let total = ends.iter_mut().fold(0, |start, end: &mut usize| start + std::mem::replace(end, start));
    // The higher point, and whether the edge runs towards it.
    let mut uses = repeated((0, false), total)?;
    edges.for_each(|[from, to]| {
        let end = &mut ends[from.min(to) as usize];
        uses[*end] = (from.max(to), from < to);
        *end += 1;
    });
    let mut start = 0;
    for end in ends {
        let uses = &mut uses[std::mem::replace(&mut start, end)..end];
        uses.sort_unstable();
        for edge in uses.chunk_by(|one, other| one.0 == other.0) {
            match edge {
                [_] => found.open_edges += 1,
                [one, other] => found.miswound_edges += usize::from(one == other),
                _ => found.non_manifold_edges += 1,
            }
        }
    }
    Ok(())
}
