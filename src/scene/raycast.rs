//! What a ray meets in a scene.

use glam::Mat4;

use super::extent::check_instancing;
use super::{Materials, Mesh, NodeId, Scene};
use crate::error::ensure;
use crate::geometry::{Instances, RaycastHit, RaycastTarget, Raycaster};
use crate::{Context, Result};

impl Mesh {
    /// The nearest hit on the mesh as it is drawn, with its pose, its instances and its materials' sides.
    pub fn raycast(&self, context: &mut Context, caster: &Raycaster, world: Mat4) -> Result<Option<RaycastHit>> {
        check_instancing(&self.geometry)?;
        let skinned = (!self.joint_matrices().is_empty()).then(|| self.posed(context)).transpose()?;
        let target = match &skinned {
            Some(posed) => RaycastTarget::new(posed).matrix(world),
            None => RaycastTarget::new(&self.geometry).matrix(world).morph_weights(self.morph_weights()),
        };
        let sides: Vec<_> = self.materials.as_slice().iter().map(|material| material.side).collect();
        match self.materials {
            Materials::Single(_) => caster.first_hit(context, &target.side(sides[0])),
            Materials::List(_) => caster.first_hit(context, &target.material_sides(&sides)),
        }
    }

    /// From the geometry's space to the node's for one instance: its matrix, then its offset.
    pub fn instance_matrix(&self, instance: usize) -> Result<Mat4> {
        let instances = Instances::of(&self.geometry)?;
        let count = instances.count;
        ensure!(instance < count, IndexRange, "instance {instance} was asked for, but {count} are drawn");
        Ok(glam::DMat4::from(instances.transform(instance)).as_mat4())
    }
}

impl Scene {
    /// The nearest hit on any visible mesh, and that mesh's node. It needs no GPU, and tests every triangle: for
    /// many rays, use a [`SceneWorld`](super::SceneWorld).
    pub fn raycast(&self, context: &mut Context, caster: &Raycaster) -> Result<Option<(NodeId, RaycastHit)>> {
        let mut nearest: Option<(NodeId, RaycastHit)> = None;
        for (placed, mesh) in self.meshes().filter(|(placed, _)| placed.visible) {
            let hit = mesh.raycast(context, caster, placed.world).map_err(|error| self.blame(placed.id, error))?;
            if let Some(hit) = hit.filter(|hit| nearest.is_none_or(|(_, best)| hit.distance < best.distance)) {
                nearest = Some((placed.id, hit));
            }
        }
        Ok(nearest)
    }
}
