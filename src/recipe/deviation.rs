//! Measuring how far a simplified surface is from its original.

use std::cell::OnceCell;

use glam::Vec3;

use crate::buffer::arrays::repeated;
use crate::geometry::{Geometry, POSITION};
use crate::kernel::{Bvh, Mesh};
use crate::units::meters;
use crate::{Context, Result};

/// Keeps the original's tree from one level to the next.
#[derive(Default)]
pub(super) struct Deviation(OnceCell<Bvh>);

impl Deviation {
    /// The largest distance from a vertex that `index` lost to its triangles, or from the middle of one of those or of
    /// its sides to the geometry's.
    pub fn of(&self, context: &mut Context, geometry: &Geometry, index: &[u32]) -> Result<f32> {
        let original = match self.0.get() {
            Some(tree) => tree,
            None => geometry.with_mesh(|mesh| Bvh::new(context, mesh)).map(|tree| self.0.get_or_init(|| tree))?,
        };
        let view = geometry.required(POSITION)?.try_view()?;
        let positions = view.stream();
        let simplified = Bvh::new(context, &Mesh::new(positions).with_indices(index))?;
        let mut is_lost = repeated(false, positions.len())?;
        geometry.triangles().flatten().for_each(|vertex| is_lost[vertex as usize] = true);
        index.iter().for_each(|&vertex| is_lost[vertex as usize] = false);
        let lost = (0..positions.len()).filter(|&vertex| is_lost[vertex]).map(|vertex| positions.vec3(vertex));
        let middles = index.as_chunks::<3>().0.iter().flat_map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| positions.vec3(vertex as usize));
            [a + ((b - a) + (c - a)) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)]
        });
        farthest(original, middles, farthest(&simplified, lost, 0.0)?)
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
