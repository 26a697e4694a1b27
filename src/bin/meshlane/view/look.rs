//! The viewer's ways of showing a model.

use std::collections::HashMap;
use std::sync::Arc;

use meshlane::Result;
use meshlane::scene::{Color, Material, Materials, NodeId, Scene, Shading};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Look {
    pub wireframe: bool,
    pub normals: bool,
    pub unlit: bool,
    pub selected: Option<NodeId>,
}

impl Look {
    fn applied(&self, material: &Material, is_selected: bool) -> Material {
        let mut material = material.clone();
        material.wireframe |= self.wireframe;
        if self.normals {
            material.shading = Shading::Normals;
        } else if self.unlit {
            material.shading = Shading::Unlit;
        }
        if is_selected {
            let [r, g, b] = material.color.to_array();
            material.color = Color::linear(r, g * 0.55, b * 0.2);
            (material.emissive, material.emissive_map) = (Color::linear(0.12, 0.04, 0.0), None);
        }
        material
    }
}

/// Each mesh's materials as its file has them.
pub struct OwnMaterials(Vec<(NodeId, Materials)>);

impl OwnMaterials {
    pub fn of(scene: &Scene) -> Self {
        Self(scene.meshes().map(|(placed, mesh)| (placed.id, mesh.materials.clone())).collect())
    }

    pub fn apply(&self, scene: &mut Scene, look: &Look) -> Result<()> {
        let mut made = HashMap::new();
        for (id, own) in &self.0 {
            let is_selected = look.selected == Some(*id);
            let mut alter = |material: &Arc<Material>| {
                let entry = made.entry((Arc::as_ptr(material), is_selected));
                entry.or_insert_with(|| Arc::new(look.applied(material, is_selected))).clone()
            };
            scene.mesh_mut(*id)?.materials = match own {
                Materials::Single(material) => Materials::Single(alter(material)),
                Materials::List(materials) => Materials::List(materials.iter().map(alter).collect()),
            };
        }
        Ok(())
    }
}
