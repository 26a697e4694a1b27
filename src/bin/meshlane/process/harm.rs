//! Counting what a step did that its user may not have meant.

use meshlane::buffer::{Attribute, Format};
use meshlane::geometry::{Geometry, NORMAL, POSITION};
use meshlane::glam::DVec3;
use meshlane::kernel::{self, WeldOptions};
use meshlane::{Context, Result};

/// Normals that are nearer than one degree show no seam.
const SAME_DIRECTION: f32 = 0.99985;

/// The triangles that had an area, and have none after a weld.
pub fn collapsed_triangles(before: &Geometry, after: &Geometry) -> usize {
    let [Some(old), Some(new)] = [before, after].map(|geometry| geometry.attribute(POSITION).map(Attribute::view))
    else {
        return 0;
    };
    let (old, new) = (old.stream(), new.stream());
    let has_collapsed = |&(was, is): &([u32; 3], [u32; 3])| {
        let [a, b, c] = is.map(|vertex| new.vec3(vertex as usize));
        (a == b || b == c || c == a) && {
            let [a, b, c] = was.map(|vertex| old.vec3(vertex as usize).as_dvec3());
            (b - a).cross(c - a) != DVec3::ZERO
        }
    };
    before.triangles().zip(after.triangles()).filter(has_collapsed).count()
}

/// The vertices whose normal differs from that of an earlier one at the same position.
pub fn seam_vertices(geometry: &Geometry, context: &mut Context) -> Result<usize> {
    let [Some(positions), Some(normals)] = [POSITION, NORMAL].map(|name| geometry.attribute(name).map(Attribute::view))
    else {
        return Ok(0);
    };
    // An attribute is an array whose allocation can fail.
    let mut arrays = Attribute::zeroed(geometry.vertex_count(), 2, Format::U32)?;
    let [points, firsts] = arrays.planes_mut::<u32, 2>()?;
    kernel::weld(context, &[positions.stream()], &WeldOptions::default(), points)?;
    let (normals, mut seen, mut count) = (normals.stream(), 0, 0);
    for (vertex, &point) in points.iter().enumerate() {
        if point == seen {
            (firsts[point as usize], seen) = (vertex as u32, seen + 1);
        } else {
            let [one, other] = [vertex, firsts[point as usize] as usize].map(|vertex| normals.vec3(vertex));
            count += usize::from(one.dot(other) < SAME_DIRECTION * one.length() * other.length());
        }
    }
    Ok(count)
}
