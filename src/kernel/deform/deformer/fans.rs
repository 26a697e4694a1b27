//! The faces around each vertex of a rest mesh, with the two sides of a sheet told apart.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::Record;
use crate::Result;
use crate::context::Workspace;
use crate::kernel::access::Source;
use crate::kernel::{Mesh, UNUSED};

/// Directions cancel if less than this share of their length is left in their sum.
const CANCELLED: f64 = 0.02;

/// A face, as one of its vertices sees it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Wedge {
    pub from: u32,
    pub to: u32,
    /// Of the texture coordinates; zero if they have no area.
    determinant: f32,
}

impl Wedge {
    /// Its two edges from the vertex.
    pub(super) fn edges(&self, positions: &[Record], vertex: usize) -> [DVec3; 2] {
        [self.from, self.to].map(|end| vector(&positions[end as usize]) - vector(&positions[vertex]))
    }

    fn area_normal(&self, positions: &[Record], vertex: usize) -> DVec3 {
        let [from, to] = self.edges(positions, vertex);
        from.cross(to)
    }
}

fn vector(record: &Record) -> DVec3 {
    Vec3::from_slice(record).as_dvec3()
}

pub(super) struct Fans<'a> {
    /// Where each vertex's wedges start and end.
    spans: &'a mut [[u32; 2]],
    wedges: &'a mut [Wedge],
    /// Each vertex's v; none without texture coordinates.
    pub heights: &'a [f32],
}

impl<'a> Fans<'a> {
    pub(super) fn new(workspace: &mut Workspace<'a>, mesh: &Mesh<'_>, uvs: Option<Source<'_, 2>>) -> Result<Self> {
        let spans = workspace.scratch.take::<[u32; 2]>(mesh.vertex_count())?;
        let wedges = workspace.scratch.take::<Wedge>(mesh.corner_count())?;
        let heights = workspace.scratch.take::<f32>(uvs.map_or(0, |uvs| uvs.len()))?;
        spans.fill([0; 2]);
        (0..mesh.corner_count()).for_each(|corner| spans[mesh.vertex_at(corner)][1] += 1);
        spans.iter_mut().fold(0, |start, span| start + std::mem::replace(span, [start; 2])[1]);
        for triangle in 0..mesh.triangle_count() {
            let [a, b, c] = mesh.triangle(triangle)?;
            // The same arithmetic as in `vertex_tangents`, so that the same triangles are skipped.
            let determinant = uvs.map_or(0.0, |uvs| {
                let [[u0, v0], [u1, v1], [u2, v2]] = [a, b, c].map(|vertex| uvs.item(vertex));
                (heights[a], heights[b], heights[c]) = (v0, v1, v2);
                (u1 - u0) * (v2 - v0) - (u2 - u0) * (v1 - v0)
            });
            let determinant = if determinant.abs() > f32::MIN_POSITIVE { determinant } else { 0.0 };
            for [vertex, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
                wedges[spans[vertex][1] as usize] = Wedge { from: from as u32, to: to as u32, determinant };
                spans[vertex][1] += 1;
            }
        }
        Ok(Self { spans, wedges, heights })
    }

    pub(super) fn of(&self, vertex: usize) -> &[Wedge] {
        &self.wedges[self.spans[vertex][0] as usize..self.spans[vertex][1] as usize]
    }

    pub(super) fn of_mut(&mut self, vertex: usize) -> &mut [Wedge] {
        &mut self.wedges[self.spans[vertex][0] as usize..self.spans[vertex][1] as usize]
    }

    /// The sum of a vertex's faces' normals, weighted by area.
    pub(super) fn area_normal(&self, positions: &[Record], vertex: usize) -> DVec3 {
        self.of(vertex).iter().map(|wedge| wedge.area_normal(positions, vertex)).sum()
    }

    /// Keeps the front and the back of a sheet from cancelling. A vertex that both use keeps the faces of one side, and
    /// a class with vertices on both sides becomes two. `normals` may be empty.
    pub(super) fn part_sheets(
        &mut self,
        mut workspace: Workspace<'_>,
        positions: &[Record],
        normals: &[Record],
        classes: &mut [u32],
    ) -> Result<()> {
        for vertex in 0..classes.len() {
            if self.cancels(positions, vertex) {
                self.keep_one_side(positions, vertex, normals.get(vertex).map_or(DVec3::ZERO, vector));
            }
        }
        let sides = workspace.scratch.take::<Sides>(if normals.is_empty() { 0 } else { classes.len() })?;
        if !sides.is_empty() {
            self.split_classes(positions, classes, sides);
        }
        Ok(())
    }

