//! Closing the seams that sines and cosines leave.
//!
//! A ring's last vertex is at `sin(2 pi)`, which is not quite the zero of its first. Faces join where their positions are
//! equal, so for them a coordinate that is too small to show beside the vertex's largest is zero. So is one that
//! a double could not show beside the mesh's largest.

use glam::Vec3;

use super::{Geometry, POSITION};
use crate::Result;
use crate::buffer::{Attribute, Format};
use crate::kernel::Mesh;

impl Geometry {
    /// As [`with_mesh`](Self::with_mesh), for making normals.
    pub(super) fn with_meeting_mesh<R>(&self, work: impl FnOnce(&Mesh<'_>) -> Result<R>) -> Result<R> {
        let bounds = self.bounding_box()?;
        let least = bounds.min.abs().max(bounds.max.abs()).max_element() * 4.0 * f64::EPSILON as f32;
        let noise_of = |point: Vec3| {
            let larger = |one: f32, other: f32| if one > other { one } else { other };
            let sizes = point.abs();
            let limit = larger(larger(larger(sizes.x, sizes.y), sizes.z) * 2.0 * f32::EPSILON, least);
            sizes.to_array().map(|size| (size != 0.0) & (size < limit))
        };
        let has_noise = |[x, y, z]: [&[f32]; 3]| {
            let noise = x.iter().zip(y).zip(z).map(|((&x, &y), &z)| noise_of(Vec3::new(x, y, z)));
            noise.fold(false, |found, [x, y, z]| found | x | y | z)
        };
        let positions = self.required(POSITION)?;
        if !least.is_finite() || positions.planes::<f32, 3>().is_ok_and(|planes| !has_noise(planes)) {
            return self.with_mesh(work);
        }
        let mut closed = Attribute::zeroed(positions.len(), positions.components(), Format::F32)?;
        closed.copy_from(positions.try_view()?.stream())?;
        if let Ok([x, y, z]) = closed.planes_mut::<f32, 3>() {
            for ((x, y), z) in x.iter_mut().zip(y).zip(z) {
                let point = Vec3::new(*x, *y, *z);
                [*x, *y, *z] = Vec3::select(noise_of(point).into(), Vec3::ZERO, point).into();
            }
        }
        let view = closed.view();
        self.with_mesh(|mesh| work(&Mesh { position: view.stream(), ..*mesh }))
    }
}
