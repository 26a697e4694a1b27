//! Decals that the viewer's user stamps on a model.

use std::sync::Arc;

use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, POSITION, RaycastHit};
use meshlane::glam::{DMat3, DQuat};
use meshlane::kernel::{DecalOptions, Projector};
use meshlane::math::Side;
use meshlane::scene::{Camera, Material, Mesh, Node, NodeId, PolygonOffset, Scene};
use meshlane::units::degrees;
use meshlane::{Context, Result};

use crate::demo::paint;

/// Of the distance from the eye, so that a decal has one size on the screen whatever the model's unit.
const SIZE: f32 = 0.08;

pub struct Stamps {
    material: Arc<Material>,
    nodes: Vec<NodeId>,
}

/// A mesh's geometry, with its vertices where its morph weights put them.
fn as_worn(mesh: &Mesh) -> Result<Arc<Geometry>> {
    let Some(position) = mesh.geometry.attribute(POSITION).filter(|_| mesh.is_morphed()) else {
        return Ok(mesh.geometry.clone());
    };
    let (base, mut worn) = (position.to_packed(), Geometry::clone(&mesh.geometry));
    let (mut sum, from_base) = (base.clone(), f32::from(!worn.morph_relative()));
    for (target, weight) in worn.take_morph_targets().iter().zip(mesh.morph_weights()) {
        let values = target.attributes.get(POSITION).map(Attribute::to_packed).unwrap_or_default();
        sum.iter_mut().zip(values).zip(&base).for_each(|((sum, to), base)| *sum += (to - base * from_base) * weight);
    }
    worn.set_attribute(POSITION, Attribute::from_packed(&sum, 3)?);
    Ok(worn.into())
}

impl Stamps {
    pub fn new() -> Result<Self> {
        let mut material = Material::default().with_texture(paint::emblem()?).with_side(Side::Both);
        (material.transparent, material.depth_write) = (true, false);
        material.polygon_offset = Some(PolygonOffset::DECAL);
        Ok(Self { material: material.into(), nodes: Vec::new() })
    }

    /// Returns how many triangles the decal has.
    pub fn add(
        &mut self,
        context: &mut Context,
        scene: &mut Scene,
        node: NodeId,
        hit: &RaycastHit,
        camera: &Camera,
    ) -> Result<usize> {
        let (world, mesh) = (scene.world_matrix(node)?, &*scene.mesh_mut(node)?);
        let (instance, side) = (mesh.instance_matrix(hit.instance)?, hit.distance.scaled(SIZE));
        let outward = hit.face_normal.as_dvec3();
        let across = camera.matrix.y_axis.truncate().as_dvec3().cross(outward);
        let across = across.try_normalize().unwrap_or_else(|| outward.any_orthonormal_vector());
        let projector = Projector::new(hit.point.as_dvec3(), side, side, side)
            .orientation(DQuat::from_mat3(&DMat3::from_cols(across, outward.cross(across), outward)))
            .mesh_to_world((world * instance).as_dmat4());
        let options = DecalOptions::default().max_angle(degrees(85.0)).mesh_space(true);
        let decal = as_worn(mesh)?.decal(context, &projector, &options)?;

        let triangles = decal.triangle_count();
        let mut decal = Mesh::new(decal, self.material.clone());
        decal.render_order = self.nodes.len() as i32 + 1;
        self.nodes.push(scene.add_child(node, Node::from(decal).with_matrix(instance))?);
        Ok(triangles)
    }

    pub fn remove_last(&mut self, scene: &mut Scene) -> Result<()> {
        self.nodes.pop().map_or(Ok(()), |node| scene.remove(node).map(drop))
    }
}
