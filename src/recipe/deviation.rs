//! Measuring how far a simplified surface is from its original.

use std::cell::OnceCell;

use glam::Vec3;

use crate::buffer::Stream;
use crate::buffer::arrays::{collected, repeated, try_collected};
use crate::geometry::alike::{firsts, numbered};
use crate::geometry::{Geometry, POSITION};
use crate::kernel::{Bvh, Mesh};
use crate::units::meters;
use crate::{Context, Result};

/// How many morph targets are measured, beside the shape at rest.
const TARGETS: usize = 4;

/// A geometry at rest, and with each of the morph targets that move a vertex farthest.
pub(super) struct Deviation(Vec<Shape>);

/// Keeps the original's tree from one level to the next.
#[derive(Default)]
struct Shape {
    morphed: Option<Vec<Vec3>>,
    tree: OnceCell<Bvh>,
}

impl Deviation {
    pub fn new(geometry: &Geometry) -> Result<Self> {
        let mut reaches = try_collected((0..geometry.morph_targets().len()).map(|target| {
            let offsets = geometry.target_offsets(target, POSITION)?;
            Ok((offsets.iter().map(|entry| entry.1.length()).fold(0.0, f32::max), target))
        }))?;
        reaches.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut shapes = vec![Shape::default()];
        for &(_, target) in reaches.iter().filter(|entry| entry.0.is_normal()).take(TARGETS) {
            let view = geometry.required(POSITION)?.try_view()?;
            let mut morphed = collected((0..geometry.vertex_count()).map(|vertex| view.stream().vec3(vertex)))?;
            for (vertex, offset) in geometry.target_offsets(target, POSITION)? {
                morphed[vertex as usize] += offset;
            }
            shapes.push(Shape { morphed: Some(morphed), ..Shape::default() });
        }
        Ok(Self(shapes))
    }

    /// The largest distance from a vertex that `index` lost to its triangles, or from the middle of one of those or of
    /// its sides to the geometry's.
    pub fn of(&self, context: &mut Context, geometry: &Geometry, index: &[u32]) -> Result<f32> {
        self.0.iter().try_fold(0.0, |largest, shape| shape.raise(context, geometry, index, largest))
    }
}

impl Shape {
    fn raise(&self, context: &mut Context, geometry: &Geometry, index: &[u32], largest: f32) -> Result<f32> {
        let view = geometry.required(POSITION)?.try_view()?;
        let morphed = self.morphed.as_ref().map(|morphed| Stream::packed::<f32>(bytemuck::cast_slice(morphed), 3));
        let positions = morphed.unwrap_or(Ok(view.stream()))?;
        let (point_of, count) = numbered(context, &[positions])?;
        let first_of = firsts(&point_of, count)?;
        // Among copies at one place, a search for the closest would have to visit every one.
        let distinct = |triangles: &mut dyn Iterator<Item = [u32; 3]>| -> Result<Vec<[u32; 3]>> {
            let mut all =
                collected(triangles.map(|corners| corners.map(|at| first_of[point_of[at as usize] as usize])))?;
            all.iter_mut().for_each(|corners| corners.sort_unstable());
            all.sort_unstable();
            all.dedup();
            Ok(all)
        };
        let mut tree_of =
            |triangles: &[[u32; 3]]| Bvh::new(context, &Mesh::new(positions).with_indices(triangles.as_flattened()));
        let original = match self.tree.get() {
            Some(tree) => tree,
            None => tree_of(&distinct(&mut geometry.triangles())?).map(|tree| self.tree.get_or_init(|| tree))?,
        };
        let kept = distinct(&mut index.as_chunks::<3>().0.iter().copied())?;
        let simplified = tree_of(&kept)?;
        let mut is_lost = repeated(false, count)?;
        geometry.triangles().flatten().for_each(|vertex| is_lost[point_of[vertex as usize] as usize] = true);
        index.iter().for_each(|&vertex| is_lost[point_of[vertex as usize] as usize] = false);
        let lost = first_of.iter().zip(is_lost).filter(|entry| entry.1).map(|entry| positions.vec3(*entry.0 as usize));
        let middles = kept.iter().flat_map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| positions.vec3(vertex as usize));
            [a + ((b - a) + (c - a)) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)]
        });
        farthest(original, middles, farthest(&simplified, lost, largest)?)
    }
}

fn farthest(tree: &Bvh, points: impl Iterator<Item = Vec3>, mut largest: f32) -> Result<f32> {
    // Neighbours come together, so the last point's closest is often near enough to show that this one sets no record.
    let mut last_closest = Vec3::INFINITY;
    for point in points {
        if point.distance(last_closest) > largest
            && let Some(closest) = tree.closest_point(point, meters(f32::MAX))?
        {
            last_closest = closest.point;
            largest = largest.max(point.distance(closest.point));
        }
    }
    Ok(largest)
}
