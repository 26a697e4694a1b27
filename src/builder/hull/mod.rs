//! The convex hull of some points, and questions about it.

mod plane;
mod quickhull;
mod seed;

use glam::Vec3;

use super::check;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format, Stream};
use crate::error::{ensure, error};
use crate::geometry::{Geometry, NORMAL, POSITION};
use crate::math::Ray;
use crate::units::{Length, meters};
use plane::{Plane, Point};

/// The smallest convex solid that holds some points, as triangles.
///
/// Which side of a face a point lies on is decided exactly, so the solid is always closed and holds every point.
/// Coplanar faces are not merged. Faces come in the order of three.js's `ConvexHull`.
#[derive(Clone, Debug)]
pub struct ConvexHull {
    faces: Vec<Plane>,
    tolerance: f64,
}

impl ConvexHull {
    /// The hull of at least four finite points that are not all on one plane.
    pub fn new(points: &[Vec3]) -> Result<Self> {
        Self::from_stream(Stream::packed(bytemuck::cast_slice::<_, f32>(points), 3)?)
    }

    /// The hull of a stream of three components, such as a geometry's positions.
    pub fn from_stream(points: Stream<'_>) -> Result<Self> {
        let count = points.len();
        let components = points.components();
        ensure!(components == 3, Mismatch, "the points have {components} components; they need 3");
        ensure!(count >= 4, Degenerate, "a hull needs at least 4 points, but there are {count}");
        ensure!(count <= check::MAX_VERTICES, Limit, "there are {count} points; the limit is {}", check::MAX_VERTICES);
        let points = collected((0..count).map(|at| Point { position: points.vec3(at), number: at as u32 }))?;
        let seed = seed::tetrahedron(&points)?;
        Ok(Self { faces: quickhull::grow(points, &seed, None)?, tolerance: seed.tolerance() })
    }

    /// A hull of at most `max_vertices` of this one's, as physics engines need: at least 4. It lies inside this one, and
    /// each vertex was the farthest outside when it was taken.
    pub fn reduced(&self, max_vertices: usize) -> Result<Self> {
        ensure!(max_vertices >= 4, Argument, "max_vertices is {max_vertices}; a hull needs at least 4");
        let mut points = collected(self.faces.iter().flat_map(|face| face.corners))?;
        points.sort_unstable_by_key(|point| point.number);
        points.dedup_by_key(|point| point.number);
        let limit = Some(max_vertices).filter(|&most| most < points.len());
        let seed = seed::tetrahedron(&points)?;
        Ok(Self { faces: quickhull::grow(points, &seed, limit)?, tolerance: self.tolerance })
    }

    /// The number of triangles.
    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    /// For each face, which of the input points are at its corners, counter-clockwise from outside.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = [u32; 3]> + Clone {
        self.faces.iter().map(|face| face.corners.map(|corner| corner.number))
    }

    /// Which of the input points is at a corner, 0 to 2, of a face.
    pub fn face_vertex(&self, face: usize, corner: usize) -> Result<u32> {
        let point = self.face(face)?.corners.get(corner);
        Ok(point.ok_or_else(|| error!(IndexRange, "corner {corner} was asked for, but a triangle has 3"))?.number)
    }

    /// A face's outward unit normal.
    pub fn face_normal(&self, face: usize) -> Result<Vec3> {
        Ok(self.face(face)?.normal.as_vec3())
    }

    fn face(&self, face: usize) -> Result<&Plane> {
        let count = self.faces.len();
        self.faces.get(face).ok_or_else(|| error!(IndexRange, "face {face} was asked for, but the hull has {count}"))
    }

    /// How far outside a face a point can be and still count as contained: 3 f64 epsilons of the points' extent.
    pub fn tolerance(&self) -> Length {
        meters(self.tolerance as f32)
    }

    /// Whether a point is inside or on the surface.
    pub fn contains_point(&self, point: Vec3) -> bool {
        let outside = |face: &Plane| face.distance(point) > self.tolerance && face.sees_exactly(point);
        point.is_finite() && !self.faces.iter().any(outside)
    }

    /// Where a ray first meets the surface: where it enters, or where it leaves if it starts inside.
    pub fn intersect_ray(&self, ray: Ray) -> Option<Vec3> {
        let direction = ray.direction.as_dvec3().try_normalize().filter(|_| ray.origin.is_finite())?;
        let mut enters = f64::NEG_INFINITY;
        let mut leaves = f64::INFINITY;
        for face in &self.faces {
            let height = face.distance(ray.origin);
            let climb = face.normal.dot(direction);
            if climb > 0.0 {
                leaves = leaves.min(-height / climb);
            } else if climb < 0.0 {
                enters = enters.max(-height / climb);
            } else if height > self.tolerance {
                return None;
            }
        }
        let meets = enters <= leaves + self.tolerance && leaves >= -self.tolerance;
        let distance = if enters >= -self.tolerance { enters } else { leaves };
        meets.then(|| (ray.origin.as_dvec3() + direction * distance).as_vec3())
    }

    /// The faces as `position` and flat `normal` attributes, with no index: three.js's `ConvexGeometry`.
    pub fn to_geometry(&self) -> Result<Geometry> {
        let vertex_count = check::vertex_count(self.faces.len() as f64 * 3.0)?;
        let per_corner = |corners_of: fn(&Plane) -> [Vec3; 3]| -> Result<Attribute> {
            let mut attribute = Attribute::zeroed(vertex_count, 3, Format::F32)?;
            let [x, y, z] = attribute.planes_mut::<f32, 3>()?;
            for (at, value) in self.faces.iter().flat_map(corners_of).enumerate() {
                (x[at], y[at], z[at]) = value.into();
            }
            Ok(attribute)
        };
        let mut geometry = Geometry::new();
        geometry.set_attribute(POSITION, per_corner(|face| face.corners.map(|corner| corner.position))?);
        geometry.set_attribute(NORMAL, per_corner(|face| [face.normal.as_vec3(); 3])?);
        Ok(geometry)
    }
}
