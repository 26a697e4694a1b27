//! Decals that the viewer's user stamps on a model.

use meshlane::geometry::RaycastHit;
use meshlane::glam::{DMat3, DQuat};
use meshlane::kernel::{DecalOptions, Projector};
use meshlane::math::Side;
use meshlane::scene::{Camera, DecalRing, Material, NodeId, Scene, SceneWorld};
use meshlane::units::degrees;
use meshlane::{Context, Result};

use crate::demo::paint;

/// Of the distance from the eye, so that a decal has one size on the screen whatever the model's unit.
const SIZE: f32 = 0.08;
const TRIANGLES: usize = 1 << 17;

pub struct Decals {
    ring: NodeId,
    world: SceneWorld,
}

impl Decals {
    pub fn new(context: &Context, scene: &mut Scene) -> Result<Self> {
        let material = Material::default().with_texture(paint::emblem()?).with_side(Side::Both);
        Ok(Self { ring: scene.add(DecalRing::new(material, TRIANGLES)?), world: SceneWorld::new(context)? })
    }

    /// Returns how many triangles the decal has.
    pub fn add(
        &mut self,
        context: &mut Context,
        scene: &mut Scene,
        hit: &RaycastHit,
        camera: &Camera,
    ) -> Result<usize> {
        let side = hit.distance.scaled(SIZE);
        let outward = hit.face_normal.as_dvec3();
        let across = camera.matrix.y_axis.truncate().as_dvec3().cross(outward);
        let across = across.try_normalize().unwrap_or_else(|| outward.any_orthonormal_vector());
        let projector = Projector::new(hit.point.as_dvec3(), side, side, side)
            .orientation(DQuat::from_mat3(&DMat3::from_cols(across, outward.cross(across), outward)));
        self.world.stamp(context, scene, self.ring, &[projector], &DecalOptions::default().max_angle(degrees(85.0)))
    }

    pub fn remove_last(&self, scene: &mut Scene) -> Result<()> {
        scene.decals_mut(self.ring).map(DecalRing::pop).map(drop)
    }
}
