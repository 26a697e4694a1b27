//! The box around a scene, and a camera that shows it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::extent::{Extent, PoseBoxes, check_instancing};
use super::{Camera, Mesh, Scene};
use crate::error::ensure;
use crate::math::BoundingBox;
use crate::units::{Angle, meters};
use crate::{Context, Result};

fn local_bounds(context: &Context, boxes: &mut PoseBoxes, mesh: &Mesh) -> Result<BoundingBox> {
    check_instancing(&mesh.geometry)?;
    mesh.geometry.validate()?;
    Ok(Extent::of_instances(&mesh.geometry, &boxes.around(context, mesh)?)?.bounds)
}

impl Scene {
    /// A world-space box around the visible meshes, with their instances and poses. Where a mesh is turned or posed, it
    /// may be larger than the least such box.
    pub fn bounds(&self, context: &Context) -> Result<BoundingBox> {
        let mut all = BoundingBox::EMPTY;
        let mut known = HashMap::<_, (PoseBoxes, Option<BoundingBox>)>::new();
        for (placed, mesh) in self.meshes().filter(|(placed, _)| placed.visible) {
            let (boxes, at_rest) = known.entry(Arc::as_ptr(&mesh.geometry)).or_default();
            let local = at_rest.filter(|_| !mesh.is_posed()).map_or_else(|| local_bounds(context, boxes, mesh), Ok);
            let local = local.map_err(|error| self.blame(placed.id, error))?;
            if !mesh.is_posed() {
                *at_rest = Some(local);
            }
            all = all.union(&local.transformed(&placed.world));
        }
        Ok(all)
    }
}

impl Camera {
    /// A perspective camera that looks along `direction` at the middle of a box, from as near as shows all of it in a
    /// picture whose width over height is `aspect`.
    pub fn framing(bounds: &BoundingBox, direction: Vec3, field_of_view: Angle, aspect: f32) -> Result<Self> {
        let center = bounds.center();
        let half = bounds.size() * 0.5;
        let radius = half.as_dvec3().length() as f32;
        ensure!(radius.is_finite() && center.is_finite(), Argument, "the bounds are not finite: {bounds:?}");
        // A single point has no size to go by.
        let radius = if radius > 0.0 { radius } else { center.abs().max_element().max(1.0) };
        let axes = super::camera::looking_at(Vec3::ZERO, direction);
        let slope = libm::tanf(field_of_view.value() / 2.0) * 0.94;
        let needed = (0..8).map(|bits| {
            let corner = Vec3::select([bits & 1 != 0, bits & 2 != 0, bits & 4 != 0].into(), half, -half);
            let seen = axes.transpose().transform_vector3(corner);
            seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / slope
        });
        let distance = needed.fold(radius * 1.05, f32::max);
        let camera = Self::perspective(field_of_view, meters(radius * 0.01), meters(f32::INFINITY));
        Ok(Self { matrix: Mat4 { w_axis: (center + axes.z_axis.truncate() * distance).extend(1.0), ..axes }, ..camera })
    }
}
