//! What a decal must cover, in f64.
//!
//! Rivals triangulate differently, but all keep the mesh's order. So each of a rival's triangles must lie in the mesh's
//! triangle whose turn it is, with the normal and uv of that place, and together they must cover its part of the box.

use meshlane::ffi::meshlane_projector;
use meshlane::glam::{DMat3, DQuat, DVec3, Vec2, Vec3};

use crate::meshes::TestMesh;

pub struct Oracle {
    sources: Vec<Source>,
    centre: DVec3,
    to_box: DMat3,
    /// How far f32 can move a position, in metres and in the box's sides.
    rounding: f64,
    box_rounding: f64,
}

/// One of the mesh's triangles that is near the box.
struct Source {
    positions: [DVec3; 3],
    normals: [DVec3; 3],
    /// The area that is inside, times the normal.
    inside: DVec3,
}

fn three(vertex: &[f32; 8], first: usize) -> DVec3 {
    Vec3::from_slice(&vertex[first..]).as_dvec3()
}

fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

fn area_vector(polygon: &[DVec3]) -> DVec3 {
    edges(polygon).map(|(from, to)| (from - polygon[0]).cross(to - polygon[0])).sum::<DVec3>() / 2.0
}

impl Oracle {
    pub fn new(mesh: &TestMesh, projector: &meshlane_projector) -> Self {
        let centre = DVec3::from(projector.position);
        let size = DVec3::from(projector.size);
        let to_box =
            DMat3::from_diagonal(size.recip()) * DMat3::from_quat(DQuat::from_array(projector.orientation).inverse());
        let rounding = 5e-7 * (centre.length() + 4.0 * size.length());
        let mut oracle =
            Self { sources: Vec::new(), centre, to_box, rounding, box_rounding: rounding / size.min_element() };
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [positions, normals] =
                [0, 3].map(|first| triangle.map(|vertex| three(&mesh.vertices[vertex as usize], first)));
            let [a, b, c] = positions.map(|position| oracle.in_box(position));
            if a.min(b).min(c).max(-a.max(b).max(c)).max_element() <= 0.5 + oracle.box_rounding {
                oracle.sources.push(Source {
                    positions,
                    normals,
                    inside: area_vector(&oracle.clipped(positions.to_vec())),
                });
            }
        }
        oracle
    }

    fn in_box(&self, position: DVec3) -> DVec3 {
        self.to_box * (position - self.centre)
    }

    fn clipped(&self, mut polygon: Vec<DVec3>) -> Vec<DVec3> {
        for outward in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            for (from, to) in edges(&std::mem::take(&mut polygon)) {
                let [start, end] = [from, to].map(|point| self.in_box(point).dot(outward) - 0.5);
                polygon.extend((start <= 0.0).then_some(from));
                polygon.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
            }
        }
        polygon
    }

    /// Panics unless loose triangles of position, normal and uv are this decal.
    pub fn check(&self, vertices: &[[f32; 8]]) {
        assert!(vertices.len().is_multiple_of(3));
        let mut pieces = vertices.as_chunks::<3>().0.iter().peekable();
        for (number, source) in self.sources.iter().enumerate() {
            let slack = self.rounding * edges(&source.positions).map(|(from, to)| from.distance(to)).sum::<f64>();
            let area_of = |piece: &[[f32; 8]; 3]| area_vector(&piece.map(|vertex| three(&vertex, 0)));
            let mut left = source.inside;
            // A scan may have the same triangle twice.
            while let Some(piece) = pieces.next_if(|piece| {
                piece.iter().all(|vertex| self.has(source, vertex))
                    && (left - area_of(piece)).dot(source.inside.normalize_or_zero()) >= -slack
            }) {
                left -= area_of(piece);
            }
            assert!(left.length() <= slack, "triangle {number} near the box is off by an area of {}", left.length());
        }
        assert_eq!(pieces.next(), None, "a triangle is no part of the decal");
    }

    /// Whether a vertex lies in the box and in a triangle, with the normal and uv of that place.
    fn has(&self, source: &Source, vertex: &[f32; 8]) -> bool {
        let position = three(vertex, 0);
        let in_box = self.in_box(position);
        let has_uv =
            (in_box.truncate() + 0.5).distance(Vec2::from_slice(&vertex[6..]).as_dvec2()) <= 2.0 * self.box_rounding;
        let [a, b, c] = source.positions;
        let normal = (b - a).cross(c - a);
        let longest = edges(&source.positions).map(|(from, to)| from.distance(to)).fold(0.0, f64::max);
        // In a sliver, a rounded position says little of the corners' weights; in one of no area, nothing.
        let doubt = 2.0 * self.rounding * longest / normal.length();
        let weights = [(b, c), (c, a), (a, b)]
            .map(|(from, to)| (from - position).cross(to - position).dot(normal) / normal.length_squared());
        let blend: DVec3 = (0..3).map(|side| source.normals[side] * weights[side]).sum();
        let lies_in_it = (position - a).dot(normal.normalize()).abs() <= self.rounding * (1.0 + doubt)
            && weights.iter().all(|&weight| weight >= -doubt)
            && blend.distance(three(vertex, 3)) <= 1e-5 + 4.0 * doubt;
        let lies_along_it =
            normal == DVec3::ZERO && position.distance(a) <= longest + self.rounding && three(vertex, 3).is_finite();
        has_uv && in_box.abs().max_element() <= 0.5 + self.box_rounding && (lies_in_it || lies_along_it)
    }
}

#[cfg(test)]
mod tests {
    use meshlane::Tier;

    use super::super::{both_sides, output_to, projector_over};
    use super::*;
    use crate::buffer::{Buffer, Layout};
    use crate::check::rejects;
    use meshlane_race::host::{Host, call};

    #[test]
    fn a_spoiled_decal_is_rejected() {
        let mesh = TestMesh::ring(1000);
        let projector = projector_over(&mesh, 40);
        let vertices = Buffer::new(Layout::Interleaved, &mesh.vertices);
        let result = Buffer::poisoned(Layout::Interleaved, 3000);
        let mut output = output_to(&result);
        let host = Host::on_tier(Tier::detect(), 1);
        call!(
            host,
            meshlane_decal_batch(
                &vertices.mesh(&mesh),
                &projector,
                1,
                &both_sides(),
                &mut output,
                std::ptr::null_mut()
            )
        );
        let good = result.take::<8>(0)[..output.vertex_count].to_vec();
        let oracle = Oracle::new(&mesh, &projector);
        oracle.check(&good);

        let spoilers: [fn(&mut Vec<[f32; 8]>); 7] = [
            |decal| decal[31][0] += 1e-3,
            |decal| decal[31][4] += 1e-2,
            |decal| decal[31][7] += 1e-3,
            |decal| decal.swap(31, 32),
            |decal| _ = decal.drain(30..33),
            |decal| _ = decal.splice(30..30, decal[30..33].to_vec()),
            Vec::clear,
        ];
        for (number, spoil) in spoilers.into_iter().enumerate() {
            let mut spoiled = good.clone();
            spoil(&mut spoiled);
            assert!(rejects(|| oracle.check(&spoiled)), "{number}");
        }
        assert!(rejects(|| oracle.check(&result.items(0)[..good.len()])));
    }
}
