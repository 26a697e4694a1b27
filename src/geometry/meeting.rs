//! Closing the seams that sines and cosines leave.
//!
//! A ring's last vertex is at `sin(2 pi)`, which is not quite the zero of its first. Faces join where their positions are
//! equal, so for them a coordinate that is too small to show beside the mesh's largest is zero.

use super::{Geometry, POSITION};
use crate::Result;
use crate::buffer::{Attribute, Format};
use crate::kernel::Mesh;

impl Geometry {
    /// As [`with_mesh`](Self::with_mesh), for making normals.
    pub(super) fn with_meeting_mesh<R>(&self, work: impl FnOnce(&Mesh<'_>) -> Result<R>) -> Result<R> {
        let bounds = self.bounding_box()?;
        let least = bounds.min.abs().max(bounds.max.abs()).max_element() * 2.0 * f32::EPSILON;
        let is_noise = |value: f32| (value != 0.0) & (value.abs() < least);
        let has_noise = |plane: &[f32]| plane.iter().fold(false, |found, &value| found | is_noise(value));
        let positions = self.required(POSITION)?;
        if !least.is_finite() || positions.planes::<f32, 3>().is_ok_and(|planes| !planes.into_iter().any(has_noise)) {
            return self.with_mesh(work);
        }
        let mut closed = Attribute::zeroed(positions.len(), positions.components(), Format::F32)?;
        closed.copy_from(positions.try_view()?.stream())?;
        if let Ok(planes) = closed.planes_mut::<f32, 3>() {
            planes.into_iter().flatten().filter(|value| is_noise(**value)).for_each(|value| *value = 0.0);
        }
        let view = closed.view();
        self.with_mesh(|mesh| work(&Mesh { position: view.stream(), ..*mesh }))
    }
}
