//! Decals that the viewer's user stamps on a model.

use std::sync::Arc;

use meshlane::buffer::{Attribute, Format};
use meshlane::geometry::{BARYCENTRIC, NORMAL, POSITION, RaycastHit, SOURCE_TRIANGLE};
use meshlane::glam::{DMat3, DQuat};
use meshlane::kernel::{DecalOptions, Projector, SurfacePoints};
use meshlane::math::Side;
use meshlane::scene::{Camera, Material, Mesh, Node, NodeId, PolygonOffset, Scene};
use meshlane::units::degrees;
use meshlane::{Context, Result};

use crate::demo::paint;
use crate::stage;

/// Of the distance from the eye, so that a decal has one size on the screen whatever the model's unit.
const SIZE: f32 = 0.08;

pub struct Stamps {
    material: Arc<Material>,
    nodes: Vec<NodeId>,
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
        let options = DecalOptions::default().max_angle(degrees(85.0)).mesh_space(true).detailed(true);
        let decal = stage::morphed(mesh)?.decal(context, &projector, &options)?;

        let triangles = decal.triangle_count();
        let mut decal = Mesh::new(decal, self.material.clone());
        decal.render_order = self.nodes.len() as i32 + 1;
        self.nodes.push(scene.add_child(node, Node::from(decal).with_matrix(instance))?);
        Ok(triangles)
    }

    /// Moves each decal to where its mesh's surface is now.
    pub fn follow(&self, scene: &mut Scene) -> Result<()> {
        for &node in &self.nodes {
            let Some(parent) = scene.parent(node) else { continue };
            let (surface, decal) = (stage::morphed(scene.mesh_mut(parent)?)?, scene.mesh_mut(node)?.geometry_mut());
            for name in [POSITION, NORMAL] {
                let Some(posed) = surface.attribute(name).filter(|_| decal.vertex_count() > 0) else { continue };
                let mut carried = Attribute::zeroed(decal.vertex_count(), posed.components(), Format::F32)?;
                let [triangle, weights] = [SOURCE_TRIANGLE, BARYCENTRIC]
                    .map(|name| decal.attribute(name).expect("a detailed decal has it").view());
                let points = SurfacePoints::new(triangle.stream(), weights.stream());
                surface.with_mesh(|mesh| carried.edit(|output| points.carry(mesh, posed.view().stream(), output)))?;
                drop((triangle, weights));
                decal.set_attribute(name, carried);
            }
        }
        Ok(())
    }

    pub fn remove_last(&mut self, scene: &mut Scene) -> Result<()> {
        self.nodes.pop().map_or(Ok(()), |node| scene.remove(node).map(drop))
    }
}