    /// Faces count by their angles here, so that it does not matter how each side is cut into triangles.
    fn cancels(&self, positions: &[Record], vertex: usize) -> bool {
        let faces = self.of(vertex).iter().map(|wedge| wedge.area_normal(positions, vertex));
        let first = faces.clone().find(|&normal| normal != DVec3::ZERO).unwrap_or_default();
        if !faces.clone().any(|normal| normal.dot(first) < 0.0) {
            return false;
        }
        let mut sum = DVec3::ZERO;
        let mut total = 0.0;
        for [from, to] in self.of(vertex).iter().map(|wedge| wedge.edges(positions, vertex)) {
            let normal = from.cross(to);
            let angle = libm::atan2(normal.length(), from.dot(to));
            sum += normal.normalize_or_zero() * angle;
            total += angle;
        }
        sum.length() < CANCELLED * total
    }

    /// The side that the `given` normal is on, or else that of the first face.
    fn keep_one_side(&mut self, positions: &[Record], vertex: usize, given: DVec3) {
        let wedges = self.of_mut(vertex);
        let faces = wedges.iter().map(|wedge| wedge.area_normal(positions, vertex));
        let first = faces.filter_map(DVec3::try_normalize).next().unwrap_or_default();
        let front = if given.dot(first).abs() > 0.1 { given } else { first };
        let mut kept = 0;
        for at in 0..wedges.len() {
            if wedges[at].area_normal(positions, vertex).dot(front) > 0.0 {
                wedges.swap(kept, at);
                kept += 1;
            }
        }
        self.spans[vertex][1] = self.spans[vertex][0] + kept as u32;
    }

    fn split_classes(&self, positions: &[Record], classes: &mut [u32], sides: &mut [Sides]) {
        let facing = |vertex| self.area_normal(positions, vertex).normalize_or_zero().as_vec3();
        sides.fill(Sides { sum: Vec3::ZERO, count: 0.0, back: UNUSED });
        for (vertex, &class) in classes.iter().enumerate().filter(|&(vertex, &class)| class as usize != vertex) {
            let sides = &mut sides[class as usize];
            for member in [vertex, class as usize].into_iter().take(if sides.count == 0.0 { 2 } else { 1 }) {
                let facing = facing(member);
                sides.sum += facing;
                sides.count += facing.length_squared();
            }
        }
        for (vertex, class) in classes.iter_mut().enumerate() {
            let sides = &mut sides[*class as usize];
            // Unequal cuts of the two sides leave more of a class's sum than of one vertex's.
            let cancels = f64::from(sides.sum.length()) < 5.0 * CANCELLED * f64::from(sides.count);
            if cancels && facing(vertex).dot(facing(*class as usize)) < 0.0 {
                sides.back = sides.back.min(vertex as u32);
                *class = sides.back;
            }
        }
    }
}

/// Which ways the vertices of a class face.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sides {
    sum: Vec3,
    /// Of those that have faces.
    count: f32,
    /// The first that faces away from the class's first.
    back: u32,
}

/// What a face adds to the weights of its two neighbours in a vertex's tangent.
pub(super) fn shares(heights: &[f32], vertex: usize, wedge: &Wedge) -> [f64; 2] {
    if wedge.determinant == 0.0 {
        return [0.0; 2];
    }
    let [own, from, to] = [vertex, wedge.from as usize, wedge.to as usize].map(|vertex| f64::from(heights[vertex]));
    let inverse = 1.0 / f64::from(wedge.determinant);
    [(to - own) * inverse, (own - from) * inverse]
}

/// Only a tangent's direction counts, so its weights are scaled to keep them in f32's range.
pub(super) fn weight_scale(heights: &[f32], vertex: usize, wedges: &[Wedge]) -> f64 {
    let all = wedges.iter().flat_map(|wedge| shares(heights, vertex, wedge));
    1.0 / all.fold(f64::MIN_POSITIVE, |greatest, share| if share.abs() > greatest { share.abs() } else { greatest })
}
