//! Rays, and where they meet triangles.

use glam::{Mat4, Vec3};

/// Which faces of a triangle count. The front winds counter-clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// The front alone.
    #[default]
    Front,
    /// The back alone.
    Back,
    /// Both.
    Both,
}

/// A half-line. Distances along it count in lengths of `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes.
    pub direction: Vec3,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriangleHit {
    /// How far along the ray.
    pub distance: f32,
    /// The weights of the three corners at the point.
    pub barycentric: Vec3,
}

impl Ray {
    /// A ray from `origin`. With a unit `direction`, distances are metres.
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction }
    }

    /// The point `distance` along the ray.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The ray after an affine transform. The direction is scaled too, so a distance names the same point.
    pub fn transformed(&self, matrix: &Mat4) -> Self {
        Self::new(matrix.transform_point3(self.origin), matrix.transform_vector3(self.direction))
    }

    /// Where the ray meets a triangle, edges included. Computed in f64.
    pub fn intersect_triangle(&self, corners: [Vec3; 3], side: Side) -> Option<TriangleHit> {
        let direction = self.direction.as_dvec3();
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - self.origin.as_dvec3());
        // Two triangles get exactly opposite volumes for an edge that they share, so no ray slips between them.
        let volumes = glam::dvec3(b.cross(c).dot(direction), c.cross(a).dot(direction), a.cross(b).dot(direction));
        let total = volumes.element_sum();
        let front = total < 0.0 && volumes.max_element() <= 0.0 && side != Side::Back;
        let back = total > 0.0 && volumes.min_element() >= 0.0 && side != Side::Front;
        if !front && !back {
            return None;
        }
        let weights = volumes / total;
        let distance = (a * weights.x + b * weights.y + c * weights.z).dot(direction) / direction.length_squared();
        (distance >= 0.0).then(|| TriangleHit { distance: distance as f32, barycentric: weights.as_vec3() })
    }
}
