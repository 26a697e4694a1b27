//! What a ray asks for, and what it finds.

use glam::Vec3;

use crate::Result;
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::math::{Ray, Side};

/// Which hits count. By default, the nearest face of either side at any distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayOptions {
    pub(in crate::kernel) side: Side,
    pub(in crate::kernel) layers: u32,
    pub(in crate::kernel) min_distance: f32,
    pub(in crate::kernel) max_distance: f32,
    pub(in crate::kernel) any_hit: bool,
}

impl Default for RayOptions {
    fn default() -> Self {
        Self { side: Side::Both, layers: 0, min_distance: 0.0, max_distance: f32::INFINITY, any_hit: false }
    }
}

impl RayOptions {
    /// The faces that count.
    pub fn side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// Meets only the instances of a world that share a bit with it; 0 is every layer. A tree alone is on the first.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Ignores nearer hits, so that a ray can leave a surface. It counts in lengths of the ray's direction.
    pub fn min_distance(self, min_distance: f32) -> Self {
        Self { min_distance, ..self }
    }

    /// Ignores further hits. It counts in lengths of the ray's direction.
    pub fn max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }

    /// Takes the first triangle that is found and not the nearest, as for a shadow or a line of sight.
    pub fn any_hit(self, any_hit: bool) -> Self {
        Self { any_hit, ..self }
    }

    /// Whether an instance on these layers can be met.
    #[inline(always)]
    pub(in crate::kernel) fn meets(&self, layers: u32) -> bool {
        self.layers == 0 || self.layers & layers != 0
    }

    pub(in crate::kernel) fn check(&self) -> Result<()> {
        let Self { min_distance, max_distance, .. } = *self;
        ensure!(min_distance >= 0.0, Argument, "min_distance is {min_distance}; it must not be negative");
        ensure!(max_distance >= 0.0, Argument, "max_distance is {max_distance}; it must not be negative");
        Ok(())
    }
}

#[inline(always)]
pub(super) fn is_valid(ray: &Ray) -> bool {
    ray.origin.is_finite() & ray.direction.is_finite() & (ray.direction != Vec3::ZERO)
}

/// Where a ray meets a triangle of a tree.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Hit {
    pub triangle: u32,
    pub distance: f32,
    pub barycentric: Vec3,
    /// Whether the ray sees the corners wind counter-clockwise.
    pub front: bool,
    pub corners: [Vec3; 3],
}

impl Hit {
    pub const NONE: Self =
        Self { triangle: UNUSED, distance: 0.0, barycentric: Vec3::ZERO, front: false, corners: [Vec3::ZERO; 3] };

    /// It is taken from the corners, so it is on the surface however far the ray has come.
    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        (a + (b - a) * f64::from(self.barycentric.y) + (c - a) * f64::from(self.barycentric.z)).as_vec3()
    }

    /// The face's unit normal, toward the ray's origin.
    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a);
        // glam's own square root is an SSE instruction, which stalls among AVX ones.
        let scale = if self.front { 1.0 } else { -1.0 } / (normal.length_squared() + f64::MIN_POSITIVE).sqrt();
        // Adding zero leaves no negative zero.
        (normal * scale).as_vec3() + 0.0
    }
}
